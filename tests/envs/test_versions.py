"""The -v2 ids are the default, and what was made on the earlier ids works beside them."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from invented import same
from stable_baselines3 import PPO

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.evaluation.realism.restaging import Restaging
from dialogue_gym.policies.learning.teachers import load_teacher
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

FORMATS = Path(__file__).parents[1] / "formats"
DOMAIN = FORMATS / "domain-v1.yaml"
V1, V2 = "DialogueGym/TownInfo-Agenda-v1", "DialogueGym/TownInfo-Crowd-v2"
QUICK = {"steps": 64, "config": {"n_envs": 4, "n_steps": 8, "hidden": [8]}, "progress": lambda *_: None}


@pytest.fixture(autouse=True)
def short_curves(monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 5)


def marks(options):
    return options.user, options.scoring, options.open_slots, options.interface


def said(policy, options):
    return [[turn.system for turn in one.turns] for one in transcripts(policy, options, 20, 0)]


def test_a_call_without_an_id_has_the_crowd_and_the_newest_options():
    newest = Options.of(V2)
    assert marks(newest) == ("crowd", "caller", True, 2)
    assert newest == Options() == load_policy("handcrafted")[1] == dg.DialogueManager().options
    assert newest == dg.make_vec_env(n_envs=1).get_attr("options")[0]
    users = dg.SimulatedUser(), dg.SimulatedUser(**vars(newest))
    assert [users[0].start(seed) for seed in range(20)] == [users[1].start(seed) for seed in range(20)]
    assert gym.make("DialogueGym/Dialogue-v2").unwrapped.options == newest
    with pytest.warns(UserWarning, match="latest versioned environment"):
        assert gym.make("DialogueGym/TownInfo-Agenda").unwrapped.options == replace(newest, user="agenda")


@pytest.mark.parametrize("version", ["v0", "v1"])
def test_the_earlier_general_ids_keep_the_agenda_user(version):
    options = gym.make(f"DialogueGym/Dialogue-{version}").unwrapped.options
    assert options == Options.of(f"TownInfo-Agenda-{version}") and marks(options) == ("agenda", "turns", False, 1)


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_a_spec_that_a_release_stored_gives_the_same_environment(make):
    """As in a Minari dataset."""
    stored = {"attention": "fitted", "patience": "fitted", "error_model": "speech", "error_rate": None}
    spec = EnvSpec.from_json(replace(gym.spec("DialogueGym/Dialogue-v1"), kwargs=stored).to_json())
    assert make(spec).unwrapped.options == Options.of(V1)


@pytest.mark.parametrize(
    "name", ["run-v1", "run-v2-invented", "run-v2-raw", "run-his-v1", "policy-v1.onnx", "policy-v2.onnx"]
)
def test_a_stored_policy_keeps_its_options_and_meets_those_of_a_newer_id(name):
    own = load_policy(FORMATS / name)[1]
    assert marks(own)[1:] == ("turns", False, 1) and own.user != "crowd"
    assert marks(load_policy(FORMATS / name, "Dialogue-v2")[1]) == (own.user, "caller", True, 1)
    policy, options = load_policy(FORMATS / name, V2, domain=own.domain)
    assert marks(options) == ("crowd", "caller", True, 1) and options.attention == "fitted"
    assert len(said(policy, options)) == 20
    with pytest.raises(dg.InputError, match="give interface=1"):
        load_policy(FORMATS / name, interface=2)


@pytest.mark.parametrize("name", ["run-v3", "policy-v3.onnx"])
def test_a_newer_policy_keeps_its_interface_on_an_earlier_id(name):
    own = load_policy(FORMATS / name)[1]
    assert marks(own) == ("crowd", "caller", True, 2)
    policy, options = load_policy(FORMATS / name, "TownInfo-BN-v1", domain=own.domain)
    assert marks(options) == ("bn", "turns", False, 2) and len(said(policy, options)) == 20


def test_a_run_that_a_release_left_unfinished_goes_on(tmp_path):
    def stop(stage, done, curve):
        if len(curve) == 2:
            raise KeyboardInterrupt

    longer = QUICK | {"steps": 640}
    with pytest.raises(KeyboardInterrupt):
        dg.train(V1, out=tmp_path / "repeated", **longer | {"progress": stop})
    file = tmp_path / "repeated" / "run.json"
    record = json.loads(file.read_text("utf-8")) | {"version": 2}
    for name in ("scoring", "open_slots", "interface"):
        del record["options"][name]
    file.write_text(json.dumps(record), "utf-8")
    resumed = dg.resume(shutil.copytree(file.parent, tmp_path / "resumed"), QUICK["progress"])
    with pytest.raises(dg.InputError, match="finish it with --resume"):
        dg.train(out=file.parent, **longer)
    repeated = dg.train(V1, out=file.parent, **longer)
    assert marks(resumed.options) == marks(repeated.options) == ("agenda", "turns", False, 1)


@pytest.mark.parametrize("env_id", [V1, V2])
@pytest.mark.parametrize("kind", ["stock", "slots", "noted"])
def test_a_model_without_its_environment_shows_its_interface(kind, env_id, tmp_path):
    model = (
        PPO("MlpPolicy", gym.make(env_id), seed=0)
        if kind == "stock"
        else dg.train(env_id, tracker="focus", n_best=3, **QUICK).model
    )
    if kind == "slots":
        del model.dialogue_gym_inputs
    model.save(tmp_path / "model.zip")
    loaded, own = type(model).load(tmp_path / "model.zip"), marks(Options.of(env_id))
    assert marks(load_policy(model)[1]) == marks(dg.DialogueManager(loaded).options) == own
    assert np.array_equal(*(dg.evaluate(one, dialogues=20).scores for one in (model, loaded)))
    for other in (V1, V2, "Dialogue-v1", "Dialogue-v2"):
        assert {marks(load_policy(one, other)[1]) for one in (model, loaded)} == {
            (*marks(Options.of(other))[:3], own[3])
        }
    if kind != "stock":
        assert dg.evaluate(loaded, V2, 5, domain=DOMAIN).dialogues == 5
    elif env_id == V1:
        assert marks(load_policy(dg.export(loaded, tmp_path / "model.onnx"))[1]) == own


@pytest.mark.parametrize("name", ["run-v2-invented", "run-his-v1", "manager-v2.json"])
def test_an_earlier_teacher_says_what_it_would_in_its_own_interface(name):
    given = {"domain": DOMAIN} if name.startswith("manager") else {}
    policy, own = load_policy(FORMATS / name, **given)
    learner = replace(own, interface=2)
    teacher = load_teacher(FORMATS / name, learner)
    assert teacher.options == learner
    assert said(*teacher) == said(policy, own)


def test_describe_becomes_an_offer_for_a_learner_that_lacks_it():
    class Describing(dg.Policy):
        trained = vars(Options.of(V2))

        def act(self, system):
            return np.full(system.size, system.actions.names.index("describe"))

    teacher = load_teacher(Describing(), Options.of(V1))
    system = Dialogues(teacher.options, 1).system
    teacher.policy.start(system, np.zeros(1, np.uint64))
    assert system.actions.names[teacher.policy.act(system)[0]] == "offer"


@pytest.mark.parametrize("name", ["handcrafted", "wizard", "random"])
@pytest.mark.parametrize("env_id", [V1, V2])
def test_a_built_in_teacher_takes_the_learners_interface(name, env_id):
    assert said(*load_teacher(name, Options.of(env_id))) == said(*load_policy(name, env_id))


def test_an_earlier_run_gives_a_warm_start_and_full_actions_on_the_newest_ids():
    run = FORMATS / "run-v2-invented"
    config = QUICK["config"] | {"imitation_dialogues": 32}
    assert dg.train(V2, warm_start=run, **QUICK | {"config": config}).options.interface == 2
    full = dg.FullActionPolicy(load_policy(run, V2)[0])
    played = (load_policy(full, V2, actions="full", interface=number) for number in (1, 2))
    assert said(*next(played)) == said(*next(played))


@pytest.mark.parametrize("algo", ["his", "buds", "gp_sarsa", "raw_ppo"])
def test_the_packaged_algorithms_learn_and_load_on_the_newest_ids(algo, tmp_path):
    training = dg.train(V2, algo=algo, steps=300, out=tmp_path / "run", progress=QUICK["progress"])
    policy, options = load_policy(tmp_path / "run")
    assert marks(options) == marks(Options()) and said(policy, options) == said(training.policy, options)
    assert dg.evaluate(tmp_path / "run", V1, 5).dialogues == 5


def test_a_saved_state_fits_the_other_interface():
    first, second = (gym.make(V2, interface=number).unwrapped for number in (1, 2))
    first.reset(seed=0), first.step(0)
    second.reset(seed=1), second.set_state(first.get_state())
    assert same(first.step(4)[1:4], second.step(4)[1:4]) and first.transcript == second.transcript


def test_a_corpus_is_restaged_with_the_v1_options():
    corpus = dg.simulate("wizard", V1, dialogues=5)
    assert replace(Restaging.of(corpus, "handcrafted").options, domain="towninfo") == Options.of(V1)
    assert Restaging.of(corpus, FORMATS / "run-v2").options.attention == "perfect"
