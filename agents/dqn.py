"""DQN on the native batch: python agents/dqn.py [STEPS]"""

import sys

from stable_baselines3 import DQN

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 300_000

model = DQN(
    "MlpPolicy",
    dg.make_vec_env(ENV_ID, n_envs=64),
    learning_rate=lambda left: 2e-3 * max(left, 0),
    buffer_size=50_000,
    batch_size=128,
    train_freq=1,  # counts steps of the whole batch, so this is one update per 64 turns
    target_update_interval=4000,
    gamma=0.97,
    exploration_fraction=0.2,
    seed=0,
).learn(steps)
print(dg.evaluate(model, ENV_ID))
