"""Searching the handcrafted policy's thresholds.

`python -m dialogue_gym.evaluation.thresholds` rewrites the shipped ones.
"""

import json
from collections.abc import Sequence
from typing import Any

from dialogue_gym.compiled.jit import Array
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS, load_domain
from dialogue_gym.evaluation.scores import evaluate
from dialogue_gym.files import write_text
from dialogue_gym.policies.handcrafted.policy import SEARCHED, HandcraftedPolicy, searched_thresholds

ERROR_RATES = (0.0, 0.15, 0.3)
SEARCH_SEED = 987_654_321  # no published figure uses this one
_SCREENING = 2048  # most candidates lose clearly within this many dialogues
_MIN_GAIN = 0.004  # less is noise, and moving for it would only make the thresholds odd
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
    "alternative": (0.2, 0.5, 0.8, 1.1),
    "book": (0.0, 0.2, 0.5, 2.0),
    "offer_again": (0.5, 0.9, 2.0),
    "idle": (0, 1, 2, 3),
}


def search_thresholds(start: dict[str, Any], dialogues: int = 16_384, **options: Any) -> dict[str, Any]:
    """Climb to the best score, one threshold at a time. Every candidate meets the same dialogues."""

    def scores(thresholds: dict[str, Any], count: int) -> Array:
        return evaluate(HandcraftedPolicy(thresholds), None, count, SEARCH_SEED, **options).scores

    best, best_scores, improved = start, scores(start, dialogues), True
    while improved:
        improved = False
        for name in CHOICES:
            for value in _neighbours(name, best[name]):
                candidate = best | {name: value}
                gains = scores(candidate, min(dialogues, _SCREENING)) - best_scores[:_SCREENING]
                if gains.mean() + gains.std() / len(gains) ** 0.5 > _MIN_GAIN:
                    candidate_scores = scores(candidate, dialogues)
                    if candidate_scores.mean() > best_scores.mean() + _MIN_GAIN:
                        best, best_scores, improved = candidate, candidate_scores, True
    return best


def _neighbours(name: str, value: Any) -> list[Any]:
    """The threshold's other values. A pair changes in either part, or in both at once."""
    if not isinstance(value, list):
        return [choice for choice in CHOICES[name] if choice != value]
    pairs = [pair for choice in CHOICES[name] for pair in ([choice, value[1]], [value[0], choice], [choice, choice])]
    return [pair for index, pair in enumerate(pairs) if pair != value and pair not in pairs[:index]]


def main() -> None:
    lines = []
    for domain in map(load_domain, BUILT_IN_DOMAINS):
        rows = []
        for rate in ERROR_RATES:
            found = search_thresholds(searched_thresholds(domain, rate), domain=domain, error_rate=rate)
            print(domain.name, rate, evaluate(HandcraftedPolicy(found), domain=domain, error_rate=rate), flush=True)
            rows.append(f'  "{rate}": {json.dumps(found)}')
        lines.append(f' "{domain.task}": {{\n' + ",\n".join(rows) + "\n }")
    write_text(SEARCHED, "{\n" + ",\n".join(lines) + "\n}\n", overwrite=True)


if __name__ == "__main__":
    main()
