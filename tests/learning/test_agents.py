import runpy
import subprocess
import sys
from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym.cli.options import resolve_user
from dialogue_gym.policies.learning.settings import load_settings

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("script", sorted((ROOT / "agents").glob("*.py")), ids=lambda path: path.stem)
def test_a_script_trains_and_evaluates(script, monkeypatch, capsys):
    evaluate = dg.evaluate
    monkeypatch.setattr(dg, "evaluate", lambda *given, **named: evaluate(*given, **named | {"dialogues": 20}))
    monkeypatch.setattr("dialogue_gym.policies.learning.curve.CURVE_DIALOGUES", 20)
    monkeypatch.setattr(sys, "argv", [str(script), "200"])
    runpy.run_path(str(script), run_name="__main__")
    assert "Evaluation(success=" in capsys.readouterr().out


def test_the_example_simulator_can_be_satisfied(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    user = resolve_user(f"{ROOT}/agents/own_simulator.py:TerseUser")
    assert dg.evaluate("handcrafted", user=user, error_rate=0.0, dialogues=200).success > 0.9


def test_the_example_settings_load():
    assert load_settings(ROOT / "configs" / "train-careful.yaml").failure_penalty > load_settings().failure_penalty


def test_rl_zoo3_trains_an_id(tmp_path):
    pytest.importorskip("rl_zoo3", reason="rl-zoo3 is not installed")
    command = "-m rl_zoo3.train --algo ppo --env DialogueGym/TownInfo-Agenda-v0 --gym-packages dialogue_gym -n 100"
    config = ROOT / "configs" / "rl-zoo3.yaml"
    subprocess.run([sys.executable, *command.split(), "--conf-file", config, "-f", tmp_path], check=True)
    assert list(tmp_path.glob("ppo/*/*.zip"))
