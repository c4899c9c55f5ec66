"""The common sense that all strangers have. Each overrides the methods in which its manner differs."""

from collections.abc import Iterable, Sequence

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.strangers.memory import Memory, values_in

Reply = list[Item]
HELLO, YES, NO, OKAY, THANKS, ANOTHER, PARDON, BYE = map(
    Item, ("hello", "affirm", "negate", "ack", "thankyou", "reqalts", "repeat", "bye")
)
MOST_ITEMS = 12  # in one breath


class Stranger:
    """A plain caller: it says one thing at a time, and hangs up when it has been annoyed `patience` times."""

    patience = 3

    def start(self, domain: Domain, rng: np.random.Generator) -> None:
        if domain.traits.books:
            raise InputError(f"the strangers can search and query, but {domain.name} is a {domain.task} task")
        self.rng, self.memory = rng, Memory(domain)
        self.slots = {slot.name: slot for slot in domain.slots}
        self.rings_to_ask = domain.traits.objectives_first
        self.heard, self.said = Act(), Act()
        self.turns = self.annoyances = self.times_refused = 0
        self.refused: str | None = None
        self.changed: set[str] = set()

    def respond(self, system_act: Act, goal: Goal) -> Act:
        self.memory.take_goal(goal)
        self.memory.hear(system_act)
        self.annoyances += self.is_annoying(system_act)
        self.heard = system_act
        reply = [BYE] if self.annoyances >= self.patience else self.react() if self.turns else self.open()
        self.said = Act(reply[:MOST_ITEMS])
        self.memory.say(self.said)
        self.turns += 1
        return self.said

    def react(self) -> Reply:
        """Put right what is wrong, then answer what was asked, and only then go on."""
        memory, heard = self.memory, self.heard
        if "repeat" in heard.types and self._worth_saying_again():
            return list(self.said)
        if faults := self._faults():
            return self.correct(faults)
        if self._nothing_matches() and not self._no_other():
            loose = [slot for slot in values_in(heard, "inform") if self.can_give_up(slot)]
            memory.forget_offer()
            return self.give_way(loose) if loose else self.tell(memory.cares_about)
        asked = [item.slot for item in heard if item.type == "select" or _asks_openly(item)]
        if wanted := [slot for slot in asked if slot and self.slots[slot].constraint]:
            return self.answer(wanted[0])
        if checked := [item for item in heard if item.type == "confirm"]:
            if all(item.value or item.slot in memory.unanswered for item in checked):
                memory.told |= {s: v for s, v in values_in(checked, "confirm").items() if s not in self.changed}
                return self.agree()
            return [NO, *self.go_on()]
        return self.go_on()

    def go_on(self) -> Reply:
        memory = self.memory
        if memory.offer is None or memory.unmet:
            return self.volunteer(memory.unmet or memory.unsaid or memory.cares_about)
        if memory.offer == self.refused and self.times_refused < 2 and not self._no_other():
            return self.refuse()
        self.times_refused += 2 * (memory.offer == self.refused)  # it makes do with this one
        return self.consider()

    # The manner

    def is_annoying(self, act: Act) -> bool:
        """Silence, or the same turn again when it did not ask for that."""
        reassures = any(item._replace(type="inform") in act.items for item in self.said if item.type == "confirm")
        asked_for_it = reassures or PARDON in self.said.items or not self.said.items
        return not act.items or (act == self.heard and not asked_for_it)

    def open(self) -> Reply:
        return self.volunteer(self.memory.unsaid)

    def volunteer(self, slots: list[str]) -> Reply:
        """Nothing suitable is on offer, and the system has asked for nothing in particular."""
        memory = self.memory
        if self.heard.types == ("reqmore",) and not (memory.unsaid or memory.offer or NO in self.said.items):
            return [NO, *self.reason_for_calling()]
        return self.tell(slots[:1] if memory.unsaid else slots) + self.reason_for_calling()

    def answer(self, slot: str) -> Reply:
        return self.tell([slot])

    def agree(self) -> Reply:
        return [YES]

    def correct(self, faults: dict[str, str]) -> Reply:
        """`faults` has the values that the system got wrong."""
        return self.tell(faults)

    def give_way(self, slots: list[str]) -> Reply:
        """Nothing matches, so one of these wishes has to go."""
        return self.change(self.pick(slots))

    def consider(self) -> Reply:
        """Nothing is known against the offer."""
        return self.tell(self.memory.unshown[:1]) or self.ask(self.memory.unanswered[:1]) or self.leave(THANKS)

    # Things to say

    def tell(self, slots: Iterable[str]) -> Reply:
        return [self.memory.stating(slot) for slot in slots]

    def ask(self, slots: Iterable[str]) -> Reply:
        return [Item("request", slot) for slot in slots]

    def check(self, slot: str) -> Reply:
        return [Item("confirm", slot, self.memory.wish(slot))]

    def deny(self, slot: str, wrong: str) -> Reply:
        rejected = [] if wrong in (DONTCARE_TEXT, MISSING_TEXT) else [Item("deny", slot, wrong, False)]
        return rejected + self.tell([slot])

    def reason_for_calling(self) -> Reply:
        """In a query, its first question, until it has asked one."""
        return self.ask(self.memory.requests[:1]) if self.rings_to_ask and not self.memory.asked else []

    def refuse(self) -> Reply:
        self.times_refused = 1 + self.times_refused * (self.refused == self.memory.offer)
        self.refused = self.memory.offer
        self.memory.answered.clear()
        return [ANOTHER]

    def change(self, slot: str, to_another: bool = False) -> Reply:
        """Give the wish up, or try one other value first. A journey's details are too entangled to swap at random."""
        others = [value for value in wished_values(self.slots[slot]) if value != self.memory.wish(slot)]
        swaps = to_another and others and slot not in self.changed and not self.rings_to_ask
        self.memory.wishes[slot] = self.pick(others) if swaps else DONTCARE_TEXT
        self.changed.add(slot)
        return self.tell([slot])

    def leave(self, *words: Item) -> Reply:
        """Say goodbye content, taking back an earlier no to this offer."""
        return [OKAY] * (self.refused == self.memory.offer) + [*words, BYE]

    # Helpers

    def can_give_up(self, slot: str) -> bool:
        return slot in self.memory.cares_about and not self.slots[slot].required

    def was_offered(self) -> bool:
        """Whether the system's turn was about the offer, and asked nothing."""
        return self.heard.types == ("inform",) and not self._nothing_matches()

    def was_only_polite(self) -> bool:
        return self.said.items in ((OKAY,), (THANKS,))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def pick(self, choices: Sequence[str]) -> str:
        return choices[int(self.rng.integers(len(choices)))]

    def _faults(self) -> dict[str, str]:
        """An offer may have any value where it has no wish, but the system must not take that value for a wish."""
        memory, stated = self.memory, values_in(self.heard, "inform")
        implied = values_in(self.heard, "confreq").items()
        assumed = {s: v for s, v in implied if s in memory.cares_about or v != self.slots[s].default}
        assumed |= values_in(self.heard, "confirm")
        if not self._nothing_matches():
            assumed |= {slot: stated[slot] for slot in memory.unmet if slot in stated}
        elif memory.unmet or not (memory.offer and self._no_other()):
            assumed |= stated
        return {s: value for s, value in assumed.items() if self.slots[s].constraint and value != memory.wish(s)}

    def _nothing_matches(self) -> bool:
        return Item("inform", "name", NONE_TEXT) in self.heard.items

    def _no_other(self) -> bool:
        return any(item.slot == "name" and not item.equal for item in self.heard)

    def _worth_saying_again(self) -> bool:
        return any(item.slot or item.value or item in (YES, ANOTHER) for item in self.said)


def _asks_openly(item: Item) -> bool:
    return item.type in ("request", "confreq") and item.value is None
