/** Moving between pages: the next is fetched as soon as the reader reaches for its link. */

import { singleFileHost } from "../../runtime/singleFileHost";
import { make } from "../page/dom";
import { assets, site } from "../page/site";

const HOVER_MS = 60; // a pointer that is only passing stays for less

const fetched = new Set<string>();

function prefetch(target: EventTarget | null): void {
  const link = (target as Element).closest?.<HTMLAnchorElement>("a[href]:not([download])");
  if (link?.origin !== location.origin || !link.pathname.endsWith(".html")) return;
  const href = link.href.replace(/#.*/, "");
  if (link.pathname === location.pathname || fetched.has(href)) return;
  fetched.add(href);
  document.head.append(make("link", { rel: "prefetch", href }));
}

/** The pages at the top of the site do. Decks and embeds lie in folders. */
function hasMasthead(url: string): boolean {
  const top = new URL("..", assets).href;
  return url.startsWith(top) && /^([^/?#]+\.html)?([?#]|$)/.test(url.slice(top.length));
}

export function wireNavigation(): void {
  // A page with no transition of its own would log an error on receiving one, so it is dropped here.
  addEventListener("pageswap", ({ viewTransition, activation }) => {
    for (const stage of [viewTransition?.ready, viewTransition?.finished]) stage?.catch(() => {});
    if (singleFileHost || !hasMasthead(activation?.entry.url ?? "")) viewTransition?.skipTransition();
  });
  if (site.settings.lab) return; // while it holds a reader's table, a page asks for nothing that it doesn't need
  if (singleFileHost || (navigator as { connection?: { saveData: boolean } }).connection?.saveData) return;
  let timer: ReturnType<typeof setTimeout>;
  addEventListener("pointerover", ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(prefetch, HOVER_MS, target);
  });
  for (const intent of ["pointerdown", "focusin"]) addEventListener(intent, ({ target }) => prefetch(target));
}
