// With two inputs: the class of each point of the plane, and the boundaries between classes.

import { Axes } from "./axes.js";
import { classNames, classOf, inputRanges } from "./data.js";
import { html, svg, withAttributes } from "./dom.js";
import { axisLabel, dataMark, drawnUnits, keyEntry, lineSample, pointableLine, unitOf } from "./marks.js";
import {
  dataSet,
  depth,
  evaluator,
  INPUT,
  parameterCount,
  partsOf,
  shown,
  variant,
  workspace,
} from "./network.js";
import { largest } from "./numerics.js";
import { about } from "./pointing.js";
import { page } from "./printed.js";
import { say } from "./words.js";

const overThePlane = workspace();
const CELLS = Math.max(14, Math.min(64, Math.round(Math.sqrt(150000 / parameterCount)))); // along each side

/**
 * A path along which the kind of a point changes. Each crossing of a cell's side is found by halving.
 * @param {Axes} axes
 * @param {ArrayLike<number>} kinds at the corners of the cells
 * @param {(x: number, y: number) => number} kindAt in cells
 */
function border(axes, kinds, kindAt) {
  /** @type {Map<number, Point>} */
  const crossings = new Map();
  /** @type {(x: number, y: number, dx: number, dy: number) => Point[]} */
  const crossing = (x, y, dx, dy) => {
    const corner = y * (CELLS + 1) + x;
    if (kinds[corner] === kinds[corner + dx + dy * (CELLS + 1)]) return [];
    let found = crossings.get(2 * corner + dy);
    if (!found) {
      let share = 0.5;
      for (let step = 0.25; step > 0.01; step /= 2) {
        share += kindAt(x + share * dx, y + share * dy) === kinds[corner] ? step : -step;
      }
      found = [((x + share * dx) * axes.width) / CELLS, ((y + share * dy) * axes.height) / CELLS];
      crossings.set(2 * corner + dy, found);
    }
    return [found];
  };
  let text = "";
  for (let y = 0; y < CELLS; y++) {
    for (let x = 0, corner = y * (CELLS + 1); x < CELLS; x++, corner++) {
      const [kind, below] = [kinds[corner], corner + CELLS + 1];
      if (kind === kinds[corner + 1] && kind === kinds[below] && kind === kinds[below + 1]) continue;
      const ends = [
        crossing(x, y, 1, 0),
        crossing(x, y, 0, 1),
        crossing(x + 1, y, 0, 1),
        crossing(x, y + 1, 1, 0),
      ];
      const points = ends.flat().map(([u, v]) => `${u.toFixed(1)} ${v.toFixed(1)}`);
      text += `M${points[0]}L${points[1]}`;
      if (points.length > 2) text += `M${points.at(-2)}L${points.at(-1)}`;
    }
  }
  return text;
}

/** The red, green and blue of each of the theme's series. */
function seriesChannels() {
  const style = getComputedStyle(document.documentElement);
  return Array.from({ length: page.series }, (_, n) => {
    const colour = style.getPropertyValue(`--series-${n}`).trim();
    return [1, 3, 5].map((at) => Number.parseInt(colour.slice(at, at + 2), 16));
  });
}

/**
 * @param {HTMLElement} host
 * @returns {import("./marks.js").Plot}
 */
