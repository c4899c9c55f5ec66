"""Saving and restoring dialogues."""

import copy
import itertools
import pickle
import re

import gymnasium as gym
import numpy as np
import pytest
from invented import IDS, V2_IDS, random_actions, same

import dialogue_gym as dg
from dialogue_gym.channel.model import BUILT_IN_ERROR_MODELS
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.system.side import ACTIONS, OBSERVATIONS
from dialogue_gym.system.trackers import TRACKERS

TOWN = V2_IDS[0]
ROWS = 23  # no other array is this long
# Arrays by row that are written afresh in each turn before they are read, and so are no state.
SCRATCH = {
    "phase",
    "replies",
    "_phases",
    "_goals",
    "_by_turn",
    "_system",
    "_user",
    "_lapses",
    "kept",
    "_rngs",
    "_word_error_rates",
}


class Rambler:
    def start(self, domain, rng):
        self.domain, self.rng, self.said = domain, rng, 0

    def respond(self, system_act, goal):
        self.said += 1
        return "bye()" if self.said > 8 else self.rng.choice(["affirm()", "negate()", "request(phone)"])


class Averaging:
    def __init__(self, domain, size):
        self.state = {"turns": np.zeros(size)}

    def __call__(self, turn):
        turns = self.state["turns"] = self.state["turns"].copy()
        turns[turn.rows] = np.where(turn.start, 1, turns[turn.rows] + 1)
        weight = 1 / turns[turn.rows][turn.dialogue, None]
        return weight * turn.evidence + (1 - weight) * turn.belief


def garble(turn):
    return turn.user, turn.random(1)[:, 0]


EVERY_PART = [{"domain": domain, "user": "crowd"} for domain in ("towninfo", "appointment", "railway")]
EVERY_PART += [{"error_model": name, "error_rate": (0.1, 0.6)} for name in (*BUILT_IN_ERROR_MODELS, garble)]
EVERY_PART += [{"tracker": name} for name in (*TRACKERS, Averaging)]
EVERY_PART += [{"observation": name} for name in OBSERVATIONS] + [{"actions": name} for name in ACTIONS]
EVERY_PART += [{"user": Rambler}, {"reward": lambda turn: turn.score}]


def arrays_by_row(part, path="batch", seen=None):
    """Every array with a row for each dialogue that can be reached from a part, with the way to it."""
    seen = set() if seen is None else seen
    if id(part) in seen or path.rpartition(".")[2] in SCRATCH:
        return
    seen.add(id(part))
    if isinstance(part, np.ndarray):
        if ROWS in part.shape:
            yield path, part
    elif isinstance(part, list | tuple):
        for member in part:
            yield from arrays_by_row(member, path + "[]", seen)
    elif isinstance(part, dict) or type(part).__module__.startswith("dialogue_gym."):
        for name, member in (part if isinstance(part, dict) else getattr(part, "__dict__", {})).items():
            yield from arrays_by_row(member, f"{path}.{name}", seen)


def unsaved(batch):
    before = {path: (array, array.tobytes()) for path, array in arrays_by_row(batch)}
    batch.start()
    for _ in range(2):
        batch.system.actions.space.seed(0)
        batch.step(batch.system.checked([batch.system.actions.space.sample()] * ROWS), ~batch.results["done"])
    parts = [part for members in (batch.state, *batch.added_state.values()) for part in members]
    saved = [part for part in parts if isinstance(part, np.ndarray)]
    saved += [array for part in parts if hasattr(part, "memory") for array in part.memory().values()]
    changed = [(path, array) for path, (array, data) in before.items() if array.tobytes() != data]
    return [path for path, array in changed if not any(np.shares_memory(array, part) for part in saved)]


def label(options):
    """Without addresses, which differ between test processes."""
    return re.sub(r" at 0x\w+", "", str(options))


