/** Every page's script: it finds the figures, wakes them as they come near, and wires up the text's links. */

import "../course/page";
import { remember } from "./address";
import { publish } from "./api";
import { loadBokeh } from "./bokeh";
import { connection } from "./connection";
import { wireFeatures } from "./features";
import { Figure } from "./figure";
import { framed } from "./iframeEmbed";
import { holdTurn, wakeInTurn } from "./iframeWorkerPool";
import { wirePhrases } from "./phrases";
import { one, site } from "./site";

const RELEASE_MS = 1000;
const IDLE_MS = 120_000;

// A frame may be one of many in a deck, so it waits to be seen. A page of its own has no reason to.
if (site.figures.length && parent === window) connection.open();
// A figure alone is sure to be drawn, and the link is idle until the worker has started.
if (site.alone && parent === window) loadBokeh().catch(() => {}); // mounting will say what is wrong

const figures = site.figures.map((spec) => new Figure(spec, one(document, `[data-figure="${spec.id}"]`)));
publish(figures);
wireFeatures({ figures, connection });
wirePhrases(figures);

// A lesson is long, and a phone's memory is short: it keeps only the canvases that are near, and Python while any are.
const frugal = "lesson" in site.settings;
const near = new Set<Figure>();
let idle: ReturnType<typeof setTimeout> | undefined;
for (const figure of figures) {
  const approach = (entries: IntersectionObserverEntry[]) => {
    if (entries.at(-1)?.isIntersecting) {
      near.add(figure);
      holdTurn(figure.ready);
      if (connection.status.phase !== "failed") connection.open();
    } else near.delete(figure);
    if (!frugal) return;
    figure.distant = !near.has(figure);
    clearTimeout(idle);
    if (!near.size) idle = setTimeout(() => connection.leave(), IDLE_MS);
  };
  new IntersectionObserver(approach, { rootMargin: "900px 0px" }).observe(figure.card.element);
  if (framed) wakeInTurn(() => holdTurn(figure.ready));
  else if (!figure.atDefaults) void figure.ready; // the page may be printed, and only the defaults have a poster
}
if (parent !== window) setInterval(() => near.size || connection.release(), RELEASE_MS);

// Back and Forward move about the text and leave the figures as they are, so the address must catch up with them.
addEventListener("popstate", () => {
  for (const { spec, state } of figures) remember(spec, state);
});
