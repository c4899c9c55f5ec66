"""Searching the handcrafted policy's thresholds.

`python -m dialogue_gym.evaluation.thresholds [KEY ...]` rewrites the shipped ones, or those whose key begins so.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_one_domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import VERSIONS
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.files import own_folder, write_text
from dialogue_gym.policies.handcrafted.policy import OTHER_SEARCH, SEARCHED, HandcraftedPolicy, thresholds_key
from dialogue_gym.policies.handcrafted.rules import IDLING
from dialogue_gym.policies.learning.invented import invent_domain
from dialogue_gym.policies.playing import play_batch

_RATES = {"0.0": 0.0, "0.15": 0.15, "0.37": None}
# The options of each search, by conditions and by the error rate that its thresholds are stored under
CONDITIONS: dict[str, dict[str, dict[str, Any]]] = {
    "perfect": {str(rate): VERSIONS["v0"] | {"user": "agenda", "error_rate": rate} for rate in (0.0, 0.15, 0.3)},
    "fitted": {key: VERSIONS["v1"] | {"user": "mixed", "error_rate": rate} for key, rate in _RATES.items()},
    "caller": {key: VERSIONS["v2"] | {"user": "crowd", "error_rate": rate} for key, rate in _RATES.items()},
}
SEARCH_SEED = 987_654_321  # no published figure uses this one
_BATCH = 1024
_INQUISITIVE = {"careful_after": 1.2, "questions": [9, 9], "worth": [0.15, 0.15], "few_matches": [0, 0], "thorough": 1}
_MIN_GAIN = 0.01  # less is noise, and moving for it would only make the thresholds odd
CHOICES: dict[str, Sequence[float]] = {
    "yes": (0.2, 0.3, 0.4, 0.5, 2.0),
    "faint": (0.0, 0.2, 0.4),
    "remind": (0, 1),
    "vary": (0, 1),
    "worth": (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.55),
    "questions": (0, 1, 2, 3, 4, 6, 9, 14),
    "few_matches": (0, 1, 2, 4, 8),
    "thorough": (0, 1),
    "tries": (1, 2, 3, 5),
    "insist": (0, 2, 4),
    "missed": (0.5, 1, 2, 6),
    "lost_turn": (0.3, 0.6, 0.9, 2.0),
    "probe": (0.0, 0.1, 0.25, 0.5, 9.0),
    "careful_after": (0.3, 0.6, 1.2, 1.6),
    "accept": (0.0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97),
    "accept_default": (0, 1),
    "prompts": (0, 1, 2, 3),
    "imply": (0.0, 0.4, 0.6, 0.8, 1.1),
    "select": (0.1, 0.2, 0.3, 1.0),
    "ignore": (0.02, 0.05, 0.1, 0.2, 0.3, 0.35),
    "answer": (0.1, 0.3, 0.5),
    "alternative": (0.05, 0.1, 0.2, 0.5, 0.8, 1.1),
    "book": (0.0, 0.05, 0.2, 0.5),
    "offer_again": (0.5, 0.9, 2.0),
    "ask_again": (0, 1),
    "idle": range(len(IDLING)),
    "describe": (0, 1, 2, 3),
    "most_described": (2, 4, 6, 8, 12, 64),
    "tactful": (0, 1),
    "asks_twice": (0, 1),
    "inquires": (0, 1),
}


def search_thresholds(
    start: dict[str, Any], dialogues: int = 12_288, domains: Sequence[Any] = (), **options: Any
) -> dict[str, Any]:
    """Climb to the best score, one threshold at a time, from `start` and from a policy that asks more.

    Every candidate meets the same dialogues, and is dropped once it is clearly no better. With `domains`, it is their
    mean score that counts.
    """
    settings = [options | {"domain": domain} for domain in domains] or [options]
    batches = [Dialogues(Options.of(**each), min(_BATCH, dialogues)) for each in settings]
    rounds = range(max(len(batches), dialogues // batches[0].size))

    def scores(thresholds: dict[str, Any], number: int) -> np.ndarray:
        batch = batches[number % len(batches)]
        play_batch(HandcraftedPolicy(thresholds, batch.options.open_slots), batch, SEARCH_SEED, number * batch.size)
        return batch.results["score"].copy()

    def race(candidate: dict[str, Any], best_scores: np.ndarray) -> np.ndarray | None:
        found = np.empty(0)
        for number in rounds:
            found = np.append(found, scores(candidate, number))
            gains = found - best_scores[: len(found)]
            hopeless = gains.mean() + gains.std() / len(gains) ** 0.5 <= _MIN_GAIN
            if hopeless and (number + 1) % len(batches) == 0:
                return None
        return found if gains.mean() > _MIN_GAIN else None

    def climb(best: dict[str, Any]) -> tuple[float, dict[str, Any]]:
        best_scores, improved = np.concatenate([scores(best, number) for number in rounds]), True
        while improved:
            improved = False
            for name in CHOICES:
                for value in _neighbours(name, best.get(name, 0)):
                    if (found := race(best | {name: value}, best_scores)) is not None:
                        best, best_scores, improved = best | {name: value}, found, True
        return best_scores.mean(), best

    return max(climb(start), climb(start | _INQUISITIVE), key=lambda found: found[0])[1]


def _neighbours(name: str, value: Any) -> list[Any]:
    """The threshold's other values. A pair changes in either part, or in both at once."""
    if not isinstance(value, list):
        return [choice for choice in CHOICES[name] if choice != value]
    pairs = [pair for choice in CHOICES[name] for pair in ([choice, value[1]], [value[0], choice], [choice, choice])]
    return [pair for index, pair in enumerate(pairs) if pair != value and pair not in pairs[:index]]


