/** The learnt rule, applied to one patient whose values are typed, or to a file of them. */

import { save } from "../page/dom";
import { one, write } from "../page/site";
import { field, input, named, type Option, select } from "./fields";
import { showPreview } from "./preview";
import type { Download, Needs, Spec } from "./protocol";
import { line, work } from "./work";

const part = (id: string) => one(document, `#${id}`);

export class Newcomers {
  #spec?: Spec;
  #needs: Needs[] = [];
  #stage = 1;
  #values = new Map<string, string>();
  #file?: Download;

  /** `restore` gives the worker the table from which the rule was learnt. */
  constructor(private restore: () => Promise<void>) {
    part("newcomer").addEventListener("input", () => write(part("advice"), ""));
    part("newcomer").addEventListener("submit", (event) => {
      event.preventDefault();
      this.#ask((spec) => this.#advise(spec));
    });
    part("new-download").addEventListener("click", () => this.#file && save(...this.#file));
  }

  /** Turn to another analysis's rule. */
  show(spec: Spec, needs: Needs[]): void {
    [this.#spec, this.#needs, this.#stage] = [spec, needs, 1];
    this.#values.clear();
    part("new-table").hidden = true;
    this.#draw();
  }

  open(name: string, contents: () => Promise<ArrayBuffer>): void {
    part("new-table").hidden = true;
    this.#ask(async (spec) => {
      const answer = await line.ask({ kind: "apply", spec, name }, await contents());
      this.#file = answer.file;
      part("new-table").hidden = false;
      showPreview(answer, "new-");
    });
  }

  #ask(task: (spec: Spec) => Promise<void>): void {
    void work("new-error", async () => {
      await this.restore();
      if (this.#spec) await task(this.#spec);
    });
  }

  async #advise(spec: Spec): Promise<void> {
    const needs = this.#needs[this.#stage - 1] ?? [];
    const values = needs.map(([name]): [string, string] => [name, this.#values.get(name) ?? ""]);
    const { arm } = await line.ask({ kind: "advise", spec, stage: this.#stage, values });
    const blank = values.filter(([, value]) => !value.trim()).map(([name]) => name);
    const none = blank.length ? `Fill in ${blank.join(", ")}.` : "The rule has no advice for such a patient.";
    write(part("advice"), arm ? `Recommended: ${arm}` : none);
  }

  #draw(): void {
    const stages = this.#needs.map((_, k): Option => [`${k + 1}`, `Stage ${k + 1}`]);
    const stage = select("new-stage", stages, this.#stage, (k) => {
      this.#stage = Number(k);
      this.#draw();
      part("new-stage").focus();
    });
    const fields = (this.#needs[this.#stage - 1] ?? []).map(([name, levels], index) => {
      const [id, value] = [`new-value${index}`, this.#values.get(name)];
      const set = (text: string) => this.#values.set(name, text);
      return field(
        name,
        levels ? select(id, [["", "Choose…"], ...named(levels)], value, set) : input(id, value, set),
      );
    });
    part("newcomer-fields").replaceChildren(
      ...(stages.length > 1 ? [field("Decision", stage)] : []),
      ...fields,
    );
    write(part("advice"), "");
  }
}
