"""The math tree as Typst."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from symnet.formats.words import has_decimal_comma
from symnet.typeset import tree
from symnet.typeset.measure import height
from symnet.typeset.numbers import with_decimal_mark, with_separators
from symnet.typeset.tree import Line, Node

_STYLES = {
    "italic": "{}",
    "upright": "upright({})",
    "bold": "bold(upright({}))",
    "bolditalic": "bold({})",
    "blackboard": "bb({})",
}
_SIGNS = {"·": "dot.op", "⊤": "top", "∑": "Σ", "⊙": "⊙"} | {c: "\\" + c for c in "()[],/|;"}
_DECIMAL_COMMA = ' class("normal", \\,) '  # as punctuation it would have a gap after it
_ACCENTS = {"hat": "hat", "tilde": "tilde", "bar": "macron", "vec": "arrow"}


def quoted(text: str) -> str:
    """A Typst string. Nothing in it is markup."""
    plain = "".join(" " if char.isspace() else char for char in text)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'


def typst(node: Node) -> str:
    match node:
        case tree.Script():
            return tree.spelled_once(node, ("typst", has_decimal_comma()), _script)
        case tree.Letter(char, style):
            # TeX's Greek capitals are upright in every weight, and its small Greek letters never are.
            if char in tree.GREEK.values() and char.islower():
                style = "bolditalic" if "bold" in style else "italic"
            return _STYLES[style].format(char)
        case tree.Word(text, bold=True):
            return f'class("normal", bold(upright("{text}")))'
        case tree.Word(text):
            return f'class("normal", upright("{text}"))'
        case tree.Text(text):
            return f"#text({quoted(text)});"
        case tree.Digits(text):
            return with_decimal_mark(text, _DECIMAL_COMMA)
        case tree.Sign("−", "plain") | tree.Sign(_, "tight"):
            return f'class("normal", {_SIGNS.get(node.char, node.char)})'
        case tree.Sign(char):
            return _SIGNS.get(char, char)
        case tree.Space(wide):
            return 'quad class("normal", zws)' if wide else "thin"
        case tree.Row(items):
            items = with_separators(items)
            # Typst prints a space that stands beside a word.
            gaps = [
                "" if isinstance(a, tree.Word | tree.Text) or isinstance(b, tree.Text) else " "
                for a, b in pairwise(items)
            ]
            return "".join(gap + typst(item) for gap, item in zip(["", *gaps], items, strict=False))
        case tree.Accent(base, mark):
            return f"{_ACCENTS[mark]}({typst(base)})"
        case tree.Fence(pair, body):
            inside = f"\\{pair[0]} {typst(body)} \\{pair[1]}"
            return f"lr({inside})" if height(body) else inside
        case tree.Half(char, _, rows):
            return f"stretch(\\{char}, size: #{1.3 * rows:g}em)" if rows else f"\\{char}"
        case tree.Frac(above, below, small):
            fraction = f"frac({typst(above)}, {typst(below)})"
            return f"inline({fraction})" if small else fraction
        case tree.Root(body):
            return f"sqrt({typst(body)})"
        case tree.Sigma(below, above):
            return f"sum_({typst(below)})" + (f"^({typst(above)})" if above else "")
        case tree.Matrix(rows):
            cells = "; ".join(", ".join(map(typst, row)) for row in rows)
            return f'mat(delim: "[", column-gap: #0.9em, row-gap: #0.35em, {cells})'
        case tree.Cases(rows):
            return (
                "cases(gap: #0.45em, "
                f"{', '.join(f'{typst(value)} & quad {typst(when)}' for value, when in rows)})"
            )
        case tree.Colored(body, ink):
            return _inked(typst(body), ink)
    raise TypeError(f"no Typst for {node!r}")


def typst_dashes(dashes: tuple[float, ...]) -> str:
    """The part of a stroke that makes it dashed."""
    return f", dash: ({', '.join(f'{length:g}pt' for length in dashes)})" if dashes else ""


def _inked(body: str, ink: tree.Ink) -> str:
    if pen := ink.underline:
        stroke = f'(paint: rgb("{ink.color}"), thickness: {pen.width:g}pt{typst_dashes(pen.dashes)})'
        edges = 'top-edge: "bounds", bottom-edge: "bounds"'
        content = f"text({edges}, $display({body})$)"
        return f'class("normal", #box(stroke: (bottom: {stroke}), outset: (bottom: 2pt), {content}) zws)'
    return f'text(fill: #rgb("{ink.color}"), {body})'


def _script(node: tree.Script) -> str:
    base, sub, sup, primes = node.base, node.sub, node.sup, node.primes
    if isinstance(base, tree.Fence):
        text = f"lr(\\{base.pair[0]} {typst(base.body)} \\{base.pair[1]})"
    elif isinstance(base, tree.Script):
        text = f'class("normal", {typst(base)} zws)'
    else:
        text = typst(base)
    text += "'" * primes
    if primes and sup:
        return f"attach({text[:-primes]}, tr: {'prime ' * primes}{typst(sup)}" + (
            f", br: {typst(sub)})" if sub else ")"
        )
    return text + "".join(f"{c}({typst(part)})" for c, part in (("_", sub), ("^", sup)) if part)


def typst_display(lines: list[Line], steps: Sequence[int] = ()) -> str:
    """On a slide, `steps` says when each line arrives."""

    def one(line: Line, step: int | None) -> str:
        around = f"#from({step}, $%s$)" if step and step > 1 else "%s"
        right = "thick thick ⋮" if line.right == tree.VDOTS else typst(line.right)
        return f"  {around % typst(line.left) + ' ' if line.left else ''}& {around % right}"

    return "$\n" + " \\\n".join(one(*pair) for pair in zip_longest(lines, steps)) + "\n$"


def typst_numbered(lines: list[Line], number: str) -> str:
    return f"#[#set math.equation(numbering: _ => {quoted(number)})\n{typst_display(lines)}]"
