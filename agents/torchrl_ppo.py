"""TorchRL's PPO with action masks, on the native batch: python agents/torchrl_ppo.py [STEPS]"""

import sys

import gymnasium as gym
import torch
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.data import Binary
from torchrl.envs import GymWrapper, default_info_dict_reader
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
ENVS, ROLLOUT, MINIBATCH, EPOCHS = 128, 16, 512, 3
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
torch.manual_seed(0)

batch = gym.make_vec(ENV_ID, ENVS, autoreset_mode="Disabled")  # TorchRL resets the rows that end
inputs, actions = batch.single_observation_space.shape[0], int(batch.single_action_space.n)
env = GymWrapper(batch, categorical_action_encoding=True)
mask = Binary(actions, shape=(ENVS, actions), dtype=torch.bool)
env.set_info_dict_reader(default_info_dict_reader(["action_mask"], [mask]))
env.set_seed(0)

scores = MLP(inputs, actions, num_cells=[64, 64])
actor = ProbabilisticActor(
    TensorDictModule(scores, ["observation"], ["logits"]),
    in_keys={"logits": "logits", "mask": "action_mask"},
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(inputs, 1, num_cells=[64, 64]))
advantages = GAE(gamma=0.99, lmbda=0.8, value_network=critic)
loss = ClipPPOLoss(actor, critic, entropy_coeff=0.02, normalize_advantage=True)
optimiser = torch.optim.Adam(loss.parameters(), 2e-3)

rollouts = max(1, steps // (ENVS * ROLLOUT))
for rollout in Collector(env, actor, frames_per_batch=ENVS * ROLLOUT, total_frames=rollouts * ENVS * ROLLOUT):
    with torch.no_grad():
        turns = advantages(rollout.set(("next", "reward"), rollout["next", "reward"] / 20)).exclude("next").reshape(-1)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(turns)).split(MINIBATCH):
            parts = loss(turns[rows])
            optimiser.zero_grad()
            (parts["loss_objective"] + parts["loss_critic"] + parts["loss_entropy"]).backward()
            optimiser.step()


@torch.no_grad()
def best(observations, masks):
    return scores(torch.as_tensor(observations)).masked_fill(~torch.as_tensor(masks), -torch.inf).argmax(1).numpy()


print(dg.evaluate(best, ENV_ID))
