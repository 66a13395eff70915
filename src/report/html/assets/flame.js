// The flame graph: a canvas the size of its window, over which the rows scroll.

/** @import { Frame, Frames } from "./frames.js" */
import { byId, html } from "./dom.js";
import { Layout } from "./layout.js";
import { Painter, ROW_HEIGHT } from "./paint.js";
import { describe } from "./details.js";

const ROWS_AHEAD = 60;
const FEWEST_ROWS = 9;
/** Half a row shows that there are more. */
const MOST_ROWS = 22.5;

/** The pixels that a revealed frame should have, and the fewest it may have to keep its siblings in sight. */
const READABLE_WIDTH = 70;
const VISIBLE_WIDTH = 12;

export class Flame {
  /**
   * @param {Frames} frames
   * @param {(frame: Frame) => void} onSelect
   */
  constructor(frames, onSelect) {
    this.window = byId("flame", HTMLDivElement);
    this.extent = byId("flame-extent", HTMLDivElement);
    this.canvas = byId("flame-canvas", HTMLCanvasElement);
    this.tip = byId("tip", HTMLDivElement);
    this.unzoom = byId("unzoom", HTMLButtonElement);
    this.onSelect = onSelect;
    this.frames = frames;
    this.focus = frames.root;
    this.layout = new Layout(frames, this.focus, 1);
    /** @type {Frame | null} */
    this.selected = null;
    /** @type {Uint8Array | null} Per function, while there is a search. */
    this.matches = null;
    this.pendingPaint = 0;
    this.listen();
  }

  listen() {
    new ResizeObserver(() => this.zoom(this.focus)).observe(byId("flame-width", HTMLDivElement));
    this.window.addEventListener("scroll", () => this.draw());
    this.window.addEventListener("keydown", (event) => this.press(event));
    this.unzoom.addEventListener("click", () => {
      this.zoomOut();
      this.window.focus({ preventScroll: true });
    });
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => (this.tip.hidden = true));
    this.canvas.addEventListener("click", (event) => {
      const frame = this.frameAt(event);
      if (frame && frame === this.selected) this.zoom(frame);
      else if (frame) this.pick(frame);
    });
  }

  /** @param {Frames} frames */
  show(frames) {
    this.frames = frames;
    this.selected = null;
    this.window.scrollTop = 0;
    this.zoom(frames.root);
  }

  /** @param {Frame} focus */
  zoom(focus) {
    this.focus = focus;
    this.layout = new Layout(this.frames, focus, this.window.clientWidth);
    this.unzoom.disabled = focus === this.frames.root;
    this.tip.hidden = true;
    this.draw();
  }

  zoomOut() {
    this.zoom(this.frames.root);
    if (this.selected) this.scrollTo(this.selected);
  }

  /**
   * Selects a frame, and zooms no further than it takes to read it.
   * @param {Frame} frame
   * @param {Frame | null} wanted The zoom to keep, if the frame lies within it.
   */
  reveal(frame, wanted) {
    const widthUnder = (/** @type {Frame} */ top) => (this.window.clientWidth * frame.sum.room) / top.sum.room;
    let focus = frame;
    while (focus.parent && focus !== wanted) {
      const costsLittle = focus.sum.room < 2 * frame.sum.room || focus.parent.sum.room < 1.1 * focus.sum.room;
      if (widthUnder(focus.parent) < (costsLittle ? VISIBLE_WIDTH : READABLE_WIDTH)) break;
      focus = focus.parent;
    }
    this.selected = frame;
    this.zoom(focus);
    this.scrollTo(frame, 4);
  }

  /**
   * Selects a frame on the reader's behalf.
   * @param {Frame} frame
   */
  pick(frame) {
    this.selected = frame;
    if (frame.depth < this.focus.depth || !this.layout.rowOf(frame).includes(frame)) this.zoom(frame);
    this.scrollTo(frame);
    this.onSelect(frame);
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
    const height = Math.min(MOST_ROWS, rows) * ROW_HEIGHT;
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
        const matches = box.frame !== null && this.matches?.[box.frame.fn] === 1;
        // The callers of a zoomed frame are not to scale.
        painter.box(box, y, this.matches && !matches ? 0.3 : first + i < this.focus.depth ? 0.6 : 1);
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
    const frame = this.selected ?? this.focus;
    /** @type {Record<string, (() => Frame | null | undefined | void) | undefined>} */
    const actions = {
      ArrowUp: () => frame.parent,
      ArrowDown: () => (frame.depth < this.focus.depth ? this.beneath(frame) : this.frames.childrenOf(frame)[0]),
      ArrowLeft: () => this.beside(frame, -1),
      ArrowRight: () => this.beside(frame, 1),
      Home: () => this.frames.root,
      Enter: () => this.zoom(frame),
      Escape: () => this.zoomOut(),
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const target = action();
    if (target) this.pick(target);
  }

  /**
   * The next frame on the way from an ancestor of the focus down to it.
   * @param {Frame} frame
   */
  beneath(frame) {
    return this.layout.rows[frame.depth + 1][0].frame;
  }
}
