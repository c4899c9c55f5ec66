"""A person's dialogue with several domains.

A simulated user takes its domains in order, and a person need not. So the scorer for real calls judges this one.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import UNKNOWN, SystemAct, UserAct
from dialogue_gym.acts.transcript import Goal, NBest, Outcome, Transcript, Turn
from dialogue_gym.channel.channel import Channel
from dialogue_gym.chat import cards
from dialogue_gym.chat.asking import Chat
from dialogue_gym.chat.suggestions import MOST_SUGGESTIONS
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.coded.database import FINAL, OPTION
from dialogue_gym.domains.domain import MAX_PATIENCE, NAME_SLOT
from dialogue_gym.domains.sentences import offer_in
from dialogue_gym.domains.sets.acts import by_domain, under
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, reference_to, split_slot
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.manager.dialogue_manager import DialogueManager
from dialogue_gym.policies.manager.sorting import Sorter
from dialogue_gym.policies.playing import play_batch
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.desk import try_booking
from dialogue_gym.tasks.inference.scorer import ActScorer

_YES, _THANKS, _GOODBYE = map(Act.parse, ("affirm()", "thankyou()", "bye()"))
_UNHINDERED = {"error_rate": 0.0, "error_model": None, "attention": "perfect", "patience": MAX_PATIENCE}


class SetConversation(Chat):
    """A goal's later domains depend on what was settled, so the card comes from a rehearsal with a simulated user."""

    def __init__(
        self,
        policy: Policy,
        options: Options,
        read: Callable[[str], str],
        write: Callable[[str], None],
        decoder: Any = None,
        recorded: bool = True,
    ) -> None:
        domains = options.load_domains()
        assert isinstance(domains, DomainSet)
        books = any(domain.traits.has_details for domain in domains.domains.values())
        desk: dict[str, Any] = {"book": self._book, "cancel": lambda _: None} if books else {}
        super().__init__(DialogueManager(policy, decoder=decoder, **desk, **vars(options)), read, write, recorded)
        self._domains, self._scorer = domains, ActScorer(domains, options.scoring)
        self._sorter, self._codec = Sorter(domains, lambda *_: None), Codec(encode_set(domains)[0], strict=False)
        self._channel = Channel(self._codec.domain, options.load_error_model(), options.error_rate, options.n_best, 1)
        self._rehearsing, plain = load_policy("handcrafted", **vars(options) | _UNHINDERED)
        self._rehearsal = Dialogues(plain, 1, logged=True)

    def run(self, seed: int) -> Transcript:
        manager, card = self._manager, self._draw_card(seed)
        act = manager.start(seed=int(self._rehearsal.seeds.dialogue[0]))
        self._show(["", *self._card(card), "", *cards.HELP])
        while True:
            self._turns.append(Turn(act))
            self._show_act()
            if "bye" in act.types or len(self._turns) > self._domains.max_turns:
                break
            goal = self._goal_now(card)
            meant, nbest, words = self._ask(goal, list(dict.fromkeys(self._suggestions(goal)))[:MOST_SUGGESTIONS])
            nbest = self._misheard(act, meant) or nbest if meant == nbest[0][0] else nbest
            heard = [(self._sorter.as_heard(one, manager.topic), score) for one, score in nbest]
            self._turns[-1] = Turn(act, meant, heard, words=words)
            act = manager.respond(nbest, courteous=True)
            self._write(cards.belief_line(self._of_topic(manager.belief), self._of_topic(manager.doubts)))
        if act == _GOODBYE and "bye" in (self._turns[-2].user or Act()).types:  # as in one domain, this costs no turn
            self._turns.pop()
        transcript = Transcript(self._turns, self._goal_now(card), card, bookings=manager.bookings)
        transcript.outcome = self._outcome(transcript, card)
        self._show(["", cards.verdict_line(transcript.outcome)])
        return transcript

    def _draw_card(self, seed: int) -> Goal:
        play_batch(self._rehearsing, self._rehearsal, seed, 0)
        goal = self._rehearsal.transcript(0).first_goal
        assert goal
        known = [
            name for name in goal.domains if any(split_slot(s)[0] == name for s in (*goal.constraints, *goal.requests))
        ]
        references = {slot: reference_to(source) for slot, source in goal.links.items() if slot in goal.constraints}
        return replace(goal, constraints=goal.constraints | references, domains=tuple(known))

    def _book(self, name: str, details: dict[str, str], domain: str) -> str | None:
        users = self._rehearsal.routed
        assert users
        codec = users.lanes[list(self._domains.domains).index(domain)].codec
        return try_booking(codec, users.calendars, name, {split_slot(slot)[1]: v for slot, v in details.items()})

    def _misheard(self, system_act: Act, meant: Act) -> NBest | None:
        """None without errors, and for an act that the error model cannot express."""
        phase = np.array([START if len(self._turns) == 1 else TALK], np.int8)
        system, user, codec = allocate(SystemAct, 1), allocate(UserAct, 1), self._codec
        if not self._channel.error_rate:
            return None
        spoken = self._sorter.as_heard(meant, self._manager.topic)
        is_known = not any(value == UNKNOWN for _, _, value in codec.encode(spoken, True))
        store(codec.encode(self._sorter.as_heard(system_act, self._manager.topic), False), system[0])
        store(codec.encode(spoken, True) if is_known else (), user[0])
        self._channel.hearer(phase, self._rehearsal.seeds.dialogue, system, user)()
        if not is_known:
            return None
        self._write(cards.heard_line(nbest := codec.decode_nbest(self._channel.nbest[0])))
        return nbest

    def _outcome(self, transcript: Transcript, card: Goal) -> Outcome:
        """The charges are for what was said. Success is judged as if each domain had begun with its whole card."""
        turns = list(transcript.turns)
        spoken = [number for number, turn in enumerate(turns) if turn.user is not None]
        for name in card.domains:
            number = next((number for number in spoken if name in self._named_in(turns[number].user)), spoken[-1])
            said = {item.slot for item in turns[number].user or () if item.value}
            whole = [item for item in _as_act(card) if split_slot(str(item.slot))[0] == name and item.slot not in said]
            turns[number] = replace(turns[number], user=Act([*whole, *(turns[number].user or ())]))
        plain, judged = self._scorer.score(transcript), self._scorer.score(replace(transcript, turns=turns))
        charges = (plain.classic_score or 0) - (plain.score or 0)
        return replace(judged, score=(judged.classic_score or 0) - charges, lapses=plain.lapses)

    def _named_in(self, act: Act | None) -> set[str | None]:
        return {*by_domain(self._domains, act or Act()), *(i.value for i in act or () if i.slot == DOMAIN_SLOT)}

    def _goal_now(self, card: Goal) -> Goal:
        """The card, with what the person has since said that they want."""
        return reduce(self._goal_after, (turn.user for turn in self._turns if turn.user), card)

    def _goal_after(self, goal: Goal, act: Act) -> Goal:
        own = [item for item in act if item.slot not in (None, DOMAIN_SLOT) and split_slot(str(item.slot))[1]]
        wished = {
            str(item.slot): item.value
            for item in own
            if item.value and item.equal and item.type != "confirm" and not self._keeps_link(goal, item)
        }
        constraints = {slot: value for slot, value in (goal.constraints | wished).items() if value != DONTCARE_TEXT}
        further = (name for name in self._domains.domains if name in self._named_in(act) and name not in goal.domains)
        return replace(goal, constraints=constraints, domains=(*goal.domains, *further))

    def _keeps_link(self, goal: Goal, item: Item) -> bool:
        source = goal.links.get(str(item.slot))
        return source is not None and item.value == (goal.constraints.get(source) or self._told().get(source))

    def _told(self) -> dict[str | None, str | None]:
        """What the system has said of the entity that each domain has on offer."""
        told: dict[str | None, str | None] = {}
        for turn in self._turns:
            for name, act in by_domain(self._domains, turn.system).items():
                if name and offer_in(act) not in (None, told.get(qualified(name, NAME_SLOT))):
                    told = {slot: value for slot, value in told.items() if split_slot(str(slot))[0] != name}
            told |= {item.slot: item.value for item in turn.system if item.type == "inform" and item.equal}
        return told

    def _suggestions(self, goal: Goal) -> Iterator[Act]:
        """An answer to the system's question, then what is left of the card, from the domain that is spoken of on."""
        topic, told, asked = self._manager.topic, self._told(), self._turns[-1].system
        said = {item.slot for turn in self._turns for item in turn.user or () if item.value}
        for item in asked if topic in goal.domains else ():
            wish = Item("inform", item.slot, goal.constraints.get(str(item.slot), DONTCARE_TEXT))
            is_right = item.value == wish.value or self._keeps_link(goal, item)
            if item.type == "confirm" and item.value:
                yield _YES if is_right else Act([wish._replace(type="negate")])
            elif item.slot not in (None, DOMAIN_SLOT) and (item.type == "select" or item.value is None):
                yield Act([wish])
        for name in sorted(goal.domains, key=lambda name: name != topic):
            opening = [Item("inform", DOMAIN_SLOT, name)] * (name != topic)
            yield from (Act([*opening, *items]) for items in self._left(goal, name, told, said))
        yield from (_GOODBYE, _THANKS)

    def _left(self, goal: Goal, name: str, told: dict[Any, Any], said: set[Any]) -> Iterator[list[Item]]:
        domain = self._domains.domains[name]
        own = [item for item in _as_act(goal) if split_slot(str(item.slot))[0] == name]
        wishes = [item for item in own if item.value and split_slot(str(item.slot))[1] not in domain.booking.details]
        details = [item for item in own if item.value and item not in wishes]
        offer, stage = (told.get(qualified(name, slot)) for slot in (NAME_SLOT, domain.slot_names[-1]))
        if unsaid := [item for item in wishes if item.slot not in said] or [i for i in details if i.slot not in said]:
            yield unsaid
        elif offer == NONE_TEXT:
            yield from ([item._replace(value=DONTCARE_TEXT)] for item in reversed(wishes))
        elif offer is None:
            yield wishes or details
        elif details and stage != STAGES[FINAL]:
            yield [Item("affirm" if stage == STAGES[OPTION] else "reqalts")] if stage else details
        if requests := [item for item in own if item.value is None and item.slot not in told]:
            yield requests

    def _of_topic(self, by_slot: dict[str, Any]) -> dict[str, Any]:
        prefix = qualified(str(self._manager.topic), "")
        return {slot.removeprefix(prefix): of for slot, of in by_slot.items() if slot.startswith((DOMAIN_SLOT, prefix))}

    def _card(self, goal: Goal) -> Iterable[str]:
        return cards.set_card(goal, self._domains)

    def _changes(self, reading: Act, goal: Goal) -> str:
        return cards.goal_changes(goal, self._goal_after(goal, reading), self._domains)

    def _spelt(self, act: Act) -> Act:
        """The scorer needs each slot under its domain."""
        parts = self._sorter.parts(self._sorter.checked(act), self._visited, True)
        if None in parts and any(item.slot not in (None, DOMAIN_SLOT) for item in act):
            raise InputError(
                f"say which domain it is about, as in {qualified(next(iter(self._domains.domains)), 'SLOT')}"
            )
        named = [item for item in self._sorter.checked(act) if item.slot == DOMAIN_SLOT]
        return Act([*named, *(item for name, part in parts.items() for item in (under(name, part) if name else part))])

    @property
    def _visited(self) -> list[str]:
        return [name for turn in self._turns for name in by_domain(self._domains, turn.system) if name]


def _as_act(goal: Goal) -> Act:
    wishes = (Item("inform", *pair) for pair in goal.constraints.items())
    return Act([*wishes, *(Item("request", slot) for slot in goal.requests)])
