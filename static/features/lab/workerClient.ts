/** The page's line to its worker, which holds nothing that the page can't send again. */

import { settings } from "../page/site";
import { startWorker } from "../page/workers";
import type { Answers, Fix, FromWorker, Path, Progress, Request } from "./protocol";

export class Cancelled extends Error {}

/** Python's reason for refusing, with the field at fault and any ready answers. */
export class Refusal extends Error {
  constructor(
    reason: string,
    readonly field: Path,
    readonly fixes: Fix[],
  ) {
    super(reason);
  }
}

interface Waiting {
  resolve(answer: never): void;
  reject(error: Error): void;
}

export class WorkerClient {
  /** Whichever source the worker has read. A new worker has read none. */
  holds?: object;
  #worker?: Worker;
  #waiting?: Waiting;

  constructor(private progress: (progress: Progress) => void) {}

  /** Start Python, unless it is started. */
  open(): Worker {
    if (this.#worker) return this.#worker;
    const script = settings<{ worker: string }>("lab").worker;
    const worker = startWorker(script);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.#worker === worker && this.#hear(data);
    worker.onerror = () => this.#worker === worker && this.#end(new Error(`Couldn’t start ${script}.`));
    this.#worker = worker;
    return worker;
  }

  /** Ask one thing at a time. */
  ask<R extends Request>(request: R, contents?: ArrayBuffer): Promise<Answers[R["kind"]]> {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
      this.open().postMessage({ request, contents });
    });
  }

  /** Stop whatever is being worked on. Python can't be interrupted, so another takes its place. */
  cancel(): void {
    if (!this.#waiting) return;
    this.#end(new Cancelled());
    this.open();
  }

  #end(why: Error): void {
    this.#worker?.terminate();
    this.#waiting?.reject(why);
    this.#worker = this.#waiting = this.holds = undefined;
  }

  #hear(message: FromWorker): void {
    const waiting = this.#waiting;
    if (message.kind === "failed") this.#end(new Error(message.reason));
    else if (message.kind === "progress") waiting && this.progress(message);
    else {
      this.#waiting = undefined;
      if (message.kind === "refused")
        waiting?.reject(new Refusal(message.reason, message.field, message.fixes));
      else waiting?.resolve(message.answer as never);
    }
  }
}
