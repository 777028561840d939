import assert from "node:assert/strict";
import { test } from "node:test";
import { mayBeIos } from "../../static/runtime/worker/wasmGc";

const MAC = "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7)";
const WEBKIT = "AppleWebKit/605.1.15 (KHTML, like Gecko)";
const CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/133.0.0.0 Safari/537.36";

for (const [name, platform, userAgent, wanted] of [
  [
    "an iPhone",
    "iPhone",
    `Mozilla/5.0 (iPhone; CPU iPhone OS 18_3 like Mac OS X) ${WEBKIT} Mobile/15E148`,
    true,
  ],
  ["Safari on an iPad", "MacIntel", `${MAC} ${WEBKIT} Version/18.3 Safari/605.1.15`, true],
  ["Chrome on an iPad", "MacIntel", `${MAC} ${WEBKIT} CriOS/133 Version/11.1.1 Safari/605.1.15`, true],
  ["an app's web view on an iPad", "MacIntel", `${MAC} ${WEBKIT}`, true],
  ["Chrome on a Mac", "MacIntel", `${MAC} ${CHROME}`, false],
  ["Firefox on a Mac", "MacIntel", `${MAC} Gecko/20100101 Firefox/135.0`, false],
  ["Android", "Linux armv81", `Mozilla/5.0 (Linux; Android 10; K) ${CHROME}`, false],
] as const) {
  test(name, () => assert.equal(mayBeIos({ platform, userAgent }), wanted));
}
