"""Every symbol is explained where a reader first meets it: in the notes, and again on the slides.

A printed symbol carries its meaning. A sentence that names it is taken to explain it, and a display does not.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from symnet.checking.warrant import NOTHING
from symnet.documents.blocks import Block, Bullets, Figure, Math, Paragraph, Section, Slide
from symnet.documents.look import Body
from symnet.documents.prose import inline, joined, listed, quoted, say
from symnet.documents.slides import fits
from symnet.formats.words import has_entry
from symnet.typeset import tree
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.prose import Prose, Reference, Table
from symnet.typeset.tree import Sense

_SIGNS: dict[tree.Node, str] = {
    tree.Sign("∂"): "derivative",
    tree.Sign("∇"): "nabla",
    tree.Sign("⊤"): "transpose",
    tree.Sign("←", "relation"): "arrow",
    tree.Sign("⇒", "relation"): "implies",
    tree.APPROX: "rounded",
    tree.Letter("R", "blackboard"): "reals",
    tree.ODOT: "product",
    tree.CIRC: "product",
    tree.INDICATOR: "indicator",
    tree.Letter("Δ"): "step",
    tree.Letter("1", "bold"): "ones",
    tree.Word("erf"): "erf",
    tree.Word("exp"): "exp",
    tree.Word("ln"): "logarithm",
    tree.Word("log"): "logarithm",
}
_NEVER_BY_NAMING = {*_SIGNS.values(), "sigma", "euler", "prime", "slope", "letter", "entrywise"}


def _senses(content: Any) -> Iterator[Sense]:
    for node in tree.walk(content):
        if isinstance(node, tree.Script) and node.sense:
            yield from _senses(node.sense.symbol)  # the letter under a slope's prime
            yield node.sense
            if node.primes and node.sense.meaning not in _NEVER_BY_NAMING:
                yield Sense("prime", node.sense.symbol)
        elif isinstance(node, tree.Script) and node.base == tree.Letter("e") and node.sup:
            yield Sense("euler", node.base)
        elif isinstance(node, tree.Sigma):
            yield Sense("sigma", tree.Letter("Σ", "upright"))
        elif isinstance(node, tree.Sign | tree.Letter | tree.Word) and node in _SIGNS:
            yield Sense(_SIGNS[node], tree.Sign(node.char, "tight") if isinstance(node, tree.Sign) else node)


def _named_in(block: Block) -> Any:
    if isinstance(block, Paragraph | Figure):
        return block.text if isinstance(block, Paragraph) else block.caption
    return list(block.items) if isinstance(block, Bullets) else ()


def _used_in(block: Block) -> Any:
    match block:
        case Figure():
            return block.labels
        case Table(header, rows):
            return [list(header), *map(list, rows)]
        case Math():
            return block.lines(PAGE_WIDTH)
    return ()


def _family(sense: Sense) -> Any:
    """Symbols that differ only in their indices are explained once."""
    symbol = sense.symbol
    if sense.meaning in ("prime", "slope") or not isinstance(symbol, tree.Script):
        return sense.meaning
    return "letter" if sense.meaning == "letter" else sense.meaning, symbol.base, symbol.primes


def _by_meaning(senses: Iterable[Sense]) -> dict[tuple[str, str], list[Prose]]:
    groups: dict[tuple[str, str], list[Prose]] = {}
    for sense in senses:
        groups.setdefault((sense.meaning, sense.name), []).append(joined(inline(sense.symbol, NOTHING)))
    return groups


def _separated(items: Sequence[Prose], between: str = ", ") -> Prose:
    return joined(*[part for item in items for part in (between, item)][1:])


def _table_of(meaning: str) -> str:
    return meaning if "." in meaning else f"symbols.{meaning}"


def _briefly(meaning: str, name: str, symbols: Sequence[Prose]) -> Prose:
    return say(f"{_table_of(meaning)}.brief", n=len(symbols), name=quoted(name))


@dataclass
class _Reader:
    known: dict[Any, str] = field(default_factory=dict)  # each family, and what it last stood for
    met: list[Sense] = field(default_factory=list)

    def puzzled_by(self, block: Block) -> list[Sense]:
        """Takes in the block, and gives what it leaves unexplained."""
        named = [sense for sense in _senses(_named_in(block)) if self._learns(sense)]
        shown = (
            own
            for own in _senses(_used_in(block))
            if own.meaning != "letter" or not isinstance(block, Figure)
        )
        used = [sense for sense in shown if self._learns(sense)]
        return [*(sense for sense in named if sense.meaning in _NEVER_BY_NAMING), *used]

    def _learns(self, sense: Sense) -> bool:
        is_new = self.known.get(_family(sense)) != sense.name
        if is_new:
            self.known[_family(sense)] = sense.name
            self.met.append(sense)
        return is_new


def _sentences(senses: Iterable[Sense]) -> Prose:
    clauses, sentences = [], []
    for (meaning, name), symbols in _by_meaning(senses).items():
        values = {"symbols": listed(symbols), "n": len(symbols), "name": quoted(name)}
        if has_entry(f"{_table_of(meaning)}.clause"):
            clauses.append(say(f"{_table_of(meaning)}.clause", **values))
        else:
            sentences.append(say(f"{_table_of(meaning)}.sentence", **values))
    if clauses:
        sentences.insert(0, say("symbols.key.here", clauses=_separated(clauses, "; ")))
    return _separated(sentences, " ")


def _leads_on(block: Block, following: Block | None) -> bool:
    """Whether a sentence put between the two would tear them apart."""
    if isinstance(block, Math) and isinstance(following, Paragraph):
        return str(following.text[0])[:1].islower()
    return isinstance(block, Paragraph | Math) and isinstance(following, Math | Table)


def _explained(blocks: Sequence[Block], reader: _Reader) -> list[Block]:
    """The paragraph after a display or a figure may name its symbols too."""
    out: list[Block] = []
    waiting: list[Sense] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=True):
        out.append(block)
        waiting += reader.puzzled_by(block)
        if isinstance(block, Math | Figure) and isinstance(following, Paragraph):
            named = {
                _family(sense) for sense in _senses(following.text) if sense.meaning not in _NEVER_BY_NAMING
            }
            waiting = [sense for sense in waiting if _family(sense) not in named]
        if waiting and not _leads_on(block, following):
            if isinstance(block, Paragraph):
                out[-1] = Paragraph(joined(block.text, " ", _sentences(waiting)))
            else:
                out.append(Paragraph(_sentences(waiting)))
            waiting = []
    return out


def _with_key(slide: Slide, reader: _Reader, body: Body) -> tuple[Slide, _Reader]:
    """The first version that fits, and the reader after it. Captions are not on slides."""
    after = _Reader(dict(reader.known))
    blocks = [replace(block, caption=()) if isinstance(block, Figure) else block for block in slide.blocks]
    blocks.sort(key=lambda block: (not _named_in(block), isinstance(block, Figure)))
    senses = [sense for block in blocks for sense in after.puzzled_by(block)]
    entries = [
        say("symbols.key.entry", symbols=_separated(symbols), meaning=_briefly(*key, symbols))
        for key, symbols in _by_meaning(senses).items()
    ]
    if isinstance(slide.picture, Figure) and slide.picture.rounded:
        entries.append(say("symbols.key.rounded"))
    keyed = replace(slide, key=_separated(entries, " "), briefer=None)
    if slide.briefer and not fits(keyed, body):
        return _with_key(replace(slide.briefer, appendix=slide.appendix), reader, body)
    return keyed, after


def _table(met: Sequence[tuple[Sense, str]]) -> Table:
    """A row for each meaning. Each symbol comes with the key of the section that brings it in."""
    rows = []
    for (meaning, name), symbols in _by_meaning(sense for sense, _ in met).items():
        keys = dict.fromkeys(key for sense, key in met if (sense.meaning, sense.name) == (meaning, name))
        sections = _separated([joined(Reference(f"sec:{key}")) for key in keys])
        rows.append([_separated(symbols), _briefly(meaning, name, symbols), sections])
    return Table([say(f"symbols.table.{column}") for column in ("symbol", "meaning", "section")], rows, "lpl")


def introduced(sections: Sequence[Section], body: Body) -> tuple[list[Section], Table]:
    """The sections with each symbol explained and each slide chosen; and the table of symbols."""
    reader, listener, done = _Reader(), _Reader(), []
    first_met: dict[Any, tuple[Sense, str]] = {}
    for section in sections:
        parts = []
        for part in section.parts:
            slides = []
            for slide in part.slides:
                keyed, after = _with_key(slide, listener, body)
                slides.append(keyed)
                listener = listener if slide.appendix else after
            parts.append(replace(part, blocks=_explained(part.blocks, reader), slides=slides))
        done.append(replace(section, parts=parts))
        for sense in reader.met:
            first_met.setdefault((_family(sense), sense.name), (sense, section.key))
    return done, _table(list(first_met.values()))
