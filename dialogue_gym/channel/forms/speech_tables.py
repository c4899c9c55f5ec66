"""A model of the speech form, and a domain's values, as look-up tables."""

import zlib
from functools import lru_cache
from statistics import NormalDist
from typing import Annotated

import numpy as np

from dialogue_gym.acts.coded import TYPE_NAMES
from dialogue_gym.channel.forms.cues import MAX_CUES, Cue
from dialogue_gym.channel.forms.tables import (
    INCOMPLETE,
    LOTS,
    MISHEARD,
    RIVAL_LOTS,
    ErrorTables,
    Shape,
    ValueOdds,
    build_tables,
    wrong_shapes,
)
from dialogue_gym.channel.model import (
    ANSWERS,
    COMPANIES,
    MAX_TIMES_MISSED,
    NULL,
    OTHER,
    QUESTIONS,
    TURN_KINDS,
    Misses,
    SpeechModel,
)
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, Record, allocate
from dialogue_gym.domains.bounds.scale import Scale, scale_of, wished_values
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.domains.language.likeness import nearest
from dialogue_gym.domains.traits import Traits

ROWS = (*TYPE_NAMES, NULL)  # by the type of a cue
RIVALS = 8  # a value is mistaken for one of so many that are most like it, or else for any
_STEP_LIKENESS = 0.8  # a prior: that of two round bounds that are one step apart
CALLERS = 64  # equally likely steps from the clearest caller to the least clear


# The odds of missing an item are a product of one entry from each of the first four tables and its value's `odds`.
class SpeechTables(Record):
    act_odds: Annotated[Array[Grid[float]], len(ROWS), len(QUESTIONS), len(COMPANIES)]
    answer_odds: Annotated[Array[float], len(ANSWERS)]
    again_odds: Annotated[Grid[float], 2, MAX_TIMES_MISSED + 1]  # by having a value, and the times missed in a row
    caller_odds: Annotated[Array[float], CALLERS]
    talk_rate: float
    same_again: float
    # By the kind of turn, and the outcome
    listed: Annotated[Array[Grid[float]], len(TURN_KINDS), 3, len(ROWS)]  # and the type of the first item missed
    wrong_shapes: Annotated[Array[Shape], len(TURN_KINDS) * 3 * 2 * LOTS]  # and the truth's being listed
    # Scratch space for one turn
    cues: Annotated[Array[Cue], MAX_CUES]
    odds: Annotated[Array[float], MAX_CUES]


def build_lists(model: SpeechModel, domain: Domain) -> Array[ErrorTables]:
    """The tables of each kind of turn."""
    tables = allocate(ErrorTables, len(TURN_KINDS))
    for kind, name in enumerate(TURN_KINDS):
        tables[kind] = build_tables(getattr(model, name), domain)[0]
    tables["errors"]["alike"], tables["alternatives"]["alike"] = model.alike.errors, model.alike.alternatives
    return tables


def build_speech(model: SpeechModel, traits: Traits) -> Array[SpeechTables]:
    """The tables, as an array of one."""
    array, misses = allocate(SpeechTables, 1), model.misses
    speech = array[0]
    for number, row in enumerate(ROWS):
        for asked, question in enumerate(QUESTIONS):
            speech["act_odds"][number, asked] = _act_odds(misses, *_counts_as(row, question, traits))
    speech["answer_odds"] = np.exp([misses.answer.get(answer, 0) for answer in ANSWERS])
    speech["again_odds"] = np.exp([[0, *misses.act_again], [0, *misses.value_again]])
    speech["caller_odds"] = np.exp([misses.caller_spread * _normal(step, CALLERS) for step in range(CALLERS)])
    speech["talk_rate"], speech["same_again"] = np.clip(model.talk.error_rate, 0.001, 0.999), model.same_again
    shapes = speech["wrong_shapes"].reshape(-1, 3, 2, LOTS)
    for kind, kind_name in enumerate(TURN_KINDS):
        lists = getattr(model, kind_name)
        for outcome, name in ((INCOMPLETE, "incomplete"), (MISHEARD, "misheard")):
            wrong, by_type = getattr(lists, name), getattr(model.listed, name) if kind_name == "talk" else {}
            speech["listed"][kind, outcome] = [by_type.get(row, wrong.listed_share) for row in ROWS]
            shapes[kind, outcome] = [wrong_shapes(wrong, lists.truth_rank, listed) for listed in (0, 1)]
    return array


