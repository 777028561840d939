/** A runtime under Node, which answers each line of JSON with another. Its argument names its archives. */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { createInterface } from "node:readline";
import { gunzipSync } from "node:zlib";
import { PrecomputedFrames } from "../../static/features/page/precomputedFrames";
import type { State } from "../../static/runtime/protocol";
import type { Service } from "../../static/runtime/python";
import { serve, start } from "../../static/runtime/tools/node";

type Replay = { figure: string; traces: string[]; jobs: [state: State, slices: number][] };
type Unpack = { pack: string; most: number };

/** Each state's final frame, or null if it was cut short. */
function replay(service: Service, { figure, traces, jobs }: Replay) {
  for (const trace of traces) service.provide(basename(trace), readFileSync(trace));
  return jobs.map(([state, slices]) => {
    const frames = service.frames(figure, state);
    for (let slice = 0; slice < slices; slice++) {
      const { done, value } = frames.next();
      if (done) return value;
    }
    return null;
  });
}

/** Reads a pack of frames as a page does. Gives some of its moves, evenly chosen, each with its frame. */
function unpack({ pack, most }: Unpack) {
  const ahead = new PrecomputedFrames(new Uint8Array(gunzipSync(readFileSync(pack))).buffer);
  const { records, dropped } = ahead.head;
  const stride = Math.ceil(records.length / most);
  const chosen = records.filter((_, index) => (records.length - 1 - index) % stride === 0);
  return [dropped, chosen.map(({ move }) => [move, JSON.stringify(ahead.frame(move))])];
}

start(JSON.parse(process.argv[2] ?? ""), (pyodide) => {
  const service = serve(pyodide, []);
  createInterface(process.stdin).on("line", (line) => {
    let reply: object;
    try {
      const asked: Replay | Unpack = JSON.parse(line);
      reply = { value: "pack" in asked ? unpack(asked) : replay(service, asked) };
    } catch (error) {
      reply = { failure: String(error) };
    }
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  });
});
