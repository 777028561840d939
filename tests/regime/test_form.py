"""The lab's form, as Python keeps it: what it asks, and what follows from each answer."""

import copy
import json

import numpy as np
import pytest

from valuelab.regime import DataError
from valuelab.regime.lab.form import Form
from valuelab.regime.lab.unfinished import check_finished
from valuelab.regime.read.table import columns_of

N = 120


def table(header, **given):
    """Columns marked * are coin flips, and the rest are continuous unless they are given."""
    rng = np.random.default_rng(0)
    made = {
        n.rstrip("*"): rng.integers(2, size=N) if "*" in n else rng.normal(size=N) for n in header.split()
    }
    return Form(columns_of(made | given))


def visits(labels, header):
    return table(header, subject=np.arange(N) // len(labels), visit=np.resize(labels, N))


def place(form, model, when, *names):
    return form.edit(model["spec"], model["passed"], None, {"names": names, "when": when})


def recast(form, model, change):
    before = copy.deepcopy(model["spec"])
    change(model["spec"])
    return form.edit(model["spec"], model["passed"], before, None)


def roles(model):
    return {role["name"]: role.get("when", role["part"]) for role in model["roles"]}


def columns_used(model):
    return [set(":".join(s["main"] + s["tailoring"]).split(":")) - {""} for s in model["spec"]["stages"]]


def refusal(model):
    with pytest.raises(DataError) as refused:
        check_finished(model)
    return refused.value


def test_every_column_has_a_role_and_nothing_runs_until_the_goal_and_the_timing_are_given():
    form = table("id arm* age severity post_bp same outcome", id=np.arange(N), same=np.ones(N))
    model = form.guess()
    assert list(roles(model).values()) == [
        "Identifier",
        "Treatment at stage 1",
        "1",
        "",
        "2",
        "unused",
        "Outcome",
    ]
    assert columns_used(model) == [{"age"}]
    assert refusal(model).field == ("goal",)
    model["spec"]["goal"] = "minimize"
    assert '"severity"' in refusal(model).reason
    check_finished(model := place(form, model, "1", "severity"))
    assert columns_used(model) == [{"age", "severity"}]


def test_placing_a_column_moves_its_terms():
    form = table("x1 A1* x2 A2* Y")
    model = place(form, form.guess(), "2", "x1")
    assert columns_used(model) == [set(), {"x1", "A1", "x2"}] and model["spec"]["measured"] == {"x1": 2}
    model = place(form, model, "unused", "x1")
    assert columns_used(model) == [set(), {"A1", "x2"}]
    assert (model["spec"]["unused"], "measured" in model["spec"]) == (["x1"], False)
    model = place(form, model, "1", "x1")
    assert columns_used(model)[0] == {"x1"} and "x1:A1" in model["spec"]["stages"][1]["main"]


def test_a_flag_that_is_the_same_for_all_who_decide_is_placed_and_is_no_term():
    responded = np.arange(N) % 2
    model = table(
        "A1* responder A2 Y", responder=responded, A2=np.where(responded, np.nan, np.arange(N) % 4)
    ).guess()
    assert roles(model)["responder"] == "2" and columns_used(model) == [set(), {"A1"}]


def test_placing_columns_together_vouches_for_none_of_them():
    form = table("A* u v Y")
    model = place(form, form.guess(), "earliest", "u", "v")
    assert columns_used(model) == [{"u", "v"}] and "measured" not in model["spec"]


def test_another_identifier_or_outcome_stops_being_a_term_and_the_last_is_asked_about():
    form = table("code age A* pain Y")
    model = recast(form, form.guess(), lambda spec: spec.update(id="code", outcome="age"))
    assert columns_used(model) == [set()]
    assert roles(model)["Y"] == roles(model)["pain"] == ""


def test_another_treatment_unsettles_the_columns_that_follow_it():
    form = table("age operated* fever rash* Y")
    model = form.guess()
    assert columns_used(model) == [{"age", "operated", "fever"}]
    model = recast(form, model, lambda spec: spec["stages"][0].update(treatment="operated"))
    assert columns_used(model) == [{"age"}] and roles(model)["fever"] == roles(model)["rash"] == ""


def test_a_new_stage_gets_its_history_and_corrections_stand():
    form = table("age weight A* fever rescue* Y")
    model = place(form, place(form, form.guess(), "unused", "weight"), "2", "fever", "rescue")
    model = recast(form, model, lambda spec: spec["stages"].append({"main": [], "tailoring": []}))
    assert roles(model)["fever"] == ""  # it came after the first decision, which says nothing of the second
    model = recast(form, model, lambda spec: spec["stages"][1].update(treatment="rescue"))
    assert columns_used(model) == [{"age"}, {"age", "A", "fever"}]
    model = recast(form, model, lambda spec: spec["stages"].reverse())
    assert columns_used(model) == [{"age"}, {"age", "rescue"}] and roles(model)["fever"] == ""


def test_a_term_taken_out_by_hand_or_absent_from_a_saved_specification_is_listed_and_not_asked_about():
    form = table("age bp A* Y")
    model = form.guess()
    model["spec"]["stages"][0] |= {"main": ["age"], "tailoring": []}
    saved = form.saved(json.dumps(model["spec"] | {"goal": "maximise"}).encode())
    for each in (form.edit(model["spec"], model["passed"], None, None), saved):
        assert roles(each)["bp"] == "unused"


@pytest.mark.parametrize(
    ("values", "goals"),
    [
        ([1, 0], [("“0” is good", "minimize", None), ("“1” is good", "maximize", "1")]),
        (["YES", "no"], [("“no” is good", "minimize", None), ("“YES” is good", "maximize", "YES")]),
        (["tot", "lebt"], [("“lebt” is good", "maximize", "lebt"), ("“tot” is good", "maximize", "tot")]),
        ([1, 2, 3], [("Higher is better", "maximize", None), ("Lower is better", "minimize", None)]),
    ],
)
def test_an_outcome_of_two_levels_asks_which_is_good(values, goals):
    model = table("age trt* status", status=np.resize(values, N)).guess()
    assert "goal" not in model["spec"]
    assert [(goal["words"], goal["goal"], goal.get("success")) for goal in model["goals"]] == goals


def test_a_long_tables_column_is_placed_before_or_after_its_rows_decision():
    form = visits(["Week 4", "Week 12"], "subject visit treatment* anxiety reward")
    model = form.guess()
    assert roles(model)["anxiety"] == ""
    model = place(form, model, "after", "anxiety")
    assert [{n for n in used if "anx" in n} for used in columns_used(model)] == [set(), {"anxiety_Week 4"}]
    assert roles(model)["anxiety"] == "after"
    assert "anxiety_Week 4" in columns_used(place(form, model, "before", "anxiety"))[0]


def test_stages_in_alphabetical_order_must_be_confirmed_and_can_be_moved():
    form = visits(["consolidation", "induction"], "subject visit x treatment* reward")
    model = form.guess()
    assert refusal(model).field == ("stage_order",)
    keys = {"id": "subject", "stage": "visit", "stage_order": ["induction", "consolidation"]}
    model = form.lay_out(model["spec"] | {"seed": 5}, keys)
    assert (model["spec"]["outcome"], model["spec"]["seed"]) == ("reward_consolidation", 5)
    assert model["order"]["sure"] and columns_used(model)[0] == {"x_induction"}


def test_the_wrong_identifier_is_named_as_the_fault_and_the_right_one_is_found_for_a_layout():
    form = visits([1, 2], "centre* subject visit treatment* reward")
    model = form.lay_out({}, {"id": "centre", "stage": "visit"})
    assert '"centre"' in model["fault"] and refusal(model).field == ("id",)
    assert form.lay_out({}, {"stage": "visit"})["spec"]["id"] == "subject"


@pytest.mark.parametrize(
    ("unfinished", "words"),
    [
        ({"propensity": {}}, "Choose the column"),
        ({"propensity": {"known": {"0": "half"}}}, "Give each arm a chance"),
        ({"rule": [{}]}, "Choose the arm to give everyone."),
        ({"rule": [{"above": ""}, {"give": "0"}]}, "Condition 1 needs a column"),
        ({"rule": [{"column": "age", "above": "old", "give": "1"}, {"give": "0"}]}, "needs a number"),
    ],
)
def test_an_unfinished_field_is_refused_in_the_forms_words(unfinished, words):
    model = table("age A* Y").guess()
    model["spec"]["goal"] = "maximize"
    model["spec"]["stages"][0] |= unfinished
    error = refusal(model)
    assert words in error.reason and error.field == ("stages", 0, *unfinished)
