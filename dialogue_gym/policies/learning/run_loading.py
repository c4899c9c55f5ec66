"""Run folders as `policy` arguments. Only those of SB3's algorithms need torch."""

import os
from typing import TYPE_CHECKING, Any

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError, needs_extra
from dialogue_gym.policies.learning.domains import network_tie
from dialogue_gym.policies.learning.runs.folder import Run
from dialogue_gym.policies.learning.runs.layout import ARRAYS
from dialogue_gym.policies.learning.runs.trained_options import options_for
from dialogue_gym.policies.learning.settings import PACKAGED, TrainingSettings
from dialogue_gym.policies.policy import Policy
from dialogue_gym.reading.archives import read_arrays

if TYPE_CHECKING:
    from dialogue_gym.policies.learning.models.wrappers import Wrappers


def load_run(
    folder: str | os.PathLike[str], env_id: str | None, given: dict[str, Any], wrappers: "Wrappers | None" = None
) -> tuple[Policy, Options]:
    """Whatever the id and `given` leave open is as it was in training. `wrappers` are those of a given environment."""
    run = Run.open(folder)
    if algorithm := run.record.own_code.get("algo"):
        raise InputError(f"{folder} was trained with the algorithm {algorithm}, and holds its curve but not its policy")
    settings, own, tie = run.record.settings, Options.of(**run.options(given)), None
    if isinstance(settings, TrainingSettings):
        tie = network_tie(settings.layers, own, run.record.input_wrappers)
    options = options_for(f"the run {folder}", vars(own), env_id, given, tie)
    run.refuse_other_names(own)
    if not isinstance(settings, TrainingSettings):
        return _restore_packaged(run, options), options
    with needs_extra("train"):
        from dialogue_gym.policies.learning.models.loading import restore_network

    return restore_network(run, settings, options, wrappers), options


def _restore_packaged(run: Run, options: Options) -> Policy:
    if not run.finished:
        raise run.unfinished()
    file = run.folder / ARRAYS
    module, arrays = PACKAGED[run.record.settings.algo].load(), read_arrays(file, 2_000_000_000)
    try:
        return module.restore(arrays, options)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
