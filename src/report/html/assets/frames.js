// The trees that the flame graph draws: the call tree, and the callers or callees of one function.
// A frame makes its children when first asked, so that the cost follows what is on screen. Nothing here recurses.

/** @import { Lens, Mark, Reading } from "./lens.js" */
/** @import { Nodes, Side } from "./types.js" */
import { percent } from "./format.js";
import { known } from "./lens.js";

/** @typedef {"tree" | "callers" | "callees"} View */

/**
 * What one node contributes to a frame. `change` is that of the chosen measure; `marked` splits `room` by mark.
 * @typedef {{node: number, base: number, head: number, room: number, change: number, marked: Record<Mark, number>}} Part
 */

/**
 * @typedef {object} Frame
 * @property {number} fn
 * @property {number} node -1 unless the frame is exactly one node of the call tree.
 * @property {Frame | null} parent
 * @property {number} depth
 * @property {Part[]} parts
 * @property {Part} sum
 * @property {Frame[] | null} children Use Frames.childrenOf.
 */

/** @type {Mark[]} */
const MARKS = ["blamed", "slower", "faster", "none"];

/** A remainder below this part of its node is rounding, not folded frames. */
const ROUNDING = 1e-4;

/**
 * @param {Part[]} parts
 * @returns {Part}
 */
function sumOf(parts) {
  if (parts.length === 1) return parts[0];
  const marked = { blamed: 0, slower: 0, faster: 0, none: 0 };
  const sum = { node: parts[0]?.node ?? -1, base: 0, head: 0, room: 0, change: 0, marked };
  for (const part of parts) {
    sum.base += part.base;
    sum.head += part.head;
    sum.room += part.room;
    sum.change += part.change;
    for (const mark of MARKS) marked[mark] += part.marked[mark];
  }
  return sum;
}

/**
 * @param {Part[]} parts
 * @param {(part: Part) => number} keyOf
 */
function groupParts(parts, keyOf) {
  /** @type {Map<number, Part[]>} */
  const groups = new Map();
  for (const part of parts) {
    const group = groups.get(keyOf(part));
    if (group) group.push(part);
    else groups.set(keyOf(part), [part]);
  }
  return [...groups.values()];
}

/**
 * The nodes whose function passes `test` and that lie below no other such node.
 * @param {Nodes} nodes
 * @param {(fn: number) => boolean} test
 */
export function outermostNodes(nodes, test) {
  const covered = new Uint8Array(nodes.fn.length);
  const found = [];
  for (let node = 1; node < covered.length; node++) {
    covered[node] = covered[nodes.parent[node]];
    if (!covered[node] && test(nodes.fn[node])) {
      covered[node] = 1;
      found.push(node);
    }
  }
  return found;
}

export class Frames {
  /**
   * @param {Lens} lens
   * @param {View} view
   * @param {number} subject The function whose callers or callees are wanted.
   */
  constructor(lens, view, subject) {
    this.lens = lens;
    this.view = view;
    this.nodes = lens.report.nodes;
    const count = this.nodes.fn.length;
    this.firstChild = new Int32Array(count);
    this.nextSibling = new Int32Array(count);
    this.room = new Float64Array(count);
    this.foldedRoom = new Float64Array(count);
    this.measureNodes();
    const parts = view === "tree" ? [0] : this.nodesOf(subject);
    this.root = this.frame(
      view === "tree" ? -1 : subject,
      null,
      parts.map((node) => this.part(node)),
    );
  }

  /**
   * For each node, what its callees outside the page cost.
   * @param {Side} side
   */
  foldedCosts({ nodeSelf, nodeInclusive }) {
    const rest = new Float64Array(this.room.length);
    for (let node = nodeInclusive.length - 1; node >= 0; node--) {
      const inclusive = nodeInclusive[node] ?? 0;
      rest[node] += inclusive - (nodeSelf[node] ?? 0);
      if (rest[node] <= ROUNDING * inclusive) rest[node] = 0;
      if (node > 0) rest[this.nodes.parent[node]] -= inclusive;
    }
    return rest;
  }

  measureNodes() {
    const { lens, room } = this;
    const [foldedBase, foldedHead] = [this.foldedCosts(lens.base), this.foldedCosts(lens.head)];
    for (let node = room.length - 1; node >= 0; node--) {
      this.foldedRoom[node] = lens.room(foldedBase[node], foldedHead[node]);
      room[node] += this.foldedRoom[node] + lens.room(known(lens.base.nodeSelf[node]), known(lens.head.nodeSelf[node]));
      if (node === 0) break;
      const parent = this.nodes.parent[node];
      room[parent] += room[node];
      this.nextSibling[node] = this.firstChild[parent];
      this.firstChild[parent] = node;
    }
  }

  /** Whether frames carry the subject's own cost only, and not that of its callees. */
  get selfOnly() {
    return this.view === "callers" && this.lens.choice.measure === "self";
  }

  /** @param {number} fn */
  nodesOf(fn) {
    if (!this.selfOnly) return outermostNodes(this.nodes, (other) => other === fn);
    return this.nodes.fn.flatMap((other, node) => (other === fn ? [node] : []));
  }

