"""Writing a trained policy as one ONNX file, once that has been seen to take the same actions."""

import os
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import SKIP
from dialogue_gym.compiled.records import Bools, Ints
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError, needs_extra
from dialogue_gym.files import protecting_inputs, refuse_file, user_path, write_bytes
from dialogue_gym.policies.deployment.record import METADATA_KEY, PolicyRecord
from dialogue_gym.policies.learning.runs.folder import Run, RunRecord, own_code_of
from dialogue_gym.policies.learning.runs.trained_options import BINDING
from dialogue_gym.policies.learning.training import Training
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play_batch
from dialogue_gym.policies.policy import FunctionPolicy, Policy

_TRIAL_DIALOGUES = (1, 100)  # two sizes of batch, as a network may have fixed the size that it was traced with
_MOST_DIFFERENT = 0.005  # of the turns: where two actions are all but equally good, rounding decides


def export(
    policy: Any, out: str | os.PathLike[str], env_id: Any = None, *, overwrite: bool = False, **options: Any
) -> Path:
    """Write a run folder, an SB3 model or what `train` returned as one ONNX file, with its domain and options.

    `env_id` and `options` are as for `evaluate`. A run that was trained under `VecNormalize` needs that environment.
    """
    file = user_path(out)
    if file.suffix.lower() != ".onnx":
        raise InputError(f"{out}: an exported policy is an ONNX file, so its name must end in .onnx")
    with protecting_inputs():
        refuse_file(file, overwrite)
        own_code: dict[str, str] = {}
        described = "this policy"
        if isinstance(policy, Training):
            options = options if env_id else vars(policy.options) | options
            policy = policy.policy
        elif isinstance(policy, str | os.PathLike) and user_path(policy).is_dir():
            record = Run.open(policy).record
            _refuse_run(policy, record, has_env=not isinstance(env_id, str | None))
            described = f"the {record.settings.algo} run {policy}"
            own_code = {name: code for name, code in record.own_code.items() if name not in options}
        loaded, chosen = load_policy(policy, env_id, **options)
        _refuse_other_kinds(described, loaded)
        write_bytes(file, _checked_content(loaded, chosen, own_code), overwrite)
    return file


def _checked_content(policy: Any, options: Options, own_code: dict[str, str]) -> bytes:
    _refuse_own_inputs("the policy", own_code_of(options))
    from dialogue_gym.policies.deployment.policy import ExportedPolicy
    from dialogue_gym.policies.deployment.runtime import file_content

    with needs_extra("onnx"):
        import onnxscript  # noqa: F401  # torch's exporter needs it
    with needs_extra("train"):
        from dialogue_gym.policies.deployment.tracing import trace

    # The trial needs some user and some errors, and the caller's own may not be at hand.
    usual = replace(options, **{name: getattr(Options, name) for name in own_code_of(options)}, render_mode=None)
    batches = [Dialogues(usual, size) for size in _TRIAL_DIALOGUES]
    model = trace(policy, batches[0].system)
    model.producer_name, model.producer_version = "dialogue-gym", version("dialogue-gym")
    model.metadata_props.add(key=METADATA_KEY, value=PolicyRecord.of(options, own_code).model_dump_json())
    content = file_content(model)
    exported = ExportedPolicy(content, "the exported policy")
    same = np.concatenate([_agreement(policy, exported, batch) for batch in batches])
    if 1 - same.mean() > _MOST_DIFFERENT:
        raise InputError(
            f"as ONNX, the network takes another action in {1 - same.mean():.0%} of turns, so nothing was written; "
            "it may draw random numbers, or compute outside torch"
        )
    return content


def _agreement(policy: Policy, exported: Policy, batch: Dialogues) -> Bools:
    """For each turn that the policy plays, whether the exported one would have taken the same action."""
    same: list[np.ndarray] = []

    def compare(batch: Dialogues, actions: Ints) -> None:
        if not same:
            exported.start(batch.system, batch.seeds.dialogue)
        by_row = (exported.act(batch.system) == actions).reshape(batch.size, -1).all(1)
        same.append(by_row[batch.phase != SKIP])

    play_batch(policy, batch, 0, 0, watch=compare)
    return np.concatenate(same)


def _refuse_run(folder: Any, record: RunRecord, has_env: bool) -> None:
    _refuse_own_inputs(str(folder), record.own_code)
    if record.input_wrappers and not has_env:
        raise InputError(
            f"{folder} was trained under {', '.join(record.input_wrappers)}, and a run holds no code. A wrapper that "
            "normalises can be exported from Python, with an environment that has it: export(run, out, env)"
        )


def _refuse_own_inputs(source: str, own_code: dict[str, str]) -> None:
    for name in BINDING:
        if name in own_code:
            raise InputError(f"{source} was trained with the {name} {own_code[name]}, and an ONNX file holds no code")


def _refuse_other_kinds(described: str, policy: Policy) -> None:
    """Only SB3's policies, which know their wrappers, are one torch network from observation to action."""
    if hasattr(policy, "wrappers"):
        return
    if hasattr(getattr(policy, "network", None), "state_dict"):
        raise InputError(
            f"{described} reads its inputs and builds its actions outside its network, so one ONNX graph cannot hold "
            "it; use it as it is, with torch, or train it with one of Stable-Baselines3's algorithms"
        )
    if type(policy).__module__.partition(".")[0] != "dialogue_gym" or isinstance(policy, FunctionPolicy):
        raise InputError(f"{described} is code of your own, and an ONNX file holds no code")
    raise InputError(
        f"{described} has no network to export, and needs no torch; DialogueManager and evaluate take it as it is"
    )
