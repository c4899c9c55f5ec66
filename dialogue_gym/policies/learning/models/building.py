"""From settings to an SB3 model."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.utils import ConstantSchedule
from stable_baselines3.common.vec_env import VecEnv

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.learning.models.wrappers import Wrappers
from dialogue_gym.policies.learning.network import Encoder, MaskableSlotPolicy, SlotNetwork, SlotPolicy, SlotQPolicy
from dialogue_gym.policies.learning.settings import TrainingSettings
from dialogue_gym.policies.learning.shared_network import SharedSlotNetwork, domain_arguments
from dialogue_gym.system.side import SystemSide

_CLASSES: dict[str, Any] = {
    "maskable_ppo": MaskablePPO,
    "ppo": PPO,
    "a2c": A2C,
    "dqn": DQN,
    "recurrent_ppo": RecurrentPPO,
}
_SLOT_POLICIES = {"maskable_ppo": MaskableSlotPolicy, "ppo": SlotPolicy, "a2c": SlotPolicy, "dqn": SlotQPolicy}


def suited_network(settings: TrainingSettings, options: Options, wrappers: Wrappers) -> TrainingSettings:
    """The slot networks find their inputs by name, so the caller's own features get ordinary layers."""
    stays = settings.network == "unmasked_mlp" or (wrappers.keep_features and not callable(options.observation))
    return settings if stays else settings.model_copy(update={"network": "mlp"})


def build_model(settings: TrainingSettings, system: SystemSide, env: VecEnv) -> BaseAlgorithm:
    """A new model. `env` has the observations and actions of `system`, unless wrappers change them."""
    policy_class, policy_arguments = _policy(settings, system, env.observation_space, env.action_space)
    arguments = settings.sb3_arguments() | ({"use_rms_prop": False} if settings.algo == "a2c" else {})
    if settings.n_epochs:
        arguments["batch_size"] = max(2, min(arguments["batch_size"], arguments["n_steps"] * env.num_envs))
    if settings.normalize_advantage:
        _refuse_lone_step(settings.algo, arguments["n_steps"] * env.num_envs, arguments.get("batch_size"))
    model = _CLASSES[settings.algo](
        policy_class, env, policy_kwargs=policy_arguments, device="cpu", stats_window_size=1000, **arguments
    )
    apply_ramps(model, settings, 0)
    _unmask(model.policy, settings)
    return model


def build_network(settings: TrainingSettings, system: SystemSide, observations: Any, actions: Any) -> BasePolicy:
    """The model's network alone, for these two spaces. It needs no environment."""
    policy_class, arguments = _policy(settings, system, observations, actions)
    with torch.random.fork_rng([]):
        network = policy_class(observations, actions, ConstantSchedule(0), **arguments)
    _unmask(network, settings)
    return network


def _unmask(network: Any, settings: TrainingSettings) -> None:
    """`unmasked_mlp` takes masks and ignores them, wherever it is trained or played."""
    if settings.network == "unmasked_mlp" and settings.algo == "maskable_ppo":
        network.action_dist.apply_masking = _ignore


def _ignore(masks: Any) -> None:
    pass


def apply_ramps(model: Any, settings: TrainingSettings, done: float) -> None:
    """Set the values that change in the course of training. `done` runs from 0 to 1."""

    def now(ramp: tuple[float, float]) -> float:
        return ramp[0] + min(done, 1) * (ramp[1] - ramp[0])

    model.learning_rate = now(settings.learning_rate)
    model.lr_schedule = ConstantSchedule(model.learning_rate)
    if settings.ent_coef:
        model.ent_coef = now(settings.ent_coef)
    if settings.exploration:
        model.exploration_rate = now(settings.exploration)
        model.exploration_schedule = ConstantSchedule(model.exploration_rate)


def _refuse_lone_step(algo: str, rollout: int, batch_size: int | None) -> None:
    """The spread of one advantage is NaN. SB3's PPO alone skips such a minibatch."""
    if rollout == 1 or (algo != "ppo" and batch_size and rollout % batch_size == 1):
        raise InputError(
            f"a rollout of {rollout} steps leaves a minibatch of one step, whose advantage cannot be normalised; "
            "change n_steps or batch_size"
        )


def _policy(settings: TrainingSettings, system: SystemSide, space: Any, actions: Any) -> tuple[Any, dict[str, Any]]:
    summary = isinstance(actions, spaces.Discrete)
    if settings.algo == "dqn" and not summary:
        raise InputError("dqn needs summary actions; for full actions choose maskable_ppo, ppo, a2c or recurrent_ppo")
    flat = isinstance(space, spaces.Box)
    adam: dict[str, Any] = {"eps": 1e-5, "fused": True}
    adam |= {"weight_decay": settings.weight_decay, "decoupled_weight_decay": True}
    arguments: dict[str, Any] = {"activation_fn": torch.nn.ReLU, "optimizer_kwargs": adam}
    name = "Mlp" if not isinstance(space, spaces.Dict) else "MultiInput"
    if settings.algo == "recurrent_ppo":
        arguments |= {"lstm_hidden_size": settings.lstm_hidden_size, "shared_lstm": True, "enable_critic_lstm": False}
        arguments["net_arch"] = [] if flat else settings.hidden
        if flat:
            arguments |= {"features_extractor_class": Encoder, "features_extractor_kwargs": {"hidden": settings.hidden}}
        return RecurrentPPO.policy_aliases[f"{name}LstmPolicy"], arguments
    if settings.network in ("mlp", "unmasked_mlp") or not (flat and summary):
        return _CLASSES[settings.algo].policy_aliases[f"{name}Policy"], arguments | {"net_arch": settings.hidden}
    arguments |= {"net_arch": [], "features_extractor_class": SlotNetwork}
    arguments["features_extractor_kwargs"] = {
        "observation_names": system.observation.names,
        "action_names": system.actions.names,
        "hidden": settings.hidden,
        "slot_hidden": settings.slot_hidden,
    }
    if settings.network == "slots":
        adam["betas"] = (0.9, 0.99)
        arguments["features_extractor_class"] = SharedSlotNetwork
        arguments["features_extractor_kwargs"] |= domain_arguments(system, bool(settings.invented_domains))
    return _SLOT_POLICIES[settings.algo], arguments | ({} if settings.algo == "dqn" else {"ortho_init": False})
