/** Fetching what Python runs on. Zstandard makes it a sixth smaller than gzip does, and is no slower to unpack. */

import { ZSTDDecoder } from "zstddec";
import { download } from "../download";
import type { Packed } from "../protocol";

const decoder = new ZSTDDecoder();

export async function unpack(asset: Packed, packed: ArrayBuffer): Promise<ArrayBuffer> {
  await decoder.init();
  const contents = decoder.decode(new Uint8Array(packed), asset.size);
  if (contents.length !== asset.size) throw new Error(); // the decoder's only sign of a failure
  return contents.buffer as ArrayBuffer;
}

export function downloadPacked(
  asset: Packed,
  base: string,
  progress: (bytes: number) => void,
): Promise<ArrayBuffer> {
  void decoder.init();
  return download(asset, base, progress, async (arrived) => unpack(asset, await arrived.arrayBuffer()));
}