  /**
   * @param {number} node
   * @returns {Part}
   */
  part(node) {
    const chosen = this.lens.readNode(node, this.lens.choice.measure);
    const base = this.selfOnly ? chosen.base : known(this.lens.base.nodeInclusive[node]);
    const head = this.selfOnly ? chosen.head : known(this.lens.head.nodeInclusive[node]);
    const room = this.selfOnly ? this.lens.room(base, head) : this.room[node];
    const marked = { blamed: 0, slower: 0, faster: 0, none: 0 };
    marked[chosen.mark] = room;
    return { node, base, head, room, change: this.lens.scaledChange(chosen), marked };
  }

  /**
   * @param {number} fn
   * @param {Frame | null} parent
   * @param {Part[]} parts
   * @returns {Frame}
   */
  frame(fn, parent, parts) {
    const node = this.view !== "callers" && parts.length === 1 ? parts[0].node : -1;
    return { fn, node, parent, depth: parent ? parent.depth + 1 : 0, parts, sum: sumOf(parts), children: null };
  }

  /** @param {Part[]} parts */
  partsBelow(parts) {
    const below = [];
    for (const { node } of parts)
      for (let child = this.firstChild[node]; child > 0; child = this.nextSibling[child]) below.push(this.part(child));
    return below;
  }

  /** @param {Part[]} parts */
  partsAbove(parts) {
    const moved = parts.map((part) => ({ ...part, node: this.nodes.parent[part.node] }));
    return groupParts(moved, (part) => part.node)
      .map(sumOf)
      .filter((part) => part.node > 0);
  }

  /**
   * The widest first.
   * @param {Frame} frame
   */
  childrenOf(frame) {
    if (!frame.children) {
      const parts = this.view === "callers" ? this.partsAbove(frame.parts) : this.partsBelow(frame.parts);
      const visible = parts.filter((part) => part.room > 0);
      const groups =
        this.view === "tree" ? visible.map((part) => [part]) : groupParts(visible, (part) => this.nodes.fn[part.node]);
      frame.children = groups.map((group) => this.frame(this.nodes.fn[group[0].node], frame, group));
      frame.children.sort((a, b) => b.sum.room - a.sum.room);
    }
    return frame.children;
  }

  /**
   * The room of the frame's callees that are not in the page.
   * @param {Frame} frame
   */
  foldedBelow(frame) {
    return this.view === "callers" ? 0 : frame.parts.reduce((sum, part) => sum + this.foldedRoom[part.node], 0);
  }

  /**
   * A frame that merges several paths has the mark of most of its cost.
   * @param {Frame} frame
   * @returns {Mark}
   */
  markOf({ fn, parent, sum }) {
    if (!parent && fn >= 0) return this.lens.readFunction(fn, this.lens.choice.measure).mark;
    const mark = MARKS.find((other) => sum.marked[other] > sum.room / 2) ?? "none";
    // Callers carry the subject's cost, but not its blame.
    return mark === "blamed" && this.view === "callers" ? "slower" : mark;
  }

  /**
   * What the frame's width stands for.
   * @param {Frame} frame
   * @returns {Reading}
   */
  read(frame) {
    if (frame.node >= 0) return this.lens.readNode(frame.node, "inclusive");
    return this.lens.read(frame.sum.base, frame.sum.head, undefined, this.markOf(frame));
  }

  /**
   * The frame of a node of the call tree, or of its deepest ancestor that has any cost.
   * @param {number} node
   */
  frameOf(node) {
    const path = [];
    for (let at = node; at > 0; at = this.nodes.parent[at]) path.push(at);
    let frame = this.root;
    for (const step of path.reverse()) {
      const child = this.childrenOf(frame).find((other) => other.node === step);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  /**
   * What finds the frame again under another lens: its node in the call tree, or else the functions that lead to it.
   * @param {Frame} frame
   */
  keyOf(frame) {
    if (this.view === "tree") return frame.parent ? [frame.node] : [];
    const key = [];
    for (let at = frame; at.parent; at = at.parent) key.push(at.fn);
    return key.reverse();
  }

  /**
   * The frame with that key, or its deepest ancestor that has any cost.
   * @param {number[]} key
   */
  frameAt(key) {
    if (this.view === "tree") return this.frameOf(key[0] ?? 0);
    let frame = this.root;
    for (const fn of key) {
      const child = this.childrenOf(frame).find((other) => other.fn === fn);
      if (!child) break;
      frame = child;
    }
    return frame;
  }

  title() {
    const { lens, root } = this;
    if (lens.head.nodeInclusive.length === 0) return `The profiles give no call paths for ${lens.metric.name}`;
    if (this.view === "tree") return "Call tree";
    const title = `${this.view === "callers" ? "Callers" : "Callees"} of ${lens.name(root.fn)}`;
    const whole = lens.readFunction(root.fn, this.selfOnly ? "self" : "inclusive");
    if (this.selfOnly && whole.base + whole.head === 0) return `${title}, which has no cost of its own`;
    const held = (root.sum.base + root.sum.head) / (whole.base + whole.head);
    return held < 0.995 ? `${title}: the paths in this page hold ${percent(held)} of its cost` : title;
  }

  /**
   * @param {number[]} nodes
   * @returns {number[]} The same nodes, the widest first, less those without cost.
   */
  byRoom(nodes) {
    return nodes.filter((node) => this.room[node] > 0).sort((a, b) => this.room[b] - this.room[a]);
  }
}
