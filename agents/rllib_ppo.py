"""RLlib's PPO with action masks, on the native batch: python agents/rllib_ppo.py [STEPS]

RLlib pins its own version of Gymnasium, so install "ray[rllib]" in a virtual environment of its own.
Even with usage reports off, Ray 2.61 asks cloud metadata addresses where it runs, unless ~/ray_bootstrap_config.yaml
exists. An empty file will do.
"""

import os
import sys

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray to the loopback address

import gymnasium as gym
import numpy as np
import ray
import torch
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
ENVS, ROLLOUT = 64, 32
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 60_000


def with_masks(observations, masks):
    """The form that RLlib's masking module reads."""
    return {"observations": observations, "action_mask": masks.astype(np.float32)}


class MaskedBatch(gym.vector.VectorWrapper):
    def __init__(self, config):
        super().__init__(gym.make_vec(ENV_ID, config["num_envs"]))
        mask = gym.spaces.Box(0, 1, (self.single_action_space.n,))
        self.single_observation_space = gym.spaces.Dict(observations=self.single_observation_space, action_mask=mask)
        self.observation_space = gym.vector.utils.batch_space(self.single_observation_space, self.num_envs)

    def reset(self, **arguments):
        observations, info = self.env.reset(**arguments)
        return with_masks(observations, info["action_mask"]), info

    def step(self, actions):
        observations, *rest, info = self.env.step(actions)
        return with_masks(observations, info["action_mask"]), *rest, info


ray.init(address="local", num_cpus=1, include_dashboard=False)
ppo = (
    PPOConfig()
    .environment(MaskedBatch, disable_env_checking=True)
    .env_runners(num_env_runners=0, num_envs_per_env_runner=ENVS, gym_env_vectorize_mode="vector_entry_point")
    .rl_module(rl_module_spec=RLModuleSpec(ActionMaskingTorchRLModule, model_config={"fcnet_hiddens": [64, 64]}))
    .training(train_batch_size_per_learner=ENVS * ROLLOUT, minibatch_size=256, num_epochs=4, lr=2e-3, lambda_=0.8)
    .training(vf_clip_param=1000, entropy_coeff=0.02, use_kl_loss=False)
    .debugging(seed=0)
    .build_algo()
)
for _ in range(max(1, steps // (ENVS * ROLLOUT))):
    ppo.train()
module = ppo.get_module()


def best(observations, masks):
    seen = {name: torch.as_tensor(part) for name, part in with_masks(observations, masks).items()}
    return module.forward_inference({"obs": seen})["action_dist_inputs"].argmax(1).numpy()


print(dg.evaluate(best, ENV_ID))
ray.shutdown()
