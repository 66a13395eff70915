// A report in a narrow window.

import assert from "node:assert/strict";
import test from "node:test";
import { PHONE, open } from "./browser.js";
import { chosen, clickFrame, column } from "./graph.js";
import { noisyRuns, writePage, writeSide } from "./program.js";

const LONG = "com.example.storage.index.SegmentedInvertedIndexWriter.flushPendingDocuments";
const stacks = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`main;${LONG}${i}`, 1000 + 10 * i]));
const tower = Array.from({ length: 30 }, (_, i) => `level${i}`).join(";");
const side = (/** @type {string} */ name, /** @type {number} */ hot) =>
  writeSide(name, noisyRuns({ ...stacks, [`main;${tower}`]: 30000, [`main;${LONG}`]: hot }, 5, hot));
const page = writePage(1, "gate", side("narrow-base", 20000), side("narrow-head", 40000));

test("on a phone no name is cut, and the details open in sight", async (t) => {
  const tab = await open(t, page, PHONE);
  await tab.click("label", "Callers");
  assert.equal((await column(tab, "Function"))[0], LONG);
  assert.deepEqual(await tab.cutOff("code, #graph-title, #functions, #controls > *"), []);
  await tab.click("label", "Call tree");
  await clickFrame(tab, 2, "level0");
  assert.equal(await chosen(tab), "level0");
  assert.ok(await tab.inSight("#details h3"));
  assert.ok(await tab.inSight("#details .reading"));
  await tab.click("#functions tr:nth-child(20) button");
  assert.deepEqual([await tab.inSight("#details h3"), await tab.inSight("#flame:focus")], [true, true]);
});

test("the keyboard's focus stays in sight", async (t) => {
  const tab = await open(t, page, PHONE);
  await tab.focus(".finding a");
  for (let stop = 0; stop < 14; stop++) {
    await tab.press("Tab");
    assert.ok(await tab.inSight(":focus"), `stop ${stop}: ${await tab.text(":focus")}`);
  }
  await tab.focus("#more");
  await tab.press("Enter");
  assert.equal(await tab.text(":focus"), (await column(tab, "Function"))[25]);
  assert.ok(await tab.inSight(":focus"));
  await tab.press("s");
  assert.ok(await tab.inSight(":focus"));
  await tab.press("/");
  assert.ok(await tab.inSight("#search:focus"));
});
