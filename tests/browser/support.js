// Runs the program that PROFGATE names, and opens what it wrote in the Chromium on PATH.

/** @import { TestContext } from "node:test" */
/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const PROFGATE = path.resolve(process.env.PROFGATE ?? fileURLToPath(new URL("../../build/profgate", import.meta.url)));

function findChromium() {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
  assert.ok(found, "these tests need chromium on PATH");
  return found;
}

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "profgate-browser-"));

/** @type {Browser} */
const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] });

after(async () => {
  await browser.close();
  fs.rmSync(scratch, { recursive: true });
});

/**
 * @param {string} name
 * @param {(string | Buffer)[]} runs The content of each.
 * @returns {string} The side's folder, for `profgate`.
 */
export function writeSide(name, runs) {
  fs.mkdirSync(path.join(scratch, name));
  runs.forEach((run, i) => fs.writeFileSync(path.join(scratch, name, `${i}.txt`), run));
  return name;
}

/**
 * Folded stacks that differ from run to run by about 1%, the same way every time.
 * @param {Record<string, number>} stacks
 * @param {number} count
 * @param {number} seed
 */
export function noisyRuns(stacks, count, seed) {
  let state = seed * 7919;
  const noise = () => (state = (state * 48271) % 2147483647) / 2147483647 - 0.5;
  const line = (/** @type {[string, number]} */ [stack, weight]) =>
    `${stack} ${Math.round(weight * (1 + 0.03 * noise()))}\n`;
  return Array.from({ length: count }, () => Object.entries(stacks).map(line).join(""));
}

/**
 * @param {number} status The exit status to expect.
 * @param {string[]} args
 */
export function profgate(status, ...args) {
  const done = spawnSync(PROFGATE, args, { cwd: scratch, encoding: "utf8", maxBuffer: Infinity });
  assert.equal(done.status, status, `${done.error ?? ""}${done.stderr}${done.stdout?.slice(0, 2000)}`);
}

/**
 * @param {number} status
 * @param {string[]} args
 * @returns {string} The path of the page.
 */
export function writePage(status, ...args) {
  const file = path.join(fs.mkdtempSync(path.join(scratch, "page-")), "report.html");
  profgate(status, ...args, "-o", file);
  return file;
}

/**
 * Opens a page, and fails the test if it ever asks for anything, logs anything, throws or opens a dialog.
 * @param {TestContext} t
 * @param {string} file
 * @param {BrowserContextOptions} options
 * @returns {Promise<Page & {complaints: string[]}>}
 */
export async function open(t, file, options = {}) {
  const url = pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1280, height: 1200 }, offline: true, ...options });
  /** @type {string[]} */
  const complaints = [];
  page.setDefaultTimeout(20_000);
  page.on("request", (request) => request.url() === url || complaints.push(`request: ${request.url()}`));
  page.on("console", (message) => complaints.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => complaints.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  t.after(async () => {
    await page.close();
    assert.deepEqual(complaints, []);
  });
  await page.goto(url);
  return Object.assign(page, { complaints });
}

/**
 * The name at the top of the details.
 * @param {Page} page
 */
export function chosen(page) {
  return page.innerText("#details h3 code");
}

/**
 * @param {Page} page
 * @param {string[]} keys
 */
export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

/**
 * The texts in one column of the table of functions.
 * @param {Page} page
 * @param {number} number From 1.
 */
export function column(page, number) {
  return page.locator(`#functions td:nth-child(${number})${number === 1 ? " code" : ""}`).allTextContents();
}

/**
 * Sweeps the pointer over one row of the flame graph.
 * @param {Page} page
 * @param {number} row
 * @returns {Promise<Record<string, {x: number, width: number, fill: string | undefined}>>} By name; `fill` names a
 *   colour of the style sheet.
 */
export function framesInRow(page, row) {
  return page.evaluate(async (top) => {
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
      const pixel = copy?.getImageData(frame.x + frame.width / 2, top + 2, 1, 1).data.slice(0, 3);
      frame.fill = ["blamed", "slower-soft", "faster-soft", "frame", "frame-plain", "own", "surface"].find((name) => {
        canvas.style.color = `var(--${name})`;
        return getComputedStyle(canvas).color === `rgb(${pixel?.join(", ")})`;
      });
    }
    return frames;
  }, row * 22);
}
