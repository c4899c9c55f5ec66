"""The masks of full actions, and summary policies as teachers of them."""

import json

import gymnasium as gym
import numpy as np
import pytest
from invented import DOMAINS, cafes

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.teachers import load_teacher
from dialogue_gym.policies.playing import play
from dialogue_gym.system.full import FIRST_WANTED, KIND, SLOT, VALUE


def test_the_mask_allows_what_has_been_heard():
    domain, seen = cafes(), []
    env = gym.make("DialogueGym/Dialogue-v1", domain=domain, actions="full").unwrapped
    area, phone = map(domain.slot_names.index, ("area", "phone"))
    north, south = (2 + domain.slots[area].values.index(value) for value in ("north", "south"))

    def offer(observations, masks):
        seen.append([set(np.flatnonzero(part)) for part in np.split(masks[0], env.action_space.nvec.cumsum()[:-1])])
        return [[env.action_names.index("offer" if len(seen) > 1 else "reqmore"), 0, 0, 0, 0, 0]]

    manager = dg.DialogueManager(offer, domain, actions="full")
    manager.start()
    for nbest in ("hello()", [("inform(area=north)", 0.6), ("inform(area=south)", 0.2)], "request(phone)"):
        manager.respond(nbest)
    kinds = [{env.action_names[kind] for kind in parts[KIND]} for parts in seen]
    assert kinds[0] == {"request", "offer", "repeat", "reqmore"}
    assert kinds[1] - kinds[0] == {"confirm", "select", "confreq"}
    assert kinds[2] - kinds[1] == {"answer", "alternative", "bye"}
    assert [phone in parts[SLOT] for parts in seen] == [False, False, True]
    assert [parts[VALUE] for parts in seen] == [{0}, {0, north, south}, {0, north, south}]
    assert seen[2][FIRST_WANTED:] == [{0, north, south}, {0}]


def is_allowed(system, actions, rows=True):
    starts = system.actions.limits.cumsum() - system.actions.limits
    return np.take_along_axis(system.masks(), actions + starts, 1)[(system.phase > 0) & rows].all()


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("policy", ["handcrafted", "wizard", "random summary"])
def test_a_translated_action_says_what_the_summary_action_would(domain, policy):
    rng, compared = np.random.default_rng(0), []
    if policy == "random summary":
        policy = dg.FullActionPolicy(lambda _, masks: (rng.random(masks.shape) * masks).argmax(1))
    teacher, options = load_teacher(policy, Options.of("Dialogue-v0", domain=domain, actions="full", error_rate=0.3))
    inner, chosen = teacher._policy.act, []
    teacher._policy.act = lambda system: chosen.append(inner(system)) or chosen[-1]

    def compare(batch, actions):
        summary, names, acts = teacher._own, teacher._own.actions.names, []
        within_summary_mask = summary.masks()[np.arange(batch.size), chosen[-1]]
        assert is_allowed(batch.system, actions, within_summary_mask)
        for side, taken in ((summary, chosen[-1]), (batch.system, actions)):
            side.act(taken)
            acts.append([act["items"][: act["count"]].tolist() for act in side.acts])
        for row in np.flatnonzero(batch.phase):
            many_answers = names[chosen[-1][row]] == "answer" and int(summary.systems["pending"][row]).bit_count() > 2
            if many_answers or names[chosen[-1][row]].startswith("mixed"):
                assert set(acts[1][row]) <= set(acts[0][row])
            else:
                assert acts[1][row] == acts[0][row]
            compared.append(acts[1][row] == acts[0][row])

    list(play(teacher, options, 60, 0, watch=compare))
    assert len(compared) > 200
    assert np.mean(compared) > 0.95


def test_the_random_policy_keeps_to_the_mask():
    allowed = []
    teacher = load_teacher("random", Options(actions="full"))
    list(play(*teacher, 20, 0, watch=lambda batch, actions: allowed.append(is_allowed(batch.system, actions))))
    assert all(allowed)


def test_an_sb3_model_imitates_a_summary_policy_in_full_actions():
    from sb3_contrib import MaskablePPO

    model = MaskablePPO("MlpPolicy", dg.make_vec_env("Dialogue-v0", 2, domain=cafes(), actions="full"), seed=0)
    before = dg.evaluate(model, dialogues=200).success
    dg.imitate(model, "handcrafted", 4000)
    assert dg.evaluate(model, dialogues=200).success > max(0.5, before + 0.3)


def test_a_run_of_version_1_takes_the_actions_that_it_took_without_masks(tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 10)
    network = dg.train("TownInfo-Agenda-v0", actions="full", steps=64, out=tmp_path).model.policy
    record = json.loads((tmp_path / "run.json").read_text())

    def acts(policy):
        corpus = dg.simulate(policy, "TownInfo-Agenda-v0", 10, actions="full")
        return [turn.system for transcript in corpus for turn in transcript.turns]

    unmasked = acts(lambda observations, masks: network.predict(observations, deterministic=True)[0])
    assert acts(tmp_path) != unmasked
    (tmp_path / "run.json").write_text(json.dumps(record | {"version": 1}))
    assert acts(tmp_path) == unmasked
