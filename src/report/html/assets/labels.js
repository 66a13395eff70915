// Fits labels along a line, so that none overprints another or runs off the chart.

/** @typedef {keyof typeof LABEL_FONTS} Font */

/** As the style sheets set them. */
const LABEL_FONTS = { axis: "11px", mark: "600 12px" };
const LABEL_GAP = 4;

const ruler = document.createElement("canvas").getContext("2d");
const FONT_FAMILY = getComputedStyle(document.body).fontFamily;

/**
 * A little generous, as a canvas cannot measure the page's digits of equal width.
 * @param {string} text
 * @param {Font} font
 */
export function textWidth(text, font) {
  if (!ruler) throw new Error("this browser cannot draw on a canvas");
  ruler.font = `${LABEL_FONTS[font]} ${FONT_FAMILY}`;
  return 1.03 * ruler.measureText(text.replace(/\d/g, "0")).width;
}

/**
 * Gives up the middle of a text that is too wide.
 * @param {string} text
 * @param {Font} font
 * @param {number} width
 */
export function withinWidth(text, font, width) {
  const letters = [...text];
  let shown = text;
  for (let kept = letters.length >> 1; kept > 0 && textWidth(shown, font) > width; kept--)
    shown = `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  return shown;
}

/**
 * Every label gets its shortest text before any gets a longer one.
 * @param {{x: number, texts: string[]}[]} wanted Where each should start, and its texts from the shortest up.
 * @param {Font} font
 * @param {number} left
 * @param {number} right
 * @returns {({x: number, end: number, text: string} | null)[]} Null where not even the shortest fits.
 */
export function placeLabels(wanted, font, left, right) {
  /** @type {ReturnType<typeof placeLabels>} */
  const placed = wanted.map(() => null);
  for (let level = 0; wanted.some(({ texts }) => level < texts.length); level++) {
    wanted.forEach(({ x: start, texts }, i) => {
      if (level >= texts.length) return;
      const width = textWidth(texts[level], font);
      const x = Math.max(left, Math.min(start, right - width));
      const label = { x, end: x + width, text: texts[level] };
      const clear = placed.every(
        (other, j) => !other || j === i || other.end + LABEL_GAP <= x || label.end + LABEL_GAP <= other.x,
      );
      if (clear && width <= right - left) placed[i] = label;
    });
  }
  return placed;
}
