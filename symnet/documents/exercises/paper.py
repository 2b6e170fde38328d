"""What a sheet or an exam asks, before any numbers are drawn."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from fractions import Fraction

from symnet.documents.blocks import Block, Figure
from symnet.documents.exercises import Kind
from symnet.documents.subject import Subject
from symnet.formats.words import Entry
from symnet.model.errors import place


@dataclass(frozen=True, eq=False)
class Stage:
    """A network that questions share. Each variant draws its weights, unless it `keeps_weights`."""

    s: Subject
    figure: Figure | None = None  # None if nothing shows it
    keeps_weights: bool = False
    introduction: Sequence[Block] = ()


@dataclass(frozen=True, eq=False)
class Item:
    """One question of the paper."""

    key: str  # in answers.csv and in its LaTeX label
    kind: Kind
    stage: Stage
    title: str = ""
    lead: Sequence[Block] = ()  # the lecturer's words before it
    marks: Fraction | Sequence[Fraction | None] | None = None  # for the whole, or for each part
    words: Mapping[str, Entry] = field(default_factory=dict)  # in place of those of sheets.toml
    place: Sequence[str] = ()  # the lecturer's file, and where in it

    @contextmanager
    def placed(self) -> Iterator[None]:
        """Puts its place in front of any error."""
        with ExitStack() as places:
            for name in self.place:
                places.enter_context(place(name))
            yield


@dataclass(frozen=True)
class Paper:
    title: str
    items: Sequence[Item]
    about: dict[str, str]  # author, course and date
    fields: Sequence[str]  # what a student fills in
    instructions: Sequence[Block] = ()
    is_exam: bool = False

    @property
    def stages(self) -> list[Stage]:
        """Those that questions are about, in the order in which they come."""
        return list(dict.fromkeys(item.stage for item in self.items if item.kind.on_network))