def stand_ins() -> list[Domain]:
    """Domains unlike each other, for the thresholds that other people's search domains get: from few slots to many."""
    town = replace(load_one_domain(BUILT_IN_DOMAINS[0]), templates={}, wordings={}, synonyms={})
    plain = [replace(slot, required=False, only_with=None, weight=1.0) for slot in town.slots]
    filled = [number for number, slot in enumerate(plain) if slot.constraint and town.cells[:, number].min() >= 0]
    few = [replace(slot, constraint=number in filled[-3:]) for number, slot in enumerate(plain)]
    more_cells = town.more_cells[np.isin(town.more_cells[:, 1], filled[-3:])]
    invented = (invent_domain(town, np.random.default_rng([SEARCH_SEED, number])) for number in count())
    wide = next(domain for domain in invented if 13 < len(domain.slots) < 20 and 80 < len(domain.cells) < 400)
    return [
        wide,
        replace(town, slots=tuple(few), more_cells=more_cells, goals=replace(town.goals, constraints=(3, 3))),
        replace(town, slots=tuple(plain), goals=replace(town.goals, constraints=(3, 3))),
    ]


def main(chosen: Sequence[str] = ()) -> None:
    """Search from the shipped thresholds, and store each set as it is found."""
    for name in (*BUILT_IN_DOMAINS, OTHER_SEARCH):
        domains = stand_ins() if name == OTHER_SEARCH else [load_one_domain(name)]
        for conditions, by_rate in CONDITIONS.items():
            key = thresholds_key(name, conditions)
            for rate, options in by_rate.items():
                if not chosen or f"{key} {rate}".startswith(tuple(chosen)):
                    searched = json.loads(SEARCHED.read_text(encoding="utf-8"))
                    searched[key][rate] = search_thresholds(searched[key][rate], domains=domains, **options)
                    _store(searched)
                    print(key, rate, json.dumps(searched[key][rate]), flush=True)


def _store(searched: dict[str, dict[str, Any]]) -> None:
    rows = {key: [f'  "{rate}": {json.dumps(found)}' for rate, found in each.items()] for key, each in searched.items()}
    blocks = [f' "{key}": {{\n' + ",\n".join(lines) + "\n }" for key, lines in rows.items()]
    with own_folder(SEARCHED.parent):
        write_text(SEARCHED, "{\n" + ",\n".join(blocks) + "\n}\n", overwrite=True)


if __name__ == "__main__":
    main(sys.argv[1:])
