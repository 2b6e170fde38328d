"""A layer that slides a window, as the lessons talk about it: its pictures, its equations and its sizes."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking import counts
from symnet.checking.statements import Setting
from symnet.checking.warrant import Number, given
from symnet.checking.windows import (
    MAX_TERMS,
    WindowValues,
    stand_in,
    terms_before,
    window_values,
    with_gradients,
)
from symnet.checking.worked import line_holds
from symnet.derive.chain import chain
from symnet.derive.windows import Sliding, up_to
from symnet.derive.writing import written_out
from symnet.documents.blocks import Figure, Math
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.mentions import CEILING, FLOOR
from symnet.documents.explain.passes import lecture_loss
from symnet.documents.lecture import Lecture, example_input
from symnet.documents.prose import Inline, inline, joined, say
from symnet.documents.room import SMALLEST_SCALE
from symnet.documents.subject import Subject, fitted
from symnet.figures.cells import Picture
from symnet.figures.cells_output import encode
from symnet.figures.window import tone_of
from symnet.figures.window_view import Request
from symnet.model import colouring
from symnet.model.kinds import LayerKind
from symnet.model.kinds.windows import Window
from symnet.model.losses import LOSSES
from symnet.model.network import sequential
from symnet.model.nodes import Called, Factors, Head, Minus, Quantity, Raised, Ratio, Statement, Terms
from symnet.model.numbers import Numbers
from symnet.typeset import tree
from symnet.typeset.one_channel import without_channels
from symnet.typeset.prose import Prose
from symnet.typeset.spelling import Speller
from symnet.typeset.worked import calculation

_WRITTEN = {
    "inputs": r"n_{\mathrm{in}}",
    "outputs": r"n_{\mathrm{out}}",
    "kernel": "K",
    "padding": "P",
    "stride": "S",
    "dilation": "D",
    "parameters": "N",
    "channels_in": r"C_{\mathrm{in}}",
    "channels_out": r"C_{\mathrm{out}}",
    "height": "K_1",
    "width": "K_2",
}
_LETTERS = {name: sympy.Symbol(name) for name in _WRITTEN}
_ONE = sympy.S.One
_WORKED_TERMS = MAX_TERMS // 10  # a lesson has less patience than a diagram


class _OneChannel(Subject):
    def _new_speller(self, form: str) -> Speller:
        return without_channels(super()._new_speller(form))


@dataclass(frozen=True)
class Slider:
    """One layer of the subject's network, with the numbers of an example if there is one."""

    lec: Lecture
    s: Subject
    sliding: Sliding
    x: Numbers | None
    values: WindowValues | None

    @classmethod
    def of(cls, lec: Lecture, s: Subject, layer: int, x: Numbers | None = None) -> "Slider":
        sliding = Sliding.of(s.net, layer)
        if sliding.has_one_channel:
            same = {own.name: getattr(s, own.name) for own in fields(s) if own.name != "spellers"}
            s = _OneChannel(**same)
        if x is None and terms_before(s.net, layer) <= _WORKED_TERMS:
            x = example_input(up_to(s.net, layer))
        return cls(lec, s, sliding, x, None if x is None else window_values(s.net, layer, x))

    @classmethod
    def small(cls, lec: Lecture, kind: LayerKind, channels: Any) -> "Slider":
        """A network of this layer alone, with its input."""
        x = np.array(channels, dtype=float)
        s = Subject(sequential(x.shape, [kind]), lec.notation, lec.digits, checker=lec.checker)
        return cls.of(lec, s, 1, Numbers(x.ravel()))

    @property
    def backward(self) -> "Slider":
        return replace(self, s=self.s.backward(lecture_loss(self.s)))

    def request(self, height: float = 135, **options: Any) -> Request:
        """`height` is what the slide has left for the picture."""
        room = self.lec.look.body.width / SMALLEST_SCALE - 1, height / SMALLEST_SCALE
        source = None if self.values is None else self.values.source
        own = Request(self.sliding, self.s.speller, self.lec.theme, self.values, source, room=room)
        return replace(own, notes_rounding=False, **options)

    def checked(self, derive: Callable[[Sliding], list[Statement]], defining: bool = False) -> Math:
        """The later layers have no part in the layer's lines, and would only make the check slow."""
        net, s = stand_in(self.s.net, self.sliding.number), replace(self.s, max_units=4)
        links, loss = chain(net), s.loss and LOSSES["half_squared"]
        warrant = s.checker.check(
            derive(Sliding(links[-1])), Setting(net, links, s.convention, loss), defining
        )
        return s.warranted(derive(self.sliding), warrant)

    def equation(self, lines: int = 2) -> Math:
        """In the colours of the picture of its window. A second line is the activation."""
        s = self.lec.coloured(self.s, colouring.Colouring(partial(tone_of, r=self.request())))
        return replace(self, s=s).checked(lambda own: own.statements(s.convention)[:lines], defining=True)

    def gradients(self, part: slice = slice(None)) -> Math:
        """Of its kernel, and of any bias."""
        return self.checked(
            lambda own: [own.gradient(q, self.s.convention) for q in own.link.parameters[part]]
        )

    def sent_back(self, errors: Any) -> tuple[Statement, Math, WindowValues]:
        """The gradients by its inputs, from these by its outputs: the line, its display and its numbers."""
        line = self.sliding.sent_back(self.s.convention)
        assert self.x is not None
        values, warrant = with_gradients(self.s.net, self.x, np.array(errors, dtype=float), [line])
        return line, self.s.warranted([line], warrant), values

    def symbols(self) -> dict[str, Any]:
        """Those of its equation, by their names in the words."""
        link, total = self.sliding.link, self.sliding.statements(self.s.convention)[0]
        entries = {q.entry(): q for q in sorted(total.rhs.atoms(Quantity), key=str)}
        named = {"weight": link.weights if self.sliding.has_kernel else None, "bias": link.bias}
        return {
            "result": self.s.symbol(total.lhs),
            "input": self.s.symbol(link.source[(1,) * len(link.source.dims)]),
            "is_biased": link.bias is not None,
            "is_image": len(self.sliding.windows) == 2,
            **{name: self.s.symbol(entries[whole]) if whole else () for name, whole in named.items()},
        }


