/** One stage's part of the form. */

import { button, make } from "../page/dom";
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
import type { Clause, Model, Stage } from "./protocol";

const TESTS = ["above", "below", "equals"] as const;
const SHAPES: Option[] = [
  ["^2", "(itself: a square)"],
  ["spline()", "(a curve: a spline)"],
];
const PROPENSITIES: Option[] = [
  ["default", "Estimated from the terms above"],
  ["terms", "Estimated from other terms"],
  ["equal", "Known: equal for all arms"],
  ["known", "Known: one for each arm"],
  ["column", "Known: in a column"],
];

export class StageFields {
  #id: string;
  #names: string[];

  constructor(
    private model: Model,
    private stage: Stage,
    private number: number,
    private editor: Editor,
  ) {
    this.#id = `stage${number}`;
    this.#names = model.columns.map(({ name }) => name);
  }

  draw(): HTMLElement {
    const { stage } = this;
    const treatment = this.#part("treatment", stage, "treatment", "Choose…", () => {
      if (typeof stage.propensity?.known === "object") stage.propensity.known = {};
    });
    const arms = this.#arms();
    return make(
      "fieldset",
      { className: "lab-stage" },
      make("legend", {}, `Stage ${this.number}`),
      row(
        field(
          "Treatment",
          treatment,
          arms.length ? `Arms: ${arms.join(", ")}. A blank means no decision.` : "",
        ),
        field(
          "Reward",
          this.#part("reward", stage, "reward", "None"),
          "Earned at this stage, and added to the outcome.",
        ),
        field(
          "Eligibility",
          this.#part("eligible", stage, "eligible", "None"),
          "Was a decision due? If so, a blank treatment is dropout.",
        ),
      ),
      halves(
        this.#terms(
          "main",
          "Main terms",
          "What predicts the outcome, and is known before this decision.",
          stage.main,
        ),
        this.#terms("tailoring", "Tailoring terms", "What may change which arm is best.", stage.tailoring),
      ),
      more(`${this.#id}-chances`, "Propensities", !!stage.propensity, ...this.#propensities()),
      ...(stage.rule ? [this.#rule(stage.rule)] : []),
    );
  }

  #arms(): string[] {
    return this.model.columns.find(({ name }) => name === this.stage.treatment)?.levels ?? [];
  }

  /** A menu of columns whose choice changes what the others can be used for. */
  #part<K extends string>(
    id: string,
    part: Partial<Record<K, string>>,
    key: K,
    blank: string,
    also?: () => void,
  ) {
    const options: Option[] = [["", blank], ...named(this.#names)];
    return select(`${this.#id}-${id}`, options, part[key], (name) =>
      this.editor.recast(() => {
        put(part, key, name);
        also?.();
      }),
    );
  }

  #terms(id: string, legend: string, hint: string, terms: string[]): HTMLElement {
    const factors = named([...new Set([...this.#names, ...terms])]); // a product may be multiplied again
    return list({
      id: `${this.#id}-${id}`,
      legend,
      hint,
      items: terms,
      names: this.#names,
      second: { label: "Multiplied by", sign: "×", options: [["", "(alone)"], ...SHAPES, ...factors] },
      add: (name, factor) => {
        const shaped = { "^2": `${name}^2`, "spline()": `spline(${name})`, "": name };
        const term = Object.hasOwn(shaped, factor)
          ? shaped[factor as keyof typeof shaped]
          : `${name}:${factor}`;
        if (!terms.includes(term)) terms.push(term);
        this.editor.revise();
      },
      remove: (index) => {
        terms.splice(index, 1);
        this.editor.revise();
      },
    });
  }

  #propensities(): HTMLElement[] {
    const { stage } = this;
    const given = stage.propensity;
    const kind = !given ? "default" : given.known === "equal" ? "equal" : (Object.keys(given)[0] ?? "column");
    const fresh: Record<string, Stage["propensity"]> = {
      terms: { terms: [...new Set([...stage.main, ...stage.tailoring])] },
      equal: { known: "equal" },
      known: { known: {} },
      column: {},
    };
    const source = select(`${this.#id}-propensity`, PROPENSITIES, kind, (chosen) => {
      put(stage, "propensity", fresh[chosen] ?? "");
      this.editor.revise();
    });
    const fields = [field("Chance of each arm", source, "In a randomised trial, the design gives it.")];
    if (given?.terms) {
      fields.push(
        this.#terms("habit", "Propensity terms", "What the choice of arm depended on.", given.terms),
      );
    } else if (given && kind === "column") {
      fields.push(field("Chance of the arm received", this.#part("chance", given, "column", "Choose…")));
    } else if (typeof given?.known === "object") {
      const chances = new Map(Object.entries(given.known));
      const each = [...new Set([...this.#arms(), ...chances.keys()])].map((arm, index) => {
        const set = (text: string) => {
          if (text.trim()) chances.set(arm, numeric(text));
          else chances.delete(arm);
          given.known = Object.fromEntries(chances);
        };
        return field(
          `Chance of ${arm}`,
          input(`${this.#id}-chance${index}`, chances.get(arm), set, "0 to 1"),
        );
      });
      return [halves(...fields), row(...each)];
    }
    return [halves(...fields)];
  }

  #rule(clauses: Clause[]): HTMLElement {
    const add = () => {
      clauses.splice(-1, 0, { above: "" });
      this.editor.redraw(`${this.#id}-if${clauses.length - 2}`);
    };
    return make(
      "fieldset",
      { id: `${this.#id}-rule`, className: "lab-field lab-rule" },
      make("legend", {}, "Your own rule"),
      ...clauses.map((clause, index) => this.#clause(clauses, clause, index)),
      make("div", {}, button("Add a condition", add, { id: `${this.#id}-condition` })),
    );
  }

  #clause(clauses: Clause[], clause: Clause, index: number): HTMLElement {
    const id = (part: string) => `${this.#id}-${part}${index}`;
    const arms: Option[] = [["", "Choose…"], ...named(this.#arms())];
    const give = select(id("give"), arms, clause.give, (arm) => put(clause, "give", arm));
    if (index === clauses.length - 1) return row(field(index ? "Otherwise give" : "Give everyone", give));
    let test = TESTS.find((each) => each in clause) ?? "above";
    const store = () => {
      for (const each of TESTS) delete clause[each];
      clause[test] = test === "equals" ? value.value : numeric(value.value);
    };
    const value = input(id("value"), clause[test], store);
    const tests: Option[] = TESTS.map((each) => [each, each === "equals" ? each : `is ${each}`]);
    const comparison = select(id("test"), tests, test, (chosen) => {
      test = chosen as typeof test;
      store();
    });
    const remove = () => {
      clauses.splice(index, 1);
      this.editor.redraw(`${this.#id}-condition`);
    };
    return row(
      field(
        index ? "Or else, if" : "If",
        select(id("if"), [["", "Choose…"], ...named(this.#names)], clause.column, (name) =>
          put(clause, "column", name),
        ),
      ),
      field("Test", comparison),
      field("Value", value),
      field("Give", give),
      button("Remove", remove, { ariaLabel: `Remove condition ${index + 1}` }),
    );
  }
}
