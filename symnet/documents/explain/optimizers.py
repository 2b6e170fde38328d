"""An optimiser's rule in a book's letters, and its first steps worked by hand."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy import Expr

from symnet.checking.formulas import assignments_hold
from symnet.checking.optimizers import bound_holds
from symnet.checking.warrant import DEFINITION, NOTHING, Warrant, given, require_close
from symnet.documents.blocks import Block, Math, line
from symnet.documents.explain.cases import one_display
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.prose import Inline, inline, listed, say
from symnet.documents.subject import Subject
from symnet.model import optimizers as o
from symnet.model.nodes import Factors, Partial, Raised, Statement
from symnet.model.numbers import Floats
from symnet.model.optimizers import BOOKS, KEYWORDS, Optimizer, optimizer_for
from symnet.numeric.stepping import Stepper, path_of
from symnet.typeset import pattern, tree
from symnet.typeset.prose import Prose

LOSS = sympy.Symbol("loss")
_OWN_LETTERS = {
    o.G: ("g", "gradient"),
    o.M: ("m", "momentum"),
    o.V: ("v", "squares"),
    o.M_CORRECTED: (r"\tilde{m}", "corrected"),
    o.V_CORRECTED: (r"\tilde{v}", "corrected"),
    o.T: ("t", "step"),
    o.BETA: (r"\beta", "beta"),
    o.GAMMA: (r"\gamma", "gamma"),
    o.EPS: (r"\epsilon", "eps"),
    o.DECAY: (r"\lambda", "decay"),
}


def formulas_for(s: Subject) -> Formulas:
    """With the letters of all rules. Where the book's rate or parameter takes one, a spare one serves."""
    rate, parameter = (
        pattern.fill(s.speller.settings[f"training.{own}"], {"l": 1}) for own in ("rate", "parameter")
    )
    letters: dict[Expr, tree.Node] = {
        o.RATE: tree.meaning(rate, "rate"),
        o.W: tree.meaning(parameter, "parameter"),
        o.AHEAD: tree.meaning(tree.Accent(parameter.base, "hat"), "update.symbols.ahead"),
        LOSS: s.speller.total_loss,
    }
    spare = iter([r"\delta", r"\rho", r"\kappa"])
    for symbol, (written, meaning) in _OWN_LETTERS.items():
        while (own := letter(written, f"update.symbols.{meaning}")) in letters.values():
            written = next(spare)
        letters[symbol] = own
    return Formulas(s, letters)


def as_in_book(s: Subject, name: str, **settings: Any) -> Optimizer:
    return optimizer_for(name, s.speller.settings["training.optimizers"], **settings)


def _whole_rule(optimizer: Optimizer, gradient: Expr) -> list[Statement]:
    taken = Statement(o.G, gradient, relation="←")
    return [*filter(None, [optimizer.ahead]), taken, *optimizer.rule]


def _point(optimizer: Optimizer) -> Expr:
    return o.AHEAD if optimizer.ahead else o.W


def rule_block(f: Formulas, optimizer: Optimizer, with_gradient: bool = True) -> Math:
    return f.warranted(*_checked_rule(optimizer, with_gradient))


def rule_ending_in(f: Formulas, last: Formulas, optimizer: Optimizer) -> Math:
    """Its last line has the colours of `last`."""
    statements, warrant = _checked_rule(optimizer)
    return one_display(f.warranted(statements[:-1], warrant), last.warranted(statements[-1:], NOTHING))


def first_line(f: Formulas, optimizer: Optimizer) -> Math:
    """Of its rule, which is checked as a whole."""
    statements, _ = _checked_rule(optimizer, with_gradient=False)
    return f.warranted(statements[:1], DEFINITION)


def stable_rates(
    f: Formulas, bound: Statement, curvature: Expr, tried: Sequence[Fraction]
) -> tuple[Math, Inline]:
    """As a display and for a sentence. It is held against runs at the curvatures that are `tried`."""
    warrant = bound_holds(bound, curvature, tried)
    return f.warranted([bound], warrant), inline(f.relation(bound), warrant)


