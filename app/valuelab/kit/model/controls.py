"""What a model's parameters declare, in the form that widgets, URLs and the catalogue share."""

from __future__ import annotations

import numbers
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import param

Value: TypeAlias = bool | int | float | str


@dataclass(frozen=True)
class Control:
    """One entry of a figure's `controls` in figures.json."""

    name: str
    kind: Literal["number", "integer", "boolean", "choice"]
    default: Value
    label: str
    doc: str
    min: float | None = None
    max: float | None = None
    step: float | None = None
    options: tuple[Value, ...] | None = None
    option_labels: tuple[str, ...] | None = None

    @classmethod
    def of(cls, parameter: Any) -> Control:
        """Read a param declaration."""
        name: str = parameter.name
        shared = (parameter.default, parameter.label, parameter.doc or "")
        if isinstance(parameter, param.Boolean):
            return cls(name, "boolean", *shared)
        if isinstance(parameter, param.Selector):
            labels, options = zip(*parameter.get_range().items(), strict=True)
            return cls(name, "choice", *shared, options=options, option_labels=labels)
        if isinstance(parameter, param.Number) and parameter.bounds and None not in parameter.bounds:
            low, high = parameter.bounds
            if isinstance(parameter, param.Integer):
                return cls(name, "integer", *shared, low, high, parameter.step or 1)
            if parameter.step:
                return cls(name, "number", *shared, low, high, parameter.step)
        raise TypeError(
            f"{name} must be a Boolean, a Selector, an Integer with bounds, "
            "or a Number with bounds and a step."
        )

    def check(self, value: Any) -> Value:
        """Return the value as this control holds it, or raise a ValueError that names it."""
        if self.kind == "boolean":
            if isinstance(value, bool | np.bool):
                return bool(value)
            wanted = "true or false"
        elif self.options is not None:
            if value in self.options:
                return self.options[self.options.index(value)]
            wanted = f"one of {', '.join(map(str, self.options))}"
        else:
            assert self.min is not None and self.max is not None
            whole = self.kind == "integer"
            numeric = isinstance(value, numbers.Real) and not isinstance(value, bool)
            if numeric and self.min <= value <= self.max and not (whole and value % 1):
                return int(value) if whole else float(value)
            wanted = f"a {'whole ' if whole else ''}number from {self.min:g} to {self.max:g}"
        raise ValueError(f"{self.name} must be {wanted}, not {value!r}.")

    @property
    def digits(self) -> int:
        """How many decimals one step needs."""
        return len(f"{self.step or 1:.10f}".rstrip("0").partition(".")[2])

    @property
    def extremes(self) -> tuple[Value, ...]:
        """Every option, or both bounds."""
        if self.min is None or self.max is None:
            return self.options or (False, True)
        return self.check(self.min), self.check(self.max)

    def nearest(self, position: float) -> float:
        """The step nearest to any number, within the bounds."""
        assert self.min is not None and self.max is not None and self.step is not None
        stepped = self.min + round((position - self.min) / self.step) * self.step
        return round(min(max(stepped, self.min), self.max), self.digits)
