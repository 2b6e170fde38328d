"""Backpropagation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np

from symnet.api.equations import Equations, Layout
from symnet.api.inks import Inks
from symnet.api.numbers import is_mean, subject
from symnet.api.results import Excerpt, Explained, Printable, checked_width
from symnet.api.selection import Wanted, selected_lines, warn_of_carrying
from symnet.checking.passes import checked_step, values_in
from symnet.derive import backward, paths
from symnet.derive.chain import chain, parameters_of
from symnet.derive.step import Step, StepRequest, step
from symnet.documents import padding
from symnet.documents.blocks import Block, Paragraph, flowed, set_at
from symnet.documents.explain import passes, remarks
from symnet.documents.subject import Subject
from symnet.formats.files import PathLike
from symnet.model.errors import SymnetError, choose, whole
from symnet.model.graph import Highlight
from symnet.model.labels import classes_of, key_of
from symnet.model.losses import Loss, as_seen_by, loss_for
from symnet.model.network import (
    Network,
    changed,
    example_of,
    in_training,
    one_input,
    require_dense_chain,
    target_of,
)
from symnet.model.numbers import Floats, Numbers, checked_rate
from symnet.model.roles import Role
from symnet.numeric.compile import parameters
from symnet.numeric.gradients import Backward, by_layer, drawn_for, examples, require_batch
from symnet.typeset.breaking import PAGE_WIDTH
from symnet.typeset.display import MAX_UNITS
from symnet.typeset.guards import TooManyDigits
from symnet.typeset.numbers import DEFAULT_DIGITS
from symnet.typeset.prose import Styled
from symnet.typeset.rounding import printed_numbers, significant

STEP_PARTS = ("forward", "errors", "gradients", "weights", "loss")


def _with_loss(s: Subject, name: str) -> tuple[Subject, Loss]:
    loss = loss_for(s.net, name)
    return s.backward(loss), loss


def _symbols(s: Subject) -> list[Block]:
    return flowed([*remarks.backward_symbols(s), *remarks.backward_letter(s)])


def backprop(
    net: Network,
    form: str = "scalar",
    notation: PathLike | None = None,
    *,
    loss: str = "half_squared",
    steps: bool = True,
    highlight: Any = None,
    color: Any = None,
    theme: PathLike = "default",
    max_units: int = MAX_UNITS,
    width: float | str = PAGE_WIDTH,
) -> Equations:
    """The loss, error terms and gradients for one example, in scalar, index, matrix, compact or general form.

    Where the output's slope cancels against the loss, `steps` prints how. The slopes' definitions come last.
    The other options are those of `symnet.equations`.
    """
    form = choose(form, backward.FORMS, "form of the backward pass")
    s, chosen = _with_loss(
        replace(subject(net, notation, max_units=max_units), general=form == "general"), loss
    )
    s = replace(s, color=Inks(highlight, color, theme).of(net, form, s.max_units))
    shown, (slopes, warrant) = (
        passes.backward_statements(s, form, chosen, steps),
        passes.slope_lines(s, chosen),
    )
    indexed = form == "index" or (form == "general" and len(s.links) == 1)
    statements = passes.backward_statements(s, form, chosen, steps=False)
    notes = [
        *_symbols(s),
        *remarks.index_letters(s, statements),
        *padding.computed_indices(statements),
        *padding.own_symbols(statements, s.speller),
        *remarks.named_step(s),
    ]
    layout = Layout(s.lowering(), checked_width(width), s.max_units, indexed, theme)
    checked = s.check(shown) + warrant + s.check(own for own in statements if own not in shown)
    found = Equations(
        statements, layout, checked, lambda ems: layout.lines(shown, ems) + slopes, flowed(notes)
    )
    found._blocks()  # what is too large to print is refused now
    return found


def _class_index(net: Network, target: Any) -> Any:
    """A label that the network knows comes before an index that looks the same."""
    if target is None or isinstance(target, Numbers) or np.size(np.asarray(target, dtype=object)) != 1:
        return target
    label, known = key_of(str(np.ravel(target)[0])), [key_of(name) for name in classes_of(net) or ()]
    return known.index(label) if label in known else target


def one_example(net: Network, loss: Loss, input: Any, target: Any) -> tuple[Numbers, Numbers]:
    """The given input and target, or else the network's own. A class becomes a one-hot target."""
    target = _class_index(net, target)
    x = example_of(net) if input is None else one_input(input, net.shapes[0], "the input")
    y = target_of(net) if input is None else None
    if target is not None:
        y = Numbers.of([target] if np.isscalar(target) else target, "the target")
    if x is None or y is None:
        raise SymnetError(
            f"there is no {'input' if x is None else 'target'} to work with. Give both an input and a target."
        )
    _, rows = examples(net, loss, x.floats[None, :], y.floats[None, :])
    return x, y if y.floats.shape == rows[0].shape else Numbers(rows[0])


def chain_rule(
    net: Network,
    layer: int,
    unit: int,
    source: int,
    notation: PathLike | None = None,
    *,
    loss: str = "half_squared",
    input: Any = None,
    target: Any = None,
    digits: int = DEFAULT_DIGITS,
    color: Any = None,
    theme: PathLike = "default",
    width: float | str | None = None,
) -> Explained:
    """One weight's derivative as a sum over its paths, factor by factor. Source 0 is the bias.

    Over nine paths are grouped by error terms. With an input and a target, the numbers are put in.
    """
    require_dense_chain(net, "a chain rule by paths")
    s, chosen = _with_loss(subject(net, notation, digits), loss)
    s = replace(s, color=Inks(None, color, theme).of(net, "scalar", s.max_units))
    statements = paths.chain_rule(
        s.net, s.links, s.convention, chosen, Highlight.of(("paths", layer, unit, source), net)
    )
    blocks: list[Block] = [s.claim(statements)]
    if input is not None or target is not None:
        request = StepRequest(*one_example(net, chosen, input, target), Fraction(1), only_gradients=True)
        done = checked_step(s.setting, request, None)
        blocks.append(passes.chain_rule_numbers(s, statements[0], done.before))
    result = Explained(_at_width([*blocks, *passes.slope_blocks(s, chosen, layer), *_symbols(s)], width))
    result._theme = theme
    return result


