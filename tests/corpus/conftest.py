from functools import partial

import pytest


@pytest.fixture
def write_files(tmp_path):
    def write(files, encoding="utf-8"):
        for name, text in files.items():
            path = tmp_path / "download" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding=encoding)
        return tmp_path / "download"

    return write


@pytest.fixture
def command(run_main):
    return partial(run_main, "corpus")
