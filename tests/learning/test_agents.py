import sys
from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym.cli.options import resolve_user
from dialogue_gym.policies.learning.settings import load_settings

ROOT = Path(__file__).parents[2]
NEED_OWN_INSTALLATION = {"tianshou_dqn", "rllib_ppo", "language_model", "speech"}  # .ci/run installs all but RLlib


@pytest.mark.parametrize("script", sorted({file.stem for file in ROOT.glob("agents/*.py")} - NEED_OWN_INSTALLATION))
def test_a_script_trains_and_evaluates(script, run_agent):
    run_agent(script, 200)


def test_torchrl_makes_an_environment_from_its_id():
    from torchrl.envs import GymEnv

    assert GymEnv("DialogueGym/TownInfo-Agenda-v0").rollout(30)["next", "done"][-1]


def test_the_example_simulator_can_be_satisfied(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    user = resolve_user(f"{ROOT}/agents/own_simulator.py:TerseUser")
    assert dg.evaluate("handcrafted", user=user, error_rate=0.0, dialogues=200).success > 0.9


def test_the_example_settings_load():
    assert load_settings(ROOT / "configs" / "train-careful.yaml").failure_penalty > load_settings().failure_penalty


def test_torchrl_acts_within_the_masks_of_the_turn(run_agent):
    turns = run_agent("torchrl_ppo", 1)[0]["turns"]
    assert turns["action_mask"].gather(1, turns["action"][:, None]).all()
    env = dg.make_vec_env(n_envs=1)
    offered = turns["observation"][:, env.observation_names.index("offered")] == 1
    assert (turns["action_mask"][:, env.action_names.index("bye")] == offered).all()
    assert 0 < offered.sum() < len(offered)
