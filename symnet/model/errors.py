"""Errors and warnings that a user can cause, and the wording they share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from numbers import Integral


class SymnetError(ValueError):
    """The base of every error that a user can cause. The message names place, value and remedy."""


class TooLarge(SymnetError):
    """A request beyond one of the stated limits."""


class CheckFailed(SymnetError):
    """Two computations of the same thing disagree, so nothing was written."""


class SymnetWarning(UserWarning):
    """The result was made, but it falls short of what was asked for."""


@contextmanager
def place(where: str) -> Iterator[None]:
    """Put `where` in front of any error raised inside: ``xor.toml, layer 2: …``."""
    try:
        yield
    except SymnetError as error:
        placed = type(error)(f"{where}{', ' if hasattr(error, 'placed') else ': '}{error}")
        placed.placed = True  # type: ignore[attr-defined]
        raise placed from None


def brief(value: object) -> str:
    """A value as a message quotes it."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "…"


def count(n: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{n:,} {noun if n == 1 else plural}"


def _plain(name: object) -> str:
    return "".join(c for c in str(name).casefold() if c not in " -_")


def nearest(name: object, options: Iterable[str]) -> str:
    """`` Did you mean 'x'?``, or nothing where no option is close."""
    by_plain = {_plain(option): option for option in options}
    close = difflib.get_close_matches(_plain(name), by_plain, n=1)
    return f" Did you mean '{by_plain[close[0]]}'?" if close else ""


def choose(name: object, options: Iterable[str], what: str) -> str:
    """The option that `name` spells, whatever its case, spaces and hyphens."""
    options = list(options)
    for option in options:
        if isinstance(name, str) and _plain(name) == _plain(option):
            return option
    raise SymnetError(
        f"unknown {what} {brief(name)}.{nearest(name, options)} Choose from: {', '.join(options)}."
    )


def whole(value: object, what: str, least: int, most: int | None = None) -> int:
    """`value` as an int within its bounds."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
        if number >= least and (most is None or number <= most):
            return number
    bounds = f"of at least {least:,}" if most is None else f"from {least:,} to {most:,}"
    raise SymnetError(f"{what} is {brief(value)}. Give a whole number {bounds}.")


def truth(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise SymnetError(f"{what} is {brief(value)}. Give true or false.")
    return value
