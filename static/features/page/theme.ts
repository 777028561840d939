/** Light, dark and projector. A script in the page's head applies the URL's or the reader's choice before the first paint. */

import { all } from "./site";

type Painter = (colourOf: (tone: string) => string) => void;

const painters = new Set<Painter>();
const root = document.documentElement;
const system = matchMedia("(prefers-color-scheme: dark)");

function paint(each: Iterable<Painter>): void {
  const style = getComputedStyle(root);
  const colours = new Map<string, string>();
  for (const painter of each) {
    painter((tone) => {
      if (!colours.has(tone)) colours.set(tone, style.getPropertyValue(`--${tone}`).trim());
      return colours.get(tone) ?? "";
    });
  }
}

/** Call back now, and whenever the theme or the size of type may have changed. Canvases can't follow CSS by themselves. */
export function onTheme(painter: Painter): void {
  painters.add(painter);
  paint([painter]);
}

system.addEventListener("change", () => paint(painters));
addEventListener("resize", () => paint(painters));

for (const button of all(document, "[data-toggle-theme]")) {
  button.addEventListener("click", () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : system.matches;
    root.dataset.theme = dark ? "light" : "dark";
    paint(painters);
    try {
      localStorage.setItem("valuelab.theme", root.dataset.theme);
    } catch {
      // Storage is blocked, so the choice lasts for this page only.
    }
  });
}
