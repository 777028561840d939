/** The form's last part: what most tables can do without. */

import { make } from "../page/dom";
import {
  type Editor,
  field,
  halves,
  input,
  list,
  more,
  named,
  numeric,
  type Option,
  put,
  row,
  select,
} from "./fields";
import type { Model, Spec } from "./protocol";

const REGRESSORS: Option[] = [
  ["linear", "Linear"],
  ["trees", "Trees"],
];
const CURVES: Option[] = [
  ["true", "Add where the data bend"],
  ["false", "Only the terms above"],
];
const ABSENT: Option[] = [
  ["", "Ask me, if it matters"],
  ["finished", "They had finished"],
  ["lost", "They were lost to follow-up"],
];

export function optionFields(model: Model, editor: Editor): HTMLElement[] {
  const { spec } = model;
  const own = make("input", { id: "own-rule", type: "checkbox", checked: !!spec.stages[0]?.rule });
  own.onchange = () => {
    for (const stage of spec.stages) put(stage, "rule", own.checked ? [{}] : "");
    editor.redraw();
  };
  const clusters: Option[] = [["", "None"], ...named(model.headings)];
  return [
    make("p", {}, make("label", {}, own, " Also evaluate a rule of my own, set in each stage above")),
    more(
      "columns",
      "Clusters, dropouts, categories and missing values",
      !!(spec.cluster || spec.absent || spec.categorical?.length || spec.missing),
      halves(
        field(
          "Cluster",
          select("cluster", clusters, spec.cluster, (name) =>
            editor.recast(() => put(spec, "cluster", name)),
          ),
          "Groups whose patients are alike, such as sites that were randomised whole.",
        ),
        field(
          "Patients whose records stop early",
          select("absent", ABSENT, spec.absent, (why) => put(spec, "absent", why)),
          "The finished earn nothing more. For the lost, what they would have earned is estimated.",
        ),
        categorical(model, editor),
        missing(model, editor),
      ),
    ),
    more(
      "method",
      "Regressor, curves, pessimism and seed",
      spec.regressor !== "linear" || !spec.bend,
      method(spec),
    ),
  ];
}

function method(spec: Spec): HTMLElement {
  const number = (key: "pessimism" | "seed" | "folds" | "resamples", placeholder = "") =>
    input(key, spec[key], (text) => put(spec, key, numeric(text)), placeholder);
  return row(
    field(
      "Regressor",
      select("regressor", REGRESSORS, spec.regressor, (name) => put(spec, "regressor", name)),
      "Trees follow any shape, but give no coefficients.",
    ),
    field(
      "Curves",
      select("bend", CURVES, spec.bend, (bend) => put(spec, "bend", bend === "true")),
      "Squares, splines and products. The results list any that are added.",
    ),
    field(
      "Pessimism",
      number("pessimism"),
      "Standard errors that the pessimistic regime holds against each arm.",
    ),
    field("Seed", number("seed"), "Fixes the folds and the resamples."),
    field("Folds", number("folds"), "For cross-fitting the value."),
    field("Resamples", number("resamples", "Automatic"), "For the coefficients’ intervals; 0 for none."),
  );
}

function categorical({ spec, columns }: Model, editor: Editor): HTMLElement {
  const items = spec.categorical ?? [];
  const set = (names: string[]) => {
    put(spec, "categorical", names.length ? [...new Set(names)] : "");
    editor.redraw();
  };
  return list({
    id: "categorical",
    legend: "Numbers that are categories",
    hint: "Codes, such as a site’s number. Text and treatments are always categories.",
    items,
    names: columns.filter((column) => column.numeric).map(({ name }) => name),
    add: (name) => set([...items, name]),
    remove: (index) => set(items.toSpliced(index, 1)),
  });
}

/** A saved specification may give one list of codes for every column, and then keeps that shape. */
function missing({ spec, headings }: Model, editor: Editor): HTMLElement {
  const given = spec.missing ?? {};
  const shared = Array.isArray(given);
  const codes = new Map(shared ? [["Every column", given]] : Object.entries(given));
  const store = () => {
    put(
      spec,
      "missing",
      !codes.size ? "" : shared ? ([...codes.values()][0] ?? "") : Object.fromEntries(codes),
    );
    editor.redraw();
  };
  return list({
    id: "missing",
    legend: "Codes that mean blank",
    hint: "You are asked about -99, 999 and the like, where they stand apart. Add any others.",
    items: [...codes].map(([name, each]) => `${name}: ${each.join(", ") || "no codes"}`),
    names: shared ? [...codes.keys()] : headings,
    second: { label: "Code", sign: "" },
    add: (name, code) => {
      codes.set(name, [...new Set([...(codes.get(name) ?? []), ...(code ? [numeric(code)] : [])])]);
      store();
    },
    remove: (index) => {
      codes.delete([...codes.keys()][index] ?? "");
      store();
    },
  });
}
