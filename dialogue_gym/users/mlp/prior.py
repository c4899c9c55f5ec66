"""The prior: a fixed number of invented turns, for system acts that a corpus may rarely show.

Each is the start of a real dialogue, an invented system act, and the plain cooperative reply. They count like the
pseudo-counts of a Dirichlet prior: where the corpus has many such turns of its own, it outweighs them.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Goal, Transcript, Turn
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.coded.database import OPTION
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.tasks import state
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.mlp.user import MLPUser
from dialogue_gym.users.mlp.weights import MLP_FITS, load_weights
from dialogue_gym.users.replay import replay

Exchange = tuple[list[Item], list[Item]]  # the system's items and the user's


def with_hindsight(domain: Domain, transcript: Transcript) -> Transcript:
    """With a first goal that also has the first value that the caller gave to each slot that it leaves out."""
    goal = transcript.first_goal or transcript.goal or Goal()
    given = {name.casefold() for name in goal.constraints}
    first = dict(reversed(list(_informed(transcript.turns))))
    later = {name: first[key] for name in domain.slot_names if (key := name.casefold()) in first and key not in given}
    return replace(transcript, first_goal=replace(goal, constraints=goal.constraints | later))


def invent_turns(
    domain: Domain, transcripts: list[Transcript], each: int, seed: int
) -> tuple[Array[Mind], Array[CodedReply], Ints]:
    """Up to `each` turns of every kind: their minds, their replies, and the index of the dialogue that each follows."""
    return _invented(_KINDS, domain, transcripts, each, seed)


def borrow_turns(
    domain: Domain, transcripts: list[Transcript], each: int, seed: int
) -> tuple[Array[Mind], Array[CodedReply], Ints]:
    """The same for a domain of a set, whose prior is the shipped fit to DSTC2: the replies are drawn from that.

    DSTC2 has no bookings, so a proposal of the very booking that the user wants gets a plain yes.
    """
    minds, replies, sources = _invented(_BORROWED_KINDS, domain, transcripts, each, seed)
    lender = MLPUser(load_weights(MLP_FITS / "dstc2.json"), domain)
    proposed = np.isin(minds["situation"], _PROPOSED)
    replies[~proposed] = lender.sample_replies(minds, 1, seed)[~proposed, 0]
    kept = ~proposed | (replies["request"] != 0) & (minds["pending"] == 0)
    return minds[kept], replies[kept], sources[kept]


def _invented(
    kinds: "_Kinds", domain: Domain, transcripts: list[Transcript], each: int, seed: int
) -> tuple[Array[Mind], Array[CodedReply], Ints]:
    rng, invented, sources, aims = Random(seed), [], [], []
    for exchange, situations in kinds:
        for _ in range(each):
            source = rng.randrange(len(transcripts))
            whole = with_hindsight(domain, transcripts[source])
            turns = [turn for turn in whole.turns if turn.user is not None]
            start = replace(whole, turns=turns[: rng.randint(1, max(1, len(turns) - 1))])
            if start.turns and (scene := _Scene(domain, start, rng)).valued:
                system, user = exchange(scene)
                invented.append(replace(start, turns=[*start.turns, Turn(Act(system), Act(user))]))
                sources.append(source)
                aims.append(situations)
    minds, replies, done = allocate(state.Mind, len(invented)), allocate(state.CodedReply, len(invented)), 0
    for part in replay(domain, invented):
        ends = np.cumsum([len(transcript.turns) for transcript in part.transcripts]) - 1
        minds[done : done + len(ends)], replies[done : done + len(ends)] = part.minds[ends], part.replies[ends]
        done += len(ends)
    meant = np.array([found in situations for found, situations in zip(minds["situation"], aims, strict=True)], bool)
    kept = meant & (replies["change"] == 0)
    return minds[kept], replies[kept], np.array(sources, int)[kept]


class _Scene:
    """What the caller wants at the end of a dialogue's start, and the exchanges that might follow."""

    def __init__(self, domain: Domain, start: Transcript, rng: Random) -> None:
        self.rng, self.last = rng, start.turns[-1].user or Act()
        self.values = {slot.name: slot.values for slot in domain.slots if slot.constraint}
        self.details, self.booking = domain.booking.details, domain.slots[-1].name
        told = dict(_informed(start.turns))
        held = {name.casefold(): value for name, value in (start.first_goal or Goal()).constraints.items()} | told
        self.wanted = {name: held.get(name.casefold(), DONTCARE_TEXT) for name in self.values}
        self.valued = [name for name, value in self.wanted.items() if value != DONTCARE_TEXT]
        self.told = [name for name in self.valued if name.casefold() in told]

    def question(self) -> Exchange:
        slot = self.rng.choice(list(self.wanted))
        return [Item("request", slot)], self._giving(slot)

    def right_echo(self) -> Exchange:
        slot, (question, answer) = self.rng.choice(self.told or self.valued), self.question()
        return [Item("confreq", slot, self.wanted[slot]), *question], answer

    def wrong_echo(self) -> Exchange:
        (slot, value), (question, answer) = self._mistake(), self.question()
        return [Item("confreq", slot, value), *question], self._giving(slot) + answer * (self.rng.random() < 0.5)

    def wrong_offer(self, name: str = "another") -> Exchange:
        slot, value = self._mistake()
        shown = {NAME_SLOT: name} | {told: self.wanted[told] for told in self.told} | {slot: value}
        more = [Item("reqmore")] * (name != NONE_TEXT and self.rng.random() < 0.5)
        return [Item("inform", *pair) for pair in shown.items()] + more, self._giving(slot)

    def wrong_refusal(self) -> Exchange:
        return self.wrong_offer(NONE_TEXT)

    def right_check(self) -> Exchange:
        slot = self.rng.choice(self.told or self.valued)
        return [Item("confirm", slot, self.wanted[slot])], [Item("affirm")]

    def wrong_check(self) -> Exchange:
        slot, value = self._mistake()
        return [Item("confirm", slot, value)], [Item("negate"), *self._giving(slot)]

    def proposal(self) -> Exchange:
        terms = [Item("inform", slot, self.wanted[slot]) for slot in self.details if slot in self.valued]
        return [Item("inform", NAME_SLOT, "another"), *terms, Item("inform", self.booking, STAGES[OPTION])], [
            Item("ack")
        ]

    def repeat(self) -> Exchange:
        return [Item("repeat")], list(self.last)

    def prompt(self) -> Exchange:
        untold = [name for name in self.valued if name not in self.told]
        return [Item("reqmore")], self._giving(self.rng.choice(untold or self.told))

    def _mistake(self) -> tuple[str, str]:
        slot = self.rng.choice(self.valued)
        return slot, self.rng.choice(self.values[slot] or (DONTCARE_TEXT,))

    def _giving(self, slot: str) -> list[Item]:
        return [Item("inform", slot, self.wanted[slot])]


