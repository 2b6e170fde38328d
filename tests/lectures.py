"""Reading a lecture as a student would: in order, knowing only what it has said."""

import re
import tomllib

from support import ROOT

DISPLAY = re.compile(r"\$?\\begin\{(align\*|aligned)\}(.*?)\\end\{\1\}\$?", re.S)
_INLINE = re.compile(r"(?<!\\)\$(.*?)\$", re.S)
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_NO_SYMBOLS = re.compile(
    rf"[_^](?:{_GROUP}|\\?\w)|\\(?:text|label|begin|end|vphantom){_GROUP}"
    r"|\\textcolor\[HTML\]\{\w+\}|\\\\(?:\[\w+\])?"
    r"|\(\\mathrm\{[A-D]\}\)"
)
_SYMBOL = re.compile(r"\\(?:math\w+|boldsymbol)\{[^{}]+\}|\\[A-Za-z]+|[A-Za-z]")
_FROM_SCHOOL = """frac tfrac left right quad times cdot cdots ldots vdots ddots le ge leq geq ne
neq sqrt pi hat tilde mathrm{sin} mathrm{max}"""
_NOT_READ = re.compile(r"\\(?:includegraphics|label|ref|eqref)\S*|(?s:\\begin\{verbatim\}.*?verbatim\})")
_SAME = {r"\sum": r"\Sigma"}


def uncoloured(latex):
    return re.sub(rf"\\textcolor\[HTML\]\{{\w+\}}({_GROUP})", lambda found: found[1][1:-1], latex)


def _texts(table):
    for value in table.values():
        yield from _texts(value) if isinstance(value, dict) else [str(value)]


def terms():
    """All that any lesson marks as defined, less plurals and the words of everyday speech."""
    files = [path for path in (ROOT / "templates" / "words").glob("*.toml") if path.stem != "sheets"]
    text = " ".join(own for path in files for own in _texts(tomllib.loads(path.read_text(encoding="utf-8"))))
    found = {" ".join(term.lower().split()) for term in re.findall(r"\*([^*]+)\*", text)}
    plurals = {term for term in found if re.sub("e?s$", "", term) in found - {term} or term[:-1] in found}
    return found - plurals - {"row", "column"}


def _pattern(term):
    return (
        r"[\s-]".join(re.split("[ -]", re.sub("(?<!s)s$", "", term) if term != "bias" else term))
        + "(?:e?s|d)?"
    )


def unexplained_terms(units):
    """Each unit is a paragraph or a slide, which may use a term that it defines."""
    patterns, early = {term: _pattern(term) for term in sorted(terms(), key=len, reverse=True)}, {}
    defined = set()
    for unit in units:
        words = _INLINE.sub("", DISPLAY.sub("", unit))
        words = _NOT_READ.sub("", words)
        for term, pattern in patterns.items():
            if re.search(rf"\\emph\{{{pattern}\}}", words, re.I):
                defined.add(term)
            rest, uses = re.subn(rf"(?<![\w\\-]){pattern}\b", "", words, flags=re.I)
            if uses and term not in defined:
                early.setdefault(term, " ".join(words.split())[:200])
            words = rest  # "perceptron" is not used by "multilayer perceptron"
    return early


def _symbols(latex):
    found = {_SAME.get(symbol, symbol) for symbol in _SYMBOL.findall(_NO_SYMBOLS.sub(" ", latex))}
    return found - {f"\\{name}" for name in _FROM_SCHOOL.split()}


def unexplained_symbols(units):
    """Each unit is a subsection or a slide. Its text must name a symbol, or a formula define it."""
    known, early = set(), {}
    for unit in units:
        for math in _INLINE.findall(DISPLAY.sub("", unit)):
            known |= _symbols(math) | ({r"\top"} if r"\top" in math else set())
        for _, body in DISPLAY.findall(unit):
            lefts = re.findall(r"^\s*([^&\n]*)&=", body, re.M)
            known |= {symbol for left in lefts if r"\partial" not in left for symbol in _symbols(left)}
            indices = set(re.findall(r"_\{?([a-z])", body))
            early |= dict.fromkeys(
                _symbols(body) - known - indices - early.keys(), " ".join(body.split())[:200]
            )
    return early


def subsections(notes):
    """Of the lessons, without their headings: a heading may announce a term."""
    lessons = re.split(r"\\section\{.*\n\\label\{sec:symbols\}", notes[notes.index(r"\section{") :])[0]
    return re.split(r"\\(?:sub)?section\*?\{.*", lessons)


def paragraphs(notes):
    return [paragraph for own in subsections(notes) for paragraph in own.split("\n\n")]


def slides(handout):
    """Those before the appendix, after the title and the outline."""
    main = handout[handout.index(r"\section{") :].partition(r"\appendix")[0]
    return re.findall(r"\\begin\{frame\}(.*?)\\end\{frame\}", main, re.S)


def too_early(folder):
    """What a build or a course uses before it has explained it."""
    notes, handout = ((folder / name).read_text(encoding="utf-8") for name in ("notes.tex", "handout.tex"))
    found = {
        "terms in the notes": unexplained_terms(paragraphs(notes)),
        "symbols in the notes": unexplained_symbols(subsections(notes)),
        "terms on slides": unexplained_terms(slides(handout)),
        "symbols on slides": unexplained_symbols(slides(handout)),
    }
    return {where: early for where, early in found.items() if early}
