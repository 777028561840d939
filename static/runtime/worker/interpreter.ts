/** Downloading the runtime and starting Python, with progress. */

import type { PyodideAPI } from "pyodide";
import type { Needs, Packed, Status } from "../protocol";
import { install, Service } from "../python";
import { downloadPacked } from "./download";
import type { StartPyodide } from "./engine";
import { runEngine } from "./glue";
import { type Kept, keep, recall } from "./store";

declare const RUNTIME: Record<
  "engine" | "wasm" | "stdlib" | "packages" | "numpy" | "linalg" | "extras",
  Packed
>;
/** What this worker may need beyond that: more of the standard library, and more packages. */
declare const LIBRARY: Record<"stdlib" | "packages", Packed>;
declare const startPyodide: StartPyodide;

// A snapshot can't hold numpy's compiled modules, but it can hold the plain Python that is imported with them.
const BEFORE_SNAPSHOT = [
  "param",
  "datetime",
  "numbers",
  "pickle",
  "platform",
  "sysconfig",
  "valuelab.figures",
];
// Packages such as `encodings` lie partly in each zip, and Python looks for a package's modules in one place.
const JOIN_LIBRARIES = `
import importlib, os, sys, zipfile
library = next(entry for entry in sys.path if entry.endswith(".zip"))
with zipfile.ZipFile("/joined.zip", "w") as whole:
    for path in (library, "/more.zip"):
        with zipfile.ZipFile(path, metadata_encoding="utf-8") as part:  # the default codec may be yet to come
            for name in set(part.namelist()) - set(whole.namelist()):
                whole.writestr(name, part.read(name))
os.replace("/joined.zip", library)
os.remove("/more.zip")
importlib.invalidate_caches()
`;
const IN_FLIGHT = 150_000; // with this few bytes of one file left, ask for the next, so that the link never idles

export class Interpreter {
  readonly service: Promise<Service>;
  #pyodide!: PyodideAPI;
  #loaded = new Map<Packed, number>();
  #supplied = new Map<string, Promise<void>>();
  #live = false;

  constructor(private report: (status: Status) => void) {
    this.service = this.#start();
  }

  #fetch(asset: Packed, watch?: (bytes: number) => void): Promise<ArrayBuffer> {
    return downloadPacked(asset, location.href, (bytes) => {
      this.#progress(asset, bytes);
      watch?.(bytes);
    });
  }

  #progress(asset: Packed, bytes: number): void {
    if (this.#live) return;
    this.#loaded.set(asset, bytes);
    let [loaded, total] = [0, 0];
    for (const [each, got] of this.#loaded) [loaded, total] = [loaded + got, total + each.bytes];
    this.report(loaded < total ? { phase: "loading", loaded, total } : { phase: "starting" });
  }

  async #start(): Promise<Service> {
    const { engine, wasm, stdlib, packages, numpy } = RUNTIME;
    const build = [engine, wasm, stdlib, packages, numpy].map((asset) => asset.path).join("+");
    const glue = this.#fetch(engine).then(runEngine);
    glue.catch(() => {}); // it is awaited below, once storage has answered
    const kept = await recall(build);
    const restored = kept && (await this.#restore(glue, kept).catch(() => undefined));
    this.#pyodide = restored ?? (await this.#boot(glue, build));
    await new Promise((resume) => setTimeout(resume)); // let pages that are waiting hear from us
    const service = new Service(this.#pyodide);
    this.#live = true;
    this.report({ phase: "live" });
    return service;
  }

  async #restore(glue: Promise<void>, { wasm, stdlib, packages, numpy, memory }: Kept): Promise<PyodideAPI> {
    await glue;
    const pyodide = await startPyodide(Promise.resolve(wasm), Promise.resolve(stdlib), memory);
    for (const archive of [packages, numpy]) install(pyodide, archive);
    return pyodide;
  }

  async #boot(glue: Promise<void>, build: string): Promise<PyodideAPI> {
    // The big files take the network in turn, so that each is put to work while the next is arriving.
    let turn = Promise.resolve();
    const inTurn = (first: Packed, ...beside: Packed[]) => {
      const before = turn;
      let makeWay = () => {};
      turn = new Promise((resolve) => {
        makeWay = resolve;
      });
      const watch = (bytes: number) => first.bytes - bytes < IN_FLIGHT && makeWay();
      for (const asset of [first, ...beside]) this.#progress(asset, 0);
      const all = () =>
        Promise.all([this.#fetch(first, watch), ...beside.map((asset) => this.#fetch(asset))]);
      return before.then(all) as Promise<[ArrayBuffer, ArrayBuffer]>;
    };
    const forWasm = inTurn(RUNTIME.wasm).then(([wasm]) => wasm);
    // Nothing can be read or asked for while Python is starting, so it waits until it has all but numpy.
    const forPython = inTurn(RUNTIME.stdlib, RUNTIME.packages);
    const forNumpy = inTurn(RUNTIME.numpy);
    const started = glue.then(async () => {
      const pyodide = await startPyodide(
        forWasm,
        forPython.then(([stdlib]) => stdlib),
      );
      install(pyodide, (await forPython)[1]);
      for (const name of BEFORE_SNAPSHOT) pyodide.pyimport(name).destroy();
      return { pyodide, memory: pyodide.makeMemorySnapshot().buffer as ArrayBuffer };
    });
    const [{ pyodide, memory }, wasm, [stdlib, packages], [numpy]] = await Promise.all([
      started,
      forWasm,
      forPython,
      forNumpy,
    ]);
    install(pyodide, numpy);
    void this.service.then(() => setTimeout(keep, 200, build, { wasm, stdlib, packages, numpy, memory }));
    return pyodide;
  }

  #supply(asset: Packed, use: (service: Service, contents: ArrayBuffer) => void): Promise<void> {
    let supplied = this.#supplied.get(asset.path);
    if (!supplied) {
      this.#progress(asset, 0);
      supplied = Promise.all([this.service, this.#fetch(asset)]).then((both) => use(...both));
      supplied.catch(() => this.#supplied.delete(asset.path));
      this.#supplied.set(asset.path, supplied);
    }
    return supplied;
  }

  #install(archive: Packed): Promise<void> {
    return this.#supply(archive, (_, zip) => install(this.#pyodide, zip));
  }

  /** Python itself, with all of the figures' runtime and this worker's library installed. */
  async extend(): Promise<PyodideAPI> {
    const stdlib = this.#supply(LIBRARY.stdlib, (_, zip) => {
      this.#pyodide.FS.writeFile("/more.zip", new Uint8Array(zip));
      this.#pyodide.runPython(JOIN_LIBRARIES);
    });
    await Promise.all([this.complete(), stdlib, this.#install(LIBRARY.packages)]);
    return this.#pyodide;
  }

  /** Install the parts of numpy that come only when they are needed. */
  async complete(): Promise<void> {
    await Promise.all([RUNTIME.linalg, RUNTIME.extras].map((archive) => this.#install(archive)));
  }

  /** The service, once it has what a figure needs. */
  async prepare(needs: Needs): Promise<Service> {
    const supplies = Object.entries(needs.traces).map(([name, asset]) =>
      this.#supply(asset, (service, contents) => service.provide(name, contents)),
    );
    await Promise.all([...supplies, ...needs.archives.map((archive) => this.#install(archive))]);
    return this.service;
  }
}
