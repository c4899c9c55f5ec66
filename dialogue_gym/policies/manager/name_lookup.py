"""Looking up what real people say and no policy is trained on: values that the domain lacks, and entities by name."""

from collections.abc import Iterator
from contextlib import suppress

from dialogue_gym.acts.act import MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import NAME, UNKNOWN
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain
from dialogue_gym.errors import InputError

_STATING = ("inform", "negate", "affirm", "reqalts", "hello", "deny", "ack", "thankyou")  # these can carry a value
_MOST_DESCRIBED = 4  # slots, where the user has asked for none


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

    def about(self, entity: int, slots: list[int]) -> Act:
        """An entity's values for these slots. Without any, it is described by those that matter most."""
        domain = self._domain
        if not slots:
            filled = [n for n, slot in enumerate(domain.slots) if slot.constraint and domain.cells[entity, n] >= 0]
            filled.sort(key=lambda number: (not domain.slots[number].required, -domain.slots[number].weight))
            slots = sorted(filled[:_MOST_DESCRIBED])
        return Act(item for slot in dict.fromkeys([NAME, *slots]) for item in self._facts(entity, slot))

    def _facts(self, entity: int, number: int) -> Iterator[Item]:
        domain, slot = self._domain, self._domain.slots[number]
        first = entity if number == NAME else int(domain.cells[entity, number])
        more = domain.more_cells[(domain.more_cells[:, 0] == entity) & (domain.more_cells[:, 1] == number), 2]
        for value in (first, *more.tolist()):
            yield Item("inform", slot.name, MISSING_TEXT if value == EMPTY_CELL else slot.values[value])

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
