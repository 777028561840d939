/** A link to a place in the page opens any fold around that place, and lands on it. */

import { land } from "../page/landing";

/** What a hash names, with the folds around it opened. */
function unfolded(hash: string): HTMLElement | null {
  let target: HTMLElement | null = null;
  try {
    target = document.getElementById(decodeURIComponent(hash.slice(1)));
  } catch {
    // A hash that isn't well encoded names nothing.
  }
  const folded = () => target?.closest<HTMLDetailsElement>("details:not([open])");
  if (!folded()) return target;
  for (let fold = folded(); fold; fold = folded()) fold.open = true;
  target?.scrollIntoView();
  return target;
}

export function wireAnchors(): void {
  const first = unfolded(location.hash);
  // After a reload or Back the browser knows where the reader was. And they may not have waited for this script.
  const [arrival] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const top = first?.getBoundingClientRect().top ?? 0;
  if (first && arrival?.type === "navigate" && (!scrollY || (top > -1 && top < innerHeight))) land(first);

  addEventListener("hashchange", () => unfolded(location.hash));
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest?.("a");
    if (!link?.hash || link.href.split("#")[0] !== location.href.split("#")[0]) return;
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    // By then the browser has noted where the reader was, for Back.
    setTimeout(() => {
      const target = !event.defaultPrevented && unfolded(link.hash);
      if (target) land(target);
    });
  });
}
