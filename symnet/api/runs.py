"""The result of training."""

from collections.abc import Callable, Sequence

import numpy as np

from symnet.api.results import Explained
from symnet.checking.warrant import given
from symnet.derive.perceptron import Update
from symnet.documents.blocks import Block, line
from symnet.documents.prose import quoted, say
from symnet.model.network import Network
from symnet.model.numbers import Floats
from symnet.numeric.predictions import Quality
from symnet.typeset.numbers import with_decimal_mark
from symnet.typeset.prose import Prose


class Run(Explained):
    """The trained `network`, and in `losses` the loss before each step and after the last.

    Classes have an `accuracy`, from 0 to 1, and numbers an `rms_error`; the other is None. On held-out
    examples they are `validation_accuracy` and `validation_rms_error`. With such examples,
    `training_losses` and `validation_losses` have the mean loss at the start and after each epoch, and
    `best_epoch` is where early stopping went back to. `interrupted` is true after Ctrl-C.

    With the perceptron rule, `losses` counts the errors of each epoch, `trace` has every example shown,
    and `converged` is true after an epoch without error.
    """

    trace: tuple[Update, ...] = ()
    converged: bool | None = None
    best_epoch: int | None = None
    interrupted: bool = False
    _start: Network
    _data: tuple[Floats, Floats]
    _again: Callable[[int], list[tuple[int, Network]]]

    def __init__(
        self,
        blocks: Sequence[Block],
        network: Network,
        losses: Floats,
        own: Quality,
        held: Quality | None = None,
    ) -> None:
        super().__init__(blocks)
        self.network, self.losses = network, losses
        self.training_losses = self.validation_losses = np.array([])
        self.accuracy, self.rms_error = own.accuracy, own.rms_error
        self.validation_accuracy = held.accuracy if held else None
        self.validation_rms_error = held.rms_error if held else None


def _said(found: Quality) -> Prose:
    if found.right is None:
        assert found.rms_error is not None
        size = f"{found.rms_error:.0f}" if 1e4 <= found.rms_error < 1e9 else f"{found.rms_error:.4g}"
        return say("results.quality.error", size=quoted(with_decimal_mark(size)))
    most = 100 if found.right == found.examples else 99.9
    percent = quoted(with_decimal_mark(f"{min(round(100 * found.right / found.examples, 1), most):g}"))
    return say("results.quality.right", right=given(found.right), n=given(found.examples), percent=percent)


def quality_lines(own: Quality, held: Quality | None) -> list[Block]:
    found = {"results.quality.all": own, "results.quality.held": held}
    return [line(key, found=_said(quality)) for key, quality in found.items() if quality]
