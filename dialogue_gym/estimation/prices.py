"""Fitting the prices of `scoring="caller"` to DSTC2's training calls."""

import os
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from dialogue_gym.acts.act import NONE_TEXT
from dialogue_gym.acts.transcript import SUCCESS_BONUS, Transcript
from dialogue_gym.corpus.dstc2.acts import system_act
from dialogue_gym.corpus.dstc2.files import Log, read_download
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.tasks.inference.conduct import ConductCounter
from dialogue_gym.tasks.inference.scorer import ActScorer
from dialogue_gym.tasks.prices import Prices

_NEAR_ENOUGH = 0.01  # of a correlation


def fit_prices(download: str | os.PathLike[str], domain: Domain, calls: list[Transcript]) -> tuple[Prices, list[float]]:
    """The prices, and the correlation with the ratings at each whole price of a lapse. `calls` are in the download.

    The correlation soon levels off, so a lapse costs the least that comes near the best.
    """
    wanted = {call.id for call in calls}
    logs = [log for log in read_download(download).logs.values() if log.session_id in wanted]
    value, detail = (round(price, 2) for price in _fact_prices(domain, logs))
    curve = _correlations(domain, calls, value, detail)
    lapse = next(price for price, found in enumerate(curve) if found >= max(curve) - _NEAR_ENOUGH)
    return Prices(float(lapse), value, detail), curve


def _fact_prices(domain: Domain, logs: Iterable[Log]) -> list[float]:
    """By least squares, the time that a value and a detail add to a turn, as shares of the mean turn.

    A turn lasts until the next one starts. A name takes time too, but is not charged. The greeting is left out.
    """
    constraints = {slot.name for slot in domain.slots if slot.constraint} - {NAME_SLOT}
    counts, seconds = [], []
    for log in logs:
        for turn, following in pairwise(log.turns[1:]):
            if turn.start_time is not None and following.start_time is not None:
                said = [item.slot for item in system_act(turn.system) if item.value not in (None, NONE_TEXT)]
                values, names = sum(slot in constraints for slot in said), said.count(NAME_SLOT)
                counts.append((values, len(said) - values - names, names > 0, 1))
                seconds.append(following.start_time - turn.start_time)
    return (np.linalg.lstsq(np.array(counts, float), seconds, rcond=None)[0][:2] / np.mean(seconds)).tolist()


def _correlations(domain: Domain, calls: list[Transcript], value: float, detail: float) -> list[float]:
    scorer, counter = ActScorer(domain, "turns"), ConductCounter(domain)
    rated = [call for call in calls if "rating" in call.notes]
    conduct = np.array([counter.count(call)[0] for call in rated])
    scores = np.array([scorer.score(call).score for call in rated])
    scores -= value * conduct["unasked_values"] + detail * conduct["unasked_details"]
    ratings, lapses = [float(call.notes["rating"]) for call in rated], conduct["lapses"].sum(1)
    return [float(np.corrcoef(scores - price * lapses, ratings)[0, 1]) for price in range(SUCCESS_BONUS + 1)]
