// Text from a profile stays text.

import assert from "node:assert/strict";
import test from "node:test";
import { open } from "./browser.js";
import { chosen, column, framesInRow } from "./graph.js";
import { storeCommits, writePage, writeSide } from "./program.js";

/** Each name as bytes in Latin-1, and how it should read if that differs. */
const NAMES = [
  ["</script><img src=x onerror=alert(1)>"],
  ["<!--<script>"],
  ["</title></code></pre><b>bold"],
  ['" onmouseover="alert(2)'],
  ["&lt &#60 a|b `c` @team =1+1"],
  ["__proto__"],
  ["bell\x07", "bell\\x07"],
  ["bad\xff\xfe", "bad\\xff\\xfe"],
  ["flip\xe2\x80\xaeped", "flip\\u202eped"],
  ["gr\xc3\xb6\xc3\x9fe", "größe"],
];
const READABLE = NAMES.map((name) => name[name.length - 1]);

/** @param {number} first The weight of the first name. */
function profile(first) {
  return Buffer.from(NAMES.map(([name], i) => `main;${name} ${i === 0 ? first : 10007 + i}\n`).join(""), "latin1");
}

const [light, heavy] = [10001, 40001].map((weight) => [profile(weight), profile(weight + 102)]);
const base = writeSide("<i>base", light);
const head = writeSide("marked-up", heavy);
const failed = writePage(1, "gate", base, head, "--raw-names");

test("hostile names are inert and readable", async (t) => {
  const tab = await open(t, failed);
  assert.ok((await tab.page.title()).includes(READABLE[0]));
  assert.equal(await tab.text("h1 code"), READABLE[0]);
  assert.equal((await tab.texts(".masthead code"))[0], "<i>base");
  assert.equal(await chosen(tab), READABLE[0]);
  assert.deepEqual((await column(tab, "Function")).sort(), ["main", ...READABLE].sort());
  assert.ok(READABLE[2] in (await framesInRow(tab, 2)));
  assert.equal(await tab.count("img, [onerror], [onmouseover], main b:not(.masthead > b)"), 0);
  assert.equal(await tab.count("script"), 2);

  await tab.click("#functions button", READABLE[4]);
  await tab.visit(failed, `${await tab.hash()}&search=${encodeURIComponent(READABLE[0])}`);
  assert.deepEqual([await chosen(tab), await tab.value("#search")], [READABLE[4], READABLE[0]]);
  assert.equal(await tab.count("img"), 0);
});

test("so they are in a history", async (t) => {
  storeCommits(
    "markup",
    [1, 2, 3, 4, 5, 6, 7, 8].map((day) => [`c${day}`, day < 5 ? light : heavy]),
    "--branch",
    READABLE[0],
  );
  const tab = await open(t, writePage(0, "history", "--suite", "markup", "--raw-names"));
  assert.ok((await tab.texts("figcaption code")).includes(READABLE[0]));
  assert.ok((await tab.text("#commit")).includes(READABLE[0]));
  assert.equal(await tab.count("img"), 0);
});

test("the page's policy admits no other script", async (t) => {
  const tab = await open(t, failed);
  const policy = await tab.page.$eval("meta[http-equiv=Content-Security-Policy]", (meta) => meta.content);
  assert.match(policy, /^default-src 'none';/);
  const refused = await tab.page.evaluate(
    () =>
      new Promise((done) => {
        document.addEventListener("securitypolicyviolation", (event) => setTimeout(done, 100, event.blockedURI));
        document.body.append(Object.assign(document.createElement("script"), { text: "document.title = 'ran'" }));
      }),
  );
  assert.equal(refused, "inline");
  assert.notEqual(await tab.page.title(), "ran");
  tab.complaints = tab.complaints.filter((complaint) => !/Content.Security.Policy/.test(complaint));
});
