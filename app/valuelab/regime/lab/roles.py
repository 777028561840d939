"""What each column is used for, and the changes to a form that follow when the analyst says when it was known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from valuelab.regime.read.parse_column import some
from valuelab.regime.spec.guess_terms import LOOK_BACK, add_terms, names_in, remove_terms, term_lists
from valuelab.regime.spec.guess_timing import AFTER, BEFORE, UNUSED, Columns, When, blank_share, guess_timings
from valuelab.regime.spec.schema import Spec

Uses = dict[str, list[tuple[str, int]]]  # by heading, the names under which it is used, and at which stages


def _uses(columns: Columns) -> Uses:
    uses: Uses = defaultdict(list)
    for k, stage in enumerate(columns.spec["stages"]):
        names = [name for listed in term_lists(stage) for term in listed for name in names_in(columns, term)]
        for name in dict.fromkeys(names):
            uses[columns.heading(name)].append((name, k))
    return uses


def _measured(columns: Columns) -> dict[str, int]:
    return {name: k for given, k in columns.spec.get("measured", {}).items() if (name := columns.find(given))}


def _stated(columns: Columns, uses: Uses) -> dict[str, When]:
    """When each column was known, as far as the specification shows."""
    measured, source = _measured(columns), columns.patients.source
    timed, unused = (
        set(map(columns.heading, measured)),
        set(map(columns.find, columns.spec.get("unused", []))),
    )
    stated: dict[str, When] = {}
    for heading in columns.covariates():
        if heading not in uses and heading in unused:
            stated[heading] = UNUSED
        elif heading not in uses and heading not in timed:
            continue
        elif columns.by_visit(heading):
            visits = [source(name)[1] if name else None for name in columns.treatments]
            same = any(source(name)[1] == visits[k] for name, k in uses.get(heading, []))
            stated[heading] = BEFORE if same else AFTER
        else:
            first = measured.get(heading, min((k + 1 for _, k in uses.get(heading, [])), default=1))
            stated[heading] = min(max(first, 1), len(columns.treatments) + 1)
    return stated


def roles(columns: Columns, passed: Collection[str]) -> list[dict[str, Any]]:
    """A row for each heading. `when` is "" while it is still to be placed, which those `passed` need not be."""
    uses, guessed = _uses(columns), guess_timings(columns)
    stated, parts = _stated(columns, uses), defaultdict(list)
    for name, part in columns.parts.items():
        parts[columns.heading(name)].append(part)
    rows = []
    for heading in columns.table:
        row: dict[str, Any] = {"name": heading, "part": some(parts[heading], 4), "note": ""}
        if heading in guessed:
            guess, why = guessed[heading]
            when = stated.get(heading, UNUSED if guess == UNUSED or heading in passed else None)
            if heading in uses:
                why = _usage(columns, heading, when, uses)
            elif when != UNUSED or guess != UNUSED:
                why = why or "Say when it became known." if when is None else "Not a term."
            row |= {"when": str(when or ""), "byVisit": columns.by_visit(heading), "note": why}
        rows.append(row)
    return rows


def _usage(columns: Columns, heading: str, when: When, uses: Uses) -> str:
    stages = sorted({k + 1 for _, k in uses[heading]})
    listed = (
        f"{stages[0]} to {stages[-1]}" if 2 < len(stages) > stages[-1] - stages[0] else some(map(str, stages))
    )
    text = f"A term at stage{'s' * (len(stages) > 1)} {listed}." if len(columns.treatments) > 1 else "A term."
    if len(columns.treatments) > LOOK_BACK + 1 and when in (BEFORE, AFTER):
        text += f" The guess looks back {LOOK_BACK} stages, and no further."
    if blank := blank_share(columns, heading, when):
        text += f" Blank for {max(blank, 0.01):.0%}."
    return text


def used(columns: Columns) -> set[str]:
    return set(_uses(columns))


def place(columns: Columns, timings: Mapping[str, When], vouched: bool, history: bool = False) -> None:
    """Bring the terms into line with when these columns were known.

    "measured" lifts the analysis's checks for copies of later columns, so an early time goes there only if the
    analyst has `vouched` for that one column, or if it yields no term and would otherwise be asked about again.
    """
    spec, stages = columns.spec, len(columns.treatments)
    measured = {n: k for n, k in _measured(columns).items() if columns.heading(n) not in timings}
    unused = [name for name in spec.get("unused", []) if columns.find(name) not in timings]
    remove_terms(columns, timings)
    add_terms(columns, timings, range(stages), history)
    terms = used(columns)
    for heading, when in timings.items():
        firsts, idle = columns.first_stages(heading, when), when is not None and heading not in terms
        if firsts and when != BEFORE and (vouched or idle):
            measured |= {name: k + 1 for name, k in firsts.items()}
        elif idle:
            unused.append(heading)
    _set(spec, measured=measured, unused=unused)


def _set(spec: Spec, **fields: Any) -> None:
    for field, value in fields.items():
        if value:
            spec[field] = value
        else:
            spec.pop(field, None)


def guessed_timings(columns: Columns) -> dict[str, When]:
    """The guesses, less those to leave a column out, which `roles` lists without the specification's help."""
    return {heading: when for heading, (when, _) in guess_timings(columns).items() if when != UNUSED}


def recast(before: Columns, columns: Columns) -> set[str]:
    """Follow a change of treatments or other parts, and return the headings that were placed afresh.

    Those are the ones whose guessed timing it alters. What the analyst said of the others stands.
    """
    spec, old, new = columns.spec, before.treatments, columns.treatments
    measured = _measured(columns)
    if len(new) > len(old):  # what came after the last decision may or may not precede the new one
        measured = {name: k for name, k in measured.items() if k <= len(old)}
    elif len(new) < len(old):
        measured = {
            name: 1 + sum(each in new for each in old[: max(k - 1, 0)]) for name, k in measured.items()
        }
    covariates = set(columns.covariates())
    _set(spec, measured={name: k for name, k in measured.items() if columns.heading(name) in covariates})
    _set(spec, unused=[name for name in spec.get("unused", []) if columns.find(name) in covariates])
    said = {*map(columns.heading, spec.get("measured", {})), *spec.get("unused", [])}
    was = guessed_timings(before)
    moved = {
        h: when for h, when in guessed_timings(columns).items() if h not in said and was.get(h, "") != when
    }
    kept = {h: when for h, when in _stated(columns, _uses(columns)).items() if h not in moved}
    place(columns, moved, vouched=False)
    changed = [k for k in range(len(new)) if new[: k + 1] != old[: k + 1]]
    remove_terms(columns, kept if changed else {})
    add_terms(columns, kept, changed, history=True)
    return set(moved)
