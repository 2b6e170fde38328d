"""A math font with only the page's characters, from the outlines that Typst sets the slides with."""

import io
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from symnet.figures import engine
from symnet.typeset.mathml import ACCENTS
from symnet.typeset.typst import quoted

_EM = 1000
_PREAMBLE = f"""#set page(width: auto, height: 1pt, margin: 0pt, fill: none)
#set text(font: "New Computer Modern Math", weight: 450, size: {_EM}pt, fallback: false)
"""
_HEIGHTS = (1.4, 2.2, 2.5, 3.0, 4.5)  # of what stretches, in ems
_STRETCHY = "()[]{|√"
_RAISED = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789−", strict=True))  # which the font lacks
# A scale and a rise. A browser stacks an accent on its letter, and shrinks and raises a prime.
_ADJUSTED = {
    "′": (1.4, -520),
    **dict.fromkeys(set(ACCENTS.values()) - {"→"}, (1.0, -480)),
    **dict.fromkeys(_RAISED, (0.7, 380)),
}
_SVG, _LINK = "{http://www.w3.org/2000/svg}", "{http://www.w3.org/1999/xlink}href"
# How browsers are to space scripts, fractions and roots, in thousandths of an em: about as TeX does.
_CONSTANTS = {
    "ScriptPercentScaleDown": 72,
    "ScriptScriptPercentScaleDown": 55,
    "AxisHeight": 250,
    "AccentBaseHeight": 450,
    "SubscriptShiftDown": 190,
    "SubscriptTopMax": 345,
    "SubscriptBaselineDropMin": -100,
    "SuperscriptShiftUp": 380,
    "SuperscriptShiftUpCramped": 290,
    "SuperscriptBottomMin": 110,
    "SuperscriptBaselineDropMax": 300,
    "SubSuperscriptGapMin": 140,
    "SuperscriptBottomMaxWithSubscript": 345,
    "SpaceAfterScript": 50,
    "FractionNumeratorShiftUp": 395,
    "FractionNumeratorDisplayStyleShiftUp": 640,
    "FractionDenominatorShiftDown": 345,
    "FractionDenominatorDisplayStyleShiftDown": 660,
    "FractionNumeratorGapMin": 50,
    "FractionNumDisplayStyleGapMin": 110,
    "FractionDenominatorGapMin": 50,
    "FractionDenomDisplayStyleGapMin": 110,
    "FractionRuleThickness": 45,
    "RadicalVerticalGap": 60,
    "RadicalDisplayStyleVerticalGap": 130,
    "RadicalRuleThickness": 45,
    "RadicalExtraAscender": 45,
}


@dataclass(frozen=True)
class _Glyph:
    width: int
    left: int
    height: int
    charstring: bytes


_glyphs: dict[str, _Glyph] = {}  # by Typst source


def _source(char: str) -> str:
    if char in _RAISED:
        return f"#box(text({quoted(_RAISED[char])}))"
    if "ITALIC" in unicodedata.name(char, ""):  # as a formula, its width takes in its slant
        return f"#box(${char}$)"
    return f"#box({quoted(char)})"


def _stretched(char: str, size: float) -> str:
    return f"#box($stretch(\\u{{{ord(char):x}}}, size: #{size}em)$)"


def _glyph(svg: bytes, scale: float, rise: int) -> _Glyph:
    from fontTools.pens.boundsPen import ControlBoundsPen
    from fontTools.pens.t2CharStringPen import T2CharStringPen
    from fontTools.pens.teePen import TeePen
    from fontTools.pens.transformPen import TransformPen
    from fontTools.svgLib.path import parse_path

    page = ElementTree.fromstring(svg)
    width = round(float(page.attrib["viewBox"].split()[2]) * scale)
    outlines = {f"#{symbol.get('id')}": symbol[0].attrib["d"] for symbol in page.iter(f"{_SVG}symbol")}
    pen, bounds = T2CharStringPen(width, None), ControlBoundsPen(None)
    for part in page.iter(f"{_SVG}use"):
        shift = (scale, 0, 0, scale, float(part.get("x", 0)), float(part.get("y", 0)) + rise)
        outline = re.sub(r"^M 0 0 ?m", "m", outlines[part.attrib[_LINK]])
        parse_path(outline, TransformPen(TeePen(pen, bounds), shift))
    left, bottom, _, top = bounds.bounds or (0, 0, 0, 0)
    charstring = pen.getCharString(optimize=False)
    charstring.compile()
    return _Glyph(width, round(left), round(top - bottom), charstring.bytecode)


