r"""Symbol patterns in notation files, such as ``\Omega^{(#l-1)}_{#i#j}``: a small part of LaTeX."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add

from symnet.model.errors import SymnetError, brief, nearest
from symnet.typeset import tree
from symnet.typeset.latex import latex
from symnet.typeset.latex_text import COMMANDS
from symnet.typeset.tree import GREEK, Letter, Node, Script

_TOKEN = re.compile(r"\\[A-Za-z]+|#l[+-]\d|#.|\S")
_WORD_FONTS = (r"\mathrm", r"\text", r"\operatorname", r"\mathbf")
_FONTS = dict.fromkeys(_WORD_FONTS, "upright") | {
    r"\mathbf": "bold",
    r"\boldsymbol": "bolditalic",
    r"\bm": "bolditalic",
}
_ACCENTS = (r"\hat", r"\tilde", r"\bar", r"\vec")
_MOST_MACROS = 12  # in one symbol


@dataclass(frozen=True, slots=True)
class Slot(Node):
    """#i the unit, #j the source, or #l the layer plus an offset."""

    name: str
    offset: int = 0


def checked_text(text: object) -> str:
    if not isinstance(text, str) or not 0 < len(text) <= 100:
        raise SymnetError(f"{brief(text)} is no symbol. Write one in single quotes, such as 'w_{{#i#j}}'.")
    if not text.isprintable():
        raise SymnetError(f"{brief(text)} has lost a backslash. Put the symbol in single quotes.")
    return text


def parse(text: object, macros: Mapping[str, str] = {}) -> Script:
    r"""`macros` say what the lecturer's commands stand for: {"\\mat": "\\mathbf{#1}"}."""
    reader = _Reader(checked_text(text).replace("′", "'"), macros)
    try:
        return reader.symbol()
    except _Macro as error:
        raise SymnetError(f"in '{text}', {error}") from None
    except (IndexError, SymnetError) as error:
        problem = "it ends too early." if isinstance(error, IndexError) else error
        raise SymnetError(
            f"in '{text}', {problem} A symbol is one letter, a word such as \\mathrm{{net}}, or a macro from "
            "[macros], with fonts, an accent, primes, one _{…} and one ^{…}."
        ) from None


def definition(name: str, meaning: str) -> str:
    r"""LaTeX that defines the macro, whether or not it exists. The braces let it stand as a script."""
    meaning = re.sub(r"\\bm(?![A-Za-z])", r"\\boldsymbol", meaning)
    meaning = "".join(f"{{{COMMANDS[char]}}}" if char in GREEK.values() else char for char in meaning)
    arguments = "[1]" if "#1" in meaning else ""
    return rf"\providecommand{{{name}}}{{}}\renewcommand{{{name}}}{arguments}{{{{{meaning}}}}}"


class _Macro(SymnetError):
    """A fault in what a macro stands for."""


