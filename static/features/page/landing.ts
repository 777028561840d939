/** Going to a place in the page, and staying there while saved code, answers and editors fill in above it. */

const INPUT = ["wheel", "pointerdown", "keydown"];

let holding = new AbortController();

/** Scroll to an element, and keep it there until the reader does anything. */
export function land(target: Element, block: ScrollLogicalPosition = "start"): void {
  holding.abort();
  holding = new AbortController();
  const { signal } = holding;
  const release = holding.abort.bind(holding);
  const offset = () => Math.round(target.getBoundingClientRect().top + scrollY);
  const go = () => {
    target.scrollIntoView({ block });
    return { offset: offset(), scrolled: scrollY };
  };
  let last = go();
  const check = () => {
    if (Math.abs(offset() - last.offset) > 1) last = go();
    else if (Math.abs(scrollY - last.scrolled) > 2) release(); // by a scroll bar, Back, or the browser's Find
  };
  const watcher = new ResizeObserver(check);
  watcher.observe(document.body);
  signal.addEventListener("abort", () => watcher.disconnect());
  addEventListener("scroll", check, { signal });
  for (const input of INPUT) addEventListener(input, release, { signal, capture: true, passive: true });
}
