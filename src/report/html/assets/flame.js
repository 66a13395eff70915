// The flame graph: a canvas the size of its window, over which the rows scroll.

/** @import { Frame, Frames } from "./frames.js" */
import { byId, html } from "./dom.js";
import { act } from "./keys.js";
import { Layout } from "./layout.js";
import { Painter, ROW_HEIGHT } from "./paint.js";
import { describe } from "./details.js";

const ROWS_AHEAD = 60;
const FEWEST_ROWS = 9;
/** Half a row shows that there are more. */
const MOST_ROWS = 22.5;
/** The rest of a small window is for the details. */
const MOST_OF_WINDOW = 0.55;

/** The pixels that a revealed frame should have, and the fewest it may have to keep its siblings in sight. */
const READABLE_WIDTH = 70;
const VISIBLE_WIDTH = 12;

export class Flame {
  /**
   * @param {Frames} frames
   * @param {(selected: Frame | null, zoomed: boolean) => void} onMove For what the reader does. Null keeps the selection.
   */
  constructor(frames, onMove) {
    this.window = byId("flame", HTMLDivElement);
    this.extent = byId("flame-extent", HTMLDivElement);
    this.canvas = byId("flame-canvas", HTMLCanvasElement);
    this.tip = byId("tip", HTMLDivElement);
    this.unzoom = byId("unzoom", HTMLButtonElement);
    this.onMove = onMove;
    this.frames = frames;
    this.focus = frames.root;
    this.layout = new Layout(frames, this.focus, 1);
    /** @type {Frame | null} */
    this.selected = null;
    /** @type {Set<number> | null} The functions that a search found. */
    this.matches = null;
    this.pendingPaint = 0;
    this.listen();
  }

