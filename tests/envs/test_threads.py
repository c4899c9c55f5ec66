"""However a batch is cut into blocks and shared among threads, each row has the same dialogue."""

import copy
import multiprocessing
import pickle
import time

import gymnasium as gym
import numpy as np
import pytest
from invented import random_actions, same

import dialogue_gym as dg
from dialogue_gym.compiled import blocks
from dialogue_gym.compiled.binding import bind
from dialogue_gym.errors import InputError

ID, ROWS = "DialogueGym/TownInfo-Crowd-v2", 500  # three shares, each of a whole block and part of another
CASES = [
    (ID, {}),
    (ID, {"autoreset_mode": "SameStep", "tracker": "his", "render_mode": "ansi"}),
    (ID, {"tracker": "buds", "observation": "nbest", "error_model": "dstc2"}),
    (ID, {"error_model": "words", "reward": lambda turn: -np.ones(len(turn.done))}),
    ("DialogueGym/Appointment-Mixed-v1", {"observation": "acts", "actions": "full"}),
    ("DialogueGym/Railway-Crowd-v2", {}),
    ("DialogueGym/Railway-Mixed-v0", {"observation": "register", "tracker": "bayes"}),
]


@pytest.fixture(autouse=True)
def lead_with_copies(monkeypatch):
    """On a busy machine the helpers may never get a block, so the calling thread is given the copied parameters."""
    build = blocks.BlockRun.__init__

    def swapped(run, *arguments):
        build(run, *arguments)
        if run._helpers:
            lead, helper = run._lead, run._helpers[0]
            run._lead, run._helpers[0] = bind(lead.stage, *helper.args[:-1], 0), bind(lead.stage, *lead.args[:-1], 1)

    monkeypatch.setattr(blocks.BlockRun, "__init__", swapped)


def play_alike(envs, seed, steps=12):
    for action in random_actions(envs[0], seed, steps):
        first, *others = (env.step(action) for env in envs)
        assert all(same(first, other) for other in others)


@pytest.mark.parametrize(("env_id", "options"), CASES)
def test_threads_change_nothing(env_id, options):
    envs = [gym.make_vec(env_id, ROWS, threads=threads, **options) for threads in (1, 3)]
    assert same(*(env.reset(seed=0) for env in envs))
    play_alike(envs, 0)
    assert envs[0].render() == envs[1].render()


def test_the_last_row_is_a_single_environment():
    batch, single = gym.make_vec(ID, ROWS, threads=3), gym.make(ID)
    assert same(batch.reset(seed=0)[0][-1], single.reset(seed=ROWS - 1)[0])
    for action in random_actions(batch, 0, 30):
        observation, reward, ended, *_ = single.step(action[-1])
        assert same([part[-1] for part in batch.step(action)[:2]], [observation, reward])
        if ended:
            return
    pytest.fail("the dialogue did not end")


def test_every_thread_sees_later_changes():
    envs = [gym.make_vec(ID, ROWS, threads=threads) for threads in (1, 3)]
    for env in envs:
        env.reset(seed=0)
    play_alike(envs, 0)
    state = envs[0].get_state()
    for env in envs:
        env.set_attr("error_rate", np.linspace(0, 1, ROWS))
        env.reset(options={"goal": dg.Goal({"type": "bar"}, ("phone",))})
    play_alike(envs, 1)
    for env in envs:
        env.set_state(state, seed=9)
    play_alike(envs, 2)


def test_a_copy_has_arrays_of_its_own():
    env = gym.make_vec(ID, ROWS, threads=2)
    env.reset(seed=0)
    play_alike([env], 0)
    play_alike([env, copy.deepcopy(env), pickle.loads(pickle.dumps(env))], 1)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_process_starts_threads_of_its_own():
    env = gym.make_vec(ID, ROWS, threads=2)
    env.reset(seed=0)
    play_alike([env], 0)
    child = multiprocessing.get_context("fork").Process(target=play_alike, args=([env], 1), daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def stepped_once():
    env = gym.make_vec(ID, ROWS, threads=2)
    env.reset(seed=0)
    env.step(np.zeros(ROWS, int))
    (run,) = env._batch._observed._into_any._runs
    return env, run


def test_ctrl_c_waits_for_the_helpers():
    (env, run), finished = stepped_once(), []

    def interrupted():
        raise KeyboardInterrupt

    run._lead, run._helpers = interrupted, [lambda: finished.append(time.sleep(0.05))]
    with pytest.raises(KeyboardInterrupt):
        env.step(np.zeros(ROWS, int))
    assert finished


def test_a_step_needs_no_helper_while_python_exits(monkeypatch):
    (env, _), closed = stepped_once(), blocks.ThreadPoolExecutor(1)
    closed.shutdown()
    monkeypatch.setattr(blocks, "_thread", lambda *_: closed)
    alone = gym.make_vec(ID, ROWS)
    alone.set_state(env.get_state())
    play_alike([env, alone], 0)


def test_sb3_takes_threads():
    envs = [dg.make_vec_env(ID, ROWS, seed=0, threads=threads) for threads in (1, 2)]
    assert same(*(env.reset() for env in envs))
    for action in random_actions(gym.make_vec(ID, ROWS), 0, 12):
        assert same(*(env.step(action)[:3] for env in envs))


@pytest.mark.parametrize("threads", [0, -1, 1.5, "two", 10_000])
def test_threads_are_a_small_whole_number(threads):
    with pytest.raises(InputError, match="threads"):
        gym.make_vec(ID, 4, threads=threads)


def test_memory_is_used_again_only_when_no_view_of_it_is_left():
    env = gym.make_vec(ID, 4096)
    env.reset(seed=0)
    first, *later = random_actions(env, 0, 6)
    row = env.step(first)[0][7, 3:]
    before = row.copy()
    addresses = [env.step(action)[0].ctypes.data for action in later]
    assert same(row, before)
    assert len(set(addresses)) == 1
