/** Pyodide's loader and Emscripten's glue as one classic script, which the worker fetches like any payload. */

import { loadPyodide, type PyodideAPI } from "pyodide";
// @ts-expect-error Emscripten's output has no types.
import createPyodideModule from "pyodide/pyodide.asm.mjs";
import { info } from "pyodide/pyodide-lock.json";
import { settings } from "../python";

export type StartPyodide = (wasm: Promise<ArrayBuffer>, stdlib: Promise<ArrayBuffer>) => Promise<PyodideAPI>;

const startPyodide: StartPyodide = (wasm, stdlib) => {
  // The loader can only fetch these two files, so answer its requests from what has been downloaded.
  const fetched = async (url: unknown) =>
    new Response(await (String(url).endsWith(".wasm") ? wasm : stdlib), {
      headers: { "Content-Type": "application/wasm" },
    });
  Object.assign(globalThis, { fetch: fetched });
  const options = { ...settings(info), indexURL: "https://payload.invalid/", createPyodideModule };
  return loadPyodide(options).finally(() => Object.assign(globalThis, { fetch: undefined })); // which frees both
};

Object.assign(globalThis, { startPyodide });
