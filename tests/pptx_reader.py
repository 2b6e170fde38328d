"""Reads a .pptx file by the format's own rules, and gives its equations in the LaTeX that `reader` evaluates.

It uses nothing of symnet's, nor python-pptx.
"""

import io
import re
import unicodedata
import zipfile
from xml.etree import ElementTree

from typst_reader import SIGNS

MARKS = {**SIGNS, "′": "'", "·": r"\cdot", "⊤": r"\top", "\u200b": ""}
ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde"}
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def slides(data, branch="Choice"):
    """As PowerPoint sees them, or with "Fallback" as other programs do."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        count = sum(bool(re.fullmatch(r"ppt/slides/[^/]*\.xml", name)) for name in archive.namelist())
        roots = [ElementTree.fromstring(archive.read(f"ppt/slides/slide{n + 1}.xml")) for n in range(count)]
    for root in roots:
        shapes = root.find(".//{*}spTree")
        shapes[:] = [own for shape in shapes for own in _chosen(shape, branch)]
    return roots


def _chosen(shape, branch):
    return shape.find("{*}" + branch) if shape.tag.endswith("AlternateContent") else [shape]


def words(element):
    return "".join(t.text or "" for t in element.findall(".//{*}t"))


def placeholders(slide):
    """Their text, by their type."""
    marked = ((shape.find(".//{*}ph"), shape) for shape in slide.findall(".//{*}sp"))
    return {mark.get("type", "obj"): words(shape) for mark, shape in marked if mark is not None}


def displays(slide):
    """Each line of each, with & where it is aligned."""
    lines = []
    for math in slide.findall(f".//{MATH}oMathPara/{MATH}oMath"):
        if [part.tag for part in math] == [f"{MATH}m"]:
            lines += [" &".join(map(latex, row)).strip() for row in math[0].findall(f"{MATH}mr")]
        else:
            lines.append(latex(math).replace("=", " &=", 1))
    return "\n".join(lines)


def _char(char):
    name = unicodedata.name(char)
    if char in MARKS:
        return f"{MARKS[char]} "
    if not char.isalpha():
        return char.strip()
    plain = unicodedata.normalize("NFKC", char)
    if "DOUBLE-STRUCK" in name:
        return rf"\mathbb{{{plain}}}"
    if not plain.isascii():
        letter = unicodedata.name(plain).split()[-1].lower().replace("lamda", "lambda")
        if letter in ("phi", "epsilon") and not re.search("SYMBOL|CAPITAL", name):
            letter = f"var{letter}"
        plain = "\\" + (letter.capitalize() if plain.isupper() else letter)
    return rf"\boldsymbol{{{plain}}}" if "BOLD" in name else f"{plain} "


def _setting(element, name, usual=None):
    found = element.find(f"*/{MATH}{name}")
    return usual if found is None else found.get(f"{MATH}val", "on")


def _run(run):
    text = run.find(f"{MATH}t").text
    if _setting(run, "nor"):
        return rf"\text{{{text}}}"
    if _setting(run, "sty") == "p" and text.isascii():
        return rf"\mathrm{{{text}}}"
    return r"\mathbf{1}" if text == "𝟏" else "".join(map(_char, text))


def _fenced(element):
    opening, closing = _setting(element, "begChr", "("), _setting(element, "endChr", ")")
    inside = element.find(f"{MATH}e")
    if [part.tag for part in inside] != [f"{MATH}m"]:
        return opening + latex(inside) + closing
    name = {"[]": "bmatrix", "{": "cases"}[opening + closing]
    rows = (" & ".join(map(latex, row)) for row in inside[0].findall(f"{MATH}mr"))
    return rf"\begin{{{name}}} " + r" \\ ".join(rows) + rf" \end{{{name}}}"


def latex(element):
    kind = element.tag.removeprefix(MATH)
    if kind == "r":
        return _run(element)
    if kind == "d":
        return _fenced(element)
    if kind.endswith("Pr") or kind == "phant":
        return ""
    if kind in ("oMath", "e", "sub", "sup", "num", "den", "deg", "lim"):
        return "".join(map(latex, element))
    part = {own.tag.removeprefix(MATH): latex(own) for own in element}
    lowered = f"_{{{part['sub']}}}" if part.get("sub") else ""
    raised = part.get("sup", "").replace("'", "").strip()
    scripts = "'" * part.get("sup", "").count("'") + lowered + (f"^{{{raised}}}" if raised else "")
    match kind:
        case "sSub" | "sSup" | "sSubSup":
            is_nested = element.find(f"{MATH}e/*").tag.startswith(f"{MATH}sS")
            return (f"{{{part['e']}}}" if is_nested else part["e"]) + scripts
        case "nary":
            assert _setting(element, "chr") == "∑" and (_setting(element, "supHide") == "on") == (not raised)
            return rf"\sum{scripts} ({part['e']})"
        case "f":
            return rf"\frac{{{part['num']}}}{{{part['den']}}}"
        case "rad":
            return rf"\sqrt{{{part['e']}}}"
        case "acc":
            return f"{ACCENTS[_setting(element, 'chr')]}{{{part['e']}}}"
    assert kind in ("box", "bar", "limLow"), kind
    return part["e"]
