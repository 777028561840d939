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

type Cell = number | string;

/** What says how a table is laid out. */
export interface Keys {
  id?: string;
  stage?: string;
  stage_order?: Cell[];
}

/** A specification as the form holds it. It may be unfinished or wrong: Python is what checks it. */
export interface Spec extends Keys {
  outcome?: string;
  goal?: string;
  success?: Cell;
  stages: Stage[];
  cluster?: string;
  absent?: string;
  missing?: Cell[] | Record<string, Cell[]>;
  unused?: string[];
  bend?: boolean;
  categorical?: string[];
  measured?: Record<string, number>;
  regressor: string;
  pessimism?: number | string;
  seed?: number | string;
  folds?: number | string;
  resamples?: number | string;
}

/** A heading's part, such as the outcome, and, if it could be a term, when it became known. */
export interface Role {
  name: string;
  part: string;
  note: string;
  /** A stage's number, "before" or "after" each visit's decision, "unused", or "" until the reader says. */
  when?: string;
  byVisit?: boolean;
}

/** A form's values and choices. Headings are the file's columns; in a long table, `columns` are name_k. */
export interface Model {
  spec: Spec;
  /** The headings that the reader has seen to, and isn't asked about if they go unused. */
  passed: string[];
  headings: string[];
  /** The headings with few enough values to be a long table's stage. */
  staging: string[];
  columns: { name: string; numeric: boolean; levels: string[] }[];
  /** Why a long table's rows can't be told apart, if they can't. */
  fault: string;
  /** A long table's stages, if words name them. */
  order: { labels: string[]; sure: boolean } | null;
  goals: { words: string; goal: string; success?: Cell }[];
  roles: Role[];
}

/** What Python is to follow up: the parts as they were before a change, or when some columns became known. */
export interface Change {
  before?: Spec;
  placing?: { names: string[]; when: string };
}

/** A place in a specification, such as ["stages", 0, "main"]. */
export type Path = (string | number)[];

export interface Fix {
  label: string;
  path: Path;
  value: unknown;
}

export type Download = [name: string, contents: string];
/** The columns that a stage's rule needs, each with its levels unless it is a number. */
export type Needs = [name: string, levels: string[] | null][];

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
  | { kind: "layout"; spec: Spec; keys: Keys }
  | ({ kind: "edit"; spec: Spec; passed: string[] } & Change)
  | { kind: "run"; spec: Spec; passed: string[] }
  | { kind: "apply"; spec: Spec; name: string }
  | { kind: "advise"; spec: Spec; stage: number; values: [name: string, value: string][] };

export interface Answers {
  sample: { csv: string; spec: string };
  /** There is no preview until a sheet is chosen. */
  file: { sheets: string[]; sheet: string | null; preview: Preview | null };
  guess: Model;
  saved: Model;
  layout: Model;
  edit: Model;
  run: { html: string; command: string; files: Record<string, Download>; needs: Needs[] };
  apply: Preview & { file: Download };
  advise: { arm: string };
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
  | { kind: "refused"; reason: string; field: Path; fixes: Fix[] }
  | { kind: "failed"; reason: string };
