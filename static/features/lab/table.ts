/** The form's first part: how the table is laid out, and what counts as doing well. */

import { button, make } from "../page/dom";
import { type Editor, field, named, type Option, put, row, select } from "./fields";
import type { Model } from "./protocol";

export function tableFields(model: Model, editor: Editor): HTMLElement[] {
  const { spec, headings, staging, fault } = model;
  const layouts = staging.map((name): Option => [name, `Long, staged by ${name}`]);
  const layout = select("layout", [["", "Wide"], ...layouts], spec.stage, (stage) =>
    editor.layOut(stage ? { stage } : {}),
  );
  const patient = select("patient", [["", "None"], ...named(headings)], spec.id, (id) => {
    if (spec.stage) editor.layOut({ stage: spec.stage, id: id || undefined });
    else editor.recast(() => put(spec, "id", id));
  });
  const shape = spec.stage
    ? "A row for each stage. Column x at stage 2 is called x_2."
    : "A row for each patient or run.";
  const keys = [
    field("Layout", layout, shape),
    field("Identifier", patient, "Names the patient or run. A long table needs one."),
  ];
  if (fault) return [row(...keys), make("p", { className: "lab-stale" }, fault)];
  return [row(...keys, outcome(model, editor), goal(model, editor)), ...order(model, editor)];
}

function outcome({ spec, columns }: Model, editor: Editor): HTMLElement {
  const options: Option[] = [["", "None: rewards only"], ...named(columns.map(({ name }) => name))];
  const menu = select("final", options, spec.outcome, (name) =>
    editor.recast(() => {
      put(spec, "outcome", name);
      spec.goal = spec.success = undefined; // what was good of one column may be bad of another
    }),
  );
  return field("Outcome", menu, "Measured after the last decision.");
}

function goal({ spec, goals }: Model, editor: Editor): HTMLElement {
  const chosen = goals.find(({ goal, success }) => goal === spec.goal && success === spec.success);
  const menu = select(
    "goal",
    [["", "Choose…"], ...named(goals.map(({ words }) => words))],
    chosen?.words,
    (words) => {
      const answer = goals.find((each) => each.words === words);
      [spec.goal, spec.success] = [answer?.goal, answer?.success];
      editor.redraw();
    },
  );
  menu.classList.toggle("lab-open", !chosen);
  return field("Goal", menu, "Which outcomes are good? This is never guessed.");
}

function order({ spec, order }: Model, editor: Editor): HTMLElement[] {
  if (!order) return [];
  const { labels, sure } = order;
  const line = labels.flatMap((label, k) => {
    const name = make("span", {}, `${k + 1}. ${label}`);
    if (!k) return [name];
    const swapped = labels.toSpliced(k - 1, 2, label, labels[k - 1] ?? "");
    const swap = () => editor.layOut({ id: spec.id, stage: spec.stage, stage_order: swapped });
    const words = `Swap ${labels[k - 1]} and ${label}`;
    return [button("⇄", swap, { id: `order${k}`, ariaLabel: words, title: words }), name];
  });
  const confirm = () => {
    spec.stage_order = labels;
    editor.revise({}, "order1");
  };
  const hint = sure ? "Earliest first." : "Neither their names nor the rows show which came first.";
  return [
    make(
      "fieldset",
      { id: "order", className: "lab-field" },
      make("legend", {}, "Order of the stages"),
      make("small", {}, `${hint} Moving one guesses the form afresh.`),
      make(
        "div",
        { className: "lab-order" },
        ...line,
        sure ? "" : button("This order is right", confirm, { className: "lab-open" }),
      ),
    ),
  ];
}
