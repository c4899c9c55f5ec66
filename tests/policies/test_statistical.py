import json
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from invented import DOMAINS
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.cli.main import app
from dialogue_gym.corpus import write_corpus
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play, transcripts
from dialogue_gym.policies.statistical.classifiers import Classifier
from dialogue_gym.policies.statistical.examples import read_examples
from dialogue_gym.policies.statistical.fitting import fit_manager, learn
from dialogue_gym.policies.statistical.policy import StatisticalPolicy
from dialogue_gym.policies.statistical.situations import situations_of, unit_names, unit_values

KEPT = Path(__file__).parents[1] / "formats" / "manager-v1.json"
RAILWAY = load_domain("railway")
TRIP = "request(hour)|inform(destination=Barcelona,departure_date=tomorrow)"
ANSWER = "inform(name=1000T,origin=Valencia,destination=Barcelona,departure_date=tomorrow,hour=10:20)|reqmore()"


def dialogue(*acts):
    users = [dg.Act.parse(act) for act in acts[::2]]
    systems = [dg.Act.parse(act) for act in ("hello()", *acts[1::2])]
    return Transcript([Turn(system, user) for system, user in zip(systems, [*users, None], strict=False)])


@cache
def wizard_dialogues(domain):
    return list(transcripts(*load_policy("wizard", "Dialogue-v1", domain=domain, tracker="focus"), 400, 1))


@cache
def fitted(domain, method):
    return learn(read_examples(load_domain(domain), wizard_dialogues(domain)), method)


def first_answer(model, nbest, domain=RAILWAY):
    manager = dg.DialogueManager(StatisticalPolicy(model, domain), domain=domain)
    manager.start()
    return str(manager.respond(nbest))


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_corpus_gives_back_the_situations_and_actions_of_the_dialogues_played(domain):
    live = []

    def watch(batch, actions):
        situations = situations_of(batch.system)
        live.extend((row, situations[row].tolist(), actions[row]) for row in np.flatnonzero(batch.phase))

    list(play(*load_policy("wizard", "Dialogue-v1", domain=domain, tracker="focus"), 400, 1, watch=watch))
    rows, situations, actions = zip(*sorted(live, key=lambda turn: turn[0]), strict=True)
    examples = read_examples(load_domain(domain), wizard_dialogues(domain))
    examples = examples.where(np.argsort(examples.dialogues, kind="stable"))
    assert examples.dialogues.tolist() == list(rows)
    assert examples.situations.tolist() == list(situations)
    assert np.mean(examples.actions == actions) > 0.99  # two actions can make the same act


@pytest.mark.parametrize("domain", DOMAINS)
def test_an_mlp_learned_from_the_wizard_does_nearly_as_well(domain):
    learned = dg.evaluate(StatisticalPolicy(fitted(domain, "mlp"), load_domain(domain)), domain=domain, dialogues=1000)
    assert learned.success > dg.evaluate("wizard", domain=domain, dialogues=1000).success - 0.1


def test_the_compiled_network_equals_the_matrix_products():
    model, situations = fitted("railway", "mlp"), read_examples(RAILWAY, wizard_dialogues("railway")[:20]).situations
    numbers = {name: unit for unit, name in unit_names(RAILWAY).items()}
    values = unit_values(situations, np.array([numbers[name] for name in model.inputs])).astype(float)
    for layer in model.layers:
        logits = values @ layer.weights + layer.biases
        values = np.maximum(logits, 0)
    expected = np.exp(logits) / np.exp(logits).sum(1, keepdims=True)
    assert [layer.biases.size for layer in model.layers[:2]] == [110, 110]
    np.testing.assert_allclose(Classifier(model, RAILWAY).probabilities(situations), expected, atol=1e-4)


def test_the_nearest_situation_rather_lacks_a_value_than_invents_one():
    less = dialogue("request(hour)", "request(destination)")
    more = dialogue(TRIP, "request(class)")
    model = learn(read_examples(RAILWAY, [less, more, more]), "nearest")
    assert first_answer(model, "request(hour)|inform(destination=Madrid)") == "request(destination)"
    assert first_answer(model, TRIP) == "request(class)"


