// The state of the page, and running the printed arithmetic on it.

import { arithmetic, page } from "./printed.js";
import { say } from "./words.js";

export const depth = page.sizes.length - 1;
export const [INPUT, TARGET, LOSS, RATE] = ["unit0", `target${depth}`, `loss${depth}`, `rate${depth}`];
export const parameterNames = Object.keys(page.start.values).filter((name) => /^(weight|bias)/.test(name));
export const parameterCount = parameterNames.reduce((sum, name) => sum + page.start.values[name].length, 0);

/** @returns {Settings} */
export function startSettings() {
  const values = Object.entries(page.start.values).map(([name, own]) => [name, Float64Array.from(own)]);
  return {
    ...page.start,
    values: Object.fromEntries(values),
    activations: [...page.start.activations],
    points: {
      name: "own",
      label: say("data.own"),
      inputs: [],
      targets: [],
      inputNames: null,
      classNames: null,
    },
  };
}

export const state = {
  ...startSettings(),
  pass: "forward",
  form: "both",
  step: -1, // the line that a step-through has reached, or −1
  dragging: false,
};

/** Room for one example's passes, with the state's own parameters. */
export function workspace() {
  /** @type {[string, Float64Array][]} */
  const arrays = [];
  page.sizes.forEach((size, layer) => {
    for (const role of ["unit", "pre", "dunit", "delta", "dbias", "target", "loss", "objective"]) {
      arrays.push([role + layer, new Float64Array(size)]);
    }
    for (const role of layer ? ["dweight", "Δweight"] : []) {
      arrays.push([role + layer, new Float64Array(size * page.sizes[layer - 1])]);
    }
  });
  const shared = [...parameterNames, RATE].map((name) => [name, state.values[name]]);
  return /** @type {Values} */ (Object.fromEntries([...arrays, ...shared]));
}

/** The passes of the example that is shown. */
export const shown = { ...workspace(), ...state.values };

/**
 * The arrays stay the same ones, since every workspace shares them.
 * @param {Settings} settings
 */
export function adopt({ values, ...others }) {
  for (const [name, own] of Object.entries(values)) state.values[name].set(own);
  Object.assign(state, others);
}

/** @param {string} key */
export function partsOf(key) {
  const [name, ...at] = key.split(".");
  const role = name.replace(/\d+$/, "");
  const [layer, unit = 1, source = 0] = [name.slice(role.length), ...at].map(Number);
  const place = source ? (unit - 1) * page.sizes[layer - 1] + source - 1 : unit - 1;
  return { name, role, layer, unit, source, place };
}

export function outputActivation() {
  return page.activations[state.activations[depth - 1]];
}

export function variant() {
  return page.variants[outputActivation().variants[state.loss]];
}

export function procedures() {
  return arithmetic.variants[outputActivation().variants[state.loss]];
}

/** @param {string} optimizer */
export function usualRate(optimizer) {
  return page.optimizers[optimizer].settings.rate;
}

export function kernels() {
  return state.activations.map((own) => arithmetic.activations[own]);
}

/** The first activation through which no gradient passes. */
export function withoutSlope() {
  const found = state.activations.find(
    (own) => arithmetic.activations[own] && !arithmetic.activations[own].slope,
  );
  return found === undefined ? undefined : page.activations[found];
}

/**
 * Why there is no backward pass for these targets, or "" if there is one.
 * @param {ArrayLike<number>[]} targets
 */
export function whyNoGradient(targets) {
  const [blocking, loss] = [withoutSlope(), page.losses[state.loss]];
  if (blocking) return say("equations.no_slope", { activation: blocking.label });
  if (!loss) return say("equations.no_gradient");
  const rows = loss.needsProbabilities ? targets.map((row) => Array.from(row)) : [];
  if (rows.some((row) => row.some((target) => target < 0 || target > 1))) {
    return say("equations.needs_probabilities", { loss: loss.label });
  }
  if (loss.needsSumOfOne && rows.some((row) => Math.abs(row.reduce((a, b) => a + b) - 1) > 1e-6)) {
    return say("equations.needs_sum", { loss: loss.label });
  }
  return "";
}

export function hasGradient() {
  return !whyNoGradient([shown[TARGET]]);
}

export function compute() {
  const { forward, loss, backward } = procedures();
  for (const work of hasGradient() ? [forward, loss, backward] : [forward]) work?.(shown, kernels());
}

/**
 * A function that runs the forward pass on an input, and gives all its values. They last until its next call.
 * @param {Values} values
 */
export function evaluator(values) {
  const [{ forward }, activations, input] = [procedures(), kernels(), values[INPUT]];
  /** @param {ArrayLike<number>} x */
  return (x) => {
    for (let j = 0; j < input.length; j++) input[j] = x[j];
    forward(values, activations);
    return values;
  };
}

export function dataSet() {
  return state.data === "own" ? state.points : page.dataSets.find((own) => own.name === state.data);
}

/** The lines of both passes, as a step-through takes them. */
export function steps() {
  const { forward, backward } = variant();
  return [...forward, ...(hasGradient() ? backward : [])].filter((line) => line !== null);
}

/** The keys of the numbers that a step-through has not yet reached. */
export function awaited() {
  const later = state.step < 0 ? [] : steps().slice(state.step + 1);
  return new Set(later.map((line) => page.lines[line][0]));
}
