/** Reads a pack of frames as a page does. Writes some of its moves, evenly chosen, each with its frame. */

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { PrecomputedFrames } from "../../static/features/page/precomputedFrames";

const given: { pack: string; most: number } = JSON.parse(readFileSync(0, "utf8"));
const ahead = new PrecomputedFrames(new Uint8Array(gunzipSync(readFileSync(given.pack))).buffer);
const { records, dropped } = ahead.head;
const stride = Math.ceil(records.length / given.most);
const chosen = records.filter((_, index) => (records.length - 1 - index) % stride === 0);
const frames = chosen.map(({ move }) => [move, JSON.stringify(ahead.frame(move))]);
process.stdout.write(JSON.stringify([dropped, frames]));
