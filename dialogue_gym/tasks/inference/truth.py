"""What is true of each entity, by name: from the domain's table, or from a dialogue's calendar."""

from collections.abc import Iterable
from datetime import timedelta

from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, split_bound
from dialogue_gym.acts.transcript import Calendar
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, DAY_OF_WEEK, MONTH, TIME, WEEK, half_day_of
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain

Claims = Iterable[tuple[str, str, bool]]  # a slot, a value, and whether it is said to be so


class Truth:
    """Set `calendar` for each dialogue that has one."""

    def __init__(self, domain: Domain) -> None:
        self.calendar: Calendar | None = None
        self.details = domain.booking.details  # every entity has all their values
        self._domain, self._slots = domain, {name: number for number, name in enumerate(domain.slot_names)}
        self._entities = {name: row for row, name in enumerate(domain.slots[0].values[: len(domain.cells)])}
        self._scales = {slot.name: scale for slot in domain.slots if (scale := scale_of(slot))}
        self._more: dict[tuple[int, int], list[int]] = {}
        for entity, slot, value in domain.more_cells.tolist():
            self._more.setdefault((entity, slot), []).append(value)

    def holds(self, name: str, slot: str, value: str) -> bool | None:
        """None where the database cannot tell. A booking holds of whatever is available."""
        domain, number = self._domain, self._slots[slot]
        if slot == NAME_SLOT:
            return value == name
        if number == domain.booking_slot:
            return not self.calendar or name in self.calendar.free
        if slot in self.details:
            return True
        if self.calendar and domain.traits.has_calendar:
            return value == domain.slots[number].values[_date_cells(self.calendar, name)[number]]
        if (entity := self._entities.get(name)) is None:
            return None
        cells = [int(domain.cells[entity, number]), *self._more.get((entity, number), ())]
        own = [MISSING_TEXT if cell == EMPTY_CELL else domain.slots[number].values[cell] for cell in cells]
        return self.implies(slot, own[0], value) if slot in self._scales else value in own

    def implies(self, slot: str, said: str | None, wanted: str) -> bool:
        """Whether an entity of which the first value is true has the second, as 18 meets `<=20`."""
        return self._scales[slot].implies(said, wanted) if said and slot in self._scales else said == wanted

    def is_bound(self, slot: str, value: str) -> bool:
        """Whether the value is a bound, which does not say what an entity's own amount is."""
        return slot in self._scales and bool(split_bound(value)[0])

    def lacks(self, name: str) -> bool:
        """Whether there is a table, and it has no such entity."""
        return bool(self._entities) and name not in self._entities

    def anything_disproves(self, denial: Claims) -> bool:
        """Whether a "nothing matches" is false."""
        return any(self.disproves(name, denial) for name in (self.calendar.free if self.calendar else self._entities))

    def disproves(self, name: str, denial: Claims) -> bool:
        """Whether the entity is one that a "nothing matches" denies."""
        met: dict[str, bool] = {}
        for slot, value, is_so in denial:
            if self._slots[slot] == self._domain.booking_slot or (slot == NAME_SLOT and is_so):
                continue
            if is_so and self.is_bound(slot, value) and not self.holds(name, slot, value):
                return False
            if is_so:
                met[slot] = met.get(slot) or value == DONTCARE_TEXT or bool(self.holds(name, slot, value))
            elif self.holds(name, slot, value):
                return False
        return all(met.values()) and (not self.calendar or name in self.calendar.free)


def _date_cells(calendar: Calendar, name: str) -> dict[int, int]:
    days, time = divmod(half_day_of(calendar.start.toordinal(), name), 2)
    day, week = calendar.start + timedelta(days), (calendar.start.weekday() + days) // 7
    return {WEEK: week, DAY_OF_WEEK: day.weekday(), DAY_OF_MONTH: day.day - 1, MONTH: day.month - 1, TIME: time}
