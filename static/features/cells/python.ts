/** The one Python that a page's cells take turns in. It can't be interrupted, so Stop replaces it. Left idle, it is ended. */

import { download } from "../../runtime/download";
import type { Packed } from "../../runtime/protocol";
import { unpack } from "../../runtime/worker/download";
import { assets, settings } from "../page/site";
import { startWorker } from "../page/workers";
import type { FromWorker, Request, Say, ToWorker } from "./protocol";

export interface Job {
  request: Request;
  say: Say;
  /** Hears how things stand. */
  status(words: string): void;
  signal: AbortSignal;
}

const { worker: script, runtime } = settings<{ worker: string; runtime: Packed[] }>("cells");
const IDLE_MS = 120_000; // no run leaves anything behind, so ending Python costs the next one only a start
const downloads = new Map<Packed, Promise<ArrayBuffer>>();
const unpacked = new Map<Packed, ArrayBuffer>(); // from their arrival until Python first takes them
const arrived = new Map<Packed, number>();
let starting: Promise<Worker> | undefined;
let idle: ReturnType<typeof setTimeout> | undefined;
let phase = "";
let current: Job | undefined;
let turn: Promise<unknown> = Promise.resolve();

function enter(words: string): void {
  phase = words;
  current?.status(words);
}

/** Files that have arrived are kept, still packed, for a second try and for the next Python. */
function fetchOnce(asset: Packed): Promise<ArrayBuffer> {
  const progress = (bytes: number) => {
    arrived.set(asset, bytes);
    const sum = (size: (each: Packed) => number) => runtime.reduce((total, each) => total + size(each), 0);
    const share = sum((each) => arrived.get(each) ?? 0) / sum((each) => each.bytes);
    if (starting) enter(`Downloading Python: ${10 * Math.floor(10 * share)}%`);
  };
  let contents = downloads.get(asset);
  if (!contents) {
    contents = download(asset, assets, progress, async (reply) => {
      const packed = await reply.arrayBuffer();
      unpacked.set(asset, await unpack(asset, packed)); // a damaged file must fail here, to be fetched again
      return packed;
    });
    contents.catch(() => downloads.delete(asset));
    downloads.set(asset, contents);
  }
  return contents;
}

function ask(worker: Worker, message: ToWorker, say?: Say): Promise<boolean> {
  return new Promise((resolve, reject) => {
    worker.onerror = () => reject(new Error(`Couldn’t start ${script}.`));
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.kind === "said") say?.(data.what, data.text);
      else if (data.kind === "done") resolve(data.ok);
      else reject(new Error(`Python stopped unexpectedly (${data.reason}).`));
    };
    worker.postMessage(message, "runtime" in message ? message.runtime : []);
  });
}

async function boot(): Promise<Worker> {
  enter(downloads.size < runtime.length ? "Downloading Python" : "Starting Python");
  const contents = await Promise.all(
    runtime.map((asset) => fetchOnce(asset).then((packed) => unpacked.get(asset) ?? unpack(asset, packed))),
  );
  unpacked.clear();
  enter("Starting Python");
  const worker = startWorker(script);
  await ask(worker, { runtime: contents }).catch((error) => {
    worker.terminate();
    throw error;
  });
  return worker;
}

function python(): Promise<Worker> {
  starting ??= boot().catch((error) => {
    starting = undefined;
    throw error;
  });
  return starting;
}

function release(): void {
  starting?.then((worker) => worker.terminate()).catch(() => {});
  starting = undefined;
}

function unlessStopped<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    work.then(resolve, reject);
  });
}

async function perform(job: Job): Promise<boolean> {
  job.signal.throwIfAborted();
  job.status(phase);
  const worker = await unlessStopped(python(), job.signal);
  enter("Running");
  try {
    return await unlessStopped(ask(worker, { request: job.request }, job.say), job.signal);
  } catch (error) {
    worker.onmessage = null;
    worker.terminate();
    starting = current = undefined;
    python().catch(() => {}); // so that the next run needn't wait; that run will report any failure
    throw error;
  }
}

/** Run some code once earlier jobs have ended. Resolves to whether it raised nothing. */
export function run(job: Job): Promise<boolean> {
  if (current) job.status("Waiting for another cell to finish or be stopped");
  const result = turn.then(() => {
    current = job;
    clearTimeout(idle);
    return perform(job).finally(() => {
      current = undefined;
      idle = setTimeout(release, IDLE_MS);
    });
  });
  turn = result.catch(() => {});
  return unlessStopped(result, job.signal);
}
