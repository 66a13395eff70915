// The data that data.c and history.c put into a page: a list of reports, or of timelines.
// Only the type checker reads this file.
// Values are means per run in the metric's unit, and null is unknown.

/** @typedef {number | null} Value */

/**
 * One benchmark.
 * @typedef {object} Report
 * @property {string} name
 * @property {{name: string, label: string}[]} sides The name is "base", "head" or "head 2".
 * @property {"together" | "interleaved" | null} rounds How the runs were made, if in rounds.
 * @property {number} alpha The threshold for p; 0 if nothing is tested.
 * @property {boolean} ofResults The functions are a harness's benchmarks, and the total is their geometric mean.
 * @property {boolean} pathsFolded Some were left out to keep the page small.
 * @property {boolean} functionsFolded
 * @property {boolean} estimated Paths were rebuilt from caller-callee edges.
 * @property {string[]} places Modules and files.
 * @property {Functions} functions
 * @property {Nodes} nodes
 * @property {Metric[]} metrics
 */

/**
 * Columns, the most important function first.
 * @typedef {object} Functions
 * @property {string[]} name
 * @property {number[]} module Index into `places`, as is `file`.
 * @property {number[]} file
 * @property {number[]} line
 * @property {Record<number, string | undefined>} oldName
 */

/**
 * Columns. Node 0 is the root, and a parent precedes its children.
 * @typedef {object} Nodes
 * @property {number[]} parent
 * @property {number[]} fn -1 for the root; -1 - N for a gap that stands for N folded callers.
 * @property {number[]} withRuns The nodes that `nodeRuns` covers.
 */

/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} unit
 * @property {boolean} higherIsBetter
 * @property {Side[]} sides
 * @property {Comparison[]} comparisons One for each side after the first.
 */

/**
 * @typedef {object} Side
 * @property {Value} total
 * @property {Value[]} self Per function, as is `inclusive`.
 * @property {Value[]} inclusive
 * @property {number[]} absent The functions that the side lacks.
 * @property {Value[]} nodeSelf Per node, as is `nodeInclusive`; empty if unknown.
 * @property {Value[]} nodeInclusive
 * @property {Run[]} runs Empty if there is only one.
 */

/**
 * @typedef {object} Run
 * @property {number} round From 1.
 * @property {Value} total
 * @property {Value[]} self For the first functions only, as is `inclusive`.
 * @property {Value[]} inclusive
 * @property {Value[]} nodeRuns
 */

/**
 * `size` is the base plus the head of what was tested. `raw` says that no correction for speed applies.
 * @typedef {[delta: Value, ratio: Value, low: Value, high: Value, p: Value, significant: 0 | 1, size: Value, raw: 0 | 1]} Test
 */

/**
 * @typedef {object} Comparison
 * @property {number} speed How long the head's machine took for the same work, relative to the base's.
 * @property {Test} total
 * @property {Record<number, Test | undefined>} self By function, as is `inclusive`.
 * @property {Record<number, Test | undefined>} inclusive
 * @property {Record<number, Test | undefined>} paths By node.
 * @property {Cause[]} causes
 */

/**
 * A change that the statistics support, traced to one node ("path") or to a function on all its paths.
 * @typedef {[scope: "path" | "self" | "inclusive", id: number, mark: "blamed" | "slower" | "faster"]} Cause
 */

/**
 * @typedef {object} Timeline
 * @property {string} title The metric and the benchmark.
 * @property {string} unit
 * @property {boolean} higherIsBetter
 * @property {Commit[]} records Oldest first.
 * @property {Series[]} series The total first.
 * @property {Move[]} changes Their `records` are first, earliest, record, latest and end, as in diff/history/history.h.
 * @property {Move[]} drifts Their `records` are first and last.
 */

/** @typedef {{commit: string, branch: string, time: string, cpu: string, runs: number, newMachine: boolean}} Commit */

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} module
 * @property {"total" | "self" | "inclusive"} measure
 * @property {Value[][]} raw Per record: the mean, then each run.
 * @property {Value[][]} [corrected] Likewise, at equal machine speed.
 */

/**
 * `named` are the other functions that the summary names for it.
 * @typedef {{series: number, before: number, after: number, records: number[], named: string[]}} Move
 */

export {};
