// The panel that tells all about the chosen frame or function.

/** @import { Frame, Frames } from "./frames.js" */
/** @import { Lens, Measure, Reading } from "./lens.js" */
/** @import { Run, Value } from "./types.js" */
import { html } from "./dom.js";
import { arrow, percent, probability, signed } from "./format.js";
import { runsOf } from "./runs.js";

/**
 * The change relative to the base, with its mark.
 * @param {Pick<Reading, "base" | "head" | "ratio" | "mark">} reading
 */
export function markedRatio({ base, head, ratio, mark }) {
  const text = base !== 0 ? signed(ratio, percent) : head > 0 ? "from 0" : "0%";
  return html("span", { class: `mark ${mark}` }, mark === "none" ? text : `${arrow(!(ratio < 0))} ${text}`);
}

/**
 * @param {Lens} lens
 * @param {number} fn
 */
export function statusTag(lens, fn) {
  const status = lens.status(fn);
  if (!status) return null;
  return html("span", { class: "tag" }, status === "renamed" ? `was ${lens.report.functions.oldName[fn]}` : status);
}

/**
 * @param {Lens} lens
 * @param {Reading} reading
 */
function certainty(lens, reading) {
  const { test } = reading;
  if (!test) return [reading.mark === "none" ? "Not tested by itself" : "Judged with the function's other paths"];
  if (test.low === test.high) return ["Exact: no noise to allow for"];
  const verdict = test.significant ? "Significant" : "Not significant";
  const p = Number.isNaN(test.p) ? "" : `: p ${probability(test.p)}${threshold(lens)}`;
  const interval = lens.intervalText(reading);
  return [html("span", {}, verdict + p), interval && html("span", {}, `95% interval ${interval}`)];
}

/**
 * What follows a p-value, or the heading of a column of them.
 * @param {Lens} lens
 */
export function threshold({ report }) {
  return report.alpha > 0 ? ` (threshold ${report.alpha})` : "";
}

/**
 * Which of the two relative changes is the marked one, and what the other is.
 * @param {Lens} lens
 * @param {Reading} reading
 */
function basis(lens, reading) {
  if (!lens.corrected || !(reading.base > 0)) return null;
  const { measured, equalSpeed } = lens.ratios(reading);
  const text = `${signed(measured, percent)} as measured, ${signed(equalSpeed, percent)} at equal speed`;
  return html("p", { class: "quiet" }, text);
}

/**
 * @param {Lens} lens
 * @param {Reading} reading
 */
export function describe(lens, reading) {
  const head = lens.text(lens.scaled(reading.head, lens.head));
  if (!lens.comparison) {
    const share =
      lens.choice.share || lens.report.ofResults
        ? ""
        : ` · ${percent(reading.head / (lens.head.total ?? NaN))} of the total`;
    return html("div", { class: "reading" }, html("p", {}, head + share));
  }
  const base = lens.text(lens.scaled(reading.base, lens.base));
  return html(
    "div",
    { class: "reading" },
    html("p", {}, html("span", {}, `${base} → ${head}`), markedRatio(reading)),
    basis(lens, reading),
    html("p", { class: "quiet" }, ...certainty(lens, reading)),
  );
}

/**
 * @param {Lens} lens
 * @param {string} title
 * @param {Reading} reading
 * @param {((run: Run) => Value | undefined) | null} valueOf
 */
function block(lens, title, reading, valueOf) {
  if (reading.base + reading.head === 0) return html("section", {}, html("h4", {}, `${title}: none`));
  const runs = valueOf && runsOf(lens, valueOf, reading);
  return html("section", {}, html("h4", {}, title), describe(lens, reading), runs);
}

/**
 * @param {Frames} frames
 * @param {Frame} frame
 */
function frameBlock(frames, frame) {
  const { lens } = frames;
  const column = lens.report.nodes.withRuns.indexOf(frame.node);
  const title = frames.view === "callers" ? `${lens.name(frames.root.fn)} by this way` : "On this path, inclusive";
  const suffix = lens.report.estimated ? " (estimated)" : "";
  return block(lens, title + suffix, frames.read(frame), column < 0 ? null : (run) => run.nodeRuns[column]);
}

/**
 * The function on all its paths, and the chosen path if that differs.
 * @param {Frames} frames
 * @param {number} fn
 * @param {Frame | null} frame
 */
function blocks(frames, fn, frame) {
  const { lens } = frames;
  if (fn === -1) return [block(lens, lens.wholeName, lens.readTotal(), (run) => run.total)];
  if (fn < 0) return frame ? [frameBlock(frames, frame)] : [];

  const whole = lens.readFunction(fn, "inclusive");
  const own = lens.readFunction(fn, "self");
  const same = (/** @type {{base: number, head: number}} */ other) =>
    Math.abs(other.base - whole.base) + Math.abs(other.head - whole.head) <= 0.003 * (whole.base + whole.head);
  const measured = (/** @type {Measure} */ measure, /** @type {string} */ title) =>
    block(lens, title, measure === "self" ? own : whole, (run) => run[measure][fn]);

  if (lens.report.ofResults) return [measured("inclusive", lens.metric.name)];
  const list = frame?.parent && !same(frame.sum) ? [frameBlock(frames, frame)] : [];
  if (same(own))
    return [...list, measured(own.test && !whole.test ? "self" : "inclusive", "On all paths, self and inclusive")];
  return [...list, measured("inclusive", "On all paths, inclusive"), measured("self", "On all paths, self")];
}

/**
 * @param {Frames} frames
 * @param {number} fn
 * @param {Frame | null} frame
 * @returns {Element[]}
 */
export function details(frames, fn, frame) {
  const { lens } = frames;
  const { functions, places } = lens.report;
  const heading = html("h3", {}, html("code", {}, lens.name(fn)), statusTag(lens, fn));
  const line = functions.line[fn] ? `:${functions.line[fn]}` : "";
  const file = places[functions.file[fn]];
  const place = file ? file + line : places[functions.module[fn]];
  const remark =
    `Unchanged code took ${lens.speed.toFixed(2)} times as long in ${lens.headName}; "at equal speed" takes that out. ` +
    "What is nearly the total is tested as measured.";
  return [
    heading,
    ...(place ? [html("p", { class: "place quiet" }, place)] : []),
    ...blocks(frames, fn, frame),
    ...(lens.corrected ? [html("p", { class: "quiet footnote" }, remark)] : []),
  ];
}
