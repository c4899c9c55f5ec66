import os
import sys
from pathlib import Path

import pytest

from dialogue_gym.cli.main import main
from dialogue_gym.evaluation.refit import open_corpora


@pytest.fixture(scope="session")
def corpora():
    if not (folder := os.environ.get("DIALOGUE_GYM_DATA")):
        pytest.skip("DIALOGUE_GYM_DATA does not name the folder with the real corpora")
    with open_corpora(Path(folder)) as opened:
        yield opened


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs `dialogue-gym` in an empty folder, and gives its exit status, output and error output."""
    monkeypatch.chdir(tmp_path)

    def command(line, *more):
        monkeypatch.setattr(sys, "argv", ["dialogue-gym", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return command
