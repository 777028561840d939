/**
 * A long page opens with only its first screens laid out (`data-opening`, which its head sets), because its
 * mathematics takes a phone a second to set. This lays out the rest once the reader stirs.
 */

import { all } from "../page/site";

const SLICE_MS = 8;

export function finishOpening(): void {
  const { dataset } = document.documentElement;
  const blocks = all(document, "main > *");
  const finish = () => delete dataset.opening;
  const slice = () => {
    if (!("opening" in dataset)) return;
    for (const end = performance.now() + SLICE_MS; blocks.length && performance.now() < end; ) {
      blocks[0]?.toggleAttribute("data-laid-out", true);
      blocks.shift()?.getBoundingClientRect();
    }
    setTimeout(blocks.length ? slice : finish);
  };
  // A scroll can go on meanwhile. These others may lead far down the page, so every place must be right first.
  for (const sign of ["scroll", "pointermove"]) addEventListener(sign, slice, { once: true, passive: true });
  for (const sign of ["click", "keydown", "beforeprint"])
    addEventListener(sign, finish, { once: true, capture: true });
}
