// The network as a file that symnet loads.

import { html, tell } from "./dom.js";
import { INPUT, state, TARGET } from "./network.js";
import { page } from "./printed.js";
import { say } from "./words.js";

/**
 * TOML's whole numbers end at 2⁶³.
 * @param {Float64Array} numbers
 */
function tomlList(numbers) {
  return `[${[...numbers].map((own) => (Math.abs(own) < 1e15 ? own : own.toExponential())).join(", ")}]`;
}

/** @param {number} layer */
function layerText(layer) {
  const [sources, units] = page.sizes.slice(layer - 1);
  const [weights, bias] = [state.values[`weight${layer}`], state.values[`bias${layer}`]];
  const rows = Array.from({ length: units }, (_, i) => weights.subarray(i * sources, (i + 1) * sources));
  return [
    "",
    "[[layer]]",
    `activation = ${page.activations[state.activations[layer - 1]].saved}`,
    "weights = [",
    ...rows.map((row) => `  ${tomlList(row)},`),
    "]",
    `bias = ${bias ? tomlList(bias) : "false"}`,
  ];
}

export function save() {
  const custom = state.activations.map((own) => page.activations[own]).find((own) => !own.saved);
  if (custom) return tell(say("messages.cannot_save", { activation: custom.label }));
  const lines = [
    page.fileHead,
    `example = ${tomlList(state.values[INPUT])}`,
    `target = ${tomlList(state.values[TARGET])}`,
    ...state.activations.flatMap((_, k) => layerText(k + 1)),
    "",
  ];
  const href = URL.createObjectURL(new Blob([lines.join("\n")], { type: "application/toml" }));
  html("a", { href, download: "network.toml" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}
