"""Pages in Chromium, opened from files and used as a student would. Any error or request fails the test."""

import functools
import re
import shutil

import numpy as np
import pytest
import sympy
from support import ACTIVATIONS, HOSTILE, LOSSES, SMOOTH, needs, numeric_gradient, plain_output, plain_pass

import symnet
from symnet import Activation, Network
from symnet.model.optimizers import DEFAULTS, optimizer_for
from symnet.numeric.stepping import Stepper

pytestmark = pytest.mark.xdist_group("browser")
DESKTOP, PHONE = {"width": 1000, "height": 620}, {"width": 360, "height": 740}
X = [0.7, -0.4]
RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻−", "0123456789--")


def number(text):
    return float(text.replace("×10", "e").translate(RAISED))


class Tab:
    """A Playwright page, with what a student does and sees."""

    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def __getattr__(self, name):
        return getattr(self.page, name)

    def open(self, made, fragment=""):
        file = made.save(self.folder / f"{len(list(self.folder.iterdir()))}.html")
        assert file.stat().st_size < 1_000_000
        self.goto(file.as_uri() + fragment)
        self.wait_for_function("() => byId('plot').children.length")
        self.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")

    def type(self, key, text):
        self.fill(f'[data-field="{key}"]', str(text))
        self.press(f'[data-field="{key}"]', "Enter")

    def field(self, key):
        return self.input_value(f'[data-field="{key}"]')

    def show(self, what):
        self.evaluate("(what) => document.querySelector(`.switch [value=${what}]`).click()", what)

    def switch(self, layer, name):
        index = self.evaluate("(name) => page.activations.findIndex((own) => own.id.startsWith(name))", name)
        self.select_option(f'[data-layer="{layer}"]', str(index), force=True)

    def numbers(self, where, attribute):
        script = """([selector, name]) =>
          [...document.querySelectorAll(selector)].map((own) => [own.getAttribute(name), own.textContent])"""
        found = self.evaluate(script, [f"{where} [{attribute}]", attribute])
        return {key: number(text) for key, text in found}

    def results(self):
        return self.numbers("#equations", "data-result")

    def on_diagram(self):
        return self.numbers("#diagram", "data-value")

    def array(self, name):
        return np.array(self.evaluate("(name) => [...shown[name]]", name))

    def lit_panels(self):
        return set(self.eval_on_selector_all(".lit", "(all) => all.map((own) => own.closest('section').id)"))

    def parameters(self):
        """Of a `small` network, the weights first."""
        names = ["weight1", "weight2", "bias1", "bias2"]
        return np.array(self.evaluate("(names) => names.flatMap((name) => [...shown[name]])", names))

    def train(self, steps):
        self.evaluate("(steps) => { while (steps--) byId('train-step').click(); }", steps)

    def saved(self):
        with self.expect_download() as download:
            self.click("#save")
        download.value.save_as(self.folder / "saved.toml")
        return symnet.load(self.folder / "saved.toml")

    def in_plot(self, x, y):
        """Where that point of the plot is on the screen."""
        script = """([x, y]) => {
          const { left, top } = byId("plot").getBoundingClientRect();
          return [left + plot.axes.left + plot.axes.x(x), top + plot.axes.top + plot.axes.y(y)];
        }"""
        return self.evaluate(script, [x, y])

    def line(self, selector):
        """The points of a drawn line, in the plot's values."""
        pixels = re.findall(r"[ML](\S+) ([^ML]+)", self.get_attribute(f"#plot {selector} .line", "d"))
        return np.array(self.evaluate("(all) => all.map(([x, y]) => plot.axes.at(+x, +y))", pixels))