def figure(lec: Lecture, name: str, caption: Prose, picture: Picture) -> Figure:
    if picture.rounded and caption:
        caption = joined(caption, " ", say("symbols.key.rounded"))
    own = Figure(
        lec.fresh(name), caption, picture.width, picture.height, partial(encode, picture), picture.steps
    )
    return replace(own, rounded=picture.rounded, labels=picture.labels, description=picture.description)


def in_numbers(s: Subject, line: Statement, values: WindowValues) -> Math:
    terms, result = written_out(line.rhs, None, {}), values(line.lhs)
    lines = calculation(
        line.lhs, terms, s.lowering(), replace(s.lowering(), leaf=values), result, formula_shown=False
    )
    return fitted(lines, line_holds(terms, result, values, None))


def large(number: Number) -> Inline:
    """A whole number, with its digits in threes."""
    return inline(tree.joined(map(tree.Digits, f"{number.value:,}".split(",")), tree.THIN), number.warrant)


def formulas(s: Subject) -> Formulas:
    return Formulas(
        s, {_LETTERS[name]: letter(own, f"convolution.symbols.{name}") for name, own in _WRITTEN.items()}
    )


def letters(s: Subject) -> dict[str, Any]:
    """For sentences."""
    f = formulas(s)
    functions = {"floor": FLOOR, "ceiling": CEILING}
    return functions | {name: f.symbol(symbol) for name, symbol in _LETTERS.items()}


def _defined_and_worked(s: Subject, line: Statement, values: dict[str, int]) -> tuple[Math, Math]:
    numbers = {_LETTERS[name]: value for name, value in values.items()}
    return formulas(s).define([line], numbers), formulas(s).worked([line], numbers)[0]


def rounds_up(window: Window) -> bool:
    return window.outputs > replace(window, ceil=False).outputs


def output_size(s: Subject, window: Window, with_dilation: bool) -> tuple[Math, Math]:
    """The formula, held against the layer's own count; and the same with the window's numbers."""
    n, outputs, kernel, padding, stride, dilation = list(_LETTERS.values())[:6]
    is_even = window.before == window.after
    covered = [Factors(dilation, Terms(kernel, Minus(_ONE))), _ONE] if with_dilation else [kernel]
    spare = Terms(n, Factors(2, padding) if is_even else padding, *map(Minus, covered))
    steps: Expr = Called(Head(sympy.ceiling if rounds_up(window) else sympy.floor), Ratio(spare, stride))
    values = {
        "inputs": window.size,
        "outputs": window.outputs,
        "kernel": window.kernel,
        "padding": window.before if is_even else window.before + window.after,
        "stride": window.stride,
        "dilation": window.dilation,
    }
    return _defined_and_worked(s, Statement(outputs, Terms(steps, _ONE)), values)


def parameter_count(s: Subject, sliding: Sliding) -> tuple[Math, Math]:
    link, sizes = sliding.link, [window.kernel for window in sliding.windows]
    places = [Raised(_LETTERS["kernel"], 2) if len(sizes) == 2 else _LETTERS["kernel"]]
    if len(set(sizes)) > 1:
        places = [_LETTERS["height"], _LETTERS["width"]]
    weights = [_LETTERS["channels_in"], *places]
    each = weights if link.bias is None else [Terms(Factors(*weights), _ONE)]
    values = {
        "parameters": counts.parameters(link.layer.parameters, [link]).value,
        "channels_in": link.source.dims[0],
        "channels_out": link.out.dims[0],
        "kernel": sizes[0],
        "height": sizes[0],
        "width": sizes[-1],
    }
    return _defined_and_worked(
        s, Statement(_LETTERS["parameters"], Factors(_LETTERS["channels_out"], *each)), values
    )


def settings(window: Window) -> dict[str, Any]:
    """For sentences about one axis."""
    return {
        "length": given(window.size),
        "size": given(window.kernel),
        "is_even": window.before == window.after,
        "rounds_up": rounds_up(window),
    }
