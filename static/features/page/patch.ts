/** Changing Bokeh's private methods, which any new version may rename. */

/** Fail, by name, unless each of these private parts is still there. */
export function expectParts<T extends object>(owner: T, ...names: (keyof T & string)[]): void {
  const gone = names.filter((name) => !(name in owner));
  if (gone.length)
    throw new Error(`This version of Bokeh has no ${gone.join(" or ")}, which the page relies on.`);
}

/** Replace a method with one made from it. An assignment would succeed, and do nothing, once the method had gone. */
export function patch<T extends object, Name extends keyof T & string>(
  owner: T,
  name: Name,
  replace: (usual: T[Name]) => T[Name],
): void {
  expectParts(owner, name);
  owner[name] = replace(owner[name]);
}
