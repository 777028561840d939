/** Saved work as a file: exporting it, and merging such a file in. */

import * as v from "valibot";
import { save } from "../page/dom";
import { today } from "./dates";
import { type Entry, isBlank, isNewer, READERS, VERSION, Versioned } from "./format";
import { merge } from "./merge";
import { everything, get, keyOf, put, type Trouble } from "./workStorage";

const FORMAT = "valuelab-work";
const MOST_MB = 20; // browsers store about a quarter of that
const MOST_PIECES = 20_000;

const Envelope = v.object({ ...Versioned.entries, work: v.array(v.unknown()) });

/** All the work, as the text of a file. */
export function exported(): string {
  return `${JSON.stringify({ format: FORMAT, version: VERSION, work: everything() }, null, 1)}\n`;
}

/** Download all the work, and return the file's name. */
export function exportWork(): string {
  const name = `value-lab-work-${today()}.json`;
  save(name, exported());
  return name;
}

/** The text of a file, which an editor may have saved again as UTF-16, or with a byte-order mark. */
function decode(bytes: Uint8Array): string {
  const encoding = bytes[0] === 0xff ? "utf-16le" : bytes[0] === 0xfe ? "utf-16be" : "utf-8";
  return new TextDecoder(encoding, { fatal: true }).decode(bytes);
}

async function entriesOf(file: Blob): Promise<Entry[]> {
  if (file.size > MOST_MB * 1e6) throw new Error(`It is over ${MOST_MB} MB, which no export is.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  let data: unknown;
  try {
    data = JSON.parse(decode(bytes));
  } catch {
    throw new Error("It is damaged, or it isn’t the .json file that Export makes.");
  }
  if (!v.is(v.object({ format: v.literal(FORMAT) }), data))
    throw new Error("It isn’t Value Lab’s saved work.");
  if (isNewer(data))
    throw new Error("A newer version of Value Lab made it. Reload this page, and try again.");
  if (!v.is(Envelope, data)) throw new Error("It is damaged: its version or its list of work is missing.");
  if (data.work.length > MOST_PIECES) {
    throw new Error(`It has over ${MOST_PIECES.toLocaleString("en")} pieces of work, which no export has.`);
  }
  const reader = READERS[data.version];
  return data.work.map((piece, index) => {
    const { success, output, issues } = v.safeParse(reader, piece, { abortEarly: true });
    if (success) return output;
    throw new Error(`It is damaged: piece ${index + 1} has a bad ${v.getDotPath(issues[0]) ?? "form"}.`);
  });
}

export interface Imported {
  added: number;
  updated: number;
  /** Pieces to which the file had nothing to add. */
  kept: number;
  /** Answers and cells that now have a version more than they had. */
  differing: number;
  trouble?: Trouble;
}

function versions(entry?: Entry): number {
  if (!entry || !("others" in entry.value)) return 0;
  const texts = [entry.value, ...entry.value.others].map(({ text }) => text);
  return new Set(texts.filter((text) => !isBlank(text))).size;
}

/** Merge a file's work in. If any of it is unusable, this changes nothing and throws the reason. */
export async function importWork(file: Blob): Promise<Imported> {
  const merged = new Map<string, Entry>();
  for (const entry of await entriesOf(file)) {
    const ours = merged.get(keyOf(entry)) ?? get(keyOf(entry));
    merged.set(keyOf(entry), merge(ours ?? entry, entry));
  }
  const changed = [...merged.values()].filter((entry) => {
    const ours = get(keyOf(entry));
    return JSON.stringify(entry) !== JSON.stringify(ours && merge(ours, ours));
  });
  const added = changed.filter((entry) => !get(keyOf(entry))).length;
  return {
    added,
    updated: changed.length - added,
    kept: merged.size - changed.length,
    differing: changed.filter((entry) => versions(entry) > Math.max(1, versions(get(keyOf(entry))))).length,
    trouble: put(changed),
  };
}
