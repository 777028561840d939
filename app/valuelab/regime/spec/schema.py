"""The specification: checking it, and filling in its defaults. spec.schema.json publishes the same format.

{"outcome": "Y", "goal": "maximize" or "minimize",       # the outcome is added to the stages' rewards
 "stages": [{"treatment": "A1", "main": ["X", "X:Z", "X^2", "spline(Z)"], "tailoring": ["X"],
             "reward": "R1",                             # this and all that follows are optional
             "eligible": "E1",                           # yes or no: was there a decision to make?
             "propensity": {"terms": ["X"]} or {"known": "equal"} or {"known": {"a": 0.7, "b": 0.3}}
                           or {"column": "P1"},          # the chance of the arm received
             "rule": [{"column": "X", "above": -1, "give": "a"}, {"give": "b"}]}],  # or below, equals
 "id": "patient", "stage": "visit",                      # both for a long table; columns are then name_k
 "sheet": "Data",                                        # of a workbook, for the command line
 "categorical": ["site"],                                # numeric codes that are categories
 "measured": {"X2": 2},                                  # the first stage at which a column is known
 "unused": ["notes"],                                    # left out on purpose, so never asked about
 "missing": [-99] or {"score": [-99]},                   # codes that mean blank; [] says there are none
 "success": "Remitted",                                  # the level of a two-level outcome that counts as 1
 "cluster": "site",                                      # patients who aren't independent of each other
 "absent": "finished" or "lost",                         # patients whose records stop early
 "stage_order": ["baseline", "week 4"],                  # a long table's stages, earliest first
 "bend": true,                                           # add the curves and products that the data call for
 "version": 1, "seed": 0, "regressor": "linear" or "trees", "pessimism": 1, "folds": 5, "resamples": 1000}
"""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from valuelab.regime.errors import DataError, Fix, Path

Spec = dict[str, Any]

DEFAULTS = {"version": 1, "seed": 0, "regressor": "linear", "pessimism": 1, "folds": 5, "bend": True}
FIELDS = (
    "outcome",
    "goal",
    "stages",
    "id",
    "stage",
    "sheet",
    "categorical",
    "measured",
    "unused",
    "missing",
    "success",
    "cluster",
    "absent",
    "stage_order",
    "resamples",
    *DEFAULTS,
)
STAGE_FIELDS = ("treatment", "main", "tailoring", "reward", "eligible", "propensity", "rule")
GOALS = {"maximize": 1, "maximise": 1, "minimize": -1, "minimise": -1}
CHOICES = {"regressor": ("linear", "trees"), "absent": ("finished", "lost")}
TESTS = ("above", "below", "equals")
RANGES = {"seed": (0, 2**32 - 1), "folds": (1, 20), "resamples": (0, 10_000)}

MOST_ARMS = 20  # at a stage
MOST_LEVELS = 50  # of a categorical covariate
MOST_COEFFICIENTS = 200  # at a stage
MOST_NUMBERS = (
    20_000_000 if sys.platform == "emscripten" else 100_000_000
)  # patients × coefficients, over all stages


def complete(given: Any) -> Spec:
    """A checked copy with the defaults filled in, but for `resamples`, which depends on the table."""
    spec = _fields(given, "The specification", FIELDS)
    spec |= {field: value for field, value in DEFAULTS.items() if field not in spec}
    if spec["version"] != 1 or spec["version"] is True:
        raise DataError(f"The specification has version {spec['version']!r}, and only version 1 is known.")
    if not isinstance(spec.get("goal"), str) or spec["goal"] not in GOALS:
        fixes = [
            Fix("Higher is better", ("goal",), "maximize"),
            Fix("Lower is better", ("goal",), "minimize"),
        ]
        raise DataError("Say whether a higher or a lower outcome is better.", ("goal",), fixes)
    _check_options(spec)
    _check_table_fields(spec)
    if not isinstance(spec.get("stages"), list | tuple) or not spec["stages"]:
        raise DataError("There are no stages. Add one for each decision.", ("stages",))
    spec["stages"] = [_stage(stage, k) for k, stage in enumerate(spec["stages"])]
    if "outcome" not in spec and not any("reward" in stage for stage in spec["stages"]):
        raise DataError('The analysis needs an "outcome" column, or a reward at some stage.', ("outcome",))
    if len({"rule" in stage for stage in spec["stages"]}) > 1:
        k = next(k for k, stage in enumerate(spec["stages"]) if "rule" not in stage)
        raise DataError("To evaluate a regime of your own, give every stage a rule.", ("stages", k, "rule"))
    return spec


