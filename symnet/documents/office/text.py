"""Prose, lists, displays and code as the paragraphs of a PowerPoint shape."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from symnet.documents.blocks import Bullets, Code, Paragraph
from symnet.documents.room import Display, code_size
from symnet.typeset import tree
from symnet.typeset.numbers import with_separators
from symnet.typeset.omml import ACCENTS, OmmlPrinter, solid_fill, style_of, styled_char, xml_text
from symnet.typeset.prose import Prose, Reference, Styled
from symnet.typeset.text import as_factor, gap_between, inline

Flowing = Paragraph | Bullets | Display | Code
EMU = 12700  # to the point
_DISPLAY_SHARE = 0.93  # of the type size: Cambria Math is wider than the type that slides are measured in
_LOWERED, _RAISED = -25000, 30000


@dataclass(frozen=True)
class Type:
    """What is left out comes from the slide's layout."""

    size: float | None = None
    fill: str = ""
    face: str = ""
    bold: bool = False
    italic: bool = False
    baseline: int = 0
    underlined: bool = False
    code: bool = False

    def properties(self, tag: str, language: str) -> str:
        settings = {
            "lang": xml_text(language),
            "sz": self.size and round(100 * self.size),
            "b": int(self.bold),
            "i": int(self.italic),
            "u": self.underlined and "sng",
            "baseline": self.baseline,
            "noProof": int(self.code),
        }
        attributes = "".join(f' {name}="{value}"' for name, value in settings.items() if value)
        name = "Consolas" if self.code else self.face
        face = name and f'<a:latin typeface="{xml_text(name)}"/>'
        return f"<a:{tag}{attributes}>{self.fill}{face}</a:{tag}>"


def _is_number(node: tree.Node) -> bool:
    return all(isinstance(part, tree.Row | tree.Digits) or part == tree.NEGATIVE for part in tree.walk(node))


def _as_term(node: tree.Node) -> tree.Node:
    """Above or below a slash."""
    whole = tree.uncolored(node)
    is_loose = isinstance(whole, tree.Row) and len(whole.items) > 1 and whole.items[0] != tree.Sign("∂")
    return tree.Fence("()", node) if is_loose or isinstance(whole, tree.Frac) else node


def _on_one_line(node: tree.Frac | tree.Root | tree.Sigma | tree.Matrix | tree.Cases) -> tree.Node:
    match node:
        case tree.Frac(above, below):
            return tree.Row((_as_term(above), tree.Sign("/"), _as_term(below)))
        case tree.Root(body):
            return tree.Row((tree.Sign("√"), _as_term(body)))
        case tree.Sigma(below, above):
            return tree.Script(tree.Sign("Σ"), below, above)
    rows = (tree.Row((tree.joined(row, tree.QUAD),)) for row in node.rows)
    return tree.Fence("[]" if isinstance(node, tree.Matrix) else "{}", tree.joined(rows, tree.SEMICOLON))


def _lettered(node: tree.Node, type: Type) -> Iterator[tuple[str, Type]]:
    """Mathematics as ordinary text, with italics and raised and lowered letters."""
    match node:
        case tree.Letter(char, "blackboard"):
            yield styled_char(char, "blackboard"), type
        case tree.Letter(char):
            yield char, replace(type, bold="bold" in style_of(node), italic="italic" in style_of(node))
        case tree.Word(text, bold=True):
            yield text, replace(type, bold=True)
        case tree.Row(items):
            items = with_separators(items)
            for place, item in enumerate(items):
                if place and not type.baseline:
                    yield gap_between(items[place - 1], item).replace(" ", "\u00a0"), type
                yield from _lettered(as_factor(items, place), type)
        case tree.Accent(base, mark):
            *before, (last, own) = _lettered(base, type)
            yield from (*before, (last + ACCENTS[mark], own))
        case tree.Script(base, sub, sup, primes):
            yield from (*_lettered(base, type), ("′" * primes, type))
            for script, baseline in ((sub, _LOWERED), (sup, _RAISED)):
                if script and type.baseline:  # there is only one level
                    yield inline(replace(node, base=tree.Text(""), primes=0)), type
                    break
                if script:
                    yield from _lettered(script, replace(type, baseline=baseline))
        case tree.Fence(pair, body):
            yield from ((pair[0], type), *_lettered(body, type), (pair[1], type))
        case tree.Colored(body, ink):
            inked = replace(type, fill=solid_fill(ink.color), underlined=bool(ink.underline))
            yield from _lettered(body, inked)
        case tree.Frac() | tree.Root() | tree.Sigma() | tree.Matrix() | tree.Cases():
            yield from _lettered(_on_one_line(node), type)
        case _:
            yield inline(node), type


