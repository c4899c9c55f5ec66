"""What must hold whatever the system does."""

import random
from itertools import takewhile

import gymnasium as gym
import numpy as np
import pytest
from invented import DOMAINS, IDS, random_actions, random_domain

import dialogue_gym as dg
from dialogue_gym.acts.act import ACT_TYPES, Item
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize(
    ("observation", "actions"), [("belief", "summary"), ("nbest", "full"), ("register", "summary"), ("acts", "full")]
)
def test_random_actions_keep_every_promise(env_id, observation, actions):
    env = gym.make_vec(env_id, 4, observation=observation, actions=actions, error_rate=0.5, n_best=5)
    env.reset(seed=0)
    limit, lengths, totals = env.unwrapped.domain.max_turns, np.zeros(4), np.zeros(4)
    for action in random_actions(env, 0, 40):
        observations, rewards, ended, truncated, info = env.step(action)
        assert observations in env.observation_space
        assert info["action_mask"].any(1).all()
        assert not truncated.any()
        lengths, totals = lengths + (rewards != 0), totals + rewards
        assert (lengths[~ended] < limit).all()
        assert (info["score"] == 20 * info["is_success"] - lengths).all()
        assert (totals == np.where(ended & ~info["is_success"], -limit, info["score"])).all()
        lengths[ended] = totals[ended] = 0


@pytest.mark.parametrize("task", ["search", "query"])
@pytest.mark.parametrize("user", ["agenda", "bn", "mlp"])
def test_the_largest_ontology_works(task, user):
    domain = random_domain(0, constraints=62, task=task)
    for actions in ("summary", "full"):
        env = gym.make_vec("DialogueGym/Dialogue-v0", 2, domain=domain, user=user, actions=actions, error_rate=0.5)
        env.reset(seed=0)
        assert all(env.step(action)[0] in env.observation_space for action in random_actions(env, 0, 25))


def any_act(rng, user):
    domain, items = user.domain, []
    for _ in range(rng.randrange(4)):
        slot = rng.choice(domain.slots)
        values = slot.values or user.system_calendar.free
        value = rng.choice([None, "dontcare", rng.choice(values), user.goal.constraints.get(slot.name)])
        value = "none" if slot.name == "name" and rng.random() < 0.3 else value
        kind = rng.choice([kind for kind in ACT_TYPES if kind != "bye"] + ["inform"] * 9)
        items.append(
            Item(kind) if rng.random() < 0.2 else Item(kind, slot.name, value, rng.random() < 0.9 or not value)
        )
    further_names = [item for item in items if item.slot == "name"][1:]  # which an act may not have
    return str(dg.Act(item for item in items if not any(item is other for other in further_names)))


@pytest.mark.parametrize("domain", DOMAINS)
@pytest.mark.parametrize("simulator", ["agenda", "unfriendly-varied", "bn", "mlp"])
def test_any_system_acts_get_legal_replies_that_agree_with_the_goal(domain, simulator):
    rng, user = random.Random(0), dg.SimulatedUser(domain, simulator, error_rate=0.4, patience=40)
    for seed in range(8):
        reply = user.start(seed)
        for _ in range(user.domain.max_turns):
            reply = user.respond(any_act(rng, user))
            assert all(dg.Act.parse(str(act)) == act for act, _ in [*reply.nbest, (reply.act, 1)])
            for item in reply.act:
                if item.value:
                    assert (user.goal.constraints.get(item.slot, "dontcare") == item.value) == item.equal
            if reply.done:
                break
        assert reply.done


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("policy", ["handcrafted", "wizard"])
def test_the_nbest_lists_alone_give_the_same_system_acts(env_id, policy):
    loaded, options = load_policy(policy, env_id, error_rate=0.3)
    manager = dg.DialogueManager(policy, **vars(options))
    for transcript in transcripts(loaded, options, 8, seed=0):
        # The manager answers repeat() itself.
        heard = list(takewhile(lambda turn: "repeat" not in turn.nbest[0][0].types, transcript.turns[:-1]))
        acts = [manager.start(transcript.system_calendar), *(manager.respond(turn.nbest) for turn in heard)]
        assert acts == [turn.system for turn in transcript.turns[: len(acts)]]


@pytest.mark.parametrize("env_id", IDS)
def test_the_system_acts_alone_give_the_same_replies_whatever_the_noise(env_id):
    env = gym.make(env_id, error_rate=0.6).unwrapped
    user = dg.SimulatedUser(**vars(env.options) | {"error_rate": 0})
    env.action_space.seed(0)
    for seed in range(4):
        env.reset(seed=seed)
        while not env.step(env.action_space.sample())[2]:
            pass
        turns = env.transcript.turns
        replies = [user.start(seed).act] + [user.respond(turn.system).act for turn in turns[1:]]
        assert replies == [turn.user or dg.Act() for turn in turns]
        assert user.outcome == env.transcript.outcome
