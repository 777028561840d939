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

const [NEAR, PAINTED] = [900, 400]; // pixels from the window, within which a figure wakes, and keeps its canvases
const RELEASE_MS = 1000;
const IDLE_MS = 120_000;

// A frame may be one of many in a deck, so it waits to be seen. A lesson lets its text and fonts have the link first.
const inLesson = "lesson" in site.settings;
if (site.figures.length && parent === window) {
  if (inLesson) addEventListener("load", () => connection.status.phase !== "failed" && connection.open());
  else connection.open();
}
// A figure alone is sure to be drawn.
if (site.alone && parent === window) loadBokeh().catch(() => {}); // mounting will say what is wrong

const figures = site.figures.map((spec) => new Figure(spec, one(document, `[data-figure="${spec.id}"]`)));
publish(figures);
wireFeatures({ figures, connection });
wirePhrases(figures);

const near = new Set<Figure>();
let idle: ReturnType<typeof setTimeout> | undefined;

function approach(entries: IntersectionObserverEntry[]): void {
  for (const { target, isIntersecting } of entries) {
    const figure = figures.find(({ card }) => card.element === target) as Figure;
    near[isIntersecting ? "add" : "delete"](figure);
    if (!isIntersecting) continue;
    holdTurn(figure.ready);
    if (connection.status.phase !== "failed") connection.open();
  }
  // A phone's memory is short, so a lesson keeps Python only while a figure is near.
  clearTimeout(idle);
  if (inLesson && !near.size) idle = setTimeout(() => connection.leave(), IDLE_MS);
}

function watch(margin: number): IntersectionObserver {
  const watcher = new IntersectionObserver(approach, { rootMargin: `${margin}px 0px` });
  for (const { card } of figures) watcher.observe(card.element);
  return watcher;
}

// Until its reader stirs, a lesson wakes only what is in sight. Its stills and stand-ins cover the moment after.
if (inLesson) {
  const [inSight, stirred] = [watch(0), new AbortController()];
  const widen = () => {
    stirred.abort();
    inSight.disconnect();
    watch(NEAR);
  };
  for (const sign of ["scroll", "pointermove", "pointerdown", "keydown"]) {
    addEventListener(sign, widen, { signal: stirred.signal, passive: true });
  }
} else watch(NEAR);

for (const figure of figures) {
  const notice = (entries: IntersectionObserverEntry[]) => {
    figure.distant = !entries.at(-1)?.isIntersecting;
  };
  if (inLesson)
    new IntersectionObserver(notice, { rootMargin: `${PAINTED}px 0px` }).observe(figure.card.element);
  if (framed) wakeInTurn(() => holdTurn(figure.ready));
  else if (!figure.atDefaults) void figure.ready; // the page may be printed, and only the defaults have a poster
}
if (parent !== window) setInterval(() => near.size || connection.release(), RELEASE_MS);

// Back and Forward move about the text and leave the figures as they are, so the address must catch up with them.
addEventListener("popstate", () => {
  for (const { spec, state } of figures) remember(spec, state);
});