@pytest.mark.parametrize("options", EVERY_PART, ids=label)
def test_every_array_that_a_dialogue_changes_is_in_the_state(options):
    """If this fails, add the array to its part's `state`, or to SCRATCH above."""
    assert unsaved(Dialogues(Options(**options), ROWS, logged=True)) == []


def test_that_check_finds_a_forgotten_array():
    batch = Dialogues(Options(user="agenda"), ROWS)
    batch.users.simulator.state = ()
    assert unsaved(batch) == ["batch.users.simulator.agendas"]


@pytest.mark.parametrize("options", EVERY_PART, ids=label)
def test_a_state_gives_the_same_future_in_a_batch_with_another_past(options):
    first, second = (gym.make_vec(TOWN, 8, render_mode="ansi", reveal=True, **options) for _ in range(2))
    first.reset(seed=0), second.reset(seed=100)
    actions = random_actions(first, 0, 30)
    for action in actions[:6]:
        observations, *_, info = first.step(action)
        second.step(actions[-1])
    state = first.get_state()
    future = [(first.step(action), first.render()) for action in actions[6:]]
    for env in second, first:
        assert same(env.set_state(state), (observations, info))
        assert same([(env.step(action), env.render()) for action in actions[6:]], future)


def finish(env, actions=(0, 4, 8, 12, 16, 20)):
    for action in actions:
        if env.step(action)[2]:
            break
    return env.transcript


def test_a_pickled_state_carries_the_dialogue_and_the_later_ones_into_a_new_environment():
    env, fresh = gym.make(IDS[3]).unwrapped, gym.make(IDS[3]).unwrapped
    env.reset(seed=3), env.step(0)
    fresh.set_state(pickle.loads(pickle.dumps(env.get_state())))
    twin = copy.deepcopy(fresh)
    assert finish(fresh) == finish(env)
    twin.set_state(fresh.get_state())
    assert twin.transcript == env.transcript
    assert same(fresh.reset(), env.reset())


@pytest.mark.parametrize("options", [{"user": "crowd"}, {"user": Rambler}, {"error_model": garble}], ids=label)
def test_one_dialogue_goes_into_every_row_and_a_seed_gives_each_another_future(options):
    env, rows = gym.make(TOWN, **options).unwrapped, gym.make_vec(TOWN, 16, render_mode="ansi", **options)
    env.reset(seed=0), env.step(0)
    state, past = env.get_state(), env.transcript

    def futures(seed):
        rows.set_state(state, seed)
        rows.step([4] * 16), rows.step([8] * 16)
        return rows.get_attr("transcript")

    assert all(future == futures(None)[0] for future in futures(None))
    env.step(4), env.step(8)
    assert futures(None)[0] == env.transcript
    seeded = futures(7)
    assert len({str([turn.user for turn in future.turns]) for future in seeded}) > 1
    assert len({future.turns[2].nbest[0][1] for future in seeded}) > 8
    assert all(future.turns[:2] == past.turns and future.first_goal == past.first_goal for future in seeded)
    env.set_state(state, seed=7 + 5), env.step(4), env.step(8)
    assert env.transcript == seeded[5]


def test_rows_move_between_the_batches_and_the_single_environment():
    envs, venv, env = gym.make_vec(TOWN, 4), dg.make_vec_env(TOWN, 4, seed=9), gym.make(TOWN).unwrapped
    envs.reset(seed=0)
    observations, others = envs.step([0] * 4)[0], venv.reset()
    assert same(env.set_state(envs.get_state()[2])[0], observations[2])
    assert [str(turn.system) for turn in env.transcript.turns] == [env.action_names[0]]
    mixed = venv.set_state(envs.get_state()[[3, 2]], rows=[0, 1])
    assert same(mixed, np.concatenate([observations[[3, 2]], others[2:]]))
    assert same(venv.env_method("set_state", env.get_state(), indices=3)[0][0], observations[2])
    assert same(venv.step(np.full(4, 4))[0][[1, 3]], np.stack([env.step(4)[0]] * 2))
    assert same(env.set_state(venv.env_method("get_state", indices=0)[0])[0], envs.step([4] * 4)[0][3])


