"""`raw_ppo`: its memory, its copying of values, its training and its runs."""

import json
import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest
import torch
from invented import DOMAINS, cafes, random_domain

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.learning.raw.memory import Memory
from dialogue_gym.policies.learning.raw.network import Memories, RawNetwork
from dialogue_gym.policies.learning.raw.policy import RawPolicy
from dialogue_gym.policies.learning.raw.reading import PLACES
from dialogue_gym.policies.learning.raw.training import _Learner
from dialogue_gym.policies.loading import load_policy

RAW = {"observation": "acts", "actions": "full"}
STORED = Path(__file__).parents[1] / "formats" / "run-v2-raw"


@pytest.fixture(autouse=True)
def short_curves(monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 30)
    monkeypatch.setattr("dialogue_gym.policies.learning.rounds._REPORTS", 1)


@pytest.fixture(scope="module")
def free():
    """The stored network, tied to no options."""
    return RawPolicy(load_policy(STORED)[0].network, {})


def test_the_memory_and_its_gradients_are_those_of_a_plain_loop():
    torch.manual_seed(0)
    memory, inputs, earlier = Memory(3, 4), torch.randn(6, 3), np.array([-1, -1, 0, 1, -1, 3])
    rows, weights = [], torch.randn(6, 4)
    for row, source in zip(inputs, earlier, strict=True):
        gate = memory.gate(row).sigmoid()
        rows.append((1 - gate) * (rows[source] if source >= 0 else 0) + gate * memory.proposal(row))
    results = torch.stack(rows), memory(inputs, earlier, None)
    torch.testing.assert_close(*results)
    torch.testing.assert_close(*(torch.autograd.grad((one * weights).sum(), memory.parameters()) for one in results))


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_minibatch_gives_the_probabilities_that_play_did(domain, free):
    batch = Dialogues(Options(domain=domain, error_rate=0.5, n_best=8, **RAW), 12)
    batch.seeds.reseed(list(range(12)))
    turns, _ = _Learner(free, [batch], np.random.default_rng(0), [])._play(12, np.inf, None)
    for part in turns.parts(3):
        scores = free.network(part.inputs, free.descriptions, Memories())[0]
        again = free.chooser.likelihood(scores, part.inputs, part.is_open, part.choices)[0]
        assert again.detach().numpy() == pytest.approx(part.log_ps, abs=1e-3)