def build_values(model: SpeechModel, domain: Domain) -> Array[ValueOdds]:
    """A record for each row of the database's index."""
    db = encode_domain(domain)
    values = allocate(ValueOdds, len(db.rows))
    for slot, first in zip(domain.slots, db.ontology["first_row"], strict=False):
        if slot.constraint and slot.values:
            rows = values[first : first + len(slot.values)]
            rows["odds"] = np.exp(_value_weights(model.misses, slot))
            if len(slot.values) > 1:
                rows["rivals"] = _rival_lots(slot, model.alike.sharpness)
    return values


def rivals_of(slot: Slot) -> tuple[Ints, Floats]:
    """For each value, those that it is most readily mistaken for, and how like it they are."""
    return _near_bounds(scale) if (scale := scale_of(slot)) else nearest(slot.values, RIVALS)


def _near_bounds(scale: Scale) -> tuple[Ints, Floats]:
    """Round bounds, by how many steps away they are. To hear the other sign counts as two more."""
    rounds = scale.round_bounds
    sizes, points = np.array([limit.size for limit in scale.limits], float), np.unique([float(b.size) for b in rounds])
    places = np.interp(sizes, points, np.arange(len(points))).astype(np.float32)
    signs = np.array([limit.sign[:1] for limit in scale.limits])
    steps = np.abs(places[:, None] - places[: len(rounds)])
    steps += np.float32(2) * (signs[:, None] != signs[: len(rounds)])
    np.fill_diagonal(steps, np.inf)
    rivals = np.argsort(steps, kind="stable")[:, : max(1, min(RIVALS, len(rounds) - 1))]
    return rivals, _STEP_LIKENESS ** np.take_along_axis(steps, rivals, 1)


def rival_chances(likenesses: Floats, sharpness: float) -> Floats:
    """For each row of likenesses, the chance that each rival is the one heard. Minus infinity is no rival."""
    weights = np.exp(max(sharpness, 1e-9) * (likenesses.astype(float) - 1))
    return weights / weights.sum(-1, keepdims=True)


def _counts_as(act_type: str, question: str, traits: Traits) -> tuple[str, str]:
    """An act is missed more often where it is out of place, and what is in place depends on the task."""
    if traits.books and question == "offer" and act_type in ("affirm", "ack", "negate"):
        question = "confirm"  # an offer to book asks for a yes or a no
    if question == "confirm" and act_type == "ack":
        act_type = "affirm"  # here "okay" is the answer, and no filler
    if traits.objectives_first and act_type == "request":
        question = "offer"  # callers ask from the start, and not only once something has been offered
    return act_type, question


def _act_odds(misses: Misses, act_type: str, question: str) -> Floats:
    """By company."""
    weight = misses.act.get(act_type, misses.act[OTHER]) + misses.after.get(act_type, {}).get(question, 0)
    return np.exp([weight + misses.company.get(act_type, {}).get(company, 0) for company in COMPANIES])


def _value_weights(misses: Misses, slot: Slot) -> Floats:
    """A value that the corpus never had is as hard as its spelling's checksum says, so the same in every run."""
    values = slot.values
    spellings = [value.casefold() for value in values]
    weights = misses.value_spread * _unseen_difficulties(values)
    fitted = [misses.values.get(spelling, weight) for spelling, weight in zip(spellings, weights.tolist(), strict=True)]
    return misses.slot_size * np.log(min(len(wished_values(slot)), misses.largest_slot)) + np.array(fitted)


@lru_cache(maxsize=128)
def _unseen_difficulties(values: tuple[str, ...]) -> Floats:
    steps = np.array([_normal(step, 251) for step in range(251)])
    return steps[[zlib.crc32(value.casefold().encode(errors="replace")) % len(steps) for value in values]]


@lru_cache(maxsize=128)
def _rival_lots(slot: Slot, sharpness: float) -> Ints:
    rivals, likenesses = rivals_of(slot)
    bounds = rival_chances(likenesses, sharpness).cumsum(1)
    chosen = (bounds[:, None, :] < (np.arange(RIVAL_LOTS)[:, None] + 0.5) / RIVAL_LOTS).sum(2)
    return np.take_along_axis(rivals, chosen, 1).astype(np.int16)


def _normal(step: int, steps: int) -> float:
    return NormalDist().inv_cdf((step + 0.5) / steps)
