/** A figure's plots as its scene describes them (`valuelab.kit.scene`), and the transforms that their axes own. */

export interface Axis {
  /** The name of its values, whether or not it is drawn. */
  label: string;
  log: boolean;
  /** Bokeh knows of logarithms, but sees a compressed axis as a plain one. */
  compress: [centre: number, unit: number] | null;
  /** The value that each name stands at; or a series, whose `text` names 0, 1, 2 and so on. */
  categories: [value: number, name: string][] | string | null;
  extent: string | null;
}

/** Given `values`, each is drawn as the matching one of `places`: on a straight line between, and flat beyond. */
export interface Column {
  name: string;
  values: number[];
  places: number[];
}

/** As `valuelab.kit.scene.readings.Reading`: one thing that is said of a mark's row. */
export interface Reading {
  label: string;
  columns: string[];
  categories: Axis["categories"];
  from_zero: boolean;
  sized: boolean;
  part: string;
}

export interface Mark {
  type: string;
  /** A series' name. If it is empty, the columns are in the document's source named fixed:PLOT:MARK. */
  data: string;
  across: Column[];
  up: Column[];
  stroke: { colour: string | null };
  fill: { colour?: string | null; shades?: { tone: string } };
  /** There are none if it holds no data, as a label or a highlight doesn't. */
  readings: Reading[];
  image?: string;
  box?: [x: number, y: number, width: number, height: number];
}

export interface PlotScene {
  x: Axis;
  y: Axis;
  marks: Mark[];
  cells: [rows: number, columns: number] | null;
  /** The control that is painted on it. */
  paints: string | null;
}

/** A value in Bokeh's coordinates. */
export function compressed({ compress }: Pick<Axis, "compress">, value: number): number {
  return compress ? Math.asinh((value - compress[0]) / compress[1]) : value;
}

/** The value at one of Bokeh's coordinates. */
export function expanded({ compress }: Pick<Axis, "compress">, place: number): number {
  return compress ? compress[0] + compress[1] * Math.sinh(place) : place;
}
