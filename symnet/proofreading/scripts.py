"""Reads subscripts and superscripts as indices and labels."""

import re

from symnet.proofreading.splitting import split
from symnet.proofreading.tokens import WORD, Token, argument, names
from symnet.proofreading.tree import Slot

GREEK = names(r"""
    \alpha \beta \gamma \delta \epsilon \zeta \eta \theta \vartheta \iota \kappa \lambda \mu \nu \xi \pi \rho
    \sigma \varsigma \tau \upsilon \phi \varphi \chi \psi \omega \ell \imath \jmath
    \Gamma \Delta \Theta \Lambda \Xi \Pi \Sigma \Phi \Psi \Omega
""")
ALL = Slot(":")
COMPUTED = "?"  # in front of an index that is more than a letter and an offset
LAST = "L"  # stands for a count with a script of its own, such as n_l

_LETTER = r"(?:[A-Za-z]|\\[A-Za-z]+ )'*"
_SHIFTED = re.compile(rf"({_LETTER})([-+]\d{{1,3}})?")
_COUNT = re.compile(r"[nN][_^](?:\{[^{}]*\}|\\\w+ |\w)([-+]\d)?")


def is_letter(text: str) -> bool:
    """Or a macro such as \\J, whose definition is elsewhere."""
    return (len(text) == 1 and text.isalpha()) or text in GREEK or bool(re.fullmatch(r"\\[A-Z]", text))


def is_digit(text: str) -> bool:
    return len(text) == 1 and text in "0123456789"


def spelled(tokens: list[Token]) -> str:
    return "".join(token.text + " " * (len(token.text) > 1) for token in tokens)


def _side_by_side(tokens: list[Token], digits_are_apart: bool) -> list[Slot]:
    """The slots between two commas."""
    text = re.sub(r"\^\{?('+)\}?", r"\1", spelled(tokens))
    if count := _COUNT.fullmatch(text):
        return [Slot(LAST, int(count[1] or 0))]
    text = text.replace("{", "").replace("}", "")
    if text == ":" or text == "\\cdot ":
        return [ALL]
    if re.fullmatch("[0-9]{1,6}", text):
        return [Slot("", int(digits)) for digits in (text if digits_are_apart else [text])]
    if re.fullmatch("-[0-9]", text):
        return [Slot("", int(text))]
    if shifted := _SHIFTED.fullmatch(text):
        return [Slot(shifted[1].replace(" ", ""), int(shifted[2] or 0))]
    is_a_word = re.fullmatch(r"[A-Za-z]{3,}|in", text) and not re.fullmatch("[i-nc]{3,4}", text)
    if is_a_word or re.fullmatch(rf"{WORD}\S+ |\*", text):
        return [Slot(text.strip().removeprefix(WORD))]
    if re.fullmatch(rf"(?:{_LETTER}|[0-9])+", text):
        parts = [part.replace(" ", "") for part in re.findall(rf"{_LETTER}|[0-9]", text)]
        return [Slot("", int(part)) if is_digit(part) else Slot(part) for part in parts]
    return [Slot(COMPUTED + text)]


def lower_slots(tokens: list[Token]) -> tuple[Slot, ...]:
    pieces = split(tokens, ",", ";")
    return tuple(slot for piece in pieces for slot in _side_by_side(piece, digits_are_apart=len(pieces) == 1))


def upper_slots(tokens: list[Token]) -> tuple[tuple[Slot, ...], str]:
    """The labels, and the brackets round the first that has any."""
    slots: list[Slot] = []
    brackets = ""
    loose: list[Token] = []
    place = 0
    while place <= len(tokens):
        opening = tokens[place].text if place < len(tokens) else ","
        pair = {"(": "()", "[": "[]"}.get(opening)
        if loose and (pair or opening == ","):
            slots += _side_by_side(loose, digits_are_apart=False)
            loose = []
        if pair:
            content, place = argument(tokens, place, pair)
            slots += [slot for piece in split(content, ",") for slot in _side_by_side(piece, False)]
            brackets = brackets or pair
        else:
            loose += tokens[place : place + 1] if opening != "," else []
            place += 1
    return tuple(slots), brackets
