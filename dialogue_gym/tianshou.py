"""The native batch as Tianshou's collectors take it, with the masks where its policies look for them."""

from typing import Any

import numpy as np
from tianshou.data import Batch as Record  # type: ignore[import-not-found, unused-ignore]

from dialogue_gym.envs.attributes import OptionAttributes
from dialogue_gym.envs.batch import Batch, select
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import DEFAULT_ID
from dialogue_gym.envs.spaces import maskable
from dialogue_gym.errors import NotRunning, whole_number


def make_vec_env(
    env_id: str = DEFAULT_ID, n_envs: int = 256, seed: int | None = None, **options: Any
) -> "TianshouVectorEnv":
    """`n_envs` dialogues for a `Collector`. Row i behaves as a single environment seeded with `seed + i`."""
    envs = TianshouVectorEnv(Options.of(env_id, **options), n_envs)
    envs.seed(seed)
    return envs


class TianshouVectorEnv(OptionAttributes):
    """Each observation has the fields `obs` and `mask`. As with EnvPool, the spaces are those of one dialogue."""

    is_async = False

    def __init__(self, options: Options, n_envs: int) -> None:
        options.refuse_text("Tianshou")
        self._batch: Batch = Batch(options, n_envs)
        system = self._batch.system
        self.observation_space, self.action_space = system.observation.space, maskable(system.actions.space)

    def __len__(self) -> int:
        return self._batch.size

    def seed(self, seed: int | None = None) -> None:
        """From each row's next dialogue on."""
        if seed is not None:
            self._batch.seeds.reseed(range(whole_number("seed", seed, 0), seed + len(self)))

    def reset(self, env_id: Any = None, seed: int | None = None) -> tuple[Any, Any]:
        """Begin new dialogues in all rows, or in those that `env_id` lists."""
        self.seed(seed)
        rows, chosen = self._rows(env_id)
        self._batch.start(chosen)
        return self._observe(rows), self._info(rows)

    def step(self, action: Any, id: Any = None) -> tuple[Any, np.ndarray, np.ndarray, np.ndarray, Any]:
        """Take a turn in all rows, or in those that `id` lists."""
        batch, (rows, chosen) = self._batch, self._rows(id)
        if not batch.started or batch.results["done"][rows].any():
            raise NotRunning("reset each dialogue before its first step, and after it has ended")
        actions = np.zeros(batch.system.action_shape, np.asarray(action).dtype)
        actions[rows] = action
        batch.step(batch.system.checked(actions), chosen)
        rewards, ended = batch.results["reward"][rows], batch.results["done"][rows]
        return self._observe(rows), rewards, ended, np.zeros_like(ended), self._info(rows)

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _rows(self, given: Any) -> tuple[np.ndarray, np.ndarray]:
        rows, chosen = np.arange(len(self)) if given is None else np.atleast_1d(given), np.zeros(len(self), np.bool_)
        chosen[rows] = True
        return rows, chosen

    def _observe(self, rows: np.ndarray) -> Any:
        system = self._batch.system
        return Record(obs=select(system.observe(), rows), mask=system.masks()[rows])

    def _info(self, rows: np.ndarray) -> Any:
        results = self._batch.results[rows]
        columns = zip(rows.tolist(), results["success"].tolist(), results["score"].tolist(), strict=True)
        return np.array([{"env_id": row, "is_success": success, "score": score} for row, success, score in columns])
