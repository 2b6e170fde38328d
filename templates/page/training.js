// The training panel: its buttons, its loss curve, and what it says of the run.

import { Axes } from "./axes.js";
import { edited, onEdit, rebuildViews, refreshViews } from "./changes.js";
import { trainingExamples } from "./data.js";
import { byId, fillMenu, formula, html, menuById, setText, svg } from "./dom.js";
import { Run, score, whyNoTraining } from "./learning.js";
import { outputActivation, procedures, RATE, state, usualRate, variant } from "./network.js";
import { largest } from "./numerics.js";
import { page } from "./printed.js";
import { numeral, say } from "./words.js";

const WORK = 6; // milliseconds of each frame
const MOST_STEPS = 25; // in a frame

/** @type {Run | undefined} */
let run;
let verdict = "";
let frame = 0; // of the animation, while it runs

/** @type {Axes} */
let curveAxes;

function pause() {
  cancelAnimationFrame(frame);
  frame = 0;
}

/** @param {number} count at most */
function train(count) {
  if (!run || run.hasDiverged) run = new Run();
  const until = performance.now() + WORK;
  verdict = run.step();
  for (let made = 1; made < count && !verdict && performance.now() < until; made++) verdict = run.step();
  if (verdict) pause();
  // The sliders have stretched to follow weights that diverged.
  if (run.hasDiverged) rebuildViews();
  else refreshViews(frame !== 0);
}

/**
 * It starts slowly enough to follow, and gathers speed.
 * @param {number} frames so far
 */
function animate(frames) {
  frame = requestAnimationFrame(() => animate(frames + 1));
  if (whyNoTraining()) pause();
  else if (frames % Math.max(1, 8 - Math.floor(frames / 15)) === 0)
    train(Math.min(MOST_STEPS, (frames - 100) / 10));
}

/** @param {number[]} scores */
function drawCurve(scores) {
  const axes = curveAxes;
  axes.across = [0, Math.max(10, scores.length - 1)];
  axes.up = [0, 1.1 * largest(scores.filter(Number.isFinite)) || 1];
  if (!(axes.up[1] > 0)) axes.up = [0, 1];
  const stride = Math.ceil(scores.length / 400);
  const steps = [...scores.keys()].filter((n) => n % stride === 0 || n === scores.length - 1);
  const group = axes.group();
  const heights = steps.map((n) => scores[n]);
  group.append(...axes.scales({ whole: true }), svg("path", { class: "loss", d: axes.path(steps, heights) }));
  if (Number.isFinite(scores.at(-1))) {
    group.append(
      svg("circle", { class: "latest", r: 3, cx: axes.x(scores.length - 1), cy: axes.y(scores.at(-1) ?? 0) }),
    );
  }
  byId("curve").replaceChildren(svg("svg", {}, group));
}

/** @param {number[]} scores */
function progress(scores) {
  const [n, last] = [scores.length - 1, scores[scores.length - 1]];
  if (procedures().rule)
    return say("training.errors", { n, errors: last, all: trainingExamples().inputs.length });
  return say("training.status", { n, loss: numeral(last) });
}

function refreshTraining() {
  const why = whyNoTraining();
  const scores = why ? [] : (run?.scores ?? [score()]);
  const status = byId("training-status");
  drawCurve(scores);
  setText(status, why || [run?.hasDiverged ? "" : progress(scores), verdict].join(" ").trim());
  status.classList.toggle("warning", Boolean(run?.hasDiverged));
  status.ariaLive = frame ? "off" : "polite";
  setText(byId("train-run"), say(frame ? "training.pause" : "training.run"));
  for (const id of ["train-step", "train-run"]) byId(id).toggleAttribute("disabled", Boolean(why));
}

/** Beside the buttons: the line that moves a parameter. The panel of equations has an optimiser's whole rule. */
function updateElements() {
  /** @param {string} key */
  const remark = (key) => html("span", { class: "aside" }, say(key));
  const lines = variant().update.map((markup) => formula(markup));
  if (!lines.length) return [];
  if (procedures().rule) return [...lines, remark("training.rule")];
  if (state.optimizer === page.start.optimizer) return [...lines, remark("training.descent")];
  const last = page.optimizers[state.optimizer].rule.slice(-1).flat();
  return [formula(last.join("")), remark("training.last_line")];
}

/** @param {string} name */
function chooseOptimizer(name) {
  Object.assign(state, { optimizer: name, pass: "update", step: -1 });
  state.values[RATE][0] = usualRate(name);
  edited(rebuildViews);
}

/** @returns {View} */
export function trainingView() {
  const menu = menuById("loss");
  menu.onchange = () => {
    state.loss = menu.value;
    edited(rebuildViews);
  };
  const optimizers = menuById("optimizer");
  fillMenu(
    optimizers,
    Object.entries(page.optimizers).map(([name, own]) => [name, own.label]),
    state.optimizer,
  );
  optimizers.onchange = () => chooseOptimizer(optimizers.value);
  byId("train-step").onclick = () => {
    pause();
    train(1);
  };
  byId("train-run").onclick = () => {
    if (frame) pause();
    else animate(0);
    refreshViews();
  };
  onEdit.push(() => {
    pause();
    [run, verdict] = [undefined, ""];
  });
  const measure = () => {
    curveAxes = new Axes(byId("curve"), [3.4, 1.5]);
  };
  new ResizeObserver(() => {
    measure();
    drawCurve(whyNoTraining() ? [] : (run?.scores ?? [score()]));
  }).observe(byId("curve"));
  return {
    rebuild() {
      const losses = Object.keys(outputActivation().variants).filter((name) => name in page.losses);
      fillMenu(
        menu,
        losses.map((name) => [name, page.losses[name].label]),
        state.loss,
      );
      byId("loss-label").hidden = !losses.length;
      optimizers.value = state.optimizer;
      optimizers.hidden = !losses.length;
      byId("update").replaceChildren(...updateElements());
      measure();
    },
    refresh: refreshTraining,
  };
}
