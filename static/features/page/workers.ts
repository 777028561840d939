/** Starting the site's workers. */

import { singleFileHost } from "../../runtime/singleFileHost";
import { assets } from "./site";

export function startWorker(script: string): Worker {
  return singleFileHost?.worker?.(script) ?? new Worker(new URL(script, assets));
}

/** The extended lifetime carries a worker from one chapter to the next, where browsers know it. */
export function shareWorker(script: string): SharedWorker {
  return new SharedWorker(new URL(script, assets), {
    name: "valuelab",
    extendedLifetime: true,
  } as WorkerOptions);
}
