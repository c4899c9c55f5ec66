"""Hashes of all that a learner sees, for every id and mode. `UPDATE_GOLDEN=1` records them again."""

import hashlib
import json
import os
from itertools import product
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from invented import CITY_IDS, DOMAINS, IDS, V2_IDS

import dialogue_gym as dg
from dialogue_gym.tasks.state import SITUATIONS

PINS = Path(__file__).with_name("pins.json")
MODES = [
    *product(("belief", "nbest", "register", "acts"), ("summary", "full"), ["focus"]),
    *product(("belief", "register"), ["summary"], ["bayes"]),
]
ROWS, STEPS = 128, 60


def choose(env, masks, rng):
    """Purposeful often enough to reach the end of a call, and otherwise anything, masked actions included."""
    names = env.action_names
    if env.options.actions == "full":
        actions = (rng.random(env.action_space.shape) * env.single_action_space.nvec).astype(np.int64)
        actions[:, 4:] *= rng.random(actions[:, 4:].shape) < 0.2
        return actions
    serve = np.where(masks[:, names.index("answer")], names.index("answer"), names.index("offer"))
    if "book" in names:
        serve = np.where(masks[:, names.index("book")] & (rng.random(ROWS) < 0.5), names.index("book"), serve)
    anything = (rng.random(masks.shape) + masks * 0.1).argmax(1)
    return np.where(rng.random(ROWS) < np.linspace(0, 1, ROWS), serve, anything)


def played(env_id, observation="belief", actions="summary", tracker="focus"):
    env = gym.make_vec(env_id, ROWS, observation=observation, actions=actions, tracker=tracker, error_rate=0.3)
    rng, (observations, info) = np.random.default_rng(0), env.reset(seed=0)
    for _ in range(STEPS):
        observations, rewards, ended, _, info = env.step(choose(env, info["action_mask"], rng))
        parts = [observations[name] for name in sorted(observations)] if observation == "acts" else [observations]
        yield env, [*parts, info["action_mask"], rewards, ended, info["score"]]


def digest(arrays):
    rounded = (np.rint(np.asarray(array, np.float64) * 2**16).astype("<i4") for array in arrays)
    return hashlib.sha256(b"".join(map(np.ndarray.tobytes, rounded))).hexdigest()[:12]


@pytest.mark.parametrize("env_id", IDS + V2_IDS + CITY_IDS)
def test_observations_masks_and_rewards_are_as_recorded(env_id):
    modes = [MODES[0], MODES[2]] if env_id in CITY_IDS else MODES
    found = {" ".join(mode): digest(part for _, step in played(env_id, *mode) for part in step) for mode in modes}
    for policy in ["handcrafted"] + ["wizard"] * (env_id not in CITY_IDS):
        result = dg.evaluate(policy, env_id, 1000)
        found[policy] = digest([result.scores, result.reasons])
    pins = json.loads(PINS.read_text()) if PINS.exists() else {}
    if os.environ.get("UPDATE_GOLDEN"):
        pins[env_id] = found
        PINS.write_text(json.dumps(pins, indent=1) + "\n")
    assert found == pins[env_id]


def test_the_pinned_dialogues_use_every_belief_feature_and_meet_every_situation():
    """A feature of a slot counts as used if it varies for any slot."""
    varying, features, situations = set(), set(), set()
    for domain in DOMAINS:
        for env, (observations, *_) in played(next(name for name in IDS if domain in name.lower())):
            kinds = np.array([name.rpartition(".")[2] for name in env.observation_names])
            of_belief = np.array([not name.startswith(("nbest", "system")) for name in env.observation_names])
            features.update(kinds[of_belief])
            varying.update(kinds[of_belief & (np.ptp(observations, axis=0) > 0)])
            situations.update(env._batch.users.minds["situation"].tolist())
    assert varying == features
    assert {SITUATIONS[number] for number in situations} == set(SITUATIONS) - {"checked_unsure"}  # only in corpora
