/** The lab's page. It listens to no other window, and the reader's file goes only to its own worker. */

import "../course/page";
import "../page/theme";
import { connection } from "../page/connection";
import { save } from "../page/dom";
import { wireFeatures } from "../page/features";
import { all, one, settings, write } from "../page/site";
import { Form } from "./form";
import { Newcomers } from "./newcomers";
import { showPreview, showSheets } from "./preview";
import type { Answers, Change, Fix, Keys, Model } from "./protocol";
import { applyFix, explain } from "./refusal";
import { cancel, line, work } from "./work";

const MOST_BYTES = settings<{ mostBytes: number }>("lab").mostBytes;
const MOST_SPEC_BYTES = 1e6;

interface Source {
  name: string;
  contents: ArrayBuffer;
  sheet?: string;
  sample?: boolean;
}

type Results = Answers["run"] & { asked: string };

const part = (id: string) => one(document, `#${id}`);
const form = new Form(part("fields"), { changed: markStale, revise, layOut });
const newcomers = new Newcomers(restore);
/** The form as the reader left it in each layout, by the stage's column. */
const layouts = new Map<string | undefined, Model>();
/** Each corrected form that another has replaced, with its table and results. Undo takes the last. */
const replaced: { source: Source; model: Model; results?: Results }[] = [];
let source: Source | undefined;
let results: Results | undefined;
/** The specification as it was offered, if the reader has put no work into it yet. */
let untouched = "";

const asked = () => JSON.stringify(form.model?.spec);

function markStale(): void {
  part("stale").hidden = results?.asked === asked();
}

/** Put the form by for Undo, if replacing it would lose anything. */
function putBy(): void {
  if (source && form.model && asked() !== untouched) replaced.push({ source, model: form.model, results });
}

function adopt(model: Model, origin: string, offered = false): void {
  form.show(model);
  untouched = offered ? asked() : "";
  write(part("origin"), origin);
  part("model").hidden = false;
  const last = replaced.at(-1);
  part("undo").hidden = !last;
  write(
    part("undo"),
    `Undo: back to my last form${last?.source === source ? "" : `, for ${last?.source.name}`}`,
  );
  const shared =
    last?.source !== source && model.columns.some(({ name }) => name === last?.model.spec.outcome);
  part("reuse").hidden = !(offered && shared);
}

const GUESSED =
  "These are guesses, from the columns’ names and order. Check each, above all that every term was known before its stage’s decision. The outlined fields are yours to answer.";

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

function offerSheets(wanted: Source, { sheets, sheet }: Answers["file"]): void {
  showSheets(sheets, sheet, (chosen) => begin(() => open({ ...wanted, sheet: chosen })));
}

function showTable(wanted: Source, file: Answers["file"], itsResults?: Results): void {
  source = wanted;
  layouts.clear();
  offerSheets(wanted, file);
  if (file.preview) showPreview(file.preview);
  write(part("ran"), "");
  part("sample").hidden = !wanted.sample;
  showResults(itsResults);
}

function showResults(shown?: Results): void {
  results = shown;
  part("outcome").hidden = !shown;
  if (!shown) return;
  part("results").innerHTML = shown.html; // Python has escaped all that came from the file
  write(part("command"), shown.command);
  newcomers.show(JSON.parse(shown.asked), shown.needs);
  markStale();
}

/** A form, with the choices and roles that go with the worker's table. */
const refreshed = ({ spec, passed }: Model, change?: Change) =>
  line.ask({ kind: "edit", spec, passed, ...change });

