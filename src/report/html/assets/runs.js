// The single runs behind a figure: a plot, and their values in a table.

/** @import { Lens, Reading } from "./lens.js" */
/** @import { Run, Side, Value } from "./types.js" */
import { html } from "./dom.js";
import { dotPlot } from "./dots.js";
import { percent, signed } from "./format.js";
import { known } from "./lens.js";
import { pairPlot } from "./pairs.js";

/** @typedef {{round: number, value: number}} Sample On the scale that the reader chose. */
/** @typedef {{round: number, base: number, head: number}} Pair */

/**
 * @param {Lens} lens
 * @param {Side} side
 * @param {(run: Run) => Value | undefined} valueOf
 * @param {number} mean Stands in for a side's only run.
 * @returns {Sample[]}
 */
function samplesOf(lens, side, valueOf, mean) {
  if (side.runs.length === 0) return [{ round: 1, value: lens.scaled(mean, side) }];
  return side.runs
    .map((run) => ({ round: run.round, value: known(valueOf(run)) / (lens.choice.share ? known(run.total) : 1) }))
    .filter(({ value }) => Number.isFinite(value));
}

/**
 * The rounds that both sides have. A harness may repeat itself within a round, which then has the mean.
 * @param {Sample[]} base
 * @param {Sample[]} head
 * @returns {Pair[]}
 */
function pairsOf(base, head) {
  const meanIn = (/** @type {Sample[]} */ samples, /** @type {number} */ round) => {
    const own = samples.filter((sample) => sample.round === round);
    return own.reduce((sum, { value }) => sum + value, 0) / own.length;
  };
  return [...new Set(base.map(({ round }) => round))]
    .map((round) => ({ round, base: meanIn(base, round), head: meanIn(head, round) }))
    .filter((pair) => !Number.isNaN(pair.head));
}

/**
 * @param {string} title
 * @param {string[]} headings
 * @param {string[][]} rows
 */
function valueTable(title, headings, rows) {
  const line = (/** @type {"th" | "td"} */ tag, /** @type {string[]} */ cells) =>
    html("tr", {}, ...cells.map((cell) => html(tag, {}, cell)));
  const body = html("tbody", {}, ...rows.map((cells) => line("td", cells)));
  const table = html("table", {}, html("thead", {}, line("th", headings)), body);
  return html("details", { class: "values" }, html("summary", {}, title), table);
}

/**
 * @param {Lens} lens
 * @param {Pair[]} pairs
 * @param {Reading} reading
 */
function asPairs(lens, pairs, reading) {
  const rises = pairs.filter(({ base, head }) => head > base).length;
  const falls = pairs.filter(({ base, head }) => head < base).length;
  const [way, count] = falls > rises ? ["lower", falls] : ["higher", rises];
  const made = lens.report.rounds === "together" ? "run together" : "interleaved";
  const rows = pairs.map(({ round, base, head }) => [
    String(round),
    lens.text(base),
    lens.text(head),
    base > 0 ? signed(head / base - 1, percent) : "",
  ]);
  return [
    pairPlot(lens, pairs, reading.mark !== "none"),
    html("p", { class: "quiet" }, `○ base, ● ${lens.headName}: ${way} in ${count} of ${pairs.length} rounds, ${made}.`),
    valueTable("Each round's values", ["round", "base", lens.headName, "change"], rows),
  ];
}

/**
 * @param {Lens} lens
 * @param {{name: string, mean: number, samples: Sample[]}[]} sides
 */
function asDots(lens, sides) {
  const columns = sides.map(({ samples }) => samples.map(({ value }) => value));
  const rows = Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, i) => [
    String(i + 1),
    ...columns.map((values) => (i < values.length ? lens.text(values[i]) : "")),
  ]);
  return [
    dotPlot(
      lens,
      sides.map(({ name, mean }, i) => ({ name, mean, values: columns[i] })),
    ),
    valueTable("Each run's value", ["run", ...sides.map(({ name }) => name)], rows),
  ];
}

/**
 * @param {Lens} lens
 * @param {(run: Run) => Value | undefined} valueOf Undefined if the page lacks the value.
 * @param {Reading} reading
 * @returns {Element | null} Null if there are no runs to show.
 */
export function runsOf(lens, valueOf, reading) {
  const both = [
    { name: "base", side: lens.base, mean: reading.base },
    { name: lens.comparison ? lens.headName : "value", side: lens.head, mean: reading.head },
  ];
  const sides = both.slice(lens.comparison ? 0 : 1).map(({ name, side, mean }) => ({
    name,
    mean: lens.scaled(mean, side),
    samples: samplesOf(lens, side, valueOf, mean),
  }));
  if (lens.base.runs.length + lens.head.runs.length === 0) return null;
  if (sides.some(({ mean, samples }) => Number.isNaN(mean) || samples.length === 0)) return null;
  const pairs = lens.comparison && lens.report.rounds ? pairsOf(sides[0].samples, sides[1].samples) : [];
  return html("div", { class: "runs" }, ...(pairs.length > 1 ? asPairs(lens, pairs, reading) : asDots(lens, sides)));
}
