"""The one kind of refusal."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

Path = tuple[str | int, ...]  # into a specification: ("stages", 0, "main") is the first stage's main terms


@dataclass(frozen=True)
class Fix:
    """One answer to a refusal: set the specification's field at `path` to `value`."""

    label: str  # short enough for a button
    path: Path
    value: Any

    def applied(self, spec: Mapping[str, Any]) -> dict[str, Any]:
        """A copy of the specification, with the change made."""
        part: Any = (changed := copy.deepcopy(dict(spec)))
        for key in self.path[:-1]:
            part = part[key]
        part[self.path[-1]] = self.value
        return changed


class DataError(ValueError):
    """A file, table or specification can't be used.

    `reason` names the row or column, and the cure, in words that suit a form. `field` is the part of the
    specification at fault, if one is, and `fixes` are ready answers. The message adds both to the reason.
    """

    def __init__(self, reason: str, field: Path = (), fixes: Sequence[Fix] = ()) -> None:
        self.reason, self.field, self.fixes = reason, field, list(fixes)
        changes = [f"{_named(fix.path)} to {json.dumps(fix.value, ensure_ascii=False)}" for fix in self.fixes]
        if changes:
            reason += f" In the specification, set {', or '.join(changes)}."
        elif field and f'"{field[-1]}"' not in reason:
            reason += f" See {_named(field)} in the specification."
        super().__init__(reason)


@contextmanager
def at_fault(*field: str | int) -> Iterator[None]:
    """Lay any refusal that names no field of the specification at this one's door."""
    try:
        yield
    except DataError as error:
        raise DataError(error.reason, error.field or field, error.fixes) from None


def _named(path: Path) -> str:
    match path:
        case ("stages", int(k), field, *_):
            return f'stage {k + 1}\'s "{field}"'
    return f'"{path[0]}"'


class SheetNeeded(DataError):
    """A workbook has several sheets that could be the table. `sheets` names them."""

    def __init__(self, message: str, sheets: list[str]) -> None:
        super().__init__(message)
        self.sheets = sheets
