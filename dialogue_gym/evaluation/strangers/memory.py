"""What a stranger knows: its own wishes, and what has been said. It never sees the database."""

from collections.abc import Iterable

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import Domain

MOST_UNASKED_FACTS = 2  # of more in one turn, it does not catch any as an answer


class Memory:
    """A wish that changes here reaches the task's goal only when the stranger says it."""

    def __init__(self, domain: Domain) -> None:
        self._scales = {slot.name: scale for slot in domain.slots if (scale := scale_of(slot))}
        self.wishes: dict[str, str] = {}
        self.requests: tuple[str, ...] = ()
        self.told: dict[str, str] = {}
        self.asked: set[str] = set()
        self.checking: dict[str, str] = {}  # the values that its last turn asked about
        self.forget_offer()

    def forget_offer(self) -> None:
        self.offer: str | None = None
        self.facts: dict[str, str] = {}
        self.answered: set[str] = set()
        self.told_before_offer = dict(self.told)

    def take_goal(self, goal: Goal) -> None:
        """The requests are read anew in each turn, as any question that it asks joins them."""
        self.wishes, self.requests = goal.constraints | self.wishes, goal.requests

    def wish(self, slot: str) -> str:
        return self.wishes.get(slot, DONTCARE_TEXT)

    def hear(self, act: Act) -> None:
        stated = values_in(act, "inform")
        name = stated.pop("name", self.offer)
        if name in (None, NONE_TEXT):
            return
        if name != self.offer:
            self.forget_offer()
            self.offer = name
        elif "affirm" in act.types:
            self.facts |= self.checking
        # Of several values for one slot, the one that it wants counts.
        self.facts |= stated | {slot: self.wish(slot) for slot in stated if self._meets(slot, stated[slot], act)}
        unasked = stated.keys() - self.asked - self.told.keys()
        self.answered |= stated.keys() - unasked if len(unasked) > MOST_UNASKED_FACTS else stated.keys()

    def _meets(self, slot: str, value: str, act: Act) -> bool:
        scale = self._scales.get(slot)
        return self.stating(slot) in act.items or bool(scale and scale.implies(value, self.wish(slot)))

    def say(self, act: Act) -> None:
        self.told |= values_in(act, "inform")
        self.checking = values_in(act, "confirm")
        self.asked |= {item.slot for item in act if item.type == "request" and item.slot}

    def stating(self, slot: str) -> Item:
        return Item("inform", slot, self.wish(slot))

    @property
    def cares_about(self) -> list[str]:
        return [slot for slot, value in self.wishes.items() if value != DONTCARE_TEXT]

    @property
    def unsaid(self) -> list[str]:
        return [slot for slot, value in self.wishes.items() if self.told.get(slot) != value]

    @property
    def unmet(self) -> list[str]:
        """The wishes that the offer is known to go against."""
        return [slot for slot in self.cares_about if self.facts.get(slot, self.wish(slot)) != self.wish(slot)]

    @property
    def unshown(self) -> list[str]:
        """The wishes of which it has not been told whether the offer meets them."""
        return [slot for slot in self.cares_about if slot not in self.facts]

    @property
    def unanswered(self) -> list[str]:
        return [slot for slot in self.requests if slot not in self.answered]


def values_in(act: Iterable[Item], *types: str) -> dict[str, str]:
    return {item.slot: item.value for item in act if item.type in types and item.slot and item.value and item.equal}
