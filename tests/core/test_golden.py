"""An id's dialogues must not change unless its version does. `UPDATE_GOLDEN=1` rewrites the files."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from invented import CITY_IDS, IDS, V2_IDS

from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts

GOLDEN = Path(__file__).parents[1] / "golden"


def golden_file(env_id):
    return GOLDEN / f"{env_id.partition('/')[2]}.txt"


@pytest.mark.parametrize("env_id", IDS + V2_IDS + CITY_IDS)
def test_dialogues_are_as_recorded(env_id):
    played = [t for policy in ("handcrafted", "random") for t in transcripts(*load_policy(policy, env_id), 2, seed=0)]
    text = "\n\n====\n".join(map(str, played)) + "\n"
    if os.environ.get("UPDATE_GOLDEN"):
        golden_file(env_id).write_text(text, encoding="utf-8")
    assert text == golden_file(env_id).read_text(encoding="utf-8")


def test_another_process_gives_the_same_dialogue_without_torch():
    code = (
        "import sys; from dialogue_gym.policies import loading, playing;"
        f"print(next(playing.transcripts(*loading.load_policy('handcrafted', '{IDS[3]}'), 1, 0)));"
        "assert 'torch' not in sys.modules"
    )
    other = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | {"PYTHONHASHSEED": "7"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "End>" in other.stdout
    assert golden_file(IDS[3]).read_text(encoding="utf-8").startswith(other.stdout)
