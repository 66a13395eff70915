// Light and dark. The page follows the system until the reader switches.

import { byId } from "./dom.js";

/** @param {() => void} onChange For what is painted by script, which style rules do not reach. */
export function startTheme(onChange = () => {}) {
  const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const toggle = byId("theme", HTMLButtonElement);
  toggle.hidden = false;
  toggle.addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches;
    root.dataset.theme = dark ? "light" : "dark";
    onChange();
  });
  systemIsDark.addEventListener("change", onChange);
}
