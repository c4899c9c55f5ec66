import os
import sys
from pathlib import Path

import pytest

from dialogue_gym.cli.main import main


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("DIALOGUE_GYM_DATA")):
        pytest.skip("DIALOGUE_GYM_DATA does not name the folder with the real corpora")
    return Path(folder)


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `dialogue-gym corpus ...`, and gives its exit status, output and error output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dialogue-gym", "corpus", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def write_files(tmp_path):
    def write(files, encoding="utf-8"):
        for name, text in files.items():
            path = tmp_path / "download" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding=encoding)
        return tmp_path / "download"

    return write
