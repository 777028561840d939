/** A canvas can't follow CSS by itself, so this gives Bokeh's models the page's colours and its size of type. */

import type { BokehDocument, BokehModel } from "./bokeh";
import { make } from "./dom";
import { site } from "./site";
import { onTheme } from "./theme";

declare const Bokeh: {
  require(module: "models/transforms/linear_interpolator"): {
    LinearInterpolator: new (points: { x: number[]; y: number[] }) => BokehModel;
  };
};

const LARGEST = 1000; // pixels: no marker is as large
const PIXELS = /^(size|[xy]_offset|min_border_\w+)$/;

/** A colour that comes through a mapper has no tone of its own: the mapper's palette has them. */
const isMapped = (value: unknown) => Boolean((value as { transform?: unknown } | null)?.transform);

/** Those of a document's properties whose names match, with the values that they were built with. */
function built(document: BokehDocument, names: RegExp) {
  return [...document.all_models].flatMap((model) =>
    Object.keys(model.properties)
      .filter((property) => names.test(property) && !isMapped(model[property]))
      .map((property) => ({ model, property, usual: JSON.stringify(model[property] ?? null) })),
  );
}

/** Rewrite what `part` matches in each of some properties. */
function restyle(
  properties: ReturnType<typeof built>,
  part: RegExp,
  change: (found: string) => unknown,
): void {
  for (const { model, property, usual } of properties) {
    const wanted = usual.replace(part, (found) => `${change(found)}`);
    if (wanted !== JSON.stringify(model[property] ?? null)) model[property] = JSON.parse(wanted);
  }
}

let onPaper: HTMLStyleElement | undefined;

/** Paper is usually light, but a canvas prints as it was painted. So a figure alone prints wholly in its own theme. */
function keepForPaper(tones: string[], styleOf: (tone: string) => string): void {
  onPaper ??= document.head.appendChild(make("style", { media: "print" }));
  onPaper.textContent = `:root{${tones.map((tone) => `--${tone}:${styleOf(tone)}`).join(";")}}`;
}

/** Every colour was built in the light theme, and `tones` says which tone each one is. */
export function followTheme(document: BokehDocument, tones: Record<string, string>): void {
  const colours = built(document, /_color$|^palette$/);
  const fonts = built(document, /_font_size$/);
  const measured = built(document, PIXELS);
  const lengths = measured.filter(({ usual }) => !usual.includes('"field"'));
  const columns = measured.filter(({ property, usual }) => property === "size" && usual.includes('"field"'));
  const strokes = built(document, /^line_(width|dash)$/);
  const number = /\b\d[\d.]*/g;
  const { LinearInterpolator } = Bokeh.require("models/transforms/linear_interpolator");
  let scaled = 1;

  onTheme((styleOf) => {
    const rem = Number.parseFloat(getComputedStyle(window.document.documentElement).fontSize);
    const type = Math.max(1, rem / 16);
    const line = Number(styleOf("line-weight")) * Math.sqrt(type);
    restyle(colours, /#[0-9a-f]{6}/g, (hex) => (tones[hex] ? styleOf(tones[hex]) : hex));
    // Bokeh measures text on a canvas outside the page, where a rem is always 16 pixels.
    restyle(fonts, /[\d.]+rem/, (size) => `${(Number.parseFloat(size) * rem).toFixed(1)}px`);
    restyle(lengths, number, (length) => (type > 1 ? Math.round(Number(length) * type) : length));
    restyle(strokes, number, (width) => Number(width) * line);
    for (const { model, usual } of type === scaled ? [] : columns) {
      const transform = new LinearInterpolator({ x: [0, LARGEST], y: [0, LARGEST * type] });
      model.size = { ...JSON.parse(usual), transform };
    }
    scaled = type;
    if (site.alone) keepForPaper(Object.values(tones), styleOf);
  });
}
