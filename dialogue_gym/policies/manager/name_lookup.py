"""Looking up what real people say and no policy is trained on: values that the domain lacks, and entities by name."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from dialogue_gym.acts.act import MISSING_TEXT, NONE_TEXT, Act, Item, split_bound
from dialogue_gym.acts.coded import DENY, NAME, UNKNOWN
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain
from dialogue_gym.errors import InputError

_STATING = ("inform", "negate", "affirm", "reqalts", "hello", "deny", "ack", "thankyou")  # these can carry a value
_MOST_DESCRIBED = 4  # slots, where the user has asked for none
_COPY_NUMBER = re.compile(r" \(\d+\)$")  # as in `Latte (2)`


class Directory:
    """Looks up names and values in one domain."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._strict, self._lenient = domain, Codec(domain), Codec(domain, strict=False)

    def split(self, act: Act, first_day: int = 0) -> tuple[Act, list[Item]]:
        """The act without the values that the domain lacks, and the constraints that wanted such values.

        Checking such a value becomes a request for its slot. An unknown slot is an error.
        """
        if not (strange := [item for item in act if self._is_strange(item, first_day)]):
            return act, []
        known = [item for item in act if item not in strange]
        known += [Item("request", item.slot) for item in strange if item.type == "confirm" and item.slot]
        wanted = [item for item in strange if item.equal and (item.type in _STATING or self._is_name(item))]
        known += [Item(item.type) for item in wanted if item.type not in ("inform", "deny", "confirm")]
        return Act(known), [item._replace(type="inform") for item in wanted]

    def no_match(self, wanted: list[Item]) -> Act:
        """The reply to constraints that want values which the domain lacks."""
        facts = [item for item in wanted if item.slot and not self._is_name(item) and item.value != MISSING_TEXT]
        spelt = [
            item._replace(slot=self._domain.slots[self._strict.slot_number(item.slot or "")].name) for item in facts
        ]
        return Act([Item("inform", NAME_SLOT, NONE_TEXT), *spelt])

    def not_comparable(self, wanted: list[Item]) -> str | None:
        """The first slot that is wanted with a bound although it has none, or with what is not one of its amounts."""
        for item in wanted:
            slot, value = self._domain.slots[self._strict.slot_number(item.slot or NAME_SLOT)], str(item.value)
            if not scale.read(value) if (scale := scale_of(slot)) else slot.constraint and split_bound(value)[0]:
                return slot.name
        return None

    def about(self, entity: int, slots: list[int]) -> Act:
        """An entity's values for these slots. Without any, it is described by those that matter most."""
        domain = self._domain
        if not slots:
            filled = [n for n, slot in enumerate(domain.slots) if slot.constraint and domain.cells[entity, n] >= 0]
            filled.sort(key=lambda number: (not domain.slots[number].required, -domain.slots[number].weight))
            slots = sorted(filled[:_MOST_DESCRIBED])
        slots = [NAME, *self.telling_apart(entity)[:1], *slots]
        return Act(item for slot in dict.fromkeys(slots) for item in self._facts(entity, slot))

    def meant(self, entity: int, *wishes: Items) -> int:
        """Of the rows that share this one's name, the one that best fits the wishes, of which the first count most."""
        return max(self.namesakes(entity), key=lambda row: (*(self.met(row, items) for items in wishes), row == entity))

    def met(self, entity: int, wishes: Items) -> int:
        """How many of the wishes an entity meets."""
        return sum(self._holds(entity, slot, value) != (kind == DENY) for kind, slot, value in wishes)

    def telling_apart(self, entity: int) -> list[int]:
        """The constraints in which the rows that share this one's name differ. Those with fewest values come first."""
        slots, cells = self._domain.slots, self._domain.cells[self.namesakes(entity)]
        differing = [n for n, slot in enumerate(slots) if slot.constraint and (cells[:, n] != cells[0, n]).any()]
        return sorted(differing, key=lambda number: len(slots[number].values))

    def namesakes(self, entity: int) -> list[int]:
        """The rows that had the same name in the table, this one included."""
        name = self._domain.slots[NAME].values[entity]
        return self._rows_by_name.get(_COPY_NUMBER.sub("", name).casefold(), [entity])

    @cached_property
    def _rows_by_name(self) -> dict[str, list[int]]:
        """Only the names that are repeated."""
        names = [name.casefold() for name in self._domain.slots[NAME].values]
        rows: dict[str, list[int]] = {_COPY_NUMBER.sub("", name): [] for name in names if _COPY_NUMBER.search(name)}
        for row, name in enumerate(names if rows else ()):
            rows.get(_COPY_NUMBER.sub("", name), []).append(row)
        return rows

    def _facts(self, entity: int, number: int) -> Iterator[Item]:
        slot = self._domain.slots[number]
        for value in self._values(entity, number):
            yield Item("inform", slot.name, MISSING_TEXT if value == EMPTY_CELL else slot.values[value])

    def _holds(self, entity: int, slot: int, value: int) -> bool:
        own, scale = self._values(entity, slot), scale_of(self._domain.slots[slot])
        return own[0] in scale.span(scale.limits[value]) if scale and value >= 0 else value in own

    def _values(self, entity: int, number: int) -> list[int]:
        domain = self._domain
        first = entity if number == NAME else int(domain.cells[entity, number])
        more = domain.more_cells[(domain.more_cells[:, 0] == entity) & (domain.more_cells[:, 1] == number), 2]
        return [first, *more.tolist()]

    def _is_name(self, item: Item) -> bool:
        return item.slot is not None and self._strict.slot_number(item.slot) == NAME

    def _is_strange(self, item: Item, first_day: int) -> bool:
        if item.value is None:
            return False
        slots = self._domain.slots
        numbers = (
            [self._strict.slot_number(item.slot)] if item.slot else [n for n, s in enumerate(slots) if s.constraint]
        )
        with suppress(InputError):  # a name that is no half day of the calendar
            return all(self._lenient.value_number(number, item.value, first_day) == UNKNOWN for number in numbers)
        return True
