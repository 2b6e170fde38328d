"""`symnet.latex`: its print is read back and evaluated, and held against SymPy's value."""

import random

import books
import numpy as np
import pytest
import sympy
from reader import NOISE, TOKEN, Reader, symbol
from support import ACTIVATIONS, NOTATIONS, article, pdflatex

import symnet
from symnet.derive import folding
from symnet.model.errors import CheckFailed

ETA, T, K = sympy.symbols("eta t k")


class Student(Reader):
    """Also takes a superscript for a power where it is no part of a name."""

    def inner(self, tokens):
        return Student(tokens, self.names, self.letter, self.bound)

    def named(self):
        start = self.at
        try:
            return super().named()
        except KeyError:
            self.at = start
        found = self.spelled()
        base = self.bound.get(found["base"]) or self.names[self.key(found | {"sup": []})]
        return base ** self.inner(found["sup"]).read()

    def call(self, name, found):
        value = super().call(name, found | {"sup": []})
        power = "".join(found["sup"])
        return value ** int(power) if power.isdigit() else value

    def condition(self):
        holds = super().condition()
        return self.condition() and holds if self.accept(r"\text{ and }") else holds

    def case(self):
        return bool(self.accept(r"\text{otherwise}")) or super().case()

    def atom(self):
        if self.peek() in self.bound and self.peek(1) == "^":
            return self.bound[self.take()]
        return super().atom()


@pytest.fixture(autouse=True)
def more_functions(monkeypatch):
    for name, function in {"sin": np.sin, "cos": np.cos, "cosh": np.cosh, "sgn": np.sign}.items():
        monkeypatch.setitem(ACTIVATIONS, name, function)


def tokens(latex):
    return TOKEN.findall(NOISE.sub(" ", latex))


def assert_true(expr, rng, letter=None):
    printed = symnet.latex(expr)
    for _ in range(2):
        values = {s: sympy.Float(rng.uniform(-1.5, 1.5), 30) for s in sorted(expr.free_symbols, key=str)}
        names = {"lettered": False}
        for own, value in values.items():
            found = Reader(tokens(own.name.replace("eta", r"\eta") if own == ETA else own.name), {}).spelled()
            scripts = "".join(found["sub"]), "".join(found["sup"])
            names[symbol(found["base"], *scripts, found["primes"], found["bold"], found["accent"])] = float(
                value
            )
        expected = float(expr.xreplace(values).doit())
        assert Student(tokens(printed), names, letter).read() == pytest.approx(expected, 1e-5, 1e-8), printed


def random_expression(rng, leaves, depth):
    if depth == 0:
        numbers = [2, -1, sympy.Rational(1, 3), sympy.Rational(-3, 20), sympy.Float(0.25), sympy.sqrt(2)]
        return sympy.sympify(rng.choice(leaves if rng.random() < 0.75 else numbers))
    a, b = (random_expression(rng, leaves, depth - 1) for _ in range(2))
    return rng.choice(
        [
            lambda: a + b,
            lambda: a - b,
            lambda: a * b,
            lambda: -a * b,
            lambda: a / (1 + b**2),
            lambda: a ** rng.choice([2, 3]) - 1,
            lambda: b * sympy.exp(-sympy.tanh(a)),
            lambda: sympy.log(1 + a**2) * sympy.sqrt(2 + b**2),
            lambda: sympy.sin(a) ** 2 * (2 * b - 2 * leaves[0]),
            lambda: 3 * 2 ** sympy.cos(a) / (2 + b**2) ** sympy.Rational(3, 2),
        ]
    )()


@pytest.mark.parametrize("book", NOTATIONS)
def test_random_expressions_read_back_as_they_are(book):
    rng, net = random.Random(book), symnet.Network([2, 2, 2, 1], ["tanh", "tanh", "linear"])
    eqs = symnet.equations(net, notation=book)
    leaves = [*sorted({s for eq in eqs for s in eq.rhs.free_symbols}, key=str), ETA, ETA]
    for n in range(4):
        expr = random_expression(rng, rng.sample(leaves, 4), 2 + n % 2)
        by = min(expr.free_symbols, key=str, default=ETA)
        changes = [expr, expr.diff(by), expr.subs(by, leaves[n] - 0.5)]
        changes.append(
            sympy.Sum(expr * by**K / K, (K, 1, 3)) * ETA + 1 if n % 2 else sympy.factor_terms(expr)
        )
        for changed in changes:
            assert_true(changed, rng)


@pytest.mark.parametrize("activation", ["relu", "sigmoid", "leaky_relu", "elu", "softplus", "step"])
def test_a_networks_derivatives_and_substitutions_read_back(activation):
    rng, book = random.Random(activation), NOTATIONS[len(activation) % 8]
    net = symnet.Network([1, 2, 1, 1], [activation, activation, "linear"])
    eqs = symnet.equations(net, "expanded", book)
    y, x, w = eqs[0].rhs, eqs.symbol("input"), eqs.symbol("weight", layer=1, unit=2)
    slope = y.diff(w).replace(lambda own: isinstance(own, sympy.Derivative), lambda _: sympy.S.Zero)
    for expr in (y, slope, w - 2 * ETA * (y - ETA) * slope, y.subs(x, -2), y.subs(w, 0.5), -y.subs(x, -x)):
        assert_true(expr, rng, books.letter(book, net))


