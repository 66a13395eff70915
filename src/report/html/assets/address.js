// The reader's view, kept after the "#" of the URL, so that Back, a reload and a shared link bring it back.

/** Browsers refuse more than about a hundred changes in ten seconds, which a held key would reach. */
const BURST = { writes: 40, milliseconds: 5000, pause: 300 };

export class Address {
  /** @param {() => void} onTravel The reader went back or forward, or edited the URL. */
  constructor(onTravel) {
    this.params = new URLSearchParams(location.hash.slice(1));
    /** @type {number[]} */
    this.recentWrites = [];
    this.pendingWrite = 0;
    addEventListener("popstate", () => {
      clearTimeout(this.pendingWrite);
      this.params = new URLSearchParams(location.hash.slice(1));
      onTravel();
    });
  }

  /**
   * @param {Record<string, string | null>} changes Null removes a parameter.
   * @param {boolean} step Whether Back should undo this change by itself.
   */
  set(changes, step) {
    const before = this.params.toString();
    for (const [name, value] of Object.entries(changes))
      if (value === null) this.params.delete(name);
      else this.params.set(name, value);
    if (this.params.toString() === before) return;
    clearTimeout(this.pendingWrite);
    this.recentWrites = this.recentWrites.filter((time) => time > performance.now() - BURST.milliseconds);
    if (step || this.recentWrites.length < BURST.writes) this.write(step);
    else this.pendingWrite = window.setTimeout(() => this.write(false), BURST.pause);
  }

  /** @param {boolean} step */
  write(step) {
    this.recentWrites.push(performance.now());
    try {
      history[step ? "pushState" : "replaceState"](null, "", `#${this.params}`);
    } catch {
      // A page in a sandboxed frame may not change its URL, and works without.
    }
  }
}

/**
 * An item by its name, which outlives the numbering when a page is written again.
 * @param {string[]} names
 * @param {number} index
 */
export function referenceTo(names, index) {
  if (index < 0) return null;
  return names.indexOf(names[index]) === index ? names[index] : `${names[index]}#${index}`;
}

/**
 * @param {string[]} names
 * @param {string | null} reference
 * @param {number} fallback For a name that the page lacks.
 */
export function referredTo(names, reference, fallback) {
  if (reference === null) return fallback;
  const [, name, index] = /^(.*)#(\d+)$/.exec(reference) ?? [];
  if (index && names[Number(index)] === name) return Number(index);
  return names.includes(reference) ? names.indexOf(reference) : fallback;
}

/**
 * Whole numbers with dots between them. Null for any other text.
 * @param {string | null} text
 */
export function numbersIn(text) {
  if (text === "") return [];
  const numbers = text?.split(".").map(Number);
  return numbers?.every(Number.isInteger) ? numbers : null;
}