@pytest.fixture(scope="module")
def browser():
    needs("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        yield chromium.new_context()


@pytest.fixture(scope="module")
def watched(browser):
    page, problems = browser.new_page(), []
    page.set_default_timeout(20_000)
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.on("request", lambda own: re.match(r"data:|file:.*\.html", own.url) or problems.append(own.url))
    return page, problems


@pytest.fixture
def tab(watched, tmp_path):
    page, problems = watched
    problems.clear()
    if page.viewport_size != DESKTOP:
        page.set_viewport_size(DESKTOP)
    yield Tab(page, tmp_path)
    assert problems == []


@functools.cache
def example(name):
    return symnet.page(symnet.load(name))


def small(activations, **about):
    drawn = Network([2, 3, 2]).initialized(3)
    return Network([2, 3, 2], activations, drawn.weights, drawn.biases, example=X, target=[0, 1], **about)


def entries(name, array):
    return {".".join([name, *(str(i + 1) for i in at)]): value for at, value in np.ndenumerate(array)}


def assert_shows(found, expected, tolerance=6e-4):
    assert {key: found[key] for key in expected} == pytest.approx(expected, rel=tolerance, abs=1e-9)


def assert_sums_can_be_redone(tab):
    script = "(all) => all.map((own) => [own.textContent, own.nextSibling.textContent])"
    for sides in tab.eval_on_selector_all(
        "#equations .side:has([data-number]):not(:has(mi, mfrac, msup))", script
    ):
        left, right = (
            re.sub("×10(?=⁻)", "e", side[1:]).translate(RAISED).replace("×", "*") for side in sides
        )
        assert float(sympy.sympify(left)) == pytest.approx(float(right), rel=3e-3, abs=2e-3)


def assert_computes(tab, net, loss):
    """What is displayed, to its digits; and what is behind it, to the last."""
    tab.show("forward")
    outputs = symnet.lambdify(net)(X)
    name = tab.evaluate("variant().output")
    for found, tolerance in ((tab.results(), 6e-4), (tab.on_diagram(), 0.05)):
        assert_shows(found, entries(name, outputs), tolerance)
    np.testing.assert_allclose(tab.array(name), outputs, rtol=1e-12, atol=1e-14)
    tab.show("backward")
    if loss is None:
        assert "No gradient passes" in tab.text_content("#equations") and tab.is_disabled("#train-step")
        return
    found, drawn = tab.results(), tab.on_diagram()
    expected = symnet.gradients(net, X, [0, 1], loss=loss)
    assert_shows(found, {"loss2": expected.loss})
    held = tab.evaluate("['dweight1', 'dbias1', 'dweight2', 'dbias2'].map((name) => [...shown[name]])")
    for k, pair in enumerate(zip(expected.weights, expected.biases, strict=True), 1):
        for array, gradient in zip((f"dweight{k}", f"dbias{k}"), pair, strict=True):
            assert_shows(found, entries(array, gradient))
            assert_shows(drawn, entries(array, gradient), 0.05)
            np.testing.assert_allclose(held.pop(0), gradient.ravel(), rtol=1e-9, atol=1e-13)


@pytest.mark.parametrize(("notation", "squared"), [("prince", "squared"), ("udacity", "half_squared")])
def test_outputs_and_gradients_for_every_activation_and_loss(tab, notation, squared):
    tab.open(symnet.page(small(["relu", "linear"]), notation, loss=squared))
    tab.add_style_tag(content="main { display: none }")  # drawing each state would triple the time
    seen = set()
    for name in ACTIVATIONS if notation == "prince" else ["linear", "sigmoid", "softmax"]:
        hidden = "tanh" if name == "softmax" else name
        tab.switch(1, hidden)
        tab.switch(2, name)
        net = small([hidden, name])
        np.testing.assert_allclose(tab.array("unit2"), plain_output(net, X), atol=1e-12)
        for loss in tab.eval_on_selector_all("#loss option", "(all) => all.map((own) => own.value)"):
            tab.select_option("#loss", loss, force=True)
            assert_computes(tab, net, loss if name in SMOOTH else None)
            seen.add(loss)
    assert seen == {squared, "binary_cross_entropy", "cross_entropy"}
    assert_sums_can_be_redone(tab)


@pytest.mark.parametrize(
    ("activations", "loss"),
    [
        (["elu:0.5", "linear"], "cross_entropy"),
        (["softmax", "sigmoid"], "cross_entropy"),
        (["leaky_relu:0.2", "softmax"], "binary_cross_entropy"),
    ],
)
def test_the_losses_that_only_a_lecturer_asks_for(tab, activations, loss):
    tab.open(symnet.page(small(activations), "nielsen", loss=loss))
    assert_computes(tab, small(activations), loss)


def test_gradients_are_the_slopes_of_a_plain_loss(tab):
    net = small(["silu", "sigmoid"])
    tab.open(symnet.page(net, loss="binary_cross_entropy"))

    def loss(weights):
        other = Network(net.sizes, net.activations, [weights, net.weights[1]], net.biases)
        return LOSSES["binary_cross_entropy"](plain_output(other, X), np.array([0, 1]))

    np.testing.assert_allclose(
        tab.array("dweight1"), numeric_gradient(loss, net.weights[0]).ravel(), atol=1e-7
    )
    for activation, name in (("sigmoid", "binary_cross_entropy"), ("softmax", "cross_entropy")):
        tab.switch(2, activation)
        tab.select_option("#loss", name)
        tab.type("bias2.1", 2000)  # its output rounds to 1, and its power overflows
        assert tab.array("loss2")[0] == pytest.approx(2000, abs=5)


def test_a_custom_activation_is_computed_and_names_stay_text(tab):
    name, title = "</script><img src=x>", "<!--<script> " + HOSTILE
    own = Activation(name, lambda z: sympy.sin(z) + sympy.Abs(z) / 3 + sympy.Max(z, 0) ** 2)
    net = small([own, "linear"], title=title, input_names=[HOSTILE, name], class_names=[name, "{n}"])
    tab.open(symnet.page(net, loss="squared"))
    assert_computes(tab, net, "squared")
    assert tab.title() == tab.text_content("h1") == title and not tab.locator("img, b").count()
    assert HOSTILE in tab.text_content("#controls") and name + "{n}" in tab.text_content("#plot-key")
    tab.click("#save")
    assert f"cannot hold the activation {name}" in tab.text_content("#message")
    tab.switch(1, "relu")
    assert tab.saved().input_names == (HOSTILE, name)


def test_the_equations_as_symbols_and_as_numbers(tab):
    tab.open(example("shallow"))
    first = "#equations .equation >> nth=0"
    assert tab.text_content(first) == "𝑓1=𝜃10+𝜃11𝑥=0.3+(−1)×0.8=−0.5"
    assert tab.evaluate("""document.fonts.check("1em 'Symnet Math'")""")
    tab.show("symbols")
    assert tab.text_content(first) == "𝑓1=𝜃10+𝜃11𝑥" and not tab.on_diagram()
    tab.show("numbers")
    tab.type("unit0.1", "1/3")
    assert tab.text_content(first) == "𝑓1≈0.3+(−1)×0.3333≈−0.03333"
    assert "a[𝑧]=ReLU[𝑧]" in tab.text_content(".definitions")
    tab.switch(1, "tanh")
    assert "ℎ1≈tanh[−0.03333]" in tab.text_content("#equations") and "a[" not in tab.text_content(
        "#equations"
    )


def test_every_number_has_a_slider_that_the_keyboard_and_the_mouse_move(tab):
    tab.open(example("mlp"))
    assert tab.locator("[data-slider]").count() == symnet.load("mlp").parameter_count + 2
    assert not tab.locator("input:not([aria-label]), select:not([aria-label], label *)").count()
    tab.focus('[data-slider="weight2.1.2"]')
    tab.keyboard.press("ArrowRight")
    assert tab.field("weight2.1.2") == "2.05" and len(tab.lit_panels()) == 4
    tab.show("backward")
    tab.press('[data-slider="target3.1"]', "End")  # the last line is out of sight, and follows soon after
    tab.wait_for_function("""() => document.querySelector('[data-result="dweight1.2.1"]').textContent
      === numeral(shown.dweight1[1])""")
    tab.show("forward")
    box = tab.locator('[data-slider="bias1.1"]').bounding_box()
    tab.click('[data-slider="bias1.1"]', position={"x": box["width"] - 2, "y": box["height"] / 2})
    tab.type("weight1.3.1", "−40")  # beyond the slider's end
    net = tab.saved()
    assert (net.weights[1][0, 1], net.biases[0][0], net.weights[0][2, 0]) == (2.05, 5, -40)
    assert tab.input_value('[data-slider="weight1.3.1"]') == "-40"
    assert_shows(tab.results(), {"unit3.1": plain_output(net, [0.8])[0]})


@pytest.mark.parametrize("name", ["mlp", "xor", "sigmoid"])
def test_pointing_lights_all_three_views(tab, name):
    tab.open(example(name))
    everywhere = {"controls", "diagram-panel", "equations-panel", "plot-panel"}
    tab.hover('#equations [data-symbol="weight1.2.1"]')
    assert tab.lit_panels() == everywhere
    assert tab.locator('#diagram .wire.lit[data-about="weight1.2.1"]').count() == 1
    tab.hover('#diagram .unit[data-about="unit1.1"]')
    assert tab.lit_panels() == everywhere - {"controls"}
    tab.hover("h1")
    assert tab.lit_panels() == set()


def test_the_function_is_plotted_with_each_units_part(tab):
    tab.open(example("shallow"))
    tab.type("weight2.1.3", 4)
    net = tab.saved()
    x, y = tab.line(".whole").T
    np.testing.assert_allclose(y, plain_output(net, x[:, None])[:, 0], atol=0.01)
    x, y = tab.line('.part[data-about="unit1.3"]').T
    np.testing.assert_allclose(y, 4 * plain_pass(net, x[:, None])[1][1][:, 2], atol=0.01)
    tab.mouse.move(*tab.in_plot(x[-20], y[-20]))
    assert tab.locator('#diagram .unit.lit[data-about="unit1.3"]').count() == 1


def test_the_boundary_the_regions_and_the_bars(tab):
    tab.open(example("perceptron"))
    assert tab.locator("#plot .datum").count() == 40 and "cat" in tab.text_content("#plot-key")
    assert np.abs(tab.line(".whole") @ [-3.1, 0.9] + 2.5).max() < 0.1
    tab.open(symnet.page(net := Network([2, 3], ["softmax"], [[[1, 0], [0, 1], [-1, -1]]], False)))
    ranked = np.sort(plain_output(net, tab.line(".whole")), axis=1)
    assert "regions" in tab.text_content("#plot-title") and (ranked[:, 2] - ranked[:, 1]).max() < 0.01
    tab.open(example("sigmoid"))
    widths = tab.eval_on_selector_all(
        "#plot .column rect", "(all) => all.map((own) => own.width.baseVal.value)"
    )
    units = plain_pass(symnet.load("sigmoid"), [0.5, 0.1, -0.2])[1]
    assert widths[0] / widths[2] == pytest.approx(units[2][0] / units[1][1], rel=1e-3)


def test_stepping_brings_each_number_to_the_diagram_beside_its_equation(tab):
    tab.open(example("xor"))
    tab.type("target2.1", 0.25)
    seen = []
    tab.focus("#step-next")
    for _ in range(5 + 1 + 3 + 9):
        before = tab.on_diagram() if seen else {}
        tab.keyboard.press("Enter")
        ((key, value),) = tab.numbers("#step-line", "data-result").items()
        if key != "loss2":
            assert key not in before and tab.on_diagram()[key] == pytest.approx(value, rel=0.05)
        seen.append(key)
        assert set(tab.results()) <= set(seen)
    assert seen[:3] == ["pre1.1", "pre1.2", "unit1.1"] and seen[5:7] == ["loss2", "delta2.1"]
    assert tab.text_content("#step-place") == "18 of 18"
    tab.click("#step-back")
    assert seen[-1] not in tab.on_diagram()
    tab.click("#step-end")
    assert tab.is_hidden("#step-line") and seen[-1] in tab.on_diagram()


def test_training_follows_symnet_and_can_be_paused(tab):
    net = small(["tanh", "softmax"])
    x = np.random.default_rng(0).normal(size=(12, 2))
    y = (x[:, 0] > 0) * 1
    tab.open(symnet.page(net, "udacity", data=(x, y), rate=0.5))
    tab.click("#train-step")
    assert tab.text_content("#training-status").startswith("Step 1:")
    tab.click("#train-run")
    tab.wait_for_function("() => run.scores.length > 4")
    tab.click("#train-run")
    status = tab.text_content("#training-status")
    steps, loss = re.fullmatch(r"Step (\d+): the mean loss is (.*)\.", status).groups()
    run = symnet.train(net, x, y, loss="cross_entropy", reduction="mean", rate=0.5, steps=int(steps))
    np.testing.assert_allclose(tab.saved().weights[0], run.network.weights[0], rtol=1e-9)
    assert number(loss) == pytest.approx(run.losses[-1], rel=1e-3)
    assert tab.text_content("#training-status") == status
    assert tab.get_attribute("#curve .loss", "d").count("L") == min(int(steps), 400)


POINTS = np.random.default_rng(0).normal(size=(5, 2)), np.eye(2)[[0, 1, 1, 0, 1]]


def mean_gradient(flat):
    """Of a `small` network with tanh and linear outputs, on the `POINTS`, for the squared error."""
    (x, y), (first, second, bias, last) = POINTS, np.split(flat, [6, 12, 15])
    hidden = np.tanh(x @ first.reshape(3, 2).T + bias)
    outer = 2 * (hidden @ second.reshape(2, 3).T + last - y) / len(x)
    inner = outer @ second.reshape(2, 3) * (1 - hidden**2)
    return np.concatenate([inner.T @ x, outer.T @ hidden, inner.sum(0), outer.sum(0)], axis=None)


@functools.cache
def trainable(notation):
    return symnet.page(small(["tanh", "linear"]), notation, data=POINTS, loss="squared")


def stepped(start, steps, name, book, rate):
    stepper = Stepper(optimizer_for(name, book, rate=rate), start.copy(), None if book == "pytorch" else 12)
    for _ in range(steps):
        stepper.step(mean_gradient(stepper.point))
    return stepper.values


@pytest.mark.parametrize(
    ("notation", "book", "names"),
    [
        ("udacity", "pytorch", list(DEFAULTS)),
        ("prince", "prince", ["momentum", "nesterov", "adamw"]),
    ],
)
def test_each_optimizer_steps_as_its_book_has_it(tab, notation, book, names):
    tab.open(trainable(notation))
    tab.add_style_tag(content="main { display: none }")
    for name in names:
        tab.select_option("#optimizer", name, force=True)
        start, rate = tab.parameters(), tab.field("rate2")
        tab.train(4)
        np.testing.assert_allclose(tab.parameters(), stepped(start, 4, name, book, rate), rtol=1e-10)
        assert ("PyTorch has the same rule" in tab.text_content("#rule")) == (book == "pytorch")


def test_an_optimizer_is_shown_remembers_until_an_edit_and_stays_in_the_address(tab):
    tab.open(trainable("prince"), "#rate2=0.5")  # as before there was a choice
    assert (tab.input_value("#optimizer"), tab.field("rate2")) == ("sgd", "0.5")
    tab.select_option("#optimizer", "momentum")
    assert "𝑚←𝛽𝑚+(1−𝛽)𝑔𝜙←𝜙−𝛼𝑚This follows the conventions of Prince" in tab.text_content("#rule")
    assert tab.evaluate("fragment()") == "optimizer=momentum" and tab.field("rate2") == "0.3"
    start = tab.parameters()
    tab.train(2)
    for rate in (0.2, 0.3):
        tab.type("rate2", rate)
    tab.train(1)
    np.testing.assert_allclose(tab.parameters(), stepped(start, 3, "momentum", "prince", 0.3))
    tab.type("bias1.1", 1)
    tab.type("rate2", 0.1)
    start, address = tab.parameters(), tab.evaluate("fragment()")
    for _ in range(2):
        tab.train(2)
        np.testing.assert_allclose(tab.parameters(), stepped(start, 2, "momentum", "prince", 0.1))
        tab.open(trainable("prince"), f"#{address}")
    tab.evaluate("location.hash = 'optimizer=adam'")
    tab.wait_for_function("() => byId('optimizer').value === 'adam'")
    assert tab.field("rate2") == "0.03"
    tab.click("#reset")
    assert (tab.input_value("#optimizer"), tab.field("rate2")) == ("sgd", "0.1")


def test_divergence_is_said_and_loses_nothing(tab):
    tab.open(symnet.page(Network([1, 1], weights=[[[0.5]]], biases=[[0.25]]), data="line", rate=5))
    ends = functools.partial(tab.evaluate, "[...document.querySelectorAll('[type=range]')].map((s) => s.max)")
    before = ends()
    tab.click("#train-run")
    tab.wait_for_selector("#training-status.warning")
    assert "diverged" in tab.text_content("#training-status") and tab.text_content("#train-run") == "Run"
    assert (tab.field("weight1.1.1"), tab.field("bias1.1")) == ("0.5", "0.25")
    assert ends() == before


def test_a_saturated_loss_shows_no_logarithm_of_zero(tab):
    net = Network([1, 1], ["sigmoid"], [[[0]]], [[1]], example=[1], target=[0])
    tab.open(symnet.page(net, loss="binary_cross_entropy"))
    tab.show("backward")
    line = tab.locator("#equations .equation").first
    assert "0.7311" in line.inner_text()  # the sigmoid of 1
    tab.type("bias1.1", 50)
    assert line.locator(".side:visible").count() == 1 and line.locator(".sign").last.text_content() == "≈"
    assert number(line.locator(".result").text_content()) == 50


def test_own_points_keep_their_names_and_are_never_replaced(tab):
    made = symnet.page(Network([2, 1], ["step"]))
    tab.open(made)
    tab.select_option("#data", "own")
    assert tab.is_disabled("#train-step") and "no points yet" in tab.text_content("#training-status")
    tab.select_option("#data", "pets")
    tab.click("#data-add")
    points = tab.evaluate("state.points.inputs")
    tab.select_option("#data", "xor")
    tab.click("#data-add")
    assert "would replace" in tab.text_content("#message") and tab.evaluate("state.points.inputs") == points
    tab.select_option("#data", "own")
    tab.open(made, "#" + tab.evaluate("fragment()"))
    assert "cat" in tab.text_content("#plot-key")


def test_the_perceptron_rule_on_a_shipped_set(tab):
    net = Network([2, 1], ["step"], [[[0.1, 0.2]]], [[-0.3]], example=[1, 1])
    tab.open(symnet.page(net))
    assert tab.results() == {"pre1.1": 0, "unit1.1": 0}  # in floats, the sum is above zero
    assert tab.is_hidden("#optimizer") and tab.is_hidden("#pass-update")
    tab.select_option("#data", "or")
    trace = symnet.train(net, *symnet.dataset("or"), rule="perceptron", rate=0.1).trace
    for update in trace[:6]:
        tab.dispatch_event("#train-step", "click")
        assert [*tab.array("weight1"), *tab.array("bias1")] == [*map(float, [*update.weights, update.bias])]
    tab.click("#train-run")
    tab.wait_for_selector("#training-status:has-text('Every example is on its own side')")
    assert tab.saved().exact_bias(1, 1) == trace[-1].bias


def test_points_are_clicked_in_and_the_address_keeps_everything(tab):
    tab.open(example("xor"))
    tab.select_option("#click", "1")
    tab.mouse.click(*tab.in_plot(1.25, 0.5))
    tab.select_option("#click", "remove")
    tab.mouse.click(*tab.in_plot(0, 0))
    points = tab.evaluate("state.points")
    np.testing.assert_allclose(points["inputs"], [[0, 1], [1, 0], [1, 1], [1.25, 0.5]], atol=0.011)
    assert points["targets"] == [[1], [1], [0], [1]] and tab.locator("#plot .datum").count() == 4
    tab.switch(2, "sigmoid")
    tab.select_option("#loss", "binary_cross_entropy")
    tab.type("rate2", 0.3)
    tab.click("#train-step")
    tab.wait_for_function("() => location.hash.includes('weight1')")
    changed = tab.results(), tab.evaluate("fragment()")
    tab.open(example("xor"), "#" + tab.url.partition("#")[2])
    assert (tab.results(), tab.evaluate("fragment()")) == changed and tab.input_value("#data") == "own"
    tab.click("#reset")
    assert "#" not in tab.url and tab.results()["unit2.1"] == 1 and tab.input_value("#data") == "xor"
    tab.go_back()
    tab.wait_for_function("() => state.data === 'own'")
    assert tab.results() == changed[0]
    tab.click("#share")
    tab.wait_for_selector("#message:has-text('link')")


def test_a_broken_address_or_typed_value_is_said_and_loses_nothing(tab):
    tab.open(example("xor"), "#weight2=1,2,3")
    assert "“weight2=1,2,3”" in tab.text_content("#message") and tab.url.endswith("#weight2=1,2,3")
    tab.type("weight2.1.1", "2,5")
    for text in ("abc", "", "1e999", "1/0", "0x10", "<b>1</b>"):
        tab.type("weight2.1.1", text)
        assert f"“{text}” is no number" in tab.text_content("#message")
    tab.type("rate2", -1)
    assert "above zero" in tab.text_content("#message") and tab.field("rate2") == "0.1"
    tab.wait_for_function("() => location.hash === '#weight2=2.5,-2'")
    broken = [
        "bias1=1,x",
        "activations=softmax,relu",
        "loss=toString",
        "optimizer=toString",
        "__proto__=1",
        "points=1,2",
        "%E0",
        "rate2=0",
    ]
    for part in broken:
        tab.dispatch_event("#dismiss", "click")
        tab.evaluate("(text) => { location.hash = text; }", f"bias2=7&{part}")
        tab.wait_for_selector("#message:has-text('does not fit')")
        assert (tab.field("weight2.1.1"), tab.field("bias2.1")) == ("2.5", "0")


def test_a_wide_network_has_dots_and_still_computes_everything(tab):
    net = Network([40, 20, 10], ["tanh", "softmax"]).initialized(1)
    tab.open(symnet.page(net))
    assert "24 of the 1030" in tab.text_content("footer") and tab.locator("#plot .goal").count() == 10
    tab.type("weight1.20.40", 2)
    saved = tab.saved()
    assert saved.weights[0][19, 39] == 2 and np.array_equal(saved.weights[1], net.weights[1])
    assert_shows(tab.results(), {"unit2.10": plain_output(saved, saved.example)[9]})
    tab.show("backward")
    tab.type("target2.1", 0.5)  # which cross-entropy cannot take
    assert "add up to 1" in tab.text_content("#equations") and tab.is_disabled("#train-run")
    tab.select_option("#class", "4")
    assert "loss2" in tab.results()


def test_own_words_decimal_commas_and_the_theme(tab, tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/page.toml").write_text('steps.start = "Schritt für Schritt"')
    tab.open(symnet.page(symnet.load("shallow"), theme="dark", templates=tmp_path, decimal_comma=True))
    assert tab.text_content("#step-next") == "Schritt für Schritt" and tab.field("unit0.1") == "0,8"
    assert not re.search(r"\d\.\d", tab.inner_text("main"))
    assert tab.evaluate("getComputedStyle(byId('controls')).backgroundColor") == "rgb(27, 31, 39)"


def test_on_a_phone_nothing_is_wider_than_the_screen_and_the_sliders_stay_in_reach(tab):
    tab.set_viewport_size(PHONE)
    tab.open(example("mlp"))
    tab.select_option("#optimizer", "adamw")
    for shown in ("update", "backward"):
        tab.show(shown)
        assert tab.evaluate(
            "[document.documentElement, byId('equations')].every((e) => e.scrollWidth <= e.clientWidth)"
        )
    tab.locator("#plot").scroll_into_view_if_needed()
    assert 0 < tab.locator('[data-slider="unit0.1"]').bounding_box()["y"] < PHONE["height"]


def test_in_a_notebook_and_in_a_frame(tab, tmp_path):
    example("xor").save(tmp_path / "xor.html")
    framed = '<iframe src="xor.html" sandbox="allow-scripts" width="700" height="600"></iframe>'
    (tmp_path / "site.html").write_text(f"<meta charset=utf-8>{example('xor')._repr_html_()}{framed}")
    tab.goto((tmp_path / "site.html").as_uri())
    for frame in tab.frames[1:]:
        inside = Tab(frame, tmp_path)
        inside.type("bias2.1", 3)
        assert inside.results()["unit2.1"] == 4
        frame.dispatch_event("#reset", "click")
        assert inside.results()["unit2.1"] == 1
    assert len(tab.frames) == 3
