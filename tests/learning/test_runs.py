import csv
import errno
import io
import json
import shutil
from dataclasses import fields
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import torch
from filelock import FileLock
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import dialogue_gym as dg
from dialogue_gym.channel.model import BUILT_IN_FOLDER, load_error_model
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.fitted import Fitted
from dialogue_gym.policies.learning.training import resume, train
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.users.agenda.profile import PROFILES

FORMATS = Path(__file__).parents[1] / "formats"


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
    assert (trained.folder / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_run_brings_its_options_and_yields_those_it_can(trained):
    options = load_policy(trained.folder)[1]
    assert (options.domain.name, options.error_rate, options.n_best) == ("pet-shelter", 0.2, 2)
    options = load_policy(str(trained.folder), user="bn", error_rate=0.0)[1]
    assert (options.user, options.error_rate, options.n_best) == ("bn", 0.0, 2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"env_id": "DialogueGym/Railway-Agenda-v0"}, "trained on the search domain 'pet-shelter'"),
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
            "error_model": Fitted(kind="errors", parameters=load_error_model(errors)),
            "error_rate": (0.1, 0.4),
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
        (lambda record: record.update(version=99), "newer"),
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
    manager = dg.DialogueManager(FORMATS / "run-v1")
    manager.start()
    assert (manager.domain.name, manager.options.observation) == ("kiosks", "register")
    assert manager.respond("inform(type=shop,sells=maps)").items


def test_the_slots_network_of_version_1_gives_the_scores_that_it_gave():
    network = load_policy(FORMATS / "run-v1-slots")[0].network
    scores = network.features_extractor(torch.linspace(0, 1, network.observation_space.shape[0])[None])[0]
    assert scores[[0, 1, 6, 13, 14, 18]].tolist() == pytest.approx(
        [1.3877, -1.0565, 1.9262, -3.0148, 4.0361, 0.1231], abs=1e-4
    )


@pytest.mark.parametrize("name", ["run-v1-slots", "run-v1-full"])
def test_an_unfinished_run_keeps_a_network_that_new_ones_cannot_choose(name, short_curves, tmp_path):
    folder = shutil.copytree(FORMATS / name, tmp_path / name)
    record = json.loads((folder / "run.json").read_text())
    checkpoint = torch.load(folder / "checkpoint.pt")
    record["settings"]["steps"] = checkpoint["curve"][-1]["steps"] + 1024
    (folder / "run.json").write_text(json.dumps(record))
    torch.save(checkpoint | {"finished": False}, folder / "checkpoint.pt")
    resumed = resume(folder)
    assert resumed.settings.network in ("named_slots", "unmasked_mlp")
    assert len(resumed.curve) > len(checkpoint["curve"])


def test_a_run_records_every_option(trained):
    recorded = json.loads((trained.folder / "run.json").read_text())["options"]
    assert list(recorded) == [field.name for field in fields(Options)]
    assert recorded["error_model"] is not None


def test_an_option_that_a_run_does_not_record_is_that_of_the_first_ids(copy, monkeypatch):
    record = json.loads((copy / "run.json").read_text())
    del record["options"]["max_turns"]
    (copy / "run.json").write_text(json.dumps(record))
    monkeypatch.setattr(
        "dialogue_gym.policies.learning.runs.folder.preset", lambda name: {"max_turns": 9} if "v0" in name else {}
    )
    assert load_policy(copy)[1].max_turns == 9


def test_a_run_of_version_1_keeps_the_users_and_errors_that_it_had():
    options = load_policy(FORMATS / "run-v1")[1]
    assert (options.attention, options.patience) == ("perfect", None)
    assert (options.error_model, options.error_rate) == ("dstc2", 0.15)


def test_train_reads_each_input_once(run_main, shelter, monkeypatch, short_curves, tmp_path):
    inputs = [Path(shutil.copy(file, tmp_path)) for file in (shelter, PROFILES / "unfriendly.yaml")]
    opened, real_open = [], io.open
    monkeypatch.setattr(io, "open", lambda file, *more, **named: opened.append(file) or real_open(file, *more, **named))
    flags = ["--domain", inputs[0], "--user", inputs[1], "--out", tmp_path / "run", "--steps", 1, "--dialogues", 5]
    assert run_main("train", *flags)[0] == 0
    assert [sum(str(file) == str(one) for file in opened) for one in inputs] == [1, 1]


@pytest.mark.parametrize("name", ["run.json", "domain.json", "tfevents", "curve.csv", "checkpoint.pt", "curve.png"])
def test_a_full_disk_is_one_line_and_the_same_command_goes_on(name, run_main, monkeypatch, short_curves, tmp_path):
    real_open = io.open

    def open_on_full_disk(file, mode="r", *more, **named):
        if name in str(file) and "r" not in mode:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_open(file, mode, *more, **named)

    command = "train", "--steps", 1, "--dialogues", 5, "--out", tmp_path / "run"
    with monkeypatch.context() as patch:
        patch.setattr(io, "open", open_on_full_disk)
        patch.setattr("builtins.open", open_on_full_disk)
        status, _, errors = run_main(*command)
    assert status == 2
    assert errors.splitlines()[-1].startswith(f"error: cannot write {tmp_path / 'run'}")
    assert name in errors
    assert run_main(*command)[0] == 0


def few_features(turn):
    return turn.top_probabilities[:, turn.codes.constraints, 0]


def last_heard(turn):
    return turn.evidence


def no_errors(turn):
    return turn.user, np.ones(len(turn.rows))


def only_success(turn):
    return 1.0 * turn.success


@pytest.mark.parametrize(
    ("option", "code"),
    [("observation", few_features), ("tracker", last_heard), ("error_model", no_errors), ("reward", only_success)],
)
def test_an_own_stage_is_named_and_asked_for_where_it_is_needed(option, code, short_curves, stop_at, tmp_path):
    own = {option: code}
    with pytest.raises(KeyboardInterrupt):
        train(
            steps=600, out=tmp_path, progress=stop_at(1), warm_start="wizard", config={"imitation_dialogues": 1}, **own
        )
    with pytest.raises(dg.InputError, match=f":{code.__name__}, .* give it as the {option} again"):
        resume(tmp_path)
    training, binding = resume(tmp_path, **own), option in ("observation", "tracker")
    assert json.loads((tmp_path / "run.json").read_text())["own_code"] == training.own_code
    assert (list(training.own_code), training.stored) == ([option], not binding)
    expected = dg.evaluate(training.model, dialogues=20, **own).scores
    assert np.array_equal(dg.evaluate(tmp_path, dialogues=20, **{} if option == "reward" else own).scores, expected)
    if option != "reward":
        with pytest.raises(dg.InputError, match=code.__name__):
            dg.evaluate(tmp_path, dialogues=20)
    if not binding:
        assert str(dg.DialogueManager(tmp_path).start()) == "hello()"


def test_version_2_opens():
    policy, options = load_policy(FORMATS / "run-v2")
    assert (options.load_domain().name, options.error_rate, options.user[1]) == ("kiosks", (0.1, 0.3), ("bn", 1))
    scores = policy.network.features_extractor(torch.linspace(0, 1, policy.network.observation_space.shape[0])[None])[0]
    assert scores[[0, 1, 13, 18]].tolist() == pytest.approx([-1.8303, -1.7541, -0.4795, 1.2947], abs=1e-4)
