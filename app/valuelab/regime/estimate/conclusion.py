"""The result's first sentences: whether the data show a gain from tailoring, or why they can't say."""

from __future__ import annotations

from collections.abc import Sequence

from valuelab.regime.estimate.contrasts import favours_first
from valuelab.regime.estimate.design import Study
from valuelab.regime.estimate.records import patients_text
from valuelab.regime.estimate.result import Contrast, RegimeValue
from valuelab.regime.numerals import formatter_for, span
from valuelab.regime.read.parse_column import quoted, some

CANT_SAY = "The data can't say whether tailoring gains anything."


def withheld(study: Study, learnt: RegimeValue) -> str | None:
    """Why the learnt regime has no value, and what would give it one."""
    if learnt.doubly_robust:
        return None
    clusters = " They must also span at least four clusters." * (study.clusters is not None)
    return next((decision.withheld for decision in reversed(study.decisions) if decision.withheld), None) or (
        f"Only {patients_text(learnt.followers)} followed the learnt regime, worth "
        f"{learnt.effective_sample_size:.1f} once weighted, and valuing it takes at least 10.{clusters} "
        "Gather more patients, or use fewer arms, stages or tailoring terms."
    )


def _uncompared(regimes: Sequence[RegimeValue]) -> list[str]:
    """The fixed regimes that patients could follow, but too few did for an interval."""
    return [
        quoted(each.name)
        for each in regimes
        if each.kind == "fixed"
        and each.plug_in is not None
        and not (each.doubly_robust and each.doubly_robust.interval)
    ]


def finding(study: Study, regimes: Sequence[RegimeValue], contrasts: Sequence[Contrast]) -> str:
    """One of Result.finding's values."""
    gain = next((each for each in contrasts if each.kind == "tailoring"), None)
    if gain is None:
        return "unknown"
    if favours_first(gain, study.sign):
        return "tailor"
    leads = [favours_first(c, study.sign) for c in contrasts if c.kind == "fixed" and c.first == gain.second]
    return "fixed" if leads and all(leads) and not _uncompared(regimes) else "none"


def conclusion(study: Study, regimes: Sequence[RegimeValue], contrasts: Sequence[Contrast]) -> str:
    if (found := finding(study, regimes, contrasts)) == "unknown":
        why = (
            withheld(study, regimes[0])
            or "No fixed regime has enough followers to compare with the learnt one."
        )
        return f"{CANT_SAY} {why}"
    gain = contrasts[0]
    written, best = formatter_for(gain.value, gain.interval), quoted(gain.second)
    size = f"{written(gain.value)} ({span(gain.interval, written)}, with 95% confidence)"
    versus = f"against the best fixed regime, {best}, the learnt one changes the mean outcome by {size}"
    if max(abs(gain.value), gain.se) <= 1e-9 * (gain.interval[1] - gain.interval[0]):
        versus = f"the learnt regime is the fixed one, {best}"
    sentences = [f"The data show {'a' if found == 'tailor' else 'no'} gain from tailoring: {versus}."]
    if uncompared := _uncompared(regimes):
        sentences.append(f"Too few patients followed {some(uncompared, 2)} for a comparison.")
    elif found == "fixed":
        sentences.append(f"{best} does better than every other fixed regime that the data can value.")
    elif found == "none" and any(each.kind == "fixed" for each in contrasts):
        sentences.append("Nor do they single out one fixed regime as the best.")
    return " ".join(sentences)
