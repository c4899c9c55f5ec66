"""Exporting a policy, and running the file."""

import copy
import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.policies.learning.models.building import build_network
from dialogue_gym.policies.learning.models.policy import ModelPolicy
from dialogue_gym.policies.learning.models.wrappers import Wrappers
from dialogue_gym.policies.learning.settings import SB3_ALGORITHMS, load_settings
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play

FORMATS = Path(__file__).parents[1] / "formats"
KEPT = FORMATS / "policy-v1.onnx"  # exported from run-v1
CHECKED = FORMATS / "policy-v2.onnx"  # likewise
TOWN = "DialogueGym/TownInfo-Agenda-v0"


def actions_of(policy, dialogues=30, **options):
    taken = []

    def note(batch, actions):
        taken.extend(actions[batch.phase != 0].tolist())

    list(play(*load_policy(policy, **options), dialogues, 5, watch=note))
    return taken


def shaken(network):
    """Random weights, with which the actions depend on the inputs."""
    generator = torch.Generator().manual_seed(0)
    for weight in network.parameters():
        weight.data = 0.3 * torch.randn(weight.shape, generator=generator)
    return network


def untrained(algo, **given):
    options = Options.of(TOWN, max_turns=8, **given)
    system = system_side(options)
    network = build_network(load_settings(algo=algo), system, system.observation.space, system.actions.space)
    return ModelPolicy(shaken(network), options, Wrappers()), vars(options)


def small_model(env, name="MlpPolicy", **arguments):
    model = PPO(name, env, n_steps=16, batch_size=16, n_epochs=1, seed=0, policy_kwargs={"net_arch": [8], **arguments})
    shaken(model.learn(64).policy)
    return model


def edited(tmp_path, change):
    model = onnx.load(KEPT)
    record = json.loads(model.metadata_props[0].value)
    change(model, record)
    for entry in model.metadata_props:
        entry.value = json.dumps(record)
    (file := tmp_path / "edited.onnx").write_bytes(model.SerializeToString())
    return file


CASES = [(algo, {}) for algo in SB3_ALGORITHMS] + [
    ("maskable_ppo", {"observation": "nbest", "domain": "railway", "tracker": FORMATS / "tracker-v1.json"}),
    ("dqn", {"observation": "register", "domain": "appointment"}),
    ("dqn", {"observation": "acts"}),
    ("maskable_ppo", {"actions": "full"}),
    ("a2c", {"observation": "acts", "actions": "full", "domain": "appointment"}),
    ("recurrent_ppo", {"observation": "acts", "actions": "full"}),
]


@pytest.mark.parametrize(("algo", "given"), CASES, ids=str)
def test_the_file_takes_the_networks_actions_in_any_batch(algo, given, tmp_path):
    policy, options = untrained(algo, **given)
    file = dg.export(policy, tmp_path / "policy.onnx", **options)
    for dialogues in (1, 37):
        expected = actions_of(policy, dialogues, **options)
        assert actions_of(file, dialogues) == expected
    assert len(np.unique(expected, axis=0)) > 1


@pytest.mark.parametrize("run", ["run-v1", "run-v1-slots", "run-v2"])
def test_a_stored_run_keeps_its_options_and_dialogues(run, tmp_path):
    folder, file = shutil.copytree(FORMATS / run, tmp_path / "run"), tmp_path / "policy.onnx"
    assert CliRunner().invoke(app, ["export", str(folder), "--out", str(file)]).exit_code == 0
    shutil.rmtree(folder)
    assert load_policy(file)[1].to_data() == load_policy(FORMATS / run)[1].to_data()
    assert actions_of(file) == actions_of(FORMATS / run)


def test_the_file_of_version_1_still_plays_as_its_run():
    assert actions_of(KEPT) == actions_of(FORMATS / "run-v1")
    managers = dg.DialogueManager(KEPT), dg.DialogueManager(FORMATS / "run-v1")
    from_file, from_run = ([one.start(), one.respond("hello()"), one.respond("reqalts()")] for one in managers)
    assert from_file == from_run
    shown = [CliRunner().invoke(app, ["demo", "--policy", str(each)]).stdout for each in (KEPT, FORMATS / "run-v1")]
    assert "Sys>" in shown[0] and shown[0] == shown[1]


