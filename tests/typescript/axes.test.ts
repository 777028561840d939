import assert from "node:assert/strict";
import { test } from "node:test";
import { compressed, expanded } from "../../static/features/page/axes";

test("a compressed axis is centred and scaled as in Python, and a click finds the value again", () => {
  const axis = { compress: [1, 0.5] as [number, number] };
  assert.equal(compressed(axis, 1), 0);
  assert.ok(Math.abs(compressed(axis, 1.375) - Math.LN2) < 1e-12); // sinh(ln 2) = 0.75
  assert.ok(Math.abs(expanded(axis, compressed(axis, -40)) + 40) < 1e-9);
});

test("any other axis is left to Bokeh", () => {
  assert.deepEqual([compressed({ compress: null }, 7), expanded({ compress: null }, 7)], [7, 7]);
});
