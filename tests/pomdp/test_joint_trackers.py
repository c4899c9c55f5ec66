"""The trackers `his` and `buds` against inference over every joint goal of a tiny domain."""

from collections import defaultdict
from dataclasses import replace
from itertools import product
from math import prod

import numpy as np
import pytest
from system.test_trackers import Listener

from dialogue_gym import evaluate
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.system.trackers import partitions, priors
from dialogue_gym.system.trackers.buds import CLASH
from dialogue_gym.system.trackers.his import HisTracker
from dialogue_gym.system.trackers.model import load_tracker, shipped_model

# Only hotels have stars and parking, and only those with two stars have a pool.
VALUES = {"type": ("bar", "hotel"), "stars": ("one", "two"), "pool": ("indoor", "open"), "parking": ("free", "paid")}
NEEDS = {"stars": ("type", ("hotel",)), "pool": ("stars", ("two",)), "parking": ("type", ("hotel",))}
CELLS = [(0, -1, -1, -1), (0, -1, -1, -1), (1, 0, -1, 0), (1, 1, 0, 1), (1, 1, 1, 1), (1, 1, 0, 0)]
ENTITIES = [{slot: VALUES[slot][v] for slot, v in zip(VALUES, row, strict=True) if v >= 0} for row in CELLS]
TINY = Domain(
    "tiny",
    "search",
    (Slot("name", tuple("abcdef")), *(Slot(s, v, constraint=True, only_with=NEEDS.get(s)) for s, v in VALUES.items())),
    np.array([(number, *row) for number, row in enumerate(CELLS)], np.int32),
)


def his_listener(kept):
    listener = Listener("his", TINY)
    listener.side.tracker = HisTracker(load_tracker("his"), TINY, 1, kept)
    return listener


def goals_of(listener):
    tracker, names = listener.side.tracker, {partitions.OPEN: None, partitions.ANOTHER: "another"}
    return {
        tuple(names[v] if v in names else listener.codec.value_text(s, v) for s, v in enumerate(values) if s): p
        for p, values in zip(tracker.partitions["p"][0], tracker.branches["value"][0].tolist(), strict=True)
        if p > 0
    }


def random_turn(rng):
    """The system's act, and hypotheses as (text, score, values stated, values denied)."""
    slot, asks = str(rng.choice(list(VALUES))), rng.random() < 0.5
    shown, hypotheses = None if asks else str(rng.choice(VALUES[slot])), []
    for score in sorted(rng.dirichlet(np.ones(4))[:3], reverse=True):
        spoken = map(str, rng.choice(list(VALUES), rng.integers(3), replace=False))
        stated, denied = {name: str(rng.choice([*VALUES[name], "dontcare"])) for name in spoken}, {}
        items = [f"inform({name}={value})" for name, value in stated.items()]
        if shown and (answer := rng.choice(["", "affirm()", "negate()", f"deny({slot}={shown})"])):
            items.append(answer)
            if slot not in stated:
                (stated if answer == "affirm()" else denied)[slot] = shown
        hypotheses.append(("|".join(items) or "thankyou()", float(score), stated, denied))
    return f"request({slot})" if asks else f"confirm({slot}={shown})", slot, shown, hypotheses


def forward(belief, questioned, shown, hypotheses):
    """One step of the forward algorithm, by the model of docs/managers.md."""
    model, new = shipped_model(), defaultdict(float)
    believed = {pair for goal in belief for pair in zip(VALUES, goal, strict=True)}
    speaking = [(score, said, dict(no.items() & believed)) for _, score, said, no in hypotheses]
    speaking = [(score, said, no) for score, said, no in speaking if said or no]
    mentioned = {slot for _, said, no in speaking for slot in (*said, *no)}
    readings = [(score**model.power, said, no) for score, said, no in speaking]
    readings.append(((1 - sum(score for score, _, _ in speaking)) ** model.silence_power, {}, {}))
    for (goal, p), (weight, said, no) in product(belief.items(), readings):
        before = dict(zip(VALUES, goal, strict=True))
        after, given = dict(before), {s: v for s, v in before.items() if v in VALUES[s] and s not in said | no}
        for slot in (slot for slot in VALUES if slot in mentioned):
            context = "other_question" if slot != questioned else "checked" if shown else "asked"
            habits, held = model.contexts[context], before[slot]
            moves, repeats = (
                (habits.first, 0) if held is None else (habits.change, (1 - habits.change) * habits.restate)
            )
            if slot in no:
                weight *= model.denial_gain * (moves if held == no[slot] else 1)
                after[slot] = "another" if held == no[slot] else held
            elif slot in said:
                after[slot] = value = said[slot]
                prior, gain = habits.dontcare, model.dontcare_gain
                if value != "dontcare":
                    among = [entity for entity in ENTITIES if given.items() <= entity.items()]
                    share = (sum(entity.get(slot) == value for entity in among) + 1 / 2) / (len(among) + 1)
                    prior, gain = (1 - habits.dontcare) * (1 / 2 + share) / 2, 2 * model.gain
                    given[slot] = value
                if context == "checked":
                    prior = prior * (1 - model.suggested) + model.suggested * (value == shown)
                    gain = model.yes_gain if value == shown else gain
                weight *= gain * (moves * prior + repeats * (prior if held == "another" else held == value))
            else:
                weight *= 1 - (moves + repeats) * (1 - model.miss)
        new[tuple(after.values())] += p * weight
    return {goal: p / sum(new.values()) for goal, p in new.items()}


