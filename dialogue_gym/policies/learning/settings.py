"""The settings of a training run: each algorithm's packaged ones, with the caller's on top."""

import os
import re
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from dialogue_gym.errors import InputError, needs_extra, unknown
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Probability, Strict
from dialogue_gym.reading.validation import validate
from dialogue_gym.reading.yaml_files import read_yaml


class Packaged(NamedTuple):
    """An algorithm of this package that is a training function, as a caller's own is. See `algorithms.py`."""

    module: str  # has `learn(options, seed, budget)`, and `restore(arrays, options)` for its policy's `arrays()`
    budget: dict[str, int]  # its default `steps` or `dialogues`
    options: dict[str, Any]  # those that it takes unless the caller gives others, such as a tracker
    takes_teacher: bool = False  # `learn` then has the argument `teachers`, with one for each domain

    def load(self) -> ModuleType:
        """Its module, which may need torch."""
        with needs_extra("train"):
            return import_module(self.module)


DEFAULT_ALGORITHM = "maskable_ppo"
RAW_ALGORITHM, RAW_OPTIONS = "raw_ppo", {"observation": "acts", "actions": "full"}  # the default with those options
SB3_ALGORITHMS = (DEFAULT_ALGORITHM, "ppo", "a2c", "dqn", "recurrent_ppo")
PACKAGED = {
    "his": Packaged("dialogue_gym.policies.pomdp.his", {"dialogues": 100_000}, {"tracker": "his"}),
    "buds": Packaged("dialogue_gym.policies.pomdp.buds", {"dialogues": 100_000}, {"tracker": "buds"}),
    "gp_sarsa": Packaged("dialogue_gym.policies.pomdp.gp_sarsa", {"dialogues": 4_000}, {}),
    RAW_ALGORITHM: Packaged("dialogue_gym.policies.learning.raw.training", {"steps": 1_000_000}, RAW_OPTIONS, True),
}
ALGORITHMS = (*SB3_ALGORITHMS, *PACKAGED)
SHAPING = ("patience_shaping", "goal_shaping", "forfeit_refund")  # these read the user's side
SETTLED_LATER = ("dialogues", "invented_domains", "train_error_rate")  # no file of defaults has these
USUAL_TURNS = 8  # in a dialogue, to estimate the steps of a budget in dialogues
_NETWORKS = ("slots", "mlp")  # for a new training
_DEFAULTS = Path(__file__).with_name("defaults")
_SB3_ARGUMENTS = {
    *("gamma", "max_grad_norm", "gae_lambda", "n_steps", "batch_size", "n_epochs", "clip_range", "vf_coef"),
    *("normalize_advantage", "buffer_size", "learning_starts", "train_freq", "gradient_steps"),
    "target_update_interval",
}


def _expand(given: Any) -> Any:
    """Read `1e6` as a number."""
    return float(given) if isinstance(given, str) and re.fullmatch(r"\d+\.?\d*[eE]\+?\d\d?", given) else given


