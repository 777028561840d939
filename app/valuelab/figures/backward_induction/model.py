"""Q-learning for a regime: one regression for each stage, from the last to the first."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import param

from valuelab.kit import Action, Frame, Player, Preset, Readout, Run, Stepped, label, number, spread
from valuelab.kit.model.frame import Series
from valuelab_sims.arrays import Floats, Ints
from valuelab_sims.regimes.fit import q_learning
from valuelab_sims.trial_fits import course_errors, course_stages
from valuelab_sims.trials import Course, Visits

MOST_STAGES = 5
REACH, FLOOR, CEILING, MOST_ERROR = 3.0, -4.6, 3.6, 0.5  # the axes' ends
BLOCKS, BLOCK = 10, 10  # the mean error is over this many blocks of this many trials
DRAWN, FORMED = 150, 30  # how many patients are drawn in a regression, and while targets are formed
ARMS = ("untreated", "treated")


@dataclass(frozen=True)
class Trials:
    """A block's errors (2, stages, BLOCK), and all about its first trial."""

    errors: Floats
    visits: Visits
    targets: Floats  # (stages, n)
    coefficients: Floats  # (stages, 4)
    q: Floats  # (stages, arms, n)


def _simulate(course: Course, patients: int, seed: int, block: int) -> Trials:
    visits = course.sample(np.random.default_rng([seed, block]), (BLOCK, patients))
    fits = q_learning(course_stages(visits))
    kept = slice(DRAWN)
    return Trials(
        course_errors(course, fits),
        Visits._make(column[:, 0, kept].copy() for column in visits),
        np.array([fit.target[0, 0, kept] for fit in fits]),
        np.array([fit.coefficients[0, 0] for fit in fits]),
        np.array([fit.q[:, 0, 0, kept] for fit in fits]),
    )


_course = lru_cache(maxsize=8)(Course)  # each works out its true values once


def _lines(coefficients: Floats) -> dict[str, Floats]:
    x = np.array([-REACH, REACH])
    untreated = coefficients[0] + coefficients[1] * x
    return {"x": x, "untreated": untreated, "treated": untreated + coefficients[2] + coefficients[3] * x}


def _threshold(rules: Floats) -> Floats:
    return -rules[..., 0] / rules[..., 1]


def _in_words(rule: Floats) -> str:
    if abs(_threshold(rule)) > REACH:
        return "treats nearly everyone" if rule[0] > 0 else "treats almost no one"
    return f"treats {'above' if rule[1] > 0 else 'below'} {number(_threshold(rule)).text}"


