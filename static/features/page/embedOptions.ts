/** What a figure's own page leaves out, when its link says `controls=a,b`, `controls=none` or `captions=false`. */

import { reasonOf } from "../../runtime/protocol";
import { controlOf } from "./controls";
import { all, one, query, type Spec, site } from "./site";

const asked = new URLSearchParams(site.alone ? query : "");

/** Whether the link chooses the controls. The reader then can't undo a change to the others. */
export const restricted = asked.has("controls");

/** Rearrange a card, and return a message for each name that isn't a control's. */
export function restrict(card: HTMLElement, spec: Spec): string[] {
  card.toggleAttribute("data-uncaptioned", /^(false|0)$/i.test(asked.get("captions") ?? ""));
  if (!restricted) return [];
  const names = (asked.get("controls") ?? "").split(",").map((name) => name.trim());
  const problems: string[] = [];
  const shown = names.filter((name) => {
    try {
      return name && name !== "none" && controlOf(spec, name);
    } catch (error) {
      problems.push(reasonOf(error));
      return false;
    }
  });
  if (problems.length && !shown.length) return problems;
  const first = one(card, ".vl-controls").querySelector(".vl-buttons, .vl-more");
  for (const { name } of spec.controls) {
    const control = one(card, `.vl-control:has([data-mount="control:${name}"])`);
    control.hidden = !shown.includes(name);
    first?.before(control);
  }
  for (const button of all(card, "[data-action], [data-play]")) {
    const moves = spec.actions[button.dataset.action ?? ""] ?? spec.player;
    button.hidden = !shown.includes(moves?.control ?? "");
  }
  for (const part of all(card, ".vl-presets button, .vl-more")) part.hidden = true;
  card.toggleAttribute("data-uncontrolled", !shown.length);
  return problems;
}
