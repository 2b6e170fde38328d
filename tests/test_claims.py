"""Mathematics is printed only as a definition or a checked claim, and a planted fault stops the command."""

import ast
import inspect
import os
import re
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from support import ROOT

import symnet
from symnet import Activation, Network
from symnet.checking.warrant import given
from symnet.derive import backward, counts, forward, paths, products
from symnet.documents import padding
from symnet.documents.blocks import Math, Paragraph, Part, Slide, line
from symnet.documents.exercises import backward as gradient_questions
from symnet.documents.explain import functions, mentions
from symnet.documents.explain.arithmetic import Arithmetic
from symnet.documents.lessons import fitting
from symnet.documents.prose import joined
from symnet.documents.subject import Subject
from symnet.model.errors import CheckFailed
from symnet.model.layer import Layer
from symnet.model.losses import LOSSES
from symnet.model.nodes import Minus, Partial, Quantity, Ratio, Statement, Terms
from symnet.typeset import display, tree
from symnet.typeset.notation import load_notation
from symnet.typeset.prose import Table

S = Subject(Network([2, 2, 1], ["tanh", "linear"]), load_notation("ng")).backward(LOSSES["squared"])
WEIGHT, LOSS = S.links[0].weights.entry(1, 2), backward.scalar_of("loss", S.links)


def edited(function, old, new):
    """The function's code with a piece of its source replaced, so that every importer sees the fault."""
    source = inspect.getsource(function)
    assert old in source
    namespace = dict(function.__globals__)
    exec(source.replace(old, new), namespace)
    return namespace[function.__name__].__code__


def planted_sign(q, links, c, right=backward.update):
    return [replace(own, rhs=Terms(q, Minus(own.rhs.args[1]))) for own in right(q, links, c)]


def planted_general(links, c, right=forward.FORMS["general"]):
    first, second, *rest = right(links, c)
    return [first, replace(second, rhs=first.rhs), *rest]


@pytest.mark.parametrize(
    ("owner", "name", "wrong", "command"),
    [
        (backward, "update", planted_sign, "build 2-2-1"),
        (backward, "update", planted_sign, "exercises 1-2-1 --questions descent"),
        (paths, "Partial", lambda above, below: Partial(below, above), "build 2-2-1"),
        (
            paths,
            "Partial",
            lambda above, below: Partial(below, above),
            "exercises 1-2-1 --questions gradient",
        ),
        (display, "Ratio", lambda above, below: Ratio(below, above), "build 2-3 --activations softmax"),
        (display, "Ratio", lambda above, below: Ratio(below, above), "course --lessons activations"),
        (products, "Factors", lambda a, b: Terms(a, b), "course --lessons products"),
        (Layer, "parameters", property(lambda layer: layer.units * layer.sources), "build 2-2-1"),
        (counts, "_cut_by", lambda planes, dimensions: 2**planes, "build 2-3-1"),
    ],
)
def test_a_planted_fault_stops_the_command(owner, name, wrong, command, cli, monkeypatch, unset):
    monkeypatch.setattr(owner, name, wrong)
    status, _, err = cli(f"{command} -o out")
    assert status == 1 and "nothing was written" in err and not os.listdir()


SHEET, RULE, PRODUCTS = (
    "exercises 1-2-1 --questions gradient",
    "course --lessons rule",
    "course --lessons products",
)


@pytest.mark.parametrize(
    ("function", "old", "new", "command"),
    [
        (fitting._rule, "2 * target - 1", "1 - 2 * target", RULE),
        (fitting._rule, "target, 1 - target", "1 - target, target", RULE),
        (gradient_questions.gradient, "Sought(rule.lhs,", "Sought(q,", SHEET),
        (
            gradient_questions.gradient,
            "Sought(rule.lhs,",
            "Sought(paths.Partial(q, backward.scalar_of('loss', s.links)),",
            SHEET,
        ),
        (products.cell, "pair[0] * pair[1]", "pair[0] + pair[1]", PRODUCTS),
        (products.written, "matrix[i, j]", "matrix[i, 0]", PRODUCTS),
        (functions.count_table, "s.net.parameter_count", "s.net.parameter_count + 1", "build 2-2-1"),
        (counts.regions, "width + 1 for", "width for", "build 1-2-2-1"),
    ],
)
def test_a_fault_in_the_source_stops_the_command(function, old, new, command, cli, monkeypatch, unset):
    monkeypatch.setattr(function, "__code__", edited(function, old, new))
    status, _, err = cli(f"{command} -o out")
    assert status == 1 and "nothing was written" in err and not os.listdir()


def test_the_general_form_is_checked(monkeypatch):
    monkeypatch.setitem(forward.FORMS, "general", planted_general)
    with pytest.raises(CheckFailed):
        symnet.equations(Network([1, 3, 1]), "general")