def _draw(sources: Iterable[str]) -> None:
    """Typst is asked only for those that it has not yet drawn."""
    import typst

    if new := [source for source in sources if source not in _glyphs]:
        text = _PREAMBLE + "#pagebreak()\n".join([*new, ""])  # one page alone would not come as a list
        pages: Any = typst.compile(text.encode(), format="svg", font_paths=engine.fonts())
        adjusted = {_source(char): change for char, change in _ADJUSTED.items()}
        for source, svg in zip(new, pages, strict=False):
            _glyphs[source] = _glyph(svg, *adjusted.get(source, (1.0, 0)))


def _is_drawn(char: str) -> bool:
    """Latin, Greek and mathematics. Other scripts, in names, are left to the browser's fonts."""
    if char.isascii() or char in _ADJUSTED or char in "\xa0·×ℎℓℝ…←→":
        return char.isprintable() or char == "\xa0"
    return "Α" <= char <= "ω" or "∀" <= char <= "⋿" or unicodedata.name(char, "").startswith("MATHEMATICAL")


def math_font(text: str) -> bytes:
    """A WOFF file for the characters of the text."""
    from fontTools.fontBuilder import FontBuilder
    from fontTools.misc.psCharStrings import T2CharString
    from fontTools.otlLib.builder import buildMathTable

    names = {char: f"u{ord(char):04X}" for char in sorted(filter(_is_drawn, set(text)))}
    sources = {".notdef": _source(" ")} | {name: _source(char) for char, name in names.items()}
    larger = {names[char]: char for char in _STRETCHY if char in names}
    for name, char in larger.items():
        sources |= {f"{name}.{n}": _stretched(char, size) for n, size in enumerate(_HEIGHTS)}
    _draw(dict.fromkeys(sources.values()))
    glyphs = {name: _glyphs[source] for name, source in sources.items()}

    builder = FontBuilder(_EM, isTTF=False)
    builder.font.recalcBBoxes = builder.font.recalcTimestamp = False
    builder.updateHead(created=0, modified=0, xMin=-500, yMin=-1000, xMax=2000, yMax=5000)
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({ord(char): name for char, name in names.items()})
    charstrings = {name: T2CharString(glyph.charstring) for name, glyph in glyphs.items()}
    builder.setupCFF("SymnetMath", {}, charstrings, {})
    builder.setupHorizontalMetrics({name: (glyph.width, glyph.left) for name, glyph in glyphs.items()})
    builder.setupHorizontalHeader(ascent=800, descent=-200, advanceWidthMax=2000)
    notice = "Outlines from New Computer Modern Math, under the GUST Font License"
    builder.setupNameTable({"familyName": "Symnet Math", "styleName": "Regular", "copyright": notice})
    builder.setupOS2(sTypoAscender=800, sTypoDescender=-200, usWinAscent=900, usWinDescent=300, sxHeight=431)
    builder.setupPost()
    variants = {
        name: [(own, glyph.height) for own, glyph in glyphs.items() if own.partition(".")[0] == name]
        for name in larger
    }
    # A browser drops a table that lacks any of its three parts.
    buildMathTable(builder.font, _CONSTANTS, {".notdef": 0}, vertGlyphVariants=variants)
    builder.font.flavor = "woff"
    builder.save(file := io.BytesIO())
    return file.getvalue()
