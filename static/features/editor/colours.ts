/** The classes that `valuelab.site.cells.view` gives to a listing, so that nothing changes when editing starts. */

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { tags } from "@lezer/highlight";

export const colours = syntaxHighlighting(
  HighlightStyle.define([
    { tag: [tags.keyword, tags.bool, tags.null], class: "py-keyword" },
    { tag: [tags.string, tags.escape], class: "py-string" },
    { tag: tags.number, class: "py-number" },
    { tag: tags.comment, class: "py-comment" },
    {
      tag: [tags.function(tags.definition(tags.variableName)), tags.definition(tags.className)],
      class: "py-name",
    },
  ]),
);
