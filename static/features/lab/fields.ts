/** The form's controls. Each has an id, by which it keeps the focus when the form is redrawn. */

import { button, type Child, make } from "../page/dom";
import type { Change, Keys } from "./protocol";

export type Option = [value: string, words: string];

export const named = (names: string[]): Option[] => names.map((name) => [name, name]);

/** Set an optional field, or remove it if the value is blank. */
export function put<T extends object, K extends keyof T>(part: T, key: K, value: T[K] | ""): void {
  if (value === "") delete part[key];
  else part[key] = value;
}

/** A number if the text is one. Anything else goes to Python as it is, to be refused by name. */
export function numeric(text: string): number | string {
  return text.trim() && Number.isFinite(Number(text)) ? Number(text) : text.trim();
}

export function select(id: string, options: Option[], value: unknown, set: (value: string) => void) {
  const now = String(value ?? "");
  const absent: Option[] = options.some(([each]) => each === now) ? [] : [[now, `${now} (not listed)`]];
  const items = [...options, ...absent].map(([value, words]) => make("option", { value }, words));
  const element = make("select", { id, onchange: () => set(element.value) }, ...items);
  element.value = now;
  return element;
}

export function input(id: string, value: unknown, set: (text: string) => void, placeholder = "") {
  const element = make("input", { id, value: String(value ?? ""), placeholder, autocomplete: "off" });
  element.oninput = () => set(element.value);
  return element;
}

export function field(label: string, control: HTMLElement, hint = ""): HTMLElement {
  const box = make("div", { className: "lab-field" }, make("label", { htmlFor: control.id }, label), control);
  if (hint) {
    box.append(make("small", { id: `${control.id}-hint` }, hint));
    control.setAttribute("aria-describedby", `${control.id}-hint`);
  }
  return box;
}

export const row = (...children: Child[]) => make("div", { className: "lab-fields" }, ...children);
export const halves = (...children: Child[]) =>
  make("div", { className: "lab-fields lab-halves" }, ...children);

export function more(id: string, summary: string, open: boolean, ...children: Child[]): HTMLElement {
  const before = document.getElementById(id) as HTMLDetailsElement | null;
  return make("details", { id, open: before?.open ?? open }, make("summary", {}, summary), ...children);
}

interface List {
  id: string;
  legend: string;
  hint: string;
  items: string[];
  names: string[];
  /** What goes with the name, if anything does: a second menu's options, or else typed text. */
  second?: { label: string; sign: string; options?: Option[] };
  add(name: string, second: string): void;
  remove(index: number): void;
}

/** Chips that remove themselves, above the menus that add one. A pick that isn't added yet outlasts a redraw. */
export function list({ id, legend, hint, items, names, second, add, remove }: List): HTMLElement {
  const picked = (part: string) =>
    (document.getElementById(`${id}-${part}`) as HTMLInputElement | null)?.value ?? "";
  const chips = items.map((item, index) => {
    const drop = () => {
      first.focus();
      remove(index);
    };
    return button(item, drop, { ariaLabel: `Remove ${item}` });
  });
  const first = select(`${id}-name`, [["", "Column…"], ...named(names)], picked("name"), () => {});
  first.ariaLabel = "Column to add";
  const other = second?.options
    ? select(`${id}-second`, second.options, picked("second"), () => {})
    : second && input(`${id}-second`, picked("second"), () => {}, second.label);
  if (other && second) other.ariaLabel = second.label;
  const adding = () => {
    const [name, more] = [first.value, other?.value.trim() ?? ""];
    if (!name) return first.focus();
    first.value = "";
    if (other) other.value = "";
    add(name, more);
  };
  const adder = [
    first,
    ...(other && second ? [second.sign, other] : []),
    button("Add", adding, { id: `${id}-add` }),
  ];
  return make(
    "fieldset",
    { id, className: "lab-field" },
    make("legend", {}, legend),
    make("small", {}, hint),
    make("div", { className: "lab-terms" }, ...(chips.length ? chips : [make("small", {}, "None")])),
    make("div", { className: "lab-adder" }, ...adder),
  );
}

/** Add whatever has been picked in a list's menus and not added. Adding redraws, so each is looked for afresh. */
export function addPicks(place: HTMLElement): void {
  const pending = () =>
    [...place.querySelectorAll<HTMLSelectElement>(".lab-adder > :first-child")].find(({ value }) => value);
  for (let menu = pending(); menu; menu = pending()) menu.parentElement?.querySelector("button")?.click();
}

/** What the form's parts may ask of the form. */
export interface Editor {
  redraw(focus?: string): void;
  /** Redraw, and have Python bring the roles, and the terms too if there is a change, into line. */
  revise(change?: Change, focus?: string): void;
  /** Change which column plays a part. */
  recast(change: () => void, focus?: string): void;
  /** Guess the form afresh. */
  layOut(keys: Keys): void;
}
