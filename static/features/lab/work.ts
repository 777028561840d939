/** Tasks for Python, one at a time, under a progress bar and Cancel. */

import { reasonOf } from "../../runtime/protocol";
import { all, one, write } from "../page/site";
import type { Progress } from "./protocol";
import { Cancelled, Refusal, WorkerClient } from "./workerClient";

const busy = one(document, "#busy");
const bar = one<HTMLProgressElement>(busy, "progress");

function show({ share, words }: Pick<Progress, "share" | "words">): void {
  write(one(busy, "#doing"), `${words}…`);
  if (share === null) bar.removeAttribute("value");
  else bar.value = share;
}

export const line = new WorkerClient(show);
export const cancel = one(busy, "#cancel");
cancel.addEventListener("click", () => line.cancel());
busy.addEventListener("keydown", ({ key }) => key === "Escape" && line.cancel());

let queue: Promise<unknown> = Promise.resolve();

/** Do a task after any earlier ones. If it fails, the reason goes in the element with the id `errors`. */
export function work(
  errors: string,
  task: () => Promise<void>,
  explain?: (refusal: Refusal, place: HTMLElement) => void,
): Promise<"done" | "cancelled" | "failed"> {
  const attempt = async () => {
    for (const old of all(document, ".lab-error")) old.replaceChildren();
    for (const marked of all(document, ".lab-at-fault")) marked.classList.remove("lab-at-fault");
    show({ share: null, words: "Starting" });
    busy.hidden = false;
    const before = document.activeElement;
    try {
      await task();
      return "done";
    } catch (error) {
      if (error instanceof Cancelled) return "cancelled";
      const place = one(document, `#${errors}`);
      write(place, reasonOf(error));
      if (error instanceof Refusal) explain?.(error, place);
      place.scrollIntoView({ block: "nearest" });
      return "failed";
    } finally {
      if (document.activeElement === cancel && before instanceof HTMLElement)
        before.focus({ preventScroll: true });
      busy.hidden = true;
    }
  };
  const result = queue.then(attempt);
  queue = result;
  return result;
}
