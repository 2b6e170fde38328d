// The diagram: lines and circles in SVG, under labels in MathML.

import { spokenName } from "./controls.js";
import { byId, formula, html, reveal, setText, svg, withAttributes } from "./dom.js";
import { awaited, depth, hasGradient, partsOf, shown, state, variant } from "./network.js";
import { largest } from "./numerics.js";
import { about } from "./pointing.js";
import { page } from "./printed.js";
import { say, shortNumeral } from "./words.js";

/** @type {(() => void)[]} */
let painters = [];
let largestOnEdges = 1;

function showsGradients() {
  return state.pass === "backward" && hasGradient();
}

/** @param {string} key */
function numberAt(key) {
  const { name, place } = partsOf(key);
  return () => shown[name][place];
}

/**
 * @param {Point} at
 * @param {HTMLElement} label
 */
function placed([x, y], label) {
  label.classList.add("label");
  label.style.left = `${(100 * x) / page.diagram.size[0]}%`;
  label.style.top = `${(100 * y) / page.diagram.size[1]}%`;
  return label;
}

/**
 * A number that follows the sliders.
 * @param {string} key
 * @param {Record<string, string>} attributes
 */
function liveNumber(key, attributes) {
  const [label, read] = [html("span", { ...attributes, "data-value": key }), numberAt(key)];
  painters.push(() => setText(label, shortNumeral(read())));
  return label;
}

/**
 * @param {Wire} wire
 * @param {Set<string>} later
 */
function drawWire(wire, later) {
  const key = showsGradients() ? `d${wire.key}` : wire.key;
  const [[x0, y0], [x1, y1]] = showsGradients() ? [wire.to, wire.from] : [wire.from, wire.to];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const [dx, dy] = [(x1 - x0) / length, (y1 - y0) / length];
  const [line, head] = [svg("path", { class: "line" }), svg("path", { class: "head" })];
  const reach = svg("path", { class: "reach", d: `M${x0} ${y0}L${x1} ${y1}` });
  const group = svg("g", { class: "wire", ...about(wire.key) }, reach, line, head);
  const [read, isKnown] = [numberAt(key), !later.has(key)];
  group.classList.toggle("awaited", !isKnown);
  painters.push(() => {
    const width = 0.4 + (isKnown ? 1.7 * Math.abs(read() / largestOnEdges) || 0 : 0);
    const size = 3.2 + 2 * width;
    const [x, y, wide] = [x1 - size * dx, y1 - size * dy, 0.33 * size];
    withAttributes(line, { d: `M${x0} ${y0}L${x + 0.3 * dx} ${y + 0.3 * dy}`, "stroke-width": width });
    withAttributes(head, {
      d: `M${x1} ${y1}L${x + wide * dy} ${y - wide * dx}L${x - wide * dy} ${y + wide * dx}Z`,
    });
    withAttributes(group, { "data-sign": isKnown ? Math.sign(read()) : 0 });
  });
  if (!isKnown) return { shape: group, labels: [] };
  const attributes = { class: `on-wire ${wire.labelled ? "" : "when-lit"}`, ...about(wire.key) };
  const label =
    state.form === "symbols" ? formula(variant().symbols[wire.key], attributes) : liveNumber(key, attributes);
  return { shape: group, labels: [placed(wire.label, label)] };
}

/**
 * @param {Unit} unit
 * @param {Set<string>} later
 */
function drawUnit({ key, role, at: [x, y], radius, label }, later) {
  const circle = svg("circle", { cx: x, cy: y, r: radius });
  const shape = svg("g", { class: `unit ${role}` }, ...(role === "dots" ? [] : [circle]));
  if (key === null) return { shape, labels: [placed([x, y], formula(label))] };
  withAttributes(shape, { ...about(key), tabindex: 0, role: "img", "aria-label": spokenName(key) });
  const { layer, unit } = partsOf(key);
  const [valueKey, errorKey] = [
    layer === depth ? `${variant().output}.${unit}` : key,
    `delta${layer}.${unit}`,
  ];
  const showsValue = state.form !== "symbols" && !later.has(valueKey);
  const labels = [placed([x, showsValue || layer ? y - 6 : y], formula(variant().symbols[key]))];
  if (showsValue) {
    labels.push(placed([x, y + 7.5], liveNumber(valueKey, { class: "in-unit" })));
  } else if (layer) {
    const { glyph } = page.activations[state.activations[layer - 1]];
    shape.append(svg("path", { class: "glyph", d: glyph, transform: `translate(${x} ${y + 6.5})` }));
  }
  const sumKey = `pre${layer}.${unit}`;
  const isHalfway = state.step >= 0 && !showsValue && layer && hasLine(sumKey) && !later.has(sumKey);
  const hasError = showsGradients() && state.form !== "symbols" && layer && !later.has(errorKey);
  if (isHalfway || hasError) {
    const badge = liveNumber(hasError ? errorKey : sumKey, { class: "badge", ...about(key) });
    labels.push(placed([x, y + radius + 2], badge));
  }
  return { shape, labels };
}

/** @param {string} key */
function hasLine(key) {
  return variant().forward.some((line) => line !== null && page.lines[line][0] === key);
}

/** @param {Event} event */
function revealSlider({ target }) {
  const subject = target instanceof Element && target.closest("[data-about]")?.getAttribute("data-about");
  const slider = byId("controls").querySelector(`[data-about="${subject}"]`);
  if (slider) reveal(byId("controls"), slider);
}

/** @returns {View} */
export function diagramView() {
  const { size, description, units, wires, texts } = page.diagram;
  byId("diagram-room").style.cssText = `--width: ${size[0]}; --height: ${size[1]}`;
  byId("enlarge").onclick = () => {
    setText(
      byId("enlarge"),
      say(document.body.classList.toggle("enlarged") ? "diagram.shrink" : "diagram.enlarge"),
    );
  };
  byId("diagram").onclick = revealSlider;
  /** @type {(() => number)[]} */
  let onEdges = [];
  return {
    rebuild() {
      painters = [];
      const later = awaited();
      const parts = [
        ...wires.map((own) => drawWire(own, later)),
        ...units.map((own) => drawUnit(own, later)),
      ];
      const attributes = { viewBox: `0 0 ${size.join(" ")}`, role: "group", "aria-label": description };
      byId("diagram").replaceChildren(
        svg("svg", attributes, ...parts.map((part) => part.shape)),
        ...parts.flatMap((part) => part.labels),
        ...texts.map((text) => placed(text.at, formula(text.label, { class: "caption" }))),
      );
      onEdges = wires.map((wire) => numberAt(showsGradients() ? `d${wire.key}` : wire.key));
      const shows = showsGradients() ? "gradients" : "values";
      setText(byId("diagram-key"), say(`diagram.${state.form === "symbols" ? "symbols" : shows}`));
    },
    refresh() {
      largestOnEdges = largest(onEdges.map((read) => Math.abs(read())));
      for (const paint of painters) paint();
    },
  };
}