def test_a_derivative_is_evaluated():
    assert S.claim([Statement(WEIGHT.as_role("dweight"), Partial(LOSS, WEIGHT))]).warrant.claims == 1
    for wrong in (
        Partial(WEIGHT, LOSS),
        Partial(LOSS, WEIGHT.entry(2, 1)),
        Partial(S.links[0].out.entry(1), WEIGHT),
    ):
        with pytest.raises(CheckFailed):
            S.claim([Statement(WEIGHT.as_role("dweight"), wrong)])


@pytest.mark.parametrize(
    "unchecked",
    [
        lambda: line("lecture.rounded", digits=7),
        lambda: line("lecture.rounded", digits="7 or so"),
        lambda: joined(S.symbol(WEIGHT), " = ", S.symbol(LOSS)),
        lambda: joined(S.math(Partial(WEIGHT, LOSS))),
        lambda: joined(S.relation(Statement(WEIGHT, LOSS))),
        lambda: joined(tree.row(S.equals(WEIGHT, given(1)), tree.PLUS, S.symbol(LOSS))),
        lambda: Part("", [], [Slide((), point=("w = 7",))]),
        lambda: S.symbol(Partial(WEIGHT, LOSS)),
        lambda: S.cell(7),
        lambda: mentions.function_name("w = 7"),
        lambda: mentions.function_name("softmax", S.equals(WEIGHT, given(7))),
        lambda: mentions.index_letter("7"),
        lambda: mentions.roughly(S, 7),
        lambda: Arithmetic(S, Fraction).arrays(np.ones((1, 2)), ["w = 7"]),
        lambda: Arithmetic(S, Fraction).sum_of([[Fraction("1.23456789"), 2]]),
        lambda: Part("", [Paragraph(("w = 7",))]),
        lambda: Part("", [Table([], [[(tree.Digits("7"),)]], "c")]),
        lambda: Part("", [Math(lambda _: [], None)]),
    ],
)
def test_unchecked_mathematics_is_refused(unchecked):
    with pytest.raises(CheckFailed):
        unchecked()


def test_lessons_and_questions_have_no_way_round_the_checks():
    """They can neither issue a warrant nor attach one."""
    barred = {
        "Warrant",
        "CLAIM",
        "DEFINITION",
        "NOTHING",
        "warranted",
        "inline",
        "fitted",
        "fixed",
        "tree",
        "Math",
    }
    for folder in ("lessons", "exercises"):
        for path in (ROOT / "symnet" / "documents" / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                names = {getattr(node, key, None) for key in ("id", "attr", "name")}
                assert not names & barred, (path.name, node.lineno)
                if isinstance(node, ast.ImportFrom) and node.module == "symnet.typeset.prose":
                    assert not {alias.name for alias in node.names} & {"say", "listed"}, path.name
                if isinstance(node, ast.ImportFrom):
                    assert node.module != "symnet.typeset.tree", path.name
                called = getattr(getattr(node, "func", None), "id", None)
                assert called not in ("Number", "Inline", "Words", "Code"), (path.name, node.lineno)


def test_the_closing_page_and_the_summary_give_the_counts(unset, tmp_path):
    """Defined: the unit's sum, the step, the unit and two folded vectors. Claimed: three shorter forms."""
    written = symnet.course(tmp_path, "prince", lessons="dummy")
    assert (written.definitions, written.claims) == (5, 3)
    assert "5 definitions and 3 claims" in (tmp_path / "notes.md").read_text(encoding="utf-8")
    assert "Stated 5 definitions, and checked 3 claims." in repr(written)


@pytest.mark.parametrize(
    ("net", "book"),
    [
        (Network([2, 3, 2], ["softmax", "linear"]), "udacity"),
        (Network([1, 1, 1], biases=False), "d2l"),
        (Network([2] * 13, ["sigmoid"] * 12), "goodfellow"),
        (Network([1, 2, 1], [Activation("sine", sympy.sin), Activation("square", lambda z: z**2)]), "bishop"),
        (Network([2, 2, 3], output_names=["a", "b", "c"]), "nielsen"),
    ],
)
def test_odd_networks_raise_no_false_alarm(net, book, unset, tmp_path):
    written = symnet.build(net.initialized(0), tmp_path, book)
    found = re.search(
        r"(\d+) definitions and (\d+) claims", Path(tmp_path, "notes.md").read_text(encoding="utf-8")
    )
    assert tuple(map(int, found.groups())) == (written.definitions, written.claims)


def test_an_index_that_can_leave_its_tensor_is_remarked_on():
    i, x = sympy.Symbol("i"), Quantity("unit", 0, (4,))
    for size, leaves in ((3, False), (4, True)):
        statement = Statement(Quantity("unit", 1, (size,)).entry(i), x.entry(i + 1), ((i, size),))
        assert bool(padding.computed_indices([statement])) == leaves
