// A bar for each output, beside its target; and if there is room, for each unit that feeds them.

import { Axes, rangeFor } from "./axes.js";
import { formula, html, setText, svg, withAttributes } from "./dom.js";
import { drawnUnits, keyEntry, lineSample, unitOf } from "./marks.js";
import { depth, partsOf, shown, state, TARGET, variant } from "./network.js";
import { about } from "./pointing.js";
import { page } from "./printed.js";
import { numeral, say } from "./words.js";

/** @type {Interval | undefined} */
let lengths;

/**
 * @param {HTMLElement} host
 * @returns {import("./marks.js").Plot}
 */
export function barPlot(host) {
  const names = page.outputNames ?? (page.sizes[depth] > 1 ? page.classNames : null);
  const axes = new Axes(host, [names ? 7.5 : 2.8, 1.8]);
  const all = Array.from({ length: page.sizes[depth] }, (_, n) => n + 1);
  const outputs = all.map((unit) => `unit${depth}.${unit}`).filter((key) => key in variant().symbols);
  const hidden =
    depth > 1 && all.length <= 3 ? drawnUnits(depth - 1).map((unit) => `unit${depth - 1}.${unit}`) : [];
  const units = [...outputs, ...hidden];
  const pitch = axes.height / (units.length + Number(depth > 1)); // the last row is for a lit unit of another layer
  const thickness = Math.min(0.66 * pitch, 2.6 * axes.em);
  const [scales, inside, zero] = [axes.group(), axes.window(), svg("path", { class: "zero" })];
  const rows = [...units, ""].map((key, n) => {
    const [y, isOutput, { name, place }] = [(n + 0.5) * pitch, n < outputs.length, partsOf(key)];
    const [bar, target] = [
      svg("rect", { y: y - thickness / 2, height: thickness }),
      svg("path", { class: "line" }),
    ];
    const [number, subject] = [svg("text", { y: y + 0.28 * axes.em }), key ? about(key) : {}];
    const group = svg("g", { class: `column ${isOutput ? "" : "hidden"}`, ...subject }, bar, number);
    if (isOutput) group.append(svg("g", { class: "goal" }, target));
    const label = html("span", { class: "axis row", ...subject });
    label.style.cssText = `top: ${axes.top + y}px; width: ${axes.left - 6}px`;
    const symbol = variant().symbols[key];
    label.append(html("span", {}, (isOutput && names?.[place]) || ""), symbol ? formula(symbol) : "");
    return { y, bar, target, number, group, label, name: isOutput ? variant().output : name, place };
  });
  const probe = rows[units.length];
  inside.append(zero, ...rows.map((row) => row.group));

  function draw() {
    const values = rows.slice(0, -1).map((row) => shown[row.name][row.place]);
    if (!state.dragging || !lengths) lengths = rangeFor([...values, ...shown[TARGET]], lengths);
    if (axes.across !== lengths) {
      axes.across = lengths;
      scales.replaceChildren(...axes.scales({ up: false }));
      zero.setAttribute("d", `M${axes.x(0)} 0V${axes.height}`);
    }
    for (const row of rows) {
      const value = row.name ? shown[row.name][row.place] : 0;
      const [start, end] = [axes.x(0), Math.max(0, Math.min(axes.width, axes.x(value || 0)))];
      withAttributes(row.bar, { x: Math.min(start, end), width: Math.abs(end - start) });
      const [tip, isFull] = [Math.max(start, end), Math.max(start, end) > axes.width - 4.5 * axes.em];
      withAttributes(row.number, { x: tip + (isFull ? -8 : 8), "text-anchor": isFull ? "end" : "start" });
      setText(row.number, row.name ? numeral(value) : "");
      const goal = `M${axes.x(shown[TARGET][row.place] ?? 0)} ${row.y - 0.65 * thickness}v${1.3 * thickness}`;
      withAttributes(row.target, { d: goal });
    }
  }

  /** @param {string} subject */
  function light(subject) {
    const unit = unitOf(subject);
    const { name, layer, place } = partsOf(unit);
    const isProbed = unit && layer < depth && !units.includes(unit) && unit in variant().symbols;
    Object.assign(probe, { name: isProbed ? name : "", place });
    probe.label.replaceChildren(isProbed ? formula(variant().symbols[unit]) : "");
    draw();
    const lit = isProbed ? probe : rows.find((row) => row.group.getAttribute("data-about") === unit);
    lit?.group.classList.add("lit");
  }

  return {
    title: say("panels.bars"),
    axes,
    elements: [svg("svg", {}, scales, inside), ...rows.map((row) => row.label)],
    key: [keyEntry(lineSample("goal"), say("plot.target"))],
    draw,
    light,
  };
}
