/** The public calls: `valuelab.figure(id)` in the page, and the same by postMessage from a parent page. */

import { reasonOf } from "../../runtime/protocol";
import { quote } from "./controls";
import type { Figure } from "./figure";

export function publish(figures: Figure[]): void {
  const handles = new Map(
    figures.map((figure) => [
      figure.spec.id,
      {
        get ready() {
          return figure.ready;
        },
        set: (values: Record<string, unknown>) => figure.set(values),
        async press(action: unknown) {
          if (typeof action !== "string") throw new TypeError(`press takes a name, not ${quote(action)}.`);
          return figure.press(action);
        },
        get state() {
          return figure.state;
        },
        get readouts() {
          return figure.readouts;
        },
        get summary() {
          return figure.summary;
        },
      },
    ]),
  );

  function figure(id: string) {
    const handle = handles.get(id);
    if (handle) return handle;
    throw new RangeError(
      `This page has no figure ${quote(id)}. It has: ${[...handles.keys()].join(", ") || "none"}.`,
    );
  }

  Object.assign(globalThis, { valuelab: { figure } });

  addEventListener("message", async ({ data, source }) => {
    if (source !== parent || parent === window || typeof data?.valuelab !== "string") return;
    const reply = (result: object) => parent.postMessage({ valuelab: "reply", id: data.id, ...result }, "*");
    try {
      const target = figure(data.figure ?? figures[0]?.spec.id);
      if (data.valuelab === "ready") await target.ready;
      else if (data.valuelab === "set") await target.set(data.values);
      else if (data.valuelab === "press") await target.press(data.action);
      else if (data.valuelab !== "get") throw new RangeError(`There is no call ${quote(data.valuelab)}.`);
      reply({ state: target.state, readouts: target.readouts, summary: target.summary });
    } catch (error) {
      reply({ error: reasonOf(error) });
    }
  });
}
