// Reads the explorer of a report.

/** @import { Tab } from "./browser.js" */

/**
 * The name at the top of the details.
 * @param {Tab} tab
 */
export function chosen(tab) {
  return tab.text("#details h3 code");
}

/**
 * The texts in one column of the table of functions.
 * @param {Tab} tab
 * @param {string} title How its heading starts.
 */
export async function column(tab, title) {
  const number = (await tab.texts("#functions th")).findIndex((heading) => heading.startsWith(title)) + 1;
  return tab.texts(`#functions td:nth-child(${number})${number === 1 ? " code" : ""}`);
}

/**
 * @param {Tab} tab
 * @param {number} row
 * @param {string} name
 */
export async function clickFrame(tab, row, name, count = 1) {
  const { x } = (await framesInRow(tab, row))[name];
  await tab.click("#flame-canvas", "", { x: x + 5, y: row * 22 + 10, count });
}

/**
 * Sweeps the pointer over one row of the flame graph.
 * @param {Tab} tab
 * @param {number} row
 * @returns {Promise<Record<string, {x: number, width: number, fill: string | undefined}>>} By name; `fill` names a
 *   colour of the style sheet, or is "dimmed".
 */
export function framesInRow(tab, row) {
  return tab.page.evaluate(async (top) => {
    await new Promise((painted) => requestAnimationFrame(painted));
    const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
    const tip = /** @type {HTMLElement} */ (document.getElementById("tip"));
    const { left, top: y, width } = canvas.getBoundingClientRect();
    /** @type {Record<string, {x: number, width: number, fill: string | undefined}>} */
    const frames = {};
    for (let x = 1; x < width; x += 3) {
      canvas.dispatchEvent(new MouseEvent("mousemove", { clientX: left + x, clientY: y + top + 10 }));
      if (!tip.hidden) (frames[tip.firstChild?.textContent ?? ""] ??= { x, width: 0, fill: undefined }).width += 3;
    }
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", { willReadFrequently: true });
    copy?.drawImage(canvas, 0, 0);
    for (const frame of Object.values(frames)) {
      const [red, green, blue, alpha] = copy?.getImageData(frame.x + frame.width / 2, top + 3, 1, 1).data ?? [];
      frame.fill =
        alpha < 128
          ? "dimmed"
          : ["blamed", "slower-soft", "faster-soft", "frame", "frame-plain", "own", "surface"].find((name) => {
              canvas.style.color = `var(--${name})`;
              return getComputedStyle(canvas).color === `rgb(${red}, ${green}, ${blue})`;
            });
    }
    return frames;
  }, row * 22);
}
