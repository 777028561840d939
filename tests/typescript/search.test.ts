import assert from "node:assert/strict";
import { test } from "node:test";
import { finder, pieces } from "../../static/features/search/find";

const TEXTS = {
  bellman: "The Bellman equation ties each value to the next.",
  offPolicy: "Off-policy learning uses another policy's data.",
  switchedOff: "The policy is switched off.",
  semi: "TD is a semi-gradient method.",
  over: "The maximum overestimates, and an overestimate spreads.",
  triad: "The triad diverges when γ is large.",
  train: "Train it from scratch.",
  form: "A closed form.",
  bootstrap: "Bootstrapping saves waiting.",
};
const find = finder(
  Object.entries(TEXTS).map(([href, text]) => ({
    href,
    text,
    place: href,
    kind: "",
    trail: "",
    title: "",
    leads: false,
  })),
);

for (const [query, wanted, marked] of [
  ["bellamn", ["bellman"], ["Bellman"]],
  ["offpolicy", ["offPolicy"], ["Off-policy"]],
  ["off-policy", ["offPolicy", "switchedOff"], ["Off-policy", "policy"]],
  ["semigradient", ["semi"], ["semi-gradient"]],
  ["semigradeint", ["semi"], ["semi-gradient"]],
  ["gradient", ["semi"], ["gradient"]],
  ["overestimation", ["over"], ["overestimates", "overestimate"]],
  ["boot-strapping", ["bootstrap"], ["Bootstrapping"]],
  ["divergence gamma", ["triad"], ["diverges", "γ"]],
  ["traid", ["triad"], ["triad"]],
  ["form", ["form"], ["form"]], // a real word isn't taken for a slip
  ["bell", ["bellman"], ["Bellman"]],
  ["bellman zzzz", ["bellman"], ["Bellman"]],
  ["zzzz", [], []],
  [" - ", [], []],
] as const) {
  test(`“${query}”`, () => {
    const hits = find(query);
    assert.deepEqual(
      hits.map(({ href }) => href),
      wanted,
    );
    const cut = hits[0] ? pieces(hits[0].text, hits[0].terms) : [];
    assert.deepEqual(
      cut.filter((_, at) => at % 2),
      marked,
    );
  });
}
