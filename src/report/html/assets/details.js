// The panel that tells all about the chosen frame or function.

/** @import { Frame, Frames } from "./frames.js" */
/** @import { Lens, Measure, Reading } from "./lens.js" */
/** @import { Run, Value } from "./types.js" */
import { html } from "./dom.js";
import { runDots } from "./dots.js";
import { MARK_SIGNS, percent, probability, signed } from "./format.js";

/**
 * The change relative to the base, with its mark.
 * @param {Reading} reading
 */
export function markedRatio({ base, head, ratio, mark }) {
  const text = base !== 0 ? signed(ratio, percent) : head > 0 ? "from 0" : "0%";
  return html("span", { class: `mark ${mark}` }, mark === "none" ? text : `${MARK_SIGNS[mark]} ${text}`);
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
  const interval = html("span", { title: "95% interval" }, lens.intervalText(reading));
  return [
    html(
      "span",
      { title: "p is adjusted for the number of tests; the interval is not" },
      Number.isNaN(test.p) ? verdict : `${verdict}, p ${probability(test.p)}`,
    ),
    interval,
  ];
}

/**
 * @param {Lens} lens
 * @param {Reading} reading
 */
export function describe(lens, reading) {
  const head = lens.text(lens.scaled(reading.head, lens.head));
  if (!lens.comparison) {
    const share = lens.choice.share ? "" : ` · ${percent(reading.head / (lens.head.total ?? NaN))} of the total`;
    return html("div", { class: "reading" }, html("p", {}, head + share));
  }
  const base = lens.text(lens.scaled(reading.base, lens.base));
  return html(
    "div",
    { class: "reading" },
    html("p", {}, html("span", {}, `${base} → ${head}`), markedRatio(reading)),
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
  const means = lens.comparison ? [reading.base, reading.head] : [reading.head];
  const dots = valueOf && runDots(lens, valueOf, means);
  return html("section", {}, html("h4", {}, title), describe(lens, reading), dots);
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
  if (fn === -1) return [block(lens, "Total", lens.readTotal(), (run) => run.total)];
  if (fn < 0) return frame ? [frameBlock(frames, frame)] : [];

  const whole = lens.readFunction(fn, "inclusive");
  const own = lens.readFunction(fn, "self");
  const same = (/** @type {{base: number, head: number}} */ other) =>
    Math.abs(other.base - whole.base) + Math.abs(other.head - whole.head) <= 0.003 * (whole.base + whole.head);
  const measured = (/** @type {Measure} */ measure, /** @type {string} */ title) =>
    block(lens, title, measure === "self" ? own : whole, (run) => run[measure][fn]);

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
  const corrected = lens.corrected && fn !== -1;
  const remark = `Percentages are at equal machine speed; unchanged code took ${lens.speed.toFixed(2)} times as long in the head.`;
  return [
    heading,
    ...(place ? [html("p", { class: "place quiet" }, place)] : []),
    ...blocks(frames, fn, frame),
    ...(corrected ? [html("p", { class: "quiet footnote" }, remark)] : []),
  ];
}
