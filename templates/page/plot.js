// The plot that suits the network, and what a click in it does.

import { roundAbove } from "./axes.js";
import { barPlot } from "./bars.js";
import { edited, refreshViews } from "./changes.js";
import { addPoint, classNames, classOf, removePoints, targetsOfClass } from "./data.js";
import { byId, fillMenu, menuById, setText } from "./dom.js";
import { functionPlot } from "./function.js";
import { dataSet, depth, INPUT, state, TARGET } from "./network.js";
import { planePlot } from "./plane.js";
import { light, onLight } from "./pointing.js";
import { page } from "./printed.js";
import { say } from "./words.js";

/** @type {import("./marks.js").Plot} */
let plot;

/**
 * Regions are for outputs that stand for classes.
 * @param {HTMLElement} host
 */
function suitablePlot(host) {
  if (page.sizes[0] === 1) return functionPlot(host);
  const targets = dataSet()?.targets ?? [page.start.values[TARGET]];
  const hasRegions = page.sizes[depth] === 1 || targets.every((row) => classOf(row) >= 0);
  return page.sizes[0] === 2 && hasRegions ? planePlot(host) : barPlot(host);
}

/** @returns {[string, string][]} */
function clickOptions() {
  /** @type {[string, string][]} */
  const classes = classNames().map((name, n) => [String(n), say("plot.add_class", { name })]);
  /** @type {[string, string][]} */
  const heights = page.sizes[depth] === 1 ? [["add", say("plot.add")]] : [];
  return [
    ["move", say("plot.move")],
    ...(page.sizes[0] === 2 ? classes : heights),
    ["remove", say("plot.remove")],
  ];
}

/**
 * In pixels of the axes, and in round values. Nothing outside the box.
 * @param {MouseEvent} event
 */
function pointed(event) {
  const [{ axes }, corner] = [plot, byId("plot").getBoundingClientRect()];
  const [x, y] = [event.clientX - corner.left - axes.left, event.clientY - corner.top - axes.top];
  if (!plot.placeOf || x < 0 || y < 0 || x > axes.width || y > axes.height) return undefined;
  const steps = [axes.across, axes.up].map(([low, high]) => roundAbove((high - low) / 400));
  const values = axes
    .at(x, y)
    .map((value, n) => Number((Math.round(value / steps[n]) * steps[n]).toPrecision(12)));
  return { x, y, values, input: values.slice(0, page.sizes[0]) };
}

/**
 * The example under the pointer, or −1.
 * @param {{x: number, y: number}} pointer
 */
function exampleAt({ x, y }) {
  const { inputs = [], targets = [] } = dataSet() ?? {};
  const distances = inputs.map((input, n) => {
    const [u, v] = plot.placeOf?.(input, targets[n]) ?? [NaN, NaN];
    return Math.hypot(u - x, v - y);
  });
  return distances.indexOf(Math.min(plot.axes.em, ...distances));
}

/**
 * A click on an example takes its target too.
 * @param {MouseEvent} event
 */
function moveInput(event) {
  const [pointer, data] = [pointed(event), dataSet()];
  if (!pointer) return;
  const n = event.type === "click" ? exampleAt(pointer) : -1;
  state.values[INPUT].set(data?.inputs[n] ?? pointer.input);
  if (data && n >= 0) state.values[TARGET].set(data.targets[n]);
  if (data) refreshViews();
  else edited(refreshViews);
}

/** @param {MouseEvent} event */
function clicked(event) {
  const [pointer, tool] = [pointed(event), menuById("click").value];
  if (!pointer) return;
  if (tool === "move") moveInput(event);
  else if (tool === "add") addPoint(pointer.input, [pointer.values[1]]);
  else if (tool !== "remove") addPoint(pointer.input, targetsOfClass(Number(tool)));
  else if (exampleAt(pointer) >= 0) removePoints(exampleAt(pointer), 1);
}

/** @returns {View} */
export function plotView() {
  const [host, menu] = [byId("plot"), menuById("click")];
  const rebuild = () => {
    plot = suitablePlot(host);
    host.replaceChildren(...plot.elements);
    byId("plot-key").replaceChildren(...plot.key);
    setText(byId("plot-title"), plot.title);
    byId("click-label").hidden = !plot.placeOf;
    fillMenu(menu, clickOptions(), menu.value || "move");
  };
  host.onclick = clicked;
  host.onpointermove = (event) => {
    if (event.buttons === 1 && menu.value === "move") moveInput(event);
  };
  onLight.push((subject) => plot.light(subject));
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      rebuild();
      plot.draw();
      light();
    }),
  ).observe(host);
  return { rebuild, refresh: () => plot.draw() };
}
