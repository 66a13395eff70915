// The sortable table of functions. Only the first rows are in the document; the reader asks for more.

/** @import { Lens, Reading } from "./lens.js" */
import { markedRatio, statusTag } from "./details.js";
import { button, byId, html, svg } from "./dom.js";
import { percent, probability } from "./format.js";

/** @typedef {{fn: number, reading: Reading}} Row */

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} style
 * @property {(row: Row) => number | string} key
 * @property {(row: Row) => Node | string} cell
 * @property {boolean} [ascending] The order of the first click.
 */

const FIRST_ROWS = 25;
const MORE_ROWS = 200;
const MARK_RANKS = { blamed: 2, slower: 1, faster: 1, none: 0 };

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
function reachOf({ base, test, mark }) {
  const reach = test && base > 0 ? Math.max(-test.low, test.high) / base : 0;
  return Math.min(reach || 0, mark === "none" ? 1 : 10);
}

/**
 * Unknown values come last in either order.
 * @param {number | string} a
 * @param {number | string} b
 * @param {number} direction
 */
function compareKeys(a, b, direction) {
  if (Number.isNaN(a) || Number.isNaN(b)) return Number(Number.isNaN(a)) - Number(Number.isNaN(b));
  return direction * (Number(a > b) - Number(a < b));
}

export class Table {
  /**
   * @param {Lens} lens
   * @param {(fn: number) => void} onSelect
   */
  constructor(lens, onSelect) {
    this.table = byId("functions", HTMLTableElement);
    this.more = byId("more", HTMLButtonElement);
    this.lens = lens;
    this.onSelect = onSelect;
    /** @type {Row[]} */
    this.rows = [];
    /** @type {{column: number, direction: number} | null} Null puts the most important first. */
    this.order = null;
    this.shown = FIRST_ROWS;
    this.reach = 0;
    this.selected = -1;
    this.more.addEventListener("click", () => {
      this.shown += MORE_ROWS;
      this.render();
    });
  }

  /**
   * @param {Lens} lens
   * @param {Uint8Array | null} matches
   */
  show(lens, matches) {
    this.lens = lens;
    this.shown = FIRST_ROWS;
    this.rows = lens.report.functions.name
      .map((_, fn) => ({ fn, reading: lens.readFunction(fn, lens.choice.measure) }))
      .filter(({ fn }) => (!matches || matches[fn]) && !(lens.notInBase.has(fn) && lens.notInHead.has(fn)));
    this.sort();
  }

  /** @param {number} fn */
  select(fn) {
    this.selected = fn;
    for (const row of this.table.tBodies[0].rows) row.classList.toggle("selected", row.dataset.fn === String(fn));
  }

  /** @returns {Column[]} */
  columns() {
    const { lens } = this;
    /** @type {Column} */
    const name = {
      title: "Function",
      style: "name",
      key: ({ fn }) => lens.name(fn),
      cell: ({ fn }) => this.nameCell(fn),
      ascending: true,
    };
    /** @type {(title: string, style: string, value: (row: Row) => number) => Column} */
    const figure = (title, style, value) => ({ title, style, key: value, cell: (row) => lens.text(value(row)) });
    if (!lens.comparison)
      return [
        name,
        figure("Self", "", ({ fn }) => lens.scaled(lens.head.self[fn] ?? NaN, lens.head)),
        figure("Inclusive", "", ({ fn }) => lens.scaled(lens.head.inclusive[fn] ?? NaN, lens.head)),
        {
          title: `Share, ${lens.choice.measure}`,
          style: "range",
          key: ({ reading }) => reading.head,
          cell: ({ reading }) => shareCell(reading.head / (lens.head.total ?? NaN)),
        },
      ];
    return [
      name,
      figure("Base", "optional", ({ reading }) => lens.scaled(reading.base, lens.base)),
      figure("Head", "optional", ({ reading }) => lens.scaled(reading.head, lens.head)),
      {
        title: "Change",
        style: "",
        key: ({ reading }) => lens.measuredChange(reading),
        cell: ({ reading }) => lens.changeText(reading),
      },
      {
        title: lens.corrected ? "At equal speed" : "Relative",
        style: "",
        key: ({ reading }) => (reading.base === 0 && reading.head > 0 ? Infinity : reading.ratio),
        cell: ({ reading }) => markedRatio(reading),
      },
      {
        title: "95% interval",
        style: "range",
        key: ({ reading }) => reading.test?.low ?? NaN,
        cell: ({ reading }) => this.intervalCell(reading),
      },
      {
        title: "Adjusted p",
        style: "optional quiet",
        key: ({ reading }) => reading.test?.p ?? NaN,
        cell: ({ reading }) => probability(reading.test?.p ?? NaN).replace("= ", ""),
        ascending: true,
      },
    ];
  }

  /** @param {number} fn */
  nameCell(fn) {
    const { functions, places } = this.lens.report;
    const name = button(html("code", {}, functions.name[fn]), () => this.onSelect(fn), {
      class: "link",
      title: functions.name[fn],
    });
    return html(
      "div",
      {},
      name,
      statusTag(this.lens, fn),
      html("span", { class: "quiet module" }, places[functions.module[fn]]),
    );
  }

  /** @param {Reading} reading */
  intervalCell(reading) {
    const text = reading.test ? this.lens.intervalText(reading) : "not tested";
    return html("div", {}, html("span", { class: "quiet" }, text), intervalPlot(reading, this.reach));
  }

  sort() {
    const { order, lens } = this;
    if (order) {
      const { key } = this.columns()[order.column];
      this.rows = this.rows
        .map((row) => ({ row, value: key(row) }))
        .sort((a, b) => compareKeys(a.value, b.value, order.direction) || a.row.fn - b.row.fn)
        .map(({ row }) => row);
    } else {
      const size = (/** @type {Row} */ { reading }) => (lens.comparison ? Math.abs(reading.delta) : reading.head);
      this.rows.sort(
        (a, b) => MARK_RANKS[b.reading.mark] - MARK_RANKS[a.reading.mark] || compareKeys(size(a), size(b), -1),
      );
    }
    this.render();
  }

  /**
   * @param {Column} column
   * @param {number} index
   */
  header({ title, style, ascending }, index) {
    const direction = this.order?.column === index ? this.order.direction : 0;
    const sort = button(title, () => {
      this.order = { column: index, direction: -direction || (ascending ? 1 : -1) };
      this.sort();
      this.table.querySelectorAll("th")[index].querySelector("button")?.focus();
    });
    return html(
      "th",
      { scope: "col", class: style, "aria-sort": ["descending", "none", "ascending"][direction + 1] },
      sort,
    );
  }

  render() {
    const columns = this.columns();
    const rows = this.rows.slice(0, this.shown);
    this.reach = rows.reduce((most, { reading }) => Math.max(most, reachOf(reading)), 0);
    const body = html("tbody");
    for (const row of rows)
      body.append(
        html("tr", { "data-fn": row.fn }, ...columns.map(({ style, cell }) => html("td", { class: style }, cell(row)))),
      );
    this.table.replaceChildren(
      html("thead", {}, html("tr", {}, ...columns.map((column, i) => this.header(column, i)))),
      body,
    );
    this.select(this.selected);
    this.more.hidden = rows.length === this.rows.length;
    this.more.textContent = `Show more (${rows.length} of ${this.rows.length.toLocaleString("en")})`;
  }
}
