// The chosen optimiser: its memory, and its printed rule run on every parameter.

import { parameterNames, RATE, state } from "./network.js";
import { arithmetic, page } from "./printed.js";

/** What an optimiser keeps from step to step. A run starts with a new one. */
export class Memory {
  constructor() {
    this.steps = 0;
    this.arrays = parameterNames.map((name) => {
      const w = state.values[name];
      return { w, m: new Float64Array(w.length), v: new Float64Array(w.length) };
    });
  }

  /**
   * Sets the parameters of a workspace to those at which the next gradient is taken.
   * @param {Values} point
   */
  lookAhead(point) {
    const { ahead } = arithmetic.optimizers[state.optimizer];
    parameterNames.forEach((name, n) => {
      if (ahead) ahead({ ...this.arrays[n], ahead: point[name] }, settingsFor(name));
      else point[name].set(state.values[name]);
    });
  }

  /** @param {Float64Array[]} gradients in the order of `parameterNames` */
  step(gradients) {
    const { step } = arithmetic.optimizers[state.optimizer];
    this.steps++;
    parameterNames.forEach((name, n) => {
      step({ ...this.arrays[n], g: gradients[n] }, { ...settingsFor(name), t: this.steps });
    });
  }
}

/** @param {string} name of an array of parameters */
function settingsFor(name) {
  const { settings, decaysBiases } = page.optimizers[state.optimizer];
  const decays = decaysBiases || !name.startsWith("bias");
  return { ...settings, rate: state.values[RATE][0], decay: decays ? settings.decay : 0 };
}
