"""Any one number of a forward pass, a backward pass or a step: its value, its working and its marks."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from symnet.checking import training
from symnet.checking.answers import Sought
from symnet.checking.scene import Scene, scene_at
from symnet.derive import backward
from symnet.derive.exact import Sheet, forward_sheet
from symnet.derive.step import Step
from symnet.documents.blocks import Block, line
from symnet.documents.exercises.draws import Values, value_in, values_for
from symnet.documents.exercises.example import Example
from symnet.documents.exercises.forward import steps_to
from symnet.documents.exercises.question import Ask, Mistakes, numbers, of_wrong_networks, reached, rounded
from symnet.documents.explain import passes
from symnet.documents.prose import say
from symnet.documents.subject import Subject
from symnet.model.nodes import Quantity, Repeated
from symnet.model.numbers import Numbers
from symnet.model.roles import GRADIENT_BY, GRADIENT_OF, Role
from symnet.typeset.prose import Prose

_OF_PARAMETERS = (Role.WEIGHT_GRADIENT, Role.BIAS_GRADIENT)


@dataclass(frozen=True)
class Wanted:
    """A parameter is only ever wanted after the step, since it is given before it."""

    q: Quantity

    @property
    def is_new(self) -> bool:
        return self.q.role in (Role.WEIGHT, Role.BIAS)

    @property
    def is_forward(self) -> bool:
        return self.q.role in (Role.PRE, Role.UNIT)

    @property
    def derivative(self) -> Quantity | None:
        """The one that it is, or that moves it."""
        if self.is_new:
            return self.q.as_role(GRADIENT_OF[self.q.role])
        return self.q if self.q.role in GRADIENT_BY else None


@dataclass(frozen=True)
class Calculation:
    """In full precision. There is an `example` if there is a target."""

    s: Subject
    x: Numbers
    values: Values
    example: Example | None = None
    rate: Fraction | None = None

    @cached_property
    def scene(self) -> Scene:
        if self.example is None:
            return scene_at(self.s.net, self.x.floats)
        scene = self.example.scene()
        if self.rate:
            training.add_step(scene, float(self.rate))
        return scene

    def value(self, wanted: Wanted) -> float:
        return Sought(wanted.q, self.scene, wanted.is_new).value(self.s.convention)

    def telling_size(self, wanted: Wanted) -> float:
        """If this is near zero, the answer can be had without the work."""
        return abs(self.value(Wanted(wanted.derivative or wanted.q)))

    def worked(self, wanted: Sequence[Wanted]) -> "Worked":
        if self.example is None:
            return Worked(self, forward_sheet(self.s.net, self.x, rounded))
        gradients = (own.derivative for own in wanted if own.derivative is not None)
        moved = [q.as_role(GRADIENT_BY[q.role]) for q in gradients if q.role in _OF_PARAMETERS]
        done = self.example.worked(self.rate or Fraction(1), moved)
        return Worked(self, done.before, done)


@dataclass(frozen=True)
class Worked:
    """The same by hand, with each result rounded."""

    of: Calculation
    sheet: Sheet
    done: Step | None = None

    def _mistakes(self, wanted: Wanted) -> Mistakes:
        c, q = self.of, wanted.q
        if wanted.is_forward:
            return of_wrong_networks(c.s.net, lambda wrong: value_in(values_for(wrong, c.x), q))
        if c.example and c.rate and wanted.is_new:
            return c.example.wrong(q, c.example.parameter(q), -float(c.rate))
        if c.example and q.role in _OF_PARAMETERS:
            return c.example.wrong(q.as_role(GRADIENT_BY[q.role]))
        return []

    def _steps(self, wanted: Wanted, earlier: Sequence[Wanted]) -> list[Prose]:
        """Nothing earns marks twice."""
        c, q, asked = self.of, wanted.q, [own.q for own in earlier]
        has_pass = any(not own.is_forward or own.q.entry() == c.s.links[-1].out for own in earlier)
        if wanted.is_forward:
            forward = [own.q for own in earlier if own.is_forward]
            return steps_to(c.s, q, self.sheet, c.values, forward)
        assert c.example and self.done
        steps = [] if has_pass else [c.example.forward_step(self.done)]
        if wanted.is_new and (slope := wanted.derivative) is not None and slope not in asked:
            steps.append((reached(c.s, slope, self.sheet.values[slope], c.value(Wanted(slope))),))
        elif not wanted.is_new and wanted.derivative is not None:
            steps.append(say("sheets.own.step_formula", symbol=c.s.symbol(q)))
        return steps

    def ask(self, prompt: Prose, wanted: Wanted, earlier: Sequence[Wanted]) -> Ask:
        sheet = self.done.after if self.done and wanted.is_new else self.sheet
        found = numbers(
            self.of.s, prompt, sheet.values[wanted.q], self.of.value(wanted), self._mistakes(wanted)
        )
        return found.after(*self._steps(wanted, earlier))

    def solution(self, wanted: Sequence[Wanted]) -> list[Block]:
        """No further than the answers need."""
        s, example = self.of.s, self.of.example
        if not wanted:
            return []
        if all(own.is_forward for own in wanted):
            return passes.worked_layers(s, s.links[: max(own.q.layer for own in wanted)], self.sheet)
        assert example and self.done
        blocks = [line("sheets.gradient.forward"), *passes.worked_layers(s, s.links, self.sheet)]
        if any(own.q.role == Role.LOSS for own in wanted):
            loss = backward.loss_lines(s.links, s.convention, example.loss, Repeated)
            blocks += [line("sheets.own.then_loss"), passes.worked_lines(s, loss, self.sheet)]
        if derivatives := list(dict.fromkeys(own.derivative for own in wanted if own.derivative is not None)):
            blocks += [line("sheets.descent.backward"), *example.backward_lines(self.done, derivatives)]
        if moved := [own.q for own in wanted if own.is_new]:
            blocks += [line("sheets.descent.update"), example.update_lines(self.done, moved)]
        return blocks
