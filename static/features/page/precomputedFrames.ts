/** Reading the frames that the build computed ahead. `valuelab.runtime.packing.frames` describes the format. */

import type { Frame, State } from "../../runtime/protocol";
import { packed } from "./columns";

interface Head {
  dropped: number;
  arrays: [length: number, order: number][];
  records: { move: State; frame: Frame }[]; // but with a number in each array's place
}

export class PrecomputedFrames {
  readonly head: Head;
  #bytes: Uint8Array;
  #starts = [0];

  constructor(file: ArrayBuffer) {
    const length = new DataView(file).getUint32(0, true);
    this.head = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 4, length)));
    this.#bytes = new Uint8Array(file, 4 + length);
    for (const [count] of this.head.arrays) this.#starts.push((this.#starts.at(-1) ?? 0) + count);
  }

  /** An array as a frame holds it. */
  #array(place: number): string {
    const [length, order] = this.head.arrays[place] ?? [0, 0];
    const [start, row] = [this.#starts[place] ?? 0, this.#bytes.length / 3];
    const patterns = Int32Array.from({ length }, (_, i) => {
      const byte = (which: number) => (this.#bytes[which * row + start + i] ?? 0) << (8 * which);
      const code = byte(0) | byte(1) | byte(2);
      return ((code >> 1) ^ -(code & 1)) << this.head.dropped;
    });
    for (let pass = 0; pass < order; pass++)
      for (let i = 1; i < length; i++) patterns[i] = (patterns[i] ?? 0) + (patterns[i - 1] ?? 0);
    return packed(Float64Array.from(new Float32Array(patterns.buffer)));
  }

  /** The frame of the state that differs from the default in just these values, if it is here. */
  frame(changed: State): Frame | undefined {
    const names = Object.keys(changed);
    const record = this.head.records.find(
      ({ move }) =>
        Object.keys(move).length === names.length && names.every((name) => move[name] === changed[name]),
    );
    if (!record) return undefined;
    const frame = structuredClone(record.frame);
    for (const holder of [...Object.values(frame.series), ...Object.values(frame.images)]) {
      for (const [key, held] of Object.entries(holder)) {
        if (typeof held === "number") Object.assign(holder, { [key]: this.#array(held) });
      }
    }
    return frame;
  }
}
