/** Runs states through a runtime under Node. Writes each one's final frame, or null if it was cut short. */

import { readFileSync } from "node:fs";
import type { State } from "../../static/runtime/protocol";
import { type Runtime, serve, start } from "../../static/runtime/tools/node";

const given: Runtime & { traces: string[]; jobs: [figure: string, state: State, slices: number][] } =
  JSON.parse(readFileSync(0, "utf8"));

start(given, (pyodide) => {
  const service = serve(pyodide, given.traces);
  const results = given.jobs.map(([figure, state, slices]) => {
    const frames = service.frames(figure, state);
    for (let slice = 0; slice < slices; slice++) {
      const { done, value } = frames.next();
      if (done) return value;
    }
    return null;
  });
  process.stdout.write(JSON.stringify(results));
});
