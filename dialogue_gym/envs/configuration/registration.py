"""The Gymnasium ids."""

from collections.abc import Mapping
from typing import Any

import gymnasium as gym

from dialogue_gym.errors import unknown

DEFAULT_ID = "DialogueGym/TownInfo-Crowd-v2"
GENERAL_ID = "DialogueGym/Dialogue-v2"
CLASSIC_ID = "DialogueGym/Dialogue-v1"  # the newest with the classic score, and the first actions and features
FIRST_ID = "DialogueGym/Dialogue-v0"  # its options stand for those that did not exist when something was stored
# The options in which the versions differ, newest first. `user` is for an id that names none, and a `patience` of None
# is the domain's points.
_CLASSIC = {"user": "agenda", "scoring": "turns", "open_slots": False, "interface": 1}
_FALLIBLE = {"attention": "fitted", "patience": "fitted", "error_model": "speech", "error_rate": None}
VERSIONS: dict[str, dict[str, Any]] = {
    "v2": _FALLIBLE | {"user": "crowd", "scoring": "caller", "open_slots": True, "interface": 2},
    "v1": _FALLIBLE | _CLASSIC,
    "v0": {"attention": "perfect", "patience": None, "error_model": "dstc2", "error_rate": 0.15} | _CLASSIC,
}
NEWEST = VERSIONS["v2"]
SETTINGS: dict[str, dict[str, Any]] = {
    f"{domain}-{user}": {"domain": domain.lower(), "user": user.lower()}
    for domain in ("TownInfo", "Appointment", "Railway", "City")
    for user in ("Agenda", "BN", "MLP", "Mixed", "Crowd")
} | {"Dialogue": {}}
PRESETS: dict[str, dict[str, Any]] = {
    f"DialogueGym/{name}-{version}": options | setting
    for version, options in VERSIONS.items()
    for name, setting in SETTINGS.items()
    if version == "v2" or not (setting.get("user") == "crowd" or setting.get("domain") == "city")
}


def preset(env_id: str) -> dict[str, Any]:
    """The options that an id stands for. The prefixes `dialogue_gym:` and `DialogueGym/` may be left out."""
    name = "DialogueGym/" + str(env_id).removeprefix("dialogue_gym:").removeprefix("DialogueGym/")
    if name not in PRESETS:
        raise unknown("environment", env_id, PRESETS)
    return PRESETS[name]


def version_of(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options of the version that these are nearest to. `attention` tells -v0 from -v1."""

    def nearness(version: dict[str, Any]) -> tuple[int, bool]:
        agreeing = sum(version[name] == options.get(name) for name in ("scoring", "open_slots", "interface"))
        return agreeing, version["attention"] == options.get("attention")

    return max(VERSIONS.values(), key=nearness)


def preset_over(env_id: str, trained: dict[str, Any]) -> dict[str, Any]:
    """The id's options that replace those of a trained policy.

    A policy always keeps its `interface`, and its user unless the id names one. Within its own version it also keeps
    its errors, patience, goals and scoring.
    """
    options = preset(env_id)
    kept = NEWEST.keys() - {"user"} if version_of(trained) is version_of(options) else {"interface"}
    if "domain" not in options:
        kept.add("user")
    return {name: value for name, value in options.items() if name not in kept or name not in trained}


def register() -> None:
    """Make the ids known to Gymnasium."""
    for env_id, options in PRESETS.items():
        gym.register(
            env_id,
            entry_point="dialogue_gym.envs.single:DialogueEnv",
            vector_entry_point="dialogue_gym.envs.vector:DialogueVectorEnv",
            kwargs=options,
        )
