// What the plots have in common.

import { inputName } from "./data.js";
import { formula, html, svg } from "./dom.js";
import { depth, INPUT, partsOf, variant } from "./network.js";
import { about } from "./pointing.js";
import { page } from "./printed.js";

/**
 * @typedef {object} Plot
 * @property {string} title
 * @property {import("./axes.js").Axes} axes
 * @property {Element[]} elements
 * @property {HTMLElement[]} key
 * @property {() => void} draw
 * @property {(subject: string) => void} light
 * @property {(input: number[], target: number[]) => Point} [placeOf] of an example, in pixels
 */

/** @param {number} n */
export function seriesColour(n) {
  return `var(--series-${n % page.series})`;
}

/**
 * The unit that a plot lights: a weight has no place of its own there.
 * @param {string} subject
 */
export function unitOf(subject) {
  const { role, layer, unit } = partsOf(subject);
  return ["unit", "weight", "bias", "target"].includes(role) ? `unit${layer}.${unit}` : "";
}

/**
 * The numbers of a layer's units that the diagram shows.
 * @param {number} layer
 */
export function drawnUnits(layer) {
  const parts = page.diagram.units.flatMap(({ key }) => (key ? [partsOf(key)] : []));
  return parts.filter((own) => own.layer === layer).map((own) => own.unit);
}

/**
 * A line that is easy to point at.
 * @param {string} kind
 * @param {string} subject
 */
export function pointableLine(kind, subject) {
  const paths = [svg("path", { class: "reach" }), svg("path", { class: "line" })];
  const element = svg("g", { class: kind, ...(subject ? about(subject) : {}) }, ...paths);
  /** @param {string} d */
  const follow = (d) => {
    for (const path of paths) path.setAttribute("d", d);
  };
  return { element, follow };
}

/**
 * The symbol of an input or an output, with its name.
 * @param {string} key
 * @param {string} side
 */
export function axisLabel(key, side) {
  const { name, layer, unit } = partsOf(key);
  const text = name === INPUT ? inputName(unit - 1) : layer === depth && page.outputNames?.[unit - 1];
  return html("span", { class: `axis ${side}`, ...about(key) }, formula(variant().symbols[key]), text || "");
}

/**
 * Classes differ in shape too.
 * @param {Point} at
 * @param {number} kind a class, or −1
 * @param {number} size
 */
export function dataMark([x, y], kind, size) {
  const corners = [0, 3, 4, 5][Math.max(kind, 0) % 4];
  const style = `fill: ${kind < 0 ? "var(--edge)" : seriesColour(kind)}`;
  if (!corners) return svg("circle", { class: "datum", cx: x, cy: y, r: size, style });
  const points = Array.from({ length: corners }, (_, n) => {
    const angle = (2 * Math.PI * n) / corners;
    return `${x + 1.35 * size * Math.sin(angle)},${y - 1.35 * size * Math.cos(angle)}`;
  });
  return svg("polygon", { class: "datum", points: points.join(" "), style });
}

/**
 * @param {Element} sample drawn around (0, 0)
 * @param {Node | string} label
 */
export function keyEntry(sample, label) {
  return html("span", {}, svg("svg", { viewBox: "-10 -7 20 14" }, sample), label);
}

/** @param {string} kind */
export function lineSample(kind, style = "") {
  return svg("g", { class: kind, style }, svg("path", { class: "line", d: "M-10 0H10" }));
}
