"""The baseline: the caller's whole turn, predicted from the last system turn alone."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism.items import Columns, ItemSet, RealTurns, act_types, with_slots
from dialogue_gym.evaluation.realism.predictions import Predictions
from dialogue_gym.evaluation.realism.several import columns_for


class Bigram:
    """The baseline for `realism`, which predicts a reply by how often it followed the same system turn in
    `transcripts`.

    After a system turn that it has not seen, it goes by the turn's act types, and failing that by all turns.
    """

    def __init__(self, domain: Domain | DomainSet, transcripts: Iterable[Transcript]) -> None:
        self._replies: dict[Hashable, Counter[ItemSet]] = defaultdict(Counter)
        for turns in columns_for(domain).real_turns(transcripts):
            for (system, user), count in Counter(zip(turns.system, turns.user, strict=True)).items():
                for context in _contexts(system):
                    self._replies[context][user] += count
        if not self._replies:
            raise InputError("the bigram's training corpus has no user turns")

    def predict(self, columns: Columns, turns: RealTurns) -> Predictions:
        """Exact: the means are those of endless sampling."""
        rows_after = defaultdict(list)
        for row, system in enumerate(turns.system):
            rows_after[next(context for context in _contexts(system) if context in self._replies)].append(row)
        counts, figures = np.zeros((len(turns.user), len(columns.names))), np.zeros((len(turns.user), 6))
        for context, rows in rows_after.items():
            replies = self._replies[context]
            total, likeliest = replies.total(), replies.most_common(1)[0][0]
            said: Counter[tuple[str, str]] = Counter()
            held: Counter[ItemSet] = Counter()
            slotted: Counter[ItemSet] = Counter()
            for items, count in replies.items():
                slotted[with_slots(items)] += count
                held[columns.held(items)] += count
                said.update(dict.fromkeys(items, count))
            counts[rows] = np.array(list(replies.values())) @ columns.counts(list(replies)) / total
            for row in rows:
                real = turns.user[row]
                hits = sum(said[item] for item in real) / total
                chances = replies[real] / total, held[columns.held(real)] / total, slotted[with_slots(real)] / total
                figures[row] = hits, len(likeliest), len(likeliest & real), *chances
        return Predictions(counts, *figures.T)


def _contexts(system: ItemSet) -> tuple[Hashable, ...]:
    return ("items", system), ("types", act_types(system)), None
