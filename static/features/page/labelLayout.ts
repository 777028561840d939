/** Keeping a plot's words whole and apart at any size. A model places them in data units, and can't know the pixels. */

import type { BokehDocument, BokehModel } from "./bokeh";
import { patch } from "./patch";

interface Bounds {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

interface PerLabel<T> {
  get(index: number): T;
}

interface TextView {
  sx: Float32Array;
  sy: Float32Array;
  swidth?: Float32Array;
  sheight: Float32Array;
  x_offset: PerLabel<number>;
  y_offset: PerLabel<number>;
  angle: PerLabel<number>;
  anchor_: PerLabel<{ x: number; y: number }>;
  map_data(): void;
  _build_labels(text: unknown): Promise<({ text_height_metric?: string } | null)[]>;
  _paint(context: CanvasRenderingContext2D, indices: number[], data?: object): void;
}

interface PlotView {
  frame: { bbox: Bounds };
  canvas_view: { bbox: Bounds };
  computed_renderer_views: { glyph?: TextView }[];
  _paint_primary(context: CanvasRenderingContext2D): void;
}

interface AxisView {
  model: { axis_label: string | null };
  dimension: 0 | 1;
  bbox: Bounds;
  plot_view: PlotView;
  visuals: { axis_label_text: { font_value(): string } };
  _draw_axis_label(context: CanvasRenderingContext2D, ...rest: unknown[]): void;
}

declare const Bokeh: {
  require(module: "models/glyphs/text"): { TextView: { prototype: TextView } };
  require(module: "models/plots/plot_canvas"): { PlotView: { prototype: PlotView } };
  require(module: "models/axes/axis"): { AxisView: { prototype: AxisView } };
};

/** A label's middle, and half its width and height. */
interface Box {
  x: number;
  y: number;
  across: number;
  down: number;
}

const ROUNDS = 12;
const clamp = (value: number, low: number, high: number) => Math.max(low, Math.min(high, value));

/** Bring boxes within the room, and move those that overlap apart, up and down. */
function arrange(boxes: Box[], room: Bounds): void {
  const confine = (box: Box) => {
    box.x = clamp(box.x, room.left + box.across, room.right - box.across);
    box.y = clamp(box.y, room.top + box.down, room.bottom - box.down);
  };
  const falling = [...boxes].sort((a, b) => a.y - b.y);
  boxes.forEach(confine);
  const stacked = falling.flatMap((upper, index) =>
    falling
      .slice(index + 1)
      .filter((lower) => Math.abs(upper.x - lower.x) < upper.across + lower.across)
      .map((lower) => [upper, lower] as const),
  );
  for (let round = 0; round < ROUNDS; round++) {
    for (const [upper, lower] of stacked) {
      const overlap = Math.max(0, upper.down + lower.down - (lower.y - upper.y));
      upper.y -= overlap / 2;
      lower.y += overlap / 2;
    }
    boxes.forEach(confine);
  }
}

/** Where a plot's labels go. They may use its top and right margins. One whose point is off the plot is left out. */
function place(plot: PlotView, places: WeakMap<TextView, object>): void {
  const frame = plot.frame.bbox;
  const boxes: Box[] = [];
  const moves: (() => void)[] = [];
  for (const { glyph } of plot.computed_renderer_views) {
    if (!glyph?.swidth || !glyph.anchor_) continue;
    glyph.map_data();
    const [sx, sy] = [glyph.sx.slice(), glyph.sy.slice()];
    places.set(glyph, { sx, sy });
    for (const [i, width] of glyph.swidth.entries()) {
      const [x = NaN, y = NaN, height = 0] = [sx[i], sy[i], glyph.sheight[i]];
      const off = Math.hypot(x - clamp(x, frame.left, frame.right), y - clamp(y, frame.top, frame.bottom));
      if (!(off < height)) sx[i] = NaN;
      if (!(off < height) || !width || glyph.angle.get(i)) continue;
      const anchor = glyph.anchor_.get(i);
      const wanted = {
        x: x + glyph.x_offset.get(i) + (0.5 - anchor.x) * width,
        y: y + glyph.y_offset.get(i) + (0.5 - anchor.y) * height,
      };
      const box = { ...wanted, across: width / 2, down: 0.43 * height };
      boxes.push(box);
      moves.push(() => {
        sx[i] = x + box.x - wanted.x;
        sy[i] = y + box.y - wanted.y;
      });
    }
  }
  arrange(boxes, { left: frame.left, right: plot.canvas_view.bbox.right, top: 0, bottom: frame.bottom });
  for (const move of moves) move();
}

/** Slide an axis's title onto the canvas, and condense it if it is longer than the canvas is. */
function fitTitle(axis: AxisView, context: CanvasRenderingContext2D): void {
  const [start, end] = axis.dimension ? (["top", "bottom"] as const) : (["left", "right"] as const);
  context.font = axis.visuals.axis_label_text.font_value();
  const room = axis.plot_view.canvas_view.bbox[end];
  const length = context.measureText(axis.model.axis_label ?? "").width + 2;
  const scale = Math.min(1, room / length);
  const middle = (axis.bbox[start] + axis.bbox[end]) / 2;
  const shift = clamp(middle, (scale * length) / 2, room - (scale * length) / 2) - scale * middle;
  if (axis.dimension) context.transform(1, 0, 0, scale, 0, shift);
  else context.transform(scale, 0, 0, 1, shift, 0);
}

let installed = false;

/** Bokeh has no option for any of this, so this wraps four of its private methods. */
function install(): void {
  const text = Bokeh.require("models/glyphs/text").TextView.prototype;
  const plot = Bokeh.require("models/plots/plot_canvas").PlotView.prototype;
  const axis = Bokeh.require("models/axes/axis").AxisView.prototype;
  const places = new WeakMap<TextView, object>();

  patch(
    plot,
    "_paint_primary",
    (paint) =>
      function (this: PlotView, context) {
        place(this, places);
        paint.call(this, context);
      },
  );
  patch(
    text,
    "_paint",
    (paint) =>
      function (this: TextView, context, indices, data) {
        paint.call(this, context, indices, { ...data, ...places.get(this) });
      },
  );
  // Bokeh gives a bare number a shorter box than words, so the two wouldn't share a baseline.
  patch(
    text,
    "_build_labels",
    (build) =>
      async function (this: TextView, words) {
        const labels = await build.call(this, words);
        for (const label of labels) if (label) label.text_height_metric = "ascent_descent";
        return labels;
      },
  );
  patch(
    axis,
    "_draw_axis_label",
    (draw) =>
      function (this: AxisView, context, ...rest) {
        context.save();
        fitTitle(this, context);
        draw.call(this, context, ...rest);
        context.restore();
      },
  );
  installed = true;
}

/** Take charge of the words in a document's plots, before they are drawn. */
export function arrangeLettering(document: BokehDocument): void {
  if (!installed) install();
  for (const model of document.all_models) {
    // Bokeh doesn't clip this level to the axes.
    if ((model.glyph as BokehModel | undefined)?.type === "Text") model.level = "annotation";
  }
}
