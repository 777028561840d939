/** Starting Pyodide under Node. */

import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { loadPyodide, type PyodideAPI } from "pyodide";
import { info } from "pyodide/pyodide-lock.json";
import { reasonOf } from "../protocol";
import { install, Service, settings } from "../python";

/** Paths of zips: the standard library, and others to install. */
export interface Runtime {
  stdlib: string;
  archives: string[];
}

/** The figures' service, with the trace files at these paths. */
export function serve(pyodide: PyodideAPI, traces: string[]): Service {
  const service = new Service(pyodide);
  for (const trace of traces) service.provide(basename(trace), readFileSync(trace));
  return service;
}

export async function start(runtime: Runtime, use: (pyodide: PyodideAPI) => void) {
  try {
    const usual = settings(info);
    const env = { ...usual.env, PYTHONNODEBUGRANGES: "1" }; // bytecode without column numbers is much smaller
    const pyodide = await loadPyodide({ ...usual, env, stdLibURL: runtime.stdlib });
    for (const archive of runtime.archives) install(pyodide, readFileSync(archive));
    use(pyodide);
  } catch (error) {
    console.error(reasonOf(error)); // Node's own report would quote all of Emscripten's one long line
    process.exitCode = 1;
  }
}
