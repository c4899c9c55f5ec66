from collections import Counter
from datetime import date

import pytest
from invented import as_v0, cafes

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


def goals(domain, count, **options):
    user = dg.SimulatedUser(domain, **as_v0(user="standard", **options))
    for seed in range(count):
        user.start(seed)
        yield user.transcript.first_goal, user


def matches(domain, constraints):
    wanted = {domain.slot_names.index(name): value for name, value in constraints.items()}
    facts = set(map(tuple, domain.more_cells.tolist()))
    return [
        entity
        for entity, row in enumerate(domain.cells.tolist())
        if all(
            row[s] == (v := domain.slots[s].values.index(value)) or (entity, s, v) in facts
            for s, value in wanted.items()
        )
    ]


def test_town_goals_respect_the_type_and_some_match_nothing():
    town, unmatched = dg.load_domain("towninfo"), 0
    for goal, _ in goals(town, 300):
        for slot in town.slots:
            if slot.only_with and (slot.name in goal.constraints or slot.name in goal.requests):
                assert goal.constraints[slot.only_with[0]] in slot.only_with[1]
        assert goal.requests
        assert not set(goal.requests) & set(goal.constraints)
        unmatched += not matches(town, goal.constraints)
    assert 0.08 < unmatched / 300 < 0.25


def test_a_truthful_nothing_matches_makes_the_goal_winnable():
    domain, revised = cafes(no_match=1.0), 0
    for goal, user in goals(domain, 30):
        if not matches(domain, user.goal.constraints):
            while not matches(domain, wanted := user.goal.constraints):
                user.respond("inform(name=none," + ",".join(map("=".join, wanted.items())) + ")")
            revised += user.goal.constraints != goal.constraints
    assert revised > 20


def test_a_false_nothing_matches_changes_no_goal():
    for _, user in goals(cafes(changes=0), 20):
        before = user.goal
        user.respond(f"inform(name=none,area={before.constraints['area']})")
        assert user.goal == before


@pytest.mark.parametrize(("scenario", "cases"), [("S1", 5), ("S2", 10)])
def test_railway_scenarios_have_the_papers_cases(scenario, cases):
    drawn = [goal for goal, _ in goals("railway", 250, scenario=scenario)]
    counts = Counter(frozenset(goal.requests) for goal in drawn)
    assert len(counts) == cases
    assert min(counts.values()) > 250 / cases / 2
    assert 0.5 < sum(goal.constraints["origin"] == "Valencia" for goal in drawn) / 250 < 0.7


def test_appointment_goals_cover_only_free_half_days_until_one_is_shared():
    def named(goal, start):
        for ordinal in range(start.toordinal(), start.toordinal() + 14):
            day, week = date.fromordinal(ordinal), 1 + (ordinal - start.toordinal() + start.weekday()) // 7
            facts = {"week": str(week), "dayofweek": f"{day:%A}", "dayofmonth": str(day.day), "month": f"{day:%B}"}
            yield from (f"{day} {time}" for time in ("am", "pm") if goal.items() <= (facts | {"time": time}).items())

    sizes = Counter()
    for goal, user in goals("appointment", 40, max_turns=60):
        while True:
            wanted = user.goal.constraints
            half_days = set(named(wanted, goal.calendar.start))
            assert half_days
            assert half_days <= set(goal.calendar.free)
            sizes[len(half_days) > 1] += 1
            if half_days & set(user.system_calendar.free):
                break
            assert not user.respond("inform(name=none," + ",".join(map("=".join, wanted.items())) + ")").done
            assert not half_days & set(named(user.goal.constraints, goal.calendar.start))
    assert sizes[True] > 3
    assert sizes[False] > 3


def test_an_appointment_goal_stays_in_the_calendar_whatever_the_user_asks_for():
    class Stubborn:
        def respond(self, system_act, goal):
            return "inform(dayofweek=Monday,dayofmonth=1,month=January,week=3)"

    user = dg.SimulatedUser("appointment", **as_v0(user=Stubborn, error_rate=0, patience=1000))
    user.start(seed=0)
    while not user.respond("inform(name=none,dayofweek=Monday,dayofmonth=1,month=January,week=3)").done:
        goal = user._users.minds[0]["goal"]
        assert 0 <= goal["half_day"] < 28
        assert int(goal["free"]) >> int(goal["half_day"]) & 1


def test_a_goal_can_be_won_where_a_parent_slot_has_several_values(tmp_path):
    rows = "".join(f"  - {{name: n{number}, type: 'bar;hotel', stars: {number}}}\n" for number in range(5))
    (tmp_path / "inns.yaml").write_text(
        "version: 1\nslots:\n  type: {constraint: true, required: true, separator: ';'}\n"
        "  stars: {constraint: true, requestable: true, only_with: {type: [hotel]}}\nentities:\n" + rows
    )
    assert (
        dg.evaluate("handcrafted", "Dialogue-v0", domain=tmp_path / "inns.yaml", error_rate=0.0, dialogues=100).success
        == 1
    )


def test_no_goal_has_fewer_constraints_than_the_minimum():
    domain = cafes()
    domain.cells[1:, 2] = -1
    assert all(len(goal.constraints) == 2 for goal, _ in goals(domain, 20))


@pytest.mark.parametrize("user", ["agenda", "bn", "mlp"])
def test_nobody_states_what_they_are_calling_to_ask(user):
    for transcript in transcripts(*load_policy("wizard", "Dialogue-v0", domain="railway", user=user), 60, seed=0):
        assert not set(transcript.first_goal.requests) & set(transcript.goal.constraints)