def test_the_file_of_version_2_still_plays_as_its_run():
    assert actions_of(CHECKED) == actions_of(FORMATS / "run-v1")


def test_damage_anywhere_is_refused(tmp_path):
    whole, file, rng = CHECKED.read_bytes(), tmp_path / "policy.onnx", np.random.default_rng(0)
    places = [*np.linspace(0, len(whole) - 512, 40, dtype=int).tolist(), *range(len(whole) - 100, len(whole), 3)]
    for at in places:
        for patch in (bytes([whole[at] ^ 1]), rng.bytes(512), b"\1" * 512):
            file.write_bytes((whole[:at] + patch + whole[at + len(patch) :])[: len(whole)])
            with pytest.raises(dg.InputError, match="damaged"):
                load_policy(file)
    file.write_bytes(whole.replace(b'"version":2', b'"version":1', 1))
    with pytest.raises(dg.InputError, match="checksum does not match"):
        load_policy(file)


def test_a_manager_is_copied_and_pickled_with_its_memory_and_without_the_file(tmp_path):
    policy, options = untrained("recurrent_ppo")
    manager = dg.DialogueManager(file := dg.export(policy, tmp_path / "policy.onnx", **options))
    file.unlink()
    manager.start(), manager.respond("inform(type=bar)"), manager.understand("in the north")
    memories = []
    for one in (copy.deepcopy(manager), pickle.loads(pickle.dumps(manager)), manager):
        memories.append(
            (one.respond_text("in the north"), one.belief, one._line._policy._memory["memory.cell"].tolist())
        )
    assert memories[0] == memories[1] == memories[2]


def test_exporting_leaves_the_model_as_it_was_and_tells_nothing_of_the_machine(tmp_path):
    model = small_model(dg.make_vec_env(TOWN, 2))
    file = dg.export(model, tmp_path / "policy.onnx")
    onnx.checker.check_model(onnx.load(file))
    assert [given.name for given in onnx.load(file).graph.input] == ["observation"]  # PPO reads no mask
    assert b".py" not in file.read_bytes() and b"site-packages" not in file.read_bytes()
    assert model.policy.action_dist.distribution.probs.sum().item() > 0
    model.learn(32).save(tmp_path / "model.zip")


def test_it_runs_without_torch_and_reports_to_nobody():
    code = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
class Watch:
    def find_spec(self, name, *_):
        assert name != "torch"
        assert name != "onnxruntime" or os.environ["ORT_DISABLE_TELEMETRY"] == "1"
sys.meta_path.insert(0, Watch())
import dialogue_gym as dg
dg.evaluate({str(KEPT)!r}, dialogues=2)
manager = dg.DialogueManager({str(KEPT)!r})
manager.start(), manager.respond("hello()")
"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("kind", ["VecNormalize", "by key", "NormalizeObservation"])
def test_normalisation_goes_into_the_file(kind, tmp_path):
    if kind == "by key":
        env = VecNormalize(dg.make_vec_env(TOWN, 2, observation="acts"), norm_obs_keys=["score"])
    elif kind == "VecNormalize":
        env = VecNormalize(dg.make_vec_env(TOWN, 2), clip_obs=2)
    else:
        env = gym.wrappers.NormalizeObservation(gym.make(TOWN))
    model = small_model(env, "MultiInputPolicy" if kind == "by key" else "MlpPolicy")
    expected = actions_of(model)
    assert actions_of(dg.export(model, tmp_path / "policy.onnx")) == expected
    assert len(set(expected)) > 1


def test_a_normalised_run_needs_its_environment(tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 5)
    run, file = tmp_path / "run", tmp_path / "policy.onnx"
    training = dg.train(VecNormalize(dg.make_vec_env(TOWN, 8)), steps=256, config={"n_steps": 16}, out=run)
    with pytest.raises(dg.InputError, match="trained under VecNormalize"):
        dg.export(run, file)
    expected = actions_of(training.policy, **vars(training.options))
    assert actions_of(dg.export(run, file, VecNormalize(dg.make_vec_env(TOWN, 8)))) == expected
    assert actions_of(dg.export(training, file, overwrite=True)) == expected


class Branching(FlattenExtractor):
    def forward(self, observations):
        return observations if observations.sum() > 0 else torch.zeros_like(observations) * observations


class Noisy(FlattenExtractor):
    def forward(self, observations):
        return observations + 5 * torch.randn_like(observations)


