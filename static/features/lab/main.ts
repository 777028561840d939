/** The lab's page. It listens to no other window, and the reader's file goes only to its own worker. */

import "../course/page";
import "../page/theme";
import { connection } from "../page/connection";
import { save } from "../page/dom";
import { wireFeatures } from "../page/features";
import { all, one, settings, write } from "../page/site";
import { Form } from "./form";
import { showPreview, showSheets } from "./preview";
import type { Answers, Model } from "./protocol";
import { cancel, line, work } from "./work";

const MOST_BYTES = settings<{ mostBytes: number }>("lab").mostBytes;
const MOST_SPEC_BYTES = 1e6;

interface Source {
  name: string;
  contents: ArrayBuffer;
  sheet?: string;
}

const part = (id: string) => one(document, `#${id}`);
const form = new Form(part("fields"), markStale, layOut);
/** The form as the reader left it in each layout, by the stage's column. */
const layouts = new Map<string | undefined, Model>();
let source: Source | undefined;
let results: (Answers["run"] & { asked: string }) | undefined;

function markStale(): void {
  part("stale").hidden = results?.asked === JSON.stringify(form.model?.spec);
}

function adopt(model: Model, origin: string): void {
  layouts.set(model.spec.stage, model);
  form.show(model);
  write(part("origin"), origin);
  part("model").hidden = false;
}

const GUESSED =
  "These are guesses, from the columns’ names and order. Check each before you run the analysis, above all that every term was known before its stage’s decision.";

async function read(wanted: Source): Promise<Answers["file"]> {
  line.holds = undefined;
  const answer = await line.ask({ kind: "file", name: wanted.name, sheet: wanted.sheet }, wanted.contents);
  if (answer.preview) line.holds = wanted;
  return answer;
}

/** Give the table to the worker again, if it is a new worker or has since read another. */
async function restore(): Promise<void> {
  if (source && line.holds !== source) await read(source);
}

/** Nothing on the page changes until the new table has been read, so a bad file or Cancel loses nothing. */
async function open(wanted: Source, sampleSpec?: string): Promise<void> {
  const { sheets, sheet, preview } = await read(wanted);
  const offerSheets = () =>
    showSheets(sheets, sheet, (chosen) => begin(() => open({ ...wanted, sheet: chosen })));
  if (!preview) return offerSheets();
  const headings = JSON.stringify(preview.columns.map(([name]) => name));
  if (sampleSpec) {
    const model = await line.ask({ kind: "saved" }, new TextEncoder().encode(sampleSpec).buffer);
    layouts.clear();
    adopt(model, "The sample comes with its columns assigned. Run it as it is, or change the model first.");
  } else if (form.model && headings === JSON.stringify(form.model.headings)) {
    const { spec } = form.model;
    const fresh = await line.ask({ kind: "layout", id: spec.id, stage: spec.stage });
    layouts.clear();
    adopt({ ...fresh, spec }, "This table has the same columns as the last, so the form is as you left it.");
  } else {
    const model = await line.ask({ kind: "guess" });
    layouts.clear();
    adopt(model, GUESSED);
  }
  [source, results] = [wanted, undefined];
  offerSheets();
  showPreview(preview);
  write(part("ran"), "");
  part("outcome").hidden = true;
  part("sample").hidden = !sampleSpec;
}

/** Turn to another table, in place of whatever is being worked on. */
function begin(task: () => Promise<void>): void {
  if (source) line.cancel();
  void work("table-error", task);
}

async function contentsOf(file: File, most: number): Promise<ArrayBuffer> {
  if (file.size <= most) return file.arrayBuffer();
  const size = (file.size / 1e6).toFixed(1);
  throw new Error(`${file.name} is ${size} MB, and the limit here is ${most / 1e6} MB.`);
}

function openFile(file: File): void {
  begin(async () => open({ name: file.name, contents: await contentsOf(file, MOST_BYTES) }));
}

function openSaved(file: File): void {
  void work("saved-error", async () => {
    const contents = await contentsOf(file, MOST_SPEC_BYTES);
    await restore();
    adopt(await line.ask({ kind: "saved" }, contents), `The form holds the specification in ${file.name}.`);
  });
}

async function layOut(id?: string, stage?: string): Promise<void> {
  const ending = await work("saved-error", async () => {
    await restore();
    const before = layouts.get(stage);
    if (before) adopt(before, "The form is as you left it in this layout.");
    else adopt(await line.ask({ kind: "layout", id, stage }), GUESSED);
  });
  if (ending !== "done") form.redraw();
}

let running = false;

async function run(): Promise<void> {
  if (running) return;
  running = true;
  write(part("ran"), "");
  const ending = await work("run-error", async () => {
    if (!form.model) return;
    const asked = JSON.stringify(form.model.spec);
    cancel.focus();
    await restore();
    results = { ...(await line.ask({ kind: "run", spec: JSON.parse(asked) })), asked };
    part("results").innerHTML = results.html; // Python has escaped all that came from the file
    write(part("command"), results.command);
    part("outcome").hidden = false;
    markStale();
  });
  running = false;
  if (ending === "cancelled") write(part("ran"), "Cancelled. Your table and form are as they were.");
  if (ending === "done") part("outcome").scrollIntoView();
  part(ending === "done" ? "outcome-heading" : "run").focus({ preventScroll: ending === "done" });
}

one(document, "form").addEventListener("submit", (event) => {
  event.preventDefault();
  void run();
});

for (const [id, use] of Object.entries({ file: openFile, saved: openSaved })) {
  const chooser = one<HTMLInputElement>(document, `#${id}`);
  chooser.addEventListener("change", () => {
    for (const file of chooser.files ?? []) use(file);
    chooser.value = ""; // so that the same file, once mended, can be chosen again
  });
}

for (const button of all(document, "[data-sample]")) {
  const name = button.dataset.sample ?? "";
  button.addEventListener("click", () =>
    begin(async () => {
      const { csv, spec } = await line.ask({ kind: "sample", name });
      await open({ name: `${name}.csv`, contents: new TextEncoder().encode(csv).buffer }, spec);
    }),
  );
}

part("sample").addEventListener("click", () => source && save(source.name, source.contents));
for (const button of all(document, "[data-download]")) {
  button.addEventListener("click", () => {
    const file = results?.files[button.dataset.download ?? ""];
    if (file) save(...file);
  });
}

// A file dropped anywhere is taken, since the browser would otherwise leave the page to show it.
for (const kind of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(kind, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.toggleAttribute("data-dragging", kind === "dragover");
    const [file, ...others] = kind === "drop" ? event.dataTransfer.files : [];
    if (others.length) write(part("table-error"), "Drop one file at a time.");
    else if (file) (source && /\.json$/i.test(file.name) ? openSaved : openFile)(file);
  });
}

wireFeatures({ figures: [], connection });
line.open();
