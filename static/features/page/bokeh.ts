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

const GLYPH_STEPS = ["set_data", "set_visuals", "after_visuals", "after_lazy_visuals", "map_data"] as const;

interface GlyphRendererView {
  model: BokehModel;
  plot_model: { toolbar: { tools: unknown[] } };
  build_glyph_view(glyph: BokehModel): Promise<Record<(typeof GLYPH_STEPS)[number], () => void>>;
}

interface BokehJS {
  require(module: "models/renderers/glyph_renderer"): { GlyphRendererView: { prototype: GlyphRendererView } };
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

/** Bokeh feeds every frame to four spare copies of a glyph, for selecting, muting and panning. The kit's never show. */
function restSpareGlyphs(): void {
  const renderer = Bokeh.require("models/renderers/glyph_renderer").GlyphRendererView.prototype;
  patch(
    renderer,
    "build_glyph_view",
    (build) =>
      async function (this: GlyphRendererView, glyph) {
        const view = await build.call(this, glyph);
        const looks = ["selection", "nonselection", "muted", "hover"].some(
          (use) => this.model[`${use}_glyph`],
        );
        if (glyph !== this.model.glyph && !looks && !this.plot_model.toolbar.tools.length) {
          for (const step of GLYPH_STEPS) patch(view, step, () => () => {});
        }
        return view;
      },
  );
}

async function load(): Promise<BokehJS> {
  await runOnce(site.bokeh);
  // At every paint Bokeh asks the stylesheets about each stroke, and restyles an empty element for each mark.
  // Our plots use neither, and together they would take most of a display frame.
  patch(Bokeh.require("core/visuals/visual").VisualProperties.prototype, "_get_css_value", () => () => "");
  patch(Bokeh.require("models/renderers/renderer").RendererView.prototype, "update_position", () => () => {});
  restSpareGlyphs();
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
