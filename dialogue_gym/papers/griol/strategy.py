"""Table 7: the managers' answers, by five-fold cross-validation."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import Ints
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.papers.griol.judge import judge_actions, shares
from dialogue_gym.policies.statistical.examples import Examples, read_examples
from dialogue_gym.policies.statistical.fitting import learn, predict, unseen_situations
from dialogue_gym.policies.statistical.model import Manager, Method

PAPER = {"unseen": 0.1968, "strategy": 0.9011, "coherent": 0.9745, "error": 0.0255}
FOLDS = 5


def cross_validate(
    domain: Domain, transcripts: Sequence[Transcript], seed: int = 0, progress: Callable[[float], None] | None = None
) -> dict[str, Any]:
    """Each manager's figures over all held-out turns. Under `corpus`, the same rules judge the corpus's own answers."""
    examples = read_examples(domain, transcripts, judge_actions)
    folds = folds_of(transcripts, seed)[examples.dialogues]
    if len(np.unique(folds)) < FOLDS:
        raise InputError("a fold has no dialogue that goes beyond the greeting; cross-validation needs more dialogues")
    parts: dict[str, list[tuple[np.ndarray, ...]]] = {method: [] for method in get_args(Method)}
    for fold in range(FOLDS):
        training, test = examples.where(folds != fold), examples.where(folds == fold)
        for method, results in parts.items():
            results.append(outcomes(learn(training, method, seed), training, test))
        if progress:
            progress((fold + 1) / FOLDS)
    known = examples.actions >= 0
    return {
        "dialogues": len(transcripts),
        "turns": len(examples),
        **{method: figures(*map(np.concatenate, zip(*results, strict=True))) for method, results in parts.items()},
        "corpus": shares(examples.notes[known, examples.actions[known]]),
        "paper": PAPER,
    }


def folds_of(transcripts: Sequence[Transcript], seed: int) -> np.ndarray:
    """The corpus's own five folds, which keep DIHANA's speakers apart, or else random ones."""
    if len(transcripts) < FOLDS:
        raise InputError(f"{FOLDS} folds need at least {FOLDS} dialogues, and there are {len(transcripts)}")
    whole_number("seed", seed, 0)
    given = [transcript.notes.get("fold") for transcript in transcripts]
    if set(given) == set(range(1, FOLDS + 1)):
        return np.array(given, np.int64) - 1
    return np.random.default_rng(seed).permutation(len(transcripts)) % FOLDS


def outcomes(model: Manager, training: Examples, test: Examples) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each turn of `test`: whether it is unseen, whether the answer is the corpus's, and the answer's verdict."""
    exact, actions = predict(model, test)
    return unseen_situations(training, test), exact, test.notes[np.arange(len(test)), actions]


def figures(unseen: np.ndarray, exact: np.ndarray, verdicts: Ints) -> dict[str, float]:
    """The shares of turns that make up a row of Table 7."""
    return {"unseen": float(unseen.mean()), "exact": float(exact.mean()), **shares(verdicts)}