class BackwardInduction(Stepped[Trials]):
    title = "Fit the last stage first, and carry its best value back"
    buttons = {"back": Action("Next step", "step", 1)}
    player = Player("step", 1, seconds=1.6)
    same_run = ("step",)
    presets = {
        "last": Preset("Last stage", {"step": 1}),
        "targets": Preset("Form targets", {"step": 2}),
        "finished": Preset("All five", {"step": 9}),
        "no-delay": Preset("No carry-over", {"step": 9, "carry_over": 0}),
    }

    step = param.Integer(
        3,
        bounds=(1, 2 * MOST_STAGES - 1),
        label="Step",
        doc="Odd steps fit a stage, and even steps form the targets for the one before. The last is 2T − 1.",
    )
    stages = param.Integer(5, bounds=(2, MOST_STAGES), label="Stages, T", doc="How many decisions there are.")
    patients = param.Integer(200, bounds=(50, 1000), step=10, label="Patients", doc="The size of the trial.")
    carry_over = param.Number(
        1.2, bounds=(0, 1.5), step=0.05, label="Carry-over", doc="How far treatment lowers the next severity."
    )
    seed = param.Integer(0, bounds=(0, 999), label="Seed", doc="Which trial is drawn.")

    @property
    def course(self) -> Course:
        return _course(self.stages, self.carry_over)

    def start(self) -> Run[Trials]:
        return Run.of(partial(_simulate, self.course, self.patients, self.seed))

    def last_stage(self) -> int:
        return BLOCKS - 1

    def draw(self, blocks: list[Trials], /) -> Frame:
        course = self.course
        trial, truth, last = blocks[0], course.q(), self.stages - 1
        step = min(self.step, 2 * last + 1)
        t, forming = last - step // 2, step % 2 == 0  # t counts stages from 0
        fitted = np.arange(t + forming, self.stages)
        rules = trial.coefficients[:, 2:]
        errors = np.mean([each.errors for each in blocks], axis=(0, 3))

        x, treated, rewards = (column[t] for column in trial.visits)
        example = int(np.abs(x[:FORMED] - 0.8).argmin())
        series = self._rules(rules[fitted], fitted + 1) | self._errors(errors, fitted)
        series["example"] = {"x": x[[example]], "y": trial.targets[t, [example]]}
        series["stage"] = label(REACH, CEILING, f"Stage {t + 1} of {self.stages}")
        shown = np.arange(len(x)) < (FORMED if forming else DRAWN)
        for name, rows in zip(ARMS, (shown & ~treated, shown & treated), strict=True):
            series[name] = {"x": x[rows], "y": trial.targets[t, rows]}
        if forming:
            series["key"] = label(-REACH, FLOOR, "■ the rewards")
            series["rewards"] = {"x": x[shown], "y": rewards[shown]}
            series["lifts"] = {
                "x0": x[shown],
                "y0": rewards[shown],
                "x1": x[shown],
                "y1": trial.targets[t, shown],
            }
        else:
            series["fit"], series["truth"] = (lines := _lines(trial.coefficients[t])), _lines(truth[t])
            heights = spread([lines[name][1] for name in ARMS], 0.7, FLOOR + 0.4, CEILING)
            series["names"] = {"x": [REACH, REACH], "y": heights, "text": ARMS}

        ahead = trial.q[t + 1, :, example] if t < last else np.zeros(2)
        readouts = {
            "stage": number(t + 1, 0),
            "next": number(t + 2, 0),
            "reward": number(rewards[example]),
            "ahead_untreated": number(ahead[0]),
            "ahead_treated": number(ahead[1]),
            "target": number(trial.targets[t, example]),
            "threshold": number(_threshold(rules[t])),
            "true_threshold": number(_threshold(course.best()[t])),
            "first_error": number(errors[0, 0]),
            "own_error": number(errors[1, 0]),
            "last_error": number(errors[0, -1]),
            # Stages that haven't been fitted yet keep the myopic rule.
            "earned": number(course.value(np.vstack([course.myopic()[: fitted[0]], rules[fitted]]))),
            "myopic": number(course.value(course.myopic())),
            "best": number(course.value(course.best())),
        }
        return Frame(
            summary=self._summary(t, forming, rules[t], readouts),
            series=series,
            extents={"stages": (0.4, self.stages + 0.6)},
            readouts=readouts,
            flags={"last": t == last, "earlier": t < last},
        )

    def _rules(self, rules: Floats, places: Ints) -> dict[str, Series]:
        cuts, rising = _threshold(rules).clip(-REACH, REACH), rules[:, 1] > 0
        every, best = np.arange(1, self.stages + 1), _threshold(self.course.best())
        return {
            "rules": {
                "left": places - 0.3,
                "right": places + 0.3,
                "bottom": np.where(rising, cuts, -REACH),
                "top": np.where(rising, REACH, cuts),
            },
            "true_name": label(0.5, best[:3].min(), "true rule"),
            "true_rules": {"x0": every - 0.48, "y0": best, "x1": every + 0.48, "y1": best},
        }

    @staticmethod
    def _errors(errors: Floats, fitted: Ints) -> dict[str, Series]:
        total, own = errors[:, fitted]
        return {
            "errors": {"x": fitted + 1, "total": total, "own": own},
            "total_name": label(0.5, min(total.max(), MOST_ERROR - 0.05), "— in all"),
            "own_name": label(0.5, own.min(), "··· own noise"),
        }

    def _summary(self, t: int, forming: bool, rule: Floats, readouts: dict[str, Readout]) -> str:
        if forming:
            return (
                f"Each stage {t + 1} target is the patient’s reward, plus the higher of stage {t + 2}’s two "
                "fitted lines at the severity that the patient went on to have."
            )
        found = f"Stage {t + 1}’s fit {_in_words(rule)}; the true rule {_in_words(self.course.best()[t])}."
        if t == self.stages - 1:
            return f"Nothing follows the last stage, so its targets are just the rewards. {found}"
        if t:
            return f"{found} Its targets rest on stage {t + 2}’s fit, so it inherits that fit’s error."
        earned, myopic, best = (readouts[name].text for name in ("earned", "myopic", "best"))
        return f"{found} The whole regime earns {earned}, against {myopic} for the myopic one and {best} at best."
