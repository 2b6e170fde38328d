"""One training example for hand work: its numbers in full precision, and its worked lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, cached_property, partial

import numpy as np

from symnet.checking import training
from symnet.checking.scene import Scene
from symnet.derive import backward, paths
from symnet.derive.chain import parameters_of
from symnet.derive.exact import each_entry
from symnet.derive.step import Step, StepRequest, step
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Values, Variant, signed
from symnet.documents.exercises.forward import results, stated
from symnet.documents.exercises.question import Unsuitable, rounded
from symnet.documents.explain import passes, remarks
from symnet.documents.prose import say
from symnet.documents.subject import Subject
from symnet.model.losses import Loss
from symnet.model.network import is_dense_chain
from symnet.model.nodes import Quantity, Repeated, Statement
from symnet.model.numbers import Floats, Numbers
from symnet.model.roles import Role
from symnet.numeric.compile import parameters
from symnet.numeric.gradients import Backward
from symnet.numeric.mistakes import Mistake, gradient_mistakes
from symnet.typeset.prose import Prose

SMALLEST, LARGEST = 0.02, 200  # of a gradient that is asked for
BOUNDED = ("sigmoid", "softmax", "tanh")
_RATES = (Fraction(1, 2), Fraction(1, 10), Fraction(1, 100), Fraction(1, 1000))
_ERROR_TERMS = (Role.UNIT_GRADIENT, Role.ERROR)
_LONGEST_STEP = 2
_LEAST_PROBABILITY = 0.01
_FARTHEST_TARGET = 4


def saturates(loss: Loss, outputs: Floats) -> bool:
    """Whether the loss takes the logarithm of a number of which rounding leaves too few digits."""
    return bool(loss.partner and np.minimum(outputs, 1 - outputs).min() < _LEAST_PROBABILITY)


@dataclass(frozen=True)
class Example:
    s: Subject  # of the backward pass
    loss: Loss
    x: Numbers
    y: Numbers
    values: Values  # of the forward pass
    compiled: Backward

    def _run(self, arrays: Sequence[Floats]) -> tuple[float, list[Floats]]:
        with np.errstate(all="ignore"):
            return self.compiled(self.x.floats[None], self.y.floats[None], arrays)

    @cached_property
    def _start(self) -> tuple[float, list[Floats]]:
        return self._run(parameters(self.s.net))

    @cached_property
    def _wholes(self) -> list[Quantity]:
        return parameters_of(self.compiled.links)

    def _entry(self, arrays: Sequence[Floats], q: Quantity) -> float:
        """One weight's or bias's place in a list of arrays; NaN if a mistake gave the array another shape."""
        array = arrays[self._wholes.index(q.entry())]
        return float(array[tuple(i - 1 for i in q.at)]) if array.shape == q.dims else np.nan

    def parameter(self, q: Quantity) -> float:
        return self._entry(parameters(self.s.net), q)

    def gradient(self, q: Quantity) -> float:
        return self._entry(self._start[1], q)

    def askable(self, layer: int) -> list[Quantity]:
        weights = self.compiled.links[layer - 1].weights
        sizes = np.abs(self._start[1][self._wholes.index(weights)])
        places = np.argwhere((sizes >= SMALLEST) & (sizes <= LARGEST)) + 1
        return [weights.entry(*at) for at in places.tolist()]

    def falling_rate(self, asked: Sequence[Quantity]) -> Fraction:
        """The largest at which the loss falls, whether all parameters move or only those `asked` for."""
        (loss, gradients), old = self._start, parameters(self.s.net)
        of_asked = [np.zeros_like(own) for own in gradients]
        for q in asked:
            of_asked[self._wholes.index(q.entry())][tuple(i - 1 for i in q.at)] = self.gradient(q)

        def falls(rate: float, slopes: list[Floats]) -> bool:
            return self._run([own - rate * slope for own, slope in zip(old, slopes, strict=True)])[0] < loss

        steepest = max((abs(self.gradient(q)) for q in asked), default=0)
        steps = [gradients, of_asked] if asked else [gradients]
        for rate in _RATES:
            if rate * steepest <= _LONGEST_STEP and all(falls(float(rate), slopes) for slopes in steps):
                return rate
        raise Unsuitable

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        x, y = self.x.floats[None], self.y.floats[None]
        usual = gradient_mistakes(self.s.net, self.loss, mean=False)
        return [replace(own, compute=cache(partial(own.compute, x, y))) for own in usual]

    def wrong(self, q: Quantity, start: float = 0, factor: float = 1) -> list[Mistake]:
        """Each gives start + factor × its own gradient of `q`."""

        def result(mistake: Mistake) -> float:
            return start + factor * self._entry(mistake.compute(), q)

        return [replace(mistake, compute=partial(result, mistake)) for mistake in self._mistakes]

    def worked(self, rate: Fraction, moved: Sequence[Quantity]) -> Step:
        wholes = tuple(dict.fromkeys(q.entry() for q in moved))
        request = StepRequest(self.x, self.y, rate, only_gradients=True, moved=wholes)
        return step(self.s.net, self.s.convention, self.loss, request, rounded)

    def scene(self) -> Scene:
        """What the question describes, from the code that runs."""
        scene = training.scene_with_loss(self.s.net, self.loss, self.x.floats, self.y.floats)
        training.add_gradients(scene)
        return scene

    @property
    def symbols(self) -> list[Block]:
        """Where the book writes the backward pass otherwise than the forward pass."""
        return [*remarks.backward_symbols(self.s), *remarks.backward_letter(self.s)]

    @property
    def loss_formula(self) -> Block:
        return self.s.claim(backward.loss_lines(self.s.links, self.s.convention, self.loss, Repeated))

    def prompt(self) -> list[Block]:
        s, output = self.s, self.s.links[-1].out
        x, y = stated(s, s.links[0].source, self.x), stated(s, output.as_role(Role.TARGET), self.y)
        return [*self.symbols, line("sheets.gradient.task", input=x, target=y), self.loss_formula]

    def forward_step(self, done: Step) -> Prose:
        """For the marking scheme. With a softmax that only the loss applies, the pass ends at the scores."""
        last = self.s.links[-1]
        ends = each_entry(last.pre if self.s.speller.ends_in_scores else last.out)
        return say("sheets.gradient.step_forward", results=results(self.s, ends, done.before, self.values))

    def backward_lines(self, done: Step, wanted: Sequence[Quantity]) -> list[Block]:
        """The error terms down to the first layer of anything `wanted`, and then the gradients among that."""
        s = self.s
        scalar = list(backward.scalar(s.links, s.convention, self.loss))
        first = min(q.layer for q in wanted)
        if is_dense_chain(s.net) and not s.links[first - 1].joint:  # there the other units play no part
            units = sorted({q.at[0] for q in wanted if q.layer == first})
            slopes = [
                Statement(q, own) for q, own in done.slopes.items() if q.layer == first and q.at[0] in units
            ]
            wholes = [own.lhs for own in scalar if own.lhs.layer == first and own.lhs.role in _ERROR_TERMS]
            errors = [paths.scalar_rule(q.entry(unit), scalar) for q in wholes for unit in units]
            blocks = [
                *passes.error_terms(s, done, first + 1),
                passes.worked_lines(s, [*slopes, *errors], done.before),
            ]
        else:
            blocks = passes.error_terms(s, done, first)
        if rules := [paths.scalar_rule(q, scalar) for q in wanted if q.role != Role.ERROR]:
            blocks.append(passes.worked_lines(s, rules, done.before))
        return blocks

    def update_lines(self, done: Step, moved: Sequence[Quantity]) -> Block:
        updates = [own for q in moved for own in backward.update(q, self.s.links, self.s.convention)]
        return passes.worked_lines(self.s, updates, done.before, done.after)


def drawn_target(v: Variant, s: Subject, values: Values) -> Numbers:
    """A class for outputs that are bounded; else whole numbers near the outputs."""
    size = s.net.sizes[-1]
    if s.net.activations[-1].name in BOUNDED:
        return Numbers(1.0 * (np.arange(size) == v.rng.integers(max(2, size))))
    return Numbers(
        values[Role.UNIT, len(s.net.sizes) - 1].round() + signed(v.rng, _FARTHEST_TARGET, size) + 0.0
    )


def backward_of(v: Variant, loss: Loss | None = None) -> tuple[Subject, Loss, Backward]:
    """With the book's loss, unless one is given."""
    chosen = loss or v.once("loss", lambda: passes.lecture_loss(v.s))
    s = v.s.backward(chosen)
    return s, chosen, v.once(chosen, lambda: Backward.of(s.links, chosen))


def examples(v: Variant) -> Iterator[Example]:
    s, loss, compiled = backward_of(v)
    for x, values in v.inputs():
        yield Example(s, loss, x, drawn_target(v, s, values), values, compiled)