class PartlyInTorch(dg.Policy):
    network = torch.nn.Linear(1, 1)

    def act(self, system):
        return system.masks().argmax(1)


def own_features(turn):
    return turn.scores.astype(np.float32)


def test_a_model_that_would_see_other_inputs_is_refused(tmp_path):
    small_model(VecNormalize(dg.make_vec_env(TOWN, 2))).save(tmp_path / "alone.zip")
    refused = {
        "VecNormalize": PPO.load(tmp_path / "alone.zip"),
        "wrapper VecFrameStack": small_model(VecFrameStack(dg.make_vec_env(TOWN, 2), 2)),
        "observation .*own_features": small_model(dg.make_vec_env(TOWN, 2, observation=own_features)),
        "branch on its inputs": small_model(dg.make_vec_env(TOWN, 2), features_extractor_class=Branching),
        "another action": small_model(dg.make_vec_env(TOWN, 2), features_extractor_class=Noisy),
        "take it as it is": "handcrafted",
        "code of your own": lambda observations, masks: masks.argmax(1),
        "outside its network": PartlyInTorch(),
    }
    for cause, model in refused.items():
        with pytest.raises(dg.InputError, match=cause):
            dg.export(model, tmp_path / "policy.onnx")
    assert not list(tmp_path.glob("*.onnx"))


def test_a_run_without_a_network_is_told_so(tmp_path, monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 5)
    dg.train(TOWN, algo="gp_sarsa", config={"dialogues": 8}, out=tmp_path / "run")
    with pytest.raises(dg.InputError, match=r"gp_sarsa run.*needs no torch"):
        dg.export(tmp_path / "run", tmp_path / "policy.onnx")


class Silent:
    def respond(self, system_act, goal):
        return "null()"


def test_an_own_user_is_asked_for_only_where_one_is_needed(tmp_path):
    file = dg.export(FORMATS / "run-v1", tmp_path / "policy.onnx", user=Silent)
    assert dg.DialogueManager(file).start() == dg.Act.parse("hello()")
    with pytest.raises(dg.InputError, match="Silent"):
        dg.evaluate(file, dialogues=1)
    assert dg.evaluate(file, dialogues=2, user="bn").dialogues == 2


def test_names_and_options_that_will_not_do(tmp_path):
    (taken := tmp_path / "taken.onnx").write_text("mine")
    for out, cause in ((taken, "exists"), (tmp_path / "policy.pt", "must end in .onnx")):
        with pytest.raises(dg.InputError, match=cause):
            dg.export(FORMATS / "run-v1", out)
    assert taken.read_text() == "mine"
    for file, options, cause in (
        (taken, {}, "not an ONNX file"),
        (tmp_path / "absent.onnx", {}, "no such file"),
        (KEPT, {"tracker": "bayes"}, "was trained with tracker"),
        (KEPT, {"domain": "railway"}, "railway"),
    ):
        with pytest.raises(dg.InputError, match=cause):
            dg.evaluate(file, dialogues=1, **options)


CHANGES = {
    "weights in another file": lambda model, _: model.graph.initializer[0].external_data.add(key="location", value="w"),
    "cannot use the operator": lambda model, _: setattr(model.graph.node[0], "domain", "my.operators"),
    "the operator Loop": lambda model, _: setattr(model.graph.node[0], "op_type", "Loop"),
    "cannot load": lambda model, _: setattr(model.graph.node[0], "op_type", "Nothing"),
    "no domain and options": lambda model, _: model.ClearField("metadata_props"),
    "version 99": lambda _, record: record.update(version=99),
    "checksum is missing": lambda _, record: record.update(version=2),
    "weights are not numbers": lambda model, _: setattr(model.graph.initializer[0], "raw_data", b"\xff" * 512),
    "user names another file": lambda _, record: record["options"].update(user=[[str(FORMATS / "bn-v1.json"), 1]]),
    "tracker names another file": lambda _, record: record["options"].update(tracker="tracker.json"),
    "other observations": lambda _, record: record["observation_names"].pop(),
}


@pytest.mark.parametrize("cause", CHANGES)
def test_a_file_that_does_not_stand_alone_or_fit_is_refused(cause, tmp_path):
    with pytest.raises(dg.InputError, match=cause):
        dg.evaluate(edited(tmp_path, CHANGES[cause]), dialogues=1)
