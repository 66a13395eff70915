// Opens pages in the browser that PROFGATE_BROWSER names: chromium, the default, or firefox. All tests of one process
// share one tab, since starting a browser costs more than most of them.

/** @import { TestContext } from "node:test" */
/** @import { KeyInput, LaunchOptions, Page } from "puppeteer-core" */
import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const DESKTOP = { width: 1280, height: 1000 };
export const PHONE = { width: 360, height: 700 };

/** @param {string[]} names */
function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  const found = names.flatMap((name) => folders.map((folder) => path.join(folder, name))).find(fs.existsSync);
  assert.ok(found, `these tests need ${names[0]} on PATH`);
  return found;
}

/**
 * Neither browser may look up any host.
 * @type {Record<string, () => LaunchOptions>}
 */
const BROWSERS = {
  chromium: () => ({
    executablePath: findProgram("chromium", "chromium-browser", "google-chrome"),
    pipe: true,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--host-resolver-rules=MAP * ~NOTFOUND",
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  }),
  firefox: () => ({
    browser: "firefox",
    executablePath: findProgram("firefox-esr", "firefox"),
    extraPrefsFirefox: { "network.dns.disabled": true, "dom.ipc.processPrelaunch.enabled": false },
  }),
};

const options = BROWSERS[process.env.PROFGATE_BROWSER ?? "chromium"]();
const browser = await puppeteer.launch({ ...options, defaultViewport: DESKTOP, timeout: 120_000 });
after(() => browser.close());

/** What a reader does and sees. Where a method takes `text`, it means the first match that contains it. */
export class Tab {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.visits = 0;
    /** @type {string[]} */
    this.complaints = [];
    page.on("request", (request) => {
      if (!request.isNavigationRequest() && !request.url().startsWith("data:"))
        this.complaints.push(`request: ${request.url()}`);
    });
    page.on("console", (message) => this.complaints.push(`console: ${message.text()}`));
    page.on("pageerror", (error) => this.complaints.push(`error: ${error instanceof Error ? error.stack : error}`));
    page.on("dialog", (dialog) => this.complaints.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  }

  /**
   * Always loads the page anew, as for a reader who was sent the link.
   * @param {string} file
   */
  async visit(file, hash = "") {
    await this.page.goto(`${pathToFileURL(file)}?${this.visits++}${hash}`);
  }

  hash() {
    return this.page.evaluate(() => location.hash);
  }

  /** @param {number} steps Negative goes back. */
  travel(steps) {
    return this.page.evaluate(
      (delta) =>
        new Promise((done) => {
          addEventListener("popstate", () => done(null), { once: true });
          history.go(delta);
        }),
      steps,
    );
  }

  /**
   * The texts of the matches that are displayed.
   * @param {string} selector
   */
  texts(selector) {
    return this.page.evaluate(
      (wanted) =>
        [...document.querySelectorAll(wanted)]
          .filter((one) => one.checkVisibility())
          .map((one) => (one instanceof HTMLElement ? one.innerText : one.textContent) ?? ""),
      selector,
    );
  }

  /** @param {string} selector */
  async text(selector) {
    return (await this.texts(selector)).join("\n");
  }

  /** @param {string} selector */
  count(selector) {
    return this.page.evaluate((wanted) => document.querySelectorAll(wanted).length, selector);
  }

  /** @param {string} selector Of a list or a field. */
  value(selector) {
    return this.page.evaluate((wanted) => {
      const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (document.querySelector(wanted));
      return control instanceof HTMLSelectElement ? control.selectedOptions[0].text : control.value;
    }, selector);
  }

  /**
   * Scrolls to a point of an element, and says where that is in the window.
   * @param {string} selector
   * @param {string} text
   * @param {{x?: number, y?: number}} offset
   */
  locate(selector, text, offset) {
    return this.page.evaluate(
      async (wanted, words, { x = 6, y = 6 }) => {
        const element = [...document.querySelectorAll(wanted)].find((one) => one.textContent?.includes(words));
        if (!element?.checkVisibility()) throw new Error(`no ${wanted} with "${words}" is displayed`);
        const point = () => ({ x: element.getClientRects()[0].left + x, y: element.getClientRects()[0].top + y });
        // Firefox aims the pointer by what it last painted.
        const painted = () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const reachable = () => element.contains(document.elementFromPoint(point().x, point().y));
        if (!reachable()) element.scrollIntoView();
        await painted();
        if (!reachable()) throw new Error(`something covers ${wanted}`);
        return point();
      },
      selector,
      text,
      offset,
    );
  }

  /**
   * @param {string} selector
   * @param {{x?: number, y?: number, count?: number}} how
   */
  async click(selector, text = "", how = {}) {
    const { x, y } = await this.locate(selector, text, how);
    await this.page.mouse.click(x, y, { count: how.count ?? 1 });
  }

  /**
   * @param {string} selector
   * @param {{x?: number, y?: number}} offset
   */
  async hover(selector, offset) {
    const { x, y } = await this.locate(selector, "", offset);
    await this.page.mouse.move(x, y);
  }

  /**
   * Opens a folded box, and waits until the page has heard of that.
   * @param {string} text In its summary.
   */
  async unfold(text, within = "main") {
    await this.click(`${within} summary`, text);
    await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  }

  /** @param {string} selector */
  focus(selector) {
    return this.page.evaluate(
      (wanted) => /** @type {HTMLElement} */ (document.querySelector(wanted)).focus(),
      selector,
    );
  }

  /** @param {KeyInput[]} keys */
  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** @param {string} text Replaces what is in the search field, which "/" must reach. */
  async search(text) {
    await this.page.evaluate(() => document.activeElement instanceof HTMLElement && document.activeElement.blur());
    await this.page.keyboard.type(`/${text}`);
  }

  /**
   * @param {string} selector Of a list.
   * @param {string} label
   */
  async choose(selector, label) {
    const value = await this.page.$$eval(
      `${selector} option`,
      (all, wanted) => all.find((option) => option.text === wanted)?.value,
      label,
    );
    assert.ok(value, `${selector} does not offer ${label}`);
    await this.page.select(selector, value);
  }

  /**
   * Whether the window shows the element's first line, with nothing over it.
   * @param {string} selector
   */
  inSight(selector) {
    return this.page.evaluate((wanted) => {
      const element = wanted === ":focus" ? document.activeElement : document.querySelector(wanted);
      if (!element || element === document.body) return false;
      const { left, top } = element.getClientRects()[0];
      return element.contains(document.elementFromPoint(left + 6, top + 6));
    }, selector);
  }

  /**
   * The texts of the matches that are cut off, or that reach beyond the window's width.
   * @param {string} selector
   */
  cutOff(selector) {
    return this.page.$$eval(selector, (all) =>
      all
        .filter((one) => {
          const { right } = one.getBoundingClientRect();
          for (let at = one.parentElement; at; at = at.parentElement)
            if (right > at.getBoundingClientRect().right + 1) return true;
          return one.scrollWidth > one.clientWidth + 1 && one.clientWidth > 0;
        })
        .map((one) => one.textContent),
    );
  }
}

// In the tab that Firefox starts with, the address bar has the focus.
const tab = new Tab(await browser.newPage());

/**
 * Opens a page, and fails the test if it ever asks for anything, logs anything, throws or opens a dialog.
 * @param {TestContext} t
 * @param {string} file
 */
export async function open(t, file, size = DESKTOP) {
  t.after(() => assert.deepEqual(tab.complaints.splice(0), []));
  if (tab.page.viewport()?.width !== size.width) await tab.page.setViewport(size);
  await tab.visit(file);
  return tab;
}
