"""The next turn where there are several domains. The simulator has to find the domain too.

It replies in the domain that it has in mind. Where that reply is a goodbye, it moves on as it does in an environment.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import YES_LABELLED, Transcript
from dialogue_gym.compiled.bits import bit, mask_of, members_of
from dialogue_gym.compiled.records import Array, Bools, Grid, Ints, allocate, as_records
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, split_slot
from dialogue_gym.evaluation.realism.items import (
    DIALOGUES_AT_ONCE,
    FIELDS,
    Columns,
    ItemSet,
    RealTurns,
    system_items,
    user_items,
)
from dialogue_gym.evaluation.realism.predictions import Predictions, summarised
from dialogue_gym.tasks.inference.several import SetInference
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.legs import Call, Place, split_call
from dialogue_gym.users.replay import replay
from dialogue_gym.users.simulator import Simulator

_NOWHERE = -1
_YES_OR_NO = mask_of([coded.ACK, coded.AFFIRM, coded.NEGATE, coded.REQALTS])


@dataclass(frozen=True)
class RealCalls(RealTurns):
    """`minds` has the turns of all legs, domain by domain. The three places of `Crossroads` index it, by real turn."""

    minds: Array[Mind]
    lanes: Ints  # the domain of each mind
    heard: Ints
    onward: Ints
    back: Ints
    has_yes: Bools


class SetColumns(Columns):
    """Each slot is written under its domain."""

    def __init__(self, domains: DomainSet) -> None:
        self.inference = SetInference(domains)
        self._lay_out([[qualified(name, slot) for slot in one.slot_names] for name, one in domains.domains.items()])

    def real_turns(self, transcripts: Iterable[Transcript], attention: str = "fitted") -> Iterator[RealTurns]:
        """Replay each domain's legs, for some calls at a time."""
        remaining = (transcript for transcript in transcripts if transcript.user_turns)
        while part := list(islice(remaining, DIALOGUES_AT_ONCE)):
            calls = [split_call(self.inference, transcript) for transcript in part]
            minds, lanes, starts = self._replayed(calls, attention)

            def row(number: int, place: Place | None, starts: dict[tuple[int, str], int] = starts) -> int:
                return _NOWHERE if place is None else starts[number, place[0]] + place[1]

            places = [
                [row(number, place) for place in (heard, (onward, 0) if onward else None, back)]
                for number, call in enumerate(calls)
                for heard, onward, back in call.crossroads
            ]
            heard_at, onward_at, back_at = np.array(places).T
            lengths = [transcript.user_turns for transcript in part]
            turns = [(turn.system, turn.user) for each in part for turn in each.turns if turn.user is not None]
            yield RealCalls(
                np.concatenate([np.arange(length) == 0 for length in lengths]),
                [system_items(system.items) for system, _ in turns],
                [self._items_of(user) for _, user in turns],
                minds,
                lanes,
                heard_at,
                onward_at,
                back_at,
                np.repeat([transcript.notes.get(YES_LABELLED) is not False for transcript in part], lengths),
            )

    def _replayed(self, calls: list[Call], attention: str) -> tuple[Array[Mind], Ints, dict[tuple[int, str], int]]:
        """The minds, their domains, and by call and domain where a leg begins among them."""
        minds, lanes, starts = [allocate(Mind, 0)], list[int](), {}
        for lane, (name, domain) in enumerate(self.inference.domain.domains.items()):
            legs = {number: call.legs[name] for number, call in enumerate(calls) if name in call.legs}
            minds += [part.minds for part in replay(domain, legs.values(), attention=attention)]
            for number, leg in legs.items():
                starts[number, name] = len(lanes)
                lanes += [lane] * len(leg.turns)
        return as_records(np.concatenate(minds), Mind), np.array(lanes, int), starts

    def _items_of(self, act: Act) -> ItemSet:
        """Naming a domain is no item of its own, as each slot says which it is under."""
        return frozenset(self._as_wish(*item) for item in user_items(act.items) if item[1] != DOMAIN_SLOT)

    def _as_wish(self, kind: str, slot: str) -> tuple[str, str]:
        domain, own = split_slot(slot)
        by_name = kind, qualified(domain, NAMED_SLOT)
        return by_name if (kind, own) == ("inform", NAME_SLOT) and by_name in self.number else (kind, slot)


def columns_for(domain: Domain | DomainSet) -> Columns:
    """The columns of either."""
    return SetColumns(domain) if isinstance(domain, DomainSet) else Columns(domain)


def predict_calls(
    simulators: list[Simulator], columns: SetColumns, turns: RealCalls, samples: int, seed: int
) -> Predictions:
    """With a simulator for each domain. The chance of a real turn is the share of samples that match it."""
    rng, minds = np.random.default_rng(seed), turns.minds
    drawn = allocate(CodedReply, len(minds) + 1, samples)  # the last row stays empty, for _NOWHERE
    for lane in np.unique(turns.lanes):
        rows = np.flatnonzero(turns.lanes == lane)
        own = as_records(minds[rows], Mind)
        drawn[rows] = _as_voiced(own, simulators[lane].sample(own, samples, int(rng.integers(2**31))))
    leaves = (drawn["types"][turns.heard] & bit(coded.BYE) != 0) | (turns.heard == _NOWHERE)[:, None]
    questions = _further_questions(minds, turns.back, samples, rng)
    returns = leaves & (questions != 0) & (rng.random(leaves.shape) < columns.inference.domain.goals.returns)
    opens = leaves & (turns.onward != _NOWHERE)[:, None]
    rows = np.select([returns, opens], [turns.back[:, None], turns.onward[:, None]], turns.heard[:, None])
    masks = np.stack([drawn[field][rows, np.arange(samples)] for field in FIELDS])
    masks[:, returns] = 0
    masks[FIELDS.index("request"), returns] = questions[returns]
    masks[0, opens & (turns.heard != _NOWHERE)[:, None]] = 0
    masks[0, ~turns.has_yes] &= ~_YES_OR_NO
    return summarised(columns, turns, masks, np.append(turns.lanes, 0)[rows])


def _as_voiced(minds: Array[Mind], replies: Grid[CodedReply]) -> Grid[CodedReply]:
    """As the task says them: asking to book is a yes, and whoever stays after a refusal names another detail."""
    booking, moved = minds["booking"][:, None], (minds["unmatched"] & minds["scope"]["details"])[:, None]
    replies["types"] |= np.where(replies["request"] & booking, bit(coded.ACK), 0)
    replies["request"] &= ~booking
    replies["inform"] |= np.where(replies["types"] & bit(coded.BYE), 0, moved)
    return replies


def _further_questions(minds: Array[Mind], back: Ints, samples: int, rng: np.random.Generator) -> Ints:
    """By turn and sample, the slot that a user would come back to ask about, as a set. See `ask_one_more`."""
    questions = np.zeros((len(back), samples), np.int64)
    for turn in np.flatnonzero(back != _NOWHERE):
        mind = minds[back[turn]]
        known = mind["goal"]["requests"] | mind["answered"] | mind["goal"]["wanted"]["slots"]
        if (left := mind["scope"]["requests"] & ~known) and mind["fits"] and not mind["declined"]:
            questions[turn] = np.left_shift(1, rng.choice(members_of(left), samples))
    return questions
