"""Tianshou's DQN with action masks, on the native batch: python agents/tianshou_dqn.py [STEPS]"""

import sys

import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Batch, Collector, VectorReplayBuffer
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import dialogue_gym as dg
from dialogue_gym.tianshou import make_vec_env

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 100_000
np.random.seed(0)
torch.manual_seed(0)

envs = make_vec_env(ENV_ID, n_envs=64, seed=0)  # its observations carry the masks, which the policy obeys
network = Net(state_shape=envs.observation_space.shape, action_shape=envs.action_space.n, hidden_sizes=[128, 64])
policy = DiscreteQLearningPolicy(model=network, action_space=envs.action_space, eps_training=0.1)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=1e-3), gamma=0.97, target_update_freq=50)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=Collector(dqn, envs, VectorReplayBuffer(50_000, len(envs)), exploration_noise=True),
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=len(envs),
        update_step_num_gradient_steps_per_sample=1 / len(envs),
        batch_size=128,
        show_progress=False,
        verbose=False,
    )
)


@torch.no_grad()
def best(observations, masks):
    return policy(Batch(obs=Batch(obs=observations, mask=masks), info={})).act


print(dg.evaluate(best, ENV_ID))
