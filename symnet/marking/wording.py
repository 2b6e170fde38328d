"""Lists, layers and examples in a sentence."""

from collections.abc import Iterable, Sequence
from typing import Any

_MOST_LISTED = 8


def listed(items: Iterable[object]) -> str:
    """
    >>> listed(["W1", "b1", "W2"])
    'W1, b1 and W2'
    """
    *first, last = map(str, items)
    if len(first) >= _MOST_LISTED:
        first, last = first[: _MOST_LISTED - 1], f"{len(first) + 2 - _MOST_LISTED} more"
    return f"{', '.join(first)} and {last}" if first else last


def layers_named(layers: Sequence[int]) -> str:
    return f"{'layer' if len(layers) == 1 else 'layers'} {listed(layers)}"


def rows_shown(values: Any) -> str:
    """The start of an array with the examples first."""

    def bracketed(items: list[str], length: int) -> str:
        return f"[{', '.join(items if len(items) == length else [*items, '…'])}]"

    rows = [bracketed([f"{v + 0:g}" for v in row.flat[:8]], row.size) for row in values[:3]]
    return bracketed(rows, len(values))


def sentence(clause: str) -> str:
    first = clause[:1] if clause.startswith("symnet") else clause[:1].upper()
    return f"{first}{clause[1:]}."
