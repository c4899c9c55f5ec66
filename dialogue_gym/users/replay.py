"""Replaying a corpus: the user's state of mind before each of its turns, and what it then said."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from dialogue_gym.acts.coded import ACK, INFORM, NO_SLOT, NO_VALUE, REQUEST, AnyAct, CodedItem, SystemAct, UserAct, add
from dialogue_gym.acts.digest import Digest, digest
from dialogue_gym.acts.kinds import Flag
from dialogue_gym.acts.transcript import YES_LABELLED, Transcript
from dialogue_gym.compiled.bits import has, lowest
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Ints, Record, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar, first_day
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.coded.database import FINAL, Database, encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import unknown
from dialogue_gym.tasks.goals.given import GivenGoal, adopt_goal, encode_goal
from dialogue_gym.tasks.hearing import clear, hear
from dialogue_gym.tasks.inference.goals import GoalInference
from dialogue_gym.tasks.speaking import said
from dialogue_gym.tasks.state import CodedReply, Mind, Rules
from dialogue_gym.tasks.task import encode_rules


class _GivenDialogue(Record):
    goal: GivenGoal
    turns: int
    lacks_yes: Flag  # it is in a domain with bookings, and its labels have none


ATTENTIONS = ("fitted", "perfect")


class _Scratch(Record):
    mind: Mind
    calendar: CodedCalendar
    system: SystemAct
    user: UserAct
    coming: Digest


@dataclass(frozen=True)
class Replayed:
    """The user turns of some whole dialogues, in order. `minds["turn"]` is 0 where a dialogue begins.

    `minds[i]` has heard system turn i but not the reply to it, which is `replies[i]`.
    """

    minds: Array[Mind]
    replies: Array[CodedReply]
    transcripts: list[Transcript]


def replay(
    domain: Domain, transcripts: Iterable[Transcript], at_once: int = 1000, *, attention: str = "fitted"
) -> Iterator[Replayed]:
    """Any act is taken as said, with no turn limit or ending. Memory is bounded by working in parts.

    With `attention="perfect"` the user judges offers by the database, if there is one, and never leaves early.
    """
    if attention not in ATTENTIONS:
        raise unknown("attention", attention, ATTENTIONS)
    db, codec, fitted = encode_domain(domain), Codec(domain, strict=False), attention == "fitted"
    rules = encode_rules(domain, attention_fitted=fitted, patience_fitted=fitted)
    rules["has_database"] = len(domain.cells) > 0  # a schedule's goal then moves only when the user says so
    inference, remaining = GoalInference(domain), iter(transcripts)
    while part := list(islice(remaining, at_once)):
        goals = allocate(_GivenDialogue, len(part))
        acts: list[Items] = []
        for given, transcript in zip(goals, part, strict=True):
            encode_goal(codec, inference.first_goal(transcript), given["goal"])
            start = first_day(transcript)
            turns = [(turn.system, turn.user) for turn in transcript.turns if turn.user is not None]
            given["turns"] = len(turns)
            given["lacks_yes"] = domain.traits.has_details and transcript.notes.get(YES_LABELLED) is False
            for system, user in turns:
                acts += codec.encode(system, False, start), codec.encode(user, True, start)
        items = allocate(CodedItem, 1 + sum(map(len, acts)))
        items[:-1] = np.array([item for act in acts for item in act], CodedItem)
        bounds = np.cumsum([0, *map(len, acts)])
        minds, replies = allocate(Mind, len(acts) // 2), allocate(CodedReply, len(acts) // 2)
        _replay(db, rules, allocate(_Scratch, 1), goals, items, bounds, minds, replies)
        yield Replayed(minds, replies, part)


@stage
def _replay(
    db: Database,
    rules: Rules,
    scratch: Array[_Scratch],
    goals: Array[_GivenDialogue],
    items: Array[CodedItem],
    bounds: Ints,
    minds: Array[Mind],
    replies: Array[CodedReply],
) -> None:
    """Hear each system act, keep the mind as it then is, and take the recorded reply as said."""
    mind, calendar, system, user = scratch[0].mind, scratch[0].calendar, scratch[0].system, scratch[0].user
    turn = 0
    for dialogue in range(len(goals)):
        clear(db, mind)
        adopt_goal(goals[dialogue].goal, mind.goal)
        mind.pending = mind.goal.constraints
        for _ in range(goals[dialogue].turns):
            _load(items[bounds[2 * turn] : bounds[2 * turn + 1]], system)
            _load(items[bounds[2 * turn + 1] : bounds[2 * turn + 2]], user)
            if goals[dialogue].lacks_yes:
                _take_as_agreed(db, system, scratch[0].coming, mind)
            hear(db, rules, calendar, mind, system)
            minds[turn] = mind
            if goals[dialogue].lacks_yes:
                _supply_yes(db, mind, user)
            said(db, calendar, mind, user)
            replies[turn] = mind.last
            turn += 1


@kernel
def _take_as_agreed(db: Database, act: SystemAct, coming: Digest, mind: Mind) -> None:
    """Before the user hears of a booking: it has said yes to that entity."""
    digest(act, False, coming)
    booking = coming.shown & db.ontology.booking
    if booking and coming.value[lowest(booking)] == FINAL:
        if coming.name >= 0 and coming.name != mind.entity:
            mind.entity, mind.assured, mind.contradicted, mind.answered = coming.name, 0, 0, 0
        mind.accepted, mind.declined = True, False


@kernel
def _supply_yes(db: Database, mind: Mind, act: UserAct) -> None:
    """A user who wants to book an offer that fits says yes by a detail, by asking for the reference, or by no label."""
    agrees = act.count == 0
    for index in range(act.count):
        item = act.items[index]
        if item.slot != NO_SLOT:
            agrees |= item.type == INFORM and has(db.ontology.details, item.slot)
            agrees |= item.type == REQUEST and has(db.ontology.booking, item.slot + 1)
    if agrees and mind.may.request & mind.booking & ~mind.answered:
        add(act, ACK, NO_SLOT, NO_VALUE)


@kernel
def _load(items: Array[CodedItem], act: AnyAct) -> None:
    act.count = 0
    for index in range(len(items)):
        add(act, items[index].type, items[index].slot, items[index].value)
