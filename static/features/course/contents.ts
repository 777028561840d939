/** Marking, in the margin's contents, the section that is being read. */

import { all } from "../page/site";

const READING_LINE = 0.35; // of the window's height

export function watchContents(): void {
  const links = all<HTMLAnchorElement>(document, ".contents a");
  const headings = links.map((link) => document.getElementById(decodeURIComponent(link.hash.slice(1))));
  const passed = new Set<Element | null>();
  const mark = (entries: IntersectionObserverEntry[]) => {
    for (const { target, isIntersecting } of entries) passed[isIntersecting ? "add" : "delete"](target);
    const current = links[headings.map((heading) => passed.has(heading)).lastIndexOf(true)];
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
  };
  // The region reaches far above the window, so that a heading can't be jumped over unseen.
  const watcher = new IntersectionObserver(mark, {
    rootMargin: `1000000px 0px ${100 * READING_LINE - 100}%`,
  });
  for (const heading of headings) if (heading) watcher.observe(heading);
}
