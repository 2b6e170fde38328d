// The equations of one pass, with their numbers, and stepping through them.

import { rebuildViews } from "./changes.js";
import { byId, formula, html, paragraph, reveal, setText, tell, withAttributes } from "./dom.js";
import {
  awaited,
  hasGradient,
  partsOf,
  procedures,
  shown,
  state,
  steps,
  TARGET,
  variant,
  whyNoGradient,
} from "./network.js";
import { about, subjectOf } from "./pointing.js";
import { arithmetic, page } from "./printed.js";
import { isExact, numeral, say } from "./words.js";

/** @type {Map<Element, () => void>} for each line, what writes its numbers */
const lineWriters = new Map();

/** @type {Set<Element>} */
const linesInSight = new Set();
const lookout = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (isIntersecting) linesInSight.add(target);
    else linesInSight.delete(target);
  }
});
let catchingUp = 0;
let builtWithGradient = false;

function isAsInTheBook() {
  return state.activations.every((own, k) => own === page.start.activations[k]);
}

/**
 * A function that gives the number as it is now.
 * @param {string} key
 * @returns {() => number}
 */
function reader(key) {
  const { name, role, layer, place } = partsOf(key);
  if (role !== "slope") return () => shown[name][place];
  const kernel = arithmetic.activations[state.activations[layer - 1]];
  return () => kernel?.slope?.(shown[`pre${layer}`][place], shown[`unit${layer}`][place]) ?? NaN;
}

/**
 * Writes the activations' names in, and ties each symbol and number to what it is about.
 * @param {HTMLElement} element
 */
function spelled(element) {
  const book = isAsInTheBook() ? page.book.spellings : {};
  for (const part of element.querySelectorAll("[data-symbol], [data-number]")) {
    const key = part.getAttribute("data-symbol") ?? part.getAttribute("data-number") ?? "";
    const { role, layer } = partsOf(key);
    if (role === "name") part.innerHTML = page.activations[state.activations[layer - 1]].name;
    else withAttributes(part, about(subjectOf(key)));
    if (key in book && part.hasAttribute("data-symbol")) part.innerHTML = book[key];
  }
  return element;
}

/**
 * @param {Line} line
 * @param {boolean} isKnown whether its numbers show
 */
function equation([key, left, symbols, numbers], isKnown) {
  const sign = () => formula('<mo form="infix">=</mo>', { class: "sign" });
  const [signs, result] = [[sign(), sign()], formula("<mn></mn>", { class: "result", "data-result": key })];
  const showsNumbers = isKnown && state.form !== "symbols";
  const right = html("div", { class: "right" });
  if (!showsNumbers || state.form === "both" || !numbers) right.append(side(sign(), formula(symbols)));
  const filled = showsNumbers && numbers ? side(signs[0], formula(numbers)) : undefined;
  if (filled) right.append(filled);
  if (showsNumbers) right.append(html("span", { class: "outcome" }, signs[1], result));
  const element = spelled(html("div", { class: "equation" }, formula(left, { class: "left" }), right));
  withAttributes(result, about(subjectOf(key)));

  const takesLogarithms = partsOf(key).role === "loss" && page.losses[state.loss]?.needsProbabilities;
  const operands = [...right.querySelectorAll("[data-number]")].map((place) => ({
    place,
    read: reader(place.getAttribute("data-number") ?? ""),
    leads: place.hasAttribute("data-leads"),
    isInLogarithm: takesLogarithms && partsOf(place.getAttribute("data-number") ?? "").role !== "target",
  }));
  const [read, digits] = [reader(key), result.querySelectorAll("mn")[0]];
  const [first, second] = signs.map((own) => own.querySelectorAll("mo")[0]);
  lookout.observe(element);
  lineWriters.set(element, () => {
    // A probability that rounds to 0 or 1 would put the logarithm of 0 in the line.
    const isSaturated = operands.some((own) => own.isInLogarithm && /^[01]$/.test(numeral(own.read())));
    filled?.toggleAttribute("hidden", isSaturated);
    let exact = !isSaturated;
    for (const operand of operands) {
      const text = numeral(operand.read());
      exact &&= isExact(operand.read());
      setText(operand.place, /[−×]/.test(text) && !operand.leads ? `(${text})` : text);
    }
    setText(first, exact ? "=" : "≈");
    setText(second, exact && isExact(read()) ? "=" : "≈");
    setText(digits, numeral(read()));
  });
  return element;
}

/**
 * The sign stays with the first term.
 * @param {HTMLElement} sign
 * @param {HTMLElement} terms
 */
function side(sign, terms) {
  terms.prepend(html("span", { class: "outcome" }, sign, terms.children[0]));
  return withAttributes(terms, { class: "side" });
}

