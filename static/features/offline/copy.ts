/** The saved copy of the site. Each build has a cache, which counts only once contents.json, its last file, is in. */

import { asReply, CONTENTS, type Contents, fetchListed, matches, urlOf, type Watching } from "./contents";

// One origin may hold several copies of the course, each under a path of its own.
const prefixOf = (root: URL) => `valuelab-offline ${root.pathname} `;

async function cachesOf(root: URL): Promise<string[]> {
  return (await caches.keys()).filter((name) => name.startsWith(prefixOf(root))).reverse();
}

/** The names of the whole copies, the newest first. */
async function whole(root: URL): Promise<string[]> {
  const names = await cachesOf(root);
  const marks = await Promise.all(
    names.map((cacheName) => caches.match(urlOf(CONTENTS, root), { cacheName })),
  );
  return names.filter((_, index) => marks[index]);
}

/** A saved file. An asset's name holds its hash, so any copy's will do; the rest come from the newest alone. */
export async function find(root: URL, path: string): Promise<Response | undefined> {
  const names = path.startsWith("assets/") ? await cachesOf(root) : (await whole(root)).slice(0, 1);
  for (const cacheName of names) {
    const found = await caches.match(urlOf(path, root), { cacheName });
    if (found) return found;
  }
  return undefined;
}

/** What the newest whole copy holds, if there is one. */
export async function saved(root: URL): Promise<Contents | undefined> {
  return (await find(root, CONTENTS))?.json();
}

/** Make a whole copy of this build, fetching only what no earlier copy has. A failure spoils no earlier one. */
export async function save(root: URL, contents: Contents, watching?: Watching): Promise<void> {
  const name = prefixOf(root) + contents.build;
  const [previous] = await whole(root);
  if (previous === name) return;
  // Caches are ordered by when they were made, and a host may go back to an earlier build.
  if ((await cachesOf(root)).indexOf(name) > 0) await caches.delete(name);
  const cache = await caches.open(name);
  const put = (path: string, body: ArrayBuffer, headers: Headers) =>
    cache.put(urlOf(path, root), asReply(body, headers));
  const missing: string[] = [];
  for (const [path, entry] of Object.entries(contents.files)) {
    const old = await find(root, path);
    const body = await old?.arrayBuffer();
    if (old && body && (await matches(body, entry))) await put(path, body, old.headers);
    else missing.push(path);
  }
  await fetchListed(root, contents, missing, put, watching);
  await cache.put(urlOf(CONTENTS, root), Response.json(contents));
  // The copy before stays, for the assets of any of its pages that are still open.
  await remove(root, name, previous);
}

export async function remove(root: URL, ...spared: (string | undefined)[]): Promise<void> {
  for (const name of await cachesOf(root)) if (!spared.includes(name)) await caches.delete(name);
}
