/** Where a plot's axes are in its element. Bokeh is asked each time, so a plot may come and go. */

import type { Columns } from "./columns";
import type { Axes } from "./nearest";

interface Scale {
  compute(value: number): number;
  invert(pixel: number): number;
}

interface PlotView {
  el: HTMLElement;
  model: { document: { get_model_by_name(name: string): { data: Columns } | null } };
  frame: { x_scale: Scale; y_scale: Scale; bbox: Pick<Axes, "left" | "right" | "top" | "bottom"> };
}

declare const Bokeh: { index: Record<string, PlotView> };

export class PlotSurface {
  constructor(
    readonly element: HTMLElement,
    private index: number,
  ) {}

  get #view(): PlotView | undefined {
    return Object.values(Bokeh.index).find(({ el }) => this.element.contains(el));
  }

  get axes(): Axes | undefined {
    const frame = this.#view?.frame;
    if (!frame) return undefined;
    const { left, right, top, bottom } = frame.bbox;
    const { x_scale, y_scale } = frame;
    return { left, right, top, bottom, x: (at) => x_scale.compute(at), y: (at) => y_scale.compute(at) };
  }

  /** The columns of a mark that names no series. */
  fixed(mark: number): Columns {
    return this.#view?.model.document.get_model_by_name(`fixed:${this.index}:${mark}`)?.data ?? {};
  }

  /** A pointer's place in the plot's own pixels, which a deck may have scaled. */
  pixelOf({ clientX, clientY }: MouseEvent): [x: number, y: number] {
    const { left, top, width } = this.element.getBoundingClientRect();
    const zoom = width / this.element.offsetWidth;
    return [(clientX - left) / zoom, (clientY - top) / zoom];
  }

  /** A pointer's place in Bokeh's coordinates. */
  placeOf(event: MouseEvent): [x: number, y: number] | undefined {
    const [frame, [x, y]] = [this.#view?.frame, this.pixelOf(event)];
    return frame && [frame.x_scale.invert(x), frame.y_scale.invert(y)];
  }
}
