"""One policy in several domains."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import dialogue_gym as dg
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.invented import invent_domain
from dialogue_gym.policies.learning.models import ppo
from dialogue_gym.policies.learning.models.learner import Learner
from dialogue_gym.policies.learning.settings import load_settings
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.system.side import SystemSide

pytestmark = pytest.mark.usefixtures("short_curves")
FORMATS = Path(__file__).parents[1] / "formats"
SMALL = {"hidden": [8], "slot_hidden": 4}


@pytest.fixture(autouse=True)
def no_plots(monkeypatch):
    for module in ("algorithms", "models.training"):
        monkeypatch.setattr(f"dialogue_gym.policies.learning.{module}.write_plot", lambda *arguments: None)


class Leaving:
    def respond(self, act, goal):
        return "bye()"


def quiet(*_):
    pass


def scores(policy, **options):
    return dg.evaluate(policy, dialogues=40, **options).scores.tolist()


def renamed(domain):
    """The same domain under other names, so that a policy which reads no names has to act the same in it."""
    names = {slot.name: f"{slot.name}2" for slot in domain.slots[1:]}
    slots = [
        replace(slot, name=names[slot.name], only_with=slot.only_with and (names[slot.only_with[0]], slot.only_with[1]))
        for slot in domain.slots[1:]
    ]
    return replace(domain, name="renamed", slots=(domain.slots[0], *slots), templates={}, wordings={}, synonyms={})


def test_a_run_and_its_model_play_the_same_under_other_slot_names(trained, shelter, tmp_path):
    other, given = renamed(dg.load_domain(shelter)), {"error_rate": 0.2, "error_model": "dstc2", "n_best": 2}
    expected = scores(trained.folder, **given)
    assert len(set(expected)) > 3
    trained.model.save(tmp_path / "model")
    for policy in (trained.folder, trained.policy, trained.model, MaskablePPO.load(tmp_path / "model")):
        assert scores(policy, domain=other, **given) == expected


def test_every_interface_plays_the_same_in_an_unseen_domain(trained, tmp_path):
    given = {"domain": "towninfo", "error_rate": 0.2}
    expected, file = scores(trained.folder, **given), dg.export(trained, tmp_path / "town.onnx", domain="towninfo")
    assert scores(trained.model, **given) == scores(trained.policy, **given) == scores(file) == expected
    replies = set()
    for policy in (trained.folder, trained.model, file):
        manager = dg.DialogueManager(policy, "towninfo")
        manager.start()
        replies.add(str(manager.respond([("inform(type=hotel)", 0.7)])))
    assert len(replies) == 1
    with pytest.raises(InputError, match=r"other slots: an exported file .* export its run again with --domain"):
        scores(file, domain=trained.options.domain)


@pytest.mark.parametrize("run", ["run-his-v1", "run-buds-v1", "run-gp_sarsa-v1", "run-v2", "run-v2-invented"])
def test_stored_runs_play_under_other_slot_names(run):
    other, errors = renamed(load_policy(FORMATS / run)[1].domain), {"error_model": "dstc2"}  # which reads no names
    assert scores(FORMATS / run, domain=other, **errors) == scores(FORMATS / run, **errors)


def test_the_stored_raw_run_plays_well_in_a_domain_that_it_never_saw(shelter):
    run, given = FORMATS / "run-v2-raw", {"domain": shelter, "dialogues": 200}
    assert dg.evaluate(run, **given).success > dg.evaluate("handcrafted", "Dialogue-v1", **given).success - 0.15


@pytest.mark.parametrize(("run", "advice"), [("run-v1", "belief or nbest"), ("run-v1-slots", "`network: slots`")])
def test_a_network_with_weights_for_each_slot_says_so(run, advice):
    with pytest.raises(InputError, match=rf"other slots: .* has weights for each .*; train with {advice}"):
        scores(FORMATS / run, domain=renamed(load_policy(FORMATS / run)[1].domain))


def test_another_task_is_refused(trained):
    for policy in (trained.folder, trained.policy, trained.model):
        with pytest.raises(InputError, match=r"search domain .* 'railway' is a query task"):
            scores(policy, domain="railway")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"domain": ["towninfo", "railway"]}, "'towninfo' is a search task and 'railway' a query task"),
        ({"domain": []}, "list of domains is empty"),
        ({"algo": "recurrent_ppo"}, "cannot learn several domains: an LSTM"),
        ({"config": {"network": "mlp"}}, "cannot learn several domains: the network mlp"),
        ({"observation": "register"}, "train with belief or nbest"),
        ({"actions": "full"}, "or with raw_ppo"),
        ({"algo": "dqn", "config": {"invented_domains": 1}}, "invented_domains: dqn keeps a replay buffer"),
        ({"domain": "railway", "config": {"invented_domains": 1}}, "only search domains can be invented"),
        ({"domain": "towninfo", "config": {"invented_domains": 1, "network": "mlp"}}, "invented_domains: the network"),
    ],
    ids=str,
)
def test_what_cannot_learn_several_domains_is_refused_before_a_folder_is_made(given, message, shelter, tmp_path):
    with pytest.raises(InputError, match=message):
        dg.train(**{"domain": ["towninfo", shelter]} | given, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_update_follows_the_mean_gradient_of_the_domains(shelter):
    settings = load_settings(SMALL | {"algo": "a2c", "n_envs": 8, "max_grad_norm": 1e9})
    learner = Learner(settings, [Options(), Options(domain=shelter)])
    rollouts = [
        ppo.collect(model, env, env.reset())[0] for model, env in zip(learner.models, learner.envs, strict=True)
    ]
    losses = [
        ppo.loss(model, step, None) for model, steps in zip(learner.models, rollouts, strict=True) for step in steps
    ]
    weights = list(learner.model.policy.parameters())
    expected = torch.autograd.grad(torch.stack(losses).mean(), weights)
    ppo.update(learner.models, rollouts, learner.settings)
    assert all(torch.allclose(one.grad, gradient, atol=1e-5) for one, gradient in zip(weights, expected, strict=True))
    assert all(one is other for one, other in zip(weights, learner.models[1].policy.parameters(), strict=True))


@pytest.mark.parametrize("algo", ["maskable_ppo", "dqn", "his", "buds", "gp_sarsa", "raw_ppo"])
def test_the_domains_share_the_budget_evenly(algo, shelter, monkeypatch):
    turns, choose = {}, SystemSide.choose

    def counted(side, actions):
        turns[side.domain.name] = turns.get(side.domain.name, 0) + np.count_nonzero(side.phase == TALK)
        return choose(side, actions)

    monkeypatch.setattr(SystemSide, "choose", counted)
    monkeypatch.setattr(
        "dialogue_gym.policies.learning.runs.curve.Meter.measure", lambda *_: {"success": 0, "score": 0, "turns": 0}
    )
    config = SMALL | {"learning_starts": 400} if algo == "dqn" else None
    training = dg.train(domain=["towninfo", shelter], algo=algo, steps=640, config=config, progress=quiet)
    assert len(turns) == 2 + (algo == "maskable_ppo")  # the invented ones have one name
    assert 500 < sum(turns.values()) == training.curve[-1].steps <= 640
    assert min(turns.values()) > (90 if "invented" in turns else 150)


def test_a_resumed_run_on_several_domains_ends_as_an_unbroken_one(shelter, tmp_path, stop_at):
    given = {"domain": ["towninfo", shelter], "steps": 2400, "config": SMALL | {"imitation_dialogues": 64}}
    given["warm_start"] = "handcrafted"
    whole = dg.train(**given, progress=quiet)
    with pytest.raises(KeyboardInterrupt):
        dg.train(**given, out=tmp_path, progress=stop_at(3))
    with pytest.raises(InputError, match="unfinished run with a domain count of 2, not 1"):
        dg.train(**given | {"domain": "towninfo"}, out=tmp_path)
    resumed = dg.resume(tmp_path, quiet)
    assert [one.load_domain().name for one in resumed.domain_options] == ["towninfo", dg.load_domain(shelter).name]
    assert all(map(torch.equal, whole.model.policy.parameters(), resumed.model.policy.parameters()))
    assert whole.curve[-1].score == resumed.curve[-1].score


def test_a_run_does_not_go_on_in_a_domain_that_has_changed(shelter, tmp_path, stop_at):
    given = {"domain": ["towninfo", shelter], "algo": "buds", "steps": 400, "out": tmp_path}
    with pytest.raises(KeyboardInterrupt):
        dg.train(**given, progress=stop_at(1))
    (tmp_path / "domain-2.json").write_bytes((tmp_path / "domain.json").read_bytes())
    with pytest.raises(InputError, match=r"domain-2\.json has changed .* delete it, and repeat the first command"):
        dg.resume(tmp_path)
    (tmp_path / "domain-2.json").unlink()
    assert dg.train(**given, progress=quiet).stored


def test_an_own_algorithm_gets_the_list_and_its_curve_is_the_mean(shelter):
    def learn(options, seed, budget):
        given.append(options["domain"])
        return "handcrafted"

    given, domains = [], ["towninfo", str(shelter)]
    both, *each = (dg.train(algo=learn, domain=domain).curve[-1].score for domain in (domains, *domains))
    assert given == [domains, *domains]
    assert both == pytest.approx(np.mean(each))
    assert each[0] != each[1]


def test_the_command_scores_each_domain_and_only_train_takes_several(shelter, tmp_path, run_main):
    flags = ["--domain", "towninfo", "--domain", str(shelter), "--dialogues", "30", "--json"]
    report = json.loads(run_main("train", *flags, "--algo", "buds", "--steps", 400, "--out", tmp_path)[1])
    for domain, figures in zip(("towninfo", shelter), report["domains"], strict=True):
        assert figures["score"] == dg.evaluate(tmp_path, dialogues=30, domain=domain).score
    assert report["score"] == report["domains"][0]["score"] == dg.evaluate(tmp_path, dialogues=30).score
    assert "only `train` takes several domains" in run_main("evaluate", *flags)[2]


def test_invented_domains_are_valid_and_unlike_each_other(tmp_path):
    like = replace(dg.load_domain("towninfo"), max_turns=17)
    domains = [invent_domain(like, np.random.default_rng(seed)) for seed in range(30)]
    for domain in domains:
        dg.save_domain(domain, tmp_path / "domain.json", overwrite=True)
        assert domain_to_data(dg.load_domain(tmp_path / "domain.json")) == domain_to_data(domain)
        assert domain.max_turns == 17
        assert dg.evaluate("handcrafted", domain=domain, error_rate=0, dialogues=40).success > 0.5
    sizes = [sum(slot.constraint for slot in domain.slots) for domain in domains]
    assert min(sizes) <= 3 < 15 < max(sizes)
    assert len({domain.goals.constraints for domain in domains}) > 2


@pytest.mark.parametrize(
    ("given", "invented"),
    [
        ({}, 4),
        ({"observation": "nbest", "user": "mixed"}, 4),
        ({"config": {"invented_domains": 0}}, 0),
        ({"domain": "towninfo"}, None),
        ({"domain": "towninfo", "config": {"invented_domains": 2}}, 2),
        ({"domain": ["railway", "railway"]}, None),
    ],
    ids=str,
)
def test_domains_are_invented_beside_several_search_domains_or_on_request(given, invented, shelter):
    training = dg.train(**{"domain": ["towninfo", shelter]} | given, steps=1, progress=quiet)
    assert training.settings.invented_domains == invented
    assert training.settings.steps == 1
    assert ("goal_description" in training.model.policy.features_extractor_kwargs) == bool(invented)


def test_own_code_meets_no_invented_domain(shelter):
    given = {"domain": ["towninfo", shelter], "steps": 1, "progress": quiet}
    assert dg.train(**given, user=Leaving).settings.invented_domains is None


def test_the_stored_run_on_several_domains_beats_the_rules_in_a_table_unlike_them(tmp_path):
    rng, slots = np.random.default_rng(0), [f"slot{letter}" for letter in "abcdefghijklmnopqr"]
    rows = [{"name": f"item {row}"} | {slot: f"{slot} {rng.integers(3)}" for slot in slots} for row in range(200)]
    roles = {slot: {"constraint": True, "requestable": True} for slot in slots}
    (tmp_path / "wide.json").write_text(json.dumps({"version": 1, "slots": roles, "entities": rows}))
    run, given = FORMATS / "run-v2-invented", {"domain": tmp_path / "wide.json", "dialogues": 2000}
    learned = dg.evaluate(run, **given)
    assert learned.score > dg.evaluate("handcrafted", "Dialogue-v1", **given).score
    file = dg.export(run, tmp_path / "wide.onnx", domain=given["domain"])
    assert scores(file) == scores(run, domain=given["domain"])
