// A slider and a field for each number, and a menu for each activation.

import { roundAbove } from "./axes.js";
import { edited, rebuildViews, refreshViews } from "./changes.js";
import { classNames, classOf, inputName, inputRanges, targetsOfClass } from "./data.js";
import { byId, fillMenu, formula, html, setText, tell, withAttributes } from "./dom.js";
import { depth, outputActivation, partsOf, RATE, state, TARGET, variant } from "./network.js";
import { largest } from "./numerics.js";
import { about } from "./pointing.js";
import { page } from "./printed.js";
import { parsed, say, typable } from "./words.js";

/** @type {View[]} */
const controls = [];

/** @param {string} key */
export function spokenName(key) {
  const { role, layer, unit, source } = partsOf(key);
  return say(`spoken.${layer ? role : "input"}`, { layer, unit, source });
}

/**
 * @param {string} key
 * @param {number} value
 */
function setNumber(key, value, isMoving = false) {
  const { name, role, place } = partsOf(key);
  state.values[name][place] = value;
  const isOfExample = role === "unit" || role === "target";
  if (role === "rate" || (isOfExample && state.data !== "none")) refreshViews(isMoving);
  else edited(() => refreshViews(isMoving));
}

/** @param {string} key */
function field(key) {
  const { name, place } = partsOf(key);
  const label = say("spoken.typed", { what: spokenName(key) });
  const input = html("input", { type: "text", autocomplete: "off", "aria-label": label, "data-field": key });
  let written = NaN;
  const refresh = () => {
    if (written !== state.values[name][place]) input.value = typable(state.values[name][place]);
    written = state.values[name][place];
  };
  input.onchange = () => {
    const [text, value, old] = [input.value.slice(0, 40), parsed(input.value), typable(written)];
    written = NaN;
    if (Number.isNaN(value)) {
      tell(say("messages.not_a_number", { text, what: spokenName(key), value: old, example: typable(0.5) }));
    } else if (name === RATE && value <= 0) {
      tell(say("messages.not_positive", { value: old }));
    } else {
      tell("");
      setNumber(key, value);
    }
    refresh();
  };
  controls.push({ rebuild() {}, refresh });
  return input;
}

/**
 * @param {string} key
 * @returns {Interval}
 */
function sliderRange(key) {
  const { name, role, layer, unit } = partsOf(key);
  if (layer === 0) return inputRanges()[unit - 1];
  if (role === "target" && page.losses[state.loss]?.needsProbabilities !== false) return [0, 1];
  const size = largest(page.start.values[name].map(Math.abs));
  const reach = roundAbove(size > 0 && size < 0.02 ? 2 * size : Math.max(3, 1.5 * size));
  return [-reach, reach];
}

/** @param {string} key */
function symbolOf(key) {
  const symbol = html("span", { class: "symbol" });
  controls.push({ rebuild: () => symbol.replaceChildren(formula(variant().symbols[key])), refresh() {} });
  return symbol;
}

/** @param {string} key */
function slider(key) {
  const { name, layer, unit, place } = partsOf(key);
  const input = html("input", { type: "range", "aria-label": spokenName(key), "data-slider": key });
  const caption = html("span", { class: "aside name" });
  let [low, high] = [0, 0];
  /** @param {Interval} range */
  const span = (range) => {
    const step = name === TARGET && state.loss === "rule" ? 1 : roundAbove((range[1] - range[0]) / 200);
    [low, high] = [Math.floor(range[0] / step) * step, Math.ceil(range[1] / step) * step];
    withAttributes(input, { min: low.toPrecision(12), max: high.toPrecision(12), step });
  };
  input.oninput = () => setNumber(key, input.valueAsNumber, true);
  controls.push({
    rebuild() {
      span(sliderRange(key));
      setText(caption, layer ? "" : inputName(unit - 1));
    },
    refresh() {
      const value = state.values[name][place];
      if (value < low || value > high) span([Math.min(low, 1.5 * value), Math.max(high, 1.5 * value)]);
      if (input.valueAsNumber !== value) input.value = String(value);
    },
  });
  return html("div", { class: "slider", ...about(key) }, caption, symbolOf(key), input, field(key));
}

/** @param {number} layer */
function activationMenu(layer) {
  const group = page.groups.filter((own) => own.layers.includes(layer))[0];
  const menu = html("select", { "aria-label": say("spoken.activation", { layer }), "data-layer": layer });
  if (group.layers.length > 1) menu.title = say("controls.shared");
  fillMenu(
    menu,
    group.options.map((own) => [own, page.activations[own].label]),
    0,
  );
  menu.onchange = () => {
    for (const own of group.layers) state.activations[own - 1] = Number(menu.value);
    if (!(state.loss in outputActivation().variants)) [state.loss] = Object.keys(outputActivation().variants);
    edited(rebuildViews);
  };
  const rebuild = () => {
    menu.value = String(state.activations[layer - 1]);
  };
  controls.push({ rebuild, refresh() {} });
  return menu;
}

/** With several outputs, a class sets all targets at once. */
function classMenu() {
  const menu = html("select", { "aria-label": say("controls.target_class"), id: "class" });
  menu.onchange = () => {
    state.values[TARGET].set(targetsOfClass(Number(menu.value)));
    setNumber(`${TARGET}.1`, state.values[TARGET][0]);
  };
  controls.push({
    rebuild() {
      fillMenu(menu, [...classNames().entries(), [-1, say("controls.mixed_class")]], -1);
      menu.options[menu.length - 1].disabled = true;
    },
    refresh() {
      menu.value = String(classOf(state.values[TARGET]));
    },
  });
  return menu;
}

/**
 * @param {string} title
 * @param {string[]} keys
 * @param {HTMLElement[]} menu
 */
function sliderGroup(title, keys, ...menu) {
  const rows = keys.map(slider);
  keys.forEach((key, n) => {
    const { role, unit } = partsOf(key);
    rows[n].classList.toggle("next-unit", n > 0 && role === "bias" && unit !== partsOf(keys[n - 1]).unit);
  });
  return html(
    "div",
    { class: "group" },
    html("div", { class: "bar" }, html("h2", {}, title), ...menu),
    ...rows,
  );
}

/** @param {number} layer */
function layerTitle(layer) {
  if (layer === depth) return say("controls.output");
  return depth === 2 ? say("controls.hidden") : say("controls.numbered", { n: layer });
}

/** @returns {View} */
export function controlsView() {
  const { inputs, targets, parameters } = page.sliders;
  const layers = page.sizes.slice(1).map((_, k) => {
    const keys = parameters.filter((key) => partsOf(key).layer === k + 1);
    return sliderGroup(layerTitle(k + 1), keys, activationMenu(k + 1));
  });
  byId("controls").append(
    sliderGroup(say("controls.inputs", { n: inputs.length }), inputs),
    ...layers,
    sliderGroup(
      say("controls.targets", { n: targets.length }),
      targets,
      ...(targets.length > 1 ? [classMenu()] : []),
    ),
  );
  byId("rate").append(symbolOf(RATE), field(RATE));
  return {
    rebuild() {
      for (const control of controls) control.rebuild();
    },
    refresh() {
      for (const control of controls) control.refresh();
    },
  };
}
