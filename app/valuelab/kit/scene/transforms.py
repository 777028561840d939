"""The CSS transforms that a diagram may use, as SVG's own."""

from __future__ import annotations

import math
import re

ONE_AXIS = {
    "translateX": "translate({} 0)",
    "translateY": "translate(0 {})",
    "scaleX": "scale({} 1)",
    "scaleY": "scale(1 {})",
}


def svg_transform(css: str, value: float) -> str:
    """A CSS transform as an SVG one, where --value has this value. It may hold products, in px and deg."""
    try:
        plain = re.sub(r"(?<=\d)(px|deg)", "", css.replace("var(--value)", repr(value)))
        plain = re.sub(r"calc\(([^()]*)\)", lambda m: repr(math.prod(map(float, m[1].split("*")))), plain)
        if re.sub(r"(translate[XY]?|scale[XY]?|rotate)\([^()]*\)", "", plain).strip():
            raise ValueError
        return " ".join(
            ONE_AXIS.get(name, name + "({})").format(
                " ".join(f"{float(each):z.5g}" for each in numbers.split(","))
            )
            for name, numbers in re.findall(r"(\w+)\(([^()]*)\)", plain)
        )
    except ValueError:
        raise ValueError(f"the transform {css!r}") from None
