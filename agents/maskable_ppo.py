"""PPO with action masks, on the native batch: python agents/maskable_ppo.py [STEPS]"""

import sys

from sb3_contrib import MaskablePPO

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 300_000

model = MaskablePPO(
    "MlpPolicy",
    dg.make_vec_env(ENV_ID, n_envs=128),
    learning_rate=lambda left: 2e-3 * max(left, 0),
    n_steps=16,
    batch_size=512,
    n_epochs=3,
    gae_lambda=0.8,
    ent_coef=0.02,
    seed=0,
).learn(steps)
print(dg.evaluate(model, ENV_ID))  # it passes the masks to the model
