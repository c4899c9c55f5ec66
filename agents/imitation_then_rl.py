"""Imitate the handcrafted policy, then improve on it: python agents/imitation_then_rl.py [STEPS]"""

import sys

from sb3_contrib import MaskablePPO

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000

model = MaskablePPO(
    "MlpPolicy",
    dg.make_vec_env(ENV_ID, n_envs=128),
    learning_rate=lambda left: 1e-3 * max(left, 0),
    n_steps=16,
    batch_size=512,
    n_epochs=3,
    gae_lambda=0.8,
    seed=0,
)
print("teacher  ", dg.evaluate("handcrafted", ENV_ID))
dg.imitate(model, "handcrafted", dialogues=max(1, steps // 10))  # any policy can teach, a fitted manager too
print("imitation", dg.evaluate(model, ENV_ID))
print("then RL  ", dg.evaluate(model.learn(steps), ENV_ID))
