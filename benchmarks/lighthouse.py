"""Lighthouse's scores for the heaviest chapter, as a phone and as a desktop. npm fetches it on first use."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from statistics import median
from typing import Any

from benchmarks.harness import Host, our_site, rounds_wanted

LIGHTHOUSE = "lighthouse@12.8.2"  # the last that runs on Node.js 20
ROUNDS = rounds_wanted(3)
CATEGORIES = ("performance", "accessibility", "best-practices", "seo")
METRICS = {
    "first-contentful-paint": "first paint {:.0f} ms",
    "largest-contentful-paint": "largest paint {:.0f} ms",
    "total-blocking-time": "blocked {:.0f} ms",
    "cumulative-layout-shift": "layout shift {:.3f}",
}


def audit(url: str, *options: str) -> Any:
    browser = os.environ.get("VALUELAB_BROWSER") or shutil.which("chromium") or ""
    command = [shutil.which("npx") or "npx", "--yes", "--ignore-scripts", LIGHTHOUSE, url, *options]
    command += ["--output=json", "--quiet", "--no-enable-error-reporting"]
    command.append("--chrome-flags=--headless --no-sandbox --disable-gpu")
    done = subprocess.run(
        command, capture_output=True, check=False, env={**os.environ, "CHROME_PATH": browser}
    )
    if done.returncode:
        sys.exit(f"Lighthouse failed:\n{done.stderr.decode(errors='replace')}")
    return json.loads(done.stdout)


def main() -> None:
    files = our_site()
    chapters = [
        name for name in files if name.endswith(".html") and b'class="eyebrow">Chapter' in files[name]
    ]
    chapter = max(chapters, key=lambda name: len(files[name]))
    host = Host(files)
    print(f"{chapter}, {len(files[chapter]) / 1e3:.0f} kB of HTML; {LIGHTHOUSE}; the median of {ROUNDS}")
    for device, options in (("phone", ()), ("desktop", ("--preset=desktop",))):
        reports = [audit(host.url + chapter, *options) for _ in range(ROUNDS)]
        scores = {name: median(100 * r["categories"][name]["score"] for r in reports) for name in CATEGORIES}
        metrics = {name: median(r["audits"][name]["numericValue"] for r in reports) for name in METRICS}
        print(f"{device:8}", "  ".join(f"{name} {score:.0f}" for name, score in scores.items()))
        print(" " * 8, "  ".join(METRICS[name].format(value) for name, value in metrics.items()))
    host.shutdown()