export function planePlot(host) {
  const axes = new Axes(host, [3.8, 2.9]);
  [axes.across, axes.up] = inputRanges();
  const { inputs = [], targets = [] } = dataSet() ?? {};
  const [isSingle, output, channels] = [page.sizes[depth] === 1, variant().output, seriesChannels()];
  // A single output is high or low beside the middle of its targets, which are 0 and 1 unless the data differ.
  const hasClasses = targets.every((row) => classOf(row) >= 0);
  const high = hasClasses ? 1 : largest(targets.flat());
  const low = hasClasses ? 0 : -largest(targets.flat().map((target) => -target));
  const [middle, reach] = [(low + high) / 2, (high - low) / 2 || 1];

  /** @param {ArrayLike<number>} outputs */
  function kindOf(outputs) {
    if (isSingle) return Number(outputs[0] > middle);
    let best = 0;
    for (let n = 1; n < outputs.length; n++) if (outputs[n] > outputs[best]) best = n;
    return best;
  }

  /**
   * From 0 on a boundary to 1.
   * @param {Float64Array} outputs
   * @param {number} kind
   */
  function certainty(outputs, kind) {
    if (isSingle) return Math.min(1, Math.abs(outputs[0] - middle) / reach);
    let second = -Infinity;
    for (let n = 0; n < outputs.length; n++) if (n !== kind) second = Math.max(second, outputs[n]);
    return Math.min(1, outputs[kind] - second);
  }

  const canvas = html("canvas", { width: CELLS + 1, height: CELLS + 1 });
  const [cellWidth, cellHeight] = [axes.width / CELLS, axes.height / CELLS];
  canvas.style.cssText = `left: ${-cellWidth / 2}px; top: ${-cellHeight / 2}px;
    width: ${axes.width + cellWidth}px; height: ${axes.height + cellHeight}px`;
  const field = html("div", { class: "field" }, canvas);
  field.style.cssText = `left: ${axes.left}px; top: ${axes.top}px; width: ${axes.width}px; height: ${axes.height}px`;
  const image = new ImageData(CELLS + 1, CELLS + 1);
  /** @type {(kind: string, subject: string) => any} */
  const line = (kind, subject) => ({
    ...pointableLine(kind, subject),
    ...partsOf(subject.replace("unit", "pre")),
    kinds: new Uint16Array((CELLS + 1) ** 2),
  });
  const boundary = line("whole", `unit${depth}.1`);
  if (!isSingle) boundary.element.removeAttribute("data-about");
  const switches = (depth > 1 ? drawnUnits(1) : []).map((unit) => line("hinge", `unit1.${unit}`));
  const probe = line("probe", ""); // a lit unit that has no line of its own
  const size = (inputs.length > 8 ? 0.25 : 0.4) * axes.em;
  const marker = svg("circle", { class: "ring", r: size + 0.3 * axes.em });
  const [scales, inside] = [axes.group(), axes.window()];
  scales.append(...axes.scales());
  inside.append(
    ...[...switches, boundary, probe].map((own) => own.element),
    ...inputs.map(([x, y], n) => dataMark([axes.x(x), axes.y(y)], kindOf(targets[n]), size)),
    svg("g", { class: "marker", ...about(`${INPUT}.1`) }, marker),
  );

  function draw() {
    const [evaluate, point] = [evaluator(overThePlane), new Float64Array(2)];
    const [[left, right], [bottom, top]] = [axes.across, axes.up];
    /** @type {(x: number, y: number) => Values} */
    const valuesAt = (x, y) => {
      point[0] = left + (x / CELLS) * (right - left);
      point[1] = top - (y / CELLS) * (top - bottom);
      return evaluate(point);
    };
    const lines = probe.name ? [...switches, probe] : switches;
    const [outputs, sums] = [overThePlane[output], lines.map((own) => overThePlane[own.name])];
    /** @param {number} n */
    const sideOf = (n) =>
      lines[n].layer === depth
        ? Number(kindOf(outputs) === lines[n].place)
        : Number(sums[n][lines[n].place] > 0);
    for (let corner = 0; corner < boundary.kinds.length; corner++) {
      valuesAt(corner % (CELLS + 1), Math.floor(corner / (CELLS + 1)));
      const kind = kindOf(outputs);
      boundary.kinds[corner] = kind;
      for (let n = 0; n < lines.length; n++) lines[n].kinds[corner] = sideOf(n);
      for (let n = 0; n < 3; n++) image.data[4 * corner + n] = channels[kind % page.series][n];
      image.data[4 * corner + 3] = 30 + 45 * certainty(outputs, kind);
    }
    canvas.getContext("2d")?.putImageData(image, 0, 0);
    boundary.follow(border(axes, boundary.kinds, (x, y) => kindOf(valuesAt(x, y)[output])));
    for (const [n, own] of lines.entries()) {
      own.follow(border(axes, own.kinds, (x, y) => valuesAt(x, y) && sideOf(n)));
    }
    withAttributes(marker, { cx: axes.x(shown[INPUT][0]), cy: axes.y(shown[INPUT][1]) });
  }

  /** @param {string} subject */
  function light(subject) {
    const unit = unitOf(subject);
    const { layer, place } = partsOf(unit);
    const own = [...switches, boundary].find(({ element }) => element.getAttribute("data-about") === unit);
    const isProbed = unit && !own && layer > 0;
    Object.assign(probe, { name: isProbed ? `pre${layer}` : "", layer, place });
    probe.follow("");
    if (isProbed) draw();
    (isProbed ? probe : own)?.element.classList.add("lit");
    if (unit && !layer) marker.parentElement?.classList.add("lit");
  }

  const names = hasClasses || !isSingle ? classNames() : [say("plot.low"), say("plot.high")];
  return {
    title: say(isSingle ? "panels.boundary" : "panels.regions"),
    axes,
    elements: [
      field,
      svg("svg", {}, scales, inside),
      axisLabel(`${INPUT}.1`, "across"),
      axisLabel(`${INPUT}.2`, "up"),
    ],
    key: [
      ...names.slice(0, 12).map((name, n) => keyEntry(dataMark([0, 0], n, 4.5), name)),
      keyEntry(lineSample("whole"), say("plot.boundary")),
      ...(switches.length ? [keyEntry(lineSample("hinge"), say("plot.switches"))] : []),
    ],
    draw,
    light,
    placeOf: ([x, y]) => [axes.x(x), axes.y(y)],
  };
}
