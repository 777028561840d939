/** Reading out a plot's values: under a mouse, at a tap, or where the arrow keys have led. Idle, it does no work. */

import type { Frame } from "../../runtime/protocol";
import type { PlotScene } from "./axes";
import { make } from "./dom";
import { type Axes, nearest, type Place, pixels, stepped } from "./nearest";
import type { PlotSurface } from "./plotSurface";
import { type Line, mean, type Point, type Track, tracksOf } from "./readings";

const KEYS: Record<string, [along: number, over: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  Home: [-Infinity, 0],
  End: [Infinity, 0],
};
const HELD_STEPS = 60; // a key that is held down crosses any track in about this many steps
const GAP = 12; // pixels between a point and its words

export class Inspector {
  /** More to say of a point, such as whether it is painted. */
  adds: (point: Point) => Line[] = () => [];
  #ring = make("div", { className: "vl-ring", hidden: true });
  #tip = make("div", { className: "vl-tip", role: "status", ariaAtomic: "true" });
  #pointer?: [x: number, y: number];
  #place?: Place;
  #tracks?: Track[];
  #request?: number;

  constructor(
    private surface: PlotSurface,
    private scene: PlotScene,
    private frame: () => Frame | undefined,
  ) {
    const { element } = surface;
    const steered = element.matches("[data-x], [data-y]"); // its plain arrow keys set controls
    const point = (event: PointerEvent) => {
      this.#pointer = surface.pixelOf(event);
      this.#soon();
    };
    // A finger's moves are a scroll, and a mouse's with its button down are some other drag.
    element.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "touch" && !event.buttons) point(event);
    });
    element.addEventListener("pointerup", point);
    element.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType !== "touch" && this.#pointer) this.close();
    });
    element.addEventListener("click", () => {
      if (!steered && !scene.paints) element.blur(); // so that the arrow keys still scroll, or turn a slide
    });
    element.addEventListener("focus", () => this.#attach());
    element.addEventListener("blur", () => this.#pointer || this.close());
    element.addEventListener("keydown", (event) => {
      const [along, over] = KEYS[event.key] ?? [];
      if (along === undefined || over === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
      if (steered && !event.shiftKey && event.key.startsWith("Arrow")) return;
      event.preventDefault();
      const length = this.#data()[this.#place?.track ?? 0]?.points.length ?? 0;
      this.step(along * (event.repeat ? Math.ceil(length / HELD_STEPS) : 1), over);
    });
    addEventListener("pointerdown", () => this.close(), { capture: true, passive: true });
    addEventListener("keydown", (event) => event.key === "Escape" && this.#dismiss(event), true);
  }

  /** The point that is being read. */
  get point(): Point | undefined {
    return this.#place && this.#data()[this.#place.track]?.points[this.#place.index];
  }

  /** The plot's data have changed. */
  refresh(): void {
    this.#tracks = undefined;
    if (this.#pointer || this.#place) this.#soon();
  }

  step(along: number, over: number): void {
    const { axes } = this.surface;
    this.#pointer = undefined;
    this.#place = axes && stepped(this.#data(), axes, this.#place, along, over);
    this.#show();
  }

  close(): void {
    if (!this.#pointer && !this.#place) return;
    this.#pointer = this.#place = this.#tracks = undefined;
    this.#show();
  }

  #dismiss(event: KeyboardEvent): void {
    if (this.#place) event.stopPropagation(); // a deck would open its overview too
    this.close();
  }

  #data(): Track[] {
    if (this.#tracks) return this.#tracks;
    const frame = this.frame();
    this.#tracks = frame ? tracksOf(this.scene, frame, (mark) => this.surface.fixed(mark)) : [];
    return this.#tracks;
  }

  #attach(): void {
    if (!this.#tip.isConnected) this.surface.element.append(this.#ring, this.#tip);
  }

  #soon(): void {
    this.#request ??= requestAnimationFrame(() => {
      this.#request = undefined;
      const { axes } = this.surface;
      if (this.#pointer) this.#place = axes && nearest(this.#data(), axes, ...this.#pointer);
      this.#show();
    });
  }

  #show(): void {
    const [{ point }, ring, tip] = [this, this.#ring, this.#tip];
    const axes = point && this.surface.axes;
    const drawn = axes && pixels(point, axes);
    const track = this.#place && this.#data()[this.#place.track];
    ring.hidden = !drawn;
    if (!drawn || !track) {
      tip.replaceChildren();
      return;
    }
    this.#attach();
    tip.ariaLive = this.#pointer ? "off" : "polite";
    const lines = [...point.lines(), ...this.adds(point)].map(([label, words]) =>
      make("p", {}, `${label} `, make("b", {}, words), make("span", { className: "vl-spoken" }, ". ")),
    );
    const said = make(
      "div",
      {},
      make("span", { className: "vl-spoken" }, track.name && `${track.name}: `),
      ...lines,
    );
    if (tip.textContent !== said.textContent) tip.replaceChildren(...said.childNodes);
    for (const part of [ring, tip]) part.style.setProperty("--tone", `var(--${track.tone}, var(--ink))`);
    this.#position(track.shape === "box" ? drawn : { xs: [mean(drawn.xs)], ys: [mean(drawn.ys)] }, axes);
    ring.classList.toggle("box", track.shape === "box");
  }

  /** The words go above the point, where a finger doesn't hide them, or else below it. */
  #position({ xs, ys }: { xs: number[]; ys: number[] }, axes: Axes): void {
    const [left, top, bottom] = [Math.min(...xs), Math.min(...ys), Math.max(...ys)];
    const box = { left, top, width: Math.max(...xs) - left, height: bottom - top };
    for (const [name, size] of Object.entries(box)) this.#ring.style.setProperty(`--${name}`, `${size}px`);
    const { offsetWidth: width, offsetHeight: height } = this.#tip;
    const room = this.surface.element;
    const x = Math.max(Math.min(mean(xs) - width / 2, room.offsetWidth - width), 0);
    const below = Math.min(bottom + GAP, room.offsetHeight - height);
    const y = top - GAP >= height ? top - GAP - height : bottom < axes.bottom ? below : 0;
    this.#tip.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
  }
}