class _Reader:
    """Of one symbol; or of the meaning of the last of the macros `within`, with its `argument`."""

    def __init__(
        self, text: str, macros: Mapping[str, str], within: tuple[str, ...] = (), argument: Any = None
    ) -> None:
        self.tokens = _TOKEN.findall(text)[::-1]
        self.macros, self.within, self.argument = macros, within, argument
        self.used: list[str] = []

    def symbol(self) -> Script:
        symbol = Script(self.base())
        while self.tokens:
            token = self.tokens.pop()
            if token == "'":
                symbol = replace(symbol, primes=symbol.primes + 1)
            elif token == "_" and symbol.sub is None:
                symbol = replace(symbol, sub=self.script())
            elif token == "^" and symbol.sup is None:
                symbol = replace(symbol, sup=self.script())
            else:
                raise SymnetError(f"'{token}' is out of place.")
        return symbol

    def base(self) -> Node:
        token = self.tokens.pop()
        if token == "{":
            inner = self.base()
            if (closing := self.tokens.pop()) != "}":
                raise SymnetError(f"'{closing}' is out of place.")
            return inner
        if token == "#1" and self.argument:
            return self.argument
        if token in self.macros:
            return self.macro(token)
        if token in _WORD_FONTS and (word := self.word()):
            return tree.Word(word, bold=token == r"\mathbf")
        if token in _FONTS:
            return self.in_font(token)
        return tree.Accent(self.base(), token[1:]) if token in _ACCENTS else self.letter(token)

    def in_font(self, font: str) -> Node:
        inner: Any = self.base()
        if not inner.macro:
            return styled(inner, _FONTS[font])
        is_upright_word = isinstance(inner, tree.Word) and not inner.bold and inner.macro.source != inner.text
        if font == r"\mathbf" and is_upright_word:
            raise _Macro(
                rf"LaTeX would not make {inner.macro.source} bold: its own font outweighs \mathbf. "
                rf"Use \boldsymbol there, or the bare word {inner.text}."
            )
        command = r"\boldsymbol" if font == r"\bm" else font
        macro = replace(inner.macro, source=f"{command}{{{inner.macro.source}}}")
        return replace(styled(inner, _FONTS[font]), macro=macro)  # type: ignore[type-var]

    def word(self) -> str | None:
        found = re.match(r"\{([A-Za-z][A-Za-z0-9]+)\}", "".join(reversed(self.tokens)))
        if found:
            del self.tokens[-found.end() :]
        return found[1] if found else None

    def letter(self, token: str) -> Letter:
        char = GREEK.get(token[1:], "") if token.startswith("\\") else token
        if not (char in GREEK.values() or (char.isascii() and char.isalpha())):
            known = [*(f"\\{name}" for name in GREEK), *_FONTS, *_ACCENTS, *self.macros]
            raise SymnetError(f"'{token}' is not allowed here.{nearest(token, known)}")
        return Letter(char)

    def macro(self, name: str) -> Node:
        chain = (*self.within, name)
        if name in self.within:
            raise _Macro(f"{name} stands for itself: {' → '.join(chain)}. End it at a letter or a word.")
        if len(chain) + len(self.used) > _MOST_MACROS:
            raise _Macro(f"over {_MOST_MACROS} macros make one symbol. Write some of them out.")
        first, source, argument = len(self.used), name, None
        if "#1" in self.macros[name]:
            word = self.word()
            argument = tree.Word(word, macro=tree.Macro(word, ())) if word else self.base()
            source += f"{{{latex(argument)}}}"
        inner = _Reader(self.macros[name], self.macros, chain, argument)
        meaning: Any = inner.base()
        if inner.tokens:
            raise _Macro(
                f"{name} stands for '{self.macros[name]}', which goes on after its letter or word. "
                "Write indices and primes in the symbols, after the macro."
            )
        self.used += [name, *inner.used]
        lines = tuple(definition(own, self.macros[own]) for own in dict.fromkeys(self.used[first:]))
        return replace(meaning, macro=tree.Macro(source, lines))

    def script(self) -> tree.Row:
        if self.tokens[-1] != "{":
            return tree.Row((self.script_item(),))
        self.tokens.pop()
        items = []
        while self.tokens[-1] != "}":
            items.append(self.script_item())
        self.tokens.pop()
        return tree.Row(tuple(items))

    def script_item(self) -> Node:
        token = self.tokens[-1]
        if token[:2] in ("#i", "#j", "#l"):
            return Slot(self.tokens.pop()[1], int(token[2:] or 0))
        if token in "0123456789":
            return tree.Digits(self.tokens.pop())
        return tree.Sign(self.tokens.pop().replace("-", "−")) if token in "()[],+-" else self.base()


def relettered(symbol: Any, change: Callable[[Any], Node]) -> Any:
    """The symbol with its main letter or word changed, and its accent and scripts kept.

    What is changed is no longer what a macro stands for.
    """
    if isinstance(symbol, Letter | tree.Word):
        changed = change(replace(symbol, macro=None))
    elif isinstance(symbol, tree.Accent):
        changed = tree.Accent(relettered(symbol.base, change), symbol.mark)
    else:
        changed = replace(symbol, base=relettered(symbol.base, change))
    return symbol if changed == symbol else changed


