"""Numbers as a reader has them: rounded as they print, so that later work can use exactly those."""

from fractions import Fraction

import numpy as np

from symnet.derive.exact import Rounding
from symnet.model.network import Network, example_of, layers_of, target_of, with_example, with_layers
from symnet.model.numbers import Numbers, exact
from symnet.typeset.numbers import shown_value


def significant(digits: int) -> Rounding:
    """For results. A simple fraction such as 1/6 prints as one, and so is kept."""

    def rounding(value: Fraction) -> Fraction:
        if isinstance(shown_value(value, digits), Fraction):
            return value
        return Fraction(shown_value(value, digits, exact=False))

    return rounding


def printed_numbers(numbers: Numbers, digits: int) -> Numbers:
    spelled = numbers.spelled()
    floats, fractions = np.empty(spelled.shape), {}
    for at, value in np.ndenumerate(spelled):
        shown = Fraction(shown_value(numbers.fractions.get(at) or exact(value), digits))
        floats[at] = float(shown)
        if exact(floats[at]) != shown:
            fractions[at] = shown
    return Numbers(floats, fractions)


def printed_network(net: Network, digits: int) -> Network:
    """With its weights, biases and example as they print."""

    def printed(numbers: Numbers | None) -> Numbers | None:
        return numbers and printed_numbers(numbers, digits)

    layers = [own.with_values({r: printed(n) for r, n in own.values.items()}) for own in layers_of(net)]
    return with_example(with_layers(net, layers), printed(example_of(net)), target_of(net))
