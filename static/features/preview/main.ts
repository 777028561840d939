/** `valuelab serve` adds this to the pages that it sends. It reloads after a build, or shows why one failed. */

const { build, news, early } = document.currentScript?.dataset ?? {};

const notice = Object.assign(document.createElement("pre"), { role: "status", id: "valuelab-preview" });
notice.style.cssText = `position: fixed; z-index: 2000; inset: auto auto 12px 12px; max-width: calc(100vw - 24px);
  max-height: 50vh; box-sizing: border-box; margin: 0; padding: 10px 14px; overflow: auto; border-radius: 7px;
  background: #1e2227; color: #fff; font: 14px / 1.5 ui-monospace, monospace; white-space: pre-wrap`;

async function follow(): Promise<void> {
  try {
    const latest: { build: string; error: string; stage: string } = await (await fetch(news ?? "")).json();
    if (latest.build !== build || (early !== undefined && !latest.stage)) return location.reload();
    const failed = latest.error && `The build failed.\n\n${latest.error}`;
    const words = latest.stage === "drafting" || early !== undefined ? "Building…" : failed;
    if (notice.textContent !== words) notice.textContent = words;
    if (!words) notice.remove();
    else if (!notice.isConnected) document.body.append(notice);
  } catch {
    notice.remove(); // the server has stopped, and may start again
  }
  setTimeout(follow, document.hidden ? 1000 : 100);
}

void follow();

export {};
