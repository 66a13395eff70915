// Runs the program that PROFGATE names, in a scratch folder.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

const PROFGATE = path.resolve(process.env.PROFGATE ?? fileURLToPath(new URL("../../build/profgate", import.meta.url)));

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "profgate-browser-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

/**
 * @param {string} folder
 * @param {Record<string, string | Buffer>} files
 */
function writeFiles(folder, files) {
  fs.mkdirSync(path.join(scratch, folder), { recursive: true });
  for (const [name, content] of Object.entries(files)) fs.writeFileSync(path.join(scratch, folder, name), content);
}

/**
 * @param {string} name
 * @param {(string | Buffer)[]} runs The content of each.
 * @returns {string} The side's folder, for `profgate`.
 */
export function writeSide(name, runs) {
  writeFiles(name, Object.fromEntries(runs.map((run, i) => [`${String(i).padStart(3, "0")}.txt`, run])));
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
 * @param {string} folder
 * @param {number} status The exit status to expect.
 * @param {string} program
 * @param {string[]} args
 */
function runIn(folder, status, program, args) {
  const env = { ...process.env, XDG_CACHE_HOME: path.join(scratch, "cache"), GIT_CONFIG_GLOBAL: os.devNull };
  const options = { cwd: path.join(scratch, folder), env, maxBuffer: Infinity, timeout: 120_000 };
  const done = spawnSync(program, args, { ...options, encoding: "utf8", killSignal: "SIGKILL" });
  assert.equal(done.status, status, `${done.error ?? ""}${done.stderr}${done.stdout?.slice(0, 2000)}`);
}

/**
 * @param {number} status
 * @param {string[]} args
 */
export function profgate(status, ...args) {
  runIn(".", status, PROFGATE, args);
}

function newPagePath() {
  return path.join(fs.mkdtempSync(path.join(scratch, "page-")), "report.html");
}

/**
 * @param {number} status
 * @param {string[]} args
 * @returns {string} The path of the page.
 */
export function writePage(status, ...args) {
  const file = newPagePath();
  profgate(status, ...args, "-o", file);
  return file;
}

/**
 * The page of `profgate check` in a new repository.
 * @param {number} status
 * @param {Record<string, string>} committed Files, by name.
 * @param {Record<string, string>} edited
 */
export function checkPage(status, committed, edited) {
  const file = newPagePath();
  const folder = `${path.basename(path.dirname(file))}-project`;
  const git = (/** @type {string[]} */ ...args) =>
    runIn(folder, 0, "git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args]);
  writeFiles(folder, committed);
  git("init", "--initial-branch=main");
  git("add", ".");
  git("commit", "--message=Start");
  writeFiles(folder, edited);
  runIn(folder, status, PROFGATE, ["check", "-o", file]);
  return file;
}

/**
 * Stores one side for each commit, a day apart.
 * @param {string} suite
 * @param {[commit: string, runs: (string | Buffer)[]][]} commits
 * @param {string[]} args More for `baseline add`.
 */
export function storeCommits(suite, commits, ...args) {
  commits.forEach(([commit, runs], day) => {
    const time = new Date(Date.UTC(2026, 0, 1 + day)).toISOString().slice(0, 10);
    const side = writeSide(`${suite}-${day}`, runs);
    profgate(0, "baseline", "add", side, "--suite", suite, "--commit", commit, "--time", time, ...args);
  });
}

/**
 * A copy of a page without its script, as a reader sees it who has scripts turned off.
 * @param {string} file
 */
export function withoutScript(file) {
  const copy = newPagePath();
  const text = fs.readFileSync(file, "utf8");
  fs.writeFileSync(copy, text.slice(0, text.indexOf('<script type="module">')));
  return copy;
}