def _check_options(spec: Spec) -> None:
    for field, choices in CHOICES.items():
        if spec.get(field, choices[0]) not in choices:
            raise DataError(f'"{field}" must be "{choices[0]}" or "{choices[1]}".', (field,))
    if not isinstance(spec["bend"], bool):
        raise DataError('"bend" must be true or false.', ("bend",))
    for field, (low, high) in RANGES.items():
        if field in spec:
            spec[field] = _whole(spec[field], f"The {field}", low, high, (field,))
    if 0 < spec.get("resamples", 0) < 40:
        raise DataError(
            "A 95% interval needs at least 40 resamples. Ask for 0 to go without.", ("resamples",)
        )
    if not _within(spec["pessimism"], 0, 100):
        raise DataError("Pessimism must be a number of standard errors from 0 to 100.", ("pessimism",))


def _check_table_fields(spec: Spec) -> None:
    _check_names(spec, ("outcome", "id", "stage", "cluster"), "")
    if not isinstance(spec.get("sheet", ""), str):
        raise DataError('"sheet" must be the name of a sheet, in quotes.', ("sheet",))
    if "stage" in spec and "id" not in spec:
        raise DataError("A long table needs a column for the patient as well as one for the stage.", ("id",))
    for field in ("categorical", "unused"):
        if field in spec:
            spec[field] = _names(spec[field], f'"{field}"', (field,))
    if "success" in spec:
        _values([spec["success"]], '"success" must be one of the outcome\'s two values.', "success")
    if "stage_order" in spec:
        wanted = '"stage_order" must list the stages, earliest first, as in ["baseline", "week 4"].'
        spec["stage_order"] = _values(spec["stage_order"], wanted, "stage_order")
    if "missing" in spec:
        codes = spec["missing"]
        wanted = '"missing" must list the codes that mean blank, as in [-99] or {"score": [-99]}.'
        spec["missing"] = (
            {str(name): _values(each, wanted, "missing") for name, each in codes.items()}
            if isinstance(codes, Mapping)
            else _values(codes, wanted, "missing")
        )
    if "measured" in spec:
        if not isinstance(spec["measured"], Mapping):
            raise DataError(
                '"measured" must give a stage number for each column, as in {"X2": 2}.', ("measured",)
            )
        if unplaced := [repr(name) for name, k in spec["measured"].items() if k is None]:
            raise DataError(
                f"Say when {', '.join(unplaced)} became known: 1 if before the first decision, 2 if before the "
                "second, and so on.",
                ("measured",),
            )
        spec["measured"] = {
            name: _whole(spec["measured"][name], f"The stage of {name!r}", 0, 10**6, ("measured",))
            for name in _names(list(spec["measured"]), '"measured"', ("measured",))
        }


def _stage(given: Any, k: int) -> Spec:
    where, path = f"Stage {k + 1}", ("stages", k)
    stage = _fields(given, where, STAGE_FIELDS)
    if "treatment" not in stage:
        raise DataError(f'{where} needs a "treatment" column.', (*path, "treatment"))
    _check_names(stage, ("treatment", "reward", "eligible"), f"{where}: ", path)
    for field in ("main", "tailoring"):
        stage[field] = _names(stage.get(field, []), f'{where}: "{field}"', (*path, field))
    default = {"terms": list(dict.fromkeys(stage["main"] + stage["tailoring"]))}
    stage["propensity"] = _propensity(stage.get("propensity", default), where, (*path, "propensity"))
    if "rule" in stage:
        stage["rule"] = _rule(stage["rule"], f'{where}: "rule"')
    return stage


def _propensity(given: Any, stage: str, path: Path) -> Spec:
    where = f"{stage}: the propensity"
    propensity = _fields(given, where, ("terms", "known", "column"))
    if len(propensity) != 1:
        raise DataError(f'{where} needs exactly one of "terms", "known" and "column".', path)
    _check_names(propensity, ("column",), f"{where}: ", path)
    if "terms" in propensity:
        return {"terms": _names(propensity["terms"], f'{where}: "terms"', path)}
    known = propensity.get("known", "equal")
    if known == "equal":
        return propensity
    if not isinstance(known, Mapping) or not all(_within(p, 1e-12, 1) for p in known.values()):
        raise DataError(f'{where} must be "equal", or give each arm a chance above 0 and at most 1.', path)
    return {"known": {str(arm): chance for arm, chance in known.items()}}


