/** A link in a PowerPoint file must be absolute, so the download writes this site's address into them. */

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { singleFileHost } from "../../runtime/singleFileHost";
import { saveLinked } from "../offline/downloads";
import { one } from "../page/site";

function readdressed(file: ArrayBuffer, standIn: string): BlobPart {
  const parts = unzipSync(new Uint8Array(file));
  const top = new URL("..", location.origin + location.pathname).href.replaceAll("&", "&amp;");
  for (const [name, bytes] of Object.entries(parts)) {
    if (!name.endsWith(".rels")) continue;
    parts[name] = strToU8(strFromU8(bytes).split(`Target="${standIn}`).join(`Target="${top}`));
  }
  return zipSync(parts, { level: 1 }) as BlobPart;
}

/** `standIn` is the address that the build used, if it wasn't told the real one. */
export function offerPowerPoint(standIn: string | null): void {
  const link = one<HTMLAnchorElement>(document, ".uses a[download]");
  if (singleFileHost) link.remove(); // a single file doesn't carry it
  if (!standIn) return;
  link.addEventListener("click", (event) => {
    event.preventDefault();
    saveLinked(link, (file) => readdressed(file, standIn));
  });
}
