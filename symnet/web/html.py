"""Putting the page together: its markup, style, font and script in one file."""

import base64
import json
import re
from dataclasses import dataclass
from functools import cache
from html import escape, unescape

from symnet.checking.warrant import Warrant
from symnet.documents import templates
from symnet.documents.build import title_of
from symnet.documents.lecture import Lecture
from symnet.figures.theme import Theme
from symnet.formats import shipped
from symnet.formats.files import read_text
from symnet.formats.words import phrase
from symnet.model.network import Network
from symnet.typeset.highlight import BLACK, legible, mixed
from symnet.web.contents import contents
from symnet.web.font import math_font

_IMPORT = re.compile(r'^import [^;]* from "\./([\w.]+)";\n', re.MULTILINE)
_TYPES = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)
_WRITTEN_BY_THE_SCRIPT = "0123456789.,−×()=≈⁰¹²³⁴⁵⁶⁷⁸⁹⁻⋮∞?\xa0"
_PRINTED = "printed.js"  # it only declares the two objects that are printed here


@dataclass(frozen=True)
class PageFile:
    text: str
    notes: list[str]
    warrant: Warrant


@cache
def _script() -> str:
    """The modules that main.js needs, each after those that it imports."""
    sources: dict[str, str] = {_PRINTED: ""}

    def add(name: str) -> None:
        if name not in sources:
            source = read_text(shipped.templates() / "page" / name)
            for needed in _IMPORT.findall(source):
                add(needed)
            sources[name] = re.sub(r"(?m)^export ", "", _TYPES.sub("", _IMPORT.sub("", source)))

    add("main.js")
    return "\n".join(sources.values())


def _colours(theme: Theme) -> str:
    paper = theme["background"]
    colours = {name.replace(" ", "-"): colour for name, colour in theme.colors.items()}
    for n, colour in enumerate(theme.series):
        text = theme["text"] if theme.dashes else legible(colour, paper)
        colours |= {f"series-{n}": colour, f"series-{n}-text": text}
    colours |= {"desk": mixed(paper, theme["edge"], 0.07), "rule": mixed(paper, theme["edge"], 0.25)}
    scheme = "light" if legible(BLACK, paper) == BLACK else "dark"
    return " ".join([f"color-scheme: {scheme};", *(f"--{name}: {own};" for name, own in colours.items())])


def page_file(lec: Lecture, net: Network, title: str | None = None) -> PageFile:
    found = contents(lec, net)
    fields = json.dumps(found.fields, ensure_ascii=False, separators=(",", ":"), allow_nan=False)
    formulas = unescape("".join(re.findall(r">([^<>]+)</m(?:[ino]|text)>", fields)))
    font = math_font(formulas + "√" * ("<msqrt>" in fields) + _WRITTEN_BY_THE_SCRIPT)
    folder = shipped.templates() / "page"
    variables = {
        "language": phrase("common.language").lower(),
        "title": escape(title or title_of(net)),
        "word": lambda key: escape(phrase(f"page.{key}")),
        "notes": list(map(escape, found.notes)),
        "colours": _colours(lec.theme),
        "dashes": lec.theme.dashes,
        "font": base64.b64encode(font).decode(),
        "style": read_text(folder / "page.css"),
        # Inside a script, nothing but these two can end it or keep it from ending.
        "fields": re.sub(r"(?i)<(?=!--|/?script)", r"\\u003c", fields),
        "arithmetic": found.arithmetic,
        "script": _script(),
    }
    return PageFile(templates.fill(folder / "page.html.j2", variables), found.notes, found.warrant)
