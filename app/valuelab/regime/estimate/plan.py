"""One stage's terms, and the columns that they need."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from valuelab.regime.errors import DataError, at_fault
from valuelab.regime.estimate import terms
from valuelab.regime.estimate.leaks import Timeline
from valuelab.regime.estimate.patients import Patients, Variable
from valuelab.regime.estimate.terms import Term
from valuelab.regime.read.parse_column import quoted, some
from valuelab.regime.spec.schema import MOST_LEVELS, Spec
from valuelab_sims.arrays import Bools


@dataclass(frozen=True)
class Plan:
    main: list[Term]
    tailoring: list[Term]
    propensity: list[Term]
    variables: dict[str, Variable]  # those of the terms, and of the specification's own rule

    @property
    def complete(self) -> Bools | np.bool:
        return ~np.any([variable.blank for variable in self.variables.values()], axis=0)

    @property
    def default_propensity(self) -> bool:
        """Whether the propensity's terms are just the main ones."""
        return sorted(map(sorted, self.propensity)) == sorted(map(sorted, self.main))


def read_plan(patients: Patients, spec: Spec, timeline: Timeline, known: dict[str, Variable], k: int) -> Plan:
    """`known` holds the columns read so far, and gains this stage's."""
    stage, parsed = spec["stages"][k], dict[str, list[Term]]()
    tested = [clause["column"] for clause in stage.get("rule", []) if "column" in clause]
    given = {"tailoring": stage["tailoring"], "main": stage["main"], "rule": tested}
    for field, texts in (given | {"propensity": stage["propensity"].get("terms", [])}).items():
        with at_fault("stages", k, field):
            parsed[field] = terms.parse(patients, texts)
            for name in terms.columns_in(parsed[field]):
                timeline.check_name(name, k)
                known[name] = known.get(name) or read_variable(patients, spec, name)
    main, tailoring = parsed["main"], parsed["tailoring"]
    if added := terms.distinct(main + tailoring)[len(main) :]:
        main += added
        patients.notes.append(
            f"Stage {k + 1}: the tailoring terms {some(quoted(terms.written(term)) for term in added)} are main "
            "terms too. Otherwise the answer would depend on which arm is the reference."
        )
    propensity = parsed["propensity"] if "terms" in stage["propensity"] else main
    names = terms.columns_in(main + propensity + parsed["rule"])
    return Plan(main, tailoring, propensity, {name: known[name] for name in names})


def read_variable(patients: Patients, spec: Spec, name: str) -> Variable:
    heading, place = patients.source(name)
    coded = [patients.source(each) for each in spec.get("categorical", [])]
    is_code = (heading, place) in coded or (heading, None) in coded
    variable = patients.category(name) if is_code else patients.variable(name)
    if (levels := len(variable.levels or [])) > MOST_LEVELS:
        raise DataError(
            f"Column {quoted(name)} is a category with {levels:,} levels, and the limit is {MOST_LEVELS}. "
            "Group its levels, or leave it out."
        )
    return variable
