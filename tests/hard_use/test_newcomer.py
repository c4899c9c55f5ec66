"""The commands as someone meets them for the first time."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

FORMATS = Path(__file__).parents[1] / "formats"
KINDS = "[/bold]cafe", "[link=x]bar", ":smile:"


@pytest.fixture
def run(monkeypatch, run_main, tmp_path):
    monkeypatch.chdir(tmp_path)
    shops = [f"[red]Shop {row},{KINDS[row % 3]},{'north' if row % 2 else 'south'},555-{row}" for row in range(20)]
    Path("shops.csv").write_text("\n".join(["Name,Kind,Area,Phone", *shops]))
    Path("tiny.yaml").write_text("n_envs: 4\nn_steps: 8\nhidden: [4]\n")

    def run(command, status=0):
        code, out, err = run_main(*shlex.split(command))
        assert code == status, err
        if status:
            assert not out and err.startswith("error: ") and err.count("\n") == 1
        return err if status else json.loads(out) if "--json" in command else out

    return run


def test_help_imports_neither_numba_nor_torch():
    program = "import sys; sys.modules.update(numba=None, torch=None); from dialogue_gym.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, "--help"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "evaluate" in done.stdout


def test_from_a_spreadsheet_to_a_policy_and_a_fitted_user(run):
    shown = run("domain init shops.csv --out shops.yaml")
    assert all(kind in shown for kind in KINDS)
    assert run("domain check shops.yaml --json")["entities"] == 20
    assert "[red]Shop" in run("demo --domain shops.yaml --sentences")
    assert run("train --domain shops.yaml --steps 32 --config tiny.yaml --out run --dialogues 5 --json")["steps"] == 32
    run("simulate --domain shops.yaml --policy handcrafted --dialogues 30 --out talk.jsonl --json")
    assert run("corpus stats talk.jsonl --json")["dialogues"] == 30
    assert run("corpus track talk.jsonl --tracker focus --json")["joint_goal_accuracy"] > 0.5
    run("fit agenda talk.jsonl --out user.json --iterations 2 --json")
    figures = run("realism talk.jsonl --user user.json --samples 2 --json")
    assert figures.keys() >= {"precision", "recall", "f_score", "perplexity", "kl"}
    assert run("evaluate --policy run --user user.json --dialogues 5 --json").keys() >= {"success", "score", "turns"}
    assert "is the domain itself" in run("simulate --domain shops.yaml --out shops.yaml --overwrite", 2)
    assert run("domain check shops.yaml --json")["entities"] == 20


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evalute", "evalute"),
        ("evaluate --dialouges 3", "--dialogues"),
        ("evaluate --dialogues many", "--dialogues"),
        ("simulate", "--out"),
        ("evaluate --domain ~no-such-user/shops.yaml", "no such file"),
        ("evaluate --policy ~no-such-user/run", "no such run folder"),
        ("domain check 'two\nlines\x1b[2J.yaml'", r"two\nlines\x1b[2J.yaml: no such file"),
        ("fit agenda missing.jsonl --out shops.csv/user.json", "shops.csv is a file, not a folder"),
    ],
)
def test_a_mistake_gives_one_line(run, command, message):
    assert message in run(command, 2)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("{algo: ppo, n_envs: 1, n_steps: 1}", "minibatch of one step"),
        ("{n_envs: 3, n_steps: 3, batch_size: 2}", "minibatch of one step"),
        ("{algo: dqn, n_envs: 4, buffer_size: 1e15}", "out of memory"),
    ],
)
def test_settings_that_cannot_work_leave_no_run(run, settings, message):
    Path("bad.yaml").write_text(settings)
    assert message in run("train --config bad.yaml --out run", 2)
    assert not Path("run").exists()


def test_training_that_diverges_gives_no_policy(run, run_main):
    Path("bad.yaml").write_text("{n_envs: 4, n_steps: 4, hidden: [2], learning_rate: 1e30}")
    status, _, err = run_main("train", "--config", "bad.yaml", "--steps", 200, "--out", "run")
    assert status == 2 and "diverged" in err
    assert "unfinished" in run("evaluate --policy run", 2)


def test_terminal_codes_in_a_domain_are_spelt_out(run):
    text = (FORMATS / "domain-v1.json").read_text()
    Path("codes.json").write_text(text.replace('"type"', r'"ty\u001b[2Jpe"'))
    for command in "demo --sentences --domain", "domain check":
        shown = run(f"{command} codes.json")
        assert "[2Jpe" in shown and "\x1b" not in shown
