/** A frame's played series at one time, as `valuelab.kit.scene.playback` has them. */

import type { Frame } from "../../runtime/protocol";
import { type Columns, columnsOf, packed } from "./columns";

export interface Played {
  label: string;
  /** For each unit of t. */
  seconds: number;
  trails: string[];
  moments: string[];
  loop: boolean;
}

const GLIDING = ["x", "y"];

export class Trajectory {
  readonly first: number;
  readonly last: number;
  #series: [name: string, columns: Columns, times: number[]][];

  constructor(
    private played: Played,
    readonly frame: Frame,
  ) {
    this.#series = [...played.trails, ...played.moments].flatMap((name) => {
      const columns = columnsOf(frame.series[name]);
      return columns.t ? [[name, columns, Array.from(columns.t as Float64Array)]] : [];
    });
    const times = this.#series.flatMap(([, , each]) => each);
    this.first = times.reduce((a, b) => Math.min(a, b), times[0] ?? 0);
    this.last = times.reduce((a, b) => Math.max(a, b), times[0] ?? 0);
  }

  /** With `glide`, a moment's x and y are part of the way to the next moment's, if that has as many rows. */
  at(now: number, glide = false): Frame {
    const series = { ...this.frame.series };
    for (const [name, columns, times] of this.#series) {
      const rowsWhere = (wanted: (t: number) => boolean) => times.flatMap((t, row) => (wanted(t) ? row : []));
      const latest = times.reduce((best, t) => (t <= now && t > best ? t : best), -Infinity);
      const next = times.reduce((best, t) => (t > now && t < best ? t : best), Infinity);
      const moment = this.played.moments.includes(name);
      const rows = rowsWhere((t) => (moment ? t === latest : t <= now));
      const ahead = moment && glide ? rowsWhere((t) => t === next) : [];
      series[name] = Object.fromEntries(
        Object.entries(columns).map(([key, column]) => {
          if (Array.isArray(column)) return [key, rows.map((row) => column[row] ?? "")];
          const gliding = GLIDING.includes(key) && ahead.length === rows.length;
          const value = (row: number, index: number) => {
            const [from, to] = [column[row] ?? NaN, gliding ? (column[ahead[index] ?? row] ?? NaN) : NaN];
            return Number.isNaN(to) ? from : from + ((to - from) * (now - latest)) / (next - latest);
          };
          return [key, packed(Float64Array.from(rows, value))];
        }),
      );
    }
    return { ...this.frame, series };
  }
}
