/** Code cells. This much loads with the page; the editor and Python wait until they are wanted. */

import { all } from "../page/site";
import { Cell } from "./cell";

export function start(): void {
  for (const root of all(document, ".cell")) new Cell(root);
}
