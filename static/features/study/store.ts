/** The reader's saved work: answers, code, exercise results and the deck. No call here throws or waits. */

import { type Entry, type Kind, timeAfter, type Value } from "./format";
import { unwarn, warn } from "./notice";
import { protect } from "./safekeeping";
import { get, keyOf, listen, put, unsaved } from "./workStorage";

export function read<K extends Kind>(kind: K, id: string): Value<K> | undefined {
  return get(keyOf({ kind, id }))?.value as Value<K> | undefined;
}

/** Save a piece of work. If storage refuses, the page keeps it, and the reader is told. */
export function write<K extends Kind>(kind: K, id: string, value: Value<K>): void {
  const before = get(keyOf({ kind, id }));
  if (JSON.stringify(before?.value) === JSON.stringify(value)) return; // so that it doesn't look newer than it is
  const trouble = put([{ kind, id, at: timeAfter(before ? [before] : []), value } as Entry]);
  if (trouble) warn(trouble);
  else {
    if (!unsaved.size) unwarn();
    protect();
  }
}

/** Hear when a piece may have changed: in this page, in another tab, or by an import. */
export function watch(kind: Kind, id: string, changed: () => void): void {
  const watched = keyOf({ kind, id });
  listen((key) => (key === null || key === watched) && changed());
}
