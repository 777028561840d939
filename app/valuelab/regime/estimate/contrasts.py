"""Differences between regimes, and what they say about tailoring."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations

from valuelab.regime.estimate.design import Study
from valuelab.regime.estimate.estimates import Mean, difference
from valuelab.regime.estimate.result import Contrast, Estimate
from valuelab.regime.estimate.values import Valued
from valuelab_sims.regimes.intervals import bonferroni

OBSERVED = "Observed practice"


def contrasts(study: Study, valued: Sequence[Valued], observed: Mean) -> list[Contrast]:
    """The learnt regime against the best fixed one, practice and any given rule; then the fixed ones in pairs.

    In each pair of fixed regimes the better is named first, and the pairs of the best come first.
    """
    means = {each.summary.name: each.mean for each in valued if each.mean and each.mean.estimate.interval}
    kinds = {each.summary.name: each.summary.kind for each in valued}
    fixed = sorted(
        (n for n in means if kinds[n] == "fixed"), key=lambda n: -study.sign * means[n].estimate.value
    )
    learnt, found = valued[0].summary.name, []
    pairs = [("fixed", first, second) for first, second in combinations(fixed, 2)]
    if learnt in means:
        if gains := [gain for name in fixed if (gain := difference(study, means[learnt], means[name]))]:
            found.append(_contrast("tailoring", learnt, fixed[0], _against_the_best(gains, study.sign)))
        given = [("given", learnt, name) for name in means if kinds[name] == "given"]
        pairs = [("observed", learnt, OBSERVED), *given, *pairs]
    means[OBSERVED] = observed
    for kind, first, second in pairs:
        if estimate := difference(study, means[first], means[second]):
            found.append(_contrast(kind, first, second, estimate))
    return found


def _contrast(kind: str, first: str, second: str, estimate: Estimate) -> Contrast:
    assert estimate.interval and estimate.se is not None
    return Contrast(kind, first, second, estimate.value, estimate.se, estimate.interval)


def _against_the_best(gains: Sequence[Estimate], sign: int) -> Estimate:
    """The least of the gains over each fixed regime, which come with the best-looking regime's first.

    Which fixed regime is best is itself uncertain. So the gain is at least the lowest of their lower limits
    (Berger 1982), and at most the lowest of upper limits that hold all at once.
    """
    ends = [(sign * gain.value, *sorted(sign * end for end in gain.interval or ())) for gain in gains]
    low = min(low for _, low, _ in ends)
    high = min(value + bonferroni(len(gains)) * (high - value) for value, _, high in ends)
    return Estimate(gains[0].value, gains[0].se, (low, high) if sign > 0 else (0 - high, 0 - low))


def favours_first(contrast: Contrast, sign: int) -> bool:
    return min(sign * end for end in contrast.interval) > 0
