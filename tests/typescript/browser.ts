/** As much of a browser as the page's plumbing needs. Import this before any module of the page. */

import { mock } from "node:test";

export const SITE = { assets: "assets/", worker: "worker.1.js", alone: true, figures: [], settings: {} };

export type Fault = "missing" | "cut" | "sign-in" | "unreachable" | "stalled" | "slow";

/** A static host with a browser's cache in front of it. Both hold files by their names. */
export const host = {
  files: new Map<string, Uint8Array>(),
  cached: new Map<string, Uint8Array>(),
  faults: new Map<string, Fault>(),
  requests: [] as string[],
};

class Request {
  readonly DONE = 4;
  readyState = 0;
  status = 0;
  response?: Blob;
  onprogress?: (event: { loaded: number }) => void;
  onloadend?: () => void;
  #name = "";
  #fresh = false;

  open(_: string, url: URL) {
    this.#name = url.pathname.split("/").at(-1) ?? "";
  }

  setRequestHeader(name: string, value: string) {
    this.#fresh ||= name === "Cache-Control" && value === "no-cache";
  }

  abort() {
    this.onloadend?.();
  }

  send() {
    host.requests.push(this.#name);
    const fault = host.faults.get(this.#name);
    let body = (!this.#fresh && host.cached.get(this.#name)) || host.files.get(this.#name) || Uint8Array.of();
    if (fault === "cut") body = body.slice(0, body.length / 2);
    if (fault === "sign-in") body = new TextEncoder().encode("<title>Sign in</title>");
    const end = () => {
      this.readyState = this.DONE;
      this.status = fault === "missing" ? 404 : fault === "unreachable" ? 0 : 200;
      this.response = new Blob([body as BlobPart]);
      if (this.status === 200) this.onprogress?.({ loaded: body.length });
      this.onloadend?.();
    };
    const trickle = (loaded: number) => {
      this.onprogress?.({ loaded });
      if (fault === "slow") setTimeout(() => (loaded < 5 ? trickle(loaded + 1) : end()), 10_000);
    };
    queueMicrotask(fault === "stalled" || fault === "slow" ? () => trickle(1) : end);
  }
}

const events = new EventTarget();
Object.assign(globalThis, {
  window: globalThis,
  parent: globalThis,
  frameElement: null,
  name: "",
  location: new URL("https://example.org/course/index.html"),
  document: { getElementById: () => ({ textContent: JSON.stringify(SITE) }) },
  addEventListener: events.addEventListener.bind(events),
  dispatchEvent: events.dispatchEvent.bind(events),
  XMLHttpRequest: Request,
});
mock.timers.enable({ apis: ["setTimeout", "setInterval", "Date"] });

/** Move the clock on, a second at a time, and let whatever is waiting run in between. */
export async function pass(seconds: number): Promise<void> {
  for (let second = 0; second <= seconds; second++) {
    await new Promise(setImmediate);
    if (second < seconds) mock.timers.tick(1000);
  }
}
