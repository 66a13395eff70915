// Numbers as text, rounded as units.c rounds them, so that the page agrees with the other reports.

/** @typedef {[size: number, suffix: string][]} Steps */

/** @type {Steps} */
const SECONDS = [
  [1e-9, " ns"],
  [1e-6, " us"],
  [1e-3, " ms"],
  [1, " s"],
  [60, " min"],
  [3600, " h"],
];
/** @type {Steps} */
const BYTES = [" B", " KiB", " MiB", " GiB", " TiB", " PiB"].map((suffix, i) => [1024 ** i, suffix]);
/** @type {Steps} */
const COUNTS = ["", "k", "M", "G", "T", "P"].map((suffix, i) => [1000 ** i, suffix]);

/** @param {boolean} rising */
export function arrow(rising) {
  return rising ? "▲" : "▼";
}

/**
 * @param {number} value
 * @param {number} digits
 */
function rounded(value, digits) {
  return String(Number(value.toPrecision(digits)));
}

/**
 * @param {number} value
 * @param {string} unit
 */
export function amount(value, unit) {
  if (!Number.isFinite(value)) return "?";
  const steps = unit === "seconds" ? SECONDS : unit === "bytes" ? BYTES : COUNTS;
  const fits = steps.find(([size]) => (value === 0 ? size === 1 : Math.abs(value) / size < 999.5));
  const [size, suffix] = fits ?? steps[steps.length - 1];
  return rounded(value / size, 3) + suffix;
}

/** @param {number} fraction */
export function percent(fraction) {
  if (!Number.isFinite(fraction)) return "?";
  const size = Math.abs(fraction) * 100;
  if (size < 0.0005) return "0%";
  return `${size >= 9.95 && size < 1e7 ? (fraction * 100).toFixed(0) : rounded(fraction * 100, size < 0.1 ? 1 : 2)}%`;
}

/**
 * @param {number} value
 * @param {(size: number) => string} write
 */
export function signed(value, write) {
  const text = write(Math.abs(value));
  return parseFloat(text) > 0 ? (value < 0 ? "-" : "+") + text : text;
}

/**
 * What follows "p" in a sentence; empty if it is unknown.
 * @param {number} p
 */
export function probability(p) {
  if (Number.isNaN(p)) return "";
  return p < 1e-4 ? "< 0.0001" : `= ${rounded(p, p < 1e-3 ? 1 : 2)}`;
}
