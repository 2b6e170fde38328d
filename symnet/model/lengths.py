"""Lengths as a lecturer writes them: 10cm, 80mm, 3in or 200pt."""

import re

from symnet.model.errors import SymnetError, brief

CENTIMETRE = 72 / 2.54
_POINTS = {"cm": CENTIMETRE, "mm": CENTIMETRE / 10, "in": 72.0, "pt": 1.0}
_LEAST, _MOST = 1, 100  # centimetres


def points(given: object, what: str) -> float:
    """
    >>> points("2in", "width")
    144.0
    """
    found = isinstance(given, str) and re.fullmatch(r"(\d*[.,]?\d+) ?(cm|mm|in|pt)", given.strip().lower())
    length = float(found[1].replace(",", ".")) * _POINTS[found[2]] if found else 0
    if not _LEAST <= length / CENTIMETRE <= _MOST:
        raise SymnetError(
            f"{what} is {brief(given)}. Give a length from {_LEAST}cm to {_MOST}cm with its unit "
            f"({', '.join(_POINTS)}), such as 10cm."
        )
    return length
