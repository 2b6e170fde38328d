"""`symnet.render`: a lecturer's own template, filled from a network."""

import inspect
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import sympy

from symnet.api import analyses, learning
from symnet.api.documents import own_templates
from symnet.api.equations import equations, quantity_in
from symnet.api.expressions import formula
from symnet.api.expressions import latex as latex_of
from symnet.api.figures import diagram
from symnet.api.numbers import evaluate, subject
from symnet.api.papers import checked_variants
from symnet.api.plots import plot
from symnet.api.results import PICTURES, Printable, Source, format_of
from symnet.api.template_question import question_maker
from symnet.checking.counts import parameters
from symnet.checking.passes import result_in
from symnet.checking.warrant import given
from symnet.documents.lecture import Lecture
from symnet.documents.templates import fill
from symnet.figures import canvas
from symnet.figures.diagram import FORMATS
from symnet.figures.theme import load_theme
from symnet.formats.files import PathLike, as_path
from symnet.formats.folder import write_folder
from symnet.formats.words import wording
from symnet.model.errors import SymnetError, brief
from symnet.model.network import Network, shape_name
from symnet.typeset import tree
from symnet.typeset.latex import latex, markdown
from symnet.typeset.own_symbols import Verbatim
from symnet.typeset.prose import prose
from symnet.typeset.text import inline
from symnet.typeset.typst import typst

_FORMATS = {".tex": "latex", ".typ": "typst", ".md": "markdown", ".qmd": "markdown"}
_MATH: dict[str, Callable[[tree.Node], str]] = {
    "latex": latex,
    "typst": typst,
    "markdown": markdown,
    "text": inline,
}


def render(
    template: PathLike, net: Network, output: PathLike | None = None, notation: PathLike | None = None, *,
    theme: PathLike = "default", templates: PathLike | None = None, decimal_comma: bool = False,
    force: bool = False, variant: int = 1,
) -> str:  # fmt: skip
    r"""Fill a template with ``\VAR{equations("matrix")}`` and the like, and return the text.

    With `output` it is written too, beside the figures it asks for. Edited files are kept unless `force`.
    `templates` is a folder with your own words. `variant` picks the numbers of each ``question(…)``.
    """
    source, target = as_path(template), None if output is None else as_path(output)
    if target and target.resolve() == source.resolve():
        raise SymnetError(f"{target} is the template itself. Write to another file.")
    with wording(own_templates(templates), decimal_comma):
        text, figures = _filled(source, target, net, notation, theme, checked_variants(variant, "variant"))
    if target:
        write_folder(target.parent, {target.name: text.encode(), **figures}, f"render {target.name}", force)
    return text


def _filled(
    source: Path, target: Path | None, net: Network, notation: PathLike | None, theme: PathLike, variant: int
) -> tuple[str, dict[str, bytes]]:
    format = next(
        (
            _FORMATS[end]
            for end in [*(target.suffixes if target else []), *source.suffixes]
            if end in _FORMATS
        ),
        "text",
    )
    s = Lecture(subject(net, notation).notation, load_theme(theme), course=False).subject(net)
    figures: dict[str, bytes] = {}

    def on_net(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*args: Any, **options: Any) -> Any:
            signature = inspect.signature(function)
            defaults: dict[str, Any] = {"theme": theme} if "theme" in signature.parameters else {}
            if "notation" not in signature.bind_partial(net, *args).arguments:
                defaults["notation"] = s.notation
            return function(net, *args, **(defaults | options))

        return call

    def saved(name: Any, formats: tuple[str, ...], content: Callable[[str], bytes]) -> Source:
        path = PurePosixPath(str(name))
        if target is None or path.is_absolute() or ".." in path.parts or "\\" in str(path):
            raise SymnetError(
                f"the figure {brief(name)} has no place. Give an output file with -o, "
                "and a name inside its folder."
            )
        figures[str(path)] = content(format_of(Path(path), formats))
        return Source(path)

    def draw(name: Any, *args: Any, reveal: Any = False, transparent: bool = False, **options: Any) -> Source:
        figure = on_net(diagram)(*args, **options)
        return saved(name, FORMATS, lambda format: figure._encoded(format, False, reveal, transparent))

    def tikz(*args: Any, reveal: Any = False, transparent: bool = False, **options: Any) -> Source:
        return Source(on_net(diagram)(*args, **options).tikz(reveal=reveal, transparent=transparent))

    def draw_plot(name: Any, kind: str, transparent: bool = False, **options: Any) -> Source:
        drawn = plot(kind, net, **{"notation": s.notation, "theme": theme, **options})._canvas
        return saved(name, canvas.FORMATS, lambda format: drawn.encode(format, transparent))

    def picture(name: Any, result: Any, transparent: bool = False) -> Source:
        if not isinstance(result, Printable):
            raise SymnetError(f"there is no picture of {brief(result)}. Give a result such as equations().")
        return saved(name, PICTURES, lambda format: result._encoded(format, transparent, {}))

    def finalize(value: Any) -> Any:
        if isinstance(value, Printable):
            return getattr(value, format)()
        if isinstance(value, sympy.Basic | sympy.MatrixBase) and value.free_symbols:
            return latex_of(value) if format == "latex" else _MATH[format](_in_any_format(value))
        if isinstance(value, tree.Node):
            return _MATH[format](value)
        if callable(value):
            raise SymnetError("a function stands without its brackets. Call it, as in equations().")
        return value if isinstance(value, Source) else prose((str(value),), format)

    variables = {
        "title": net.title or "",
        "shape": shape_name(net),
        "sizes": net.sizes,
        "parameters": parameters(net.parameter_count, s.links).value,
        "input_names": net.input_names or (),
        "output_names": net.output_names or (),
        **{
            f.__name__: on_net(f)
            for f in (equations, evaluate, learning.backprop, learning.chain_rule, learning.worked_step)
        },
        **{
            f.__name__: on_net(f)
            for f in (
                analyses.boundary,
                analyses.pieces,
                analyses.collapse,
                analyses.counts,
                analyses.conventions,
            )
        },
        "symbol": lambda role, layer=None, unit=None, source=None: s.symbol(
            quantity_in(s.links, role, layer, unit, source)
        ),
        "weight": lambda layer, unit, source: s.cell(given(net.exact_weight(layer, unit, source))),
        "bias": lambda layer, unit: s.cell(given(net.exact_bias(layer, unit))),
        "output": lambda input: s.cell(result_in(evaluate(net, input)._sheet, s.links[-1].out)),
        "listing": lambda vectors="row": Source(analyses.listing(net, vectors)),
        "tikz": tikz,
        "picture": picture,
        "latex": latex_of,
        "macros": Source("\n".join(s.notation.macros)),
        "diagram": draw,
        "plot": draw_plot,
        "raw": Source,
        "variant": variant,
        "question": question_maker(s, variant),
    }
    return fill(source, variables, finalize), figures


def _in_any_format(expr: sympy.Basic) -> tree.Node:
    node = formula(expr)
    if own := next((part for part in tree.walk(node) if isinstance(part, Verbatim)), None):
        raise SymnetError(f"only LaTeX can print {brief(own.text)}. Write it in the template yourself.")
    return node
