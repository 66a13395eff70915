// What the keyboard does on every page.

/** @typedef {Record<string, (() => void) | undefined>} Actions By the name of their key. */

/**
 * @param {KeyboardEvent} event
 * @param {Actions} actions
 */
export function act(event, actions) {
  const action = actions[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
}

/**
 * Keys that work wherever the focus is, unless the reader is typing.
 * @param {HTMLInputElement} search
 * @param {Actions} actions
 */
export function startKeys(search, actions) {
  const toSearch = () => {
    search.focus();
    search.select();
  };
  document.addEventListener("keydown", (event) => {
    if (event.target === search) return;
    act(event, event.target instanceof HTMLSelectElement ? { "/": toSearch } : { "/": toSearch, ...actions });
  });
  // A browser leaves an element where it is if any of it is in the window, even under a sticky panel.
  document.addEventListener("focusin", showFocus);
}

/** Scrolls to the focused element, if the keyboard took it there. */
export function showFocus() {
  if (document.activeElement?.matches(":focus-visible")) document.activeElement.scrollIntoView({ block: "nearest" });
}
