// Words and numbers as the reader sees them.

import { page } from "./printed.js";

/**
 * An entry of words/page.toml.
 * @param {string} key
 * @param {Record<string, string | number>} values
 */
export function say(key, values = {}) {
  /** @param {string} text */
  const filled = (text) =>
    text.replace(/\{(\w+)(?:\|([^{}]*))?\}|[*`]/g, (_, name, forms) => {
      if (forms === undefined) return name ? String(values[name]) : "";
      const options = forms.split("|");
      return options[Number(values[name]) - 1] ?? options.at(-1);
    });
  return filled(page.words[key]);
}

/** @param {string} text */
function localized(text) {
  return (page.decimalComma ? text.replace(".", ",") : text).replace("-", "−");
}

/**
 * Whole digits are not rounded away.
 * @param {number} value
 * @param {number} digits
 */
function rounded(value, digits) {
  const size = Math.abs(value);
  if (size < 1e-13) return 0;
  return size >= 10 ** digits && size < 1e7 ? Math.round(value) : Number(value.toPrecision(digits));
}

/**
 * Whether `numeral` shows all of it.
 * @param {number} value
 */
export function isExact(value) {
  return Math.abs(rounded(value, 4) - value) <= 1e-13 * Math.abs(value);
}

/**
 * To so many significant digits.
 * @param {number} value
 */
export function numeral(value, digits = 4) {
  if (Number.isNaN(value)) return "?";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const shown = rounded(value, digits);
  if (shown === 0 || (Math.abs(shown) >= 1e-5 && Math.abs(shown) < 1e7)) return localized(String(shown));
  const [mantissa, exponent] = shown.toExponential().split("e");
  const raised = [...String(Number(exponent))].map((char) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[Number(char)] ?? "⁻");
  return `${localized(mantissa)}×10${raised.join("")}`;
}

/**
 * For the diagram: two decimals, but never no digit at all.
 * @param {number} value
 */
export function shortNumeral(value) {
  const size = Math.abs(value);
  if (size < 0.095) return numeral(value, size < 1e-5 ? 1 : 2);
  return numeral(value, size < 1 || size >= 1e7 ? 2 : 3);
}

/**
 * For a field that is typed in.
 * @param {number} value
 */
export function typable(value) {
  const shown = String(value).length <= 8 ? value : Number(value.toPrecision(Math.abs(value) < 0.1 ? 3 : 4));
  return localized(String(shown));
}

/**
 * A decimal or a fraction; NaN for anything else, and for 1,000 where that might be a thousand.
 * @param {string} text
 */
export function parsed(text) {
  const decimal = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
  if (!page.decimalComma && /^\D*[1-9]\d{0,2},\d{3}\s*$/.test(text)) return NaN;
  const plain = text.replaceAll("−", "-").replaceAll(",", ".");
  const parts = plain.split("/").map((part) => part.trim());
  if (parts.length > 2 || !parts.every((part) => decimal.test(part))) return NaN;
  const value = Number(parts[0]) / Number(parts[1] ?? 1);
  return Math.abs(value) < 1e100 ? value : NaN;
}
