import runpy
import sys
from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym.policies.learning.training import train

SHELTER = Path(__file__).parents[2] / "configs" / "example-domain.yaml"


@pytest.fixture(scope="session")
def shelter():
    return SHELTER


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A short run with options that are not the defaults."""
    folder, options = tmp_path_factory.mktemp("runs") / "shelter", {"domain": SHELTER, "error_rate": 0.2, "n_best": 2}
    return train("Dialogue-v1", steps=12_000, config={"n_steps": 32}, out=folder, **options)


@pytest.fixture
def short_curves(monkeypatch):
    monkeypatch.setattr("dialogue_gym.policies.learning.runs.curve.CURVE_DIALOGUES", 20)


@pytest.fixture
def stop_at():
    """Makes a `progress` that interrupts training once the curve has so many points."""

    def stopper(points):
        def progress(stage, done, curve):
            if len(curve) == points:
                raise KeyboardInterrupt

        return progress

    return stopper


@pytest.fixture
def run_agent(monkeypatch, capsys, short_curves):
    """Runs a script of agents/ for so many steps. Gives its variables and its last evaluation, of 20 dialogues."""
    evaluate, results = dg.evaluate, []

    def short_evaluation(*given, **named):
        results.append(evaluate(*given, **named | {"dialogues": 20}))
        return results[-1]

    def run(name, steps):
        script = str(Path(__file__).parents[2] / "agents" / f"{name}.py")
        monkeypatch.setattr(dg, "evaluate", short_evaluation)
        monkeypatch.setattr(sys, "argv", [script, str(steps)])
        variables = runpy.run_path(script, run_name="__main__")
        assert "Evaluation(success=" in capsys.readouterr().out
        return variables, results[-1]

    return run
