// Each run as a dot, one row for each side, on a common axis.

/** @import { Lens } from "./lens.js" */
import { svg } from "./dom.js";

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
 * @param {{name: string, mean: number, values: number[]}[]} rows The head comes last.
 */
export function dotPlot(lens, rows) {
  // The axis starts at zero, so that a small difference looks small.
  const most = Math.max(...rows.flatMap((row) => [...row.values, row.mean])) || 1;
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
  rows.forEach(({ name, mean, values }, i) => {
    const y = (i + 0.5) * PLOT.row;
    const positions = values.map(place).sort((a, b) => a - b);
    const offsets = nudges(positions);
    const dots = positions.map((cx, run) =>
      svg("circle", { class: i < rows.length - 1 ? "base" : "head", cx, cy: y + offsets[run], r: PLOT.radius }),
    );
    plot.append(
      svg("text", { x: 0, y: y + 4 }, name),
      svg("path", { class: "mean", d: `M${place(mean)} ${y - 13}v26` }),
      ...dots,
    );
  });
  return plot;
}
