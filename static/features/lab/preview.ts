/** The table as it was read: its size, what was tidied, and its first rows. */

import { button, make } from "../page/dom";
import { one, write } from "../page/site";
import type { Preview } from "./protocol";

/** `prefix` starts the ids of the elements to fill. */
export function showPreview({ about, notes, columns, rows }: Preview, prefix = ""): void {
  write(one(document, `#${prefix}about`), about);
  const list = one(document, `#${prefix}notes`);
  list.replaceChildren(...notes.map((note) => make("li", {}, note)));
  list.hidden = !notes.length;
  const heads = columns.map(([name, kind]) => make("th", { scope: "col" }, name, make("small", {}, kind)));
  const body = rows.map((row) => make("tr", {}, ...row.map((cell) => make("td", {}, cell))));
  const place = one(document, `#${prefix}preview`);
  place.replaceChildren(
    make("table", {}, make("thead", {}, make("tr", {}, ...heads)), make("tbody", {}, ...body)),
  );
  place.hidden = false;
}

export function showSheets(sheets: string[], read: string | null, choose: (sheet: string) => void): void {
  const place = one(document, "#sheets");
  const focused = place.contains(document.activeElement);
  const buttons = sheets.map((sheet) =>
    button(sheet, () => choose(sheet), {
      ariaPressed: String(sheet === read),
      className: sheet === read ? "lab-primary" : "",
    }),
  );
  place.replaceChildren(read === null ? "Which sheet holds the table?" : "Sheet", ...buttons);
  place.hidden = sheets.length < 2;
  if (focused && read !== null) buttons[sheets.indexOf(read)]?.focus();
}
