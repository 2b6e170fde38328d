"""Which layers of a long network are worth a reader's time."""

from collections.abc import Hashable
from enum import IntEnum

from symnet.derive.chain import Link
from symnet.documents.subject import Subject

_MOST_LAYERS = 16  # in a longer network, a layer that works like an earlier one is left out


class Spare(IntEnum):
    """For `Slide.spare`: the later in this list, the sooner a slide goes to the appendix."""

    NEW_IDEA = 10
    WORKED = 20
    REPEAT = 30
    DETAIL = 40
    WORKED_REPEAT = 50
    BACKWARD_REPEAT = 60

    @classmethod
    def of_repeat(cls, s: Subject, link: Link) -> "Spare":
        """The output's equation is missed most."""
        return cls.NEW_IDEA if link is s.links[-1] else cls.REPEAT


def _way_of_working(link: Link) -> Hashable:
    layer = link.layer
    return (
        layer.kind.name,
        getattr(layer.kind, "aggregation", None),
        layer.skip is None,
        layer.skip_after is None,
    )


def first_like(s: Subject, link: Link) -> int:
    """The number of the first layer that works like it, which may be its own."""
    return int(next(own for own in s.links if _way_of_working(own) == _way_of_working(link)).out.layer)


def shown_links(s: Subject) -> list[Link]:
    if len(s.links) <= _MOST_LAYERS:
        return s.links
    return [link for link in s.links if link is s.links[-1] or first_like(s, link) == link.out.layer]
