"""The Gymnasium ids."""

from typing import Any

import gymnasium as gym

from dialogue_gym.errors import unknown

DEFAULT_ID = "DialogueGym/TownInfo-Agenda-v0"
GENERAL_ID = "DialogueGym/Dialogue-v0"
PRESETS: dict[str, dict[str, Any]] = {
    f"DialogueGym/{domain}-{user}-v0": {"domain": domain.lower(), "user": user.lower()}
    for domain in ("TownInfo", "Appointment", "Railway")
    for user in ("Agenda", "BN", "MLP", "Mixed")
} | {GENERAL_ID: {}}


def preset(env_id: str) -> dict[str, Any]:
    """The options that an id stands for. The prefixes `dialogue_gym:` and `DialogueGym/` may be left out."""
    name = "DialogueGym/" + str(env_id).removeprefix("dialogue_gym:").removeprefix("DialogueGym/")
    if name not in PRESETS:
        raise unknown("environment", env_id, PRESETS)
    return PRESETS[name]


def register() -> None:
    for env_id, options in PRESETS.items():
        gym.register(
            env_id,
            entry_point="dialogue_gym.envs.single:DialogueEnv",
            vector_entry_point="dialogue_gym.envs.vector:DialogueVectorEnv",
            kwargs=options,
        )
