// What the printed arithmetic needs beside Math.

/**
 * 0.1 + 0.2 − 0.3 is 0 on paper, and a step must see it so.
 * @param {number} sum
 */
export function settled(sum) {
  return Math.abs(sum) < 1e-12 ? 0 : sum;
}

/** @param {Iterable<number>} numbers */
export function largest(numbers) {
  let found = -Infinity;
  for (const number of numbers) found = Math.max(found, number);
  return found;
}

/** @param {number} x */
export function logOnePlusExp(x) {
  return Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)));
}

/**
 * By a series whose terms all have one sign. Beyond 6 it is 1 to the last digit.
 * @param {number} x
 */
export function erf(x) {
  if (!(Math.abs(x) < 6)) return Math.sign(x);
  let sum = x;
  for (let n = 3, term = x; Math.abs(term) > 1e-17 * Math.abs(sum); n += 2) {
    term *= (2 * x * x) / n;
    sum += term;
  }
  return (2 / Math.sqrt(Math.PI)) * Math.exp(-x * x) * sum;
}

/** @param {number} x */
export function erfc(x) {
  return 1 - erf(x);
}
