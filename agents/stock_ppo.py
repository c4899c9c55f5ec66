"""PPO with nothing tuned, on one environment: python agents/stock_ppo.py [STEPS]"""

import sys

import gymnasium as gym
from stable_baselines3 import PPO

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000

model = PPO("MlpPolicy", gym.make(ENV_ID), seed=0).learn(steps)
print(dg.evaluate(model, ENV_ID))
