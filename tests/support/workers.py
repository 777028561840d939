"""Scripts that stand between a page and its shared worker. Each is run before the page's own."""

# Starting Python takes seconds, so a test that has no use for it says that it is loading, for ever.
ABSENT = """window.SharedWorker = class {
  constructor() {
    const { port1, port2 } = new MessageChannel();
    port2.onmessage = () => port2.postMessage({ kind: "status", status: { phase: "loading", loaded: 1, total: 2 } });
    this.port = port1;
  }
}"""

# To this page, a Python that is already running seems to be loading, until `releasePython()`.
HELD = """window.SharedWorker = class extends SharedWorker {
  constructor(...given) {
    super(...given);
    const post = this.port.postMessage.bind(this.port), kept = [];
    this.port.postMessage = (sent) => (!window.released && sent.kind === "run" ? kept.push(sent) : post(sent));
    this.port.addEventListener("message", ({ data }) => {
      if (!window.released && data.kind === "status") data.status = { phase: "loading", loaded: 1, total: 2 };
    });
    window.releasePython = () => {
      window.released = true;
      for (const message of [{ kind: "ping" }, ...kept.splice(0)]) post(message);
    };
  }
}"""

# The page starts a worker of its own, which Playwright can reach, as it can't a shared one.
UNSHARED = "delete window.SharedWorker"
