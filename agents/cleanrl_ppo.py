"""Masked PPO as one plain loop, in the style of CleanRL: python agents/cleanrl_ppo.py [STEPS]

It is also an algorithm for the commands: dialogue-gym train --algo agents/cleanrl_ppo.py:ppo
"""

import sys

import gymnasium as gym
import torch
from torch import nn

import dialogue_gym as dg

ENVS, ROLLOUT, MINIBATCH, EPOCHS, WIDTH = 256, 16, 512, 4, 128
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY, REWARD_SCALE = 2e-3, 0.99, 0.8, 0.2, 0.02, 0.05


class Agent(nn.Module):
    def __init__(self, inputs, actions):
        super().__init__()
        self.body = nn.Sequential(layer(inputs, WIDTH), nn.ReLU(), layer(WIDTH, WIDTH), nn.ReLU())
        self.actor, self.critic = layer(WIDTH, actions, gain=0.01), layer(WIDTH, 1, gain=1)

    def forward(self, observations, masks):
        hidden = self.body(observations)
        logits = self.actor(hidden).masked_fill(~masks, -1e8)
        return torch.distributions.Categorical(logits=logits, validate_args=False), self.critic(hidden)[:, 0]

    @torch.no_grad()
    def best(self, observations, masks):
        """A policy, as `dg.evaluate` takes it."""
        return self(torch.as_tensor(observations), torch.as_tensor(masks))[0].mode.numpy()


def layer(inputs, outputs, gain=2**0.5):
    linear = nn.Linear(inputs, outputs)
    nn.init.orthogonal_(linear.weight, gain)
    nn.init.zeros_(linear.bias)
    return linear


def ppo(options, seed, budget):
    torch.manual_seed(seed)
    envs = gym.make_vec("DialogueGym/Dialogue-v2", ENVS, autoreset_mode="SameStep", **options)
    agent = Agent(envs.single_observation_space.shape[0], int(envs.single_action_space.n))
    optimiser = torch.optim.Adam(agent.parameters(), eps=1e-5, fused=True)
    observations, info = envs.reset(seed=seed * ENVS)  # row i gets this seed plus i
    updates, dialogues = max(1, budget.steps // (ENVS * ROLLOUT)), 0
    for update in range(updates):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - update / updates)

        turns = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen = torch.as_tensor(observations), torch.as_tensor(info["action_mask"])
                choice, value = agent(*seen)
                action = choice.sample()
                observations, reward, ended, _, info = envs.step(action.numpy())
                outcome = torch.as_tensor(reward).float() * REWARD_SCALE, torch.as_tensor(~ended)
                turns.append((*seen, action, choice.log_prob(action), value, *outcome))
                dialogues += int(ended.sum())
            next_value = agent(torch.as_tensor(observations), torch.as_tensor(info["action_mask"]))[1]
        seen, masks, actions, log_ps, values, rewards, goes_on = map(torch.stack, zip(*turns, strict=True))

        advantages, running = torch.zeros_like(rewards), 0
        for turn in reversed(range(ROLLOUT)):
            surprise = rewards[turn] + GAMMA * next_value * goes_on[turn] - values[turn]
            advantages[turn] = running = surprise + GAMMA * LAMBDA * goes_on[turn] * running
            next_value = values[turn]

        batch = [part.flatten(0, 1) for part in (seen, masks, actions, log_ps, advantages, advantages + values)]
        for _ in range(EPOCHS):
            for rows in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
                optimiser.zero_grad()
                loss(agent, *(part.index_select(0, rows) for part in batch)).backward()
                nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
                optimiser.step()

        spent = update + 1 == updates or dialogues >= (budget.dialogues or float("inf"))
        if spent or (update + 1) % 32 == 0:
            budget.report(agent.best, (update + 1) * ENVS * ROLLOUT, dialogues)
        if spent:
            return agent.best


def loss(agent, observations, masks, actions, old_log_ps, advantages, returns):
    choice, values = agent(observations, masks)
    ratio = (choice.log_prob(actions) - old_log_ps).exp()
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    gain = torch.minimum(advantages * ratio, advantages * ratio.clamp(1 - CLIP, 1 + CLIP))
    return (0.5 * (values - returns) ** 2 - gain - ENTROPY * choice.entropy()).mean()


if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1_100_000
    training = dg.train("DialogueGym/TownInfo-Crowd-v2", algo=ppo, steps=steps)
    print(dg.evaluate(training.policy, "DialogueGym/TownInfo-Crowd-v2"))
