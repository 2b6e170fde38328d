// Axes in pixels, which the plots and the loss curve share.

import { svg } from "./dom.js";
import { numeral } from "./words.js";

/**
 * 1, 2 or 5 times a power of ten.
 * @param {number} size
 */
export function roundAbove(size) {
  const power = Math.floor(Math.log10(size));
  const candidates = [1, 2, 5, 10].map((digit) => Number(`${digit}e${power}`));
  return candidates.find((own) => own >= size) ?? 1;
}

/**
 * The old range while it suits the numbers, so that a plot does not jump with every move.
 * @param {Iterable<number>} numbers
 * @param {Interval} [old]
 * @returns {Interval}
 */
export function rangeFor(numbers, old) {
  let [low, high] = [0, 0];
  for (const number of numbers) {
    if (Math.abs(number) < 1e100) [low, high] = [Math.min(low, number), Math.max(high, number)];
  }
  if (high - low < 1e-9) high = low + 1;
  if (old && low >= old[0] && high <= old[1] && high - low > 0.3 * (old[1] - old[0])) return old;
  return [low - 0.12 * (high - low), high + 0.12 * (high - low)];
}

/**
 * @param {Interval} range
 * @param {number} most
 */
function ticks([low, high], most) {
  const step = roundAbove((high - low) / Math.max(2, most));
  const first = Math.ceil(low / step);
  return Array.from(
    { length: Math.min(40, Math.floor(high / step) - first + 1) },
    (_, n) => (first + n) * step,
  );
}

export class Axes {
  /**
   * @param {HTMLElement} host
   * @param {[left: number, bottom: number]} margins in ems
   */
  constructor(host, margins) {
    this.em = Number.parseFloat(getComputedStyle(host).fontSize);
    this.left = Math.round(margins[0] * this.em);
    this.top = Math.round(0.5 * this.em);
    this.width = Math.max(40, Math.round(host.clientWidth - this.left - 0.8 * this.em));
    this.height = Math.max(30, Math.round(host.clientHeight - this.top - margins[1] * this.em));
    /** @type {Interval} */
    this.across = [0, 1];
    /** @type {Interval} */
    this.up = [0, 1];
  }

  /** @param {number} value */
  x(value) {
    return (this.width * (value - this.across[0])) / (this.across[1] - this.across[0]);
  }

  /** @param {number} value */
  y(value) {
    const pixels = (this.height * (this.up[1] - value)) / (this.up[1] - this.up[0]);
    return Math.max(-1e4, Math.min(1e4, pixels));
  }

  /**
   * From pixels back to values.
   * @param {number} x
   * @param {number} y
   * @returns {Point}
   */
  at(x, y) {
    const [[left, right], [bottom, top]] = [this.across, this.up];
    return [left + (x / this.width) * (right - left), top - (y / this.height) * (top - bottom)];
  }

  /**
   * It has a gap where a value is not defined.
   * @param {ArrayLike<number>} xs
   * @param {ArrayLike<number>} ys
   */
  path(xs, ys) {
    let text = "";
    for (let n = 0; n < xs.length; n++) {
      if (Number.isNaN(ys[n])) continue;
      const move = n === 0 || Number.isNaN(ys[n - 1]) ? "M" : "L";
      text += `${move}${Math.round(10 * this.x(xs[n])) / 10} ${Math.round(10 * this.y(ys[n])) / 10}`;
    }
    return text;
  }

  /** A group whose origin is the top left corner of the box. */
  group() {
    return svg("g", { transform: `translate(${this.left} ${this.top})` });
  }

  /** As `group`, but nothing shows outside the box. */
  window() {
    return svg("svg", { x: this.left, y: this.top, width: this.width, height: this.height });
  }

  /** The box, its ticks and their numbers. */
  scales({ across = true, up = true, whole = false } = {}) {
    const { em, width, height } = this;
    const marks = [svg("rect", { class: "box", width, height })];
    for (const value of across ? ticks(this.across, width / (3.5 * em)) : []) {
      if (whole && !Number.isInteger(value)) continue;
      const x = this.x(value);
      marks.push(svg("path", { class: "box", d: `M${x} ${height}v4` }));
      marks.push(svg("text", { x, y: height + 1.2 * em, "text-anchor": "middle" }, numeral(value, 6)));
    }
    for (const value of up ? ticks(this.up, height / (2 * em)) : []) {
      const y = this.y(value);
      marks.push(svg("path", { class: "box", d: `M0 ${y}h-4` }));
      marks.push(svg("text", { x: -0.45 * em, y: y + 0.28 * em, "text-anchor": "end" }, numeral(value, 6)));
    }
    return marks;
  }
}
