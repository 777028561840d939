import param
import pytest

from valuelab.kit import Frame, Run, Stepped
from valuelab.kit.model import run


@pytest.fixture
def counting():
    class Counting(Stepped):
        same_run, runs_kept, computed = ("steps", "loud"), 2, []

        steps = param.Integer(3, bounds=(0, 9))
        stride = param.Integer(1, bounds=(1, 9))
        loud = param.Boolean(False)

        def start(self):
            return Run(0, lambda total, k: self.computed.append(k) or total + self.stride)

        def last_stage(self):
            return self.steps

        def draw(self, stages):
            return Frame(f"{stages[-1]}{'!' * self.loud}")

    return Counting


def test_a_run_is_shared_until_a_control_that_it_depends_on_moves(counting):
    states = [{}, {"steps": 5}, {"steps": 1, "loud": True}, {"steps": 2, "stride": 4}]
    assert [counting(**state).frame().summary for state in states] == ["3", "5", "1!", "8"]
    assert counting.computed == [0, 1, 2, 3, 4, 0, 1]
    counting(stride=9).frame()
    assert counting.runs().cache_info().currsize == 2


def test_changing_a_live_model_leaves_its_old_run_as_it_was(counting):
    model = counting()
    model.frame()
    model.stride = 5
    assert (model.frame().summary, counting(steps=6).frame().summary) == ("15", "6")


def test_partial_frames_draw_the_stages_so_far(counting, monkeypatch):
    clock = iter(range(1000))
    monkeypatch.setattr(run, "perf_counter", lambda: next(clock))
    frames = [(frame.summary, frame.progress) for frame in counting(steps=2, stride=3).frames()]
    assert frames == [("0", 0), ("3", 0.5), ("6", 1)]


def test_a_misspelt_or_clashing_control_is_named(counting):
    with pytest.raises(ValueError, match="no control 'stpes'"):
        type("Misspelt", (counting,), {"same_run": ("stpes",)})().frame()
    with pytest.raises(TypeError, match="can't be called start"):
        type("Clashing", (counting,), {"start": param.Boolean()}).controls()
