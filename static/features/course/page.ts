/** What a course page does from the start. It is small, and part of every page's script. */

import { wireDownloads } from "../offline/downloads";
import { wireAnchors } from "./anchors";
import { watchContents } from "./contents";
import { wireNavigation } from "./navigation";
import { finishOpening } from "./opening";
import { wirePrint } from "./print";
import { wireSearchBox } from "./searchBox";
import { wireVideos } from "./videos";

wireDownloads();
if (document.querySelector(".masthead")) {
  finishOpening();
  watchContents();
  wireAnchors();
  wireNavigation();
  wirePrint();
  wireSearchBox();
  wireVideos();
}
