// The sortable table of functions. Only the first rows are in the document; the reader asks for more.

/** @import { Column, Row } from "./columns.js" */
/** @import { Lens } from "./lens.js" */
import { columnsOf, reachOf } from "./columns.js";
import { button, byId, html } from "./dom.js";

const FIRST_ROWS = 25;
const MORE_ROWS = 200;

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

/**
 * Functions go by the size of their change. Benchmarks have no common scale, and go from the worst ratio to the best.
 * @param {Lens} lens
 * @returns {(a: Row, b: Row) => number}
 */
function byImportance({ comparison, report, metric }) {
  const ranks = { blamed: 2, slower: 1, faster: report.ofResults ? -1 : 1, none: 0 };
  const size = (/** @type {Row} */ { reading }) => {
    if (!comparison) return reading.head;
    return report.ofResults ? reading.ratio * (metric.higherIsBetter ? -1 : 1) : Math.abs(reading.delta);
  };
  return (a, b) => ranks[b.reading.mark] - ranks[a.reading.mark] || compareKeys(size(a), size(b), -1);
}

export class Table {
  /**
   * @param {Lens} lens
   * @param {(fn: number) => void} onPick
   * @param {(sort: string) => void} onSort
   */
  constructor(lens, onPick, onSort) {
    this.table = byId("functions", HTMLTableElement);
    this.more = byId("more", HTMLButtonElement);
    this.onSort = onSort;
    this.columns = columnsOf(lens);
    /** @type {Row[]} */
    this.rows = [];
    this.sort = "";
    this.shown = FIRST_ROWS;
    this.selected = -1;
    this.table.addEventListener("click", ({ target }) => {
      const name = target instanceof Element && target.closest("[data-pick]");
      if (name instanceof HTMLElement) onPick(Number(name.dataset.pick));
    });
    this.more.addEventListener("click", () => {
      const firstNew = this.rows[this.shown].fn;
      this.shown += MORE_ROWS;
      this.render();
      this.find(`[data-pick="${firstNew}"]`)?.focus();
    });
  }

  /** @param {string} selector */
  find(selector) {
    return /** @type {HTMLElement | null} */ (this.table.querySelector(selector));
  }

  /**
   * @param {Lens} lens
   * @param {number[]} functions
   * @param {string} sort As in the state.
   */
  show(lens, functions, sort) {
    this.columns = columnsOf(lens);
    this.sort = sort;
    this.shown = FIRST_ROWS;
    this.rows = functions.map((fn) => ({ fn, reading: lens.readFunction(fn, lens.choice.measure) }));
    const column = this.columns.find((other) => this.directionOf(other) !== 0);
    if (column) {
      const direction = this.directionOf(column);
      this.rows = this.rows
        .map((row) => ({ row, value: column.key(row) }))
        .sort((a, b) => compareKeys(a.value, b.value, direction))
        .map(({ row }) => row);
    } else {
      this.rows.sort(byImportance(lens));
    }
    this.render();
  }

  /** @param {number} fn */
  select(fn) {
    this.selected = fn;
    this.find(".selected")?.classList.remove("selected");
    this.selectedButton()?.closest("tr")?.classList.add("selected");
  }

  selectedButton() {
    return this.find(`[data-pick="${this.selected}"]`);
  }

  /** @param {Column} column */
  directionOf({ id }) {
    return Number(this.sort === id) - Number(this.sort === `-${id}`);
  }

  /** @param {Column} column */
  header(column) {
    const { id, title, style, ascending } = column;
    const direction = this.directionOf(column);
    const next = (direction === 0 ? ascending : direction < 0) ? id : `-${id}`;
    return html(
      "th",
      { scope: "col", class: style, "aria-sort": ["descending", "none", "ascending"][direction + 1] },
      button(title, () => this.onSort(next), { "data-sort": id }),
    );
  }

  /** The focus stays with its column or its function, or failing that with the table. */
  render() {
    const focused = this.find(":focus")?.dataset;
    const rows = this.rows.slice(0, this.shown);
    const reach = rows.reduce((most, { reading }) => Math.max(most, reachOf(reading)), 0);
    const line = (/** @type {Row} */ row) =>
      html("tr", {}, ...this.columns.map(({ style, cell }) => html("td", { class: style }, cell(row, reach))));
    this.table.replaceChildren(
      html("thead", {}, html("tr", {}, ...this.columns.map((column) => this.header(column)))),
      html("tbody", {}, ...rows.map(line)),
    );
    this.select(this.selected);
    this.more.hidden = rows.length === this.rows.length;
    this.more.textContent = `Show more (${rows.length} of ${this.rows.length.toLocaleString("en")})`;
    if (focused)
      (this.find(`[data-sort="${focused.sort}"], [data-pick="${focused.pick}"]`) ?? this.find("button"))?.focus();
  }
}
