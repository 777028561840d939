"""Run every benchmark, or those named."""

import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

PARTS = ("__main__", "harness", "peers", "rejax_peer", "states", "stock_site", "stock_w2w")
NAMES = [module.name for module in iter_modules([str(Path(__file__).parent)]) if module.name not in PARTS]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark {name!r}. The benchmarks are {', '.join(NAMES)}.")
    print(f"\n{name}", flush=True)
    import_module(f"benchmarks.{name}").main()
