// Places frames in rows. Rows are added as the reader scrolls, and frames too thin to see are never placed.

/** @import { Frame, Frames } from "./frames.js" */

/**
 * `frame` is null for callees that were folded away.
 * @typedef {{frame: Frame | null, x: number, width: number}} Box
 */

const THINNEST = 0.75;

export class Layout {
  /**
   * @param {Frames} frames
   * @param {Frame} focus Takes the whole width, as do its ancestors.
   * @param {number} width
   */
  constructor(frames, focus, width) {
    this.frames = frames;
    this.scale = width / focus.sum.room;
    this.complete = false;
    /** @type {Box[][]} */
    this.rows = [];
    for (let frame = /** @type {Frame | null} */ (focus); frame; frame = frame.parent)
      this.rows.push([{ frame, x: 0, width }]);
    this.rows.reverse();
  }

  /** @param {number} rowCount */
  extendTo(rowCount) {
    while (!this.complete && this.rows.length < rowCount) {
      const row = this.rows[this.rows.length - 1].flatMap((box) => this.boxesBelow(box));
      if (row.length > 0) this.rows.push(row);
      else this.complete = true;
    }
  }

  /** @param {Box} box */
  boxesBelow({ frame, x }) {
    /** @type {Box[]} */
    const boxes = [];
    if (!frame) return boxes;
    let next = x;
    for (const child of this.frames.childrenOf(frame)) {
      const width = child.sum.room * this.scale;
      if (width >= THINNEST) boxes.push({ frame: child, x: next, width });
      next += width;
    }
    const folded = this.frames.foldedBelow(frame) * this.scale;
    if (folded >= THINNEST) boxes.push({ frame: null, x: next, width: folded });
    return boxes;
  }

  /**
   * @param {number} row
   * @param {number} x
   */
  boxAt(row, x) {
    return this.rows[row]?.find((box) => box.x <= x && x < box.x + box.width);
  }

  /**
   * The frames in the row of `frame`, from left to right.
   * @param {Frame} frame
   */
  rowOf(frame) {
    this.extendTo(frame.depth + 1);
    return (this.rows[frame.depth] ?? []).flatMap((box) => box.frame ?? []);
  }
}
