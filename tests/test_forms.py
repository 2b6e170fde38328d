"""The forward forms, symbol for symbol, in every output format."""

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from support import FORMS, NOTATIONS, SMOOTH, article, pdflatex, plain_output, random_network, squeezed

import symnet
from symnet import Network, equations, load
from symnet.figures.engine import compile_typst

STEP = Network([2, 1], ["step"])
SIGMOIDS = Network([3, 2, 1], ["sigmoid", "sigmoid"])


def column(*entries):
    return r"\begin{bmatrix}" + r"\\".join(entries) + r"\end{bmatrix}"


@pytest.mark.parametrize(
    ("net", "form", "notation", "expected"),
    [
        ("1-3-1", "scalar", "prince", [r"h_1 = a[\theta_{10} + \theta_{11} x]", r"y = \phi_0 + \phi_1 h_1 + "
                                                                                r"\phi_2 h_2 + \phi_3 h_3"]),
        ("1-3-3-1", "scalar", "prince", [r"h'_1 = a[\psi_{10} + \psi_{11} h_1 + \psi_{12} h_2 + \psi_{13} "
                                         r"h_3]", r"y' = \phi'_0 + \phi'_1 h'_1 + \phi'_2 h'_2 + \phi'_3 "
                                                  r"h'_3"]),
        (STEP, "scalar", "prince", ["y = a[w_1 x_1 + w_2 x_2 + b]"]),
        ("1-1", "scalar", "prince", ["y = w x + b"]),
        ("1-2-2", "scalar", "prince", [r"y_2 = \phi_{20} + \phi_{21} h_1 + \phi_{22} h_2"]),
        ("2-2", "scalar", "prince", ["y_2 = w_{21} x_1 + w_{22} x_2 + b_2"]),
        ("1-1-1-1-1", "scalar", "prince", [r"h^{(2)}_1 = a[\beta^{(1)}_1 + \Omega^{(1)}_{11} h^{(1)}_1]"]),
        ("1-1-1", "expanded", "prince", [r"y = \phi_0 + \phi_1 a[\theta_{10} + \theta_{11} x]"]),
        ("1-3-3-1", "index", "prince", [r"h'_i = a[\psi_{i0} + \sum_{j=1}^{3} \psi_{ij} "
                                        r"h_j]", r"y' = \phi'_0 + \sum_{i=1}^{3} \phi'_i h'_i"]),
        ("1-3-3-1", "matrix", "prince",
        [r"y' = \phi'_0 + " + column(r"\phi'_1 & \phi'_2 & \phi'_3") + column("h'_1", "h'_2", "h'_3")]),
        (STEP, "compact", "prince", [r"y = a[\mathbf{w} \cdot \mathbf{x} + b]"]),
        ("1-3-3-1", "compact", "prince", [
            r"\mathbf{h} = \mathbf{a}[\boldsymbol{\theta}_0 + \boldsymbol{\theta} x]",
            r"\mathbf{h}' = \mathbf{a}[\boldsymbol{\psi}_0 + \boldsymbol{\Psi} \mathbf{h}]",
            r"y' = \phi'_0 + \boldsymbol{\phi}' \mathbf{h}'"]),
        ("1-3-3-1", "compact", "prince-deep", [r"\mathbf{h}_2 = \mathbf{a}[\boldsymbol{\beta}_1 + "
                                               r"\boldsymbol{\Omega}_1 \mathbf{h}_1]"]),
        ("1-3-1", "augmented", "prince", [
            r"\tilde{\mathbf{x}} = (1, x)", r"\mathbf{h} = \mathbf{a}[\tilde{\boldsymbol{\theta}} "
                                            r"\tilde{\mathbf{x}}]",
            r"\tilde{\mathbf{h}} = (1, h_1, h_2, h_3)", r"y = \tilde{\boldsymbol{\phi}} \tilde{\mathbf{h}}"]),
        (STEP, "augmented", "prince", [r"\tilde{\mathbf{w}} = (b, w_1, w_2)"]),
        ("1-3-3-1", "general", "prince", [
            r"\mathbf{h}_1 = \mathbf{a}[\boldsymbol{\beta}_0 + \boldsymbol{\Omega}_0 \mathbf{x}]", r"\vdots",
            r"\mathbf{h}_K = \mathbf{a}[\boldsymbol{\beta}_{K-1} + \boldsymbol{\Omega}_{K-1} "
            r"\mathbf{h}_{K-1}]",
            r"\mathbf{y} = \boldsymbol{\beta}_K + \boldsymbol{\Omega}_K \mathbf{h}_K"]),
        (STEP, "general", "prince", [r"y = a[w_1 x_1 + w_2 x_2 + \cdots + w_n x_n + b]"]),
        ("1-3-3-1", "general", "nielsen", ["z^2 = w^2 x + b^2", "a^L = w^L a^{L-1} + b^L"]),
        (SIGMOIDS, "index", "udacity", [r"h_j = \sum_i w_{ij} x_i + b_j", "a_j = sigmoid(h_j)",
        r"o_k = \sum_j w_{jk} a_j + b_k", "a_k = sigmoid(o_k)"]),
        (SIGMOIDS, "scalar", "udacity", ["h_1 = x_1 w_{11} + x_2 w_{21} + x_3 w_{31} + "
                                         "b_1", "o_1 = a_1 w'_{11} + a_2 w'_{21} + b'_1",
                                         "a'_1 = sigmoid(o_1)"]),
        (Network([3, 2, 1], biases=False), "scalar", "udacity",
        [r"h_1 = x_1 w_{11} + x_2 w_{21} + x_3 w_{31} \\"]),
        (SIGMOIDS, "matrix", "udacity", [column("x_1 & x_2 & x_3") + column("w_{11} & w_{12}",
        "w_{21} & w_{22}", "w_{31} & w_{32}")]),
        (Network([1, 1, 1, 1], ["tanh", "relu", "linear"]), "scalar", "prince", ["h_1 = tanh[",
        "h'_1 = ReLU["]),
        (Network([1, 1, 1, 1], ["elu", "elu:0.5", "linear"]), "scalar", "prince", ["h_1 = ELU_1[",
        "h'_1 = ELU_{0.5}["]),
        (Network([11, 11], ["linear"]), "scalar", "prince", ["w_{1,11}", "w_{11,1}"]),
    ],
)  # fmt: skip
def test_symbol_for_symbol(net, form, notation, expected):
    printed = squeezed(equations(load(net) if isinstance(net, str) else net, form, notation).latex())
    for line in expected:
        assert squeezed(line) in printed


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("notation", NOTATIONS)
def test_mnist_is_short_and_names_its_softmax(form, notation):
    latex = equations(load("mnist"), form, notation).latex()
    assert "softmax" in latex and len(latex.splitlines()) < 28


