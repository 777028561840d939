/** After a failure, everything is tried again at once: at a press of any Retry, or when the network returns. */

import { singleFileHost } from "../../runtime/singleFileHost";
import { connection } from "./connection";
import { everyFrame, thisFrame } from "./iframeWorkerPool";
import { assets, site, unserved } from "./site";

const PROBE_MS = 4000;

/** What each figure does to try again. */
export const retries = new Set<() => void>();
let probing = false;

function retry(): void {
  for (const each of retries) each();
  void connection.retry();
}

/** Try again in this page, and in the site's other frames beside it. */
export function retryAll(): void {
  for (const frame of everyFrame()) frame.retry?.();
}

function hostAnswers(): Promise<boolean> {
  const signal = AbortSignal.timeout(2 * PROBE_MS);
  return fetch(new URL(site.worker, assets), { method: "HEAD", cache: "no-store", signal }).then(
    ({ status }) => status < 500,
    () => false,
  );
}

/** If the host is out of reach, try again once it isn't. A browser on Wi-Fi that leads nowhere says it is online. */
export async function awaitNetwork(): Promise<void> {
  if (probing || singleFileHost || unserved) return;
  probing = true;
  let lost = false;
  while (!(await hostAnswers())) {
    lost = true;
    await new Promise((resume) => setTimeout(resume, PROBE_MS));
  }
  probing = false;
  if (lost) retry();
}

thisFrame.retry = retry;
addEventListener("online", retry);
connection.watchers.add(({ phase }) => phase === "failed" && awaitNetwork());
