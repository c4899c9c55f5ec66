"""Scoring a policy on dialogues that training never meets."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import SUCCESS_BONUS, Goal, Transcript
from dialogue_gym.compiled.records import Bools, Floats, Ints
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.corrections import HABITS, Corrections
from dialogue_gym.evaluation.intervals import mean_interval, share_interval
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.tasks.conduct import LAPSES
from dialogue_gym.tasks.goals.given import listed_goals
from dialogue_gym.tasks.state import REASONS

DEFAULT_DIALOGUES = 10_000
_BY_DOMAIN = ("wanted", "succeeded", "books", "booked")


class NotCounted(InputError, AttributeError):
    """A figure belongs to several domains, and there is one."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    """Means with 95% intervals. Dialogue k has the same goal under every policy, so the arrays can be paired."""

    scoring: str
    successes: Bools = field(repr=False)
    scores: Floats = field(repr=False)
    lengths: Ints = field(repr=False)
    reasons: Ints = field(repr=False)  # indexes into REASONS
    lapse_counts: Ints = field(repr=False)  # by dialogue and kind, in the order of LAPSES
    tallies: dict[str, np.ndarray] = field(repr=False)  # by dialogue: HABITS and, with several domains, `_BY_DOMAIN`
    domains: tuple[str, ...] = ()  # where there are several

    @property
    def confirmations(self) -> Ints:
        """The explicit ones of each dialogue."""
        return self._tally("confirmations")

    @property
    def corrected(self) -> Ints:
        """The errors of each dialogue that were put right, as `Corrections` defines them."""
        return self._tally("corrected")

    @property
    def uncorrected(self) -> Ints:
        """Those that were not."""
        return self._tally("uncorrected")

    @property
    def lulls(self) -> Ints:
        """As in `manners.py`, like the next two."""
        return self._tally("lulls")

    @property
    def switches(self) -> Ints:
        """The offers of another entity in a lull."""
        return self._tally("switches")

    @property
    def repeats(self) -> Ints:
        """The turns that are exactly the one before."""
        return self._tally("repeats")

    @property
    def success_by_domain(self) -> dict[str, float]:
        """With several domains: for each that some goal had, the share of those goals in which it succeeded."""
        wanted, succeeded = (self._tally(name).sum(0).tolist() for name in ("wanted", "succeeded"))
        return {name: won / count for name, won, count in zip(self.domains, succeeded, wanted, strict=True) if count}

    @property
    def booking_rate(self) -> float | None:
        """With several domains: of the bookings that users came to ask for, the share made as they wanted."""
        wanted = self._tally("books").sum()
        return float(self._tally("booked").sum() / wanted) if wanted else None

    def _tally(self, name: str) -> np.ndarray:
        if name not in self.tallies:
            raise NotCounted("that is counted only with several domains")
        return self.tallies[name]

    @property
    def dialogues(self) -> int:
        return len(self.scores)

    @property
    def success(self) -> float:
        """The share of dialogues that succeeded."""
        return float(self.successes.mean())

    @property
    def score(self) -> float:
        """The mean score of a dialogue."""
        return float(self.scores.mean())

    @property
    def goal_sizes(self) -> Ints:
        """How many domains the goal of each dialogue has."""
        return self._tally("wanted").sum(1) if self.domains else np.ones(self.dialogues, np.int64)

    @property
    def classic_score(self) -> float:
        """The mean of: for success, 20 for each domain of the goal; less one for each turn."""
        return SUCCESS_BONUS * float((self.successes * self.goal_sizes).mean()) - self.turns

    @property
    def lapses(self) -> dict[str, float]:
        """The mean number in a dialogue, by kind."""
        return dict(zip(LAPSES, self.lapse_counts.mean(0).tolist(), strict=True))

    @property
    def total_lapses(self) -> float:
        """The mean number in a dialogue, of all kinds."""
        return float(self.lapse_counts.sum(1).mean())

    @property
    def turns(self) -> float:
        """The mean length of a dialogue."""
        return float(self.lengths.mean())

    @property
    def confirmation_rate(self) -> float:
        """The share of system turns, greetings aside, that confirm explicitly."""
        return float(self.confirmations.sum() / self.lengths.sum())

    @property
    def errors_corrected(self) -> float:
        """Per dialogue, the misheard values that were believed and later put right."""
        return float(self.corrected.mean())

    @property
    def errors_uncorrected(self) -> float:
        """Per dialogue, the misheard values that were still believed at the end."""
        return float(self.uncorrected.mean())

    @property
    def switch_rate(self) -> float:
        """Of the turns after a silence or a bare thanks, the share in which the system offers another entity."""
        return float(self.switches.sum() / max(self.lulls.sum(), 1))

    @property
    def repeat_rate(self) -> float:
        """The share of system turns that are exactly the one before."""
        return float(self.repeats.sum() / self.lengths.sum())

    @property
    def dialogues_with_repeat(self) -> float:
        """The share of dialogues that have such a turn."""
        return float((self.repeats > 0).mean())

    @property
    def success_interval(self) -> tuple[float, float]:
        """The ends of the 95% interval."""
        return share_interval(self.success, self.dialogues)

    @property
    def score_interval(self) -> tuple[float, float]:
        """The ends of the mean's 95% interval."""
        return mean_interval(self.scores)

    @property
    def turns_interval(self) -> tuple[float, float]:
        """The ends of the mean's 95% interval."""
        return mean_interval(self.lengths)

    @property
    def failures(self) -> dict[str, int]:
        """How many dialogues failed for each reason, commonest first."""
        counts = Counter({str(REASONS[code]): int(n) for code, n in enumerate(np.bincount(self.reasons)) if code and n})
        return dict(counts.most_common())

    def to_dict(self) -> dict[str, Any]:
        """The summary figures, without the arrays by dialogue."""
        names = ("success", "score", "turns")
        others: tuple[str, ...] = ("scoring", "classic_score", "lapses", "failures")
        others += "confirmation_rate", "errors_corrected", "errors_uncorrected"
        others += "switch_rate", "repeat_rate", "dialogues_with_repeat"
        others += ("success_by_domain", "booking_rate") if self.domains else ()
        return {name: getattr(self, name) for name in ("dialogues", *names, *(f"{n}_interval" for n in names), *others)}

    def _repr_html_(self) -> str:
        rows = [("success", "{:.1%}"), ("score", "{:.2f}"), ("turns", "{:.2f}")]
        cells = [
            (name, *map(form.format, (getattr(self, name), *getattr(self, f"{name}_interval")))) for name, form in rows
        ]
        body = "".join("<tr><th>{}</th><td>{}</td><td>{} to {}</td></tr>".format(*row) for row in cells)
        others = {"classic score": self.classic_score, "lapses": self.total_lapses}
        body += "".join(f"<tr><th>{name}</th><td>{mean:.2f}</td><td></td></tr>" for name, mean in others.items())
        title = f"{self.dialogues:,} dialogues, scoring {self.scoring}"
        return f"<table><tr><th>{title}</th><th>mean</th><th>95% interval</th></tr>{body}</table>"

    def __repr__(self) -> str:
        (low, high), (least, most) = self.success_interval, self.score_interval
        return (
            f"Evaluation(success={self.success:.1%} [{low:.1%}, {high:.1%}], score={self.score:.2f} "
            f"[{least:.2f}, {most:.2f}], classic_score={self.classic_score:.2f}, lapses={self.total_lapses:.2f}, "
            f"turns={self.turns:.2f}, dialogues={self.dialogues:,}, scoring={self.scoring!r})"
        )


