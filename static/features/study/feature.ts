/** A lesson's questions and cards. Restoring saved work resizes only the written answers that need more room. */

import { all } from "../page/site";
import { startCard } from "./card";
import { Choice } from "./choice";
import { startWritten } from "./written";

const choices = new Map<Element | null, Choice>();
let started = false;

export function start(): void {
  if (started) return;
  started = true;
  for (const block of all(document, "[data-study]")) {
    if (block.dataset.study === "choice") choices.set(block, new Choice(block));
    else if (block.dataset.study === "written") startWritten(block);
    else startCard(block);
  }
}

/** A question's button was pressed, perhaps before this script came. */
export function open(button: HTMLElement): void {
  start();
  choices.get(button.closest("[data-study]"))?.press();
}
