import pickle

import gymnasium as gym
import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.compiled.records import allocate
from dialogue_gym.errors import InputError
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.mixed import MixedUser
from dialogue_gym.users.simulator import Simulator


def played(user, domain="towninfo", dialogues=90):
    ((batch, used),) = play(*load_policy("handcrafted", domain=domain, user=user), dialogues, 0, logged=True)
    return batch.users.simulator, [str(batch.log.transcript(row)) for row in range(used)]


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_each_dialogue_goes_as_with_the_drawn_simulator_alone(domain):
    mixed, transcripts = played("mixed", domain)
    alone = [played(user, domain)[1] for user in ("agenda", "bn", "mlp")]
    assert set(mixed.drawn) == {0, 1, 2}
    assert transcripts == [alone[drawn][row] for row, drawn in enumerate(mixed.drawn)]


def test_simulators_are_drawn_by_their_weights_anew_for_each_dialogue():
    envs = gym.make_vec("DialogueGym/Dialogue-v0", 4000, user={"agenda": 1, "bn": 0, "unfriendly": 2.5, "mlp": 1.5})
    mixed = next(value for value in vars(envs.unwrapped).values() if hasattr(value, "users")).users.simulator
    envs.reset(seed=0)
    first = mixed.drawn.copy()
    envs.reset()
    np.testing.assert_allclose(np.bincount(first) / 4000, [0.2, 0.5, 0.3], atol=0.03)
    assert (first == mixed.drawn).mean() == pytest.approx(0.2**2 + 0.5**2 + 0.3**2, abs=0.03)


def test_a_pickled_mixture_goes_on_in_the_same_way():
    env = gym.make("DialogueGym/TownInfo-Mixed-v0").unwrapped
    env.reset(seed=0)
    copy = pickle.loads(pickle.dumps(env))
    for _ in range(12):
        for each in (env, copy):
            each.step(0)
        assert str(env.transcript) == str(copy.transcript)
        for each in (env, copy):
            each.reset()


class Coin(Simulator):
    """Informs slot 0 with a fixed chance."""

    def __init__(self, chance):
        self.chance = chance

    def responder(self, phase, minds, replies):
        raise NotImplementedError

    def sample(self, minds, count, seed):
        replies = allocate(CodedReply, len(minds), count)
        replies["inform"] = np.random.default_rng(seed).random(replies.shape) < self.chance
        return replies

    def probability(self, minds, replies):
        return np.where(replies["inform"], self.chance, 1 - self.chance)


def test_in_a_replay_earlier_replies_show_which_simulator_is_speaking():
    minds, replies = allocate(Mind, 5), allocate(CodedReply, 5)
    minds["turn"], minds["last"]["inform"], replies["inform"] = [0, 1, 2, 0, 1], [0, 1, 1, 0, 0], 1
    mixed = MixedUser([Coin(0.8), Coin(0.4)], [1, 3], 1)
    expected = [0.5, 0.4 * 0.8 + 0.6 * 0.4, 4 / 7 * 0.8 + 3 / 7 * 0.4, 0.5, 0.1 * 0.8 + 0.9 * 0.4]  # Bayes' rule
    np.testing.assert_allclose(mixed.probability(minds, replies), expected)
    np.testing.assert_allclose(mixed.sample(minds, 20_000, 0)["inform"].mean(1), expected, atol=0.015)


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ({}, "weight above 0"),
        ({"mlp": 0}, "weight above 0"),
        ({"mlp": -1}, "weight of mlp"),
        ({"mlp": float("nan")}, "weight of mlp"),
        ({"mlp": "1"}, "weight of mlp"),
        ({"mlp": 1, "agneda": 0}, "did you mean 'agenda'"),
        ({Coin: 1}, "each a name or a fitted file"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(weights, message):
    with pytest.raises(InputError, match=message):
        dg.SimulatedUser(user=weights)
