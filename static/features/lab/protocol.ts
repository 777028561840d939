/** What the lab's page and its worker say to each other. `valuelab.regime.lab.session` writes the answers. */

export interface Clause {
  column?: string;
  above?: number | string;
  below?: number | string;
  equals?: number | string;
  give?: number | string;
}

export interface Stage {
  treatment?: string;
  main: string[];
  tailoring: string[];
  reward?: string;
  eligible?: string;
  propensity?: { terms?: string[]; known?: "equal" | Record<string, number | string>; column?: string };
  rule?: Clause[];
}

/** A specification as the form holds it. It may be unfinished or wrong: Python is what checks it. */
export interface Spec {
  outcome?: string;
  goal: string;
  stages: Stage[];
  id?: string;
  stage?: string;
  categorical?: string[];
  measured?: Record<string, number>;
  regressor: string;
  pessimism?: number | string;
  seed?: number | string;
  folds?: number | string;
  resamples?: number | string;
}

/** A form's values and choices. Headings are the file's columns; in a long table, `columns` are name_k. */
export interface Model {
  spec: Spec;
  headings: string[];
  /** The headings with few enough values to be a long table's stage. */
  staging: string[];
  columns: { name: string; numeric: boolean; levels: string[] }[];
}

export interface Preview {
  about: string;
  notes: string[];
  columns: [name: string, kind: string][];
  rows: string[][];
}

export type Request =
  | { kind: "sample"; name: string }
  | { kind: "file"; name: string; sheet?: string }
  | { kind: "guess" | "saved" }
  | { kind: "layout"; id?: string; stage?: string }
  | { kind: "run"; spec: Spec };

export interface Answers {
  sample: { csv: string; spec: string };
  /** There is no preview until a sheet is chosen. */
  file: { sheets: string[]; sheet: string | null; preview: Preview | null };
  guess: Model;
  saved: Model;
  layout: Model;
  run: { html: string; command: string; files: Record<string, [name: string, contents: string]> };
}

export interface ToWorker {
  request: Request;
  contents?: ArrayBuffer;
}

/** The share done is null where it isn't known. */
export type Progress = { kind: "progress"; share: number | null; words: string };

export type FromWorker =
  | Progress
  | { kind: "answer"; answer: unknown }
  | { kind: "refused"; reason: string }
  | { kind: "failed"; reason: string };
