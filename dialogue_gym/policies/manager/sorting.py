"""Sorting what a user says among the domains of a set."""

from collections.abc import Callable, Iterator

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import NAME, UNKNOWN
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, reference_to, split_slot
from dialogue_gym.domains.sets.vocabulary import directed_links, shared_vocabulary
from dialogue_gym.errors import unknown

_STATING = ("inform", "hello", "affirm", "ack", "negate", "reqalts", "thankyou")


class Sorter:
    """A slot may be written under its domain, or as it is heard. `settled(sources, courteous)` resolves a reference."""

    def __init__(self, domains: DomainSet, settled: Callable[[list[str], bool], str | None]) -> None:
        self._settled = settled
        self._codecs = {name: Codec(domain, strict=False) for name, domain in domains.domains.items()}
        shared, numbers = shared_vocabulary(domains)
        self._shared, self._slots = Codec(shared, strict=False), slots_by_name(domains)
        self._heard_as = {slot: shared.slots[number].name for slot, number in numbers.items()}
        self._spellings = {slot.casefold(): slot for slot in (*shared.slot_names, *self._slots)}
        self._names = {name.casefold(): name for name in self._codecs}
        self._sources: dict[str, list[str]] = {}
        for slot, source, _, _ in directed_links(domains):
            self._sources.setdefault(slot, []).append(source)
        self._references = {reference_to(slot).casefold(): slot for slot in self._heard_as}

    def checked(self, act: Act | str) -> Act:
        """With slots and domains in the set's spelling. An unknown one is an error."""
        return Act(map(self._spelt, Act.parse(act)))

    def parts(self, act: Act, visited: list[str], courteous: bool) -> dict[str | None, Act]:
        """What the act says of each domain, with that of the latest `visited` first. None has it if that is not clear.

        A person is taken at their word: an item that has no place in one domain is about another, and not misheard.
        """
        topic = visited[-1] if visited else None
        told = list(dict.fromkeys(filter(None, map(self._told_by, act))))
        if not (told or courteous):
            return {None: act}
        loose = [item for item in act if item.slot != DOMAIN_SLOT and not self._told_by(item)]
        first = told[0] if told else self._home_of(loose, visited)
        if first is None:
            return {None: act}
        parts: dict[str | None, list[Item]] = {name: [] for name in told or [first]}
        for item in act:
            fitting = (name for name in (*told, *[topic] * courteous) if name and self._fits(name, item))
            name = self._told_by(item) or (next(fitting, first) if item.slot and told else first)
            parts.setdefault(name, []).extend([item] if item.slot != DOMAIN_SLOT else _marker_of(item))
        return {name: Act(parts[name]) for name in sorted(parts, key=lambda name: name != topic)}

    def as_heard(self, act: Act, topic: str | None) -> Act:
        """For the router. A slot under another domain than the topic names that domain."""
        told = [name for item in act if (name := self._told_by(item)) and (name != topic or item.slot == DOMAIN_SLOT)]
        items = (item._replace(slot=self._heard_as.get(item.slot or "", item.slot)) for item in act)
        return Act([*(Item("inform", DOMAIN_SLOT, name) for name in told[:1]), *items])

    def own(self, name: str, act: Act, courteous: bool) -> Act:
        """With the domain's plain slots. What has no place there is lost, as it is on the way to a lane."""
        told = set(filter(None, map(self._told_by, act)))
        return Act(self._own_items(name, act, courteous) if not told or name in told else ())

    def _own_items(self, name: str, act: Act, courteous: bool) -> Iterator[Item]:
        for item in act:
            if item.slot is None:
                yield item
                continue
            full_name, source = self._full_name(name, item), self._references.get(str(item.value).casefold())
            value = item.value
            if source and full_name in self._sources:
                others = [slot for slot in self._sources[full_name] if split_slot(slot)[1] != NAME_SLOT]
                value = self._settled([source, *others], courteous)
                item = item._replace(value=value or item.value)
            is_new = self._shared_number(item) == UNKNOWN  # to the whole set, so the recogniser has not made it up
            has_value = self._fits(name, item) or courteous or is_new
            if full_name and self._has_place(full_name, item) and has_value and (value or not source):
                yield item._replace(slot=split_slot(full_name)[1])
            else:
                yield from _marker_of(item)

    def _spelt(self, item: Item) -> Item:
        if item.slot is None:
            return item
        if (slot := self._spellings.get(item.slot.casefold())) is None:
            raise unknown("slot", item.slot, self._spellings.values())
        is_named = slot == DOMAIN_SLOT and item.value is not None
        return item._replace(
            slot=slot, value=self._names.get(str(item.value).casefold(), item.value) if is_named else item.value
        )

    def _told_by(self, item: Item) -> str | None:
        """The domain that an item names, or writes its slot under."""
        if item.slot == DOMAIN_SLOT:
            return item.value if item.value in self._codecs and item.equal and item.type in _STATING else None
        return split_slot(item.slot)[0] if item.slot in self._heard_as else None

    def _home_of(self, items: list[Item], visited: list[str]) -> str | None:
        """The latest domain that all the items fit, or the only one. Failing that, the topic."""
        fitting = [name for name in self._codecs if all(self._fits(name, item) for item in items if item.slot)]
        known = [name for name in visited if name in fitting]
        return next(iter(known[::-1] or (fitting if len(fitting) == 1 else []) or visited[::-1]), None)

    def _full_name(self, name: str, item: Item) -> str | None:
        if item.slot in self._heard_as:
            return item.slot if split_slot(item.slot)[0] == name else None
        full_name = qualified(name, str(item.slot))
        return full_name if full_name in self._heard_as else None

    def _has_place(self, full_name: str, item: Item) -> bool:
        slot = self._slots[full_name]
        return slot.constraint or item.value is None or slot.name == NAME_SLOT or item.type in ("confirm", "deny")

    def _fits(self, name: str, item: Item) -> bool:
        if (full_name := self._full_name(name, item)) is None or not self._has_place(full_name, item):
            return False
        if self._references.get(str(item.value).casefold()) in self._sources.get(full_name, ()):
            return True
        codec = self._codecs[name]
        return codec.value_number(codec.slot_number(split_slot(full_name)[1]), item.value) != UNKNOWN

    def _shared_number(self, item: Item) -> int:
        slot = self._shared.slot_number(self._heard_as.get(str(item.slot), str(item.slot)))
        return self._shared.value_number(slot, item.value) if slot != NAME else UNKNOWN


def _marker_of(item: Item) -> list[Item]:
    """The yes that is left of `affirm(domain=hotel)`."""
    return [Item(item.type)] if item.type in _STATING[1:] else []
