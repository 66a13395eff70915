// Runs every test in one process, and so in one browser.

import fs from "node:fs";
import { describe } from "node:test";

/** @param {string} browser */
export async function runAllIn(browser) {
  process.env.PROFGATE_BROWSER = browser;
  await import("./browser.js");
  describe(browser, async () => {
    const names = fs.readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".test.js"));
    for (const name of names) await import(`./${name}`);
  });
}
