// With one input: the network's function, and each unit's part of it.

import { Axes, rangeFor } from "./axes.js";
import { inputRanges } from "./data.js";
import { formula, svg, withAttributes } from "./dom.js";
import {
  axisLabel,
  dataMark,
  drawnUnits,
  keyEntry,
  lineSample,
  pointableLine,
  seriesColour,
  unitOf,
} from "./marks.js";
import {
  dataSet,
  depth,
  evaluator,
  INPUT,
  kernels,
  parameterCount,
  partsOf,
  shown,
  state,
  variant,
  workspace,
} from "./network.js";
import { about } from "./pointing.js";
import { arithmetic, page } from "./printed.js";
import { say } from "./words.js";

const alongTheAxis = workspace();

/** @type {Interval | undefined} */
let heights;

/**
 * @param {HTMLElement} host
 * @returns {import("./marks.js").Plot}
 */
export function functionPlot(host) {
  const axes = new Axes(host, [3.8, 2.9]);
  [axes.across] = inputRanges();
  const samples = parameterCount > 1000 ? 120 : 240;
  const xs = Array.from({ length: samples + 1 }, (_, n) => axes.at((axes.width * n) / samples, 0)[0]);
  const [outputs, isSingle] = [drawnUnits(depth), page.sizes[depth] === 1];
  /** @type {(kind: string, subject: string, name: string, unit: number) => any} */
  const curve = (kind, subject, name, unit) => ({
    ...pointableLine(kind, subject),
    name,
    unit,
    ys: xs.map(() => 0),
  });
  const parts = (isSingle && depth > 1 ? drawnUnits(depth - 1) : []).map((unit) =>
    curve("part", `unit${depth - 1}.${unit}`, `Δweight${depth}`, unit),
  );
  const wholes = outputs.map((unit) => curve("whole", `unit${depth}.${unit}`, variant().output, unit));
  const colours = outputs.map((unit) => `--tone: ${isSingle ? "var(--text)" : seriesColour(unit - 1)}`);
  for (const [n, whole] of wholes.entries()) withAttributes(whole.element, { style: colours[n] });
  const probe = curve("probe", "", "", 0); // a lit unit that has no curve of its own
  const [scales, data, inside] = [axes.group(), svg("g"), axes.window()];
  const [zero, rule] = [svg("path", { class: "zero" }), svg("path", { class: "rule" })];
  const dots = outputs.map(() => svg("circle", { class: "dot", r: 0.32 * axes.em }));
  const marker = svg("g", { class: "marker", ...about(`${INPUT}.1`) }, rule, ...dots);
  inside.append(zero, data, ...[...parts, ...wholes, probe].map((own) => own.element), marker);
  const { inputs = [], targets = [] } = dataSet() ?? {};

  function drawScales() {
    scales.replaceChildren(...axes.scales());
    zero.setAttribute("d", `M0 ${axes.y(0)}H${axes.width}`);
    const marks = inputs.flatMap(([x], n) =>
      outputs.map((unit) =>
        dataMark([axes.x(x), axes.y(targets[n][unit - 1])], isSingle ? -1 : unit - 1, 0.26 * axes.em),
      ),
    );
    data.replaceChildren(...marks);
  }

  function draw() {
    const curves = [...parts, ...wholes, ...(probe.name ? [probe] : [])];
    const [evaluate, activations] = [evaluator(alongTheAxis), kernels()];
    xs.forEach((x, n) => {
      const values = evaluate([x]);
      if (parts.length) arithmetic.parts(values, activations);
      for (const own of curves) own.ys[n] = values[own.name][own.unit - 1];
    });
    if (!state.dragging || !heights) {
      heights = rangeFor([...[...parts, ...wholes].flatMap((own) => own.ys), ...targets.flat()], heights);
    }
    if (axes.up !== heights) {
      axes.up = heights;
      drawScales();
    }
    for (const own of curves) own.follow(axes.path(xs, own.ys));
    const x = axes.x(shown[INPUT][0]);
    rule.setAttribute("d", `M${x} 0V${axes.height}`);
    for (const [n, dot] of dots.entries()) {
      withAttributes(dot, { cx: x, cy: axes.y(shown[variant().output][outputs[n] - 1] || 0) });
    }
  }

  /** @param {string} subject */
  function light(subject) {
    const { role, layer, source } = partsOf(subject);
    const isOfPart = role === "weight" && layer === depth && parts.length;
    const unit = isOfPart ? `unit${depth - 1}.${source}` : unitOf(subject);
    const own = [...parts, ...wholes].find(({ element }) => element.getAttribute("data-about") === unit);
    const isProbed = unit && !own && layer > 0;
    Object.assign(probe, { name: isProbed ? partsOf(unit).name : "", unit: partsOf(unit).unit });
    probe.follow("");
    if (isProbed) draw();
    (isProbed ? probe : own)?.element.classList.add("lit");
  }

  const names = outputs.map((unit) => formula(variant().symbols[`unit${depth}.${unit}`]));
  return {
    title: say("panels.function"),
    axes,
    elements: [
      svg("svg", {}, scales, inside),
      axisLabel(`${INPUT}.1`, "across"),
      ...(isSingle ? [axisLabel(`unit${depth}.1`, "up")] : []),
    ],
    key: [
      ...names.map((name, n) => keyEntry(lineSample("whole", colours[n]), name)),
      ...(parts.length ? [keyEntry(lineSample("part"), say("plot.part"))] : []),
    ],
    draw,
    light,
    placeOf: ([x], [y]) => [axes.x(x), axes.y(y)],
  };
}
