/** What the build, the page and the worker say to each other. */

export type Value = boolean | number | string;
export type State = Record<string, Value>;

/** A gzipped file of the site. Its path is relative to assets/. */
export interface Asset {
  path: string;
  bytes: number;
}

/** A file for Python, in Zstandard instead, with its size when unpacked. */
export interface Packed extends Asset {
  size: number;
}

/** A frame as `valuelab.runtime.worker.service.encode` writes it. A column that is one string is base64 doubles. */
export interface Frame {
  summary: string;
  series: Record<string, Record<string, string | string[]>>;
  images: Record<string, { shape: [number, number]; data: string }>;
  extents: Record<string, [number, number]>;
  flags: string[];
  readouts: Record<string, [value: number | string | null, text: string]>;
  progress: number;
}

/** What a figure's model needs beyond the core runtime. */
export interface Needs {
  archives: Packed[];
  traces: Record<string, Packed>;
}

export interface Job {
  id: number;
  figure: string;
  state: State;
  needs: Needs;
  /** A Python generator to run in place of the frames': `name(figure, state, given)`, the last two as JSON. */
  call?: { name: `${string}:${string}`; given: unknown };
}

/** A page's newer job takes the place of its older one with the same key. Answers carry it as their `figure`. */
export const keyOf = ({ figure, call }: Job) => (call ? `${figure} ${call.name}` : figure);

export type Status =
  | { phase: "loading"; loaded: number; total: number }
  | { phase: "starting" | "live" }
  | { phase: "failed"; reason: string };

export type ToWorker = { kind: "ping" | "leave" | "attach" } | { kind: "run"; job: Job };

export type Answer =
  | { kind: "frame"; figure: string; id: number; frame: string; final: boolean }
  | { kind: "error"; figure: string; id: number; reason: string };

export type FromWorker = Answer | { kind: "status"; status: Status } | { kind: "died" };

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
