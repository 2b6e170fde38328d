"""Plots that compare ways to train: optimisers, rates, initial weights and penalties."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from symnet.derive.chain import chain, parameters_of
from symnet.figures.canvas import Canvas
from symnet.figures.depth import depth_plot
from symnet.figures.fits import fits_plot
from symnet.figures.surfaces import Surface, Trail, paths_plot
from symnet.figures.theme import Theme
from symnet.figures.training import loss_plot
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, SymnetWarning, choose, place, whole
from symnet.model.initialization import SCHEMES
from symnet.model.losses import Loss, loss_for
from symnet.model.network import Network, completed, has_numbers
from symnet.model.numbers import Floats, exact
from symnet.model.optimizers import optimizer_for
from symnet.numeric import valley
from symnet.numeric.compile import parameters
from symnet.numeric.datasets import Points
from symnet.numeric.descent import Descent, Plan
from symnet.numeric.gradients import Backward
from symnet.numeric.stepping import path_of
from symnet.numeric.verification import usual_losses
from symnet.typeset import pattern, tree
from symnet.typeset.lower import with_subscript
from symnet.typeset.numbers import number_node, with_decimal_mark
from symnet.typeset.spelling import Speller

_MOST_COMPARED = 8
_STEPS_OF_A_PATH, _STEPS_OF_A_RATE, _STEPS_OF_A_FIT = 40, 200, 3000
_DRAWN_ROWS = 200


@dataclass(frozen=True)
class Comparison:
    net: Network | None
    data: Points | None
    speller: Speller
    theme: Theme
    compared: Sequence[Any] | None

    def items(self, *usual: str) -> list[str]:
        given = usual if self.compared is None else self.compared
        whole(len(given), "the number of things compared", 1, _MOST_COMPARED)
        return [str(item).strip() for item in given]

    @property
    def loss(self) -> Loss:
        """The one that goes with the output."""
        assert self.net is not None
        return loss_for(self.net, usual_losses(self.net, "half_squared")[-1].name)


def _number(text: str) -> str:
    return with_decimal_mark(f"{float(exact(text)):g}")


def _paths(c: Comparison) -> Canvas:
    """Each item is an optimiser, perhaps with its rate: adam:0.5."""
    book, trails = c.speller.settings["training.optimizers"], []
    surface, gradient_at, start = _valley(c) if c.net is None else _surface_of(c, c.net)
    for tone, item in enumerate(c.items("sgd", "momentum", "adam")):
        name, _, rate = item.partition(":")
        if c.net is None:
            optimizer, steps = valley.tuned(name, book, rate=rate or None), valley.STEPS
        else:
            optimizer, steps = optimizer_for(name, book, rate=rate or 0.1), _STEPS_OF_A_PATH
        label = phrase(f"update.names.{optimizer.name}") + (f" {_number(rate)}" if rate else "")
        trails.append(Trail([label], path_of(optimizer, gradient_at, start, steps), tone))
    return paths_plot(surface, trails, c.theme)


def _valley(c: Comparison) -> tuple[Surface, Callable[[Floats], Floats], Sequence[float]]:
    letter = pattern.fill(c.speller.settings["training.parameter"], {"l": 1})
    along, up = (with_subscript(letter, tree.Digits(n)) for n in "12")
    return (
        Surface(valley.loss_at, (along, up), valley.BOX, lowest=valley.LOWEST),
        valley.gradient_at,
        valley.START,
    )


def _surface_of(c: Comparison, net: Network) -> tuple[Surface, Callable[[Floats], Floats], Sequence[float]]:
    if net.parameter_count != 2 or c.data is None:
        raise SymnetError(
            f"a loss surface takes data and 2 parameters, and the network has {net.parameter_count:,}. "
            "Give one such as 1-1 with data, or no network."
        )
    data, links = c.data, chain(net)
    backward, wholes = Backward.of(links, c.loss), parameters_of(links)

    def at(point: Floats) -> tuple[float, Floats]:
        pieces = np.split(point, len(wholes))
        total, found = backward(
            data.x, data.y, [own.reshape(q.dims) for own, q in zip(pieces, wholes, strict=True)]
        )
        return total / len(data.x), np.concatenate(found, axis=None) / len(data.x)

    along, up = (c.speller.quantity(q[[i + 1 for i in at]]) for q in wholes for at in np.ndindex(*q.dims))
    surface = Surface(lambda points: np.array([at(own)[0] for own in points.reshape(-1, 2)]), (along, up))
    return (
        surface,
        lambda point: at(point)[1],
        np.concatenate(parameters(completed(net, 0)), axis=None).tolist(),
    )


def _descent(c: Comparison, **optimizer: Any) -> Descent:
    assert c.net is not None and c.data is not None
    return Descent(
        completed(c.net, 0), c.data.x, c.data.y, Plan(c.loss, optimizer_for(**optimizer), mean=True)
    )


def _rates(c: Comparison) -> Canvas:
    """A run that diverges ends where its loss is ten times the first."""
    curves = []
    for rate in c.items("0.01", "0.1", "1"):
        with place("compare takes learning rates, such as 0.01,0.1"):
            exact(rate)
        descent = _descent(c, rate=rate)
        with suppress(SymnetError):
            for _ in descent.steps(_STEPS_OF_A_RATE):
                if descent.losses[-1] > 10 * descent.losses[0]:
                    break
        losses = np.array(descent.losses)
        if not np.isfinite(losses[0]):
            raise SymnetError("the loss is not finite before the first step. Scale the inputs to about 1.")
        curves.append((phrase("plots.compared.rate", rate=_number(rate)), np.fmin(losses, 10 * losses[0])))
    if all(losses[-1] > losses[0] for _, losses in curves):
        message = "the loss rises at every rate. Compare lower ones, or scale the inputs to about 1."
        warnings.warn(message, SymnetWarning, stacklevel=3)
    return loss_plot(curves, c.theme)


def _depth(c: Comparison) -> Canvas:
    assert c.net is not None
    usual = ["own"] if has_numbers(c.net) else ["he", "xavier"]
    names = [choose(item, ["own", *SCHEMES], "scheme") for item in c.items(*usual)]
    networks = [
        (phrase(f"plots.compared.{own}"), c.net if own == "own" else c.net.initialized(0, own))
        for own in names
    ]
    drawn = np.random.default_rng(0).normal(size=(_DRAWN_ROWS, c.net.sizes[0]))
    return depth_plot(networks, drawn if c.data is None else c.data.x, c.theme)


def _fits(c: Comparison) -> Canvas:
    """With Adam, and an L2 penalty on the weights alone."""
    assert c.net is not None and c.data is not None
    if (c.net.sizes[0], c.net.sizes[-1]) != (1, 1):
        raise SymnetError("the fits plot needs one input and one output. Give a network such as 1-30-1.")
    fits = []
    for penalty in c.items("0", "0.001", "0.03"):
        descent = _descent(c, name="adam", book="d2l", rate=0.02, weight_decay=penalty)
        for _ in descent.steps(_STEPS_OF_A_FIT):
            pass
        fits.append(
            ([tree.row(tree.Letter("λ"), tree.EQUALS, number_node(exact(penalty), 4)[0])], descent.network())
        )
    return fits_plot(fits, c.data, c.speller, c.theme)


PLOTS = {"paths": _paths, "rates": _rates, "depth": _depth, "fits": _fits}