/** Nothing on the page changes until the new table has been read, so a bad file or Cancel loses nothing. */
async function open(wanted: Source, sampleSpec?: string): Promise<void> {
  const file = await read(wanted);
  if (!file.preview) return offerSheets(wanted, file);
  const headings = JSON.stringify(file.preview.columns.map(([name]) => name));
  const alike = !sampleSpec && asked() !== untouched && headings === JSON.stringify(form.model?.headings);
  const kept = alike && form.model ? await refreshed(form.model) : undefined;
  if (kept && !kept.fault) {
    showTable(wanted, file);
    return adopt(kept, "This table has the same columns as the last, so the form is as you left it.");
  }
  const model = await (sampleSpec
    ? line.ask({ kind: "saved" }, new TextEncoder().encode(sampleSpec).buffer)
    : line.ask({ kind: "guess" }));
  putBy();
  showTable(wanted, file);
  const assigned = "The sample comes with its columns assigned. Run it as it is, or change the model first.";
  adopt(model, sampleSpec ? assigned : GUESSED, true);
}

async function undo(): Promise<void> {
  const last = replaced.at(-1);
  if (!last) return;
  if (last.source !== source) showTable(last.source, await read(last.source), last.results);
  replaced.pop();
  adopt(last.model, "The form is as you left it.");
  part("layout").focus({ preventScroll: true });
}

async function reuse(): Promise<void> {
  const last = replaced.at(-1);
  if (!last) return;
  await restore();
  const model = await refreshed(last.model);
  putBy();
  adopt(model, "This is your last form. Any new columns are yours to place, under “Every column’s role”.");
  part("layout").focus({ preventScroll: true });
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
    const model = await line.ask({ kind: "saved" }, contents);
    putBy();
    adopt(model, `The form holds the specification in ${file.name}.`);
  });
}

async function layOut(keys: Keys): Promise<void> {
  const ending = await work("saved-error", async () => {
    if (!form.model) return;
    const { spec } = form.model;
    await restore();
    const before = keys.stage === spec.stage ? undefined : layouts.get(keys.stage);
    const model = before ?? (await line.ask({ kind: "layout", spec, keys }));
    layouts.set(spec.stage, form.model);
    putBy();
    adopt(model, before ? "The form is as you left it in this layout." : GUESSED, !before && !keys.id);
  });
  if (ending !== "done") form.redraw();
}

/** Have Python follow up an edit. If the reader has gone on meanwhile, its answer is out of date, and it is asked again. */
async function revise(change: Change): Promise<void> {
  const ending = await work("saved-error", async () => {
    await restore();
    while (form.model) {
      const sent = asked();
      const model = await refreshed(form.model, change);
      if (sent !== asked()) continue;
      form.model = model;
      return form.redraw();
    }
  });
  if (ending !== "done") form.redraw();
}

function answer(fix: Fix): void {
  if (!form.model) return;
  applyFix(form.model.spec, fix);
  form.revise();
  void run();
}

let running = false;

async function run(): Promise<void> {
  if (running) return;
  running = true;
  write(part("ran"), "");
  form.addPicks();
  const task = async () => {
    if (!form.model) return;
    const [sent, { passed }] = [asked(), form.model];
    cancel.focus();
    await restore();
    showResults({ ...(await line.ask({ kind: "run", spec: JSON.parse(sent), passed })), asked: sent });
  };
  const ending = await work("run-error", task, (refusal, place) => explain(refusal, place, answer));
  running = false;
  if (ending === "cancelled") write(part("ran"), "Cancelled. Your table and form are as they were.");
  if (ending === "done") part("outcome").scrollIntoView();
  part(ending === "done" ? "outcome-heading" : "run").focus({ preventScroll: ending === "done" });
}

one(part("model"), "form").addEventListener("submit", (event) => {
  event.preventDefault();
  void run();
});

part("undo").addEventListener("click", () => work("saved-error", undo));
part("reuse").addEventListener("click", () => work("saved-error", reuse));

const openNew = (file: File) => newcomers.open(file.name, () => contentsOf(file, MOST_BYTES));
for (const [id, use] of Object.entries({ file: openFile, saved: openSaved, "new-file": openNew })) {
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
      await open({ name: `${name}.csv`, contents: new TextEncoder().encode(csv).buffer, sample: true }, spec);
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
