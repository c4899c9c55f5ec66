"""Every task can be won, and the best policies of three rules do as docs/results.md says."""

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given, settings, strategies
from invented import DOMAINS, IDS, random_domain

import dialogue_gym as dg
from benchmarks.inputs import PYDIAL
from benchmarks.rules.simple_policies import as_policy, load_winners, parse_setting
from dialogue_gym.domains.drafting import draft_domain


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_handcrafted_policy_against_the_agenda_user(domain):
    assert dg.evaluate("handcrafted", "Dialogue-v0", domain=domain, error_rate=0).success >= 0.99
    assert dg.evaluate("handcrafted", "Dialogue-v0", domain=domain, error_rate=0.15).success >= 0.95


@pytest.mark.parametrize("domain", [*DOMAINS, *PYDIAL])
@pytest.mark.parametrize("user", ["agenda", "bn", "mlp"])
def test_the_handcrafted_policy_wins_against_every_user(domain, user, request):
    if domain in PYDIAL:
        domain = request.getfixturevalue("real_data") / f"pydial/{domain}-rules.json"
    assert dg.evaluate("handcrafted", "Dialogue-v0", 2048, domain=domain, user=user, error_rate=0).success >= 0.95


@pytest.mark.parametrize(("setting", "winner"), load_winners().items(), ids=list(load_winners()))
def test_the_best_simple_policy_is_no_closer_to_the_handcrafted_one_than_published(setting, winner, request):
    """If this fails, search again with `python -m benchmarks.rules.published`."""
    if setting.endswith(PYDIAL):
        request.getfixturevalue("real_data")
    env_id, options = parse_setting(setting)
    simple, handcrafted = (
        dg.evaluate(policy, env_id, 2048, **options).scores
        for policy in (as_policy(winner["rules"], env_id, **options), "handcrafted")
    )
    gaps = simple - handcrafted
    # A lead of more than a point calls for a better handcrafted policy or a mended scorer, whatever was published.
    assert gaps.mean() <= min(winner["gap"], 1) + 3.5 * gaps.std() / len(gaps) ** 0.5


def test_a_drafted_domain_is_usable_unedited(tmp_path, real_data):
    draft = draft_domain(real_data / "tables/restaurant_db.json", tmp_path / "restaurants.yaml")
    assert dg.evaluate("handcrafted", "Dialogue-v0", domain=draft.domain, error_rate=0).success >= 0.95


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(
    strategies.integers(0, 2**32),
    strategies.integers(1, 400),
    strategies.integers(1, 8),
    strategies.integers(1, 30),
    strategies.sampled_from(["search", "query"]),
)
def test_the_handcrafted_policy_wins_on_any_domain(seed, entities, constraints, values, task):
    domain = random_domain(seed, entities, constraints, values, task)
    assert dg.evaluate("handcrafted", "Dialogue-v0", domain=domain, dialogues=500, error_rate=0).success >= 0.95


@pytest.mark.parametrize("env_id", [IDS[3], IDS[8]])
def test_the_measured_error_is_the_error_rate(env_id):
    env, turns = gym.make(env_id, error_rate=0.3).unwrapped, []
    env.action_space.seed(0)
    for seed in range(1200):
        env.reset(seed=seed)
        while not env.step(env.action_space.sample())[2]:
            pass
        turns += [turn for turn in env.transcript.turns if turn.user is not None]
    assert np.mean([turn.nbest[0][0] != turn.user for turn in turns]) == pytest.approx(0.3, abs=0.01)


class RawPolicy:
    """Reads only `observation="acts"`, and says only `actions="full"`. Trusts the top hypothesis."""

    INFORM, REQUEST, CONFIRM, HELLO, ACK, AFFIRM, REQALTS = 1, 2, 3, 7, 10, 11, 13

    def __init__(self, env):
        self.kinds, self.schedule = env.action_names, env.domain.task == "schedule"
        self.constraints = [number for number, slot in enumerate(env.domain.slots) if slot.constraint]
        self.required = [number for number, slot in enumerate(env.domain.slots) if slot.required]
        self.memory = {}

    def __call__(self, observations, masks):
        return [self.act(row, *(observations[key][row].tolist() for key in KEYS)) for row in range(len(masks))]

    def act(self, row, system_acts, system_slots, system_values, acts, slots, values):
        if system_acts[0] == self.HELLO:
            self.memory[row] = {"wanted": {}, "asked": set(), "shown": None, "offers": 0, "last": None}
        memory, requests = self.memory[row], []
        wanted, asked = memory["wanted"], memory["asked"]
        for act, slot, value in zip(acts, slots, values, strict=False):
            if act == self.INFORM:
                wanted[slot - 1] = value
            elif act in (self.REQUEST, self.CONFIRM):
                requests.append(slot - 1)
        codes = [wanted.get(slot, 0) for slot in self.constraints]
        unknown = self.constraints if memory["offers"] or self.schedule else self.required
        unknown = [slot for slot in unknown if slot not in wanted and (slot not in asked or slot in self.required)]
        if system_slots[0] == 1:
            memory["found"] = system_values[0] > 0 or system_slots[1] == 1
        if memory["shown"] != codes and unknown:
            asked.add(unknown[0])
            choice = ("request", unknown[0], 0)
        elif memory["shown"] != codes or not memory.get("found"):
            choice, memory["shown"] = (
                ("answer" if requests and not self.schedule else "offer", *[*requests, 0, 0][:2]),
                codes,
            )
            memory["offers"] += 1
        elif requests:
            choice = ("answer", *[*requests, 0][:2])
        elif self.REQALTS in acts:
            choice = ("alternative", 0, 0)
        elif self.schedule:
            accepted = self.ACK in acts or self.AFFIRM in acts
            waiting = "reqmore" if memory["last"] == "book" else "offer"
            waiting = "repeat" if waiting == "offer" and memory["last"] in ("offer", "alternative") else waiting
            choice = ("book" if accepted else waiting, 0, 0)
        else:
            choice = ("offer", 0, 0)
            choice = ("reqmore", 0, 0) if memory["last"] in ("offer", "answer", "alternative") else choice
        memory["last"] = choice[0]
        return [self.kinds.index(choice[0]), choice[1], 0, choice[2], *codes]


KEYS = ("system_act", "system_slot", "system_value", "user_act", "user_slot", "user_value")


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_raw_interface_is_enough_to_win(domain):
    options = {"domain": domain, "observation": "acts", "actions": "full", "error_rate": 0, "n_best": 1}
    policy = RawPolicy(gym.make("DialogueGym/Dialogue-v0", **options).unwrapped)
    result = dg.evaluate(policy, "Dialogue-v0", dialogues=2000, **options)
    assert result.success >= 0.99, result.failures
