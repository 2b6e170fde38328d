// Keeping the state in the address, as far as it differs from the start.

import { MOST_POINTS } from "./data.js";
import { depth, RATE, startSettings, state, usualRate } from "./network.js";
import { page } from "./printed.js";
import { parsed } from "./words.js";

/** What follows the #. */
export function fragment() {
  /** @type {[string, string, string][]} a name, its value, and its value at the start */
  const fields = [
    ["activations", ...activationIds()],
    ["loss", state.loss, page.start.loss],
    ["optimizer", state.optimizer, page.start.optimizer],
    ["data", state.data, page.start.data],
    ["points", state.points.inputs.map((input, n) => [...input, ...state.points.targets[n]]).join(";"), ""],
    ["names", namesSource(), ""],
  ];
  /** @type {Record<string, number[]>} */
  const usual = { ...page.start.values, [RATE]: [usualRate(state.optimizer)] };
  for (const [name, own] of Object.entries(state.values)) fields.push([name, own.join(), usual[name].join()]);
  const changed = fields.filter(([, now, start]) => now !== start);
  return changed.map(([name, now]) => `${name}=${now.replaceAll("+", "")}`).join("&");
}

/** The set that the student's points began as, if they have its names. */
function namesSource() {
  const { inputNames, classNames } = state.points;
  const source = page.dataSets.find((own) => own.inputNames === inputNames && own.classNames === classNames);
  return (inputNames ?? classNames) && source ? source.name : "";
}

/** @returns {[now: string, start: string]} */
function activationIds() {
  /** @param {number[]} chosen */
  const ids = (chosen) => chosen.map((own) => page.activations[own].id.replaceAll("+", "")).join();
  return [ids(state.activations), ids(page.start.activations)];
}

/**
 * @param {string} text
 * @param {number} count
 */
function numbersIn(text, count) {
  const numbers = text.split(",").map(parsed);
  return numbers.length === count && !numbers.some(Number.isNaN) ? numbers : undefined;
}

/**
 * Whether the field fits this page.
 * @param {Settings} settings
 * @param {string} name
 * @param {string} text
 */
function takeField(settings, name, text) {
  if (name === "activations") {
    const chosen = text
      .split(",")
      .map((id) => page.activations.findIndex((own) => own.id.replaceAll("+", "") === id));
    settings.activations = chosen;
    /** @param {Page["groups"][number]} group */
    const fits = ({ layers, options }) =>
      layers.every((k) => options.includes(chosen[k - 1]) && chosen[k - 1] === chosen[layers[0] - 1]);
    return chosen.length === depth && page.groups.every(fits);
  }
  if (name === "loss" || name === "data") {
    settings[name] = text;
    return name === "loss" || ["none", "own", ...page.dataSets.map((own) => own.name)].includes(text);
  }
  if (name === "optimizer") {
    settings.optimizer = text;
    return Object.hasOwn(page.optimizers, text);
  }
  if (name === "names") {
    const source = page.dataSets.find((own) => own.name === text);
    Object.assign(settings.points, { inputNames: source?.inputNames, classNames: source?.classNames });
    return Boolean(source);
  }
  if (name === "points") {
    const rows = text.split(";").map((row) => numbersIn(row, page.sizes[0] + page.sizes[depth]));
    settings.points.inputs = rows.map((row) => row?.slice(0, page.sizes[0]) ?? []);
    settings.points.targets = rows.map((row) => row?.slice(page.sizes[0]) ?? []);
    return rows.length <= MOST_POINTS && rows.every(Boolean);
  }
  const numbers = Object.hasOwn(settings.values, name) && numbersIn(text, settings.values[name].length);
  if (numbers) settings.values[name].set(numbers);
  return Boolean(numbers) && settings.values[RATE][0] > 0;
}

/**
 * The settings in a fragment, or else the first part of it that is broken.
 * @param {string} text
 * @returns {Settings | string}
 */
export function settingsIn(text) {
  const [settings, fields] = [startSettings(), new URLSearchParams(text)];
  for (const [name, value] of fields) {
    if (!takeField(settings, name, value)) return value ? `${name}=${value}` : name;
  }
  if (!fields.has(RATE)) settings.values[RATE][0] = usualRate(settings.optimizer);
  const { variants } = page.activations[settings.activations[depth - 1]];
  return Object.hasOwn(variants, settings.loss) ? settings : `loss=${settings.loss}`;
}
