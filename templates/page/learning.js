// A run of training: feeding the examples to the printed passes, update and rule.

import { showExample, trainingExamples } from "./data.js";
import {
  depth,
  evaluator,
  kernels,
  LOSS,
  parameterNames,
  procedures,
  state,
  TARGET,
  whyNoGradient,
  withoutSlope,
  workspace,
} from "./network.js";
import { Memory } from "./optimizer.js";
import { numeral, say } from "./words.js";

const BLOWN_UP = 1e8; // times the first loss
const MOST_ROUNDS = 500; // of the perceptron rule, before it pauses
const oneExample = workspace();
const meanGradients = parameterNames.map((name) => new Float64Array(state.values[name].length));
// Where the gradient is taken. It has parameters of its own, since an optimiser may look ahead.
const slopePoint = workspace();
for (const name of parameterNames) slopePoint[name] = state.values[name].slice();

/** Why no step can be made, or "". */
export function whyNoTraining() {
  const [{ targets }, blocking] = [trainingExamples(), withoutSlope()];
  if (state.data === "own" && !state.points.inputs.length) return say("training.no_points");
  if (procedures().rule)
    return targets.every(([t]) => t === 0 || t === 1) ? "" : say("training.needs_classes");
  return blocking ? say("training.no_slope", { activation: blocking.label }) : whyNoGradient(targets);
}

/**
 * The mean, over the examples, of what is measured after each one's forward pass.
 * @param {(count: number) => number} measure
 */
function meanOf(measure, values = oneExample) {
  const [{ inputs, targets }, evaluate] = [trainingExamples(), evaluator(values)];
  let sum = 0;
  inputs.forEach((input, n) => {
    evaluate(input)[TARGET].set(targets[n]);
    sum += measure(inputs.length);
  });
  return sum / inputs.length;
}

/** The mean loss; or for the perceptron rule, how many examples are wrong. */
export function score() {
  const [{ loss, rule }, activations] = [procedures(), kernels()];
  if (rule)
    return Math.round(
      meanOf((count) => count * Number(oneExample[`unit${depth}`][0] !== oneExample[TARGET][0])),
    );
  return meanOf(() => {
    loss?.(oneExample, activations);
    return oneExample[LOSS][0];
  });
}

/** @param {Memory} memory */
function descend(memory) {
  const [{ backward }, activations] = [procedures(), kernels()];
  const gradients = parameterNames.map((name, n) => [meanGradients[n].fill(0), slopePoint[`d${name}`]]);
  memory.lookAhead(slopePoint);
  meanOf((count) => {
    backward?.(slopePoint, activations);
    for (const [mean, own] of gradients) for (let n = 0; n < own.length; n++) mean[n] += own[n] / count;
    return 0;
  }, slopePoint);
  memory.step(meanGradients);
}

/** @param {number} step */
function followRule(step) {
  const { inputs, targets } = trainingExamples();
  evaluator(oneExample)(inputs[step % inputs.length])[TARGET].set(targets[step % inputs.length]);
  procedures().rule?.(oneExample, kernels());
  for (const name of parameterNames) {
    state.values[name].set(state.values[name].map((value) => Number(value.toFixed(12)))); // decimals stay so
  }
  showExample(step);
}

export class Run {
  constructor() {
    this.start = parameterNames.map((name) => state.values[name].slice());
    this.scores = [score()];
    this.memory = new Memory();
    this.hasDiverged = false;
  }

  /** Makes one step. Says why the run should stop, if it should. */
  step() {
    const [made, [first]] = [this.scores.length - 1, this.scores];
    if (!Number.isFinite(first)) return say("training.not_finite");
    if (procedures().rule) followRule(made);
    else descend(this.memory);
    const last = score();
    if (procedures().rule) {
      this.scores.push(last);
      if (last === 0) return say("training.separated");
      const isLong = (made + 1) % (MOST_ROUNDS * trainingExamples().inputs.length) === 0;
      return isLong ? say("training.unseparated", { n: MOST_ROUNDS }) : "";
    }
    const isBounded = parameterNames.every((name) =>
      state.values[name].every((value) => Math.abs(value) < 1e100),
    );
    if (isBounded && last <= BLOWN_UP * Math.max(1, first)) {
      this.scores.push(last);
      return "";
    }
    for (const [n, name] of parameterNames.entries()) state.values[name].set(this.start[n]);
    this.hasDiverged = true;
    const size = Number.isFinite(last) ? numeral(last, 3) : say("training.too_large");
    return say("training.diverged", { first: numeral(first, 3), last: size, n: made + 1 });
  }
}