@pytest.mark.parametrize("seed", range(12))
def test_unpruned_partitions_hold_the_exact_joint_belief(seed):
    rng, listener, belief = np.random.default_rng(seed), his_listener(5**4), {(None,) * 4: 1.0}
    listener.hear("hello()")
    for _ in range(4):
        system, slot, shown, hypotheses = random_turn(rng)
        by_slot = listener.hear(system, *(hypothesis[:2] for hypothesis in hypotheses))
        belief = forward(belief, slot, shown, hypotheses)
        assert goals_of(listener) == pytest.approx(belief)
        for at, name in enumerate(VALUES):
            for value in (*VALUES[name], "dontcare"):
                exact = sum(p for goal, p in belief.items() if goal[at] == value)
                assert by_slot.get(name, {}).get(value, 0) == pytest.approx(exact)


@pytest.mark.parametrize("seed", range(4))
def test_pruning_keeps_the_likeliest_partitions(seed):
    rng, listener, belief = np.random.default_rng(seed), his_listener(3), {(None,) * 4: 1.0}
    listener.hear("hello()")
    for _ in range(5):
        system, slot, shown, hypotheses = random_turn(rng)
        listener.hear(system, *(hypothesis[:2] for hypothesis in hypotheses))
        best = sorted(forward(belief, slot, shown, hypotheses).items(), key=lambda pair: -pair[1])[:3]
        belief = {goal: p / sum(p for _, p in best) for goal, p in best}
        assert goals_of(listener) == pytest.approx(belief) and list(goals_of(listener)) == list(belief)


def test_confirming_one_item_of_a_hypothesis_settles_the_other():
    beliefs = {}
    for tracker in ("his", "bayes"):
        listener = Listener(tracker)
        listener.hear(
            "hello()", ("inform(area=north,pricerange=cheap)", 0.55), ("inform(area=south,pricerange=moderate)", 0.45)
        )
        beliefs[tracker] = listener.hear("confirm(area=south)", ("affirm()", 0.99))["pricerange"]["moderate"]
    assert beliefs["his"] > 0.8 and beliefs["bayes"] < 0.5


def test_a_value_goes_through_the_grounding_states():
    listener = Listener("his", TINY)

    def state_after(system, user):
        listener.hear(system, (user, 1.0))
        return partitions.GROUNDING[listener.side.tracker.branches["grounding"][0, 0, 1]]

    assert state_after("hello()", "hello()") == "initial"
    assert state_after("reqmore()", "inform(type=bar)") == "informed"
    assert state_after("confirm(type=bar)", "null()") == "queried"
    assert state_after("repeat()", "affirm()") == "grounded"
    assert state_after("inform(name=a,type=bar)", "deny(type=bar)") == "denied"
    assert state_after("request(type)", "inform(=hotel)") == "informed"
    assert state_after("inform(name=c,type=hotel)", "thankyou()") == "grounded"


def test_a_default_is_assumed_until_it_is_replaced_or_denied():
    listener = Listener("his", "railway")
    assert listener.hear("hello()", ("inform(destination=Madrid)", 0.9))["origin"] == pytest.approx({"Valencia": 0.6})
    assert "origin" not in listener.hear("confirm(origin=Valencia)", ("negate()", 1.0))
    assert listener.hear("request(origin)", ("inform(class=first)", 1.0))["class"] == pytest.approx({"first": 1})


def test_the_priors_of_a_large_table_come_from_an_even_sample():
    cells = np.tile(TINY.cells, (2000, 1))
    cells[:, 0] = np.arange(len(cells))
    cells[:, 1] = cells[:, 0] >= 9000
    large = replace(TINY, slots=(Slot("name", tuple(map(str, cells[:, 0]))), *TINY.slots[1:]), cells=cells)
    every, bars, hotels = np.bitwise_count(priors.holders_of(large).view(np.uint64)[:3]).sum(axis=1)
    assert (every, bars, hotels) == (4000, 3000, 1000)


@pytest.mark.parametrize("seed", range(12))
def test_belief_propagation_gives_the_exact_belief_of_each_slot(seed):
    rng, buds, bayes = np.random.default_rng(seed), Listener("buds", TINY), Listener("bayes", TINY)
    for _ in range(5):
        system, _, _, hypotheses = random_turn(rng)
        found, alone = (each.hear(system, *(hypothesis[:2] for hypothesis in hypotheses)) for each in (buds, bayes))
        alone = {slot: alone.get(slot, {}) | {None: 1 - sum(alone.get(slot, {}).values())} for slot in VALUES}
        exact, total = defaultdict(float), 0.0
        for values in product(*alone.values()):
            goal = dict(zip(VALUES, values, strict=True))
            clashes = [
                goal[slot] in VALUES[slot] and goal[parent] in VALUES[parent] and goal[parent] not in needed
                for slot, (parent, needed) in NEEDS.items()
            ]
            weight = prod(alone[slot][value] for slot, value in goal.items()) * CLASH ** sum(clashes)
            total += weight
            for pair in goal.items():
                exact[pair] += weight
        beliefs = {(slot, value): p for slot, belief in found.items() for value, p in belief.items()}
        assert beliefs == pytest.approx({pair: p / total for pair, p in exact.items() if pair[1]})


@pytest.mark.parametrize("tracker", ["his", "buds"])
def test_evidence_about_one_slot_changes_what_is_looked_up_in_another(tracker):
    listener = Listener(tracker, TINY)
    assert (
        next(iter(listener.hear("hello()", ("inform(type=bar)", 0.55), ("inform(type=hotel)", 0.4))["type"])) == "bar"
    )
    assert next(iter(listener.hear("reqmore()", ("inform(stars=two)", 0.9))["type"])) == "hotel"
    assert listener.side.systems["match_count"][0] == 3


def test_without_dependencies_buds_is_bayes():
    bayes, buds = (evaluate("handcrafted", dialogues=300, domain="railway", tracker=t) for t in ("bayes", "buds"))
    assert np.array_equal(bayes.scores, buds.scores)
