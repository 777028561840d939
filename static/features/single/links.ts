/** Where a link to the site leads inside a single file, which shows its page NAME at `?page=NAME`. */

export const PAGE = "page";
const SITE = "https://site.invalid/"; // stands for the site's root while paths are resolved; it is never fetched

/** The paths of the site that an address may mean, the likeliest first. An address elsewhere means none. */
export function pathsOf(href: string, page: string, here: string): string[] {
  const inSite = (path: string, base: string) => {
    const url = new URL(path, base);
    return url.href.startsWith(SITE) ? [decodeURI(url.pathname.slice(1)) || "index.html"] : [];
  };
  if (!URL.canParse(href)) return inSite(href, SITE + page);
  if (!URL.canParse(".", here)) return [];
  // A script has resolved the address against the file's own, as though the file lay where its page does.
  const climbs = page.split("/").map((_, depth) => "../".repeat(depth) || "./");
  return climbs.flatMap((climb) => {
    const folder = new URL(climb, here).href;
    return href.startsWith(folder) ? inSite(climb + href.slice(folder.length), SITE + page) : [];
  });
}

/** The file's address for one of its pages, with the query and fragment of a link to that page. */
export function addressOf(path: string, href: string, here: string): string {
  const { searchParams, hash } = new URL(href, SITE);
  const rest = searchParams.toString();
  return `${here}?${PAGE}=${encodeURI(path)}${rest && `&${rest}`}${hash}`;
}

/** Whether an address needs no help: it stays in the page, or it already names one of the file's pages. */
export function isSettled(href: string, here: string): boolean {
  return href.startsWith("#") || href.startsWith(`${here}?${PAGE}=`);
}

const ADDRESSES = ["href", "src", "data-src"];
const HOLDERS = "a[href], iframe, img";

/** Call back for each address in a link, frame or picture, now and whenever one is added or changed. */
export function watchAddresses(found: (element: Element, attribute: string) => void): void {
  const visit = (element: Element) => {
    for (const attribute of ADDRESSES) if (element.hasAttribute(attribute)) found(element, attribute);
  };
  new MutationObserver((changes) => {
    const elements = new Set<Element>();
    for (const { type, target, addedNodes } of changes) {
      for (const node of type === "attributes" ? [target] : addedNodes) {
        if (!(node instanceof Element)) continue;
        if (node.matches(HOLDERS)) elements.add(node);
        for (const inner of node.querySelectorAll(HOLDERS)) elements.add(inner);
      }
    }
    elements.forEach(visit);
  }).observe(document, { subtree: true, childList: true, attributeFilter: ADDRESSES });
}