def test_shapes():
    printed = squeezed(equations(load("3-4-2-1"), "compact", "prince-deep", shapes=True).latex())
    for k, shape in enumerate([r"4\times3", r"2\times4", r"1\times2"]):
        assert rf"\boldsymbol\Omega_{k}\in\mathbbR^{shape}" in printed
    assert load("3-4-2-1").parameter_count == 29
    assert r"\mathbfW^(1)\in\mathbbR^3\times4" in squeezed(
        equations(load("3-4-1"), "compact", "d2l", shapes=True).latex()
    )


def test_values_show_signs_and_mark_rounding():
    net = Network([2, 1], weights=[[["1/6", -2]]], biases=[[-0.5]])
    assert equations(net, values=True).text() == "y = (1/6) x₁ − 2 x₂ − 0.5"
    assert (
        equations(Network([1, 1], weights=[[[0.123456789]]], biases=False), values=True).text()
        == "y ≈ 0.1235 x"
    )


@pytest.mark.parametrize("notation", NOTATIONS)
def test_no_two_quantities_look_alike(notation):
    for sizes in ([2, 2, 2], [11, 11, 11, 11], [2] * 7):
        eqs = equations(Network(sizes, ["tanh"] * (len(sizes) - 1)), notation=notation)
        layers, units = range(1, len(sizes)), range(1, sizes[0] + 1)
        found = [
            eqs.symbol(role, layer=k, unit=i)
            for role in ("pre", "unit", "bias", "error")
            for k in layers
            for i in units
        ]
        found += [
            eqs.symbol("weight", layer=k, unit=i, source=j) for k in layers for i in units for j in units
        ]
        found += [eqs.symbol(role, unit=i) for role in ("input", "target") for i in units]
        assert len(set(found)) == len(found)


@pytest.mark.parametrize("notation", NOTATIONS)
def test_every_form_compiles_without_an_overfull_box(notation, tmp_path):
    nets = [
        load(name)
        for name in (
            "perceptron",
            "mlp",
            "sigmoid",
            "mnist",
            "30-1",
            "8-8-8",
            "5-5-5-5-5",
            "100000-12-100000",
        )
    ]
    nets.append(
        Network([4, 3, 3, 2], [symnet.Activation("square", lambda z: z**2), "gelu", "softmax"]).initialized()
    )
    results = []
    for net in nets[NOTATIONS.index(notation) % 2 :: 2]:
        for form in FORMS:
            if form != "expanded" or net.parameter_count < 120:
                results.append(equations(net, form, notation, shapes=True))
                results += (
                    [equations(net, form, notation, values=True)] if net.weights and form != "general" else []
                )
            if form not in ("expanded", "augmented") and net != nets[0]:
                results.append(
                    symnet.backprop(
                        net, form, notation, loss="cross_entropy" if net == nets[3] else "squared"
                    )
                )
    pdflatex(article(tmp_path, "\n\n".join(result.latex() for result in results)))
    assert compile_typst("\n\n".join(result.typst() for result in results), "pdf").startswith(b"%PDF")


def test_markdown_and_notebooks():
    eqs = equations(load("mlp"), "expanded")
    assert eqs._repr_latex_() == eqs.markdown() and eqs.markdown().startswith("$$\n\\begin{aligned}\n")
    assert (
        r"\," not in eqs.markdown() and "operatorname" not in eqs.markdown()
    )  # GitHub mangles one and forbids the other
    assert eqs[0]._repr_latex_().startswith("$$")


