"""`symnet.plot` and the plot it returns."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from symnet.api.analyses import MAX_INTERPOLATING_UNITS, checked_interval
from symnet.api.results import format_of
from symnet.api.runs import Run
from symnet.api.training import floats_of, labelled, train
from symnet.derive.regression import least_squares
from symnet.documents.explain.functions import interpolation
from symnet.documents.lessons.functions import wave
from symnet.figures import buildup, curves, planes, training
from symnet.figures.canvas import FORMATS, Canvas
from symnet.figures.sampling import joints_of, require_inputs
from symnet.figures.theme import Theme, load_theme
from symnet.formats.files import PathLike, as_path, write_files
from symnet.formats.words import phrase
from symnet.model.activations import BUILT_IN, Activation, is_linear
from symnet.model.errors import SymnetError, brief, choose, whole
from symnet.model.losses import step_layer
from symnet.model.network import Network, has_numbers, layers_of, require_dense_chain, shape_name
from symnet.model.numbers import Numbers
from symnet.numeric.datasets import Points, points
from symnet.numeric.gradients import examples
from symnet.typeset.forms import speller_for

KINDS = {
    "activations": "each activation of the network with its slope",
    "function": "the function of a one-input network",
    "buildup": "how the hidden units of a 1-D-1 or 1-D-E-1 network add up",
    "approximation": "ReLU networks of growing width against a function",
    "regression": "one-input data, the least-squares line and the network",
    "boundary": "two-input data with the decision boundary or regions",
    "plane": "the boundary of a unit with three inputs",
    "regions": "the linear regions of a two-input ReLU network",
    "training": "the boundary as training moves it; also as .gif",
    "loss": "the loss during training, and on any validation examples",
    "paths": "optimisers on a narrow valley, or on the loss of a network with two parameters",
    "rates": "the loss during training, at several rates",
    "depth": "the size of the activations and gradients in each layer",
    "fits": "a one-input network trained with growing penalties",
}
_COMPARING = ("paths", "rates", "depth", "fits")
_NEED_DATA = ("regression", "training", "loss", "rates", "fits")
_NEED_DENSE_CHAIN = ("buildup", "approximation", "plane", "regions")
_TAKE_DATA = (*_NEED_DATA, "boundary", "plane", "function", "regions", "paths", "depth")
_TAKE_COLOR = ("function", "buildup", "regions")


class Plot:
    """A plot. It displays in a notebook."""

    def __init__(self, kind: str, canvas: Canvas) -> None:
        self._kind, self._canvas = kind, canvas

    def save(self, path: PathLike, *, transparent: bool = False) -> Path:
        """Write .svg, .pdf or .png; the training plot also as .gif."""
        target = as_path(path)
        write_files({target: self._canvas.encode(format_of(target, FORMATS), transparent)})
        return target

    def svg(self, *, transparent: bool = False) -> str:
        return self._canvas.encode("svg", transparent).decode()

    def _repr_svg_(self) -> str:
        return self.svg()

    def __repr__(self) -> str:
        return f"<Plot: {KINDS[self._kind]}>"


def shows_classes(kind: str, net: Network | None) -> bool:
    """Whether the targets of this plot are classes. A step has no loss but its errors on them."""
    kind = choose(kind, KINDS, "plot")
    return kind in ("boundary", "plane", "training") or (kind == "loss" and bool(net and step_layer(net)))


def checked_points(net: Network, data: Any, classes: bool) -> Points:
    named = points(data) if isinstance(data, str) else None
    if named is None and (not isinstance(data, list | tuple) or len(data) != 2):
        raise SymnetError(f"data is {brief(data)}. Give (X, Y), or the name of a data set such as 'circles'.")
    x, y = (named.x, Numbers(named.y)) if named else data
    net, y = labelled(net, x, y, classes)
    return Points(
        *examples(net, None, floats_of(x), floats_of(y)),
        net.input_names or (named and named.input_names) or None,
        _legend(net) or (named and named.class_names) or None,
    )


def _legend(net: Network) -> tuple[str, ...] | None:
    """Where several outputs have names, those say more than the labels in the data."""
    if net.sizes[-1] > 1 and net.output_names:
        return net.output_names
    return net.class_names


def _joints(net: Network) -> list[float]:
    return joints_of(net)[:199] if net.sizes[-1] == 1 else []


def _of_run(kind: str, run: Run, data: Points, speller: Any, theme: Theme) -> Canvas:
    if kind == "loss":
        if run.trace:
            labels = phrase("plots.loss.epoch"), phrase("plots.loss.errors")
            return training.loss_plot([("", run.losses)], theme, labels, 1)
        if run.validation_losses.size:
            return training.validation_plot(run.training_losses, run.validation_losses, run.best_epoch, theme)
        return training.loss_plot([("", run.losses)], theme)
    states = (
        planes.rule_states(run._start, run.trace)
        if run.trace
        else [(phrase("plots.training.step", n=n), state, None) for n, state in run._again(22)]
    )
    return planes.training_plot(states, data, speller, theme)


def plot(
    kind: str,
    net: Network | Run | None = None,
    notation: PathLike | None = None,
    *,
    data: Any = None,
    interval: Any = None,
    function: Callable[[float], Any] | None = None,
    units: Any = None,
    theme: PathLike = "default",
    color: str | None = None,
    compare: Any = None,
) -> Plot:
    """A plot: activations, function, buildup, approximation, regression, boundary, plane or regions.

    The kinds "training" and "loss" take the result of `symnet.train` in place of the network, or else a
    network and data to train it with the defaults. `data` is ``(X, Y)`` or the name of a data set.
    "approximation" takes a `function` and the widths in `units`. In "function", "buildup" and "regions",
    `color` is "unit", "layer" or "path:LAYER,UNIT,SOURCE".

    `compare` lists the optimisers of "paths", each perhaps with a rate, as "adam:0.5"; the rates of "rates";
    the schemes of "depth", or "own"; or the weight decays of "fits".
    """
    kind, look = choose(kind, KINDS, "plot"), load_theme(theme)
    ends = None if interval is None else checked_interval(interval)
    span = ends and (float(ends[0]), float(ends[1]))
    run = net if isinstance(net, Run) else None
    if net is None and kind not in ("activations", "approximation", "paths"):
        raise SymnetError(f"the {kind} plot needs a network. Give one.")
    own = net.network if isinstance(net, Run) else net
    if own is None:
        own = Network([1, 4, 1])
    if kind in _NEED_DENSE_CHAIN:
        require_dense_chain(own, f"the {kind} plot")
    speller = speller_for(own, notation)
    if data is not None and kind not in _TAKE_DATA:
        raise SymnetError(
            f"the {kind} plot shows no data. Leave it out, or plot one of: {', '.join(_TAKE_DATA)}."
        )
    if color is not None and kind not in _TAKE_COLOR:
        raise SymnetError(
            f"the {kind} plot shows no units, layers or paths to colour. "
            f"Leave the colour out, or plot one of: {', '.join(_TAKE_COLOR)}."
        )
    if run and data is None and kind in (*_NEED_DATA, "boundary", "plane"):
        data = (run._data[0], Numbers(run._data[1].copy()))
    shown = None if data is None else checked_points(own, data, shows_classes(kind, own))
    if shown is None and kind in _NEED_DATA:
        raise SymnetError(
            f"the {kind} plot needs data. Give a file or a data set with --data (in Python, data=)."
        )
    if compare is not None and kind not in _COMPARING:
        raise SymnetError(
            f"the {kind} plot compares nothing. Leave that out, or plot one of: {', '.join(_COMPARING)}."
        )
    match kind:
        case _ if kind in _COMPARING:
            from symnet.api.comparisons import PLOTS, Comparison

            items = compare.split(",") if isinstance(compare, str) else compare
            items = None if items is None else np.atleast_1d(np.array(items, dtype=object)).tolist()
            canvas = PLOTS[kind](Comparison(None if net is None else own, shown, speller, look, items))
        case "activations":
            used = (
                [Activation(name) for name in BUILT_IN]
                if net is None
                else list(dict.fromkeys(own.activations))
            )
            canvas = curves.activation_plot(
                ([a for a in used if net is None or not is_linear(a)] or used)[:16], look, span or (-3, 3)
            )
        case "function":
            canvas = curves.function_plot(own, speller, look, span, _joints(own), shown, color=color)
        case "buildup":
            canvas = buildup.buildup_plot(own, speller, look, span, color)
        case "approximation":
            first = own.sizes[1] if len(own.sizes) == 3 and own.sizes[1] <= 64 else 4
            widths = [
                whole(n, "units", 1, MAX_INTERPOLATING_UNITS)
                for n in np.atleast_1d(
                    np.array([first, 2 * first, 4 * first] if units is None else units, dtype=object)
                )
            ]
            whole(len(widths), "the number of widths", 1, 6)
            fits = [interpolation(function or wave, n, *(ends or checked_interval((0, 1)))) for n in widths]
            canvas = curves.approximation_plot(
                function or wave,
                fits,
                speller_for(fits[0][0], notation or own.notation),
                look,
                span or (0, 1),
            )
        case "regression":
            if shown is None or (own.sizes[0], own.sizes[-1]) != (1, 1):
                raise SymnetError(
                    "the regression plot needs one input and one output, "
                    f"and the network is {shape_name(own)}. Give one such as 1-1."
                )
            fit = least_squares(Numbers(shown.x.copy()), Numbers(shown.y.copy()))
            lines = [(phrase("plots.regression.least_squares"), fit.network)]
            if has_numbers(own):
                lines.append((phrase("plots.regression.network"), own))
            canvas = curves.regression_plot(shown, lines, speller, look)
        case "boundary":
            require_inputs(own, shown, 2, kind)
            only_data = shown is not None and not any(layer.weights for layer in layers_of(own))
            canvas = planes.boundary_plot([("", None if only_data else own, shown)], speller, look, span)
        case "plane":
            canvas = planes.plane_plot(own, shown, speller, look, span)
        case "regions":
            canvas = planes.regions_plot(own, speller, look, span, shown, color)
        case _:
            assert shown is not None
            settings: dict[str, Any] = (
                {"rule": "perceptron", "rate": 1}
                if step_layer(own) and len(own.sizes) == 2
                else {"reduction": "mean"}
            )
            run = run or train(own, shown.x, Numbers(shown.y.copy()), **settings)
            canvas = _of_run(kind, run, shown, speller, look)
    return Plot(kind, canvas)
