/**
 * The script that ends a single file. It writes one of the carried pages into the document while that is still
 * being parsed, so that scripts, fragments, Back and the scroll position all behave as they do on a host.
 */

import type { PageCarrier } from "../../runtime/singleFileHost";
import { EmbeddedAssets, typeOf } from "./embeddedAssets";
import { addressOf, isSettled, PAGE, pathsOf, watchAddresses } from "./links";
import { startCarried } from "./worker";

const HOST_ONLY = '<style>[data-opens="single"],[data-opens="offline"]{display:none!important}</style>';

const embedded = new EmbeddedAssets();
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);
const isPage = (path: string) => /\.(html|txt)$/.test(path) && embedded.has(path);
const here = location.href.replace(/[?#].*/, "");
const home = document.currentScript?.dataset.home ?? "";

// An address that names its page is one that we wrote, and says everything. Any other adds to the baked query.
const asked = new URLSearchParams(location.search);
const baked = asked.has(PAGE) ? "" : text(embedded.bytes("?"));
const keys = new URLSearchParams(baked);
for (const [key, value] of asked) keys.set(key, value);
const wanted = keys.get(PAGE) ?? "";
const page = isPage(wanted) ? wanted : home;
keys.delete(PAGE);
const query = keys.size ? `?${keys}` : "";

try {
  if (baked) history.replaceState(history.state, "", addressOf(page, query + location.hash, here));
} catch {
  // A frame's srcdoc has no address to change. The scripts read `query`.
}

const pathsFor = (href: string) => (isSettled(href, here) ? [] : pathsOf(href, page, here));

function link(href: string): string {
  const own = href.replace(/[?#].*/, "") === here && !isSettled(href, here);
  const path = own ? page : pathsFor(href).find(isPage);
  return path ? addressOf(path, href, here) : href;
}

watchAddresses((element, attribute) => {
  const href = element.getAttribute(attribute) ?? "";
  if (/^(data|blob):/.test(href) || (!href && attribute !== "href")) return;
  const paths = pathsFor(href);
  const path = paths.find((each) => embedded.has(each));
  if (!path) {
    if (paths.length && !URL.canParse(href)) element.removeAttribute(attribute); // it would lead nowhere
  } else if (isPage(path)) element.setAttribute(attribute, addressOf(path, href, here));
  else if (element instanceof HTMLAnchorElement) {
    if (!element.download && !typeOf(path)) element.download = path.split("/").at(-1) ?? "";
    element.href = embedded.blobUrl(path);
  } else element.setAttribute(attribute, embedded.dataUrl(path));
});

const bytesOf = (name: string) => embedded.bytes(`assets/${name}`);
const valuelabSingleFile: PageCarrier = {
  query,
  read: async (name) => bytesOf(name).buffer,
  link,
  worker: (name) => startCarried(name, bytesOf),
};
Object.assign(globalThis, { valuelabSingleFile });

let markup = text(embedded.inflated(page)).replace(
  /(?<=url\(|src=["'])(?:\.\.\/)*(assets\/[\w.-]+)/g,
  (whole, path: string) => (embedded.has(path) ? embedded.dataUrl(path) : whole),
);
// Nothing can be resolved against the address of a srcdoc or a blob.
if (!URL.canParse(".", here)) markup = markup.replace(/"assets": "[^"]*"/, '"assets": "valuelab:/assets/"');
document.write(HOST_ONLY + markup);
