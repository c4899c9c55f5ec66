"""The system act that a tool call stands for. Nothing here asks whether it is true: that is for the scorer."""

from collections.abc import Sequence

from dialogue_gym.acts.act import MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import DONTCARE, NAME, UNKNOWN
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.errors import InputError
from dialogue_gym.tasks.desk import try_booking

Pairs = Sequence[tuple[str, str]]


class ActWriter:
    """Has a method for each tool that speaks. A name or value that the domain lacks is an `InputError`.

    `calendars` holds the calendar of one dialogue.
    """

    def __init__(self, codec: Codec, calendars: Array[CodedCalendar]) -> None:
        self.codec, self.calendars, self._domain = codec, calendars, codec.domain

    @property
    def start(self) -> int:
        """The calendar's first day, or 0."""
        return int(self.calendars["start"][0])

    def request(self, slot: str, heard: Pairs = ()) -> Act:
        asked = self._domain.slots[self._constraint(slot)].name
        return Act([*self._wishes("confreq", heard), Item("confreq" if heard else "request", asked)])

    def confirm(self, slot: str, value: str, heard: Pairs = ()) -> Act:
        return Act([*self._wishes("confreq", heard), *self._wishes("confirm", [(slot, value)])])

    def select(self, slot: str, values: list[str]) -> Act:
        act = Act(self._wishes("select", [(slot, value) for value in values]))
        if len(act.items) != 2:
            raise InputError("select takes two different values")
        return act

    def confirm_request(self, detail: str) -> Act:
        slot = self._domain.slots[self.codec.slot_number(detail)]
        if not self._domain.traits.confirms_requests:
            raise InputError("this domain has no confirm_request")
        if not slot.requestable:
            raise InputError(f"users do not ask for {slot.name}")
        return Act([Item("confirm", slot.name)])

    def offer(self, name: str, facts: Pairs = (), ask: str | None = None) -> Act:
        """Where there is something to book, and all that it needs is among the facts, it proposes the booking."""
        items = self._about(name, facts)
        proposes = self._domain.booking_slot is not None and {*self._domain.booking.details} <= {i.slot for i in items}
        items += [self._booking(OPTION)] if proposes else []
        return Act(items if ask is None else [*items, *self.request(ask)])

    def answer(self, name: str, facts: Pairs, ask: str | None = None) -> Act:
        """In a query task it goes on to ask what else is wanted, as the built-in actions do."""
        question = [Item("reqmore")] * self._domain.traits.objectives_first if ask is None else self.request(ask)
        return Act([*self._about(name, facts), *question])

    def book(self, name: str, facts: Pairs = ()) -> Act:
        """With details, the booking service decides, and gives the reference."""
        items, domain = self._about(name, facts), self._domain
        if domain.reference_slot is None:
            return Act([*items, self._booking(FINAL)])
        details = {str(item.slot): str(item.value) for item in items if item.slot in domain.booking.details}
        if missing := [slot for slot in domain.booking.details if slot not in details]:
            raise InputError(f"a booking also needs {', '.join(missing)}")
        if (reference := try_booking(self.codec, self.calendars, name, details)) is None:
            return Act([*items, self._booking(REFUSED)])
        return Act([*items, self._booking(FINAL), Item("inform", domain.slots[domain.reference_slot].name, reference)])

    def cancel(self, name: str, facts: Pairs = ()) -> Act:
        return Act([*self._about(name, facts), self._booking(FINAL)._replace(equal=False)])

    def no_match(self, wishes: Pairs, other_than: str | None = None) -> Act:
        other = [] if other_than is None else [self._about(other_than, ())[0]._replace(equal=False)]
        return Act([Item("inform", NAME_SLOT, NONE_TEXT), *other, *self._wishes("inform", wishes)])

    def repeat(self) -> Act:
        return Act([Item("repeat")])

    def reqmore(self) -> Act:
        return Act([Item("reqmore")])

    def bye(self) -> Act:
        return Act([Item("bye")])

    def wish(self, slot: str, value: str, or_name: bool = False) -> tuple[int, int]:
        """The numbers of a slot and a value that a user could want."""
        if or_name and self.codec.slot_number(slot) == NAME:
            return NAME, self._entity(value)
        number = self._constraint(slot)
        if (code := self.codec.value_number(number, value)) == UNKNOWN:
            raise InputError(f"nobody wants a value that is {MISSING_TEXT}")
        return number, code

    def _constraint(self, slot: str) -> int:
        number = self.codec.wish_slot(slot)
        if not self._domain.slots[number].constraint:
            raise InputError(f"users have no wish about {self._domain.slots[number].name}")
        return number

    def _wishes(self, kind: str, pairs: Pairs) -> list[Item]:
        return [self._item(kind, *self.wish(*pair)) for pair in pairs]

    def _about(self, name: str, facts: Pairs) -> list[Item]:
        """The name and the facts. A search result has the name among them, so it may come twice."""
        named = self._item("inform", NAME, self._entity(name))
        items = list(dict.fromkeys([named, *(self._fact(*fact) for fact in facts)]))
        for slot in (NAME_SLOT, *self._domain.booking.details):
            if sum(item.slot == slot for item in items) > 1:
                raise InputError(f"give one value for {slot}")
        return items

    def _entity(self, name: str) -> int:
        if (entity := self._value(NAME, name)) < 0:
            raise InputError(f"{name!r} is not a name; to say that nothing fits, call no_match")
        return entity

    def _fact(self, slot: str, value: str) -> Item:
        number = self.codec.slot_number(slot)
        if number == self._domain.booking_slot:
            raise InputError("offer proposes a booking, and book makes it")
        code, name = self._value(number, value), self._domain.slots[number].name
        if code == DONTCARE or (code == UNKNOWN and name in self._domain.booking.details):
            raise InputError(f"{value!r} is no fact; leave {name} out")
        return self._item("inform", number, code)

    def _value(self, slot: int, text: str) -> int:
        """The codec's hint would give away a name or a detail that no search has shown."""
        try:
            return self.codec.value_number(slot, text, self.start)
        except InputError:
            if self._domain.slots[slot].constraint:
                raise
            name = self._domain.slots[slot].name
            raise InputError(f"nothing has the {name} {text[:80]!r}; copy it from what search returns") from None

    def _booking(self, stage: int) -> Item:
        if self._domain.booking_slot is None:
            raise InputError("nothing can be booked in this domain")
        return self._item("inform", self._domain.booking_slot, stage)

    def _item(self, kind: str, slot: int, value: int) -> Item:
        return Item(kind, self._domain.slots[slot].name, self.codec.value_text(slot, value, self.start))
