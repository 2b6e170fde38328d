"""The passes of a batch in training."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from symnet.api.numbers import exact_rows, subject
from symnet.api.results import Explained, checked_width
from symnet.api.training import floats_of, labelled
from symnet.checking.batches import Batch
from symnet.checking.passes import values_in
from symnet.derive.batches import EXAMPLE, BatchLine
from symnet.derive.chain import parameters_of
from symnet.derive.differentiate import derivative_of
from symnet.documents.blocks import Block, Paragraph, flowed, line, set_at
from symnet.documents.explain.batches import BatchPass
from symnet.documents.explain.passes import CARRIED
from symnet.documents.prose import listed
from symnet.formats.files import PathLike
from symnet.formats.words import phrase
from symnet.model.errors import SymnetError, TooLarge, whole
from symnet.model.losses import Loss, loss_for
from symnet.model.network import Network, require_numbers
from symnet.model.nodes import Ones
from symnet.model.numbers import Numbers
from symnet.numeric.gradients import by_layer, examples, require_batch
from symnet.numeric.verification import why_no_gradients
from symnet.typeset import tree
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.prose import Styled
from symnet.typeset.rounding import printed_network, printed_numbers

MAX_WORKED = 10  # examples, and units in a layer: LaTeX's matrices have no more columns


class BatchResult(Explained):
    """If it is worked, `loss` is a SymPy number, and `weights` and `biases` have the gradients as printed."""

    loss: Any = None
    weights: tuple[Any, ...] | None = None
    biases: tuple[Any, ...] | None = None


def batch_pass(
    net: Network,
    x: Any = None,
    y: Any = None,
    notation: PathLike | None = None,
    *,
    loss: str = "half_squared",
    seed: int = 0,
    digits: int = DEFAULT_DIGITS,
    width: float | str | None = None,
) -> BatchResult:
    """The forward and backward pass of a batch in matrices, with their shapes. The loss is summed.

    Dropout and batch normalisation work as in training. Given inputs `x` and targets `y`, with a row for
    each example, it is worked through; `seed` then draws the masks.
    """
    s, chosen = subject(net, notation, digits), loss_for(net, loss)
    if reason := why_no_gradients(net):
        raise SymnetError(f"there is no backward pass, since {reason}. Use symnet equations.")
    if (x is None) != (y is None):
        raise SymnetError("a worked batch needs both inputs and targets. Give both, or neither.")
    if x is None:
        own = BatchPass(s, chosen)
        parts = {"forward": [*own.forward, own.total], "backward": own.backward, "keeping": own.keeping}
        blocks = [*_remarks(own, own.size), own.given_shapes(), *_titled(parts, own.block)]
        return BatchResult(_at(blocks, width))
    batch = _batch(net, chosen, x, y, s.digits, whole(seed, "seed", 0))
    own = BatchPass(replace(s, net=printed_network(net, s.digits)), chosen)
    require_batch(own.speller.links, batch.size)
    worked, parts = own.worked(batch), {"forward": [*own.forward, own.total], "backward": own.backward}
    carried = [line(CARRIED)] if worked.sheet.rounded else []
    result = BatchResult(
        _at(
            [
                *flowed([*_remarks(own, own.size_is(batch.size)), *carried]),
                worked.start(),
                *_titled(parts, worked.block),
            ],
            width,
        )
    )
    gradients = [values_in(worked.sheet, derivative_of(q)) for q in parameters_of(own.speller.links)]
    result.loss, (result.weights, result.biases) = (
        worked.sheet.leaf(own.total.whole),
        by_layer(net, gradients),
    )
    return result


def _batch(net: Network, loss: Loss, x: Any, y: Any, digits: int, seed: int) -> Batch:
    require_numbers(net)
    _, y = labelled(net, x, y, loss.partner is not None)
    rows = exact_rows(x, net.sizes[0], "input") if len(net.shapes[0]) == 1 else None
    if rows is None or any(len(shape) > 1 or shape[0] > MAX_WORKED for shape in net.shapes):
        raise TooLarge(f"a worked batch is for vectors of up to {MAX_WORKED} units. Use symnet.gradients.")
    if len(rows.floats) > MAX_WORKED:
        raise TooLarge(f"the batch has {len(rows.floats):,} examples. Work up to {MAX_WORKED} by hand.")
    _, targets = examples(net, loss, rows.floats, floats_of(y))
    return Batch(printed_numbers(rows, digits), printed_numbers(Numbers(np.array(targets)), digits), seed)


def _remarks(own: BatchPass, size: Any) -> list[Block]:
    printed = [line.printed.rhs for line in (*own.forward, *own.backward)]
    blocks: list[Block] = [
        line("batch.rows" if own.speller.convention.rows else "batch.columns", size=size),
        line("batch.indexed", example=tree.Letter(EXAMPLE.name)),
    ]
    if any(side.has(Ones) for side in printed):
        blocks.append(line("batch.ones", ones=tree.Letter("1", "bold")))
    if own.masks:
        blocks.append(line("batch.mask", masks=listed([own.symbol(q) for q in own.masks])))
    letter = own.s.backward(own.loss).letter
    return flowed([*blocks, *([Paragraph(letter)] if letter else [])])


def _titled(parts: Mapping[str, Sequence[BatchLine]], display: Callable[..., Block]) -> list[Block]:
    blocks: list[Block] = []
    for key, lines in parts.items():
        if lines:
            blocks += [Paragraph((Styled(f"{phrase(f'batch.titles.{key}')}.", "emph"),)), display(lines)]
    return blocks


def _at(blocks: Sequence[Block], width: Any) -> Sequence[Block]:
    return blocks if width is None else set_at(blocks, checked_width(width))
