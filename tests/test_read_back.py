"""The printed LaTeX and Typst, read by an independent reader, must be true of plain NumPy's numbers."""

from dataclasses import replace
from itertools import product

import books
import numpy as np
import pytest
import sympy
from reader import Reader, equations
from support import FORMS, NOTATIONS, SMOOTH, plain_output, random_network
from typst_reader import as_latex

import symnet
from symnet.derive import arranging, differentiate, forward, paths, wholes
from symnet.model.nodes import Partial, Quantity, Transposed
from symnet.numeric import arrays, gradients
from symnet.numeric.arrays import matmul
from symnet.typeset import typst
from symnet.typeset.tree import Frac


def settings_of(sides, table, letter, literal):
    """Every value of the free indices for which the left side exists."""
    free = sorted(
        {t for n, t in enumerate(sides[0]) if t in "ijklmn" and t not in literal and "_" in sides[0][:n]}
    )
    for values in product(range(1, 6), repeat=len(free)):
        reader = Reader(sides[0], table, letter, dict(zip(free, values, strict=True)))
        try:
            yield reader.bound, reader.read(), reader.seen
        except KeyError:
            assert free and set(values) != {1}, f"unknown symbol in {''.join(sides[0])}"


def read_back(result, book, net, loss=None, complete=True, form=None):
    """Both prints of a result. Returns how many sides were compared."""
    texts = result.latex(), as_latex(result.typst())
    in_latex, in_typst = (read_latex(text, book, net, loss, complete, form) for text in texts)
    assert in_latex == in_typst
    return in_latex


def read_latex(latex, book, net, loss, complete, form):
    rng = np.random.default_rng(1)
    x, y = rng.uniform(-1, 1, net.sizes[0]), rng.uniform(0.1, 0.9, net.sizes[-1])
    table, goals = books.names(book, net, x, y / y.sum() if loss == "cross_entropy" else y, loss, form)
    letter, defined, compared = books.letter(book, net, bool(loss)), set(), 0
    literal = "i" * (loss is not None and book.startswith("prince")) + "n" * (book == "bishop")
    for sides in equations(latex):
        table["defining"] = sides[0][-2:] in (["z", ")"], ["z", "]"])  # a slope, for any z
        for bound, left, seen in settings_of(sides, table, letter, literal):
            defined.update(seen)
            for side in sides[1:]:
                right = Reader(side, table, letter, bound).read()
                compared += 1
                shapes = [np.shape(v) for v in (left, right) if np.ndim(v) == 2 and np.size(v) > 1]
                assert len(set(shapes)) <= 1, "".join(side)
                np.testing.assert_allclose(
                    np.ravel(right), np.ravel(left), atol=2e-7, rtol=1e-6, err_msg="".join(side)
                )
    for *entries, (whole, _) in goals * complete:
        reached = sum(key in defined for key, _ in entries)
        assert whole in defined or reached >= len(entries) // (1 + (book in books.LETTERED)), (
            f"{whole} is never given"
        )
    return compared


@pytest.mark.parametrize("book", NOTATIONS)
@pytest.mark.parametrize("form", FORMS[:-1])
def test_forward_forms(book, form):
    for seed in range(NOTATIONS.index(book), NOTATIONS.index(book) + 8):
        net = random_network(
            seed, widest=3 if form == "expanded" else 4, depth=1 + seed % (3 if form == "expanded" else 4)
        )
        read_back(
            symnet.equations(net, form, book, width=33 if form != "matrix" else 45),
            book,
            net,
            form=form,
        )


@pytest.mark.parametrize("book", NOTATIONS)
@pytest.mark.parametrize("form", FORMS[:-1])
def test_forward_forms_with_values(book, form):
    for seed in range(4):
        net = random_network(seed, SMOOTH, widest=3, depth=2)
        read_back(symnet.equations(net, form, book, values=True, digits=17, width=200), book, net, form=form)


@pytest.mark.parametrize("book", NOTATIONS)
@pytest.mark.parametrize("form", ["scalar", "index", "matrix", "compact"])
def test_backward_forms(book, form):
    cases = [
        ("squared", None),
        ("half_squared", None),
        ("half_squared", "softmax"),
        ("binary_cross_entropy", "sigmoid"),
    ]
    cases += [("cross_entropy", "softmax"), ("binary_cross_entropy", "softmax"), ("half_squared", "linear")]
    for seed, (loss, last) in enumerate(cases, NOTATIONS.index(book)):
        net = random_network(seed, SMOOTH, last)
        read_back(symnet.backprop(net, form, book, loss=loss, width=80), book, net, loss, form=form)


@pytest.mark.parametrize("book", NOTATIONS)
def test_one_weights_chain_rule(book):
    for seed in range(8):
        net = random_network(seed, SMOOTH, widest=4)
        rule = symnet.chain_rule(net, 1, net.sizes[1], net.sizes[0], book)
        assert read_back(rule, book, net, "half_squared", complete=False) > 0


def test_upside_down_fractions_in_typst_alone_are_caught(monkeypatch):
    def upside_down(node, right=typst.typst):
        return right(replace(node, above=node.below, below=node.above) if isinstance(node, Frac) else node)

    monkeypatch.setattr(typst, "typst", upside_down)
    with pytest.raises((AssertionError, KeyError)):
        read_back(symnet.backprop(SQUARE, "compact", "nielsen"), "nielsen", SQUARE, "half_squared")


def test_inverted_factors_of_a_chain_rule_are_caught(monkeypatch):
    monkeypatch.setattr(paths, "Partial", lambda above, below: Partial(below, above))
    with pytest.raises((AssertionError, KeyError, symnet.SymnetError)):
        read_back(symnet.chain_rule(SQUARE, 1, 1, 1, "ng"), "ng", SQUARE, "half_squared", complete=False)


