"""The Jinja templates in static/features, named by their feature and file."""

from __future__ import annotations

from typing import Any

import jinja2

from valuelab.resources import STATIC

_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(STATIC / "features"),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
)


def render(template: str, /, **values: Any) -> str:
    return _environment.get_template(template).render(values)
