/** A cell's output, as text. */

import { make } from "../page/dom";

const FOLLOWING = 40; // a reader this few pixels from the end is kept there as more arrives

export class Output {
  #frame = 0;

  constructor(private element: HTMLElement) {}

  get text(): string {
    return this.element.textContent ?? "";
  }

  /** Empty it. While `busy` it keeps its height, so that the page doesn't jump, and a screen reader waits. */
  clear(busy = false): void {
    this.element.style.minHeight = busy && this.text ? `${this.element.offsetHeight}px` : "";
    this.element.ariaBusy = String(busy);
    this.element.replaceChildren();
  }

  finish(): void {
    this.element.style.minHeight = "";
    this.element.ariaBusy = "false";
  }

  add(kind: string, text: string): void {
    this.#follow();
    const last = this.element.lastElementChild;
    if (last?.className === `said-${kind}`) (last.firstChild as Text).appendData(text);
    else {
      // Only the two streams may carry on each other's lines.
      const breaks = !["out", "err"].includes(kind) && last && !last.textContent?.endsWith("\n");
      const start = breaks && !text.startsWith("\n") ? "\n" : "";
      this.element.append(make("span", { className: `said-${kind}` }, start + text));
    }
  }

  #follow(): void {
    if (this.#frame) return;
    const { element } = this;
    const atEnd = element.scrollHeight - element.scrollTop - element.clientHeight < FOLLOWING;
    this.#frame = requestAnimationFrame(() => {
      this.#frame = 0;
      if (atEnd) element.scrollTop = element.scrollHeight;
    });
  }
}
