/** Loading BokehJS, and the little of it that the page uses. */

import { patch } from "./patch";
import { runOnce } from "./scripts";
import { site } from "./site";

export interface BokehModel {
  name: string | null;
  properties: Record<string, { change: { connect(slot: () => void): void } }>;
  setv(values: object, options?: { check_eq: boolean }): void;
  [property: string]: unknown;
}

interface Scale {
  invert(pixel: number): number;
}

interface Layer {
  resize(width: number, height: number): void;
}

export interface BokehView {
  el: HTMLElement;
  model: BokehModel;
  shadow_el: ShadowRoot;
  canvas_view: {
    events_el: HTMLElement;
    primary: Layer;
    overlays: Layer;
    bbox: { width: number; height: number };
  };
  frame: { x_scale: Scale; y_scale: Scale; bbox: { contains(x: number, y: number): boolean } };
  throttled_paint: () => Promise<void>;
  _needs_layout: boolean;
  _invalidate_layout_if_needed: () => void;
  repaint(): void;
  request_repaint(): void;
}

export interface BokehDocument {
  all_models: Set<BokehModel>;
  all_roots: BokehModel[];
}

export interface Views {
  get_one(model: BokehModel): BokehView;
}

interface BokehJS {
  embed: {
    add_document_standalone(document: BokehDocument, parent: Element, places: Element[]): Promise<Views>;
  };
  require(module: "core/visuals/visual"): { VisualProperties: { prototype: { _get_css_value(): string } } };
  require(module: "models/renderers/renderer"): { RendererView: { prototype: { update_position(): void } } };
  require(module: "document"): { Document: { from_json(json: unknown): BokehDocument } };
  require(module: "core/util/ndarray"): { ndarray(values: Float64Array, options: object): unknown };
}

declare const Bokeh: BokehJS;

let loading: Promise<BokehJS> | undefined;

async function load(): Promise<BokehJS> {
  await runOnce(site.bokeh);
  // At every paint Bokeh asks the stylesheets about each stroke, and restyles an empty element for each mark.
  // Our plots use neither, and together they would take most of a display frame.
  patch(Bokeh.require("core/visuals/visual").VisualProperties.prototype, "_get_css_value", () => () => "");
  patch(Bokeh.require("models/renderers/renderer").RendererView.prototype, "update_position", () => () => {});
  return Bokeh;
}

export function loadBokeh(): Promise<BokehJS> {
  loading ??= load().catch((error) => {
    loading = undefined;
    throw error;
  });
  return loading;
}

export function ndarray(values: Float64Array, shape: number[]): unknown {
  return Bokeh.require("core/util/ndarray").ndarray(values, { dtype: "float64", shape });
}

/** The models that the build named `kind:name`, with those names. */
export function named(document: BokehDocument, kind: string): [string, BokehModel][] {
  return [...document.all_models].flatMap((model): [string, BokehModel][] =>
    model.name?.startsWith(`${kind}:`) ? [[model.name.slice(kind.length + 1), model]] : [],
  );
}