def styled(symbol: Node, style: str) -> Node:
    def change(own: Letter | tree.Word) -> Node:
        if isinstance(own, tree.Word):
            return tree.Word(own.text, bold="bold" in style)
        return Letter(own.char, style)

    return relettered(symbol, change)


def slots(pattern: Script) -> list[str]:
    """The unit and source slots in reading order, the subscript first."""
    return [slot.name for slot in _all_slots(pattern) if slot.name != "l"]


def layer_offset(pattern: Script) -> int:
    return next((slot.offset for slot in _all_slots(pattern) if slot.name == "l"), 0)


def _all_slots(pattern: Script) -> list[Slot]:
    items = [i for part in (pattern.sub, pattern.sup) if isinstance(part, tree.Row) for i in part.items]
    return [item for item in items if isinstance(item, Slot)]


def without_slots(pattern: Script, names: Collection[str]) -> Script:
    """Without them, and without the commas that kept them apart."""

    def kept(part: Node | None) -> Node | None:
        items = list(part.items) if isinstance(part, tree.Row) else []
        items = [item for item in items if not (isinstance(item, Slot) and item.name in names)]
        while tree.Sign(",") in (*items[:1], *items[-1:]):
            items.pop(0 if items[0] == tree.Sign(",") else -1)
        return tree.Row(tuple(items)) if items else None

    return replace(pattern, sub=kept(pattern.sub), sup=kept(pattern.sup))


def index_node(value: Any) -> Node:
    """A number, a letter, a sum such as 2(i − 1) + k, the width D(k) of layer k, or several of these."""
    if isinstance(value, tuple):
        return tree.joined(map(index_node, value), tree.Sign(","))
    if not isinstance(value, int) and value.is_Function:
        return Script(Letter(value.name), index_node(value.args[0]))
    if isinstance(value, int) or value.is_Integer:
        return tree.Digits(str(value)) if value >= 0 else tree.row(tree.NEGATIVE, tree.Digits(str(-value)))
    offset, rest = value.as_coeff_Add()
    terms = [term.as_coeff_Mul() for term in Add.make_args(rest)]
    terms.sort(key=lambda term: (bool(term[0] < 0), term[1].name))
    items: list[Node] = []
    for factor, letter in terms:
        items += [tree.Sign("+" if factor > 0 else "−")] if items or factor < 0 else []
        node: Node = Letter(letter.name) if len(letter.name) == 1 else fill(parse(letter.name), {})
        if abs(factor) != 1:
            items.append(tree.Digits(str(abs(factor))))
            if offset / factor <= -1:  # a stride shows as such when it counts from the first position
                node, offset = (
                    tree.Fence("()", tree.row(node, tree.Sign("−"), tree.Digits("1"))),
                    offset + factor,
                )
        items.append(node)
    if offset:
        items += [tree.Sign("+" if offset > 0 else "−"), tree.Digits(str(abs(offset)))]
    return tree.row(*items)


def fill(pattern: Script, values: Mapping[str, Any], wide: bool = False) -> Script:
    """The pattern with its slots filled. In a `wide` layer, commas keep numbers apart: w_{1,11}."""

    def slot_node(slot: Slot) -> Node:
        return index_node(values[slot.name] + slot.offset if slot.offset else values[slot.name])

    def filled(part: Node | None) -> Node | None:
        if not isinstance(part, tree.Row):
            return None
        items = [slot_node(item) if isinstance(item, Slot) else item for item in part.items]
        long = any(
            isinstance(i, tree.Row | Script | tree.Word) or (isinstance(i, tree.Digits) and len(i.text) > 1)
            for i in items
        )
        commas = long or (wide and not any(isinstance(i, Letter) for i in items))
        out = items[:1]
        for n in range(1, len(items)):
            pair = part.items[n - 1 : n + 1]
            if (
                commas
                and any(isinstance(i, Slot) for i in pair)
                and not any(isinstance(i, tree.Sign) for i in pair)
            ):
                out.append(tree.Sign(","))
            out.append(items[n])
        return tree.row(*out)

    return Script(pattern.base, filled(pattern.sub), filled(pattern.sup), pattern.primes)
