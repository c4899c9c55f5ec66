"""How well each score agrees with what real callers thought of their calls."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from numbers import Real
from statistics import correlation
from sys import float_info
from typing import TYPE_CHECKING, Any

from dialogue_gym.acts.transcript import Outcome, Transcript
from dialogue_gym.corpus.stats import describe_corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError

if TYPE_CHECKING:
    from dialogue_gym.tasks.inference.scorer import ActScorer

_MOST: Any = float_info.max


def corpus_stats(domain: Domain | DomainSet, transcripts: Iterable[Transcript]) -> dict[str, Any]:
    """The figures of `corpus stats`, in one pass. A figure is None where the corpus has nothing to take it from.

    Calls that have a number in `notes["rating"]` are scored from their acts. `rating_correlation` and
    `classic_rating_correlation` then say how well each score agrees with those ratings.
    """
    rated = RatedCalls(domain)
    return describe_corpus(domain, rated.passing(transcripts)) | {
        "rated_dialogues": len(rated.ratings) or None,
        "rating_correlation": rated.correlation([outcome.score for outcome in rated.outcomes]),
        "classic_rating_correlation": rated.correlation([outcome.classic_score for outcome in rated.outcomes]),
    }


class RatedCalls:
    """The rating and the outcome of each call that has a rating."""

    def __init__(self, domain: Domain | DomainSet) -> None:
        self._domain = domain
        self.ratings: list[float] = []
        self.outcomes: list[Outcome] = []

    def passing(self, transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
        """Score the calls on their way to another reader."""
        for number, transcript in enumerate(transcripts, 1):
            rating = transcript.notes.get("rating")
            if rating is not None:
                if isinstance(rating, bool) or not isinstance(rating, Real) or not -_MOST <= rating <= _MOST:
                    raise InputError(
                        f"dialogue {transcript.id or number!r:.60} has the rating {rating!r:.40}; "
                        "a rating is a number without quotes, and higher is better"
                    )
                self.ratings.append(float(rating))
                self.outcomes.append(self._scorer.score(transcript))
            yield transcript

    def correlation(self, scores: Sequence[Any]) -> float | None:
        """Pearson's. It is None unless both the scores and the ratings vary."""
        if len(set(scores)) < 2 or len(set(self.ratings)) < 2:
            return None
        largest = max(map(abs, self.ratings))  # the squares of any others could overflow
        return correlation(scores, [rating / largest for rating in self.ratings])

    @cached_property
    def _scorer(self) -> "ActScorer":
        from dialogue_gym.tasks.inference.scorer import ActScorer  # a corpus without ratings needs no compiler

        return ActScorer(self._domain)
