"""How soon a slider on w→2w is answered, and Python is live: our page beside stock `panel convert`."""

from __future__ import annotations

import tempfile
from statistics import median

from playwright.sync_api import Error

from benchmarks.harness import Host, chromium, our_site, rounds_wanted
from benchmarks.stock_site import stock_site

MEGABITS, LATENCY, PATIENCE = 20, 0.04, 60

# Both pages are treated alike. The discount slider is moved to 0.6 as soon as there is one that will keep the move:
# ours has a plain one until Panel's arrives, and the stock page throws away its first set of widgets. The move is
# answered when the factor reads 1.020, and drawn when the plots show it too, each counted at the next display frame.
# On the stock page only Python can answer. On ours, Python is live when it has drawn that state itself.
ANSWERED = """async () => {
  const deep = (root) =>
    [...root.querySelectorAll("*")].flatMap((e) => [e, ...(e.shadowRoot ? deep(e.shadowRoot) : [])]);
  const factor = () => document.querySelector("[data-slot=factor]") ?? deep(document).find((e) => e.dataset?.slot);
  const until = async (done) => {
    while (!done()) {
      if (performance.now() > PATIENCE) throw new Error(`${location} never answered: ${document.body.innerText}`);
      await new Promise((resume) => setTimeout(resume, 10));
    }
    await new Promise(requestAnimationFrame);
    return performance.now() / 1000;
  };
  const plain = () => document.querySelector('[data-mount="control:gamma"] input');
  const live = () => (window.valuelab ? document.querySelector("[data-mounted]") && Bokeh.documents[0] : window.jsdoc);
  await until(() => plain() || live());
  if (live()) [...live().all_models].find((model) => model.type === "Slider" && model.step === 0.01).value = 0.6;
  else Object.assign(plain(), { value: 0.6 }).dispatchEvent(new Event("input", { bubbles: true }));
  const answered = await until(() => factor()?.textContent === "1.020");
  if (!window.valuelab) return [answered, answered, answered];
  const drawn = await until(live);
  await valuelab.figure("w2w").ready;
  return [answered, drawn, performance.now() / 1000];
}""".replace("PATIENCE", str(1000 * PATIENCE))
FIRST_FIGURE = (
    "valuelab.figure(document.querySelector('[data-figure]').id).ready.then(() => performance.now() / 1000)"
)
PAINTED = "performance.getEntriesByName('first-contentful-paint')[0].startTime / 1000"
TIMES = ("first move answered, s", "first move drawn, s", "Python live, s")
MEASURES = (*TIMES, "transferred, MB", *(f"repeat: {each}" for each in TIMES))


def visits(host: Host, path: str) -> list[float]:
    """The MEASURES, for a first visit and for one after the browser is restarted."""
    results = []
    with tempfile.TemporaryDirectory() as profile:
        for _ in range(2):
            with chromium(profile) as page:
                host.sent = 0
                page.goto(host.url + path, wait_until="commit")
                results += page.evaluate(ANSWERED)
                page.wait_for_timeout(2000)  # whatever is still on its way counts too
                results.append(host.sent / 1e6)
    return results[: len(MEASURES)]


def stock_visits(host: Host) -> list[float]:
    """Now and then the stock page never answers. That round is reported and run again, which favours it."""
    try:
        return visits(host, "stock_w2w.html")
    except Error as error:
        print(f"Trying again: {str(error).splitlines()[0]}")
        return visits(host, "stock_w2w.html")


def onward(host: Host) -> None:
    """From following the link to the next chapter until its text is painted, and until its first figure is live."""
    times = []
    with chromium() as page:
        page.goto(host.url + "approximation.html")
        page.evaluate(FIRST_FIGURE)
        while (link := page.locator("a[rel=next]")).count():
            link.hover()
            page.wait_for_timeout(200)
            with page.expect_navigation():
                link.click()
            times.append((page.evaluate(FIRST_FIGURE), page.evaluate(PAINTED)))
    live, text = (", ".join(f"{seconds:.2f}" for seconds in each) for each in zip(*times, strict=True))
    print(f"each next chapter, s: text {text}; first figure live {live}")


def main() -> None:
    ours, stock = Host(our_site(), MEGABITS, LATENCY), Host(stock_site(), MEGABITS, LATENCY)
    rounds = [(visits(ours, "embed/w2w.html"), stock_visits(stock)) for _ in range(rounds_wanted(5))]
    for index, what in enumerate(MEASURES):
        mine, theirs = ([pair[side][index] for pair in rounds] for side in (0, 1))
        ratios = sorted(b / a for a, b in zip(mine, theirs, strict=True))
        print(
            f"{what:30} ours {median(mine):5.2f}  stock {median(theirs):5.2f}  "
            f"ratio {median(ratios):.1f} (from {ratios[0]:.1f} to {ratios[-1]:.1f})"
        )
    onward(ours)
