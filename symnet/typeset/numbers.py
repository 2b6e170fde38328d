"""How a number prints: exactly if it is short, else rounded, and the caller is told which."""

from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache

from symnet.formats.words import has_decimal_comma
from symnet.typeset import tree
from symnet.typeset.tree import Digits, Node

DEFAULT_DIGITS = 4
_EXACT_DIGITS = 6  # a decimal this short is never rounded
_EXACT_DENOMINATOR = 100


def _rounded(value: Fraction, digits: int) -> Decimal:
    return Context(prec=digits, rounding=ROUND_HALF_UP).divide(
        Decimal(value.numerator), Decimal(value.denominator)
    )


def shown_value(value: Fraction, digits: int, exact: bool = True) -> Decimal | Fraction:
    """The number that gets printed. `digits` are significant ones; whole digits are not rounded away."""
    if exact:
        short = _rounded(value, max(digits, _EXACT_DIGITS, 9 if value.denominator == 1 else 0))
        if Fraction(short) == value:
            return short.normalize(Context(prec=60))
        if (
            value.denominator < _EXACT_DENOMINATOR
            and abs(value.numerator) < 10**4
            and 10**9 % value.denominator
        ):
            return value
    whole_digits = _rounded(value, digits).adjusted() + 1
    return _rounded(value, max(digits, whole_digits if whole_digits <= 7 else 0))


@lru_cache(maxsize=4096)
def number_node(value: Fraction, digits: int, exact: bool = True) -> tuple[Node, bool]:
    """The number with its sign, and whether it is rounded."""
    shown = shown_value(abs(value), digits, exact)
    body: Node
    if isinstance(shown, Fraction):
        body = tree.Frac(Digits(str(shown.numerator)), Digits(str(shown.denominator)), small=True)
    elif not shown or -5 <= shown.adjusted() < (9 if Fraction(shown) == abs(value) else 7):
        body = Digits(f"{shown:f}")
    else:
        mantissa, exponent = f"{shown:e}".split("e")
        raised = _signed(int(exponent), Digits(str(abs(int(exponent)))))
        body = tree.Script(Digits("10"), sup=raised)
        if mantissa != "1":
            body = tree.row(Digits(mantissa), tree.TIMES, body)
    return _signed(value, body), not exact or Fraction(shown) != abs(value)


def _signed(value: int | Fraction, size: Node) -> Node:
    return tree.row(tree.NEGATIVE, size) if value < 0 else tree.row(size)


def with_decimal_mark(digits: str, comma: str = ",") -> str:
    """`comma` is how the format writes a decimal comma, which is used if the wording asks for it."""
    return digits.replace(".", comma) if has_decimal_comma() else digits


def with_separators(items: tuple[Node, ...]) -> tuple[Node, ...]:
    """With decimal commas, semicolons stand between numbers: (0,5; 1)."""
    if not has_decimal_comma() or not any(isinstance(item, Digits | tree.Frac) for item in items):
        return items
    return tuple(tree.SEMICOLON if item == tree.COMMA else item for item in items)
