"""An SB3 model as a policy, which sees the inputs that it was trained on or is refused."""

from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from stable_baselines3.common.off_policy_algorithm import OffPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecNormalize

from dialogue_gym.compiled.records import Ints
from dialogue_gym.envs.batch import select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.domains import network_tie
from dialogue_gym.policies.learning.models.wrapped_observations import Relay, single_spaces
from dialogue_gym.policies.learning.models.wrappers import Wrappers, inner_of
from dialogue_gym.policies.learning.network import SlotNetwork
from dialogue_gym.policies.learning.runs.trained_options import binding_of, brought_by, refuse_other_binding
from dialogue_gym.policies.learning.shared_network import SharedSlotNetwork, moved
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.acting import DESCRIBE, KINDS
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.trackers import TRACKERS

_NOTE = "dialogue_gym_inputs"  # an attribute of the model, which SB3 saves and loads with the others
_NETWORKS: dict[type, str] = {SharedSlotNetwork: "slots", SlotNetwork: "named_slots"}
_GIVE_ENV = "give the wrapped environment, as in evaluate(model, env) or model.set_env(env)"


class ModelPolicy(Policy):
    """Takes the network's best action, in the rows that are still talking. `network` is a model's `.policy`."""

    def __init__(self, network: BasePolicy, options: Options, wrappers: Wrappers) -> None:
        self.network, self.wrappers, self.trained = network, wrappers, brought_by(options)
        self.tie = tie_of(network, options, wrappers)
        wrappers.require_reachable()

    def in_domain(self, options: Options) -> "ModelPolicy":
        assert self.trained
        if self.tie or options.domain is self.trained["domain"]:
            return self
        return ModelPolicy(moved(self.network, system_side(options)), options, self.wrappers)

    def start(self, system: SystemSide, seeds: Ints) -> None:
        network, layers = self.network, self.wrappers.changing
        own, here = (network.observation_space, network.action_space), (system.observation.space, system.actions.space)
        if layers:
            _refuse_other_spaces(own, single_spaces(layers[-1].wrapper), "give the wrappers that it was trained under")
            own = single_spaces(inner_of(layers[0].wrapper))
        _refuse_other_spaces(own, here, f"give the options that it was trained with. If it had wrappers, {_GIVE_ENV}")
        self._relay = Relay(self.wrappers, seeds)
        if isinstance(network, RecurrentActorCriticPolicy):
            depth, _, width = network.lstm_hidden_state_shape
            self._memory = np.zeros((2, depth, system.size, width), np.float32)

    def act(self, system: SystemSide) -> Ints:
        network, rows = self.network, np.flatnonzero(system.phase)
        observations, masks = self._relay.show(select(system.observe(), rows), system.masks()[rows], rows)
        if isinstance(network, RecurrentActorCriticPolicy):
            memory = tuple(self._memory[:, :, rows])
            chosen, self._memory[:, :, rows] = network.predict(observations, memory, deterministic=True)
        elif isinstance(network.features_extractor, SharedSlotNetwork):  # as `predict`, which takes twice as long
            allowed = masks if isinstance(network, MaskableActorCriticPolicy) else True
            chosen = np.where(allowed, network.features_extractor.scores_of(observations), -np.inf).argmax(1)
        elif isinstance(network, MaskableActorCriticPolicy):
            chosen = network.predict(observations, deterministic=True, action_masks=masks)[0]
        else:
            chosen = network.predict(observations, deterministic=True)[0]
        actions = np.zeros(system.action_shape, np.int64)
        actions[rows] = self._relay.take(chosen, rows)
        return system.checked(actions)


def tie_of(network: BasePolicy, options: Options, wrappers: Wrappers) -> str | None:
    """The `tie` of a model's `.policy`, under the options and wrappers of its training."""
    layers = _NETWORKS.get(network.features_extractor_class, "mlp")
    return network_tie("lstm" if isinstance(network, RecurrentActorCriticPolicy) else layers, options, wrappers.names)


def note_inputs(model: Any, wrappers: Wrappers) -> None:
    """Let a model remember what it is trained on, also once it is saved and loaded without its environment."""
    assert wrappers.options
    setattr(model, _NOTE, {"options": binding_of(wrappers.options), "wrappers": wrappers.names})


def listening_of(model: Any) -> dict[str, Any]:
    """The `n_best` in a model's note, and its tracker if that is a built-in one."""
    noted = getattr(model, _NOTE, {"options": {}})["options"]
    length = {"n_best": int(noted["n_best"])} if "n_best" in noted else {}
    return length | ({"tracker": noted["tracker"]} if noted.get("tracker") in TRACKERS else {})


def interface_of(model: Any, options: Options) -> int:
    """The one that a model was trained with: by its note, its network's actions, or its spaces under these options."""
    if note := getattr(model, _NOTE, None):
        return int(note["options"].get("interface", 1))
    if names := model.policy.features_extractor_kwargs.get("action_names"):
        return 2 if KINDS[DESCRIBE] in names else 1
    for interface in (options.interface, 1, 2):
        side = system_side(replace(options, interface=interface))
        if (model.observation_space, model.action_space) == (side.observation.space, side.actions.space):
            return interface
    return options.interface


def refuse_other_inputs(model: Any, wrappers: Wrappers, options: Options | None = None) -> None:
    """Raise if the model shows signs of other training than under these wrappers and, where given, these options."""
    note = getattr(model, _NOTE, {"options": {}, "wrappers": []})
    normalised = any(isinstance(layer.wrapper, VecNormalize) for layer in wrappers.layers)
    if not normalised and ("VecNormalize" in note["wrappers"] or _was_normalised(model)):
        raise InputError(
            "the model was trained under VecNormalize, whose statistics are not saved with it; "
            f"load them with env = VecNormalize.load(file, venv), and {_GIVE_ENV}"
        )
    if missing := [name for name in note["wrappers"] if name not in wrappers.names]:
        raise InputError(f"the model was trained under the wrapper {missing[0]}, which is missing; {_GIVE_ENV}")
    if options:
        refuse_other_binding("the model", note["options"], options)


def _was_normalised(model: Any) -> bool:
    """SB3 keeps the last observation, and under `VecNormalize` the original too. Off-policy models always keep both."""
    last, space = model._last_obs, model.observation_space
    if model._last_original_obs is None:
        return False
    parts = space.items() if isinstance(space, spaces.Dict) else [(None, space)]
    boxes = {key: part for key, part in parts if isinstance(part, spaces.Box)}  # it normalises nothing else
    if last is None or not all(box.is_bounded("below") for box in boxes.values()):
        return bool(boxes) and not isinstance(model, OffPolicyAlgorithm)
    # With `norm_obs=False`, observations stay within their bounds.
    return any(((last if key is None else last[key]) < box.low).any() for key, box in boxes.items())


def _refuse_other_spaces(trained: tuple[Any, Any], here: tuple[Any, Any], advice: str) -> None:
    for what, own, found in zip(("observation", "action"), trained, here, strict=True):
        if own != found:
            raise InputError(f"the model's {what} space is {_brief(own)}, but here it is {_brief(found)}; {advice}")


def _brief(space: Any) -> str:
    bounds = f" from {space.low.min():g} to {space.high.max():g}" if isinstance(space, spaces.Box) else ""
    return f"a {type(space).__name__} of size {getattr(space, 'n', None) or space.shape or len(space)}{bounds}"
