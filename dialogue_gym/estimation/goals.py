"""Fitting how the goals of a set are drawn, and how often users come back to an earlier domain."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from dialogue_gym.acts.act import Item
from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.corpus import Corpus
from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.coded.database import REFUSED
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.sets.goal_fit import DomainShares, GoalFit, as_called
from dialogue_gym.domains.sets.model import MOST_DRAWN, TAXI, DomainSet, Link, SetGoals, qualified
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.tasks.inference.several import SetInference
from dialogue_gym.users.legs import goals_by_domain, split_call

_ITERATIONS = 100


def fit_goals(
    corpus: Corpus, held_out: Corpus | None = None, *, progress: Callable[[str], object] = lambda step: None
) -> Fitted[GoalFit]:
    """Each share is the corpus's own. `training` and `held_out` have the same figures of each corpus, to compare."""
    progress("counting")
    counts = _Counts(corpus)
    return Fitted(
        kind="goals",
        corpus=CorpusNote(name=corpus.name, dialogues=counts.dialogues, user_turns=counts.user_turns),
        training=counts.figures(),
        held_out=_Counts(held_out).figures() if held_out else {},
        parameters=counts.fit(),
    )


class _Counts:
    """`_seen[setting]` has one observation for each goal that could show it."""

    def __init__(self, corpus: Corpus) -> None:
        if not isinstance(corpus.domain, DomainSet):
            raise InputError(f"{corpus.path} has one domain, and a fit of goals is for a corpus of several")
        self._domains, self._inference = corpus.domain, SetInference(corpus.domain)
        self._seen: dict[Any, list[int]] = defaultdict(list)
        self._routes: Counter[tuple[str, ...]] = Counter()
        self.dialogues = self.user_turns = 0
        for transcript in corpus:
            self._add(transcript)
        if not any(self._routes):
            raise InputError(f"{corpus.path} has no goal of 1 to {MOST_DRAWN} domains, so there is nothing to fit")

    def fit(self) -> GoalFit:
        sizes = np.bincount([max(len(route), 1) for route in self._routes], list(self._routes.values()))[1:]
        shares = {name: share for name in ("taxi", "returns") if (share := self._share(name)) is not None}
        goals = SetGoals(sizes=(sizes / sizes.sum()).round(3).tolist(), weights=self._weights(), **shares)
        links = tuple(
            Link(same=as_called(self._domains, link), chance=chance)
            for link in self._domains.links
            if (chance := self._share(link)) is not None
        )
        return GoalFit(goals=goals, links=links, domains={name: self._shares_of(name) for name in goals.weights})

    def figures(self) -> dict[str, Any]:
        """`left_out` counts the goals that have no domain, or more than a set draws."""
        drawn = self.fit().goals.model_dump(exclude={"by_reference"})
        return {"dialogues": self.dialogues, "left_out": self.dialogues - self._routes.total(), **drawn}

    def _add(self, transcript: Transcript) -> None:
        self.dialogues, self.user_turns = self.dialogues + 1, self.user_turns + transcript.user_turns
        places, call = self._domains.places, split_call(self._inference, transcript)
        first = goals_by_domain(self._inference, transcript)
        final = goals_by_domain(self._inference, Transcript(goal=transcript.goal)) if transcript.goal else first
        route = tuple(name for name in first if not (places and name == TAXI))
        if first and len(route) <= MOST_DRAWN:  # a taxi alone counts only as a goal of one domain
            self._routes[route] += 1
        if len(route) > 1:
            self._seen["returns"].append(call.returns)
            if {*route[:2]} <= {*places}:
                self._seen["taxi"].append(TAXI in first)
        for name in route:
            self._add_goal(name, first[name], final.get(name, first[name]), call.legs[name])
        wishes = {
            qualified(name, slot): value for name, goal in final.items() for slot, value in goal.constraints.items()
        }
        for link in self._domains.links:
            values = [wishes[slot] for slot in link.same if slot in wishes]
            if len(values) > 1:
                self._seen[link].append(len(set(values)) < len(values))

    def _add_goal(self, name: str, first: Goal, final: Goal, leg: Transcript) -> None:
        domain, seen = self._domains.domains[name], self._seen
        is_named = not first.constraints.keys().isdisjoint({NAME_SLOT, NAMED_SLOT})
        books = not first.constraints.keys().isdisjoint(domain.booking.details)
        seen[name, "named"].append(is_named)
        if not is_named:
            searched = [slot for slot in domain.search_slots if slot.name in first.constraints]
            seen[name, "constraints"].append(sum(not slot.required for slot in searched))
            changes = (first.constraints[slot.name] != final.constraints.get(slot.name) for slot in searched)
            seen[name, "no_match"].append(any(changes))
        if domain.traits.has_details:
            seen[name, "books"].append(books)
        if books:
            seen[name, "refused"].append(_was_refused(domain, leg))
        else:
            seen[name, "requests"].append(len(first.requests))

    def _share(self, setting: Any) -> float | None:
        return round(float(np.mean(self._seen[setting])), 3) if self._seen[setting] else None

    def _shares_of(self, name: str) -> DomainShares:
        ranges: dict[str, Any] = {part: _nearest_range(self._seen[name, part]) for part in ("constraints", "requests")}
        shares = {part: self._share((name, part)) for part in DomainShares.model_fields if part not in ranges}
        return DomainShares.model_validate(ranges | shares)

    def _weights(self) -> dict[str, float]:
        """The likeliest for drawing without replacement, by minorise-maximise steps, with a mean of 1."""
        names = [name for name in self._domains.domains if any(name in route for route in self._routes)]
        draws = [(route[:at], name, count) for route, count in self._routes.items() for at, name in enumerate(route)]
        left = np.array([[name not in before for name in names] for before, _, _ in draws])
        counts, weights = np.array([count for _, _, count in draws]), np.ones(len(names))
        taken = np.bincount([names.index(name) for _, name, _ in draws], counts)
        for _ in range(_ITERATIONS):
            weights = taken / (counts / (left @ weights) @ left)
        return dict(zip(names, (weights / weights.mean()).round(3).tolist(), strict=True))


def _was_refused(domain: Domain, leg: Transcript) -> bool:
    refusal = Item("inform", domain.slots[-1].name, STAGES[REFUSED])
    return any(refusal in turn.system.items for turn in leg.turns)


def _nearest_range(counts: list[int]) -> tuple[int, int] | None:
    """The range whose even draws are nearest to these counts, by their cumulative shares."""
    if not counts:
        return None
    real = np.bincount(counts).cumsum() / len(counts)

    def distance(ends: tuple[int, int]) -> float:
        even = np.clip((np.arange(len(real)) - ends[0] + 1) / (ends[1] - ends[0] + 1), 0, 1)
        return float(((even - real) ** 2).sum())

    return min(combinations_with_replacement(range(len(real)), 2), key=distance)