def test_infeasible_classes_are_passed_over():
    corpus = [dialogue("request(hour)", act) for act in ("bye()", "bye()", ANSWER, ANSWER, "request(destination)")]
    assert first_answer(learn(read_examples(RAILWAY, corpus), "nearest"), "request(hour)") == "request(destination)"


def test_a_corpus_without_scores_still_teaches_to_confirm_what_is_unsure():
    date = "inform(departure_date=tomorrow)"
    corpus = [dialogue(date, act) for act in ("request(destination)",) * 2 + ("confirm(departure_date=tomorrow)",)]
    model = learn(read_examples(RAILWAY, corpus), "nearest")
    assert first_answer(model, [(date, 0.9)]) == "request(destination)"
    assert first_answer(model, [(date, 0.3)]) == "confirm(departure_date=tomorrow)"


@pytest.mark.parametrize("method", ["mlp", "nearest"])
def test_carries_over_to_the_same_slots_in_another_order(method):
    order = [0, *range(len(RAILWAY.slots) - 1, 0, -1)]
    more = RAILWAY.more_cells.copy()
    more[:, 1] = np.argsort(order)[more[:, 1]]
    turned = replace(
        RAILWAY, slots=tuple(RAILWAY.slots[n] for n in order), cells=RAILWAY.cells[:, order], more_cells=more
    )
    for domain in RAILWAY, turned:
        answer = first_answer(fitted("railway", method), "request(hour)|inform(destination=Madrid)", domain)
        assert answer == "request(departure_date)"


def test_other_domains_are_refused_with_the_cause():
    with pytest.raises(InputError, match="fitted to a query task"):
        dg.evaluate(KEPT, domain="towninfo")
    renamed = replace(RAILWAY, slots=tuple(replace(s, name="fare") if s.name == "price" else s for s in RAILWAY.slots))
    with pytest.raises(InputError, match="differs in fare, price"):
        dg.evaluate(KEPT, domain=replace(renamed, templates={}, wordings={}, synonyms={}))


def test_the_kept_file_runs_without_torch():
    program = f"""
import sys, dialogue_gym as dg
manager = dg.DialogueManager({str(KEPT)!r}, domain="railway")
manager.start()
print(manager.respond("request(hour)"), manager.respond("inform(destination=Madrid)"), "torch" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert printed.split() == ["request(destination)", "request(departure_date)", "False"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"labels": ["one"]}, "equally long"),
        ({"inputs": []}, "weights"),
        ({"layers": None}, "either"),
        ({"layers": None, "seen": {"units": [[999]], "classes": [0], "counts": [1]}}, "not listed"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, change, cause):
    data = json.loads(KEPT.read_text())
    data["parameters"] |= change
    (tmp_path / "bad.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match=cause):
        dg.evaluate(tmp_path / "bad.json", domain="railway")


def test_a_corpus_with_nothing_to_learn_is_refused(tmp_path):
    write_corpus(tmp_path / "short.jsonl", RAILWAY, [dialogue("bye()")])
    with pytest.raises(InputError, match="no system turn after a greeting"):
        fit_manager(tmp_path / "short.jsonl")
    with pytest.raises(InputError, match="did you mean 'nearest'"):
        fit_manager(tmp_path / "short.jsonl", method="neares")


def test_the_command_writes_a_policy_for_the_corpus_s_own_domain(tmp_path):
    corpus, out = str(tmp_path / "wizard.jsonl"), str(tmp_path / "manager.json")
    write_corpus(corpus, load_domain("towninfo"), wizard_dialogues("towninfo"))
    fit = CliRunner().invoke(app, ["fit", "manager", corpus, "--out", out, "--method", "nearest", "--json"])
    assert json.loads(fit.stdout)["training"]["exact"] > 0.9
    scored = CliRunner().invoke(
        app, ["evaluate", "Dialogue-v1", "--policy", out, "--domain", corpus, "--dialogues", "200", "--json"]
    )
    assert json.loads(scored.stdout)["success"] > 0.6
