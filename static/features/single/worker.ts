/** Starting a carried worker, which asks the page for each file that it would have downloaded. */

import { reasonOf } from "../../runtime/protocol";
import type { SingleFileHost } from "../../runtime/singleFileHost";

/** Runs in the worker, before its own script. It travels as text, so it may use nothing from outside itself. */
function prelude(): void {
  const line = new Promise<MessagePort>((resolve) => {
    const first = (event: MessageEvent) => {
      event.stopImmediatePropagation();
      resolve(event.ports[0] as MessagePort);
    };
    addEventListener("message", first, { once: true });
  });
  const read: SingleFileHost["read"] = async (name) => {
    const { port1, port2 } = new MessageChannel();
    (await line).postMessage(name, [port2]);
    const { data } = await new Promise<MessageEvent>((resolve) => {
      port1.onmessage = resolve;
    });
    port1.close();
    if (typeof data === "string") throw new Error(data);
    return data;
  };
  Object.assign(globalThis, { valuelabSingleFile: { read } });
}

const addresses = new Map<string, string>();

export function startCarried(name: string, bytesOf: (name: string) => Uint8Array<ArrayBuffer>): Worker {
  const source = () =>
    new Blob([`(${prelude})();`, bytesOf(name)], { type: "text/javascript;charset=utf-8" });
  const address = addresses.get(name) ?? URL.createObjectURL(source());
  addresses.set(name, address);
  const worker = new Worker(address); // a classic one: Chromium refuses a module's blob on file://
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data, ports: [reply] }) => {
    try {
      const { buffer } = bytesOf(data);
      reply?.postMessage(buffer, [buffer]);
    } catch (error) {
      reply?.postMessage(reasonOf(error));
    }
  };
  worker.postMessage(null, [port2]);
  return worker;
}
