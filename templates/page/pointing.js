// Pointing at a weight or a unit lights every element that is about it.

import { depth, partsOf, state, steps } from "./network.js";
import { page } from "./printed.js";

/** @type {Record<string, string>} */
const ABOUT = { pre: "unit", delta: "unit", dunit: "unit", slope: "unit", dweight: "weight", dbias: "bias" };

/** @type {((subject: string) => void)[]} */
export const onLight = [];

let pointedAt = "";

/**
 * A gradient is about its weight, and a sum about its unit.
 * @param {string} key
 */
export function subjectOf(key) {
  return key.replace(/^[a-z]+/, (role) => ABOUT[role] ?? role);
}

/** What is pointed at, or else what a step-through has reached. */
export function litSubject() {
  const line = page.lines[steps()[state.step]];
  return pointedAt || (line ? subjectOf(line[0]) : "");
}

/**
 * In a plot of a function, each unit of the last hidden layer has a colour, which its weights share.
 * @param {string} subject
 * @returns {Record<string, string>} attributes
 */
export function about(subject) {
  const { role, layer, unit, source } = partsOf(subject);
  const owner = layer === depth - 1 ? unit : layer === depth && source;
  const isToned = page.sizes[0] === 1 && page.sizes[depth] === 1 && depth > 1 && owner && role !== "name";
  if (!isToned) return { "data-about": subject };
  const series = `--series-${(owner - 1) % page.series}`;
  return {
    "data-about": subject,
    "data-toned": "",
    style: `--tone: var(${series}); --ink: var(${series}-text)`,
  };
}

export function light() {
  const subject = litSubject();
  for (const element of document.querySelectorAll(".lit")) element.classList.remove("lit");
  for (const listener of onLight) listener(subject);
  for (const element of document.querySelectorAll(`[data-about="${subject}"]`)) element.classList.add("lit");
}

/** @param {EventTarget | null} target */
function pointAt(target) {
  const found = target instanceof Element ? target.closest("[data-about]") : null;
  const subject = found?.getAttribute("data-about") ?? "";
  if (subject === pointedAt) return;
  pointedAt = subject;
  light();
}

export function startPointing() {
  document.addEventListener("pointerover", (event) => pointAt(event.target));
  document.addEventListener("focusin", (event) => pointAt(event.target));
  document.addEventListener("focusout", () => pointAt(null));
}
