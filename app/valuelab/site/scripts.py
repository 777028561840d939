"""The pages' script, and the features that it fetches on demand."""

from __future__ import annotations

from valuelab import toolchain
from valuelab.assets import Asset, Files, gzip_cached
from valuelab.resources import STATIC


def add_script(files: Files) -> str:
    return files.asset("valuelab.js", toolchain.bundle(STATIC / "features" / "page" / "main.ts").encode())


def add_features(files: Files) -> dict[str, Asset]:
    """Each static/features/NAME/feature.ts, as a script that leaves its exports in `valuelabFeatures.NAME`."""
    features = {}
    for entry in sorted((STATIC / "features").glob("*/feature.ts")):
        name = entry.parent.name
        script = toolchain.bundle(entry, globalName=f"valuelabFeatures.{name}", loader={".css": "text"})
        features[name] = files.payload(name, gzip_cached(script.encode()))
    return features
