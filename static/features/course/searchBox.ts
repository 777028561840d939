/** Opening the search box, by its button, / or Ctrl-K. The search itself is a feature, fetched meanwhile. */

import { attempt, feature } from "../page/features";
import { one } from "../page/site";

export function wireSearchBox(): void {
  const box = document.querySelector<HTMLDialogElement>("#vl-search");
  if (!box) return;
  const input = one<HTMLInputElement>(box, "input");

  async function show(): Promise<void> {
    if (!box?.open) box?.showModal();
    input.select();
    try {
      await (await feature<{ open(): Promise<void> }>("search")).open();
    } catch (error) {
      box?.close(); // or it would cover the message
      throw error;
    }
  }

  one(document, '[data-opens="search"]').addEventListener("click", (event) => {
    event.stopPropagation();
    void attempt(show);
  });
  addEventListener("keydown", (event) => {
    const [origin] = event.composedPath();
    const typing = origin instanceof HTMLElement && origin.matches(":read-write, select");
    const held = event.ctrlKey || event.metaKey;
    const wanted = held ? event.key?.toLowerCase() === "k" && !event.shiftKey : event.key === "/" && !typing;
    if (!wanted || event.altKey || event.defaultPrevented) return;
    event.preventDefault();
    void attempt(show);
  });
  box.addEventListener("click", ({ target }) => target === box && box.close()); // the backdrop
  input.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
}
