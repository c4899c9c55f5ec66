"""Scoring a corpus from its acts, and how far that agrees with the goals and outcomes that it records."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.tasks.inference.scorer import ActScorer
from dialogue_gym.tasks.inference.totals import ScoreTotals

_MEANS = ("success", "goal_change")
_AGREEMENTS = ("outcome_agreement", "label_agreement", "change_agreement", "final_goal_agreement")
_CASES = {(True, True): "both", (True, False): "acts_only", (False, True): "record_only", (False, False): "neither"}


def score_corpus(domain: Domain | DomainSet, transcripts: Iterable[Transcript]) -> dict[str, Any]:
    """A figure is None where the corpus has nothing to compare with."""
    scorer, totals = ActScorer(domain), ScoreTotals()
    sums, counts = dict.fromkeys(_MEANS + _AGREEMENTS, 0.0), dict.fromkeys(_MEANS + _AGREEMENTS, 0)
    failures: Counter[str] = Counter()
    tried: Counter[str] = Counter()
    succeeded: Counter[str] = Counter()
    successes = dict.fromkeys(_CASES.values(), 0)

    def note(name: str, value: Any) -> None:
        sums[name] += value
        counts[name] += 1

    def spelt(constraints: dict[str, str]) -> dict[str, str]:
        return dict(scorer.inference.spelling(*pair) for pair in constraints.items())

    for transcript in transcripts:
        goal = scorer.inference.infer(transcript)
        outcome = scorer.score(transcript, goal)
        totals.add(outcome)
        note("success", outcome.success)
        note("goal_change", bool(goal.changes))
        failures.update([outcome.reason] if outcome.reason else [])
        for name, success in (outcome.by_domain or {}).items():
            tried[name], succeeded[name] = tried[name] + 1, succeeded[name] + success
        if transcript.outcome:
            note("outcome_agreement", outcome.success == transcript.outcome.success)
            successes[_CASES[outcome.success, transcript.outcome.success]] += 1
        labelled = [
            (spelt(turn.goal_label), held)
            for turn, held in zip(transcript.turns, goal.held, strict=True)
            if turn.goal_label is not None
        ]
        for label, held in labelled:
            note("label_agreement", label == held)
        if labelled:
            steps = pairwise(label for label, _ in labelled)
            changed = any(after.get(slot, old) != old for before, after in steps for slot, old in before.items())
            note("change_agreement", changed == bool(goal.changes))
        if transcript.goal:
            final = {pair for pair in spelt(transcript.goal.constraints).items() if pair[1] != DONTCARE_TEXT}
            note("final_goal_agreement", final == set(goal.last.constraints.items()))
    figures = {name: sums[name] / count if count else None for name, count in counts.items()}
    return {
        "dialogues": counts["success"],
        "scoring": scorer.scoring,
        **totals.means(),
        **figures,
        "successes": successes if counts["outcome_agreement"] else None,
        "failures": dict(failures.most_common()),
        "success_by_domain": {name: succeeded[name] / count for name, count in sorted(tried.items())} or None,
    }
