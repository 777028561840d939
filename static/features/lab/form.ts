/** The form: a view of a specification, which its controls edit in place. */

import { button, make } from "../page/dom";
import { field, halves, input, list, more, named, numeric, type Option, put, row, select } from "./fields";
import type { Model } from "./protocol";
import { StageFields } from "./stage";

const GOALS: Option[] = [
  ["maximize", "Maximise"],
  ["minimize", "Minimise"],
];
const REGRESSORS: Option[] = [
  ["linear", "Linear"],
  ["trees", "Trees"],
];

export class Form {
  model?: Model;

  constructor(
    private place: HTMLElement,
    private changed: () => void,
    private layOut: (id: string | undefined, stage: string | undefined) => void,
  ) {
    for (const event of ["input", "change"]) place.addEventListener(event, changed);
  }

  show(model: Model): void {
    this.model = model;
    for (const shut of this.place.querySelectorAll("details:not([open])")) shut.remove(); // so that values in them show
    this.redraw();
  }

  redraw = (focus = document.activeElement?.id): void => {
    const { model } = this;
    if (!model) return;
    const stages = model.spec.stages.map((stage, k) =>
      new StageFields(model, stage, k + 1, this.redraw).draw(),
    );
    this.place.replaceChildren(
      this.#table(model),
      ...stages,
      this.#stageButtons(model),
      ...this.#options(model),
    );
    if (focus) document.getElementById(focus)?.focus({ preventScroll: true });
    this.changed();
  };

  #table({ spec, headings, staging, columns }: Model): HTMLElement {
    const layouts = staging.map((name): Option => [name, `Long, staged by ${name}`]);
    const layout = select("layout", [["", "Wide"], ...layouts], spec.stage, (stage) =>
      this.layOut(spec.id === stage ? undefined : spec.id, stage || undefined),
    );
    const patient = select("patient", [["", "None"], ...named(headings)], spec.id, (id) =>
      put(spec, "id", id),
    );
    const outcomes: Option[] = [["", "None: rewards only"], ...named(columns.map(({ name }) => name))];
    const shape = spec.stage
      ? "A row for each stage. Column x at stage 2 is called x_2."
      : "A row for each patient or run.";
    return row(
      field("Layout", layout, shape),
      field("Identifier", patient, "Names the patient or run. A long table needs one."),
      field(
        "Outcome",
        select("final", outcomes, spec.outcome, (name) => put(spec, "outcome", name)),
        "Measured after the last decision.",
      ),
      field(
        "Goal",
        select("goal", GOALS, spec.goal, (goal) => put(spec, "goal", goal)),
      ),
    );
  }

  #stageButtons({ spec: { stages } }: Model): HTMLElement {
    const add = () => {
      stages.push({ main: [], tailoring: [], ...(stages[0]?.rule && { rule: [{}] }) });
      this.redraw(`stage${stages.length}-treatment`);
    };
    const removals = stages.map((_, k) =>
      button(`Remove stage ${k + 1}`, () => {
        stages.splice(k, 1);
        this.redraw("add-stage");
      }),
    );
    const adding = button("Add a stage", add, { id: "add-stage" });
    return make("p", { className: "lab-row" }, adding, ...(stages.length > 1 ? removals : []));
  }

  #options(model: Model): HTMLElement[] {
    const { spec } = model;
    const number = (key: "pessimism" | "seed" | "folds" | "resamples", placeholder = "") =>
      input(key, spec[key], (text) => put(spec, key, numeric(text)), placeholder);
    const own = make("input", { id: "own-rule", type: "checkbox", checked: !!spec.stages[0]?.rule });
    own.onchange = () => {
      for (const stage of spec.stages) put(stage, "rule", own.checked ? [{}] : "");
      this.redraw();
    };
    const described = !!spec.categorical?.length || !!Object.keys(spec.measured ?? {}).length;
    return [
      make("p", {}, make("label", {}, own, " Also evaluate a rule of my own, set in each stage above")),
      more(
        "columns",
        "Categories, and when columns were measured",
        described,
        halves(this.#categorical(model), this.#measured(model)),
      ),
      more(
        "method",
        "Regressor, pessimism and seed",
        spec.regressor !== "linear",
        row(
          field(
            "Regressor",
            select("regressor", REGRESSORS, spec.regressor, (name) => put(spec, "regressor", name)),
            "Trees follow curves, but give no coefficients.",
          ),
          field(
            "Pessimism",
            number("pessimism"),
            "Standard errors that the pessimistic regime holds against each arm.",
          ),
          field("Seed", number("seed"), "Fixes the folds and the resamples."),
          field("Folds", number("folds"), "For cross-fitting the value."),
          field(
            "Resamples",
            number("resamples", "Automatic"),
            "For the coefficients’ intervals; 0 for none.",
          ),
        ),
      ),
    ];
  }

  #categorical({ spec, columns }: Model): HTMLElement {
    const items = spec.categorical ?? [];
    const set = (names: string[]) => {
      put(spec, "categorical", names.length ? [...new Set(names)] : "");
      this.redraw();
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

  #measured({ spec, columns }: Model): HTMLElement {
    const entries = Object.entries(spec.measured ?? {});
    const when = (k: number) => (k > spec.stages.length ? "at the end" : `before stage ${k || 1}`);
    const set = (next: [string, number][]) => {
      put(spec, "measured", next.length ? Object.fromEntries(next) : "");
      this.redraw();
    };
    const options = [...spec.stages, null].map((_, k): Option => [String(k + 1), when(k + 1)]);
    return list({
      id: "measured",
      legend: "When columns were measured",
      hint: "A column is refused as a predictor at any decision made before it was known.",
      items: entries.map(([name, k]) => `${name}, ${when(k)}`),
      names: columns.map(({ name }) => name),
      second: { label: "When it was measured", sign: "", options },
      add: (name, k) => set([...entries, [name, Number(k)]]),
      remove: (index) => set(entries.toSpliced(index, 1)),
    });
  }
}
