/** The answers that a student hands in: the site's blank document, with their work added as text. */

import { download } from "../../runtime/download";
import type { Asset } from "../../runtime/protocol";
import { make } from "../page/dom";
import { all, assets, one, site } from "../page/site";
import { dated } from "../study/dates";
import { type Entry, isBlank, type Value } from "../study/format";
import { type Check, passes, solutionUse } from "../study/results";
import { everything } from "../study/workStorage";

const aside = (words: string) => make("p", { className: "aside" }, words);
const code = (text: string) => make("pre", {}, make("code", {}, text));
const verdict = (good: boolean, words: string) => make("b", { className: good ? "right" : "wrong" }, words);

function tried({ tries }: Value<"choice">, name: (option: string) => string): Node[] {
  return tries.map(({ at, option, right }, index) => {
    const which = `${index ? "Then" : "First try"}: ${name(option)}, `;
    const when = make("span", { className: "aside" }, ` · ${dated(at)}`);
    return make("p", {}, which, verdict(right, right ? "right" : "wrong"), when);
  });
}

/** The verdict, the first pass, the latest if its code differs, and any failures since. */
function checked(results: Value<"exercise">): Node[] {
  const { checks } = results;
  const [first, latest] = [passes(results)[0], passes(results).at(-1)];
  const result = verdict(!!first, first ? "Passed." : checks.length ? "Not passed." : "Not checked.");
  const check = (label: string, { at, exact, code: text, report }: Check) => [
    aside(`${label}, ${exact ? "" : "by "}${dated(at)}`),
    ...[text, report].filter(Boolean).map(code),
  ];
  const failures = checks.slice(latest ? checks.indexOf(latest) + 1 : 0);
  return [
    make("p", {}, result, ` ${solutionUse(results)}`),
    ...(first ? check("First pass", first) : []),
    ...(latest && latest.code !== first?.code ? check("Latest pass", latest) : []),
    ...failures.flatMap((each) => check(first ? "A later check that failed" : "A check that failed", each)),
  ];
}

/** What a piece of work shows, under its question if the course still has that. */
function shown(entry: Entry, question?: HTMLElement): Node[] {
  if (entry.kind === "choice") {
    const options = question ? all(question, "[data-option]").map(({ dataset }) => dataset.option) : [];
    const name = (option: string) =>
      options.includes(option) ? String.fromCharCode(65 + options.indexOf(option)) : `“${option}”`;
    return [...(question ? [] : [make("p", {}, entry.value.question)]), ...tried(entry.value, name)];
  }
  if (entry.kind === "exercise") return checked(entry.value);
  if (entry.kind === "card") return [];
  const current = { at: entry.at, ...entry.value };
  const others = entry.value.others.filter(({ text }) => text !== current.text).reverse();
  return [current, ...others].flatMap((version) => {
    if (isBlank(version.text)) return [];
    const saved = aside(`${version === current ? "Saved" : "Another version, saved"} ${dated(version.at)}`);
    if (!("question" in version)) return [saved, code(version.text ?? "")];
    const asked = version.question;
    const reworded = asked === question?.dataset.question ? [] : [aside(`When answered, it asked: ${asked}`)];
    return [saved, ...reworded, make("p", { className: "typed" }, version.text)];
  });
}

/** Whether a piece holds anything: not an emptied answer, code that was reset, or a card out of the deck. */
export function hasContent({ kind, value }: Entry): boolean {
  if (kind === "written") return !isBlank(value.text) || value.others.length > 0;
  if (kind === "code") return !isBlank(value.text);
  return kind !== "card" || value.inDeck;
}

function summary(name: string, answers: Map<HTMLElement, Entry | undefined>, work: Entry[]): string[] {
  const lines = [`Name: ${name || "not given"}`, `Made: ${dated(Date.now())}`];
  const groups = {
    Predictions: ["predict"],
    "Quick checks": ["check"],
    "Written answers": ["self-test", "interview"],
  };
  for (const [label, kinds] of Object.entries(groups)) {
    const asked = [...answers].filter(([{ dataset }]) => kinds.includes(dataset.kind ?? ""));
    const given = asked.flatMap(([, entry]) => entry ?? []);
    const right = given.filter((entry) => entry.kind === "choice" && entry.value.tries[0]?.right).length;
    const marks = given[0]?.kind === "choice" ? `, ${right} right at the first try` : "";
    if (asked.length) lines.push(`${label}: ${given.length} of ${asked.length} answered${marks}`);
  }
  const results = work.flatMap(({ kind, value }) => (kind === "exercise" ? passes(value).length > 0 : []));
  if (results.length)
    lines.push(`Exercises: ${results.filter(Boolean).length} passed, of ${results.length} begun`);
  return lines;
}

export async function handin(name: string): Promise<string> {
  const blank = await download((site.settings.review as { handin: Asset }).handin, assets);
  const page = new DOMParser().parseFromString(new TextDecoder().decode(blank), "text/html");
  const work = everything().filter(hasContent);
  const unplaced = new Set(work);

  const answers = new Map<HTMLElement, Entry | undefined>();
  for (const question of all(page, "article")) {
    const wanted = question.querySelector("[data-option]") ? "choice" : "written";
    const entry = work.find(({ kind, id }) => kind === wanted && id === question.dataset.key);
    question.append(...(entry ? shown(entry, question) : [aside("Not answered.")]));
    answers.set(question, entry);
    if (entry) unplaced.delete(entry);
  }

  const rest = {
    Exercises: ["exercise"],
    "Edited code": ["code"],
    "Answers to questions that have since changed or gone": ["choice", "written"],
  };
  for (const [heading, kinds] of Object.entries(rest)) {
    const articles = [...unplaced]
      .filter(({ kind }) => kinds.includes(kind))
      .map((entry) => {
        const title = "title" in entry.value ? entry.value.title : entry.id.replace(/@.*/, "");
        return make("article", {}, make("h3", {}, title), ...shown(entry));
      });
    if (articles.length) one(page, "main").append(make("section", {}, make("h2", {}, heading), ...articles));
  }

  if (name) page.title += `: ${name}`;
  one(page, "#summary").append(...summary(name, answers, work).map((line) => make("li", {}, line)));
  return `<!doctype html>\n${page.documentElement.outerHTML}\n`;
}
