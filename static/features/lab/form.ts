/** The form: a view of a specification, which its controls edit in place. */

import { button, make } from "../page/dom";
import { addPicks, type Editor } from "./fields";
import { optionFields } from "./options";
import type { Change, Keys, Model } from "./protocol";
import { roleFields } from "./roles";
import { StageFields } from "./stage";
import { tableFields } from "./table";

interface Listener {
  changed(): void;
  revise(change: Change): void;
  layOut(keys: Keys): void;
}

export class Form implements Editor {
  model?: Model;

  constructor(
    private place: HTMLElement,
    private listener: Listener,
  ) {
    for (const event of ["input", "change"]) place.addEventListener(event, listener.changed);
  }

  /** Show another form. Nothing of the last stays: neither its picks, nor which parts were folded. */
  show(model: Model): void {
    const focus = document.activeElement?.id;
    for (const old of this.place.querySelectorAll("details:not([open]), .lab-adder")) old.remove();
    this.model = model;
    this.redraw(focus);
  }

  redraw(focus = document.activeElement?.id): void {
    const { model } = this;
    if (!model) return;
    const scrolled = this.place.querySelector("#roles ul")?.scrollTop ?? 0;
    const rest = () => [
      ...model.spec.stages.map((stage, k) => new StageFields(model, stage, k + 1, this).draw()),
      this.#stageButtons(model),
      roleFields(model, this),
      ...optionFields(model, this),
    ];
    this.place.replaceChildren(...tableFields(model, this), ...(model.fault ? [] : rest()));
    this.place.querySelector("#roles ul")?.scrollTo(0, scrolled);
    if (focus) document.getElementById(focus)?.focus({ preventScroll: true });
    this.listener.changed();
  }

  revise(change: Change = {}, focus?: string): void {
    if (!change.placing) this.redraw(focus);
    this.listener.revise(change);
  }

  recast(change: () => void, focus?: string): void {
    const before = structuredClone(this.model?.spec);
    change();
    this.revise({ before }, focus);
  }

  layOut(keys: Keys): void {
    this.listener.layOut(keys);
  }

  addPicks(): void {
    addPicks(this.place);
  }

  #stageButtons({ spec }: Model): HTMLElement {
    const { stages } = spec;
    const add = () => {
      const stage = { main: [], tailoring: [] };
      this.recast(
        () => stages.push(stages[0]?.rule ? { ...stage, rule: [{}] } : stage),
        `stage${stages.length + 1}-treatment`,
      );
    };
    const removals = stages.map((_, k) =>
      button(`Remove stage ${k + 1}`, () => this.recast(() => stages.splice(k, 1), "add-stage")),
    );
    // A long table's stages move with their order, above.
    const swaps = (spec.stage ? [] : stages.slice(1)).map((_, k) => {
      const swap = () => stages.splice(k, 2, ...stages.slice(k, k + 2).reverse());
      return button(`Swap stages ${k + 1} and ${k + 2}`, () => this.recast(swap), { id: `swap${k}` });
    });
    const adding = button("Add a stage", add, { id: "add-stage" });
    return make("p", { className: "lab-row" }, adding, ...(stages.length > 1 ? removals : []), ...swaps);
  }
}