def _rule(given: Any, where: str) -> list[Spec]:
    if not isinstance(given, list | tuple) or not given:
        raise DataError(
            f'{where} must be a list such as [{{"column": "X", "above": 0, "give": 1}}, {{"give": 0}}].'
        )
    clauses = [_fields(clause, where, ("column", "give", *TESTS)) for clause in given]
    for clause in clauses:
        if clause is clauses[-1]:
            if set(clause) != {"give"}:
                raise DataError(f'{where} must end with a plain {{"give": arm}} for everyone else.')
        elif len(clause) != 3 or not {"column", "give"} < set(clause):
            raise DataError(f'{where}: each clause needs "column", "give", and "above", "below" or "equals".')
        _check_names(clause, ("column",), f"{where}: ")
        for field, value in clause.items():
            may_be_text = field not in ("above", "below")
            if not (_within(value, -1e300, 1e300) or (may_be_text and isinstance(value, str))):
                raise DataError(
                    f'{where}: "{field}" must be a number{" or text" * may_be_text}, not {value!r}.'
                )
    return clauses


def _fields(given: Any, where: str, allowed: Sequence[str]) -> Spec:
    if not isinstance(given, Mapping):
        raise DataError(f"{where} must be an object with fields such as {allowed[0]!r}.")
    for field in given:
        if field not in allowed and field != "$schema":
            close = get_close_matches(str(field).lower(), allowed, 1)
            hint = f"Did you mean {close[0]!r}?" if close else f"The fields are {', '.join(allowed)}."
            raise DataError(f"{where} has an unknown field {field!r}. {hint}")
    return {field: value for field, value in given.items() if value is not None and field != "$schema"}


def _check_names(part: Spec, fields: Sequence[str], where: str, path: Path = ()) -> None:
    for field in fields:
        if field in part and not (isinstance(part[field], str) and part[field].strip()):
            raise DataError(
                f'{where}"{field}" must be the name of a column, not {part[field]!r}.', (*path, field)
            )


def _names(given: Any, where: str, path: Path) -> list[str]:
    if not isinstance(given, list | tuple) or not all(
        isinstance(name, str) and name.strip() for name in given
    ):
        raise DataError(f'{where} must be a list of column names, such as ["age", "sex"].', path)
    if path[0] == "stages" and len(given) > 2 * MOST_COEFFICIENTS:
        raise DataError(
            f"{where} has {len(given):,} terms, and the limit is {MOST_COEFFICIENTS} coefficients a stage.",
            path,
        )
    return list(dict.fromkeys(given))


def _values(given: Any, wanted: str, field: str) -> list[str | float]:
    """A list of what cells may hold: numbers or text."""
    if not isinstance(given, list | tuple) or not all(
        isinstance(value, str) or _within(value, -1e300, 1e300) for value in given
    ):
        raise DataError(wanted, (field,))
    return list(given)


def _within(value: Any, low: float, high: float) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and low <= value <= high


def _whole(value: Any, where: str, low: int, high: int, path: Path) -> int:
    if not _within(value, low, high) or value != int(value):
        raise DataError(f"{where} must be a whole number from {low} to {high:,}, not {value!r}.", path)
    return int(value)


def read_spec(contents: bytes, name: str) -> Spec:
    """A specification from a JSON file's bytes, checked and with its defaults filled in."""

    def once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for field, value in pairs:
            if field in fields:
                raise DataError(f"{name} gives the field {field!r} twice.")
            fields[field] = value
        return fields

    try:
        return complete(json.loads(contents, object_pairs_hook=once))
    except json.JSONDecodeError as error:
        raise DataError(
            f"{name} isn't valid JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        ) from None
    except UnicodeDecodeError:
        raise DataError(f"{name} isn't UTF-8 text. Save it as UTF-8.") from None
    except RecursionError:
        raise DataError(f"{name} is nested too deeply to be a specification.") from None
