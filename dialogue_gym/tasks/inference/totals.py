"""The mean scores of dialogues that are seen one at a time."""

from collections import Counter
from typing import Any

from dialogue_gym.acts.transcript import Outcome


class ScoreTotals:
    """For the outcomes that an environment or `ActScorer` gives."""

    def __init__(self) -> None:
        self._count, self._score, self._classic = 0, 0.0, 0.0
        self._lapses: Counter[str] = Counter()

    def add(self, outcome: Outcome) -> None:
        """Count one more dialogue."""
        assert outcome.score is not None and outcome.classic_score is not None
        self._count += 1
        self._score += outcome.score
        self._classic += outcome.classic_score
        self._lapses.update(outcome.lapses)

    def means(self) -> dict[str, Any]:
        """Per dialogue, or None if there was none. `lapses` is by kind."""
        if not self._count:
            return dict.fromkeys(("score", "classic_score", "lapses"))
        lapses = {kind: total / self._count for kind, total in self._lapses.items()}
        return {"score": self._score / self._count, "classic_score": self._classic / self._count, "lapses": lapses}