@given(
    st.integers(0, 10**6),
    st.sampled_from(NOTATIONS),
    st.sampled_from(["scalar", "expanded", "matrix", "compact"]),
)
def test_sides_are_ordinary_sympy_with_the_right_values(seed, notation, form):
    net = random_network(seed, SMOOTH, widest=2, depth=2)
    eqs, x = equations(net, form, notation), np.linspace(-1, 0.7, net.sizes[0])
    known = {eqs.symbol("input", unit=j + 1): value for j, value in enumerate(x)}
    for k, (weights, bias) in enumerate(zip(net.weights, net.biases, strict=True), 1):
        known |= {
            eqs.symbol("weight", layer=k, unit=i + 1, source=j + 1): w
            for (i, j), w in np.ndenumerate(weights)
        }
        known |= {
            eqs.symbol("bias", layer=k, unit=i + 1): b for i, b in enumerate([] if bias is None else bias)
        }
    for eq in eqs:
        assert all(type(node).__module__.startswith("sympy.") for node in sympy.preorder_traversal(eq.rhs))
        known |= zip(
            sympy.Matrix([eq.lhs]),
            map(float, sympy.Matrix([eq.rhs.xreplace({s: sympy.Float(v) for s, v in known.items()})])),
            strict=True,
        )
    found = [known[eqs.symbol("output", unit=i + 1)] for i in range(net.sizes[-1])]
    np.testing.assert_allclose(found, plain_output(net, x), atol=1e-12)


def test_sides_work_with_diff_solve_and_lambdify():
    eqs = equations(load("1-3-3-1"))
    weight, h = eqs.symbol("weight", layer=3, source=2), eqs.symbol("unit", layer=2, unit=2)
    assert eqs[-1].rhs.diff(weight) == h and len(eqs) == 7
    assert sympy.latex(h**2) == "{h'_2}^{2}"
    line = equations(Network([1, 1], weights=[[[2]]], biases=[[1]]), values=True)
    assert sympy.solve(line[0].rhs - 7, line.symbol("input")) == [3]
    whole = equations(load("mlp"), "expanded", values=True)
    x = np.linspace(-1, 2, 13)
    np.testing.assert_allclose(
        sympy.lambdify(whole.symbol("input"), whole[0].rhs)(x),
        plain_output(load("mlp"), x[:, None])[:, 0],
        atol=1e-12,
    )


def test_relu_in_the_sides_has_slope_zero_at_zero_and_passes_nan():
    eqs = equations(Network([1, 1], ["relu"], [[[1]]], False), values=True)
    x = eqs.symbol("input")
    assert eqs[0].rhs.diff(x).subs(x, 0) == 0
    assert np.isnan(sympy.lambdify(x, eqs[0].rhs)(np.nan))


@pytest.mark.parametrize("notation", NOTATIONS)
@pytest.mark.parametrize("form", FORMS)
def test_every_form_has_sympy_sides(form, notation):
    for net in (STEP, load("1-2-1"), Network([2, 2, 2, 2], ["tanh", "relu", "softmax"])):
        results = [equations(net, form, notation)]
        results += (
            [symnet.backprop(net, form, notation)]
            if form not in ("expanded", "augmented") and net != STEP
            else []
        )
        for side in (side for eqs in results for eq in eqs for side in (eq.lhs, eq.rhs)):
            assert not any("symnet" in str(type(node).__module__) for node in sympy.preorder_traversal(side))


def test_the_sides_of_a_wide_layer_have_every_term():
    eqs = equations(load("mnist"))
    assert len(eqs) == 128 + 10 + 10 and len(eqs[127].rhs.free_symbols) == 2 * 784 + 1


def test_own_notation(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        "based_on = 'ng'\nvectors = 'Row'\n[symbols]\nweight = { entry = '\\Theta^{(#l)}_{#i#j}', "
        "whole = '\\Theta^{(#l)}' }\n"
    )
    assert r"z^[1]=x\Theta^(1)^\top+b^[1]" in squeezed(
        equations(load("2-3-1"), "compact", path).latex()
    ).replace("(\\Theta^(1))", "\\Theta^(1)")
    assert symnet.verify(load("2-3-2"), notation=path).ok


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("based_on = 'princ'", "Did you mean 'prince'"),
        ("based_on = 'ng'\nvector = 'row'", "Did you mean 'vectors'"),
        ("based_on = 'mine.toml'", "circle"),
        ("format = 2", "format 2"),
        ("bias = 'last'", "has no 'input'"),
        ("based_on = 'ng'\nsymbols.weight = { entry = 'w_{#i}', whole = 'W' }", "#j once"),
        ("based_on = 'ng'\nsymbols.bias = { entry = '\\input{x}_{#i}', whole = 'b' }", "not allowed"),
        ("based_on = 'ng'\nsymbols.bias = { entry = \"\\beta_{#i}\", whole = 'b' }", "single quotes"),
    ],
)
def test_bad_notation_files(text, message, tmp_path):
    (path := tmp_path / "mine.toml").write_text(text)
    with pytest.raises(symnet.SymnetError, match=message):
        equations(load("xor"), notation=path)
