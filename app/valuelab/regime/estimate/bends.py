"""The terms that a stage's models lack, and that would confound its rule: curves, products, earlier columns."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from valuelab.regime.estimate import terms
from valuelab.regime.estimate.plan import Plan
from valuelab.regime.estimate.screen import LIKELY, PERHAPS, SURE, Addition, ChoiceFit, OutcomeFit, Screen
from valuelab.regime.estimate.terms import Term, Variables
from valuelab.regime.read.parse_column import quoted, some
from valuelab_sims.arrays import Bools, Floats, Ints
from valuelab_sims.regimes.score_test import Evidence

MOST_ADDITIONS, MOST_EARLIER = 6, 20
PATIENTS_A_COEFFICIENT = 10  # with fewer, nothing is added
CHANGED = (
    1 / 3  # the share of patients whose advice a term must change, to be added for the outcome's sake alone
)


class Search:
    """Adds one term at a time to a plan. `arm`, `open_arms` and `outcome` cover the patients in `rows`."""

    def __init__(
        self, plan: Plan, history: Variables, rows: Bools, arm: Ints, open_arms: Bools, outcome: Floats
    ) -> None:
        self.plan, self.arm, self.open_arms, self.outcome = plan, arm, open_arms, outcome
        self.screen = Screen({**history, **plan.variables}, rows)
        self.earlier = [name for name in reversed(list(history)) if name not in plan.variables]
        self.notes: list[str] = []

    def run(self, estimated: bool) -> Generator[None, None, Plan]:
        """`estimated` says whether the propensity is. Its terms are the search's to change only by default."""
        given, default = self.plan, self.plan.default_propensity
        main, passed_over = given.main, list[Addition]()
        for _ in range(MOST_ADDITIONS):
            found = yield from self._tried(main, main)
            both = {each: pair for each, pair in found.items() if pair[0].p < LIKELY and pair[1].p < SURE}
            passed_over = [] if both else self._curves_of_confounders(found)
            if not (both := both or {each: found[each] for each in passed_over if self._sways(main, each)}):
                break
            main = terms.distinct([*main, *max(both, key=lambda each: self.screen.worth(*both[each]))])
            found = {}
        propensity = main if default else given.propensity
        for _ in range(MOST_ADDITIONS * (default and estimated)):
            found = found or (yield from self._tried(main, propensity))
            wanted = [
                each
                for each, (choice, outcome) in found.items()
                if choice.p < (PERHAPS if outcome.p < SURE else LIKELY / len(found))
            ]
            if not wanted:
                break
            propensity = terms.distinct(
                [*propensity, *max(wanted, key=lambda w: self.screen.worth(found[w][0]))]
            )
            found = {}
        self._note(main[len(given.main) :], [each for each in passed_over if each[-1] not in main])
        variables = {name: self.screen.variables[name] for name in terms.columns_in(main + propensity)}
        return replace(given, main=main, propensity=propensity, variables=given.variables | variables)

    def _outcome(self, main: Sequence[Term]) -> OutcomeFit:
        inputs = self.screen.inputs
        return OutcomeFit(inputs(main), inputs(self.plan.tailoring), self.arm, self.open_arms, self.outcome)

    def _tried(
        self, main: list[Term], propensity: list[Term]
    ) -> Generator[None, None, dict[Addition, tuple[Evidence, Evidence]]]:
        """Each addition's bearing on the choice of arm and on the outcome."""
        screen, names = self.screen, terms.columns_in(propensity)
        additions: list[Addition] = [((name,),) for name in self.earlier if name not in names]
        additions = additions[:MOST_EARLIER] + screen.curves(names) + screen.products(names)
        inputs, arms = screen.inputs(propensity), len(self.open_arms)
        room = min(np.isfinite(self.outcome).sum() / PATIENTS_A_COEFFICIENT, 150 / (arms - 1)) - len(inputs)
        if not additions or room < 1:
            return {}
        choice, outcome, found = ChoiceFit(inputs, self.arm, arms, self.open_arms), self._outcome(main), {}
        for addition in additions:
            yield
            columns = screen.columns(addition)
            if 0 < (evidence := choice(columns)).freedom <= room:
                found[addition] = evidence, outcome(columns)
        return found

    def _curves_of_confounders(self, found: dict[Addition, tuple[Evidence, Evidence]]) -> list[Addition]:
        """Where the arms went to different ranges of a column, a curve in it passes for tailoring."""
        curves = [each for each, (_, outcome) in found.items() if len(each) == 2 and outcome.p < SURE]
        if not curves:
            return []
        shares = ChoiceFit(self.screen.inputs([]), self.arm, len(self.open_arms), self.open_arms)
        return [each for each in curves if shares(self.screen.columns(each[:1])).p < SURE]

    def _sways(self, main: list[Term], addition: Addition) -> bool:
        return bool(np.mean(self._outcome(main).advice != self._outcome([*main, *addition]).advice) > CHANGED)

    def _note(self, added: list[Term], passed_over: list[Addition]) -> None:
        if added:
            self.notes.append(
                f"the main terms gained {some(quoted(terms.written(term)) for term in added)}, without which "
                "the choice of treatment would be confounded with its effect."
            )
        if curved := terms.columns_in([each[0] for each in passed_over]):
            self.notes.append(
                f"the outcome isn't straight in {some(map(quoted, curved))}, on which the treatment depends. "
                f"The values allow for that, but the rule may improve with the main term "
                f"{quoted(f'spline({curved[0]})')}."
            )
