"""The penalty, weight decay and dropout, each held against the code that trains."""

import sympy
from sympy import Expr

from symnet.checking import regularization as checks
from symnet.derive import regularization as derived
from symnet.derive.chain import Link
from symnet.derive.regularization import MASK, PASSED, VALUE, P
from symnet.documents.blocks import Math
from symnet.documents.explain.formulas import Formulas, letter
from symnet.documents.explain.optimizers import LOSS
from symnet.documents.subject import Subject, fitted
from symnet.formats.words import phrase
from symnet.model.kinds.dropout import Dropout
from symnet.model.nodes import Statement
from symnet.model.optimizers import Optimizer
from symnet.model.roles import Role
from symnet.typeset import tree
from symnet.typeset.tree import Line

MEAN = sympy.Symbol("mean")


def penalty_and_slope(f: Formulas, descent: Optimizer) -> tuple[Math, Math]:
    formula, slope = derived.penalty(descent.book), derived.penalty_slope(descent.book)
    defined, claimed = checks.penalty_holds(formula, slope, descent)
    return f.warranted([formula], defined), f.warranted([slope], claimed)


def decay_rule(f: Formulas, step: Statement, slope: Expr, descent: Optimizer) -> Math:
    """With one arrow, since a second would read as a second step."""
    left, first, second = map(f.lowering.lower, (step.lhs, *step.via, step.rhs))
    arrow = tree.Sign(step.relation, "relation")
    lines = [Line(left, tree.row(arrow, first)), Line(None, tree.row(tree.EQUALS, second))]
    return fitted(lines, checks.step_holds(step, slope, descent))


def dropout_formulas(s: Subject) -> Formulas:
    hidden = s.speller.symbol(s.links[0].out[1]).base
    letters = {
        VALUE.label: tree.meaning(hidden, "hidden"),
        PASSED.label: tree.meaning(tree.Accent(hidden, "tilde"), "regularization.symbols.passed"),
        MASK.label: letter(Dropout.symbols[Role.MASK], "kinds.mask"),
        P: letter(Dropout.symbols[Role.DROPPED], "kinds.dropped"),
        LOSS: s.speller.total_loss,
        MEAN: tree.Text(phrase("regularization.mean.word")),
    }
    return Formulas(s, letters)


def dropout_passes(f: Formulas, link: Link, p: float) -> tuple[Math, Math]:
    """Forward, and backward."""
    there, back = derived.dropout_forward(link), derived.dropout_backward(link, LOSS)
    defined, claimed = checks.dropout_holds(there, back, link, p)
    return f.warranted([there], defined), f.warranted([back], claimed)
