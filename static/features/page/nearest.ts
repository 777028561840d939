/** Finding the point that a pointer or an arrow key asks for, among those that are within a plot's axes. */

import { mean, type Point, type Track } from "./readings";

/** A plot's axes on the screen: their edges, and the pixel at each of Bokeh's coordinates. */
export interface Axes {
  left: number;
  right: number;
  top: number;
  bottom: number;
  x(value: number): number;
  y(value: number): number;
}

export interface Place {
  track: number;
  index: number;
}

const REACH = 48; // pixels: nothing further from the pointer is read
/** Pixels added to a distance, so that a dot is preferred to the line through it, and both to what they lie on. */
const HANDICAP = { dot: 0, line: 3, segment: 3, box: 10 };

const clamp = (value: number, low: number, high: number) => Math.min(Math.max(value, low), high);

/** A point's pixels, cut to the axes; or nothing if it is a gap, or wholly outside them. */
export function pixels({ xs, ys }: Point, axes: Axes): { xs: number[]; ys: number[] } | undefined {
  const cut = (places: number[], low: number, high: number) =>
    Math.max(...places) >= low - 1 && Math.min(...places) <= high + 1
      ? places.map((place) => clamp(place, low, high))
      : undefined;
  const [across, up] = [
    cut(xs.map(axes.x), axes.left, axes.right),
    cut(ys.map(axes.y), axes.top, axes.bottom),
  ];
  return across && up && { xs: across, ys: up };
}

function toSegment(x: number, y: number, [x0 = 0, x1 = x0]: number[], [y0 = 0, y1 = y0]: number[]): number {
  const along = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2);
  const share = clamp(along || 0, 0, 1);
  return Math.hypot(x - x0 - share * (x1 - x0), y - y0 - share * (y1 - y0));
}

function distance({ shape, points }: Track, index: number, axes: Axes, x: number, y: number): number {
  const drawn = pixels(points[index] as Point, axes);
  if (!drawn) return Infinity;
  const { xs, ys } = drawn;
  const outside = (at: number, ends: number[]) => at - clamp(at, Math.min(...ends), Math.max(...ends));
  if (shape === "box") return Math.hypot(outside(x, xs), outside(y, ys));
  // A line's corner answers for the line as far as halfway to the next, or to the edge. No value is made up.
  const neighbours = shape === "line" ? [points[index - 1], points[index + 1]] : [];
  const stretches = neighbours.map((other) => {
    if (!other) return Infinity;
    const share = pixels(other, axes) ? 0.5 : 1;
    const towards = ([from = 0]: number[], to: number) => [from, from + share * (to - from)];
    const gap = toSegment(x, y, towards(xs, axes.x(mean(other.xs))), towards(ys, axes.y(mean(other.ys))));
    return Number.isNaN(gap) ? Infinity : gap;
  });
  return Math.min(toSegment(x, y, xs, ys), ...stretches);
}

/** Of two that are equally near, the one that is drawn on top. */
export function nearest(tracks: Track[], axes: Axes, x: number, y: number): Place | undefined {
  let [best, least]: [Place | undefined, number] = [undefined, REACH];
  for (const [track, each] of tracks.entries()) {
    for (let index = 0; index < each.points.length; index++) {
      const far = distance(each, index, axes, x, y) + HANDICAP[each.shape];
      if (far <= least) [best, least] = [{ track, index }, far];
    }
  }
  return best;
}

/** Some points along a track, or one track on at the nearest x. From nowhere, the first point that there is. */
export function stepped(tracks: Track[], axes: Axes, from: Place | undefined, along: number, over: number) {
  const within = (track: number) =>
    (tracks[track]?.points ?? []).flatMap((point, index) => {
      const drawn = pixels(point, axes);
      return drawn ? { track, index, x: mean(drawn.xs) } : [];
    });
  const row = from ? within(from.track) : [];
  const at = row.findIndex(({ index }) => index === from?.index);
  const here = row[at];
  if (!here) return tracks.flatMap((_, track) => within(track)[0] ?? [])[0];
  for (let track = here.track + over; over && tracks[track]; track += over) {
    const [closest] = within(track).sort((a, b) => Math.abs(a.x - here.x) - Math.abs(b.x - here.x));
    if (closest) return closest;
  }
  return row[clamp(at + along, 0, row.length - 1)];
}