class Paying:
    def __init__(self, domain, size):
        self.state = np.zeros(size)

    def __call__(self, turn):
        return turn.reward


TEXT = {"observation": "text"}
BESIDE_THE_DIALOGUE = [{}, TEXT, {"reward": lambda turn: turn.score}, TEXT | {"reward": Paying}]
PAIRS = [pair for pair in itertools.permutations(BESIDE_THE_DIALOGUE, 2) if pair[1].get("reward") is not Paying]


@pytest.mark.parametrize("error_model", ["speech", "words"])
@pytest.mark.parametrize(("source", "target"), PAIRS, ids=label)
def test_a_state_fits_under_another_observation_or_reward(source, target, error_model):
    """The twin has played the whole dialogue under the target's options."""
    saver, twin, taker = (gym.make(TOWN, error_model=error_model, **one).unwrapped for one in (source, target, target))
    actions = [twin.action_names.index(name) for name in ("request(type)", "offer", "request(area)", "reqmore")]
    for turns in range(4):
        taker.reset(seed=9), taker.step(actions[1]), saver.reset(seed=1)
        seen = twin.reset(seed=1)[0]
        for action in actions[:turns]:
            seen, _ = twin.step(action)[0], saver.step(action)
        assert same(taker.set_state(saver.get_state())[0], seen)
        assert same(taker.step(actions[turns])[:3], twin.step(actions[turns])[:3])


def test_text_actions_take_over_a_dialogue_with_its_lookup_and_leave_other_rows_alone():
    plain, rows = gym.make(TOWN, error_rate=0).unwrapped, gym.make_vec(TOWN, 2, actions="text", **TEXT)
    plain.reset(seed=0, options={"goal": dg.Goal({"type": "bar"}, ("phone", "addr"))})
    for name in ("request(type)", "offer"):
        plain.step(plain.action_names.index(name))
    rows.reset(seed=5), rows.step(["offer(type=hotel)"] * 2)
    before = rows.step(["oops"] * 2)[0]
    observations, info = rows.set_state(plain.get_state(), rows=[1])
    assert observations[0] == before[0] and "Error" not in observations[1] and info["action_error"][1] == ""
    kept, taken = rows.step(["alternative()"] * 2)[0]
    assert "type=hotel)" in kept and "type=bar)" in taken
    plain.set_state(rows.get_state()[0])
    assert "type=hotel)" in str(plain.transcript.turns[-1].system)


@pytest.mark.parametrize(
    "other",
    [
        *({"domain": "railway"}, {"user": "bn"}, {"user": Rambler}, {"n_best": 2}, {"max_turns": 9}),
        *({"tracker": "his"}, {"tracker": Averaging}, {"error_model": "words"}, {"error_model": garble}),
        {"reward": Paying},
    ],
    ids=label,
)
def test_a_state_that_does_not_fit_is_refused_with_the_option_that_differs(other):
    env = gym.make_vec(TOWN, 2)
    env.reset(seed=0)
    with pytest.raises(dg.InputError, match=rf"another {next(iter(other))}$|^{next(iter(other))}=Paying"):
        gym.make_vec(TOWN, 2, **other).set_state(env.get_state())
    with pytest.raises(dg.InputError, match=r"2 dialogues into 3 rows"):
        gym.make_vec(TOWN, 3).set_state(env.get_state())


def test_memory_that_cannot_be_saved_is_not_lost_silently():
    class Counting:
        def __init__(self, domain, size):
            self.counts = np.zeros(size)

        def __call__(self, turn):
            return turn.reward

    env = gym.make_vec(TOWN, 2, reward=Counting)
    env.reset(seed=0)
    with pytest.raises(dg.InputError, match="remember dialogues in `counts`"):
        env.get_state()
