import pytest


@pytest.fixture
def run(run_main, monkeypatch, tmp_path):
    """Runs a command line in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda line, *more: run_main(*line.split(), *more)
