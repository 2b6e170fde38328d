"""A small document with one slide of each layout, and figures that need no Graphviz."""

from dataclasses import replace

from symnet.checking.warrant import NOTHING
from symnet.documents.blocks import Bullets, Code, Document, Figure, Paragraph, Part, Section, Slide
from symnet.documents.subject import Subject
from symnet.figures.engine import compile_typst
from symnet.formats.network_file import read_network
from symnet.typeset.notation import load_notation
from symnet.typeset.prose import Reference, Styled, Table

FILLER = "Every unit weighs what it is given, adds its bias and bends the sum. "


def figure(name, width, height, steps=1):
    """Each page says in 9 pt type which it is, such as "beside-2"."""

    def encode(format):
        pages = range(1 if format == "steps" else steps, steps + 1)
        setup = f"#set page(width: {width}pt, height: {height}pt, margin: 4pt, fill: aqua)\n#set text(9pt)\n"
        text = "#pagebreak()".join(f"{name}-{n}\n" for n in pages)
        return compile_typst(setup + text, "svg" if format == "svg" else "pdf")

    return Figure(name, (f"Caption of {name}.",), width, height, encode, steps)


def said(*parts):
    return Paragraph(parts)


def subject(network="shallow", notation="prince"):
    return Subject(read_network(network), load_notation(notation))


def sample(network="shallow", notation="prince"):
    s = subject(network, notation)
    scalar, matrix, compact = s.form("scalar"), s.form("matrix"), s.form("compact")
    beside, above = figure("beside", 205, 150, steps=3), figure("above", 412, 110)
    table = Table([("unit",), ("sum",)], [[("first",), ("low",)], [("second",), ("high",)]], "lr")
    code = Code("def forward(x):\n    return W @ x + b", NOTHING)
    first = [
        Slide(
            ("Steps arrive beside their picture",),
            beside,
            [[said("Alpha comes first:"), compact], [compact], [said("Gamma comes third.")]],
            point=("Omega is what to remember.",),
            key=("A key at the foot, with ", Styled("code", "code"), " and ", Reference("eq:matrix"), "."),
        ),
        Slide(("A wide picture stands above what is said about it, always",), above, [[scalar]]),
    ]
    second = [
        Slide(("Set aside",), table, [[Bullets([("One item",), (FILLER,)])]], appendix=True),
        Slide(("Two forms, and a strip",), compact, [[scalar]], strip=figure("strip", 412, 62, steps=2)),
    ]
    third = [Slide((FILLER + "A translation may go on for longer still",), None, [[table], [code], [matrix]])]
    references = said(
        *("See equation ", Reference("eq:matrix"), ", picture ", Reference("fig:above")),
        *(" and part ", Reference("sec:third"), "."),
    )
    symbols = [[(f"symbol{n}",), (FILLER * (1 + n % 2),), (Reference("sec:second"),)] for n in range(45)]
    blocks = [
        [references, beside, said("First,"), replace(scalar, label="eq:scalar"), said("and so on.")],
        [said(FILLER * 9), above, said("Then"), replace(matrix, label="eq:matrix"), beside],
        [Table([("Symbol",), ("Meaning",), ("Where",)], symbols, "lpr")],
    ]
    sections = [
        Section(key, f"The {key} part", [Part("", own, slides=slides)])
        for key, own, slides in zip(("first", "second", "third"), blocks, (first, second, third), strict=True)
    ]
    return Document("A sample", sections, {"author": "A. Lecturer"}, cover=figure("cover", 205, 150))
