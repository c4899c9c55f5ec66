import shlex

import pytest
from typer.testing import CliRunner

from dialogue_gym import InputError
from dialogue_gym.cli.main import app


@pytest.mark.parametrize("flag", ["--tracker", "--reward", "--observation", "--error-model", "--user", "--algo"])
def test_a_file_without_a_name_asks_for_one(flag):
    result = CliRunner().invoke(app, ["train", flag, "mine.py"])
    assert isinstance(result.exception, InputError)
    assert f"name the {'class' if flag == '--user' else 'function'}, as in mine.py:NAME" in str(result.exception)


def test_the_next_command_after_training_with_own_code_works_as_printed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "forgetful_tracker.py").write_text("def forget(turn):\n    return turn.evidence\n")
    command = "train --algo a2c --steps 500 --dialogues 5 --out 'my run' --tracker forgetful_tracker.py:forget"
    trained = CliRunner().invoke(app, shlex.split(command), catch_exceptions=False)
    printed = trained.stdout.split("Next: dialogue-gym ")[1]
    assert "End>" in CliRunner().invoke(app, shlex.split(printed), catch_exceptions=False).stdout
