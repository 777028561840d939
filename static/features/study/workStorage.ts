/**
 * Where saved work lies: one localStorage key for each piece, so that tabs never write over each other's.
 * Each feature's bundle has a copy of this module, so what they share in a page hangs on the window.
 */

import * as v from "valibot";
import { assets } from "../page/site";
import { type Entry, isNewer, READERS, VERSION, Versioned } from "./format";
import { merge } from "./merge";

const CHANGED = "valuelab:work";

/** The course's folder, which tells it from others on the same origin. `%7E` and `~` are one folder. */
function course(): string {
  try {
    return decodeURI(new URL("..", assets).pathname);
  } catch {
    return location.pathname.replace(/[^/]*$/, "");
  }
}

const PREFIX = `valuelab.work ${JSON.stringify(course())} `;
const OFFERED = `valuelab.offered ${JSON.stringify(course())}`;

const page = globalThis as { valuelabUnsaved?: Map<string, { entry: Entry; over: string }> };
page.valuelabUnsaved ??= new Map();

/** What storage refused, by key, with what storage held at the time. It lasts as long as the page. */
export const unsaved = page.valuelabUnsaved;

export type Trouble = "blocked" | "full" | "newer";

export const keyOf = ({ kind, id }: { kind: string; id: string }) => `${PREFIX}${kind} ${id}`;

/** Nothing, where storage is blocked. */
function storage(): Storage | undefined {
  try {
    return localStorage ?? undefined;
  } catch {
    return undefined;
  }
}

function stored(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}

function storedKeys(): string[] {
  return Object.keys(storage() ?? {}).filter((key) => key.startsWith(PREFIX));
}

/** An older version's piece is migrated as it is read. It stays as it is until it is edited, for old tabs' sake. */
function parsed(data: unknown): Entry | undefined {
  if (!v.is(Versioned, data)) return undefined;
  const { success, output } = v.safeParse(READERS[data.version], data);
  return success ? output : undefined;
}

export function get(key: string): Entry | undefined {
  const data = stored(key);
  const [kept, held] = [parsed(data), unsaved.get(key)];
  if (!held) return kept;
  const savedSince = kept && JSON.stringify(data) !== held.over; // by another tab
  return savedSince ? merge(kept, held.entry) : held.entry;
}

/** All the course's work, or that whose keys start a given way. */
export function everything(start = PREFIX): Entry[] {
  const keys = [...new Set([...storedKeys(), ...unsaved.keys()])].filter((key) => key.startsWith(start));
  return keys.sort().flatMap((key) => get(key) ?? []);
}

function troubleOf(error: unknown): Trouble {
  return (error as Error).name === "QuotaExceededError" ? "full" : "blocked";
}

/** Store all of these, or else none of them, and say why not. */
function store(entries: Entry[]): Trouble | undefined {
  if (entries.some((entry) => isNewer(stored(keyOf(entry))))) return "newer";
  const replaced: [string, string | null][] = [];
  try {
    for (const entry of entries) {
      const key = keyOf(entry);
      const before = localStorage.getItem(key);
      localStorage.setItem(key, JSON.stringify({ version: VERSION, ...entry }));
      replaced.push([key, before]);
    }
    return undefined;
  } catch (error) {
    for (const [key, before] of replaced.reverse()) {
      if (before === null) localStorage.removeItem(key);
      else localStorage.setItem(key, before);
    }
    return troubleOf(error);
  }
}

function announce(key: string | null): void {
  dispatchEvent(new CustomEvent(CHANGED, { detail: key }));
}

/** Keep these in storage, or failing that in the page. */
export function put(entries: Entry[]): Trouble | undefined {
  const trouble = store(entries);
  for (const entry of entries) {
    if (trouble) unsaved.set(keyOf(entry), { entry, over: JSON.stringify(stored(keyOf(entry))) });
    else unsaved.delete(keyOf(entry));
  }
  if (!trouble) for (const [key, { entry }] of unsaved) if (!store([get(key) ?? entry])) unsaved.delete(key);
  announce(entries.length === 1 && entries[0] ? keyOf(entries[0]) : null);
  return trouble;
}

/** What would stop a save, found without changing anything. */
export function probe(): Trouble | undefined {
  if (storedKeys().some((key) => isNewer(stored(key)))) return "newer";
  try {
    localStorage.setItem("valuelab.probe", " ".repeat(1000));
    localStorage.removeItem("valuelab.probe");
    return undefined;
  } catch (error) {
    return troubleOf(error);
  }
}

/** Remove this course's work, though not what a newer version saved. */
export function erase(): void {
  for (const key of storedKeys()) if (!isNewer(stored(key))) localStorage.removeItem(key);
  storage()?.removeItem(OFFERED);
  unsaved.clear();
  announce(null);
}

/** When the reader was last offered an export. */
export const lastOffer = (): number => Number(stored(OFFERED)) || 0;

export function noteOffer(): void {
  try {
    localStorage.setItem(OFFERED, String(Date.now()));
  } catch {
    // The offer will only come again sooner.
  }
}

/** Hear of changes here and in other tabs: the key that changed, or null if any may have. */
export function listen(hear: (key: string | null) => void): void {
  addEventListener(CHANGED, (event) => hear((event as CustomEvent<string | null>).detail));
  addEventListener("storage", ({ key }) => (key === null || key.startsWith(PREFIX)) && hear(key));
  addEventListener("pageshow", (event) => event.persisted && hear(null)); // Back: the page slept through them
}
