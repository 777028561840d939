import assert from "node:assert/strict";
import { test } from "node:test";
import "./browser";
import { read } from "../../static/features/page/address";
import type { Spec } from "../../static/features/page/site";

const SPEC = {
  id: "w2w",
  controls: [
    { name: "gamma", kind: "number", min: 0, max: 1 },
    { name: "alpha", kind: "number", min: 0, max: 1 },
    { name: "updates", kind: "choice", options: ["first", "both"] },
  ],
} as Spec;

for (const [query, named] of [
  ["gamma=7", "gamma must be a number from 0 to 1, not “7”"],
  ["gamma=", "gamma must be"],
  ["gamma=NaN", "“NaN”"],
  ["gamma=0,5", "“0,5”"],
  ["updates=<img src=x>", "“<img src=x>”"],
  ["constructor=1", "no control “constructor”"],
] as const) {
  test(`${query} is named, and the rest apply`, () => {
    const { values, problems } = read(SPEC, `?${query}&alpha=0.2&utm_source=mail`);
    assert.deepEqual([values, problems.length], [{ alpha: 0.2 }, 1]);
    assert.ok(problems[0]?.includes(named), problems[0]);
  });
}
