// All that the reader has chosen in a report, and its form in the URL.

/** @import { View } from "./frames.js" */
/** @import { Choice } from "./lens.js" */
/** @import { Report } from "./types.js" */
import { numbersIn, referenceTo, referredTo } from "./address.js";

/**
 * @typedef {object} Position
 * @property {number} benchmark
 * @property {View} view
 * @property {number} fn The selection, which every view follows.
 * @property {number} node Its node in the call tree; -1 stands for its widest.
 * @property {number} subject Whose callers or callees are shown.
 * @property {number[]} trail Among those, the key of the selected frame; see Frames.keyOf.
 * @property {number[] | null} zoom The key of a frame. Null zooms as far as it takes to read the selection.
 * @property {string} search
 * @property {string} sort The id of a column, after "-" if it descends. Empty puts the most important first.
 */

/** @typedef {Choice & Position} State */

/** @type {View[]} */
const VIEWS = ["tree", "callers", "callees"];

/** @param {{name: string}[]} items */
function namesOf(items) {
  return items.map(({ name }) => name);
}

/**
 * The view that a link in the summary points at.
 * @param {Report[]} reports
 * @param {DOMStringMap} link
 * @returns {State}
 */
export function linkedState(reports, link) {
  const report = reports[Number(link.benchmark ?? 0)];
  const node = Number(link.node ?? 0);
  return {
    benchmark: reports.indexOf(report),
    metric: Number(link.metric ?? 0),
    side: Number(link.side ?? Math.min(1, report.sides.length - 1)),
    measure: report.sides.length === 1 && node === 0 ? "self" : "inclusive",
    share: false,
    view: "tree",
    fn: report.nodes.fn[node],
    node,
    subject: -1,
    trail: [],
    zoom: null,
    search: "",
    sort: "",
  };
}

/**
 * @param {Report[]} reports
 * @param {State} state
 * @returns {Record<string, string | null>}
 */
export function stateParams(reports, state) {
  const report = reports[state.benchmark];
  const inTree = state.view === "tree";
  return {
    view: state.view,
    benchmark: reports.length > 1 ? referenceTo(namesOf(reports), state.benchmark) : null,
    metric: report.metrics.length > 1 ? referenceTo(namesOf(report.metrics), state.metric) : null,
    head: report.sides.length > 2 ? String(state.side) : null,
    measure: state.measure === "self" ? "self" : null,
    scale: state.share ? "share" : null,
    function: referenceTo(report.functions.name, state.fn),
    node: state.node >= 0 ? String(state.node) : null,
    of: inTree || state.subject === state.fn ? null : referenceTo(report.functions.name, state.subject),
    trail: inTree ? null : state.trail.join(".") || null,
    zoom: state.zoom?.join(".") ?? null,
    search: state.search || null,
    sort: state.sort || null,
  };
}

/**
 * Whatever the page lacks takes its default.
 * @param {Report[]} reports
 * @param {URLSearchParams} params
 * @returns {State}
 */
export function stateIn(reports, params) {
  const benchmark = referredTo(namesOf(reports), params.get("benchmark"), 0);
  const { metrics, sides, functions, nodes } = reports[benchmark];
  const [[node = -1], [side = 0]] = ["node", "head"].map((name) => numbersIn(params.get(name)) ?? []);
  const fn = referredTo(functions.name, params.get("function"), params.has("function") ? -1 : (nodes.fn[node] ?? -1));
  const subject = referredTo(functions.name, params.get("of"), fn);
  return {
    benchmark,
    metric: referredTo(namesOf(metrics), params.get("metric"), 0),
    side: side > 0 && side < sides.length ? side : Math.min(1, sides.length - 1),
    measure: params.get("measure") === "self" ? "self" : "inclusive",
    share: params.get("scale") === "share",
    view: VIEWS.find((view) => subject >= 0 && view === params.get("view")) ?? "tree",
    fn,
    node: nodes.fn[node] === fn ? node : fn === -1 ? 0 : -1,
    subject,
    trail: numbersIn(params.get("trail")) ?? [],
    zoom: numbersIn(params.get("zoom")),
    search: params.get("search") ?? "",
    sort: params.get("sort") ?? "",
  };
}
