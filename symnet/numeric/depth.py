"""How large a network's values and gradients are, layer by layer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sympy import S
from sympy.core.cache import cacheit

from symnet.derive.chain import Link, chain
from symnet.derive.differentiate import derivative_of
from symnet.model.errors import SymnetError
from symnet.model.losses import OUTPUT, TARGET, Loss
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.compile import as_batch, examples_last, parameters
from symnet.numeric.gradients import backward_equations, compile_backward

_PROBE = Loss("probe", S.One, TARGET * OUTPUT)  # its gradient by an output is that output's "target"


@dataclass(frozen=True)
class Sizes:
    """Mean squares over a layer's units and all examples."""

    activations: Floats  # of the inputs, and then of each layer
    gradients: Floats  # by the units of each layer, from the first


def signs_for(net: Network, examples: int, seed: int = 0) -> Floats:
    """The gradients by the outputs, a row for each example: 1 or −1 at random."""
    return np.random.default_rng(seed).choice([-1.0, 1.0], (examples, net.sizes[-1]))


@cacheit
def _both_passes(links: tuple[Link, ...]) -> Any:
    units = [link.out for link in links]
    wanted = (*units, *map(derivative_of, units))
    return compile_backward(links, tuple(backward_equations(links, _PROBE)), wanted)


def sizes_by_layer(net: Network, x: Any, seed: int = 0) -> Sizes:
    """From one pass of the compiled network over all rows of `x`, and one pass back.

    What is sent back has the size 1 at the outputs. So no targets are needed, and the gradients show what
    the layers do to them, and not how wrong the outputs are.
    """
    rows, _ = as_batch(x, net.shapes[0])
    if not len(rows) or not np.isfinite(rows).all():
        raise SymnetError("sizes by layer are measured on inputs. Give at least one row, of finite numbers.")
    inputs = examples_last(rows, net.shapes[0])
    signs = examples_last(signs_for(net, len(rows), seed), net.shapes[-1])
    with np.errstate(all="ignore"):
        found = _both_passes(tuple(chain(net)))(inputs, signs, *parameters(net))
        squares = np.array([np.mean(np.square(values)) for values in (inputs, *found)])
    return Sizes(squares[: len(net.sizes)], squares[len(net.sizes) :])
