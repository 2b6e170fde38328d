"""A document's own macros: collected from its text, and put into its formulas."""

import re
from dataclasses import dataclass

from symnet.model.errors import TooLarge
from symnet.proofreading.tokens import Token, argument, text_at, tokenize
from symnet.proofreading.tree import Unreadable

MAX_EXPANSIONS = 5_000  # in one formula
MAX_TOKENS = 50_000
MAX_BODY = 2_000  # characters

DEFINITION = re.compile(
    r"\\(?P<how>(?:re)?newcommand|providecommand|DeclareRobustCommand|DeclareMathOperator|[ge]?def)\*?\s*"
    r"\{?\s*(?P<name>\\[A-Za-z]+)\s*\}?\s*(?:\[(?P<count>\d)\]\s*(?:\[(?P<default>[^\]\n]*)\])?"
    r"|(?P<marks>(?:#\d)+))?\s*(?=\{)"
)


@dataclass(frozen=True)
class Macro:
    body: list[Token]
    count: int = 0
    default: list[Token] | None = None


Macros = dict[str, Macro]

# What common packages and sites define. A document's own definition replaces it.
STANDARD: Macros = {
    name: Macro(tokenize(body), len(set(re.findall(r"#\d", body))))
    for name, body in {
        r"\pdv": r"\frac{\partial #1}{\partial #2}",
        r"\dpdv": r"\frac{\partial #1}{\partial #2}",
        r"\dv": r"\frac{d #1}{d #2}",
        r"\norm": r"\|#1\|",
        r"\abs": "|#1|",
        r"\R": r"\mathbb{R}",
        r"\T": r"\top",
        r"\dd": "d",
    }.items()
}


def definition_at(text: str, start: int) -> tuple[str, Macro, int] | None:
    """The name and the macro that are defined at this place, and the place after the definition."""
    match = DEFINITION.match(text, start)
    if not match:
        return None
    depth = 0
    for brace in re.finditer(r"\\.|[{}]", text[match.end() : match.end() + MAX_BODY]):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            body = text[match.end() + 1 : match.end() + brace.start()]
            if match["how"] == "DeclareMathOperator":
                body = rf"\operatorname{{{body}}}"
            count = int(match["count"] or len(match["marks"] or "") // 2)
            default = None if match["default"] is None else tokenize(match["default"])
            return match["name"], Macro(tokenize(body), count, default), match.end() + brace.end()
    return None


def expanded(tokens: list[Token], macros: Macros) -> list[Token]:
    tokens = list(tokens)
    place = expansions = 0
    while place < len(tokens):
        call = tokens[place]
        if call.text not in macros:
            place += 1
            continue
        arguments, end = _arguments(macros[call.text], tokens, place + 1)
        body: list[Token] = []
        for token in macros[call.text].body:
            body += arguments.get(token.text, [Token(token.text, call.line)])
            if len(body) > MAX_TOKENS:
                break
        if text_at(tokens, place - 1) in ("^", "_") and len(body) > 1:
            body = [Token("{", call.line), *body, Token("}", call.line)]
        tokens[place:end] = body
        expansions += 1
        if expansions > MAX_EXPANSIONS or len(tokens) > MAX_TOKENS:
            raise TooLarge(
                f"the macro {call.text} does not stop expanding (the limits are {MAX_EXPANSIONS:,} steps and "
                f"{MAX_TOKENS:,} tokens). Define it without itself, "
                "or put '% symnet: ignore' before the formula."
            )
    return tokens


def _arguments(macro: Macro, tokens: list[Token], place: int) -> tuple[dict[str, list[Token]], int]:
    values = []
    if macro.default is not None:
        value = macro.default
        if text_at(tokens, place) == "[":
            value, place = argument(tokens, place, "[]")
        values.append(value)
    while len(values) < macro.count:
        if text_at(tokens, place) in ("}", "["):
            raise Unreadable("a macro is not given the arguments that it takes")
        value, place = argument(tokens, place)
        values.append(value)
    return {f"#{n}": value for n, value in enumerate(values, 1)}, place
