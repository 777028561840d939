"""The blanks in a form, refused in the form's own words before the specification is checked."""

from __future__ import annotations

from typing import Any

from valuelab.regime.errors import DataError
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import TESTS, Spec


def check_finished(model: dict[str, Any]) -> None:
    spec = model["spec"]
    if model["fault"]:
        raise DataError(model["fault"], ("id",))
    if model["order"] and not model["order"]["sure"]:
        raise DataError(
            "The table doesn't show which came first. Move them, or confirm them.", ("stage_order",)
        )
    if "outcome" not in spec and not any("reward" in stage for stage in spec["stages"]):
        raise DataError("Choose the column that measures how things went.", ("outcome",))
    if "goal" not in spec:
        raise DataError("Say which outcomes are good. The table can't show that.", ("goal",))
    for k, stage in enumerate(spec["stages"]):
        _check_stage(stage, k)
    if unplaced := [quoted(role["name"]) for role in model["roles"] if role.get("when") == ""]:
        it = "it" if len(unplaced) == 1 else "them"
        raise DataError(f"Say when {some(unplaced)} became known, or leave {it} out.", ("measured",))


def _check_stage(stage: Spec, k: int) -> None:
    def refuse(field: str, reason: str) -> DataError:
        return DataError(reason, ("stages", k, field))

    if "treatment" not in stage:
        raise refuse("treatment", "Choose the column that holds the arm given.")
    if (propensity := stage.get("propensity")) == {}:
        raise refuse("propensity", "Choose the column that holds the chance of the arm received.")
    if isinstance(chances := (propensity or {}).get("known"), dict) and not (
        chances and all(isinstance(p, int | float) and 0 < p <= 1 for p in chances.values())
    ):
        raise refuse("propensity", "Give each arm a chance above 0 and at most 1.")
    *conditions, last = stage.get("rule", [{"give": ""}])
    for number, clause in enumerate(conditions, 1):
        test = next(test for test in TESTS if test in clause)
        if "column" not in clause or "give" not in clause or clause[test] == "":
            raise refuse("rule", f"Condition {number} needs a column, a value and an arm to give.")
        if test != "equals" and isinstance(clause[test], str):
            raise refuse("rule", f"Condition {number} needs a number, and has {quoted(clause[test])}.")
    if "give" not in last:
        raise refuse("rule", f"Choose the arm to give everyone{' else' * bool(conditions)}.")
