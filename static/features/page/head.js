{
  const page = document.documentElement.dataset;
  page.scripted = "";
  const query = globalThis.valuelabSingleFile?.query ?? location.search;
  if (query) page.linked = "";
  let theme = new URLSearchParams(query).get("theme");
  try { theme ??= page.theme ?? localStorage.getItem("valuelab.theme"); } catch {}
  if (["light", "dark", "projector"].includes(theme)) page.theme = theme;
  if (!location.hash && performance.getEntriesByType("navigation")[0]?.type === "navigate") page.opening = "";
  const { early } = document.currentScript.dataset;
  if (early && parent === window && !globalThis.valuelabSingleFile && location.protocol !== "file:") {
    globalThis.valuelabEarly = new Map(early.split(" ").map((path) => {
      const request = Object.assign(new XMLHttpRequest(), { responseType: "arraybuffer" });
      request.open("GET", path);
      request.send();
      return [new URL(path, location.href).href, request];
    }));
  }
  const mark = (name, on) => ({ target }) => target.closest?.(".vl-standin") && target.toggleAttribute(name, on);
  addEventListener("input", mark("data-touched", true)); // standIns.ts reads these marks
  addEventListener("pointerdown", mark("data-pressed", true));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, mark("data-pressed", false));
  addEventListener("pagereveal", (event) => event.viewTransition?.ready.catch(() => {})); // it may be abandoned
  addEventListener("click", (event) => {
    if (!event.target.closest?.(".vl-unloaded a")) return;
    event.preventDefault(); // the cache may hold a damaged copy of the page's script, so replace that first
    fetch(document.querySelector("script[defer]").src, { cache: "reload", signal: AbortSignal.timeout(5000) })
      .then((reply) => reply.blob()).catch(() => {}).then(() => location.reload());
  });
}
