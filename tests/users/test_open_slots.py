"""The option `open_slots`: goals leave as many slots open as real callers' do."""

from dataclasses import replace

import numpy as np
import pytest
from invented import DOMAINS, cafes

import dialogue_gym as dg
from dialogue_gym.domains.domain import Domain, GoalSettings, Slot
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.goals.openness import OPEN_SHARE, chance_to_drop


def table(optional, sizes, task="search", required=0):
    """Every entity has a value in every slot."""
    slots = [Slot("name", tuple("abcdef"))]
    slots += [Slot(f"c{n}", ("x", "y"), constraint=True, required=n >= optional) for n in range(optional + required)]
    slots += [Slot("phone", tuple("123456"), requestable=True)]
    cells = np.random.default_rng(0).integers(2, size=(6, len(slots)), dtype=np.int32)
    cells[:, 0] = cells[:, -1] = np.arange(6)
    return Domain("table", task, tuple(slots), cells, goals=GoalSettings(constraints=sizes))


def first_goals(domain, count=1500, **options):
    played = transcripts(*load_policy("handcrafted", "Dialogue-v2", domain=domain, **options), count, 0)
    return [talk.first_goal or talk.goal for talk in played]


def open_shares(goals, slots):
    return [np.mean([goal.constraints.get(slot, "dontcare") == "dontcare" for goal in goals]) for slot in slots]


def test_the_share_is_that_of_the_real_training_calls_and_their_domain_gets_it_back(dstc2, real_data):
    slots = "area", "food", "pricerange"
    real = [call.first_goal or call.goal for call in dstc2("train")[1]]
    assert np.mean(open_shares(real, slots)) == pytest.approx(OPEN_SHARE, abs=0.0005)
    drawn = first_goals(dg.load_domain(real_data / "pydial/CamRestaurants-rules.json"))
    assert open_shares(drawn, slots) == pytest.approx([OPEN_SHARE] * 3, abs=0.04)


@pytest.mark.parametrize("task", ["search", "query"])
@pytest.mark.parametrize(
    ("optional", "sizes", "required"), [(3, (3, 3), 0), (3, (1, 3), 0), (2, (1, 2), 0), (2, (3, 3), 0), (1, (1, 1), 1)]
)
def test_each_optional_slot_is_left_open_that_often_and_no_goal_is_empty(task, optional, sizes, required):
    goals = first_goals(table(optional, sizes, task, required))
    shares = open_shares(goals, [f"c{n}" for n in range(optional + required)])
    assert shares[:optional] == pytest.approx([OPEN_SHARE] * optional, abs=0.04)
    assert not any(shares[optional:])
    assert all(goal.constraints for goal in goals)


def test_a_slot_that_does_not_apply_is_not_counted_as_open():
    domain = table(2, (2, 2), required=1)
    slots = [replace(slot, only_with=("c2", ("x",))) if slot.name == "c0" else slot for slot in domain.slots]
    cells = domain.cells.copy()
    cells[cells[:, 3] == 1, 1] = -1
    assert chance_to_drop(replace(domain, slots=tuple(slots), cells=cells)) == pytest.approx(OPEN_SHARE)


@pytest.mark.parametrize("domain", [*DOMAINS, table(5, (1, 5)), table(1, (1, 1))], ids=[*DOMAINS, "wide", "one_slot"])
def test_goals_that_are_open_enough_or_cannot_shrink_stay_the_same(domain):
    assert first_goals(domain, 100) == first_goals(domain, 100, open_slots=False)


def test_with_the_option_off_goals_have_the_domains_size():
    assert {len(goal.constraints) for goal in first_goals(cafes(), 100, open_slots=False)} == {2}


def test_a_given_goal_is_left_whole():
    goal, user = dg.Goal({"area": "north", "price": "cheap"}, ("phone",)), dg.SimulatedUser(cafes(), open_slots=True)
    for seed in range(20):
        user.start(seed, goal=goal)
        assert user.transcript.first_goal == goal


def test_some_callers_have_one_wish_where_goals_are_open_enough_but_never_that_small():
    hotels = dg.load_domain("city").domains["hotel"]
    hotels = replace(hotels, goals=replace(hotels.goals, named=0, books=0))

    def share_with_one_wish(**options):
        return np.mean([len(goal.constraints) == 1 for goal in first_goals(hotels, 2000, **options)])

    assert share_with_one_wish() == pytest.approx(0.1, abs=0.03) and share_with_one_wish(open_slots=False) == 0
