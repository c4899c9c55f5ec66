"""Searching the handcrafted policy's thresholds.

`python -m dialogue_gym.evaluation.thresholds` rewrites the shipped ones.
"""

import json
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from dialogue_gym.compiled.jit import Array
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_domain
from dialogue_gym.evaluation.scores import evaluate
from dialogue_gym.files import write_text
from dialogue_gym.policies.handcrafted.policy import OTHER_SEARCH, SEARCHED, HandcraftedPolicy, searched_thresholds

ERROR_RATES = (0.0, 0.15, 0.3)
SEARCH_SEED = 987_654_321  # no published figure uses this one
_SCREENING = 2048  # most candidates lose clearly within this many dialogues
_INQUISITIVE = {"careful_after": 1.2, "questions": [9, 9], "worth": [0.4, 0.3], "few_matches": [1, 1]}
_MIN_GAIN = 0.008  # less is noise, and moving for it would only make the thresholds odd
CHOICES: dict[str, Sequence[float]] = {
    "careful_after": (0.3, 0.6, 1.2, 1.6),
    "accept": (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97),
    "accept_default": (0, 1),
    "questions": (0, 1, 2, 3, 4, 6, 9, 14),
    "prompts": (0, 1, 2, 3),
    "worth": (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55),
    "few_matches": (0, 1, 2, 4, 8),
    "imply": (0.0, 0.4, 0.6, 0.8, 1.1),
    "select": (0.1, 0.2, 0.3, 1.0),
    "ignore": (0.1, 0.2, 0.3, 0.35),
    "answer": (0.1, 0.3, 0.5),
    "risky_request": (0.0, 0.2, 0.35, 0.5),
    "alternative": (0.2, 0.5, 0.8, 1.1),
    "book": (0.0, 0.2, 0.5, 2.0),
    "offer_again": (0.5, 0.9, 2.0),
    "idle": (0, 1, 2, 3),
}


def search_thresholds(
    start: dict[str, Any], dialogues: int = 12_288, domains: Sequence[Any] = (), **options: Any
) -> dict[str, Any]:
    """Climb to the best score, one threshold at a time, from `start` and from a policy that asks more.

    Every candidate meets the same dialogues. With `domains`, it is their mean score that counts.
    """
    settings = [options | {"domain": domain} for domain in domains] or [options]

    def scores(thresholds: dict[str, Any], count: int) -> Array:
        policy = HandcraftedPolicy(thresholds)
        return np.mean(
            [evaluate(policy, None, count // len(settings), SEARCH_SEED, **each).scores for each in settings], 0
        )

    def climb(best: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        best_scores, improved = scores(best, dialogues), True
        while improved:
            improved = False
            for name in CHOICES:
                for value in _neighbours(name, best[name]):
                    candidate = best | {name: value}
                    screened = scores(candidate, min(dialogues, _SCREENING))
                    gains = screened - best_scores[: len(screened)]
                    if gains.mean() + gains.std() / len(gains) ** 0.5 > _MIN_GAIN:
                        candidate_scores = scores(candidate, dialogues)
                        if candidate_scores.mean() > best_scores.mean() + _MIN_GAIN:
                            best, best_scores, improved = candidate, candidate_scores, True
        return best_scores.mean(), best

    return max(climb(start), climb(start | _INQUISITIVE), key=lambda found: found[0])[1]


def _neighbours(name: str, value: Any) -> list[Any]:
    """The threshold's other values. A pair changes in either part, or in both at once."""
    if not isinstance(value, list):
        return [choice for choice in CHOICES[name] if choice != value]
    pairs = [pair for choice in CHOICES[name] for pair in ([choice, value[1]], [value[0], choice], [choice, choice])]
    return [pair for index, pair in enumerate(pairs) if pair != value and pair not in pairs[:index]]


def stand_ins() -> list[Domain]:
    """Domains unlike each other, for the thresholds that other people's search domains get: few slots, and many."""
    town = load_domain(BUILT_IN_DOMAINS[0])
    plain = [replace(slot, required=False, only_with=None, weight=1.0) for slot in town.slots]
    filled = [number for number, slot in enumerate(plain) if slot.constraint and town.cells[:, number].min() >= 0]
    few = [replace(slot, constraint=number in filled[-3:]) for number, slot in enumerate(plain)]
    more_cells = town.more_cells[np.isin(town.more_cells[:, 1], filled[-3:])]
    return [
        replace(town, slots=tuple(few), more_cells=more_cells, goals=replace(town.goals, constraints=(3, 3))),
        replace(town, slots=tuple(plain), goals=replace(town.goals, constraints=(3, 3))),
    ]


def _search(key: str, rate: float) -> str:
    domains = stand_ins() if key == OTHER_SEARCH else [load_domain(key)]
    start = searched_thresholds(replace(domains[0], name=key), rate)
    found = search_thresholds(start, domains=domains, error_rate=rate)
    print(
        key, rate, *(evaluate(HandcraftedPolicy(found), domain=each, error_rate=rate) for each in domains), flush=True
    )
    return f'  "{rate}": {json.dumps(found)}'


def main() -> None:
    with ProcessPoolExecutor() as pool:
        rows = {
            key: [pool.submit(_search, key, rate) for rate in ERROR_RATES] for key in (*BUILT_IN_DOMAINS, OTHER_SEARCH)
        }
    blocks = [f' "{key}": {{\n' + ",\n".join(row.result() for row in rows[key]) + "\n }" for key in rows]
    write_text(SEARCHED, "{\n" + ",\n".join(blocks) + "\n}\n", overwrite=True)


if __name__ == "__main__":
    main()
