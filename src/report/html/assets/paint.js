// Draws the boxes of a flame graph. Colour never stands alone: arrows, outlines and words say the same.

/** @import { Frame, Frames } from "./frames.js" */
/** @import { Box } from "./layout.js" */
import { arrow, percent, signed } from "./format.js";

export const ROW_HEIGHT = 22;

const NARROWEST_OUTLINE = 8;

const COLOURS = /** @type {const} */ ([
  "text",
  "muted",
  "surface",
  "accent",
  "frame",
  "frame-plain",
  "own",
  "blamed",
  "on-blamed",
  "blamed-bar",
  "slower-soft",
  "slower-bar",
  "faster-soft",
  "faster-bar",
]);

/** @typedef {Record<typeof COLOURS[number], string>} Palette */

/**
 * The style sheet's colours in the present theme.
 * @param {HTMLElement} probe
 */
function readPalette(probe) {
  const entries = COLOURS.map((name) => {
    probe.style.color = `var(--${name})`;
    return [name, getComputedStyle(probe).color];
  });
  return /** @type {Palette} */ (Object.fromEntries(entries));
}

/**
 * Keeps what tells a name from others: gives up its arguments first, then its qualifiers, then its end.
 * @param {string} name
 * @param {number} length
 */
function shorten(name, length) {
  if (name.length <= length) return name;
  let bare = name;
  for (let nesting = 0; nesting < 8; nesting++) bare = bare.replace(/(?<=\w)<[^<>]*>/g, "");
  bare = bare.replace(/(?<=\w)\(.*|\[\.\.\.\]/g, "");
  const parts = bare.split(/(?<=[./]|::)(?=[^./:\d])/);
  let text = parts.pop() ?? "";
  while (parts.length > 0 && text.length + parts[parts.length - 1].length < length) text = parts.pop() + text;
  if (parts.length > 0 && text.length < length) text = `…${text}`;
  if (text.length > length || (bare !== name && text.length < length)) text = `${text.slice(0, length - 1)}…`;
  return text.replace(/\p{Surrogate}/gu, "");
}

export class Painter {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Frames} frames
   */
  constructor(canvas, frames) {
    const context = canvas.getContext("2d");
    if (!context) throw new Error("this browser cannot draw on a canvas");
    this.context = context;
    this.frames = frames;
    this.palette = readPalette(canvas);
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, canvas.width, canvas.height);
    context.font = `12px ${getComputedStyle(canvas).fontFamily}`;
    context.textBaseline = "middle";
    this.letterWidth = context.measureText("m").width;
  }

  /**
   * @param {Box} box
   * @param {number} y
   * @param {number} opacity
   */
  box({ frame, x, width }, y, opacity) {
    const inner = width > 3 ? width - 1 : width * 0.7;
    this.context.globalAlpha = opacity;
    if (frame) this.frame(frame, x, y, inner);
    else this.folded(x, y, inner);
    this.context.globalAlpha = 1;
  }

  /**
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  fill(colour, x, y, width, height = ROW_HEIGHT - 1) {
    this.context.fillStyle = colour;
    this.context.fillRect(x, y, width, height);
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  folded(x, y, width) {
    this.fill(this.palette.frame, x, y + ROW_HEIGHT - 5, width, 2);
    if (width > 13 * this.letterWidth) this.label("folded away", this.palette.muted, x, y - 1, width);
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  frame(frame, x, y, width) {
    const { palette, frames } = this;
    const mark = frames.markOf(frame);
    const status = frames.lens.status(frame.fn);
    const gone = status === "removed" && width >= NARROWEST_OUTLINE;
    const quiet = frames.lens.comparison ? palette.frame : palette["frame-plain"];
    const fills = {
      blamed: palette.blamed,
      slower: palette["slower-soft"],
      faster: palette["faster-soft"],
      none: quiet,
    };
    this.fill(gone && mark === "none" ? palette.surface : fills[mark], x, y, width);

    const rising = frame.sum.change > 0;
    if (mark !== "none" && rising === (mark !== "faster")) {
      const bar = width * Math.min(1, Math.abs(frame.sum.change) / frame.sum.room);
      this.fill(palette[`${mark}-bar`], x, y + ROW_HEIGHT - 4, bar, 3);
    }
    if (!frames.lens.comparison && frames.lens.choice.measure === "self") this.ownCode(frame, x, y, width);
    if (gone) this.outline({ frame, x, width: width + 1 }, y, palette.muted, 1, [3, 2]);

    if (width < 2 * this.letterWidth) return;
    const ink = mark === "blamed" ? palette["on-blamed"] : palette.text;
    this.label(this.caption(frame, width), ink, x, y, width);
  }

  /**
   * @param {Frame} frame
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  ownCode(frame, x, y, width) {
    if (this.frames.view === "callers") return;
    const own = frame.parts.reduce((sum, { node }) => sum + (this.frames.lens.head.nodeSelf[node] ?? 0), 0);
    const bar = (width * own) / frame.sum.head;
    this.fill(this.palette.own, x + width - bar, y, bar);
  }

  /**
   * The name, and as much else as there is room for.
   * @param {Frame} frame
   * @param {number} width
   */
  caption(frame, width) {
    const { lens } = this.frames;
    const mark = this.frames.markOf(frame);
    const status = lens.status(frame.fn);
    const sign = mark === "none" ? "" : `${arrow(mark !== "faster")} `;
    const estimate = lens.report.estimated && frame.depth > 0 ? "≈" : "";
    const prefix = `${sign}${status === "renamed" ? "↪ " : ""}${estimate}`;
    const length = Math.floor((width - 6) / this.letterWidth) - prefix.length;
    if (length < 3) return prefix.slice(0, 1);
    const name = lens.name(frame.fn);

    let remark = status === "renamed" ? `was ${lens.report.functions.oldName[frame.fn]}` : status;
    if (!lens.comparison) remark = lens.text(lens.scaled(frame.sum.head, lens.head));
    else if (!remark && mark !== "none" && lens.choice.measure === "inclusive") {
      const { ratio, asMeasured } = this.frames.read(frame);
      remark = Number.isNaN(ratio) ? "" : `${signed(ratio, percent)}${asMeasured ? " as measured" : ""}`;
    }
    const full = `${name}  ${remark}`;
    return prefix + (remark && full.length <= length ? full : shorten(name, length));
  }

  /**
   * @param {string} text
   * @param {string} colour
   * @param {number} x
   * @param {number} y
   * @param {number} width
   */
  label(text, colour, x, y, width) {
    this.context.fillStyle = colour;
    this.context.fillText(text, x + 4, y + ROW_HEIGHT / 2 - 0.5, width - 6);
  }

  /**
   * @param {Box} box
   * @param {number} y
   * @param {string} colour
   * @param {number} thickness
   * @param {number[]} dashes
   * @param {number} margin How far it reaches above and below the box.
   */
  outline({ x, width }, y, colour, thickness, dashes = [], margin = 0) {
    const { context } = this;
    context.strokeStyle = colour;
    context.lineWidth = thickness;
    context.setLineDash(dashes);
    const inset = thickness / 2;
    context.strokeRect(
      x + inset,
      y + inset - margin,
      Math.max(0.1, width - 1 - thickness),
      ROW_HEIGHT - 1 - thickness + 2 * margin,
    );
  }
}
