import os
import sys
from pathlib import Path

import pytest

from dialogue_gym.cli.main import main


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("DIALOGUE_GYM_DATA")):
        pytest.skip("DIALOGUE_GYM_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture
def run_main(monkeypatch, capsys):
    """Runs `dialogue-gym` in this process, and gives its exit status, output and error output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dialogue-gym", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
