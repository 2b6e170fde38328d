"""How the lecturer wants the slides: their shape, Beamer's theme, and the design of a PowerPoint file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symnet.documents.office.design import Design


@dataclass(frozen=True)
class Body:
    """The room under a slide's title, in points."""

    width: float
    height: float


@dataclass(frozen=True)
class Aspect:
    name: str
    width: int  # of Beamer's page, in millimetres
    height: int
    body: Body  # the slide templates keep to it


WIDESCREEN = Body(412.0, 200.0)
ASPECTS = {"16:9": Aspect("16:9", 160, 90, WIDESCREEN), "4:3": Aspect("4:3", 128, 96, Body(324.0, 217.0))}
USUAL_ASPECT = ASPECTS["16:9"]
_THEMES_SHARE = 8.0  # points that a theme's bars take from the body


@dataclass(frozen=True)
class Look:
    aspect: Aspect = USUAL_ASPECT
    beamer_theme: str = ""
    design: "Design | None" = None  # of slides.pptx, if that is wanted

    @property
    def body(self) -> Body:
        body = self.aspect.body
        return Body(body.width, body.height - _THEMES_SHARE) if self.beamer_theme else body

    def room(self, width: float, height: float) -> tuple[float, float]:
        """For a diagram that has this room on a slide of the usual look."""
        return width * self.body.width / WIDESCREEN.width, height * min(
            1, self.body.height / WIDESCREEN.height
        )