def _as_pair(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else (given, given)


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError("give the lower rate first")
    return pair


_Width = Annotated[int, Field(ge=1, le=4096)]
_Amount = Annotated[float, Field(ge=0)]
_Count = Annotated[int, BeforeValidator(_expand), Field(ge=1)]
# A value at the start of training and one at its end. One number stands for both.
_Ramp = Annotated[tuple[_Amount, _Amount], BeforeValidator(_as_pair)]
_Range = Annotated[tuple[Probability, Probability], BeforeValidator(_as_pair), AfterValidator(_rising)]


class AlgorithmSettings(Strict):
    """What every algorithm has. For a caller's function, `algo` is its name, which is never imported."""

    algo: str
    seed: int = Field(default=0, ge=0)
    steps: _Count = 1_100_000
    dialogues: _Count | None = None  # a budget in dialogues, which then replaces `steps`

    @property
    def planned_steps(self) -> int:
        """An estimate, where the budget is in dialogues."""
        return self.dialogues * USUAL_TURNS if self.dialogues else self.steps


class TrainingSettings(AlgorithmSettings):
    """Those of the SB3 algorithms. A field that is None does not apply to the algorithm."""

    imitation_dialogues: _Count = 20_000  # spent only on a warm start
    invented_domains: int | None = Field(default=None, ge=0, le=64)  # None leaves it to `domains.with_invented`
    train_error_rate: _Range | None = None  # replaces the option `error_rate` in training, but not in any score
    n_envs: int = Field(ge=1, le=65_536)
    network: Literal["slots", "mlp", "named_slots", "unmasked_mlp"]
    hidden: list[_Width] = Field(min_length=1, max_length=8)
    slot_hidden: _Width = 32
    reward_scale: float = Field(gt=0)
    failure_penalty: _Amount = 0  # taken from the reward of a failed dialogue, in training only
    patience_shaping: _Amount = 0  # moves this much of a hang-up's cost to the turns that led to it
    goal_shaping: _Amount = 0  # moves this much of a wrong ending's cost to the turns that misunderstood the goal
    forfeit_refund: Probability = 0  # the share of a failed dialogue's forfeited turns that is given back
    learning_rate: _Ramp
    weight_decay: _Amount = 0
    ent_coef: _Ramp | None = None
    exploration: _Ramp | None = None
    lstm_hidden_size: _Width | None = None
    gamma: Probability
    max_grad_norm: float = Field(gt=0)
    gae_lambda: Probability | None = None
    n_steps: int | None = Field(default=None, ge=1, le=65_536)
    batch_size: int | None = Field(default=None, ge=2)
    n_epochs: _Count | None = None
    clip_range: _Amount | None = None
    vf_coef: _Amount | None = None
    normalize_advantage: bool | None = None
    buffer_size: _Count | None = None
    learning_starts: int | None = Field(default=None, ge=0)
    train_freq: _Count | None = None
    gradient_steps: _Count | None = None
    target_update_interval: _Count | None = None

    @property
    def layers(self) -> str:
        """The `network`, or "lstm" for the algorithm that has its own."""
        return "lstm" if self.lstm_hidden_size else self.network

    def sb3_arguments(self) -> dict[str, Any]:
        """The settings that SB3 takes as they are."""
        return self.model_dump(include=_SB3_ARGUMENTS, exclude_none=True)


Config = str | os.PathLike[str] | Mapping[str, Any] | AlgorithmSettings | None


class GivenSettings(dict[str, Any]):
    """The caller's settings, unchecked. `source` is what an error calls them."""

    source, is_stored = "settings", False  # those of a run may have a network that no new training can choose


def read_config(config: Config) -> GivenSettings:
    """From a YAML file, a mapping, or the settings of a stored run."""
    if isinstance(config, GivenSettings):
        return config
    given = GivenSettings()
    if isinstance(config, AlgorithmSettings):
        given.is_stored, config = True, dict(config)
    if isinstance(config, str | os.PathLike):
        given.source, config = str(config), read_yaml(user_path(config))
    if not isinstance(config, Mapping | None):
        raise InputError(f"{given.source}: expected settings such as `steps: 500000`, one a line")
    given.update(config or {})
    return given


def load_settings(config: Config = None, beneath: Mapping[str, Any] | None = None, **given: Any) -> AlgorithmSettings:
    """The algorithm's defaults, then `beneath`, then `config`, then whatever in `given` is not None.

    `config` is a YAML file or a mapping, and `algo` is a name or a function. SB3's algorithms give `TrainingSettings`.
    An `algo` in `beneath` is the default one, unless there are settings that only SB3's algorithms have.
    """
    read = read_config(config)
    source = read.source
    given = {name: value for name, value in given.items() if value is not None}
    own = {**read, **({"dialogues": None} if "steps" in given else {}), **given}
    if "switch_penalty" in own:
        raise InputError(
            f"{source}: switch_penalty: this setting is gone, so delete it. The -v2 ids charge for an unasked switch "
            'in their own reward; on an older id, give scoring="caller"'
        )
    beneath = dict(beneath or {})
    suited = beneath.pop("algo", DEFAULT_ALGORITHM)
    default = suited if own.keys() <= AlgorithmSettings.model_fields.keys() else DEFAULT_ALGORITHM
    if callable(algo := own.get("algo", default)):
        return validate(AlgorithmSettings, own | {"algo": code_name(algo)}, source)
    own["algo"] = algo = _algorithm(algo)
    if algo in PACKAGED:
        return validate(AlgorithmSettings, ({} if "steps" in own else PACKAGED[algo].budget) | own, source)
    if not read.is_stored and own.get("network", "slots") not in _NETWORKS:
        raise InputError(f"{source}: network: choose {' or '.join(_NETWORKS)}, not {own['network']!r}")
    packaged = read_yaml(_DEFAULTS / f"{algo}.yaml")
    settings = validate(TrainingSettings, {**packaged, **beneath, **own}, source)
    for name, field in TrainingSettings.model_fields.items():
        is_specific = field.default is None and name not in SETTLED_LATER
        if is_specific and (getattr(settings, name) is None) == (name in packaged):
            raise InputError(f"{source}: {name}: {algo} {'needs this' if name in packaged else 'has no such'} setting")
    return settings


def code_name(code: Any) -> str:
    """`module:name` of a class or function, or of an instance's class."""
    named = code if hasattr(code, "__qualname__") else type(code)
    return f"{named.__module__}:{named.__qualname__}"


def _algorithm(name: object) -> str:
    """`MaskablePPO`, `maskable-ppo` and `maskable_ppo` are one name."""
    letters, known = "".join(filter(str.isalnum, str(name).lower())), (*SB3_ALGORITHMS, *PACKAGED)
    for algo in known:
        if algo.replace("_", "") == letters:
            return algo
    raise unknown("algorithm", name, known)
