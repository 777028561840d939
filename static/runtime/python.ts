/** Our Python inside a Pyodide, the same in the browser's worker and under Node. */

import type { PyodideAPI } from "pyodide";
import type { Job, State } from "./protocol";

/** A Python generator of frames, as JSON text. The value that comes with `done` is the final frame. */
export interface Frames {
  next(): { done: boolean; value: string };
  destroy(): void;
}

/** Pyodide's settings. The runtime brings its own packages, so the lock file lists none. */
export function settings(lock: object) {
  return {
    lockFileContents: JSON.stringify({ info: lock, packages: {} }),
    env: { PYTHONHASHSEED: "0", PYTHONDONTWRITEBYTECODE: "1" },
  };
}

export function sitePackages(pyodide: PyodideAPI): string {
  return pyodide.pyimport("site").getsitepackages()[0];
}

/** Install one of our own zips. They are stored, so each file is a view of it: far quicker than `unpackArchive`. */
export function install(pyodide: PyodideAPI, zip: ArrayBuffer | Uint8Array): void {
  const bytes = new Uint8Array(zip);
  const header = new DataView(bytes.buffer);
  const root = sitePackages(pyodide);
  for (let at = 0; header.getUint32(at, true) === 0x04034b50; ) {
    const nameEnd = at + 30 + header.getUint16(at + 26, true);
    const path = `${root}/${new TextDecoder().decode(bytes.subarray(at + 30, nameEnd))}`;
    const start = nameEnd + header.getUint16(at + 28, true);
    at = start + header.getUint32(at + 18, true);
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, bytes.subarray(start, at), { canOwn: true } as object);
  }
  pyodide.pyimport("importlib").invalidate_caches();
}

export class Service {
  #module;

  constructor(private pyodide: PyodideAPI) {
    const gc = pyodide.pyimport("gc");
    gc.disable(); // importing numpy makes many objects and no garbage
    this.#module = pyodide.pyimport("valuelab.runtime.worker.service");
    gc.freeze();
    gc.enable();
  }

  provide(name: string, trace: ArrayBuffer | Uint8Array): void {
    const bytes = this.pyodide.toPy(new Uint8Array(trace));
    this.#module.provide(name, bytes);
    bytes.destroy();
  }

  frames(figure: string, state: State, call?: Job["call"]): Frames {
    if (call) return this.#module.call(call.name, figure, JSON.stringify(state), JSON.stringify(call.given));
    return this.#module.frames(figure, JSON.stringify(state));
  }
}
