/** review.html: the deck, and the reader's saved work. */

import { one } from "../page/site";
import { startList } from "./list";
import { Session } from "./session";
import { startWork } from "./work";

export function start(): void {
  startWork(one(document, ".work"));
  startList();
  const stage = document.querySelector<HTMLElement>(".review"); // a course may have no cards
  if (stage) new Session(stage);
}
