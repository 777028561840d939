import assert from "node:assert/strict";
import { beforeEach, describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import "./browser";
import { download } from "../../static/runtime/download";
import { downloadPacked } from "../../static/runtime/worker/download";
import { host, pass } from "./browser";

const TEXT = "The estimate chases its own target. ".repeat(4);
const ZSTD = "KLUv/SSQXQEAUoIID9DnAOQrKSh7kpZACRGlBUTwClMnOYX+0XVZYF/j7rJGAQEARSdVT0N4Fnk=";
const ASSET = { path: "part.1.bin", bytes: 60, size: TEXT.length };

for (const [format, contents, fetcher] of [
  ["gzip", gzipSync(TEXT), download],
  ["Zstandard", Buffer.from(ZSTD, "base64"), downloadPacked],
] as const) {
  const load = async () => new TextDecoder().decode(await fetcher(ASSET, location.href, () => {}));

  describe(format, () => {
    beforeEach(() => {
      host.files.set(ASSET.path, contents);
      host.cached.clear();
      host.faults.clear();
      host.requests = [];
    });

    test("a sound file is asked for once", async () => {
      assert.deepEqual([await load(), host.requests.length], [TEXT, 1]);
    });

    for (const [fault, reason] of [
      ["missing", "the server answered 404"],
      ["unreachable", "the connection failed"],
      ["cut", "it arrived damaged"],
      ["sign-in", "it arrived damaged"],
    ] as const) {
      test(`${fault}: the file is named, and can be had once the host is mended`, async () => {
        host.faults.set(ASSET.path, fault);
        await assert.rejects(load(), { message: `Couldn’t load part.1.bin: ${reason}.` });
        host.faults.clear();
        assert.equal(await load(), TEXT);
      });
    }

    test("a damaged copy in the cache is passed over", async () => {
      host.cached.set(ASSET.path, contents.subarray(0, 20));
      assert.equal(await load(), TEXT);
    });

    test("a stall is reported after 15 seconds, and isn't waited for twice", async () => {
      host.faults.set(ASSET.path, "stalled");
      let said = "";
      load().catch((error) => {
        said = error.message;
      });
      await pass(14);
      assert.equal(said, "");
      await pass(1);
      assert.deepEqual([said, host.requests.length], ["Couldn’t load part.1.bin: the download stalled.", 1]);
    });

    test("a slow download is not a stalled one", async () => {
      host.faults.set(ASSET.path, "slow");
      const [text] = await Promise.all([load(), pass(50)]);
      assert.equal(text, TEXT);
    });
  });
}
