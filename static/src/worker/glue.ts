/** Running the engine's script, which defines `startPyodide`, in a worker. */

import { carrier } from "../carrier";
import { scriptUrl } from "../download";
import { keepWasmGcOff, mayBeIos } from "./wasm-gc";

declare const importScripts: (url: string) => void;

export function runEngine(source: ArrayBuffer): void {
  if (mayBeIos(navigator)) keepWasmGcOff();
  // Pyodide refuses a classic worker, which it knows by this function. Classic ones run in more places.
  const run = importScripts.bind(globalThis);
  Object.assign(globalThis, { importScripts: undefined });
  // In WebKit, a worker on file:// can't read a Blob in any way, even one that it has just made.
  if (carrier) new Function(new TextDecoder().decode(source))();
  else run(scriptUrl(source));
}
