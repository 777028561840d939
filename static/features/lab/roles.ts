/** Every column with its role. One that could be a term has a menu that says when it became known. */

import { button, make } from "../page/dom";
import { type Editor, type Option, select } from "./fields";
import type { Model, Role } from "./protocol";

const BY_VISIT: Option[] = [
  ["before", "Before its row’s decision"],
  ["after", "After its row’s decision"],
];

function moments(stages: number): Option[] {
  const before = (k: number): Option => [`${k}`, stages > 1 ? `Before decision ${k}` : "Before the decision"];
  const after: Option = [`${stages + 1}`, `After the ${stages > 1 ? "last " : ""}decision`];
  return [...Array.from({ length: stages }, (_, k) => before(k + 1)), after];
}

export function roleFields({ roles, spec }: Model, editor: Editor): HTMLElement {
  const place = (names: string[], when: string) => editor.revise({ placing: { names, when } });
  const once = moments(spec.stages.length);
  const line = ({ name, part, note, when, byVisit }: Role, index: number) => {
    if (when === undefined) return make("li", {}, make("span", {}, name), make("span", {}, part));
    const asked: Option[] = when ? [] : [["", "When was it known?"]];
    const options: Option[] = [...asked, ...(byVisit ? BY_VISIT : once), ["unused", "Leave it out"]];
    const menu = select(`role${index}`, options, when, (chosen) => place([name], chosen));
    menu.classList.toggle("lab-open", !when);
    menu.setAttribute("aria-describedby", `${menu.id}-hint`);
    const hint = make(
      "small",
      { id: `${menu.id}-hint` },
      part ? `${part}; this menu is for its earlier values. ${note}` : note,
    );
    return make("li", {}, make("label", { htmlFor: menu.id }, name), menu, hint);
  };

  const open = roles.filter(({ when }) => when === "");
  const names = open.map(({ name }) => name);
  const together = [
    `${open.length} columns are still to be placed.`,
    button("All came before treatment", () => place(names, "earliest")),
    button("Leave them all out", () => place(names, "unused")),
  ];
  return make(
    "fieldset",
    { id: "roles", className: "lab-field lab-roles" },
    make("legend", {}, "Every column’s role"),
    make(
      "small",
      {},
      "Whatever was known before a decision may have swayed it, and becomes a main term. Whatever came later must not.",
    ),
    make("ul", { tabIndex: 0, ariaLabel: "Columns" }, ...roles.map(line)),
    open.length > 1 ? make("p", { className: "lab-row" }, ...together) : "",
  );
}
