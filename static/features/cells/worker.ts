/** The cells' own worker. The page hands it the runtime, so that a replacement needs no network. */

import { reasonOf } from "../../runtime/protocol";
import { install } from "../../runtime/python";
import type { StartPyodide } from "../../runtime/worker/engine";
import { runEngine } from "../../runtime/worker/glue";
import type { FromWorker, Say, ToWorker } from "./protocol";

declare const startPyodide: StartPyodide;

type Run = (request: string, say: Say) => boolean;

const send = (message: FromWorker) => postMessage(message);
let run: Run;

async function start(runtime: ArrayBuffer[]): Promise<boolean> {
  const [engine, wasm, stdlib, ...archives] = runtime as [ArrayBuffer, ArrayBuffer, ArrayBuffer];
  runEngine(engine);
  const pyodide = await startPyodide(Promise.resolve(wasm), Promise.resolve(stdlib));
  for (const archive of archives) install(pyodide, archive);
  // Each run imports the simulators afresh, and needn't compile them again.
  pyodide.runPython("import sys, numpy.random; sys.dont_write_bytecode = False");
  run = pyodide.pyimport("valuelab.site.cells.runner").run;
  return true;
}

addEventListener("message", async ({ data }: MessageEvent<ToWorker>) => {
  try {
    const say: Say = (what, text) => send({ kind: "said", what, text });
    const ok = "runtime" in data ? await start(data.runtime) : run(JSON.stringify(data.request), say);
    send({ kind: "done", ok });
  } catch (error) {
    send({ kind: "died", reason: reasonOf(error).trim().split("\n").at(-1) ?? "" });
  }
});