def _at_width(blocks: Sequence[Block], width: Any) -> Sequence[Block]:
    return blocks if width is None else set_at(blocks, checked_width(width))


class WorkedStep(Explained):
    """`loss` and `new_loss` are SymPy numbers, and `network` has the new weights."""

    loss: Any
    new_loss: Any
    network: Network
    _parts: dict[str, Sequence[Block]]
    _width: Any
    _had_to_carry: bool

    def select(self, part: str | None = None, *, layer: Any = None, unit: Any = None) -> Printable:
        """The worked lines of a part, a layer or a unit, as one display.

        The parts are "forward", "errors", "gradients", "weights" and "loss", which is the second pass.
        """
        if self._had_to_carry:
            warn_of_carrying()
        names = self._parts if part is None else [choose(part, self._parts, "part of a worked step")]
        blocks = [block for name in names for block in self._parts[name]]
        return Excerpt(_at_width([selected_lines(blocks, Wanted.of(layer, unit))], self._width), self)


def worked_step(
    net: Network,
    input: Any = None,
    target: Any = None,
    notation: PathLike | None = None,
    *,
    rate: Any = 0.1,
    loss: str = "half_squared",
    carry: bool = False,
    digits: int = DEFAULT_DIGITS,
    fixed_biases: bool = False,
    highlight: Any = None,
    color: Any = None,
    theme: PathLike = "default",
    max_units: int = MAX_UNITS,
    width: float | str | None = None,
) -> WorkedStep:
    """One step of gradient descent on one example, each line as formula, numbers and result.

    Numbers are true values rounded to `digits` significant digits, and get more where a later line needs
    them. With `carry`, each is used as rounded instead. The input and target default to the network's own.
    """
    given = subject(net, notation, digits, max_units)
    given = replace(given, color=Inks(highlight, color, theme).of(net, "scalar", given.max_units))
    x, y = one_example(net, loss_for(net, loss), input, target)

    def worked(carried: bool) -> tuple[Subject, Step]:
        s, start = passes.as_printed(given, x) if carried else (given, x)
        wanted = printed_numbers(y, s.digits) if carried else y
        s, _ = _with_loss(s, loss)
        rounding = significant(s.digits) if carried else None
        return s, checked_step(
            s.setting, StepRequest(start, wanted, checked_rate(rate), fixed_biases), rounding
        )

    s, done = worked(carry)
    had_to_carry = False
    try:
        parts = passes.step_parts(s, done)
    except TooManyDigits:
        parts, had_to_carry = passes.step_parts(*worked(carried=True)), True
    blocks = flowed([*remarks.backward_symbols(s), *remarks.letter(s)])
    for part in parts:
        blocks += [Paragraph((Styled(f"{part.title}.", "emph"),)), *part.blocks]
    result = WorkedStep(_at_width(blocks, width))
    result._parts = {name: part.blocks for name, part in zip(STEP_PARTS, parts, strict=True)}
    result._theme, result._width, result._had_to_carry = theme, width, had_to_carry
    result.loss, result.new_loss = (
        sheet.values[backward.scalar_of(Role.LOSS, s.links)] for sheet in (done.before, done.after)
    )
    weights, biases = by_layer(net, [values_in(done.after, q) for q in parameters_of(s.links)])
    result.network = changed(net, weights=weights, biases=biases)
    return result


def edge_gradients(net: Network, loss: str, input: Any, target: Any) -> tuple[Numbers, dict[Any, Any]]:
    """The input, and the exact gradient of each weight and bias."""
    s, chosen = _with_loss(subject(net, None), loss)
    x, y = one_example(net, chosen, input, target)
    return x, passes.gradients_by_parameter(
        step(s.net, s.convention, chosen, StepRequest(x, y, Fraction(1), only_gradients=True))
    )


@dataclass(frozen=True)
class Gradients:
    """Shaped like the network's own weights and biases; a layer without a bias has None."""

    loss: float
    weights: tuple[Floats, ...]
    biases: tuple[Floats | None, ...]


def gradients(
    net: Network,
    x: Any,
    y: Any,
    *,
    loss: str = "half_squared",
    reduction: str = "sum",
    training: bool = False,
    seed: int = 0,
) -> Gradients:
    """The loss and its gradients, from the derived equations, summed or averaged over the examples.

    With `training`, the examples are one batch for batch normalisation, and dropout draws masks with `seed`.

    >>> gradients(Network([1, 1], weights=[[[2]]], biases=[[1]]), 3, 5)
    Gradients(loss=2.0, weights=(array([[6.]]),), biases=(array([2.]),))
    """
    chosen = loss_for(net, loss)
    inputs, targets = examples(net, chosen, x, y)
    share = len(inputs) if is_mean(reduction) else 1
    seen = as_seen_by(chosen, net)
    links = chain(in_training(seen) if training else seen)
    require_batch(links, len(inputs))
    given = drawn_for(links, len(inputs), np.random.default_rng([whole(seed, "seed", 0), 1]))
    total, found = Backward.of(links, chosen)(inputs, targets, parameters(net), given)
    return Gradients(total / share, *by_layer(net, [g / share for g in found]))
