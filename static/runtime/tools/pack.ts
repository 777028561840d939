/** Runs one of the modules of `valuelab.runtime.packing` in Pyodide. */

import { readFileSync } from "node:fs";
import { type Runtime, serve, start } from "./node";

interface Request extends Runtime {
  module: string;
  traces: string[] | null;
  out: string;
  given: string;
}

const request: Request = JSON.parse(readFileSync(0, "utf8"));

start(request, (pyodide) => {
  if (request.traces) {
    const frames = serve(pyodide, request.traces).frames("", {});
    try {
      frames.next();
    } catch {
      // Passing an exception to JavaScript imports modules of its own, which the runtime must keep.
    }
  }
  pyodide.mountNodeFS("/out", request.out);
  pyodide.pyimport(`valuelab.runtime.packing.${request.module}`).main("/out", request.given);
});
