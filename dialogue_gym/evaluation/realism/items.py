"""Turns as sets of (act type, slot) items, with the values dropped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import HELLO, NO_SLOT, TYPE_NAMES
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import Bools, Floats
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.users.replay import Replayed, replay

ItemSet = frozenset[tuple[str, str]]  # the slot is "" where there is none

FIELDS = ("types", "inform", "deny", "request", "confirm")  # of a `CodedReply`
_MARKERS = TYPE_NAMES[HELLO:]
_REMEMBERED_ACTS = 2**15
DIALOGUES_AT_ONCE = 250  # each turn is sampled hundreds of times


@dataclass(frozen=True)
class RealTurns:
    """Some whole dialogues: by turn, whether it opens one, the items of the system's act, and those of the reply."""

    opens: Bools
    system: list[ItemSet]
    user: list[ItemSet]


@dataclass(frozen=True)
class ReplayedTurns(RealTurns):
    """Those of one domain."""

    replayed: Replayed


class Columns:
    """A column for each item that a reply can hold in a domain, one for all other items, and one for an empty turn."""

    def __init__(self, domain: Domain) -> None:
        self.domain, self._codec = domain, Codec(domain, strict=False)
        self._lay_out([domain.slot_names])

    def _lay_out(self, slots_by_domain: list[list[str]]) -> None:
        slots = [name.casefold() for names in slots_by_domain for name in names]
        self.starts = np.cumsum([0, *map(len, slots_by_domain)])  # of each domain's slots, among those of a field
        self._items = {"types": [(kind, "") for kind in TYPE_NAMES]}
        self._items |= {kind: [(kind, slot) for slot in slots] for kind in FIELDS[1:]}
        held = [item for items in self._items.values() for item in items]
        self.number = {item: column for column, item in enumerate(held)}
        self.first = {field: self.number[items[0]] for field, items in self._items.items()}
        self.other, self.empty = len(held), len(held) + 1
        self.slots, self.is_set = slice(self.first[FIELDS[1]], self.other), len(slots_by_domain) > 1
        self.names = [*(f"{kind}({slot})" for kind, slot in held), "outside the ontology", "null()"]

    def counts(self, turns: list[ItemSet]) -> Floats:
        """A row for each turn."""
        distinct = {items: row for row, items in enumerate(dict.fromkeys(turns))}
        rows = np.zeros((len(distinct), len(self.names)))
        for items, row in distinct.items():
            rows[row, self.empty] = not items
            for item in items:
                rows[row, self.number.get(item, self.other)] += 1
        return rows[[distinct[items] for items in turns]]

    def held(self, items: ItemSet) -> ItemSet:
        """Those of the items that the ontology can hold."""
        return frozenset(item for item in items if item in self.number)

    def real_turns(self, transcripts: Iterable[Transcript], attention: str = "fitted") -> Iterator[RealTurns]:
        """Replay the dialogues, in parts."""
        for part in replay(self.domain, transcripts, DIALOGUES_AT_ONCE, attention=attention):
            turns = [
                (turn.system, turn.user) for each in part.transcripts for turn in each.turns if turn.user is not None
            ]
            if not turns:
                continue
            keys = list(zip(part.replies[list(FIELDS)].tolist(), (user.items for _, user in turns), strict=True))
            said = {key: self._user_items(*key) for key in set(keys)}
            heard = [system_items(system.items) for system, _ in turns]
            yield ReplayedTurns(part.minds["turn"] == 0, heard, [said[key] for key in keys], part)

    def _user_items(self, masks: tuple[int, ...], spoken: tuple[Item, ...]) -> ItemSet:
        """The replayed reply knows the slot of a bare value, and the act itself has what the ontology cannot hold."""
        items = {self._items[field][n] for field, mask in zip(FIELDS, masks, strict=True) for n in members_of(mask)}
        for item in spoken:
            if item.slot:
                items.add((_kind(item), item.slot.casefold()))
            elif item.value and item.value.casefold() != DONTCARE_TEXT:  # noqa: SIM102
                if all(slot == NO_SLOT for _, slot, _ in self._codec.encode(Act([item]), True)):
                    items.add((_kind(item), ""))
        return frozenset(items)


@lru_cache(_REMEMBERED_ACTS)
def user_items(spoken: tuple[Item, ...]) -> ItemSet:
    """As far as the act alone shows them: a bare value has no slot."""
    markers = {(item.type, "") for item in spoken if item.type in _MARKERS}
    others = (item for item in spoken if item.slot or item.value or item.type not in _MARKERS)
    return frozenset(markers | {(_kind(item), (item.slot or "").casefold()) for item in others})


@lru_cache(_REMEMBERED_ACTS)
def system_items(spoken: tuple[Item, ...]) -> ItemSet:
    """Saying that nothing matches is an act type of its own, though the notation writes it as a name."""
    return frozenset(
        (NONE_TEXT, "") if (slot, (item.value or "").casefold()) == (NAME_SLOT, NONE_TEXT) else (item.type, slot)
        for item in spoken
        for slot in [(item.slot or "").casefold()]
    )


def with_slots(items: ItemSet) -> ItemSet:
    """Those of the items that have a slot."""
    return frozenset(item for item in items if item[1])


def act_types(items: ItemSet) -> frozenset[str]:
    """Without their slots."""
    return frozenset(kind for kind, _ in items)


def _kind(item: Item) -> str:
    """As in the coded form: `negate(food=x)` informs, and so does the second value of a `deny`."""
    if item.value is None:
        return "request" if item.type in (*_MARKERS, "select", "confreq") else item.type
    return "deny" if not item.equal else "confirm" if item.type == "confirm" else "inform"
