/** What the page and the cells' worker say to each other. */

/** As `valuelab.site.cells.runner.run` takes it. */
export interface Request {
  code: string;
  given?: string;
  checks?: string;
}

/** Hears a piece of output. Its kind is a class in cells.css, or else "verdict". */
export type Say = (kind: string, text: string) => void;

/** The runtime is the engine, the wasm, the standard library, and then the archives to install in order. */
export type ToWorker = { runtime: ArrayBuffer[] } | { request: Request };

export type FromWorker =
  | { kind: "said"; what: string; text: string }
  | { kind: "done"; ok: boolean }
  | { kind: "died"; reason: string };
