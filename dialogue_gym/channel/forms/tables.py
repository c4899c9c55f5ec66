"""An error model and a domain as look-up tables, so that each draw takes one step."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, MAX_USER_ITEMS, TYPE_COUNT, TYPE_NAMES, UserAct
from dialogue_gym.channel.model import NULL, OTHER, AttributeModel, Confusions, Lists, NBestModel, WrongLists
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import (
    Array,
    Float32,
    Floats,
    Grid,
    Int8,
    Int16,
    Int32,
    R,
    Record,
    allocate,
    as_records,
)
from dialogue_gym.compiled.rng import Rng
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.domain import MAX_SLOTS, Domain

DELETE, VALUE, SLOT, BECOME, INSERT = range(5)
RIGHT, INCOMPLETE, MISHEARD = range(3)  # what the top hypothesis is
NULL_ROW = TYPE_COUNT
NOWHERE = MAX_HYPOTHESES  # the rank of a truth that is absent
LOTS = 1024  # a choice is a row of this many equally likely lots
RIVAL_LOTS = 30
STEPS = 32  # between the quantiles of a score
WHOLE = 2**30  # scores are whole multiples of 1 / WHOLE, so that their sum is exact

Row = TypeVar("Row")
_EDITS = {"delete": DELETE, "value": VALUE, "slot": SLOT, "become": BECOME, "insert": INSERT}


class _CodedEdit(Record):
    action: Int8
    type: Int8


class ValueOdds(Record):  # one value of a constraint slot, in the speech form
    odds: Float32
    rivals: Annotated[Array[Int16], RIVAL_LOTS]


class Shape(Record):
    length: Int8
    truth_rank: Int8


class SlotList(Record):
    mask: int
    count: int
    members: Annotated[Array[Int8], MAX_SLOTS]


class EditTable(Record):
    more: float
    dontcare: float
    alike: float
    edits: Annotated[Array[_CodedEdit], (TYPE_COUNT + 1) * LOTS]


class ErrorTables(Record):
    constraints: SlotList
    requestable: SlotList
    value_count: Annotated[Array[Int32], MAX_SLOTS]
    # The row of a slot's first value in the speech form's table of values
    first_value: Annotated[Array[Int32], MAX_SLOTS]
    errors: EditTable
    # The n-best form
    alternatives: EditTable
    shapes: Annotated[Array[Shape], 3 * LOTS]  # by outcome
    # By outcome, the truth's absence, and length - 1
    top_score: Annotated[Grid[Grid[float]], 3, 2, MAX_HYPOTHESES, STEPS + 1]
    # By being the truth, and the hypotheses to follow
    share: Annotated[Array[Grid[float]], 2, MAX_HYPOTHESES, STEPS + 1]
    # The per-attribute form
    confidence: Annotated[Grid[float], 2, STEPS + 1]  # by being right
    # Scratch space for one turn
    rng: Rng
    truth: UserAct
    asked: int  # the set of slots that the system asked about, in the speech form
    item_score: Annotated[Array[int], MAX_USER_ITEMS]
    item_step: Annotated[Array[int], MAX_USER_ITEMS]


# In the per-attribute form an error puts one item in the place of another.
_SUBSTITUTIONS = Confusions(
    edits={
        **{name: {"value": 1} for name in ("inform", "confirm", "deny")},
        "request": {"slot": 1},
        "affirm": {"become negate": 1},
        "negate": {"become affirm": 1},
        OTHER: {"become affirm": 1, "become negate": 1, "become request": 1},
        NULL: {"insert inform": 1},
    }
)


def build_tables(model: NBestModel | AttributeModel, domain: Domain) -> Array[ErrorTables]:
    """The model's tables for this domain, as an array of one record."""
    array = allocate(ErrorTables, 1)
    tables = array[0]
    ontology = encode_domain(domain).ontology
    tables["value_count"], tables["first_value"] = ontology["wish_count"], ontology["first_row"]
    for role in ("constraints", "requestable"):
        members = members_of(ontology[role])
        tables[role]["mask"], tables[role]["count"] = ontology[role], len(members)
        tables[role]["members"][: len(members)] = members
    if isinstance(model, NBestModel):
        _fill_lists(tables, model)
        return array
    _fill_confusions(tables["errors"], _SUBSTITUTIONS)
    tables["confidence"] = [_resampled(model.wrong_confidence), _resampled(model.right_confidence)]
    return array


def _fill_lists(tables: ErrorTables, model: NBestModel) -> None:
    _fill_confusions(tables["errors"], model.errors)
    _fill_confusions(tables["alternatives"], model.alternatives)
    shapes = tables["shapes"].reshape(3, LOTS)
    shapes[RIGHT] = _lots({(length, 0): chance for length, chance in _lengths(model.right)}, Shape)
    tables["top_score"][RIGHT] = _score_rows(model.right.top_score)
    for outcome, wrong in ((INCOMPLETE, model.incomplete), (MISHEARD, model.misheard)):
        shapes[outcome] = wrong_shapes(wrong, model.truth_rank, wrong.listed_share)
        tables["top_score"][outcome] = [_score_rows(wrong.listed.top_score), _score_rows(wrong.absent.top_score)]
    tables["share"] = [_score_rows(model.other_share), _score_rows(model.truth_share)]


def wrong_shapes(wrong: WrongLists, truth_rank: list[list[float]], listed_share: float) -> Array[Shape]:
    """Lots of shapes for a wrong top hypothesis, of which this share has the truth further down."""
    shapes = {(length, NOWHERE): (1 - listed_share) * chance for length, chance in _lengths(wrong.absent)}
    for length, chance in _lengths(wrong.listed):
        ranks = _row(truth_rank, length - 2)[: length - 1]
        for rank, weight in enumerate(ranks, 1):
            shapes[length, rank] = listed_share * chance * weight / sum(ranks)
    return _lots(shapes, Shape)


def _fill_confusions(table: EditTable, confusions: Confusions) -> None:
    table["more"], table["dontcare"] = confusions.more, confusions.dontcare
    rows = []
    for row in (*TYPE_NAMES, NULL):
        named = confusions.edits.get(row, confusions.edits[OTHER])
        weights = {_coded_edit(name): weight for name, weight in named.items()}
        rows.append(
            _lots({edit: weight for edit, weight in weights.items() if row != NULL or edit[0] == INSERT}, _CodedEdit)
        )
    table["edits"] = np.concatenate(rows)


def _coded_edit(name: str) -> tuple[int, int]:
    action, _, kind = name.partition(" ")
    return _EDITS[action], TYPE_NAMES.index(kind) if kind else 0


def _lengths(lists: Lists) -> list[tuple[int, float]]:
    return [(length, weight / sum(lists.lengths)) for length, weight in enumerate(lists.lengths, 1) if weight]


def _lots(weights: dict[tuple[int, int], float], kind: type[R]) -> Array[R]:
    choices = sorted(weights)  # so that the order within a file changes no draw
    bounds = np.cumsum([weights[choice] for choice in choices])
    drawn = np.searchsorted(bounds / bounds[-1], (np.arange(LOTS) + 0.5) / LOTS)
    return as_records(np.array(choices, kind)[drawn], kind)


def _row(rows: Sequence[Row], index: int) -> Row:
    return rows[min(index, len(rows) - 1)]


def _score_rows(rows: list[list[float]]) -> list[Floats]:
    return [_resampled(_row(rows, index)) for index in range(MAX_HYPOTHESES)]


def _resampled(quantiles: list[float]) -> Floats:
    return np.interp(np.linspace(0, 1, STEPS + 1), np.linspace(0, 1, len(quantiles)), quantiles)
