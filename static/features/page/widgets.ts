/** A figure's Panel widgets: state in, moves out. */

import type { State } from "../../runtime/protocol";
import { type BokehDocument, named, type Views } from "./bokeh";
import { controlOf, positionOf, shown, valueAt } from "./controls";
import { all, type Spec } from "./site";
import { steerByTouch } from "./touch";

export class Widgets {
  #items;
  #following = false;

  constructor(spec: Spec, document: BokehDocument, views: Views, move: (values: State) => void) {
    this.#items = named(document, "control").map(([name, model]) => {
      const control = controlOf(spec, name);
      const property = "active" in model.properties ? "active" : "value";
      model.properties[property]?.change.connect(() => {
        if (!this.#following) move({ [name]: valueAt(control, model[property] as number) });
      });
      const root = views.get_one(model).shadow_el;
      // The stock widgets have no accessible name, and a checkbox's words don't toggle it.
      const [input] = all(root, "[role=slider], [type=checkbox], .bk-input-group:has([type=radio])");
      input?.setAttribute("aria-label", control.label);
      if (control.options) input?.setAttribute("role", "radiogroup");
      if (control.kind === "boolean")
        input?.nextElementSibling?.addEventListener("click", () => input.click());
      for (const slider of all(root, ".noUi-target")) {
        const { start, end } = model as unknown as { start: number; end: number };
        steerByTouch(slider, (share) => {
          model.value = positionOf(control, valueAt(control, start + share * (end - start)));
        });
      }
      return { control, model, property, input };
    });
  }

  show(state: State): void {
    this.#following = true;
    for (const { control, model, property, input } of this.#items) {
      const value = state[control.name] ?? control.default;
      model[property] = positionOf(control, value);
      if (control.step === null) continue;
      const aria = { min: control.min, max: control.max, now: value, text: shown(control, value) };
      for (const [key, each] of Object.entries(aria)) input?.setAttribute(`aria-value${key}`, String(each));
    }
    this.#following = false;
  }
}
