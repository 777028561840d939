/** Running the engine's script, which defines `startPyodide`, in a worker. */

import { scriptUrl } from "../download";
import { singleFileHost } from "../singleFileHost";
import { keepWasmGcOff, mayBeIos } from "./wasmGc";

declare const importScripts: (url: string) => void;

export function runEngine(source: ArrayBuffer): void {
  if (mayBeIos(navigator)) keepWasmGcOff();
  // Pyodide refuses a classic worker, which it knows by this function. Classic ones run in more places.
  const run = importScripts.bind(globalThis);
  Object.assign(globalThis, { importScripts: undefined });
  // In WebKit, a worker on file:// can't read a Blob in any way, even one that it has just made.
  if (singleFileHost) new Function(new TextDecoder().decode(source))();
  else run(scriptUrl(source));
}
