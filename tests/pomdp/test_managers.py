"""HIS, BUDS and GP-SARSA through `train`, run folders and the interfaces that play a policy."""

import shutil
from datetime import date
from pathlib import Path

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.policies.learning.runs.layout import ARRAYS
from dialogue_gym.policies.pomdp import training
from dialogue_gym.policies.pomdp.view import Viewer

ID = "DialogueGym/TownInfo-Agenda-v1"
TRACKERS = {"his": "his", "buds": "buds", "gp_sarsa": "focus"}
each_manager = pytest.mark.parametrize("algo", TRACKERS)


@pytest.fixture(scope="module", autouse=True)
def _short_curves():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 20)
        patch.setattr("dialogue_gym.policies.learning.algorithms.write_plot", lambda *arguments: None)
        yield


@pytest.fixture(scope="module")
def runs(_short_curves, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return {algo: dg.train(ID, algo=algo, config={"dialogues": 200}, out=folder / algo) for algo in TRACKERS}


@pytest.mark.parametrize(("algo", "dialogues", "gap"), [("his", 10_000, 3), ("buds", 2_000, 6), ("gp_sarsa", 1_000, 4)])
def test_a_short_training_comes_near_the_handcrafted_policy(algo, dialogues, gap, training_seed):
    """An untrained manager is more than 20 points behind."""
    model = dg.train(ID, algo=algo, seed=training_seed, config={"dialogues": dialogues}).model
    assert dg.evaluate(model, ID, 1000).score > dg.evaluate("handcrafted", ID, 1000).score - gap


@each_manager
def test_a_run_plays_as_its_model_does_and_both_bring_their_tracker(runs, algo):
    run = runs[algo]
    assert run.stored and run.options.tracker == TRACKERS[algo]
    assert np.array_equal(*(dg.evaluate(policy, dialogues=200).scores for policy in (run.folder, run.model)))
    for policy in (run.folder, run.model):
        with pytest.raises(dg.InputError, match=f"trained with tracker={TRACKERS[algo]}"):
            dg.evaluate(policy, tracker="bayes")


@each_manager
def test_the_dialogue_manager_says_what_it_said_in_simulation(runs, algo):
    manager = dg.DialogueManager(runs[algo].folder)
    for transcript in dg.simulate(runs[algo].folder, dialogues=5):
        manager.start()
        for turn, following in zip(transcript.turns[:3], transcript.turns[1:-1], strict=False):
            if not any({"bye", "repeat", "restart", "help"} & set(act.types) for act, _ in turn.nbest):
                assert manager.respond(turn.nbest) == following.system
            else:
                break


@each_manager
@pytest.mark.parametrize("domain", ["appointment", "railway"])
def test_the_other_tasks_train_and_the_seed_settles_the_result(algo, domain):
    one, same, other = (dg.train(algo=algo, steps=400, seed=seed, domain=domain).model.arrays() for seed in (1, 1, 2))
    assert all(np.array_equal(one[name], same[name]) for name in one)
    assert not all(np.array_equal(one[name], other[name]) for name in one)


@each_manager
@pytest.mark.parametrize("budget", [{"steps": 1}, {"steps": 300}, {"dialogues": 1}, {"dialogues": 30}])
def test_a_budget_is_kept(algo, budget, monkeypatch):
    played, turn = {"steps": 0, "dialogues": 0}, training.Dialogues.turn

    class Counted(training.Dialogues):
        def start(self, *arguments):
            super().start(*arguments)
            played["dialogues"] += np.count_nonzero(self.phase == 1)

        def turn(self, actions):
            played["dialogues"] += np.count_nonzero(self.phase == 1)
            played["steps"] += np.count_nonzero(self.phase == 2)
            turn(self, actions)

    monkeypatch.setattr("dialogue_gym.policies.learning.rounds.Dialogues", Counted)
    last, [(unit, limit)] = dg.train(algo=algo, config=budget).curve[-1], budget.items()
    assert limit - (3 if unit == "steps" else 0) <= played[unit] <= limit
    assert last.steps == played["steps"]


def test_full_actions_are_refused_and_leave_no_run(tmp_path):
    with pytest.raises(dg.InputError, match='needs actions="summary"'):
        dg.train(algo="buds", actions="full", out=tmp_path / "run")
    assert dg.train(algo="buds", steps=50, out=tmp_path / "run").stored


def test_an_interrupted_run_is_refused_and_then_trained_again(tmp_path):
    def stop(stage, done, curve):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        dg.train(algo="gp_sarsa", steps=400, out=tmp_path, progress=stop)
    with pytest.raises(dg.InputError, match="resume"):
        dg.evaluate(tmp_path)
    assert np.array_equal(
        dg.resume(tmp_path).model.chooser.weights, dg.train(algo="gp_sarsa", steps=400).model.chooser[2]
    )


@each_manager
@pytest.mark.parametrize("damage", ["missing", "cut", "nan", "text", "newer"])
def test_damaged_arrays_are_named(runs, algo, damage, tmp_path):
    folder = shutil.copytree(runs[algo].folder, tmp_path / "run")
    arrays = runs[algo].model.arrays()
    name, array = arrays.popitem()
    changes = {"cut": {name: array[:-1]}, "nan": {name: array * np.nan}, "text": {name: array.astype(str)}}
    np.savez(folder / ARRAYS, **arrays | (changes | {"newer": {"version": 99}}).get(damage, {}))
    with pytest.raises(dg.InputError, match="upgrade" if damage == "newer" else "damaged"):
        dg.evaluate(folder, dialogues=10)


@pytest.mark.parametrize(
    ("reply", "score", "open_kinds", "closed_kinds"),
    [
        ("ack()", 0.9, {"book"}, {"repeat", "reqmore", "alternative", "select"}),
        ("request(time)", 0.9, {"answer"}, {"book", "repeat", "reqmore", "alternative"}),
        ("request(time)", 0.4, {"answer", "repeat", "reqmore"}, {"book", "alternative"}),
        ("reqalts()", 0.2, {"repeat"}, {"alternative"}),
        ("reqalts()", 0.4, {"alternative", "repeat"}, {"book"}),
        ("inform(time=pm)", 0.4, {"select"}, {"book", "alternative"}),
    ],
)
def test_an_act_needs_a_reason(reply, score, open_kinds, closed_kinds):
    class Offering(dg.Policy):
        def act(self, system):
            viewer = Viewer(system)
            self.kinds = set(np.array(viewer.kind_names)[viewer.view(np.arange(1)).allowed[0].any(axis=1)])
            return np.array([system.actions.names.index("offer")])

    policy = Offering()
    manager = dg.DialogueManager(policy, "appointment")
    manager.start(dg.Calendar(date(2027, 1, 4), ("2027-01-05 am", "2027-01-06 am")))
    manager.respond("inform(time=am)")
    manager.respond([(reply, score)])
    assert open_kinds <= policy.kinds and not (closed_kinds | {"bye"}) & policy.kinds


@each_manager
def test_a_run_of_the_first_version_still_plays(algo):
    assert dg.evaluate(Path(__file__).parents[1] / "formats" / f"run-{algo}-v1", dialogues=300).success > 0.9
