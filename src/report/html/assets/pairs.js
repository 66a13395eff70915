// Each round as two joined dots. Whatever the machine did to a round moves both, and the stroke is the change.

/** @import { Lens } from "./lens.js" */
/** @import { Pair } from "./runs.js" */
import { svg } from "./dom.js";

const PAIRS = { width: 300, height: 124, left: 58, right: 298, top: 8, bottom: 100, mostNumbers: 10 };

/** The axis spans at least this much of the values, so that a trifle looks like one. */
const LEAST_SPAN = 0.1;
/** Values that span this much lose little if the axis starts at zero. */
const WIDE_SPAN = 0.3;

/**
 * @param {Lens} lens
 * @param {Pair[]} pairs
 * @param {boolean} significant Noise stays grey.
 */
export function pairPlot(lens, pairs, significant) {
  const values = pairs.flatMap(({ base, head }) => [base, head]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const padding = Math.max(0, LEAST_SPAN * most - (most - least)) / 2;
  const [low, high] = [most - least > WIDE_SPAN * most ? 0 : least - padding, most + padding || 1];
  const y = (/** @type {number} */ value) => PAIRS.bottom - ((PAIRS.bottom - PAIRS.top) * (value - low)) / (high - low);
  const spacing = (PAIRS.right - PAIRS.left) / pairs.length;
  const r = Math.max(1, Math.min(3.5, spacing / 3));
  const stride = Math.ceil(pairs.length / PAIRS.mostNumbers);

  const plot = svg("svg", {
    class: "dots pairs",
    viewBox: `0 0 ${PAIRS.width} ${PAIRS.height}`,
    role: "img",
    "aria-label": "Each round as a pair of dots",
  });
  for (const level of [low, (low + high) / 2, high])
    plot.append(
      svg("path", { class: "axis", d: `M${PAIRS.left} ${y(level)}H${PAIRS.right}` }),
      svg("text", { x: PAIRS.left - 6, y: y(level) + 4, "text-anchor": "end" }, lens.text(level)),
    );
  plot.append(svg("text", { x: PAIRS.left - 10, y: PAIRS.height - 4, "text-anchor": "end" }, "round"));
  pairs.forEach(({ round, base, head }, i) => {
    const x = PAIRS.left + (i + 0.5) * spacing;
    plot.append(
      svg("path", {
        class: `pair mark ${significant ? lens.wayOf(head - base) : "none"}`,
        d: `M${x} ${y(base)}V${y(head)}`,
      }),
      svg("circle", { class: "base", cx: x, cy: y(base), r }),
      svg("circle", { class: "head", cx: x, cy: y(head), r }),
    );
    if (i % stride === 0) plot.append(svg("text", { x, y: PAIRS.height - 4, "text-anchor": "middle" }, String(round)));
  });
  return plot;
}
