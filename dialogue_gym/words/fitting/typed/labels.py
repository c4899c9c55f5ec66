"""A labelled turn, and what its labels allow the network to make of each token."""

from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.act import split_bound
from dialogue_gym.compiled.records import Bools, Floats
from dialogue_gym.words.typed import tokens as kinds
from dialogue_gym.words.typed.features import Describer, Inputs
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import MARKERS, RELATIONS, Context, Option, Token, typed_words

UNKNOWN = -1


class Label(NamedTuple):
    """One thing that a turn says of a slot. A corpus gives its `value`, an invented turn the words that `said` it."""

    slot: int
    stance: int
    value: str | None = None
    said: str | None = None
    relation: str | None = None
    role: str | None = None
    is_reference: bool = False
    is_certain: bool = True  # else the turn may or may not say it


class Lesson(NamedTuple):
    """`markers` has the chance of those of which something is known."""

    text: str
    context: Context
    labels: list[Label]
    markers: dict[str, float]
    may_refuse: bool = False  # any value that is not labelled


class Example(NamedTuple):
    """A lesson as the network takes it. UNKNOWN stands for a relation or a marker that is not labelled."""

    inputs: Inputs
    allowed: Bools  # by option and stance
    may_be_idle: Bools  # by token
    relations: np.ndarray
    markers: Floats


def example_of(lesson: Lesson, spotter: Spotter, describer: Describer) -> Example | None:
    """None where the words of an invented label were not found, as the patterns then mean something else."""
    if not (tokens := spotter.tokens(lesson.text, lesson.context)):
        return None
    inputs = describer.inputs(tokens, lesson.context)
    owned = [(at, option) for at, token in enumerate(tokens) for option in token.options]
    allowed, may_be_idle = np.zeros_like(inputs.possible), np.ones(len(tokens), bool)
    relations, last = np.full(len(tokens), UNKNOWN), -1
    marked = dict(lesson.markers)
    for label in lesson.labels:
        said = typed_words(label.said, spotter.lexicon) if label.said else ()
        rows = [
            row
            for row, (at, option) in enumerate(owned)
            if option.slot == label.slot
            and inputs.possible[row, label.stance]
            and _fits(label, said, tokens[at], option)
        ]
        places = sorted({owned[row][0] for row in rows})
        if said and places:  # invented labels come in the order of their words, which may occur twice
            first = next((at for at in places if at > last), places[0])
            places = [at for at in places if 0 <= at - first < len(said)]
            rows, last = [row for row in rows if owned[row][0] in places], places[-1]
        elif said:
            return None
        elif label.stance == kinds.WAIVES and label.is_certain and label.slot in lesson.context.questioned:
            marked["indifferent"] = UNKNOWN if places else 1.0
        allowed[rows, label.stance] = True
        if label.is_certain:
            may_be_idle[places if said else _surest(places, tokens)] = False
        if label.relation is not None:
            relations[[at for row in rows for at, option in [owned[row]] if option.size is not None]] = RELATIONS.index(
                label.relation
            )
    for row, (at, option) in enumerate(owned):
        if lesson.may_refuse and may_be_idle[at] and option.kind in (kinds.VALUE, kinds.ENTITY, kinds.FLAG):
            allowed[row, kinds.REFUSES] = inputs.possible[row, kinds.REFUSES]
    markers = np.array([marked.get(marker, UNKNOWN) for marker in MARKERS], np.float32)
    return Example(inputs._replace(options=inputs.options.astype(np.float16)), allowed, may_be_idle, relations, markers)


def same_value(first: str, second: str) -> bool:
    """A corpus does not say from which side a time is meant."""
    return split_bound(first)[1].casefold() == split_bound(second)[1].casefold()


def _fits(label: Label, said: tuple[str, ...], token: Token, option: Option) -> bool:
    if (option.kind == kinds.REFERENCE) != label.is_reference or (
        option.readings and label.role not in (None, option.role or label.role)
    ):
        return False
    if said:
        own, words = f" {' '.join(token.words)} ", f" {' '.join(said)} "
        return own in words or words in own
    if label.value is None:
        return label.is_reference or not option.readings
    if option.kind == kinds.STRANGER:
        return str(option.value).casefold() in label.value.casefold().split() or same_value(
            str(option.value), label.value
        )
    return any(same_value(pairs[0][1], label.value) for pairs in option.readings)


def _surest(places: list[int], tokens: list[Token]) -> list[int]:
    """Of several tokens that could each give a corpus's label, none is known to, unless they are one strange value."""
    return places if len(places) == 1 or all("strange" in tokens[at].shapes for at in places) else []
