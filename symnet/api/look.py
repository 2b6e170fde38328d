"""The arguments that say how slides look, checked before any lesson is written."""

import re
import warnings
from pathlib import Path
from typing import Any

from symnet.documents.look import ASPECTS, USUAL_ASPECT, Aspect, Look
from symnet.formats.files import as_path
from symnet.model.errors import SymnetError, SymnetWarning, brief, choose, count

# TeX finds a theme's file only by its exact name.
_THEMES = """AnnArbor Antibes Bergen Berkeley Berlin Boadilla CambridgeUS Copenhagen Darmstadt Dresden
EastLansing Frankfurt Goettingen Hannover Ilmenau JuanLesPins Luebeck Madrid Malmoe Marburg Montpellier
PaloAlto Pittsburgh Rochester Singapore Szeged Warsaw default metropolis moloch"""


def _theme(name: Any) -> str:
    if not isinstance(name, str) or not re.fullmatch("[A-Za-z]+", name):
        raise SymnetError(
            f"the Beamer theme is {brief(name)}. Give a name of letters only, such as Madrid. For any other "
            "name, or for options, put your own \\usetheme into slides.tex.j2; see 'symnet templates'."
        )
    return next((known for known in _THEMES.split() if known.lower() == name.lower()), name)


def _nearest_aspect(ratio: float) -> Aspect:
    return min(ASPECTS.values(), key=lambda aspect: abs(aspect.width / aspect.height - ratio))


def checked_look(aspect: Any, beamer_theme: Any, pptx: Any, folder: Path) -> Look:
    """Without an aspect, all slides take the shape of the lecturer's PowerPoint file."""
    asked = None if aspect is None else ASPECTS[choose(aspect, ASPECTS, "aspect")]
    theme, usual = "" if beamer_theme is None else _theme(beamer_theme), asked or USUAL_ASPECT
    if pptx is None or pptx is False:
        return Look(usual, theme)
    from symnet.documents.office import design, package

    package.require_library()
    if pptx is True:
        return Look(usual, theme, design.plain_design(usual.width / usual.height))
    path = as_path(pptx)
    if path.resolve() == (folder / "slides.pptx").resolve():
        raise SymnetError(f"{path} would be overwritten by the deck that starts from it. Give a copy of it.")
    own = design.own_design(path)
    its_aspect = _nearest_aspect(own.page.width / own.page.height)
    if asked not in (None, its_aspect):
        warnings.warn(
            f"slides.pptx keeps the size of {path}, which is nearer to {its_aspect.name} than to "
            f"{usual.name}, so its slides are not filled. Leave out the aspect, or give another file.",
            SymnetWarning,
            stacklevel=3,
        )
    return Look(asked or its_aspect, theme, own)


def notes_on(look: Look) -> list[str]:
    """What was decided for the lecturer, who should know."""
    if look.design is None or look.design.is_plain:
        return []
    note = (
        f"slides.pptx has the design of your file, and uses its layout “{look.design.content.source.name}”."
    )
    if look.design.dropped:
        note += f" It leaves out your {count(look.design.dropped, 'slide')}."
    return [note]