@pytest.mark.parametrize("book", NOTATIONS)
def test_cross_entropy_on_scores_is_the_same_as_after_a_softmax(book):
    scores = random_network(5, SMOOTH, "softmax", depth=2)
    probabilities, scores = (
        scores,
        symnet.Network(scores.sizes, [scores.activations[0], "linear"], scores.weights, scores.biases),
    )
    x, y = np.ones(scores.sizes[0]), np.eye(scores.sizes[-1])[0]
    steps = [symnet.worked_step(net, x, y, book, loss="cross_entropy") for net in (scores, probabilities)]
    assert float(steps[0].loss) == pytest.approx(-np.log(plain_output(probabilities, x)[0]))
    assert np.array_equal(steps[0].network.weights[0], steps[1].network.weights[0])
    assert steps[0].network.activations == scores.activations and "outputs are scores" in steps[0].text()
    assert symnet.verify(scores, loss="cross_entropy", notation=book).ok


def transposed_matrix(patch):
    grid = wholes.grid
    patch.setattr(wholes, "grid", lambda whole, flip: grid(whole, flip != (len(whole.dims) == 2)))


def print_without(role, instead, patch):
    """The equations stay right, and what is printed of them loses every quantity of one role."""

    def in_order(expr, convention, right=arranging.in_order):
        return right(expr.xreplace({q: instead for q in expr.atoms(Quantity) if q.role == role}), convention)

    patch.setattr(arranging, "in_order", in_order)


def dropped_bias(patch):
    print_without("bias", sympy.S.Zero, patch)


def swapped_indices(patch):
    def swapped(links, c, index=forward.index):
        return [
            replace(s, rhs=s.rhs.xreplace({q: q.entry(*q.at[::-1]) for q in s.rhs.atoms(Quantity)}))
            for s in index(links, c)
        ]

    patch.setitem(forward.FORMS, "index", swapped)


def transposed_letter(patch):
    patch.setattr(wholes, "times", lambda w, x, c, right=wholes.times: right(Transposed(w), x, c))


SQUARE = symnet.Network([3, 3, 3], ["tanh", "linear"]).initialized(1)


@pytest.mark.parametrize("book", ["prince", "udacity"])
@pytest.mark.parametrize(
    ("fault", "form"),
    [
        (transposed_matrix, "matrix"),
        (dropped_bias, "scalar"),
        (dropped_bias, "expanded"),
        (swapped_indices, "index"),
        (transposed_letter, "compact"),
    ],
)
def test_planted_faults_are_caught(fault, form, book, planting):
    fault(planting)
    with pytest.raises((AssertionError, KeyError, symnet.SymnetError)):  # a KeyError: a symbol for nothing
        read_back(symnet.equations(SQUARE, form, book), book, SQUARE, form=form)
    assert not symnet.verify(SQUARE, notation=book).ok


@pytest.mark.parametrize("sizes", [[3, 3, 3], [200, 200, 200]])
@pytest.mark.parametrize(
    "wrong",
    [
        {"matmul": lambda w, x: matmul(w.T if len(w) == w.shape[1] else w, x)},
        {"added": lambda weighted, bias: weighted},
        {"matmul": lambda w, x: matmul(w, x) * (1 + 1e-9)},
    ],
)
def test_faults_in_the_compiled_function_are_caught(wrong, sizes, planting):
    planting.setattr(arrays, *next(iter(wrong.items())))
    failed = {check.name for check in symnet.verify(symnet.Network(sizes)).checks if not check.ok}
    assert {"exact", "loop", "forms"} <= failed


def negated(equation):
    return replace(equation, right=-equation.right)


def test_a_step_that_fires_at_zero_is_caught_at_its_corner(monkeypatch):
    monkeypatch.setattr(np, "heaviside", lambda z, _, out: (z >= 0) * 1.0)
    assert [check.name for check in symnet.verify(symnet.load("perceptron")).checks if not check.ok] == [
        "corners"
    ]


@pytest.mark.parametrize("sizes", [[3, 3, 3], [50, 50, 50]])
@pytest.mark.parametrize(
    ("module", "name", "wrong"),
    [
        (differentiate, "loss_share", lambda *given, right=differentiate.loss_share: negated(right(*given))),
        (differentiate, "total", lambda body, *over, right=differentiate.total: right(2 * body, *over)),
        (gradients, "slope_kernel", lambda activation: lambda z, h: 1 - h),
    ],
)
def test_faults_in_the_gradients_are_caught(module, name, wrong, sizes, planting):
    planting.setattr(module, name, wrong)
    failed = {
        check.name
        for check in symnet.verify(symnet.Network(sizes, ["tanh", "linear"])).checks
        if not check.ok
    }
    assert "differences" in failed and ("derivatives" in failed) == (sizes[0] == 3)


def test_a_fault_that_shows_only_on_a_batch_is_caught(monkeypatch):
    def first_example_only(self, x, y, parameters, right=gradients.Backward.__call__):
        return right(self, x[:1], y[:1], parameters)

    monkeypatch.setattr(gradients.Backward, "__call__", first_example_only)
    (failed,) = (check for check in symnet.verify(SQUARE).checks if not check.ok)
    assert "a batch of 3" in failed.where


def test_a_fault_in_the_printed_backward_pass_alone_is_caught(planting):
    print_without("slope", sympy.S.One, planting)
    with pytest.raises((AssertionError, symnet.SymnetError)):
        read_back(symnet.backprop(SQUARE, "index", "ng"), "ng", SQUARE, "half_squared")
    assert [check.name for check in symnet.verify(SQUARE).checks if not check.ok] == ["backward forms"]