def test_a_wrong_folding_is_caught(monkeypatch):
    monkeypatch.setattr(folding, "_one_plus_exp", lambda own: -own.args[1].args[0] if own.is_Add else None)
    eqs = symnet.equations(symnet.Network([1, 1], ["sigmoid"]))
    with pytest.raises(CheckFailed):
        symnet.latex(eqs[0].rhs)
    monkeypatch.setattr("symnet.checking.folding.require", lambda *_: None)
    with pytest.raises(AssertionError):
        assert_true(eqs[0].rhs, random.Random(0))


@pytest.mark.parametrize("book", NOTATIONS)
@pytest.mark.parametrize("values", [False, True])
def test_a_side_prints_as_it_does_in_its_equation(book, values):
    for eq in symnet.equations(symnet.load("mlp"), notation=book, values=values):
        assert f"${symnet.latex({eq.lhs: eq.rhs})}$" == eq.latex("inline")


def test_a_lectures_order_and_shapes(tmp_path):
    eqs = symnet.equations(symnet.Network([1, 1], ["sigmoid"]))
    y, (w, b, x) = eqs[0].rhs, map(eqs.symbol, ("weight", "bias", "input"))
    sig, z = r"\mathrm{sig}[w x + b]", sympy.Symbol("z")
    cases = [
        (y.diff(w), rf"x\,{sig}\,(1 - {sig})"),
        (sympy.expand(w * (x + 1) ** 2), r"w x^2 + 2\,w x + w"),
        (w - ETA * x, r"w - \eta x"),
        (sympy.simplify((w**2 - b**2) / (w + b)), "w - b"),
        (sympy.Eq(x, sympy.solve(w * x + b, x)[0]), r"x = -\frac{b}{w}"),
        ({w: 2, b: 1}, r"w = 2, \quad b = 1"),
        (sympy.solve(x**2 - 4, x, dict=True), r"x = -2 \quad \text{or} \quad x = 2"),
        (sympy.solve(x**2 - 4, x), r"-2, \quad 2"),
        ([], r"\emptyset"),
        (sympy.Matrix([w * x + b]).jacobian([w, b]), r"\begin{bmatrix} x & 1 \end{bmatrix}"),
        (sympy.Derivative(z, w, 2), r"\frac{\partial^2 z}{\partial w^2}"),
        (sympy.Sum(w**K, (K, 0, sympy.oo)), r"\sum_{k=0}^{\infty} w^k"),
        (sympy.Integral(b + w * x, x), r"\int \left(w x + b\right)\, dx"),
        (sympy.Symbol("w_old") * sympy.Symbol("yhat"), r"w_{\mathrm{old}} \hat{y}"),
        (sympy.Symbol("50% of R&D") ** 2, r"\text{50\% of R\&D}^2"),
        (
            sympy.Symbol(r"\mathcal{L}") * sympy.Symbol("e") * sympy.exp(x),
            r"{\mathcal{L}} e\,\mathrm{exp}(x)",
        ),
        (x / 3 + 0.1 + 0.2, r"\tfrac{1}{3} x + 0.3"),
    ]
    printed = [symnet.latex(expr) for expr, _ in cases]
    assert list(map(tokens, printed)) == [tokens(own) for _, own in cases]
    assert symnet.latex(sympy.Eq(z, sympy.Float(2 / 3) * x), digits=3) == r"z \approx 0.667\,x"
    long = symnet.latex(sympy.Eq(z, sympy.expand((w + b + x) ** 5)), width="8cm")
    pdflatex(article(tmp_path, "\n".join(rf"\[{own}\]" for own in [*printed, long])))


def test_sums_over_indices_and_matrices_keep_their_notation():
    net = symnet.Network([3, 2, 2])
    assert (
        symnet.latex(symnet.equations(net, "index", "nielsen")[0].rhs) == r"\sum_{k=1}^3 w^2_{jk} x_k + b^2_j"
    )
    by_rows = symnet.equations(net, "index", "d2l")[0].rhs
    assert "x_3 w^{(1)}_{31}" in symnet.latex(by_rows.doit().subs(dict.fromkeys(sympy.symbols("i j"), 1)))
    general = symnet.equations(net, "general")[0]
    assert symnet.latex({general.lhs: general.rhs}) == symnet.latex(general)


def test_like_names_the_notation_and_brings_the_colours():
    relu = symnet.equations(symnet.Network([1, 1, 1]), color="layer")
    side = relu[0].rhs
    assert "textcolor" not in symnet.latex(side)
    assert symnet.equations(symnet.Network([1, 1, 1], ["tanh", "linear"]))[0].rhs != side
    assert r"\mathrm{a}" not in symnet.latex(side)  # it now stands for tanh
    assert symnet.latex(side, like=relu) in relu.latex()


def test_text_is_not_evaluated_and_look_alikes_are_reported():
    for bad in ("x + 1", ["x"], None, symnet.load("xor")):
        with pytest.raises(symnet.SymnetError, match="no SymPy expression"):
            symnet.latex(bad)
    with pytest.warns(symnet.SymnetWarning, match="print alike"):
        symnet.latex(symnet.equations(symnet.load("xor")).symbol("input", unit=1) - sympy.Symbol("x1"))