def _checked_rule(optimizer: Optimizer, with_gradient: bool = True) -> tuple[list[Statement], Warrant]:
    """Held against a step of the code that runs, in the middle of a run."""
    stepper, slope = Stepper(optimizer, np.array([0.7])), Partial(LOSS, _point(optimizer))
    for gradient in (0.4, -0.9):
        stepper.step(np.array([gradient]))
    before = {own: values[0] for own, values in stepper.state.items()}
    before |= {**optimizer.settings, o.T: stepper.steps + 1, o.G: 0.3, slope: 0.3}
    point = stepper.point[0]
    stepper.step(np.array([0.3]))
    after = {own: values[0] for own, values in stepper.state.items()}
    statements = optimizer.rule
    if with_gradient or optimizer.ahead:
        statements = _whole_rule(optimizer, slope)
        after.setdefault(_point(optimizer), point)
    return statements, assignments_hold(statements, before, after)


def _used(optimizer: Optimizer) -> set[Expr]:
    return {own for statement in optimizer.rule for own in statement.rhs.free_symbols}


def settings_of(f: Formulas, optimizer: Optimizer) -> Prose:
    """α = 0.1 and β = 0.9."""
    used = [own for own in KEYWORDS.values() if own in _used(optimizer)]
    return listed([f.equals(own, given(optimizer.settings[own])) for own in used])


def starting_values(f: Formulas, optimizer: Optimizer) -> list[Block]:
    kept = [f.equals(own, given(0)) for own in (o.M, o.V) if own in _used(optimizer)]
    blocks: list[Block] = [line("update.start", values=listed(kept))] if kept else []
    if o.T in _used(optimizer):
        blocks.append(line("update.counting", first=f.equals(o.T, given(1))))
    return blocks


def _differences(optimizer: Optimizer) -> Iterator[str]:
    book, name, settings = optimizer.book, optimizer.name, optimizer.settings
    if book.averages and settings.get(o.BETA) and not name.startswith("adam"):
        yield "averages"
    if optimizer.ahead:
        yield "looks_ahead"
    if name in book.eps_inside:
        yield "eps_inside"
    if settings[o.DECAY] and name != "adamw" and not book.halves_penalty:
        yield "whole_penalty"
    if settings[o.DECAY] and not book.decays_biases:
        yield "spares_biases"


def whose_rule(f: Formulas, optimizer: Optimizer) -> list[Block]:
    """Says whose rule it is, and how it differs from PyTorch's."""
    differences = list(_differences(optimizer))
    if not differences:
        return [line("update.as_pytorch")]
    assert optimizer.book is not BOOKS["pytorch"]
    names = {"beta": f.symbol(o.BETA), "eps": f.symbol(o.EPS), "decay": f.symbol(o.DECAY)}
    opening = line("update.as_book", book=say(f"update.books.{optimizer.book.name}"))
    return [opening, *(line(f"update.differences.{own}", **names) for own in differences)]


def parabola(f: Formulas) -> tuple[Inline, Inline]:
    """The loss that steps are worked on, and its derivative."""
    loss, slope = Statement(LOSS, Raised(o.W, 2)), Statement(Partial(LOSS, o.W), Factors(2, o.W))
    at = {o.W: 0.7, LOSS: 0.49, slope.lhs: (0.701**2 - 0.699**2) / 0.002}
    defined = f.stated(loss, at)
    return Inline(defined.items, DEFINITION), f.stated(slope, at)


def run_on_parabola(optimizer: Optimizer, steps: int) -> Floats:
    """The parameter from 1 on, as the code that runs has it."""
    return path_of(optimizer, lambda w: 2 * w, [1], steps)[:, 0]


def worked_steps(
    f: Formulas, optimizer: Optimizer, start: Fraction, gradients: Sequence[Fraction | None]
) -> tuple[list[Math], list[Expr]]:
    """A display for each step, and the parameter after it. A gradient of None is that of the `parabola`."""
    values: dict[Expr, Any] = {**optimizer.settings, o.W: start, o.M: 0, o.V: 0}
    displays, reached = [], []
    for step, gradient in enumerate(gradients, 1):
        taken = Factors(2, _point(optimizer)) if gradient is None else sympy.Rational(gradient)
        display, values = f.worked(_whole_rule(optimizer, taken), {**values, o.T: step})
        displays.append(display)
        reached.append(values[o.W])
    return displays, reached


def two_steps_on_parabola(f: Formulas, optimizer: Optimizer) -> tuple[list[Math], list[Expr]]:
    """By hand from 1: their displays, and where they lead."""
    displays, reached = worked_steps(f, optimizer, Fraction(1), [None, None])
    run = run_on_parabola(optimizer, 2)
    require_close(reached, run[1:], "the steps by hand are those that run", 10 ** (1 - f.s.digits))
    return displays, reached
