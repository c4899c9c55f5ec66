"""A dialogue about several domains, as one dialogue in each."""

from dataclasses import dataclass, field, replace

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Booking, Goal, Transcript, Turn
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, reference_to, split_slot
from dialogue_gym.tasks.inference.goals import Change, GoalInference, InferredGoal


@dataclass
class Part:
    """All that was said in one domain, with plain slots. `numbers` has each turn's place in the whole dialogue."""

    transcript: Transcript
    numbers: list[int] = field(default_factory=lambda: [0])
    opening: int | None = None  # the turn in whose reply the user first spoke of it

    @property
    def is_wanted(self) -> bool:
        return self.opening is not None


class SetInference:
    """As `GoalInference`, with slots such as `hotel-area`."""

    def __init__(self, domains: DomainSet) -> None:
        self.domain = domains
        self.members = {name: GoalInference(domain) for name, domain in domains.domains.items()}
        self._folded = {name.casefold(): name for name in self.members}
        self._references = {
            reference_to(qualified(name, slot)): (name, slot)
            for name, domain in domains.domains.items()
            for slot in domain.slot_names
        }

    def parts(self, transcript: Transcript) -> dict[str, Part]:
        """In the order in which they came up. An act without a slot belongs to the domain that was last spoken of."""
        parts: dict[str, Part] = {}
        current: str | None = None
        for number, turn in enumerate(transcript.turns):
            system, markers = self.sorted(turn.system, parts)
            if not system and current and len(markers) == len(turn.system.items):
                system[current] = []
            for name, items in system.items() if number else ():
                part = parts.setdefault(name, self._opened(transcript, name))
                part.transcript.turns.append(Turn(Act([*items, *markers]), None if turn.user is None else Act()))
                part.numbers.append(number)
            user, markers = self.sorted(turn.user or Act(), parts)
            current = next(reversed(user), current)
            for name in user:
                part = parts.setdefault(name, self._opened(transcript, name))
                part.opening = number if part.opening is None else part.opening
            for name in [*system][-1:] if number else user:  # a yes or no answers the system
                moves_on = bool(user) and name not in user
                user[name] = markers + user.get(name, [Item("thankyou")] * moves_on)
            for name, items in user.items():
                turns = parts[name].transcript.turns
                if turn.user is not None:
                    turns[-1] = replace(turns[-1], user=Act([*(turns[-1].user or ()), *items]))
        return parts

    def infer(self, transcript: Transcript) -> InferredGoal:
        """The goals of all the domains that the user spoke of."""
        parts = {name: part for name, part in self.parts(transcript).items() if part.is_wanted}
        goals = {name: self.members[name].infer(part.transcript) for name, part in parts.items()}
        held: list[dict[str, str]] = [{} for _ in transcript.turns]
        changes = []
        for name, goal in goals.items():
            starts = [max(number, parts[name].opening or 0) for number in parts[name].numbers]
            for start, end, own in zip(starts, [*starts[1:], len(held)], goal.held, strict=True):
                for wishes in held[start:end]:
                    wishes |= {qualified(name, slot): value for slot, value in own.items()}
            changes += [Change(starts[at], qualified(name, slot), old, new) for at, slot, old, new in goal.changes]
        first, last = (
            _joined({name: getattr(goal, which) for name, goal in goals.items()}) for which in ("first", "last")
        )
        return InferredGoal(first, last, held, sorted(changes))

    def spelling(self, slot: str, value: str) -> tuple[str, str]:
        """The slot and value as their domain spells them."""
        name, own = split_slot(slot)
        if name not in self.members:
            return slot.casefold(), value.casefold()
        own, value = self.members[name].spelling(own, value)
        return qualified(name, own), value

    def sorted(self, act: Act, parts: dict[str, Part]) -> tuple[dict[str, list[Item]], list[Item]]:
        """The items by domain, and those that have no slot."""
        by_domain: dict[str, list[Item]] = {}
        for item in act:
            name, slot = split_slot(item.slot or "")
            name = name if name in self.members else self._folded.get(name.casefold(), name)
            if name in self.members:
                source = self._references.get(item.value or "")
                value = self._settled(*source, parts) if source else item.value
                by_domain.setdefault(name, []).append(item._replace(slot=slot, value=value))
            elif name == DOMAIN_SLOT and item.value in self.members and item.type not in ("confirm", "select"):
                carried = [Item(item.type)] if item.type in ("affirm", "negate", "reqalts") else []
                by_domain |= {item.value: by_domain.get(item.value, []) + carried} if item.equal else {}
        return by_domain, [item for item in act if item.slot is None]

    def _settled(self, name: str, slot: str, parts: dict[str, Part]) -> str:
        """What "same as" stands for: the user's own wish, or else what the last offer has."""
        if name not in parts:
            return MISSING_TEXT
        inference, transcript = self.members[name], parts[name].transcript
        wish = inference.infer(transcript).held[-1].get(slot, DONTCARE_TEXT)
        offers = [inference.content(turn.system.items).stated.get(NAME_SLOT) for turn in transcript.turns]
        offer = next((offer for offer in reversed(offers) if offer not in (None, NONE_TEXT)), None)
        return wish if wish != DONTCARE_TEXT else _cell(inference.domain, offer, slot)

    def _opened(self, whole: Transcript, name: str) -> Part:
        """It begins with a greeting that nobody said."""
        bookings = whole.bookings and tuple(
            Booking(
                booking.name, {split_slot(slot)[1]: value for slot, value in booking.details.items()}, booking.reference
            )
            for booking in whole.bookings
            if {split_slot(slot)[0] for slot in booking.details} == {name}
        )
        return Part(Transcript([Turn(Act([Item("hello")]), Act())], notes=whole.notes, bookings=bookings))


def _cell(domain: Domain, entity: str | None, slot: str) -> str:
    names, number = domain.slots[0].values[: len(domain.cells)], domain.slot_names.index(slot)
    cell = domain.cells[names.index(entity), number] if entity in names else EMPTY_CELL
    return MISSING_TEXT if cell == EMPTY_CELL else domain.slots[number].values[cell]


def _joined(goals: dict[str, Goal]) -> Goal:
    return Goal(
        {qualified(name, slot): value for name, goal in goals.items() for slot, value in goal.constraints.items()},
        tuple(qualified(name, slot) for name, goal in goals.items() for slot in goal.requests),
        domains=tuple(goals),
    )