@dataclass(frozen=True)
class TextWriter:
    numbers: Mapping[str, str]  # those of the notes
    language: str
    type: Type = Type()
    equations: bool = True  # without them, mathematics is ordinary text

    def in_type(self, type: Type) -> "TextWriter":
        return replace(self, type=type)

    def _run(self, text: str, type: Type) -> str:
        return text and f"<a:r>{type.properties('rPr', self.language)}<a:t>{xml_text(text)}</a:t></a:r>"

    def _printer(self, share: float = 1) -> OmmlPrinter:
        assert self.type.size
        return OmmlPrinter(round(share * self.type.size, 1), self.type.fill)

    def _part(self, part: str | tree.Node | Styled | Reference) -> str:
        match part:
            case str():
                return self._run(part, self.type)
            case Reference(label):
                return self._run(self.numbers[label], self.type)
            case Styled(text, style):
                return self._run(text, replace(self.type, italic=style == "emph", code=style == "code"))
        if self.equations and not _is_number(part):
            return f"<a14:m>{self._printer().inline(part)}</a14:m>"
        return "".join(self._run(text, type) for text, type in _lettered(part, self.type))

    def runs(self, text: Prose) -> str:
        return "".join(map(self._part, text))

    def paragraph(self, runs: str, side: str = "l", above: float = 0, bullet: str = "") -> str:
        """`above` is the space before it, in points."""
        indent = round(1.6 * EMU * (self.type.size or 0)) if bullet else 0
        spacing = (
            '<a:lnSpc><a:spcPct val="100000"/></a:lnSpc>'
            f'<a:spcBef><a:spcPts val="{round(100 * above)}"/></a:spcBef>'
            '<a:spcAft><a:spcPts val="0"/></a:spcAft>'
        )
        margins = f'marL="{indent}" indent="{-indent}" algn="{side}"'
        end = self.type.properties("endParaRPr", self.language)
        return f"<a:p><a:pPr {margins}>{spacing}{bullet or '<a:buNone/>'}</a:pPr>{runs}{end}</a:p>"

    def bulleted(self, items: Bullets, above: float, between: float, bullet: str = "") -> str:
        usual = '<a:buAutoNum type="alphaLcParenBoth"/>' if items.lettered else '<a:buChar char="•"/>'
        face = f'<a:buFont typeface="+mn-lt"/>{bullet or usual}'
        return "".join(
            self.paragraph(self.runs(item), "l", between if n else above, face)
            for n, item in enumerate(items.items)
        )

    def block(self, block: Flowing, above: float, scale: float) -> str:
        """`scale` is the size of the slide, beside that of its layout."""
        match block:
            case Paragraph(text):
                return self.paragraph(self.runs(text), "l", above)
            case Bullets():
                return self.bulleted(block, above, 3 * scale)
            case Display(lines):
                return self.paragraph(
                    f"<a14:m>{self._printer(_DISPLAY_SHARE).display(lines)}</a14:m>", "ctr", above
                )
        assert self.type.size
        listing = self.in_type(
            replace(self.type, size=round(scale * code_size(self.type.size / scale), 1), code=True)
        )
        return "".join(
            listing.paragraph(listing.runs((line,)), "l", 0 if n else above)
            for n, line in enumerate(block.text.splitlines())
        )
