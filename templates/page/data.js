// The examples that are plotted and trained on, and the student's changes to them.

import { edited, rebuildViews, refreshViews } from "./changes.js";
import { byId, fillMenu, menuById, tell } from "./dom.js";
import { dataSet, depth, INPUT, state, TARGET } from "./network.js";
import { largest } from "./numerics.js";
import { page } from "./printed.js";
import { say } from "./words.js";

export const MOST_POINTS = 1200;

/** @type {Interval[]} */
let ranges = page.ranges;
let nextExample = 0;

/** @returns {Examples} without data, the one that is shown */
export function trainingExamples() {
  const found = dataSet();
  if (found?.inputs.length) return found;
  return { inputs: [[...state.values[INPUT]]], targets: [[...state.values[TARGET]]] };
}

/** What the plot and the inputs' sliders span. */
export function inputRanges() {
  return ranges;
}

/** Around the data. While points are clicked in, the plot stays as it is. */
export function fitRanges() {
  const rows = dataSet()?.inputs ?? [];
  ranges = page.ranges.map(([low, high], j) => {
    const column = rows.map((row) => row[j]);
    const [least, most] = [-largest(column.map((value) => -value)), largest(column)];
    if (!rows.length || (state.data === "own" && least >= low && most <= high)) return [low, high];
    const margin = (most - least) * (rows.length > 8 ? 0.12 : 0.5) || 1;
    return [least - margin, most + margin];
  });
}

/** @param {number} j */
export function inputName(j) {
  return (dataSet()?.inputNames ?? page.inputNames)?.[j] ?? "";
}

export function classNames() {
  const names = dataSet()?.classNames ?? page.classNames;
  return Array.from(
    { length: Math.max(2, page.sizes[depth]) },
    (_, n) => names?.[n] ?? say("plot.class", { n }),
  );
}

/**
 * −1 if the targets are no class.
 * @param {ArrayLike<number>} targets
 */
export function classOf(targets) {
  const row = Array.from(targets);
  if (row.some((target) => target !== 0 && target !== 1)) return -1;
  if (row.length === 1) return row[0];
  return row.indexOf(1) === row.lastIndexOf(1) ? row.indexOf(1) : -1;
}

/** @param {number} n */
export function targetsOfClass(n) {
  return page.sizes[depth] === 1 ? [n] : Array.from({ length: page.sizes[depth] }, (_, i) => Number(i === n));
}

/** A set that is changed becomes the student's own, unless that would replace points of theirs. */
function ownPoints() {
  if (state.data !== "own" && state.data !== "none" && state.points.inputs.length) {
    tell(say("messages.has_points"));
    return undefined;
  }
  if (state.data !== "own") {
    const { inputs = [], targets = [], inputNames = null, classNames = null } = dataSet() ?? {};
    const kept =
      state.data === "none" ? {} : { inputs: [...inputs], targets: [...targets], inputNames, classNames };
    Object.assign(state.points, kept);
  }
  state.data = "own";
  return state.points;
}

/**
 * @param {number[]} input
 * @param {number[]} target
 */
export function addPoint(input, target) {
  const points = ownPoints();
  if (!points) return;
  if (points.inputs.length < MOST_POINTS) {
    points.inputs.push(input);
    points.targets.push(target);
  } else {
    tell(say("messages.too_many_points", { n: MOST_POINTS }));
  }
  edited(rebuildViews);
}

/**
 * @param {number} first
 * @param {number} count
 */
export function removePoints(first, count) {
  const points = ownPoints();
  if (!points) return;
  for (const rows of [points.inputs, points.targets]) rows.splice(first, count);
  edited(rebuildViews);
}

/** @param {number} n */
export function showExample(n) {
  const { inputs, targets } = trainingExamples();
  state.values[INPUT].set(inputs[n % inputs.length]);
  state.values[TARGET].set(targets[n % inputs.length]);
}

/** @returns {View} */
export function dataView() {
  const menu = menuById("data");
  menu.onchange = () => {
    state.data = menu.value;
    fitRanges();
    showExample(0);
    edited(rebuildViews);
  };
  byId("data-add").onclick = () => addPoint([...state.values[INPUT]], [...state.values[TARGET]]);
  byId("data-clear").onclick = () => removePoints(0, MOST_POINTS);
  byId("data-next").onclick = () => {
    showExample(++nextExample);
    refreshViews();
  };
  return {
    rebuild() {
      const sets = [{ name: "none", label: say("data.none") }, ...page.dataSets, state.points];
      fillMenu(
        menu,
        sets.map((own) => [own.name, own.label]),
        state.data,
      );
      byId("data-next").hidden = !dataSet()?.inputs.length;
      byId("data-clear").hidden = state.data !== "own" || !state.points.inputs.length;
    },
    refresh() {},
  };
}
