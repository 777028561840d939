/** The runtime, inflated, with Python's memory just after it started: kept so that a later visit starts sooner. */

import { singleFileHost } from "../singleFileHost";

const CACHE = "valuelab-python";
const PARTS = ["wasm", "stdlib", "packages", "numpy", "memory"] as const;

export type Kept = Record<(typeof PARTS)[number], ArrayBuffer>;

/** All the parts of this build, or nothing. Storage may be blocked, full, or absent over plain HTTP. */
export async function recall(build: string): Promise<Kept | undefined> {
  if (singleFileHost) return undefined; // a single file keeps nothing: its worker has no address to keep it under
  try {
    const cache = await caches.open(CACHE);
    const read = async (part: string) => [
      part,
      await ((await cache.match(`${build}/${part}`)) as Response).arrayBuffer(),
    ];
    return Object.fromEntries(await Promise.all(PARTS.map(read)));
  } catch {
    return undefined;
  }
}

/** Keep these parts, in place of any other build's. */
export async function keep(build: string, parts: Kept): Promise<void> {
  if (singleFileHost) return;
  try {
    await caches.delete(CACHE);
    const cache = await caches.open(CACHE);
    await Promise.all(PARTS.map((part) => cache.put(`${build}/${part}`, new Response(parts[part]))));
  } catch {
    // The next visit will start the long way.
  }
}
