import csv
import json
import shutil
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import dialogue_gym as dg
from dialogue_gym.channel.model import BUILT_IN_FOLDER, load_error_model
from dialogue_gym.policies.learning.training import resume, train
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.users.agenda.profile import PROFILES


class Silent:
    def respond(self, system_act, goal):
        return "bye()" if "hello" not in system_act.types else "hello()"


def interrupt(stage, done, curve):
    raise KeyboardInterrupt


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained.folder, tmp_path / "copy")


def test_the_curve_is_saved_three_ways(trained):
    rows = list(csv.DictReader((trained.folder / "curve.csv").read_text().splitlines()))
    scores = [point.score for point in trained.curve]
    assert [float(row["score"]) for row in rows] == scores
    logs = EventAccumulator(str(trained.folder / "tensorboard")).Reload()
    assert [event.value for event in logs.Scalars("eval/score")] == pytest.approx(scores)
    assert logs.Scalars("rollout/success_rate")[-1].value > 0.8
    assert (trained.folder / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_brings_its_options_and_yields_those_it_can(trained):
    options = load_policy(trained.folder)[1]
    assert (options.domain.name, options.error_rate, options.n_best) == ("pet-shelter", 0.2, 2)
    options = load_policy(str(trained.folder), user="bn", error_rate=0.0)[1]
    assert (options.user, options.error_rate, options.n_best) == ("bn", 0.0, 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"env_id": "DialogueGym/TownInfo-Agenda-v0"}, "trained on the domain 'pet-shelter'"),
        ({"observation": "nbest"}, "observation=belief"),
        ({"n_best": 3}, "n_best=2"),
        ({"actions": "full"}, "actions=summary"),
    ],
)
def test_a_mismatch_is_named(trained, given, message):
    for policy in (trained.folder, trained.model):
        with pytest.raises(dg.InputError, match=message):
            dg.evaluate(policy, **given)


def test_a_manager_repeats_the_runs_dialogues(trained):
    manager = dg.DialogueManager(trained.folder)
    for transcript in transcripts(*load_policy(trained.folder), 10, 0):
        said = [manager.start()]
        for turn in transcript.turns[:-1]:
            if "bye" not in said[-1].types:
                said.append(manager.respond(turn.nbest))
        assert said[:-1] == [turn.system for turn in transcript.turns[: len(said) - 1]]


@pytest.mark.parametrize("mixture", [False, True])
def test_a_run_needs_none_of_the_files_it_was_trained_from(mixture, shelter, tmp_path):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    domain, user, errors = (
        shutil.copy(file, inputs) for file in (shelter, PROFILES / "unfriendly.yaml", BUILT_IN_FOLDER / "griol.yaml")
    )
    options = {"domain": domain, "user": user, "error_model": errors, "error_rate": None, "max_turns": np.int64(9)}
    if mixture:
        options |= {
            "user": {user: 2, "bn": 1},
            "error_model": load_error_model(errors),
            "patience": dg.Patience(3, 1, 1),
        }
    training = train(steps=1, out=tmp_path / "run", **options)
    expected = dg.evaluate(training.policy, dialogues=200, **options)
    shutil.rmtree(inputs)
    moved = training.folder.rename(tmp_path / "moved")
    assert np.array_equal(dg.evaluate(moved, dialogues=200).scores, expected.scores)
    assert str(tmp_path) not in (moved / "run.json").read_text()


def test_an_own_simulator_is_named_and_never_imported(tmp_path):
    train(user=Silent, steps=1, out=tmp_path)
    with pytest.raises(dg.InputError, match=r"trained with the simulator .*:Silent"):
        dg.evaluate(tmp_path, dialogues=1)
    assert dg.evaluate(tmp_path, dialogues=5, user=Silent).turns == 1
    assert str(dg.DialogueManager(tmp_path).start()) == "hello()"


def test_nothing_is_overwritten(copy, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").write_text("mine")
    with pytest.raises(KeyboardInterrupt):
        train(steps=500, out=tmp_path / "unfinished", progress=interrupt)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for out, given, message in [
        (copy, {}, "finished run"),
        (tmp_path / "notes", {}, "is not a run"),
        (tmp_path / "notes" / "mine.txt", {}, "is not a run"),
        (tmp_path / "unfinished", {"seed": 1}, "seed 0, not 1"),
        (tmp_path / "unfinished", {"domain": "railway"}, "another domain"),
    ]:
        with pytest.raises(dg.InputError, match=message):
            train(steps=500, out=out, **given)
    with FileLock(tmp_path / "unfinished" / ".lock"), pytest.raises(dg.InputError, match="another process"):
        resume(tmp_path / "unfinished")
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    assert 250 < train(steps=500, out=tmp_path / "unfinished").curve[-1].steps <= 500  # in whole rollouts


@pytest.mark.parametrize("damage", ["object", "cut", "empty", "text"])
def test_a_checkpoint_of_anything_but_weights_is_refused(copy, damage):
    file = copy / "checkpoint.pt"
    if damage == "object":
        torch.save({"weights": Fraction(1, 2)}, file)
    else:
        file.write_bytes({"cut": file.read_bytes()[:5000], "empty": b"", "text": b"hello"}[damage])
    with pytest.raises(dg.InputError, match="other than weights"):
        load_policy(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda record: record.update(version=2), "newer"),
        (lambda record: record["settings"].update(hidden=[8]), "do not fit"),
        (lambda record: record["observation_names"].pop(), "train it again"),
        (lambda record: record["options"].update(colour="red"), "unknown option"),
    ],
)
def test_a_record_that_does_not_fit_is_refused(copy, change, message):
    record = json.loads((copy / "run.json").read_text())
    change(record)
    (copy / "run.json").write_text(json.dumps(record))
    with pytest.raises(dg.InputError, match=message):
        load_policy(copy)


def test_version_1_opens():
    manager = dg.DialogueManager(Path(__file__).parents[1] / "formats" / "run-v1")
    manager.start()
    assert (manager.domain.name, manager.options.observation) == ("kiosks", "register")
    assert manager.respond("inform(type=shop,sells=maps)").items
