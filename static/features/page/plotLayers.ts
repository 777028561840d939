/** What the page adds to a figure's plots without asking Python: read-outs, painting and playback. */

import type { Frame } from "../../runtime/protocol";
import type { PlotScene } from "./axes";
import { paintOn } from "./brush";
import { controlOf } from "./controls";
import type { Figure } from "./figure";
import { Inspector } from "./inspector";
import { cleared } from "./painted";
import { Playback } from "./playback";
import { PlotSurface } from "./plotSurface";
import { one } from "./site";

export class PlotLayers {
  #frame?: Frame;
  #playback?: Playback;
  #inspectors: Inspector[];

  /** `draw` puts a frame into the plots. */
  constructor(figure: Figure, scenes: PlotScene[], draw: (frame: Frame) => void) {
    const { card, spec } = figure;
    const redraw = () => this.#frame && draw(this.shown(this.#frame));
    const read = () => this.#frame && (this.#playback?.at(this.#frame, false) ?? this.#frame);
    const value = (name: string) => String(figure.state[name]);
    const set = (name: string, painted: string) => void figure.set({ [name]: painted }).catch(() => {}); // the card shows it

    if (spec.playback) this.#playback = new Playback(card.element, spec.playback, redraw);
    card.on("clear", (name) => set(name, cleared(value(name), controlOf(spec, name).locked ?? "")));
    this.#inspectors = scenes.map((scene, index) => {
      const surface = new PlotSurface(one(card.element, `[data-mount="plot:${index}"]`), index);
      const [inspector, name] = [new Inspector(surface, scene, read), scene.paints];
      if (name)
        paintOn(
          surface,
          inspector,
          controlOf(spec, name),
          () => value(name),
          (to) => set(name, to),
        );
      return inspector;
    });
  }

  /** Take note of the frame on show, and return it as the plots should draw it now. */
  shown(frame: Frame): Frame {
    this.#frame = frame;
    for (const inspector of this.#inspectors) inspector.refresh();
    return this.#playback?.at(frame, true) ?? frame;
  }
}