  listen() {
    new ResizeObserver(() => this.zoom(this.focus)).observe(byId("flame-width", HTMLDivElement));
    this.window.addEventListener("scroll", () => this.draw());
    this.window.addEventListener("keydown", (event) => this.press(event));
    this.unzoom.addEventListener("click", () => {
      this.zoomAsAsked(this.frames.root);
      this.window.focus({ preventScroll: true });
    });
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tip.hidden = true));
    this.canvas.addEventListener("click", (event) => {
      const frame = this.frameAt(event);
      if (frame && frame === this.selected) this.zoomAsAsked(frame);
      else if (frame) this.pick(frame);
    });
  }

  /**
   * @param {Frames} frames
   * @param {Frame | null} selected
   * @param {Frame | null} focus Null zooms no further than it takes to read the selection.
   */
  show(frames, selected, focus) {
    const moves = frames !== this.frames || selected !== this.selected || focus !== this.focus;
    if (frames !== this.frames) this.window.scrollTop = 0;
    this.frames = frames;
    this.selected = selected;
    this.zoom(focus ?? (selected ? this.readableAbove(selected) : frames.root));
    if (moves) this.scrollTo(selected && this.isPlaced(selected) ? selected : this.focus, 4);
  }

  /** @param {Frame} focus */
  zoom(focus) {
    this.focus = focus;
    this.layout = new Layout(this.frames, focus, this.window.clientWidth);
    this.unzoom.disabled = focus === this.frames.root;
    this.tip.hidden = true;
    this.draw();
  }

  /** @param {Frame} focus */
  zoomAsAsked(focus) {
    this.zoom(focus);
    if (this.selected) this.scrollTo(this.selected);
    this.onMove(null, true);
  }

  /**
   * The outermost zoom in which a frame can be read.
   * @param {Frame} frame
   */
  readableAbove(frame) {
    const widthUnder = (/** @type {Frame} */ top) => (this.window.clientWidth * frame.sum.room) / top.sum.room;
    let focus = frame;
    while (focus.parent) {
      const costsLittle = focus.sum.room < 2 * frame.sum.room || focus.parent.sum.room < 1.1 * focus.sum.room;
      if (widthUnder(focus.parent) < (costsLittle ? VISIBLE_WIDTH : READABLE_WIDTH)) break;
      focus = focus.parent;
    }
    return focus;
  }

  /** @param {Frame} frame */
  isPlaced(frame) {
    return this.layout.rowOf(frame).includes(frame);
  }

  /**
   * Selects a frame on the reader's behalf.
   * @param {Frame} frame
   */
  pick(frame) {
    this.selected = frame;
    const zooms = frame.depth < this.focus.depth || !this.isPlaced(frame);
    if (zooms) this.zoom(frame);
    this.scrollTo(frame);
    this.onMove(frame, zooms);
  }

  /**
   * @param {Frame} frame
   * @param {number} margin Rows to keep in sight above and below.
   */
  scrollTo(frame, margin = 0) {
    const highest = (frame.depth + 1 + margin) * ROW_HEIGHT - this.resize(frame.depth);
    const lowest = (frame.depth - margin) * ROW_HEIGHT;
    this.window.scrollTop = Math.max(highest, Math.min(lowest, this.window.scrollTop));
    this.draw();
  }

  /** @param {number} row The layout must reach well past this one. */
  resize(row) {
    this.layout.extendTo(row + ROWS_AHEAD);
    const rows = Math.max(FEWEST_ROWS, this.layout.rows.length);
    const fitting = Math.floor((MOST_OF_WINDOW * innerHeight) / ROW_HEIGHT) - 0.5;
    const height = Math.min(MOST_ROWS, Math.max(FEWEST_ROWS, fitting), rows) * ROW_HEIGHT;
    this.extent.style.height = `${rows * ROW_HEIGHT}px`;
    this.window.style.height = this.canvas.style.height = `${height}px`;
    return height;
  }

  /** Paints once before the next frame of the screen, however often it is asked. */
  draw() {
    cancelAnimationFrame(this.pendingPaint);
    this.pendingPaint = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const height = this.resize(Math.floor(this.window.scrollTop / ROW_HEIGHT));
    const top = this.window.scrollTop;
    this.canvas.width = Math.round(this.window.clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(height * devicePixelRatio);

    const painter = new Painter(this.canvas, this.frames);
    const first = Math.floor(top / ROW_HEIGHT);
    this.layout.rows.slice(first, first + MOST_ROWS + 2).forEach((row, i) => {
      const y = (first + i) * ROW_HEIGHT - top;
      for (const box of row) {
        const matches = box.frame !== null && this.matches?.has(box.frame.fn);
        // Callers and callees are there to show the functions around a match, so only the call tree dims.
        const dimmed = this.frames.view === "tree" && this.matches && !matches && box.frame !== this.selected;
        // The callers of a zoomed frame are not to scale.
        painter.box(box, y, dimmed ? 0.3 : first + i < this.focus.depth ? 0.6 : 1);
        if (matches) painter.outline(box, y, painter.palette.accent, 1.5);
      }
    });
    const depth = this.selected?.depth ?? -1;
    const chosen = this.layout.rows[depth]?.find((box) => box.frame === this.selected);
    if (chosen) painter.outline(chosen, depth * ROW_HEIGHT - top, painter.palette.text, 2, [], 1);
  }

  /** @param {MouseEvent} event */
  frameAt(event) {
    const row = Math.floor((event.offsetY + this.window.scrollTop) / ROW_HEIGHT);
    return this.layout.boxAt(row, event.offsetX)?.frame ?? null;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const frame = this.frameAt(event);
    this.canvas.classList.toggle("over-frame", frame !== null);
    this.tip.hidden = frame === null;
    if (!frame) return;
    const { lens } = this.frames;
    this.tip.replaceChildren(html("code", {}, lens.name(frame.fn)), describe(lens, this.frames.read(frame)));
    const rightmost = document.documentElement.clientWidth - this.tip.offsetWidth - 8;
    const below = event.clientY + 18 + this.tip.offsetHeight < innerHeight;
    this.tip.style.left = `${Math.max(8, Math.min(event.clientX + 12, rightmost))}px`;
    this.tip.style.top = `${below ? event.clientY + 18 : event.clientY - 10 - this.tip.offsetHeight}px`;
  }

  /**
   * @param {Frame} frame
   * @param {number} step
   */
  beside(frame, step) {
    const row = this.layout.rowOf(frame);
    return row[row.indexOf(frame) + step];
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const frame = this.selected && this.isPlaced(this.selected) ? this.selected : this.focus;
    const go = (/** @type {() => Frame | null | undefined} */ next) => () => {
      const target = next();
      if (target) this.pick(target);
      this.window.scrollIntoView({ block: "nearest" });
    };
    act(event, {
      ArrowUp: go(() => frame.parent),
      ArrowDown: go(() => (frame.depth < this.focus.depth ? this.beneath(frame) : this.frames.childrenOf(frame)[0])),
      ArrowLeft: go(() => this.beside(frame, -1)),
      ArrowRight: go(() => this.beside(frame, 1)),
      Home: go(() => this.frames.root),
      Enter: () => this.zoomAsAsked(this.selected ?? frame),
      Escape: () => this.zoomAsAsked(this.frames.root),
    });
  }

  /**
   * The next frame on the way from an ancestor of the focus down to it.
   * @param {Frame} frame
   */
  beneath(frame) {
    return this.layout.rows[frame.depth + 1][0].frame;
  }
}