def evaluate(
    policy: Any,
    env_id: str | None = None,
    dialogues: int | None = None,
    seed: int = 0,
    *,
    goals: Iterable[Goal | Transcript] | None = None,
    progress: Callable[[int], None] | None = None,
    **options: Any,
) -> Evaluation:
    """Score a policy: a name, a run folder, an SB3 model, or `f(observations, masks) -> actions` on a batch.

    `dialogues` is 10,000 by default, or one for each of `goals`, which can be a corpus. More dialogues than goals go
    round them again. `progress` is called with the number of dialogues just finished.

    The result has the means `success`, `score` and `turns`, with 95% intervals such as `score_interval`, and
    `failures`, which counts the failed dialogues by reason. `scoring` says which kind of score it is. Beside it stand
    `classic_score` and `lapses`, a dialogue's mean number of each kind. The arrays `successes`, `scores` and `lengths`
    have an entry for each dialogue, and `to_dict()` gives all the summary figures. With several domains
    those include `success_by_domain` and `booking_rate`.
    """
    listed = None if goals is None else listed_goals(goals)
    if dialogues is None:
        dialogues = len(listed) if listed else DEFAULT_DIALOGUES
    loaded, chosen = load_policy(policy, env_id, **options)
    found, parts = chosen.load_domains(), []
    domains = tuple(found.domains) if isinstance(found, DomainSet) else ()
    corrections = Corrections()
    for batch, used in play(loaded, chosen, dialogues, seed, watch=corrections, goals=listed):
        results, verdicts = batch.results, batch.users.verdicts
        columns = [results["success"], results["score"], verdicts["turns"], verdicts["reason"]]
        columns += verdicts["conduct"]["lapses"], *corrections.finish(batch).values()
        columns += batch.routed.by_domain() if batch.routed else ()
        parts.append([column[:used].copy() for column in columns])
        if progress:
            progress(used)
    successes, scores, lengths, reasons, lapses, *rest = map(np.concatenate, zip(*parts, strict=True))
    tallies = dict(zip(HABITS + _BY_DOMAIN * bool(domains), rest, strict=True))
    return Evaluation(chosen.scoring, successes, scores, lengths, reasons, lapses, tallies, domains)
