/** A video's card links to its own page. A press puts the player in the card, and nothing is fetched before that. */

import { make } from "../page/dom";
import { all } from "../page/site";

const PLAYER = "https://www.youtube-nocookie.com/embed/";

export function wireVideos(): void {
  for (const link of all<HTMLAnchorElement>(document, "a[data-video]")) {
    const play = (event: MouseEvent) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // let it open as a link
      event.preventDefault();
      if (link.nextElementSibling instanceof HTMLIFrameElement) return;
      const player = make("iframe", {
        src: `${PLAYER}${link.dataset.video}?autoplay=1&rel=0`,
        title: link.dataset.title,
        allow: "autoplay; encrypted-media; fullscreen; picture-in-picture",
        referrerPolicy: "strict-origin-when-cross-origin", // the player refuses a page that doesn't name its site
      });
      link.after(player);
      player.focus();
    };
    // A file has no site to name, so there the link is left to open by itself.
    if (location.protocol.startsWith("http")) link.addEventListener("click", play);
  }
}