def test_a_step_makes_the_choices_that_went_well_likelier(monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.raw.training._WORTH_WEIGHT", 0)
    torch.manual_seed(0)
    batch = Dialogues(Options.of("TownInfo-Agenda-v0", **RAW), 32)
    batch.seeds.reseed(list(range(32)))
    learner = _Learner(RawPolicy(RawNetwork(), {}), [batch], np.random.default_rng(0), [])
    turns = learner._play(32, np.inf, None)[0]
    assert turns.advantages.mean() == pytest.approx(0, abs=1e-5) and turns.advantages.std() == pytest.approx(1)
    learner._descend(learner._ppo_losses(turns, entropy_weight=0), 1e-4)
    gains = learner._judged(turns, all_wanted=False)[1].detach().numpy() - turns.log_ps
    assert gains @ turns.advantages > 0


def test_a_first_turn_is_worth_what_its_dialogue_scores_above_a_failure(free, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.raw.training._LAMBDA", 1)
    batch = Dialogues(Options.of("TownInfo-Agenda-v0", **RAW), 12)
    batch.seeds.reseed(list(range(12)))
    turns, _ = _Learner(free, [batch], np.random.default_rng(0), [])._play(12, np.inf, None)
    successes, lengths = batch.results["success"], np.bincount(turns.rows)
    assert successes.any()
    assert turns.returns[:12] == pytest.approx(0.04 * successes * (20 - lengths + 25), abs=1e-4)


def test_the_stored_run_still_plays_well():
    stored, rules = (dg.evaluate(policy, "TownInfo-Agenda-v1", 500) for policy in (STORED, "handcrafted"))
    assert stored.success > rules.success - 0.05


def test_the_tracker_plays_no_part(free):
    focus, bayes = (dg.evaluate(free, dialogues=200, tracker=tracker, **RAW) for tracker in ("focus", "bayes"))
    assert np.array_equal(focus.scores, bayes.scores)


def test_every_value_is_remembered_and_treated_alike():
    manager, talks = dg.DialogueManager(STORED), set()
    for food in manager.domain.slots[manager.domain.slot_names.index("food")].values:
        manager.start()
        acts = [manager.respond([(f'inform(food="{food}")', 0.9)]), manager.respond("inform(type=restaurant)")]
        while not any(item.slot == "name" for item in acts[-1]) and len(acts) < 9:
            acts.append(manager.respond("affirm()" if "confirm" in acts[-1].types else "inform(=dontcare)"))
        assert ("food", food) in [(item.slot, item.value) for item in acts[-1]]
        talks.add(tuple(tuple((item.type, item.slot) for item in act) for act in acts))
    assert len(talks) == 1


def test_a_turn_that_the_manager_answers_itself_is_remembered():
    manager = dg.DialogueManager(STORED)
    manager.start()
    assert ("name", "none") in [(i.slot, i.value) for i in manager.respond("inform(pricerange=cheap,food=martian)")]
    act = manager.respond("inform(type=restaurant,food=dontcare)")
    for _ in range(8):
        if any(item.slot == "name" for item in act):
            break
        act = manager.respond("affirm()" if "confirm" in act.types else "inform(=dontcare)")
    assert ("pricerange", "cheap") in [(item.slot, item.value) for item in act]


def test_a_new_value_replaces_the_one_heard_least(free):
    domain = random_domain(0, values=PLACES + 1, several=False)
    number, slot = next((number, slot) for number, slot in enumerate(domain.slots) if len(slot.values) == PLACES + 1)
    manager = dg.DialogueManager(free, domain, **RAW)
    manager.start()
    for at, value in enumerate(slot.values):
        manager.respond([(f'inform({slot.name}="{value}")', 0.2 if at == 2 else 0.5)])
    assert set(free._reader._codes[0, number] - 2) == set(range(PLACES + 1)) - {2}


def test_the_default_with_raw_options_imitates_and_learns(monkeypatch, training_seed):
    monkeypatch.setattr("dialogue_gym.policies.learning.raw.training._FEWEST_ROUNDS", 12)
    monkeypatch.setattr("dialogue_gym.policies.learning.raw.training._IMITATION_SHARE", 0.8)
    training = dg.train("Dialogue-v0", domain=cafes(), steps=8000, seed=training_seed, **RAW)
    assert (training.settings.algo, training.warm_start) == ("raw_ppo", "handcrafted")
    assert training.curve[-1].steps <= 8000
    assert dg.evaluate(training.model, "Dialogue-v0", 200, domain=cafes()).success > 0.8


def test_rewards_alone_teach_it(monkeypatch, training_seed):
    monkeypatch.setattr("dialogue_gym.policies.learning.raw.training._FEWEST_ROUNDS", 30)
    training = dg.train("Dialogue-v0", algo="raw_ppo", domain=cafes(), steps=12_000, seed=training_seed)
    assert dg.evaluate(training.model, "Dialogue-v0", 200, domain=cafes()).success > 0.5


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_run_plays_as_it_was_trained_in_every_task(domain, tmp_path):
    training = dg.train(algo="raw_ppo", domain=domain, config={"dialogues": 6}, out=tmp_path)
    assert (training.warm_start, training.curve[-1].dialogues) == (None, 6)
    stored, in_memory = (dg.evaluate(policy, dialogues=20) for policy in (tmp_path, training.policy))
    assert np.array_equal(stored.scores, in_memory.scores)
    manager = dg.DialogueManager(tmp_path)
    manager.start(dg.Calendar(date(2028, 2, 21), ("2028-02-22 pm",)) if domain == "appointment" else None)
    assert manager.respond("hello()").items


def test_a_seed_gives_one_policy_and_an_interrupted_run_starts_again(tmp_path):
    def stop(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dg.train(steps=150, out=tmp_path, progress=stop, **RAW)
    resumed, same, other = dg.resume(tmp_path), dg.train(steps=150, **RAW), dg.train(steps=150, seed=1, **RAW)
    weights = [training.policy.arrays()["trunk.weight"] for training in (resumed, same, other)]
    assert np.array_equal(weights[0], weights[1])
    assert not np.array_equal(weights[0], weights[2])


def test_settings_of_sb3_keep_their_algorithm():
    assert dg.train(steps=64, config={"n_envs": 8}, **RAW).settings.algo == "maskable_ppo"


def test_other_options_are_refused_and_leave_no_run(tmp_path):
    with pytest.raises(dg.InputError, match='needs observation="acts" and actions="full"'):
        dg.train(algo="raw_ppo", actions="summary", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": np.array(2)}, "upgrade"),
        ({"trunk.bias": np.zeros(3, np.float32)}, "damaged"),
        ({"trunk.bias": RawNetwork().trunk.bias.detach().numpy() * np.nan}, "damaged"),
    ],
)
def test_damaged_arrays_are_refused(change, message, tmp_path):
    run = shutil.copytree(STORED, tmp_path / "run")
    with np.load(STORED / "policy.npz") as arrays:
        np.savez(run / "policy.npz", **dict(arrays) | change)
    with pytest.raises(dg.InputError, match=message):
        load_policy(run)


def test_the_command_says_that_it_imitated_and_that_the_result_is_poor(run_main, tmp_path):
    command = ["train", "--observation", "acts", "--actions", "full", "--steps", 20, "--dialogues", 20, "--out"]
    out = run_main(*command, tmp_path / "a")[1]
    assert "Trained raw_ppo after imitating handcrafted" in out
    assert "far below the handcrafted one" in out
    assert "a larger budget with --steps" in json.loads(run_main(*command, tmp_path / "b", "--json")[1])["advice"]


def test_advice_names_the_likely_cause_and_spares_a_good_policy(caplog):
    poor = dg.train(algo="ppo", steps=64, **RAW)
    assert poor.advice.splitlines()[1].startswith("- --algo raw_ppo")
    assert dg.train(algo=lambda *_: "handcrafted").advice is None
    assert caplog.messages == [poor.advice]
