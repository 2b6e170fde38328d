"""What the commands that print equations share: choosing some, and how and where they go."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from symnet.cli import options as o
from symnet.model.errors import SymnetError, brief, choose

Layer = Annotated[str | None, Option(metavar="NUMBERS", help="Only these layers, such as 2 or 1,3.")]
Unit = Annotated[str | None, Option(metavar="NUMBERS", help="Only these units, such as 2 or 1-3.")]
Lines = Annotated[str | None, Option(metavar="NUMBERS", help="Only these equations, counted from 1: 1-3,5.")]
Environment = Annotated[
    str | None,
    Option(
        metavar="align*|align|equation|equation*|aligned|inline", help="LaTeX's; inline suits any format."
    ),
]
Label = Annotated[str | None, Option(metavar="NAME", help="LaTeX's label for the first number.")]
Reveal = Annotated[bool, Option("--reveal", help="Add Beamer overlays.")]
RevealBy = Annotated[str | None, Option(metavar="layer|unit|equation", help="What each overlay adds.")]
Output = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write .tex, .typ, .md, .txt, .svg, .png or .pdf."),
]
Format = Annotated[
    str | None, Option("--format", metavar="|".join(o.FORMATS), help="What to print it as; else text.")
]


def counted(text: str | None, option: str) -> list[int] | None:
    """``1-3,5``."""
    if text is None:
        return None
    found: list[int] = []
    for part in text.split(","):
        ends = re.fullmatch(r"\s*(\d{1,6})(?:-(\d{1,6}))?\s*", part)
        first, last = (int(ends[1]), int(ends[2] or ends[1])) if ends else (0, 0)
        if not 1 <= first <= last < first + 1000:
            raise SymnetError(
                f"{option} is {brief(text)}. Give up to 1,000 numbers from 1, such as 2 or 1-3,5."
            )
        found += range(first, last + 1)
    return found


def chosen(equations: Any, layer: str | None, unit: str | None, lines: str | None) -> Any:
    if layer is not None or unit is not None:
        equations = equations.select(layer=counted(layer, "--layer"), unit=counted(unit, "--unit"))
    if (numbers := counted(lines, "--lines")) is None:
        return equations
    if max(numbers) > len(equations):
        raise SymnetError(
            f"--lines is {brief(lines)}, but there are {len(equations):,}. Give numbers up to that."
        )
    return sum((equations[n - 1 : n] for n in numbers), equations[:0])


@dataclass(frozen=True)
class Delivery:
    format: str | None
    output: Path | None
    transparent: bool
    environment: str | None
    label: str | None
    reveal: bool | str

    def of(self, result: Any) -> None:
        from symnet.api.results import PICTURES, SOURCES, format_of

        asked = {"environment": self.environment, "label": self.label, "reveal": self.reveal or None}
        options = {name: value for name, value in asked.items() if value is not None}
        format = choose(SOURCES.get(self.format or "", self.format or "text"), o.FORMATS, "format")
        if self.output:
            suffix = format_of(self.output, (*SOURCES, *PICTURES))
            if self.format and format != SOURCES.get(suffix):
                raise SymnetError(f"{self.output}: its suffix picks the format. Leave out --format.")
            format = SOURCES.get(suffix, suffix)
        elif self.transparent:
            raise SymnetError("only a picture can be transparent. Name a .svg, .png or .pdf file with -o.")
        elif options and not self.format:
            format = "latex"
        if format != "latex" and options == {"environment": "inline"}:
            result, options = result.inline(), {}
        if format != "latex" and options:
            raise SymnetError(f"--{next(iter(options))} is for LaTeX. Use --format latex, or a .tex file.")
        if self.output:
            print(f"Wrote {result.save(self.output, transparent=self.transparent, **options)}")
        else:
            print(getattr(result, format)(**options))
