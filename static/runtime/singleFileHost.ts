/** A single-file export carries the site inside itself. This is what the other scripts need to know of that. */

export interface SingleFileHost {
  /** The bytes of a file in assets/. */
  read(name: string): Promise<ArrayBuffer>;
}

export interface PageCarrier extends SingleFileHost {
  /** The page's own query, with any that was baked into the file. */
  query: string;
  /** The address at which the file shows what a link to the site would. */
  link(href: string): string;
  /** Start one of the workers in assets/. */
  worker(name: string): Worker;
}

const given = (globalThis as { valuelabSingleFile?: Partial<PageCarrier> & SingleFileHost })
  .valuelabSingleFile;

/** Set in a single file and in its workers, and absent on a hosted site. */
export const singleFileHost = given;

/** The query that the page was opened with. */
export const pageQuery = (): string => given?.query ?? location.search;

/** An address of the site, in a form that can be followed from here. Links and frames in the page needn't ask. */
export const reachable = (href: string): string => given?.link?.(href) ?? href;
