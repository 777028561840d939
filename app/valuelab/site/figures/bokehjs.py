"""The part of BokehJS that a site's figures use, cut from the bundles in Python's own Bokeh, so their versions agree.

A bundle is a loader, a table of numbered modules, and their names. Our Panel widgets are all drawn by Bokeh's, so
none of Panel's JavaScript is needed.
"""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from importlib import metadata
from pathlib import Path

from valuelab.assets import Asset, Files, gzip_cached
from valuelab.cache import cached_bytes, digest
from valuelab.errors import BuildError
from valuelab.resources import STATIC

# Modules that every plot imports, with the models that alone call on them. Without those, they are left empty.
OPTIONAL = {
    "core/util/projections": r"Mercator|GMap|Tile|Geo",
    "core/util/templating": r"Tool$|Datetime|Printf|Timedelta|Template|Ref$",
    "styles/icons.css": r"Tool$|Icon$|Menu",
}
UNUSED = ("embed/server", "embed/notebook", "protocol")  # a static page talks to no server or kernel
EMPTY = 'function(require,module,exports,__esModule){__esModule();exports.default=""}'
REGISTRY = "models/main"  # the module that imports and registers every model

_BUNDLE = re.compile(r"(?s)(.*?\n\()[\[{]\n(.*)\n[\]}], \d+, (\{.*\}), \{\}\);\}\);\s*")
_MODULE = re.compile(r"(?m)^(?:(\d+): )?(?=function _\()")


def _bundles() -> list[str]:
    # Importing Bokeh is slow.
    folder = Path(str(metadata.distribution("bokeh").locate_file("bokeh/server/static/js")))
    return [(folder / f"{part}.min.js").read_text(encoding="utf-8") for part in ("bokeh", "bokeh-widgets")]


def _taken_apart(bundles: list[str]) -> tuple[str, dict[int, str], dict[str, int]]:
    """The loader, each module's code by its number, and the numbers by name."""
    parts = [found.groups() for found in map(_BUNDLE.fullmatch, bundles) if found]
    modules, numbers = dict[int, str](), dict[str, int]()
    for _, table, names in parts:
        pieces = _MODULE.split(table)
        for place, (number, code) in enumerate(zip(pieces[1::2], pieces[2::2], strict=True)):
            modules[int(number or place)] = code.rstrip(",\n")
        numbers |= {name.removesuffix("/index"): number for name, number in json.loads(names).items()}
    if len(parts) < len(bundles) or not {REGISTRY, *OPTIONAL, *UNUSED} <= numbers.keys():
        raise BuildError(f"This version of BokehJS isn't laid out as {Path(__file__).name} expects.")
    return parts[0][0], modules, numbers


def _uses(code: str, argument: int, pattern: str) -> list[str]:
    """What a module does with one of its arguments, `require, module, exports`, whatever their minified names."""
    name = code[code.index("(") + 1 : code.index(")")].split(",")[argument]
    return re.findall(rf"(?<![\w$.]){re.escape(name)}{pattern}", code)


def script(models: Collection[str], required: Collection[str]) -> str:
    """BokehJS with these models and modules, and all that they import."""
    bundles = _bundles()
    loader, modules, numbers = _taken_apart(bundles)
    if gone := sorted(set(required) - numbers.keys()):
        raise BuildError(f"The page's script needs {', '.join(gone)}, which this version of BokehJS lacks.")
    homes = [
        (number, model)
        for name, number in numbers.items()
        if name.startswith(("models/", "document/"))
        for model in sorted(set(_uses(modules[number], 2, r"\.(\w+)=")).intersection(models))
    ]
    # A view's own JavaScript may ask for anything.
    if {model for _, model in homes} != set(models) or any(each.startswith("CustomJS") for each in models):
        return "\n;".join(bundles)
    listed = ",".join(f"require({number}).{model}" for number, model in homes)
    modules[numbers[REGISTRY]] = (
        f"function(require){{require({numbers['base']}).register_models([{listed}],true)}}"
    )
    idle = [
        name for name, callers in OPTIONAL.items() if not any(re.search(callers, each) for each in models)
    ]
    modules |= {numbers[name]: EMPTY for name in (*idle, *UNUSED)}

    kept, waiting = set[int](), {numbers[name] for name in ("main", *required)}
    while waiting:
        kept.add(number := waiting.pop())
        waiting |= set(map(int, _uses(modules[number], 0, r"\((\d+)\)"))) & modules.keys() - kept
    table = ",\n".join(f"{number}:{modules[number]}" for number in sorted(kept))
    names = {name: numbers[name] for name in sorted(required)}
    return f"{loader}{{\n{table}\n}}, {numbers['main']}, {json.dumps(names)}, {{}});}});\n"


def required_modules() -> list[str]:
    """Those that the page's own scripts name."""
    scripts = (path.read_text(encoding="utf-8") for path in (STATIC / "features").glob("*/*.ts"))
    return sorted({name for text in scripts for name in re.findall(r'Bokeh\.require\("([^"]+)"\)', text)})


def add_bokeh(files: Files, models: Collection[str]) -> Asset:
    required = required_modules()
    key = digest(Path(__file__).read_bytes(), json.dumps([sorted(models), required]))
    packed = cached_bytes("bokehjs", key, lambda: gzip_cached(script(models, required).encode()))
    return files.payload("bokeh", packed)
