"""`list`, `demo`, `evaluate` and `train`."""

import json
import subprocess
import sys
import time

import pytest

import dialogue_gym as dg

ID = "DialogueGym/TownInfo-Agenda-v0"


@pytest.fixture
def run(run_main, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(command, status=0):
        code, out, err = run_main(*command.split())
        assert (code or 0) == status, err
        return err if status else out

    return run


def test_list(run):
    assert all(text in run("list") for text in (ID.replace("-v0", "-v2"), "-v0  --attention perfect"))
    assert ID in json.loads(run("list --json"))["ids"]


def test_the_listed_flags_of_a_version_give_its_dialogues(run):
    for version, flags in (line.split(maxsplit=1) for line in run("list").splitlines() if line.startswith("-v")):
        assert run(f"demo {flags}") == run(f"demo Dialogue{version}")


def test_evaluate_passes_its_flags_on(run):
    printed = json.loads(
        run(f"evaluate {ID} --dialogues 200 --seed 3 --error-rate none --n-best 1 --patience 3 --json")
    )
    expected = dg.evaluate("handcrafted", ID, 200, 3, error_rate=None, n_best=1, patience=3)
    assert [printed[name] for name in ("success", "score", "turns")] == [
        expected.success,
        expected.score,
        expected.turns,
    ]


def test_demo_shows_a_dialogue_of_the_evaluation(run):
    shown = run("demo --domain railway --seed 2 --dialogue 7 --labels")
    assert f"score {dg.evaluate('handcrafted', domain='railway', dialogues=8, seed=2).scores[7]:g} (" in shown
    assert "(Opening:Nil:Nil)" in shown


def test_an_own_simulator_from_the_current_folder(run, tmp_path):
    (tmp_path / "leaver.py").write_text("class User:\n    def respond(self, act, goal):\n        return 'bye()'\n")
    assert json.loads(run("evaluate --user leaver:User --dialogues 5 --json"))["turns"] == 1


def test_train_then_use_the_run(run, tmp_path):
    report = json.loads(run("train --steps 500 --error-rate 0.3 --dialogues 100 --json"))
    listening = {name: report[name] for name in ("tracker", "n_best")}
    assert listening == {"tracker": "his", "n_best": 5}
    assert (
        report["handcrafted"]["score"] == dg.evaluate("handcrafted", dialogues=100, error_rate=0.3, **listening).score
    )
    assert report["gain"] == pytest.approx(report["score"] - report["handcrafted"]["score"])
    assert json.loads(run(f"evaluate --policy {report['run']} --dialogues 100 --json"))["score"] == report["score"]
    text = run("train --steps 500 --error-rate 0.3 --dialogues 100")
    assert run(f"demo --policy {report['run']}") in text
    assert "from scratch" in text
    assert len(list((tmp_path / "runs").iterdir())) == 2


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate TownInf-Agenda-v0", "did you mean"),
        ("evaluate --policy handcrafed", "did you mean 'handcrafted'"),
        ("evaluate --policy runs/none", "no such run folder"),
        ("evaluate --policy .", "not a run folder"),
        ("evaluate --error-rate 15%", "such as 0.15"),
        ("evaluate --dialogues 0", "dialogues"),
        ("demo --user nowhere:User", "cannot import"),
        ("demo --seed -1", "seed"),
        ("train --algo sac", "unknown algorithm"),
        ("train --algo dqn --actions full", "summary actions"),
        ("train --algo raw_ppo --actions summary", "needs observation"),
        ("train --resume runs/a --steps 5", "give no others"),
        ("train --config none.yaml", "no such file"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_no_run(run, command, message, tmp_path):
    error = run(command, 2)
    assert message in error
    assert error.count("\n") == 1
    assert not list(tmp_path.glob("runs/*"))


def test_a_killed_run_resumes(run, tmp_path):
    command = [sys.executable, "-c", "from dialogue_gym.cli.main import main; main()"]
    process = subprocess.Popen([*command, "train", "--steps", "4096", "--out", "run"], stderr=subprocess.DEVNULL)
    try:
        while not (tmp_path / "run" / "checkpoint.pt").exists():
            assert process.poll() is None
            time.sleep(0.01)
    finally:
        process.kill()
        process.wait()
    assert json.loads(run("train --resume run --dialogues 10 --json"))["steps"] == 4096


def test_train_without_the_extra_says_what_to_install(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from dialogue_gym.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "train"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert 'pip install ".[train]"' in done.stderr
