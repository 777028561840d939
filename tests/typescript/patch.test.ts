import assert from "node:assert/strict";
import { test } from "node:test";
import { expectParts, patch } from "../../static/features/page/patch";

class View {
  paint(): string {
    return "painted";
  }
}

test("a patch wraps a method, even an inherited one", () => {
  const view = new View();
  patch(view, "paint", (usual) => () => `${usual.call(view)} twice`);
  assert.equal(view.paint(), "painted twice");
});

test("a patch whose target has gone names it, and adds nothing", () => {
  const renamed = {} as View;
  assert.throws(() => patch(renamed, "paint", () => () => ""), /Bokeh has no paint/);
  assert.throws(() => expectParts(renamed, "paint"), /Bokeh has no paint/);
  assert.deepEqual(renamed, {});
});
