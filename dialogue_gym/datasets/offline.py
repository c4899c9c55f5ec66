"""Writing simulated dialogues as a Minari dataset, for offline reinforcement learning."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import Ints
from dialogue_gym.datasets.simulation import FIRST_DIALOGUE
from dialogue_gym.envs.batch import by_dialogue, select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, needs_extra
from dialogue_gym.files import partial_path, refuse_existing, user_path
from dialogue_gym.policies.playing import play
from dialogue_gym.policies.policy import Policy

with needs_extra("offline"):
    import h5py  # noqa: F401  Minari would miss it only once the first episodes are played
    import minari
    from minari.data_collector.episode_buffer import EpisodeBuffer
    from minari.dataset.minari_dataset import DATASET_ID_RE
    from minari.dataset.minari_storage import MinariStorage
    from minari.namespace import create_namespace, list_local_namespaces

_DATASET_NAME = re.compile(r"[-\w]+-v\d+")


def write_minari(
    folder: str | os.PathLike[str],
    policy: Policy,
    options: Options,
    dialogues: int,
    seed: int = 0,
    *,
    algorithm: str = "unnamed",
    overwrite: bool = False,
    on_dialogue: Callable[[Transcript], object] | None = None,
) -> None:
    """The folder is named like a Minari id, as in `towninfo-v0` or `mine/towninfo-v0`. It appears once it is whole.

    The environment's spec holds the domain and the fitted models themselves, so the dataset needs no other file.
    """
    dataset_id = _dataset_id(user_path(folder))
    target = user_path(folder).absolute()  # Minari cannot write to a relative path
    _check_replaceable(target, overwrite)
    options.refuse_text("a Minari dataset")
    system = Dialogues(options, 1).system
    with partial_path(target) as scratch:
        (partial := scratch / "new").mkdir(parents=True)
        spaces = system.observation.space, system.actions.space
        spec = replace(gym.spec(GENERAL_ID), kwargs=options.to_data())  # Minari warns if own code keeps it from JSON
        storage = MinariStorage.new(partial / "data", *spaces, spec, jpeg_encoding=False)
        storage.update_metadata(
            {"dataset_id": dataset_id, "minari_version": minari.__version__, "algorithm_name": algorithm}
        )
        storage.update_episodes(_episodes(policy, options, dialogues, seed, on_dialogue))
        _check_replaceable(target, overwrite)
        if target.exists():
            target.rename(scratch / "old")
        partial.rename(target)
    _register_namespace(dataset_id, target)


def _check_replaceable(target: Path, overwrite: bool) -> None:
    if target.exists() and not (target / "data" / "metadata.json").is_file():
        raise InputError(f"{target} exists and is not a Minari dataset; choose another name")
    refuse_existing(target, overwrite)


def _dataset_id(folder: Path) -> str:
    """The path from Minari's own folder if it lies in there. Else a relative path that is an id, or just the name."""
    if not _DATASET_NAME.fullmatch(folder.name):
        raise InputError(f"a Minari dataset's folder is named like towninfo-v0, and {folder.name!r} is not")
    if not (target := folder.parent.resolve() / folder.name).is_relative_to(root := _minari_folder()):
        return folder.as_posix() if DATASET_ID_RE.fullmatch(folder.as_posix()) else folder.name
    if not DATASET_ID_RE.fullmatch(name := target.relative_to(root).as_posix()):
        raise InputError(f"{name!r} is no Minari id: a namespace has two or more letters, digits, - or _")
    return name


def _minari_folder() -> Path:
    """Minari's own function for this would make the folder."""
    return user_path(os.environ.get("MINARI_DATASETS_PATH", "~/.minari/datasets")).resolve()


def _register_namespace(dataset_id: str, target: Path) -> None:
    namespace = dataset_id.rpartition("/")[0]
    if namespace and target.resolve().is_relative_to(_minari_folder()) and namespace not in list_local_namespaces():
        create_namespace(namespace)


def _episodes(
    policy: Policy, options: Options, dialogues: int, seed: int, on_dialogue: Callable[[Transcript], object] | None
) -> Iterator[Any]:
    states: list[tuple[Any, dict[str, np.ndarray], np.ndarray]] = []
    taken: list[np.ndarray] = []

    def look(batch: Dialogues) -> None:
        """Finished rows show their last observation."""
        phase = batch.phase.copy()
        batch.phase.fill(TALK)
        infos = {"action_mask": batch.system.masks()} | (batch.users.truth() if options.reveal else {})
        states.append((batch.system.observe(), infos, batch.results.copy()))
        batch.phase[:] = phase

    def watch(batch: Dialogues, actions: Ints) -> None:
        look(batch)
        taken.append(actions.copy())

    number = FIRST_DIALOGUE
    for batch, used in play(policy, options, dialogues, seed, first=number, logged=bool(on_dialogue), watch=watch):
        look(batch)
        observations, infos, results = (by_dialogue(steps) for steps in zip(*states, strict=True))
        actions = by_dialogue(taken)
        for row, turns in enumerate(batch.users.verdicts["turns"][:used].tolist()):
            steps = np.s_[row, : turns + 1]
            result = results[steps]
            yield EpisodeBuffer(
                seed=seed if seed < 2**63 else str(seed),  # too long for HDF5; Minari reads it back as a number
                options={"evaluation_dialogue": number + row},
                observations=select(observations, steps),
                actions=actions[row, :turns],
                rewards=result["reward"][1:],
                terminations=result["done"][1:],
                truncations=np.zeros(turns, bool),
                infos=select(infos, steps) | {"is_success": result["success"], "score": result["score"]},
            )
            if on_dialogue and batch.log:
                on_dialogue(batch.log.transcript(row))
        number += used
        states.clear()
        taken.clear()