# Each kind of exchange, and the situations that it is meant to bring about. One that does not is dropped.
_ASKED = (state.ASKED, state.ASKED_AGAIN, state.ASKED_OTHER)
_Kinds = tuple[tuple[Callable[[_Scene], Exchange], tuple[int, ...]], ...]
_KINDS: _Kinds = (
    (_Scene.question, _ASKED),
    (_Scene.right_echo, _ASKED),
    (_Scene.wrong_echo, (state.MISHEARD,)),
    (_Scene.wrong_offer, (state.WRONG_OFFER,)),
    (_Scene.wrong_refusal, (state.MISHEARD,)),
    (_Scene.repeat, (state.REPEATING,)),
    (_Scene.prompt, (state.PROMPTED,)),
)
_PROPOSED = (state.EARLY_OFFER, state.OFFERED, state.ANSWERED)
_BORROWED_KINDS: _Kinds = (
    *[(_Scene.proposal, _PROPOSED)] * 3,  # most come before the user has told all, and are dropped
    (_Scene.right_check, (state.CHECKED_RIGHT,)),
    (_Scene.wrong_check, (state.CHECKED_WRONG,)),
    *(kind for kind in _KINDS if kind[1] in ((state.MISHEARD,), (state.REPEATING,))),
)


def _informed(turns: list[Turn]) -> Iterator[tuple[str, str]]:
    for turn in turns:
        for item in turn.user or ():
            if item.slot and item.value and item.equal and item.type != "confirm":
                yield item.slot.casefold(), item.value
