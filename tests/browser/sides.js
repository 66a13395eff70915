// The small program that most tests compare: `hash` doubles, `pack` halves, `cache` goes and `old_plan` is renamed.

import { noisyRuns, writePage, writeSide } from "./program.js";

const STEADY = {
  "main;parse;read": 20000,
  "main;emit;write": 15000,
  "main;emit;escape": 9000,
  "main;check;types": 12000,
  "main;check;names": 8000,
  "main;link": 11000,
  "main;sort": 7000,
};
export const BASE = {
  ...STEADY,
  "main;parse;hash": 10000,
  "main;check;hash": 2000,
  "main;pack": 14000,
  "main;sort;cache": 5000, // under `main` its cost would count as having moved to `hash`
  "main;old_plan;cost": 6000,
};
export const HEAD = {
  ...STEADY,
  "main;parse;hash": 20000,
  "main;check;hash": 4000,
  "main;pack": 7000,
  "main;new_plan;cost": 6000,
};

export const base = writeSide("base", noisyRuns(BASE, 5, 1));
export const head = writeSide("head", noisyRuns(HEAD, 5, 2));
export const same = writeSide("same", noisyRuns(BASE, 5, 3));
export const failed = writePage(1, "gate", base, head, "--set", "normalize.rename=old_plan -> new_plan");
