"""The bootstrap benchmark's 200 refits in the lab's own worker, beside its native statsmodels loop.

Both sides are timed by the clock on the wall, so run it on a quiet machine. The first round is the first
time that the worker runs this code, and counts like the others.
"""

from __future__ import annotations

import inspect
import json
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from benchmarks import bootstrap
from benchmarks.harness import Host, chromium, read_folder
from valuelab.site.build import build

ROUNDS = 5

# The worker keeps its Python to itself, so the copy that is served here begins by catching hold of it.
CATCH = b"""{
  let start;
  Object.defineProperty(globalThis, "startPyodide", {
    set: (given) => { start = given; },
    get: () => (...files) => (globalThis.python = start(...files)),
  });
}"""
RUN = "async (code) => (await python).runPython(code)"

SET_UP = f"""
from __future__ import annotations
import json, time
import numpy as np
from valuelab_sims.regimes import bootstrap as regime_bootstrap
from valuelab_sims.regimes.fit import Stage
PATIENTS, REFITS = {bootstrap.PATIENTS}, {bootstrap.REFITS}
{inspect.getsource(bootstrap.trial)}
{inspect.getsource(bootstrap.ours)}
columns = trial()
"""
TIMED = """
began = time.perf_counter()
coefficients = ours(columns)
json.dumps([time.perf_counter() - began, coefficients.tolist()])
"""


def lab_site() -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as out:
        build(Path(out), only=["lab"])
        files = read_folder(Path(out))
    (worker,) = (name for name in files if name.startswith("assets/lab-worker."))
    return files | {worker: CATCH + files[worker]}


def main() -> None:
    import statsmodels.formula.api  # noqa: F401 (imported outside the timings)
    from threadpoolctl import threadpool_limits

    host, columns = Host(lab_site()), bootstrap.trial()
    browser, native = [], []
    with chromium() as page, threadpool_limits(1):
        page.goto(host.url + "lab.html")
        page.click("[data-sample]")
        page.wait_for_selector("#preview table", timeout=120_000)
        (worker,) = page.workers
        worker.evaluate(RUN, SET_UP)
        for _ in range(ROUNDS):
            seconds, coefficients = json.loads(worker.evaluate(RUN, TIMED))
            browser.append(seconds)
            began = perf_counter()
            expected = bootstrap.formula_loop(columns)
            native.append(perf_counter() - began)
            np.testing.assert_allclose(coefficients, expected, rtol=0, atol=1e-9)
    print(
        f"{bootstrap.REFITS} refits of two stages at n = {bootstrap.PATIENTS:,}; medians of {ROUNDS} rounds"
    )
    print(f"  valuelab in the browser {median(browser):8.4f} s")
    print(f"  statsmodels, natively   {median(native):8.4f} s")
    ratios = np.divide(native, browser)
    print(
        f"  {np.median(ratios):.0f}× faster (from {ratios.min():.0f}× to {ratios.max():.0f}×); the goal is 15×"
    )


if __name__ == "__main__":
    main()
