// Each run as a dot, one row for each side, on a common axis.

/** @import { Lens } from "./lens.js" */
/** @import { Run, Value } from "./types.js" */
import { svg } from "./dom.js";
import { known } from "./lens.js";

const PLOT = { width: 300, left: 46, right: 292, row: 30, axis: 20, radius: 3.5 };

/**
 * Nudges dots that would cover each other up and down in turns.
 * @param {number[]} positions In ascending order.
 */
function nudges(positions) {
  let start = 0;
  return positions.map((x, i) => {
    if (x - positions[start] > 2 * PLOT.radius) start = i;
    return [0, -5, 5, -10, 10][(i - start) % 5];
  });
}

/**
 * @param {Lens} lens
 * @param {(run: Run) => Value | undefined} valueOf Undefined if the page lacks the value.
 * @param {number[]} means For each side shown.
 * @returns {Element | null} Null if there are no runs to show.
 */
export function runDots(lens, valueOf, means) {
  const sides = lens.comparison ? [lens.base, lens.head] : [lens.head];
  if (sides.every((side) => side.runs.length === 0)) return null;
  const rows = sides.map((side, i) => {
    const mean = lens.scaled(means[i], side);
    const values = side.runs.map((run) => known(valueOf(run)) / (lens.choice.share ? known(run.total) : 1));
    return { mean, values: values.length > 0 ? values.sort((a, b) => a - b) : [mean] };
  });
  const all = rows.flatMap((row) => [...row.values, row.mean]);
  if (all.some(Number.isNaN)) return null;

  // The axis starts at zero, so that a small difference looks small.
  const most = Math.max(...all) || 1;
  const place = (/** @type {number} */ value) => PLOT.left + ((PLOT.right - PLOT.left) * value) / most;
  const bottom = rows.length * PLOT.row;
  const plot = svg(
    "svg",
    {
      class: "dots",
      viewBox: `0 0 ${PLOT.width} ${bottom + PLOT.axis}`,
      role: "img",
      "aria-label": "Each run as a dot",
    },
    svg("path", { class: "axis", d: `M${PLOT.left} 0V${bottom}H${PLOT.right}` }),
    svg("text", { x: PLOT.left, y: bottom + 14, "text-anchor": "middle" }, "0"),
    svg("text", { x: PLOT.width, y: bottom + 14, "text-anchor": "end" }, lens.text(most)),
  );
  rows.forEach(({ mean, values }, i) => {
    const y = (i + 0.5) * PLOT.row;
    const name = lens.comparison ? ["base", "head"][i] : "runs";
    const offsets = nudges(values.map(place));
    const dots = values.map((value, run) =>
      svg(
        "circle",
        { class: name, cx: place(value), cy: y + offsets[run], r: PLOT.radius },
        svg("title", {}, lens.text(value)),
      ),
    );
    plot.append(
      svg("text", { x: 0, y: y + 4 }, name),
      svg("path", { class: "mean", d: `M${place(mean)} ${y - 13}v26` }),
      ...dots,
    );
  });
  return plot;
}
