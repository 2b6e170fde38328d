"""A made-up language, in which every vowel has an accent. A word without one has not come from the words."""

import html
import json
import re
import tomllib
import unicodedata

from support import ROOT

WORDS = ROOT / "templates" / "words"
FUNCTIONS = (
    "relu ReLU LReLU ELU GELU SiLU step heaviside sig sigmoid softmax softplus tanh exp log max min erf sgn"
)
_ACCENTED = str.maketrans("aeiouyAEIOUY", "äéïöüÿÄÉÏÖÜÝ")
_SHORT_WORDS = "an as at be by if in is it no of on or so to we"
_NOT_READ = [
    r"(?s)\A.*?\\begin\{document\}",
    r"(?m)(?:^|(?<=[\s{}]))%.*$",
    r"\\begin\{tabular\}.*",
    r"\\(?:begin|end|label|\w*ref|includegraphics|input|(?:text|page|define)?color|setlength)\*?(?:\[.*?\])?\{.*?\}(?:\[.*?\])?",
    r"\]\(figures/.*?\)",
    r"\\[A-Za-z]+",
    r"</?[a-z]+\b[^<>]*>",
    r"(?<=\d)(?:pt|em|mm|ex)\b",
]


def _translated(text):
    pieces = re.split(r"(\{\w+)", text)
    return "".join(piece if n % 2 else piece.translate(_ACCENTED) for n, piece in enumerate(pieces))


def _lines(table, above=""):
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _lines(value, f"{above}{name}.")
        elif isinstance(value, str):
            yield f"{above}{name} = {json.dumps(_translated(value), ensure_ascii=False)}"


def made_up(folder, language="de"):
    """Writes every shipped entry in it. The folder, which is returned, is one for `templates=`."""
    (folder / "words").mkdir(parents=True, exist_ok=True)
    for file in WORDS.glob("*.toml"):
        text = "\n".join(_lines(tomllib.loads(file.read_text(encoding="utf-8"))))
        text = re.sub("(?m)^language = .*", f'language = "{language}"', text)
        (folder / "words" / file.name).write_text(text + "\n", encoding="utf-8")
    return folder


def leaks(text, allowed=""):
    """The English words in plain text, LaTeX, Markdown or HTML. Of a listing, only the comments count."""
    text = re.sub(
        r"(?s)```.*?```|\\begin\{verbatim\}.*?\\end\{verbatim\}",
        lambda code: " ".join(re.findall("#.*", code[0])),
        text,
    )
    for pattern in _NOT_READ:
        text = re.sub(pattern, " ", text)
    words = set(re.findall(r"[A-Za-zÀ-ÖØ-öø-ÿ]+", unicodedata.normalize("NFC", html.unescape(text))))
    words -= {*FUNCTIONS.split(), *allowed.split()}
    spoken = (word for word in words if word.isascii() and re.search("(?i)[aeiou]", word))
    return sorted(word for word in spoken if len(word) > 2 or word.lower() in _SHORT_WORDS.split())
