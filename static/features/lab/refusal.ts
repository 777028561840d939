/** A refusal in the form's terms: the field at fault by its label, and a button for each ready answer. */

import { button, make } from "../page/dom";
import type { Fix, Path, Spec } from "./protocol";
import type { Refusal } from "./workerClient";

/** The controls whose ids aren't the names of their fields. */
const IDS = new Map([
  ["id", "patient"],
  ["stage", "layout"],
  ["stage_order", "order"],
  ["outcome", "final"],
  ["success", "goal"],
  ["measured", "roles"],
  ["unused", "roles"],
]);

function controlOf([first, k, field]: Path): HTMLElement | null {
  const id = first === "stages" ? `stage${Number(k) + 1}-${field ?? "treatment"}` : String(first);
  return document.querySelector(`#fields #${CSS.escape(IDS.get(id) ?? id)}`);
}

export function applyFix(spec: Spec, { path, value }: Fix): void {
  const parent = path.slice(0, -1).reduce<object>((part, key) => Reflect.get(part, key), spec);
  Reflect.set(parent, path.at(-1) ?? "", value);
}

/** Rewrite the reason that is showing in `place`. */
export function explain(
  { message, field, fixes }: Refusal,
  place: HTMLElement,
  answer: (fix: Fix) => void,
): void {
  const buttons = fixes.map((fix) => button(fix.label, () => answer(fix)));
  const control = field.length ? controlOf(field) : null;
  const label = control?.closest(".lab-field")?.querySelector("legend, label")?.textContent;
  if (control && label) {
    const target = control.querySelector<HTMLElement>(".lab-open") ?? control;
    const name = field[0] === "stages" ? `Stage ${Number(field[1]) + 1}, ${label}` : label;
    place.replaceChildren(make("strong", {}, `${name}. `), message);
    if (!fixes.length) target.classList.add("lab-at-fault");
    const go = () => {
      const now = document.getElementById(target.id) ?? controlOf(field); // the form may have been redrawn
      now?.closest("details")?.setAttribute("open", "");
      now?.scrollIntoView({ block: "center" });
      (now?.querySelector<HTMLElement>("select, button") ?? now)?.focus({ preventScroll: true });
    };
    if (!fixes.length) buttons.push(button("Go to it", go));
  }
  if (buttons.length) place.append(make("p", { className: "lab-row" }, ...buttons));
}
