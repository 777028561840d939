import assert from "node:assert/strict";
import { beforeEach, test } from "node:test";
import "./browser";
import { connection as first } from "../../static/features/page/connection";
import type { Answer, FromWorker, Job, Status, ToWorker } from "../../static/runtime/protocol";
import { pass } from "./browser";

let started: Fake[];
let connection: typeof first;
let answers: Answer[];

/** A worker that says nothing until it is given a status, and then answers every ping with that. */
class Fake {
  onmessage?: (event: { data: FromWorker }) => void;
  onerror?: () => void;
  status?: Status;
  jobs: Job[] = [];
  ended = false;

  postMessage(message: ToWorker) {
    if (message.kind === "run") this.jobs.push(message.job);
    const { status } = this;
    if (status) queueMicrotask(() => this.say({ kind: "status", status }));
  }

  say(data: FromWorker) {
    this.onmessage?.({ data });
  }

  become(status: Status) {
    this.status = status;
    this.say({ kind: "status", status });
    return this;
  }
}

class Own extends Fake {
  constructor() {
    super();
    started.push(this);
  }

  terminate() {
    this.ended = true;
  }
}

class Port extends Fake {
  close() {
    this.ended = true;
  }
}

class Shared {
  port = new Port();

  constructor() {
    started.push(this.port);
  }
}

const latest = () => started.at(-1) as Fake;
const kinds = () => started.map((each) => (each instanceof Own ? "own" : "shared"));
const LIVE: Status = { phase: "live" };

function ask(id: number) {
  const job = { id, figure: "w2w", state: { gamma: id / 10 }, needs: { archives: [], traces: {} } };
  connection.run(job, (answer) => answers.push(answer));
  return job;
}

function finish(id: number) {
  latest().say({ kind: "frame", figure: "w2w", id, frame: "{}", final: true });
}

beforeEach(async () => {
  dispatchEvent(new Event("pagehide")); // which ends the last test's connection
  await pass(3);
  Object.assign(globalThis, { SharedWorker: Shared, Worker: Own, fetch: async () => new Response() });
  [started, answers] = [[], []];
  connection = new (first.constructor as new () => typeof first)();
});

test("where sharing is refused, the page has a worker of its own at once", () => {
  Object.assign(globalThis, { SharedWorker: undefined });
  const job = ask(1);
  assert.deepEqual([kinds(), latest().jobs], [["own"], [job]]);
});

test("a silent shared worker gives way to the page's own, and that one's silence to a message", async () => {
  const job = ask(1);
  await pass(5);
  assert.deepEqual(kinds(), ["shared"]);
  await pass(1);
  assert.deepEqual([kinds(), latest().jobs, started[0]?.ended], [["shared", "own"], [job], true]);
  await pass(15);
  assert.equal(connection.status.phase, "loading");
  await pass(1);
  assert.deepEqual(connection.status, { phase: "failed", reason: "Couldn’t start worker.1.js." });

  await connection.retry();
  assert.deepEqual([kinds(), latest().jobs], [["shared", "own", "shared"], [job]]);
});

test("a worker's script that fails is reported without waiting", () => {
  Object.assign(globalThis, { SharedWorker: undefined });
  ask(1);
  latest().onerror?.();
  assert.equal(connection.status.phase, "failed");
});

test("a failure waits for Retry, which asks for the newest state alone", async () => {
  ask(1);
  latest().become({ phase: "failed", reason: "Couldn’t load wasm." });
  const job = ask(2);
  await pass(60);
  assert.equal(started.length, 1);
  await connection.retry();
  assert.deepEqual([started.length, latest().jobs], [2, [job]]);
});

test("a long run that answers its pings is left alone, and so is an idle worker", async () => {
  ask(1);
  latest().become(LIVE);
  await pass(60);
  finish(1);
  latest().status = undefined;
  await pass(10);
  assert.deepEqual([started.length, answers.length], [1, 1]);
});

for (const [phase, patience] of [
  ["live", 5],
  ["starting", 30],
] as const) {
  test(`a worker that hangs when ${phase} is replaced after ${patience} seconds, with the state kept`, async () => {
    const job = ask(1);
    latest().say({ kind: "status", status: { phase } });
    await pass(patience);
    assert.equal(started.length, 1);
    await pass(1);
    assert.deepEqual([started.length, started[0]?.ended, latest().jobs], [2, true, [job]]);
  });
}

test("Python is restarted three times for one state, and any number of times in a lecture", () => {
  for (const id of [1, 2, 3, 4, 5]) {
    ask(id);
    latest().say({ kind: "died" });
    finish(id);
  }
  ask(6);
  for (const _ of [1, 2, 3]) latest().say({ kind: "died" });
  assert.equal(connection.status.phase, "loading");
  latest().say({ kind: "died" });
  assert.match((connection.status as { reason: string }).reason, /keeps stopping/);
});

test("a worker that has been replaced is no longer heard", () => {
  ask(1);
  const old = latest();
  old.say({ kind: "died" });
  old.say({ kind: "frame", figure: "w2w", id: 1, frame: "{}", final: true });
  assert.deepEqual(answers, []);
});
