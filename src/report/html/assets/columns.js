// The columns of the table of functions.

/** @import { Lens, Reading } from "./lens.js" */
import { markedRatio, statusTag, threshold } from "./details.js";
import { html, svg } from "./dom.js";
import { percent, probability } from "./format.js";
import { known } from "./lens.js";

/** @typedef {{fn: number, reading: Reading}} Row */

/**
 * @typedef {object} Column
 * @property {string} id For the URL.
 * @property {string} title
 * @property {string} style
 * @property {(row: Row) => number | string} key
 * @property {(row: Row, reach: number) => Node | string} cell `reach` is the largest reachOf in the table.
 * @property {boolean} [ascending] The order of the first click.
 */

/**
 * The relative change as a dot and its interval as a line, around a tick at zero.
 * @param {Reading} reading
 * @param {number} reach The change that lies at the edge.
 */
function intervalPlot({ base, ratio, test, mark }, reach) {
  const plot = svg("svg", { class: `interval mark ${mark}`, viewBox: "-64 -8 128 16", "aria-hidden": "true" });
  const place = (/** @type {number} */ value) => Math.max(-60, Math.min(60, (60 * value) / reach)) || 0;
  plot.append(svg("path", { class: "zero", d: "M0 -8V8" }));
  if (test && base > 0)
    plot.append(
      svg("path", { d: `M${place(test.low / base)} 0H${place(test.high / base)}` }),
      svg("circle", { cx: place(ratio), r: 3 }),
    );
  return plot;
}

/** @param {number} share */
function shareCell(share) {
  const bar = svg(
    "svg",
    { class: "interval", viewBox: "0 0 128 16", "aria-hidden": "true" },
    svg("rect", { y: 3, width: 128 * (share || 0), height: 10 }),
  );
  return html("div", {}, percent(share), bar);
}

/**
 * How far the plot must reach for this interval. Noise may run off the edge, or it would dwarf all else.
 * @param {Reading} reading
 */
export function reachOf({ base, test, mark }) {
  const reach = test && base > 0 ? Math.max(-test.low, test.high) / base : 0;
  return Math.min(reach || 0, mark === "none" ? 1 : 10);
}

/** @param {string} text */
function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/**
 * @param {Lens} lens
 * @returns {Column}
 */
function nameColumn(lens) {
  const { functions, places } = lens.report;
  const cell = (/** @type {Row} */ { fn }) =>
    html(
      "div",
      {},
      html("button", { type: "button", class: "link", "data-pick": fn }, html("code", {}, lens.name(fn))),
      statusTag(lens, fn),
      html("span", { class: "quiet module" }, places[functions.module[fn]]),
    );
  const key = (/** @type {Row} */ { fn }) => lens.name(fn);
  return { id: "name", title: capitalised(lens.rowNoun), style: "name", key, cell, ascending: true };
}

/**
 * @param {Lens} lens
 * @param {Pick<Column, "id" | "title" | "style">} heading
 * @param {(row: Row) => number} value
 * @returns {Column}
 */
function figureColumn(lens, heading, value) {
  return { ...heading, key: value, cell: (row) => lens.text(value(row)) };
}

/**
 * Only the ratio that was tested bears the mark.
 * @param {Lens} lens
 * @param {Pick<Column, "id" | "title" | "style">} heading
 * @param {"measured" | "equalSpeed"} basis
 * @returns {Column}
 */
function ratioColumn(lens, heading, basis) {
  const tested = (/** @type {Reading} */ reading) => reading.asMeasured === (basis === "measured");
  return {
    ...heading,
    key: ({ reading }) => (reading.base === 0 && reading.head > 0 ? Infinity : lens.ratios(reading)[basis]),
    cell: ({ reading }) =>
      markedRatio({ ...reading, ratio: lens.ratios(reading)[basis], mark: tested(reading) ? reading.mark : "none" }),
  };
}

/**
 * @param {Lens} lens
 * @returns {Column[]}
 */
function profileColumns(lens) {
  const measured = (/** @type {"self" | "inclusive"} */ id, title = capitalised(id)) =>
    figureColumn(lens, { id, title, style: "" }, ({ fn }) => lens.scaled(known(lens.head[id][fn]), lens.head));
  if (lens.report.ofResults) return [measured("self", lens.metric.name)];
  return [
    measured("self"),
    measured("inclusive"),
    {
      id: "share",
      title: `Share, ${lens.choice.measure}`,
      style: "range",
      key: ({ reading }) => reading.head,
      cell: ({ reading }) => shareCell(reading.head / known(lens.head.total)),
    },
  ];
}

/**
 * @param {Lens} lens
 * @returns {Column[]}
 */
function comparisonColumns(lens) {
  const side = (/** @type {"base" | "head"} */ id, /** @type {string} */ name) =>
    figureColumn(lens, { id, title: capitalised(name), style: "optional" }, ({ reading }) =>
      lens.scaled(reading[id], lens[id]),
    );
  const ratios = lens.corrected
    ? [
        ratioColumn(lens, { id: "measured", title: "As measured", style: "" }, "measured"),
        ratioColumn(lens, { id: "ratio", title: "At equal speed", style: "" }, "equalSpeed"),
      ]
    : [ratioColumn(lens, { id: "ratio", title: "Relative", style: "" }, "equalSpeed")];
  return [
    side("base", "base"),
    side("head", lens.headName),
    {
      id: "change",
      title: "Change",
      style: lens.corrected || lens.report.ofResults ? "optional" : "",
      key: ({ reading }) => lens.measuredChange(reading),
      cell: ({ reading }) => lens.changeText(reading),
    },
    ...ratios,
    {
      id: "interval",
      title: "95% interval",
      style: "range",
      key: ({ reading }) => reading.test?.low ?? NaN,
      cell: ({ reading }, reach) => {
        const text = reading.test ? lens.intervalText(reading) : "not tested";
        return html("div", {}, html("span", { class: "quiet" }, text), intervalPlot(reading, reach));
      },
    },
    {
      id: "p",
      title: `Adjusted p${threshold(lens).replace(" ", "\n")}`,
      style: "optional quiet",
      key: ({ reading }) => reading.test?.p ?? NaN,
      cell: ({ reading }) => probability(reading.test?.p ?? NaN).replace("= ", ""),
      ascending: true,
    },
  ];
}

/** @param {Lens} lens */
export function columnsOf(lens) {
  return [nameColumn(lens), ...(lens.comparison ? comparisonColumns(lens) : profileColumns(lens))];
}