/** @param {"definitions" | "slopes"} kind */
function definitions(kind) {
  const used = [...new Set(state.activations)].map((own) => page.activations[own]);
  const sources = isAsInTheBook() && page.book[kind].length ? [page.book] : used;
  const aliases = kind === "slopes" ? variant().aliases : [];
  const lines = [...aliases, ...sources.flatMap((own) => own[kind])].map((markup) => formula(markup));
  return lines.length ? [html("div", { class: "definitions" }, ...lines)] : [];
}

/** The optimiser's rule, and what there is to say about it. */
function ruleElement() {
  const { rule, remarks } = page.optimizers[state.optimizer];
  const lines = rule.map(([left, right]) =>
    html("div", { class: "equation" }, formula(left, { class: "left" }), formula(right, { class: "side" })),
  );
  return html(
    "div",
    { id: "rule" },
    html("div", { class: "lines" }, ...lines),
    html("div", { class: "remarks" }, ...remarks.map(paragraph)),
  );
}

function passElements() {
  if (state.pass === "update") return [ruleElement()];
  const isForward = state.pass === "forward";
  if (!isForward && !hasGradient()) return [html("p", { class: "why" }, whyNoGradient([shown[TARGET]]))];
  const [later, current] = [awaited(), steps()[state.step]];
  const lines = (isForward ? variant().forward : variant().backward).map((line) => {
    if (line === null) return formula("<mn>⋮</mn>", { class: "gap" });
    const isKnown = !later.has(page.lines[line][0]);
    const element = equation(page.lines[line], isKnown);
    element.classList.toggle("awaited", !isKnown);
    element.classList.toggle("current", line === current);
    return element;
  });
  return [html("div", { class: "lines" }, ...lines), ...definitions(isForward ? "definitions" : "slopes")];
}

/**
 * While a slider moves, the lines that are out of sight wait.
 * @param {Iterable<Element>} lines
 */
function writeLines(lines = lineWriters.keys()) {
  for (const line of lines) lineWriters.get(line)?.();
}

/** All lines get the widest left side, so that their signs stand under each other. */
function alignLines() {
  const lines = byId("equations").querySelector(".lines");
  if (!(lines instanceof HTMLElement)) return;
  const widths = [...lines.querySelectorAll(".left")].map((left) => left.getBoundingClientRect().width);
  const em = Number.parseFloat(getComputedStyle(lines).fontSize);
  lines.style.setProperty("--left", `${Math.max(...widths) / em}em`);
}

function rebuildStepping() {
  const [all, isStepping] = [steps(), state.step >= 0];
  byId("step-line").replaceChildren(...(isStepping ? [equation(page.lines[all[state.step]], true)] : []));
  setText(byId("step-place"), isStepping ? say("steps.place", { n: state.step + 1, all: all.length }) : "");
  setText(byId("step-next"), say(isStepping ? "steps.next" : "steps.start"));
  for (const id of ["step-back", "step-end", "step-line"]) byId(id).hidden = !isStepping;
  const current = byId("equations").querySelector(".current");
  if (current) reveal(byId("equations"), current);
}

/** @param {number} step beyond either end, all is shown again */
function stepTo(step) {
  const line = steps()[step];
  tell("");
  state.step = line === undefined ? -1 : step;
  if (line !== undefined) state.pass = variant().forward.includes(line) ? "forward" : "backward";
  if (line !== undefined && state.form === "symbols") state.form = "both";
  if (line === undefined) byId("step-next").focus();
  rebuildViews();
}

function firstStep() {
  return state.pass === "backward" && hasGradient() ? steps().indexOf(variant().backward[0] ?? 0) : 0;
}

/** @returns {View} */
export function equationsView() {
  byId("step-next").onclick = () => stepTo(state.step < 0 ? firstStep() : state.step + 1);
  byId("step-back").onclick = () => stepTo(state.step - 1);
  byId("step-end").onclick = () => stepTo(-1);
  const switches = /** @type {const} */ (["pass", "form"]).flatMap((name) =>
    [...byId(name).querySelectorAll("button")].map((button) => ({ name, button })),
  );
  for (const { name, button } of switches) {
    button.onclick = () => {
      state[name] = button.value;
      if (name === "pass" || state.form === "symbols") state.step = -1;
      rebuildViews();
    };
  }
  return {
    rebuild() {
      lookout.disconnect();
      for (const old of [lineWriters, linesInSight]) old.clear();
      builtWithGradient = hasGradient();
      if (state.step >= steps().length) state.step = -1;
      byId("pass-update").hidden = !procedures().backward;
      if (state.pass === "update" && !procedures().backward) state.pass = "forward";
      byId("form").hidden = state.pass === "update";
      for (const { name, button } of switches) button.ariaPressed = String(state[name] === button.value);
      byId("equations").replaceChildren(...passElements());
      writeLines();
      alignLines();
      rebuildStepping();
    },
    refresh(isMoving) {
      if (builtWithGradient !== hasGradient()) rebuildViews();
      clearTimeout(catchingUp);
      if (isMoving) catchingUp = setTimeout(writeLines, 120);
      writeLines(isMoving ? linesInSight : lineWriters.keys());
    },
  };
}
