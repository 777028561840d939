/**
 * Answers from the saved copy unless the host sends the site's own file. So nobody is held on an old build, and no
 * refusal or sign-in page hides the copy. Nothing is stored here as it passes: only `save` writes, and it checks hashes.
 */

import { asReply, CONTENTS, matches, readContents, receive } from "./contents";
import { find, save } from "./copy";

interface Lasting extends Event {
  waitUntil(work: Promise<unknown>): void;
}

interface Fetching extends Event {
  request: Request;
  respondWith(reply: Promise<Response>): void;
}

declare const skipWaiting: () => Promise<void>;
declare const clients: { claim(): Promise<void> };

const PATIENCE_MS = 3000; // a lecture hall's network may neither answer nor fail
const root = new URL(".", location.href);

// This script's text changes with every build, so the browser installs it anew after a redeploy.
addEventListener("install", (event) => {
  const copied = readContents(root).then((contents) => save(root, contents));
  (event as Lasting).waitUntil(copied.then(() => skipWaiting()));
});

addEventListener("activate", (event) => (event as Lasting).waitUntil(clients.claim()));

/** The files that a path may mean, as hosts read them: a folder means its index, and some drop ".html". */
const meanings = (path: string) =>
  !path || path.endsWith("/") ? [`${path}index.html`] : [path, `${path}.html`];

/** The host's reply, after any redirects, if it is the file that the host's own contents.json lists. */
async function hosted(request: Request, path: string): Promise<Response | undefined> {
  const listing = readContents(root, undefined, PATIENCE_MS);
  if (path === CONTENTS) return Response.json(await listing);
  const [{ files }, { body, headers }] = await Promise.all([
    listing,
    receive(new URL(request.url), {
      cache: "no-cache", // the browser's own may hold a page of a build whose assets were never saved
      headers: { Accept: request.headers.get("Accept") ?? "*/*" },
      patienceMs: PATIENCE_MS,
    }),
  ]);
  const entry = files[path];
  // More may follow the file: `valuelab serve` adds a script to the pages that it sends.
  return entry && (await matches(body.slice(0, entry.bytes), entry)) ? asReply(body, headers) : undefined;
}

async function answer(request: Request, asked: string): Promise<Response> {
  for (const path of meanings(asked)) {
    const copy = await find(root, path).catch(() => undefined);
    if (!copy) continue;
    if (path.startsWith("assets/")) return copy;
    return (await hosted(request, path).catch(() => undefined)) ?? copy;
  }
  return fetch(request);
}

addEventListener("fetch", (plain) => {
  const event = plain as Fetching;
  const { request } = event;
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== root.origin || !pathname.startsWith(root.pathname)) return;
  event.respondWith(answer(request, decodeURIComponent(pathname.slice(root.pathname.length))));
});
