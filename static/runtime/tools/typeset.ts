/** Reads [[tex, display], …] on standard input, and writes [{html} or {error}, …]. */

import { readFileSync } from "node:fs";
import katex from "katex";
import { reasonOf } from "../protocol";

const formulas: [string, boolean][] = JSON.parse(readFileSync(0, "utf8"));
const results = formulas.map(([tex, displayMode]) => {
  try {
    return { html: katex.renderToString(tex, { displayMode, strict: "ignore" }) };
  } catch (error) {
    return { error: reasonOf(error) };
  }
});
process.stdout.write(JSON.stringify(results));
