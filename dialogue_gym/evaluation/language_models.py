"""Scoring a language model, in a way that survives an interruption."""

import hashlib
import json
import shutil
from collections import Counter
from collections.abc import Callable
from dataclasses import astuple, dataclass
from importlib.metadata import version
from itertools import product
from math import comb
from pathlib import Path
from typing import Any, Self

import numpy as np

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import whole_number
from dialogue_gym.evaluation.endpoint import Endpoint, RequestFailed, Trial, play_trials
from dialogue_gym.evaluation.intervals import mean_interval, share_interval
from dialogue_gym.files import locked_folder, writing
from dialogue_gym.tasks.conduct import LAPSES

MOST_AT_ONCE, MOST_TRIALS, MOST_DIALOGUES = 256, 100, 100_000


@dataclass(frozen=True)
class ModelScores:
    """Means over all trials. Trials of a dialogue share its goal, so the 95% intervals count each dialogue once."""

    dialogues: int
    trials: int
    scoring: str
    success: float
    success_interval: tuple[float, float]
    score: float
    score_interval: tuple[float, float]
    classic_score: float
    turns: float
    lapses: dict[str, float]
    failures: dict[str, int]
    malformed_rate: float  # of the calls
    prompt_tokens: int | None  # in all, or None if the server does not always say
    completion_tokens: int | None
    pass_k: float  # for k = `trials`
    pass_by_k: dict[int, float]

    @property
    def total_lapses(self) -> float:
        return sum(self.lapses.values())

    @classmethod
    def of(cls, played: list[dict[str, Any]], trials: int, scoring: str) -> Self:
        """From the figures of every trial, in the order of their dialogues."""
        columns = {name: [each[name] for each in played] for name in played[0]}
        successes, scores = (np.reshape(columns[name], (-1, trials)) for name in ("success", "score"))
        success, turns = float(successes.mean()), float(np.mean(columns["turns"]))
        passes = {k: pass_k(successes.sum(1).tolist(), trials, k) for k in range(1, trials + 1)}
        return cls(
            dialogues=len(scores),
            trials=trials,
            scoring=scoring,
            success=success,
            success_interval=share_interval(success, len(scores)),
            score=float(scores.mean()),
            score_interval=mean_interval(scores.mean(1)),
            classic_score=float(np.mean(columns["classic_score"])),
            turns=turns,
            lapses={kind: float(np.mean([each[kind] for each in columns["lapses"]])) for kind in LAPSES},
            failures=dict(Counter(filter(None, columns["reason"])).most_common()),
            malformed_rate=sum(columns["malformed"]) / sum(columns["calls"]),
            prompt_tokens=_total(columns["prompt_tokens"]),
            completion_tokens=_total(columns["completion_tokens"]),
            pass_k=passes[trials],
            pass_by_k=passes,
        )


def pass_k(successes: list[int], trials: int, k: int) -> float:
    """The chance that k trials of a dialogue all succeed, from the number of successes in each dialogue's trials."""
    return sum(comb(count, k) for count in successes) / comb(trials, k) / len(successes)


def evaluate_model(
    endpoint: Endpoint,
    options: Options,
    dialogues: int,
    trials: int,
    seed: int,
    at_once: int,
    progress: Callable[[int, int], None],
) -> ModelScores:
    """Finished trials wait in a folder in the current one until all are done, and the same call takes them up.

    `progress` is given how many are finished, and how many of those were played earlier.
    """
    whole_number("dialogues", dialogues, 1, MOST_DIALOGUES)
    whole_number("trials", trials, 1, MOST_TRIALS)
    whole_number("parallel", at_once, 1, MOST_AT_ONCE)
    whole_number("seed", seed, 0)
    settings = [version("dialogue-gym"), astuple(endpoint), options.to_data(), dialogues, trials, seed]
    digest = hashlib.sha256(json.dumps(settings, default=_name).encode()).hexdigest()
    folder = Path(f"unfinished-evaluation-{digest[:12]}")
    path, wanted = folder / "trials.jsonl", list(product(range(dialogues), range(trials)))
    played: dict[Trial, dict[str, Any]] = {}
    earlier = None  # until the folder is ours
    try:
        with locked_folder(folder, "the same evaluation is running already"), writing(path), path.open("a+b") as file:
            file.seek(0)
            whole = file.read().rpartition(b"\n")  # a killed writer may have left half a line
            file.truncate(len(whole[0] + whole[1]))
            played = {(each["dialogue"], each["trial"]): each for each in map(json.loads, whole[0].splitlines())}
            earlier = len(played)

            def keep(figures: dict[str, Any]) -> None:
                file.write(json.dumps(figures).encode() + b"\n")
                file.flush()
                played[figures["dialogue"], figures["trial"]] = figures
                progress(len(played), earlier or 0)

            progress(earlier, earlier)
            play_trials(endpoint, options, seed, [trial for trial in wanted if trial not in played], at_once, keep)
    except RequestFailed as error:
        kept = f" {len(played):,} finished trials wait in {folder}, and the same command goes on from there."
        raise RequestFailed(f"{error}. Nothing is scored until all have been played.{kept * bool(played)}") from None
    finally:
        if earlier is not None and len(played) in (0, len(wanted)):
            shutil.rmtree(folder)
    return ModelScores.of([played[trial] for trial in wanted], trials, options.scoring)


def _total(counts: list[Any]) -> int | None:
    return None if None in counts else sum(counts)


def _name(code: Any) -> str:
    """Of the caller's own user or error model."""
    return getattr(code, "__qualname__", type(code).__qualname__)
