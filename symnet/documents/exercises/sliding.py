"""A convolution and a pooling by hand: small ones, like the network's own."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from symnet.checking.warrant import equal, given
from symnet.derive.fields import windows_in
from symnet.documents.blocks import Block, Bullets, line
from symnet.documents.exercises.architecture import pitfall
from symnet.documents.exercises.by_layer import by_hand, computed, first_of
from symnet.documents.exercises.draws import Variant, signed
from symnet.documents.exercises.question import Ask, Question, numbers, unsuitable_unless
from symnet.documents.prose import joined, say
from symnet.documents.subject import Subject
from symnet.model.kinds import Conv, MaxPool, MeanPool
from symnet.model.kinds.windows import Window
from symnet.model.numbers import Floats
from symnet.typeset.prose import Prose

Place = tuple[int, ...]  # from 0


def _place(at: Place) -> Prose:
    if len(at) == 1:
        return say("layer_sheets.place.position", i=given(at[0] + 1))
    return say("layer_sheets.place.cell", i=given(at[0] + 1), j=given(at[1] + 1))


def _under(x: Floats, window: Window, at: Place) -> Floats:
    """What the window covers in each channel, with zeros for padding."""
    axes = x.ndim - 1
    padded = np.pad(x, [(0, 0), *[(window.before, window.after + window.reach)] * axes])
    starts = (window.stride * i for i in at)
    return padded[:, *(slice(start, start + window.reach, window.dilation) for start in starts)]


def _small(window: Window, longest: int, outputs: int) -> Window:
    kernel, stride, dilation = min(window.kernel, longest), min(window.stride, 2), min(window.dilation, 2)
    padding = int(window.before > 0 and kernel > 1)
    small = Window(0, kernel, stride, dilation, padding, padding)
    return replace(small, size=small.reach + stride * (outputs - 1) - 2 * padding)


def _convolved(s: Subject, x: Floats, layer: Conv, window: Window, at: Place) -> tuple[Ask, Prose]:
    (kernel,), bias = layer.weights, layer.bias[0] if layer.bias else 0

    def value(weights: Floats = kernel, window: Window = window, added: float = bias) -> float:
        return float((weights * _under(x, window, at)[: len(weights)]).sum() + added)

    pairs = [(w, own) for w, own in zip(kernel.flat, _under(x, window, at).flat, strict=True) if own]
    worked, carried = by_hand(s).sum_of([*pairs, *([[bias]] if bias else [])])
    mistakes = [
        pitfall("flipped", partial(value, np.flip(kernel, tuple(range(1, x.ndim))))),
        pitfall("no_bias", partial(value, added=0)),
        pitfall("first_channel", partial(value, kernel[:1])),
        pitfall("unpadded", partial(value, window=replace(window, before=0, after=2 * window.after))),
        pitfall("stride_of_one", partial(value, window=replace(window, stride=1))),
        pitfall("bias_by_channel", partial(value, added=bias * len(x))),
    ]
    prompt = say("layer_sheets.convolution.ask", place=_place(at))
    ask = numbers(s, prompt, carried, computed(layer, x)[0, *at], mistakes)
    unsuitable_unless(len(ask.wrong) >= min(2, bool(bias) + (window.kernel > 1)))
    return ask.after(say("layer_sheets.convolution.step")), joined(worked)


def convolution(v: Variant) -> Question:
    """One output at the edge and one inside. Two channels in two dimensions get a kernel of two by two."""
    layer = first_of(v.s.net, Conv)
    axes, channels = len(layer.source_shape) - 1, min(layer.source_shape[0], 2)
    window = _small(windows_in(layer)[0], 2 if axes == channels == 2 else 3, outputs=4 if axes == 2 else 5)
    x = v.rng.integers(1, 5, (channels, *[window.size] * axes)).astype(float)
    kernel = signed(v.rng, 2, (1, channels, *[window.kernel] * axes))
    bias: Any = [signed(v.rng, 4)] if layer.has_bias else False
    small = Conv(1, window.kernel, window.stride, window.before, window.dilation, weights=kernel, bias=bias)
    edge, inside = (0, v.one_of([0, 1]))[:axes], (v.one_of([1, 2]), 2)[:axes]
    asks, worked = zip(*(_convolved(v.s, x, small, window, at) for at in (edge, inside)), strict=True)
    settings = {name: given(getattr(window, name)) for name in ("stride", "dilation")}
    prompt: list[Block] = [
        line("layer_sheets.convolution.given", channels=given(channels)),
        by_hand(v.s).arrays(x),
        line("layer_sheets.convolution.kernel", channels=given(channels)),
        by_hand(v.s).arrays(kernel[0]),
        line("layer_sheets.convolution.settings", is_padded=bool(window.before), **settings),
        line("layer_sheets.convolution.bias", bias=v.s.cell(given(int(bias[0]))))
        if bias
        else line("layer_sheets.convolution.no_bias"),
    ]
    return Question(prompt, asks, [line("layer_sheets.convolution.how"), Bullets(worked, lettered=True)])


def _pooled(x: Floats, window: Window, pool: Any) -> list[float]:
    places = np.ndindex(*[window.outputs] * (x.ndim - 1))
    return [float(pool(_under(x, window, at))) for at in places]


def _sent_back(x: Floats, window: Window, arriving: Floats, at: Place, share: Any) -> list[tuple[Any, float]]:
    """For each window that holds the place: its gradient, and the `share` of it that the place gets."""
    marks = np.zeros(x.shape)
    marks[0, *at] = 1
    holding = (own for own in np.ndindex(*arriving.shape) if _under(marks, window, own).any())
    return [(arriving[own], share(_under(x, window, own), x[0, *at])) for own in holding]


def pooling(v: Variant) -> Question:
    """No two values are equal, so no maximum is tied."""
    s, layer = v.s, first_of(v.s.net, MaxPool, MeanPool)
    is_max, axes = isinstance(layer.kind, MaxPool), len(layer.source_shape) - 1
    own = replace(windows_in(layer)[0], before=0)
    window = _small(
        replace(own, kernel=max(own.kernel, 2)), 3 if is_max else 2, outputs=2 if axes == 2 else 4
    )
    cells = window.size**axes
    x = (v.rng.permutation(cells + 4)[:cells] - 3.0).reshape(1, *[window.size] * axes)
    small, pool = (
        (MaxPool if is_max else MeanPool)(window.kernel, window.stride),
        np.max if is_max else np.mean,
    )
    outputs, full = _pooled(x, window, pool), computed(small, x)
    close_together = replace(window, stride=1, size=window.kernel + window.outputs - 1)
    mistakes = [
        pitfall(
            "mean_for_max" if is_max else "max_for_mean",
            partial(_pooled, x, window, np.mean if is_max else np.max),
        ),
        pitfall("summed", partial(_pooled, x, window, np.sum)),
        pitfall("stride_of_one", partial(_pooled, x, close_together, pool)),
    ]
    first = numbers(s, say("layer_sheets.pooling.ask", is_line=axes == 1), outputs, full, mistakes)

    arriving: Floats = (v.rng.permutation(9)[:4] + 1).astype(float).reshape(full.shape[1:])
    at = tuple(map(int, v.one_of(np.argwhere(np.isin(x[0], outputs) | (not is_max)))))
    shares = {"winner": lambda seen, own: float(own == seen.max()), "equal": lambda seen, _: 1 / seen.size}
    terms = _sent_back(x, window, arriving, at, shares["winner" if is_max else "equal"])
    worked, carried = by_hand(s).sum_of(terms)
    nudged = x.copy()
    nudged[0, *at] += 0.25  # less than any gap between values
    slope = 4 * float((arriving * (computed(small, nudged) - full)).sum())
    other = _sent_back(x, window, arriving, at, shares["equal" if is_max else "winner"])
    mistakes = [
        pitfall("shared_out" if is_max else "winner_only", lambda: sum(a * b for a, b in other)),
        pitfall("not_shared", lambda: sum(gradient for gradient, _ in terms)),
        pitfall("overwritten", lambda: terms[-1][0] * terms[-1][1]),
        pitfall("times_value", lambda: float(carried) * x[0, *at]),
    ]
    values = {"gradients": s.cell(given(arriving.astype(int).ravel().tolist())), "place": _place(at)}
    second = numbers(s, say("layer_sheets.pooling.ask_back", **values), carried, slope, mistakes)
    settings = {"kernel": given(window.kernel), "stride": given(window.stride), "is_line": axes == 1}
    prompt: list[Block] = [
        line("layer_sheets.pooling.given", is_max=is_max, **settings),
        by_hand(s).arrays(x),
    ]
    seen = _under(x, window, (0,) * axes).ravel()
    if is_max:
        largest = equal(int(seen.max()), full.flat[0], "the first window's maximum is the layer's")
        how = line("layer_sheets.pooling.how_max", seen=by_hand(s).array(seen), first=s.cell(largest))
    else:
        mean, _ = by_hand(s).sum_of([[own] for own in seen], seen.size)
        how = line("layer_sheets.pooling.how_mean", mean=mean)
    back = line("layer_sheets.pooling.how_back", is_max=is_max, worked=worked)
    return Question(prompt, [first.after(say("layer_sheets.pooling.step")), second], [how, back])
