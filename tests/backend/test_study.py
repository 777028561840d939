import re

import pytest

from valuelab.backend import jobs
from valuelab.backend import study as studies
from valuelab.backend.settings import StudyError

ONE = '[[variant]]\nname = "a"\n'


def load(tmp_path, text, **overrides):
    path = tmp_path / "mine.toml"
    path.write_text(text, encoding="utf-8")
    return studies.load(str(path), **overrides)


def test_arguments_beat_the_sweep_which_beats_a_variant_which_beats_the_shared_settings(tmp_path):
    text = "first_seed = 5\n[settings]\nperiod = 7\ngamma = 1\n[sweep]\nbatch = [8, 9]\n"
    text += ONE + "period = 3\nbatch = 1\nsteps = 99"
    study = load(tmp_path, text, steps=40, seeds=2)
    assert (study.name, study.seed_list) == ("mine", [5, 6])
    assert [
        (p.name, p.settings.period, p.settings.gamma, p.settings.batch, p.settings.steps) for p in study.plans
    ] == [
        ("a, batch 8", 3, 1.0, 8, 40),
        ("a, batch 9", 3, 1.0, 9, 40),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one [[variant]]"),
        ("seeds = ", "mine.toml: Invalid value"),
        ("[[variant]]\nperiod = 1", "needs a name"),
        (ONE + ONE, "two variants are named 'a'"),
        ("seed = 3\n" + ONE, "did you mean 'seeds'"),
        ("seeds = 0\n" + ONE, "seeds must be a whole number from 1"),
        ("settings = 3\n" + ONE, "settings must be a table"),
        ("[sweep]\nperiod = []\n" + ONE, "sweep must be a table of lists"),
        (ONE + "prioritized = true", "variant 'a': unknown key 'prioritized'; did you mean 'prioritised'"),
        (ONE + "period = 1.5", "period must be a whole number of at least 1, not 1.5"),
        (ONE + "period = true", "period must be a whole number"),
        (ONE + "gamma = nan", "gamma must be a number from 0 to 1"),
        (ONE + "value_max = inf", "value_max must be a number"),
        (ONE + "double = 1", "double must be true or false"),
        (ONE + 'task = "Acrobat-v1"', "Did you mean 'Acrobot-v1'"),
        (ONE + "task = 3", "task must be a name in quotes"),
        (ONE + 'task = "none"', "needs a log"),
        (ONE + "task_options = {a = 1}", "task_options are for Gymnasium"),
        (ONE + "atoms = 5\nquantiles = 5", "atoms or quantiles, not both"),
        (ONE + "rollout = 8", "set replay = false"),
        (ONE + "replay = false\nenvs = 3", "a multiple of envs"),
        (ONE + 'task = "Acrobot-v1"\nrecord = ["probes"]', "needs a built-in task"),
        (ONE + "hidden = 64", "hidden must be a list"),
        (ONE + "hidden = [0]", "each size in hidden"),
        (ONE + "convolutions = [4, 4, 2]", "[channels, kernel, stride]"),
        (ONE + "convolutions = [[4, 4, 2]]", "need a task with pixels"),
        (ONE + 'task = "catch"\nconvolutions = [[4, 4, 2], [4, 6, 1]]', "doesn't fit an image of side 5"),
        (ONE + 'method = "iql"', "needs a log"),
        (ONE + 'method = "iql"\nlog = "mixed"\natoms = 5', "can't be combined"),
        (ONE + 'task = "slots"\nlog = "mixed"', "belongs to the task 'cartpole'"),
        (ONE + "prioritised = true\nreplay = false", "prioritised needs replay"),
        (ONE + 'record = ["film"]', "each entry of record must be one of"),
        (ONE + 'record = ["priorities"]', "needs prioritised = true"),
        (ONE + "steps = 5", "at least the number of checkpoints"),
    ],
)
def test_a_bad_study_is_refused_with_its_reason(tmp_path, text, message):
    with pytest.raises(StudyError, match=re.escape(message)):
        load(tmp_path, text)


def test_an_unknown_name_lists_the_built_in_studies():
    with pytest.raises(StudyError, match=r"ablation, .*offline, pixels"):
        studies.load("ablaton")


def test_variants_of_one_shape_share_a_stack_until_the_cores_need_more(tmp_path):
    study = load(
        tmp_path, ONE + '[[variant]]\nname = "b"\nperiod = 1\n[[variant]]\nname = "c"\ndouble = true'
    )
    assert [job.plans for job in jobs.divide(study, 1, 1e10)] == [[0, 1], [2]]
    for cores in (2, 3, 8, 100):
        divided = jobs.divide(study, cores, 1e12)
        assert len(divided) == min(cores, 30)
        agents = sorted((plan, seed) for job in divided for plan in job.plans for seed in job.seeds)
        assert agents == [(plan, seed) for plan in range(3) for seed in range(10)]


def test_stacks_shrink_and_wait_their_turn_to_fit_in_memory(tmp_path):
    study = load(tmp_path, ONE + "capacity = 10_000_000")  # 450 MB for each seed
    divided = jobs.divide(study, 4, 2e9)
    assert [job.agents for job in divided] == [1] * 10
    assert jobs.at_once(study, divided, 4, 2e9) == 2
    with pytest.raises(StudyError, match=r"'a' needs about 0\.9 GB of memory, and 0\.5 GB is free"):
        jobs.at_once(study, divided, 4, 5e8)
