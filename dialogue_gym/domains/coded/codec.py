"""Between acts as text and acts as integers, for one domain."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from operator import itemgetter
from struct import Struct

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import DONTCARE_TEXT, MISSING_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, NONE, TYPE_NAMES, UNKNOWN, AnyAct, UserAct
from dialogue_gym.acts.scores import checked_total
from dialogue_gym.acts.transcript import NBest
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.calendar import half_day_name, half_day_of
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, unknown

Items = tuple[tuple[int, int, int], ...]  # (type, slot, value)

_SPECIAL_TEXT = {UNKNOWN: MISSING_TEXT, NO_VALUE: None, DONTCARE: DONTCARE_TEXT, NONE: NONE_TEXT}
CARRIERS = (coded.DENY, coded.NEGATE, coded.AFFIRM, coded.REQALTS, coded.HELLO)
_SPOKEN_ORDER = {coded.DENY: 1, coded.INFORM: 2, coded.CONFIRM: 3, coded.REQUEST: 4, coded.BYE: 5}
_NO_HYPOTHESIS = (0, 0.0, b"")
_COUNT, _ITEM_SIZE = Struct(UserAct.dtype["count"].char), coded.CodedItem.dtype.itemsize  # an act begins with its count
_SCORE = itemgetter(1)
_MAX_REMEMBERED = 50_000


class Codec:
    """Where `strict` is off, as for a corpus, unknown values become UNKNOWN and items of unknown slots are left out.

    `start` is the ordinal of the calendar's first day, which the names of a schedule domain depend on.
    """

    def __init__(self, domain: Domain, strict: bool = True) -> None:
        self.domain, self.strict = domain, strict
        self._slots = _numbered(domain.slot_names)
        self._values: dict[int, dict[str, int]] = {}
        self._encoded: dict[tuple[object, bool, int], Items] = {}
        self._decoded: dict[tuple[bytes, bool, int], Act] = {}

    def slot_number(self, name: str) -> int:
        """Letter case is ignored. An unknown slot is an error if the codec is strict, and otherwise NO_SLOT."""
        number = self._slots.get(name, self._slots.get(name.casefold(), NO_SLOT))
        if number == NO_SLOT and self.strict:
            raise unknown("slot", name, self.domain.slot_names)
        return number

    def wish_slot(self, name: str) -> int:
        """The same for a user's wish. Where goals may name their entity, `name` then stands for `named`."""
        return self._wish_slot(self.slot_number(name))

    def _wish_slot(self, slot: int) -> int:
        return (self.domain.named_slot or NAME) if slot == NAME else slot

    def value_number(self, slot: int, text: str | None, start: int = 0) -> int:
        """The value's index in its slot, or a special code such as DONTCARE. `start` is a calendar's first day.

        A bound that the slot does not list gives the one that the same entities meet.
        """
        if text is None:
            return NO_VALUE
        folded = text.casefold()
        if folded == DONTCARE_TEXT:
            return DONTCARE
        if slot == NAME and folded == NONE_TEXT:
            return NONE
        if slot == NAME and start:
            return half_day_of(start, text)
        values = self._values_of(slot)
        number = values.get(text, values.get(folded, UNKNOWN))
        if number == UNKNOWN and (scale := scale_of(self.domain.slots[slot])) and folded != MISSING_TEXT:
            if (equivalent := scale.number(text)) is not None:
                return equivalent
            if self.strict:
                name, example = self.domain.slots[slot].name, self.domain.slots[slot].values[0]
                problem = "no entity has exactly" if scale.read(text) else "it cannot be compared with"
                raise InputError(f"{name}: {problem} {text[:80]!r}; write a bound, such as {name}{example}")
        is_strict = self.strict and slot != self.domain.reference_slot  # a system may give any text as a reference
        if number == UNKNOWN and is_strict and (folded != MISSING_TEXT or slot == NAME):
            raise unknown(f"value for {self.domain.slots[slot].name}:", text, self.domain.slots[slot].values)
        return number

    def is_unknown(self, item: Item) -> bool:
        """Whether an item of one of the domain's slots has a value that the slot lacks. The codec must be lenient."""
        return self.value_number(self.slot_number(str(item.slot)), item.value) == UNKNOWN

    def value_text(self, slot: int, value: int, start: int = 0) -> str | None:
        """The inverse of `value_number`, in the domain's own spelling."""
        if value < 0:
            return _SPECIAL_TEXT[value]
        return half_day_name(start, value) if slot == NAME and start else self.domain.slots[slot].values[value]

    def encode(self, act: str | Act, by_user: bool, start: int = 0) -> Items:
        """A user's items are sorted, as the error model's are, so that their order says nothing."""
        key = (act.items if type(act) is Act else act if isinstance(act, str) else Act.parse(act), by_user, start)
        if (items := self._encoded.get(key)) is None:
            parts = dict.fromkeys(part for item in Act.parse(act) for part in self._split(item, start))
            if by_user:
                parts = dict.fromkeys(
                    (kind, self._wish_slot(slot) if kind == coded.INFORM and value >= 0 else slot, value)
                    for kind, slot, value in parts
                )
            limit = coded.MAX_USER_ITEMS if by_user else coded.MAX_SYSTEM_ITEMS
            if len(parts) > limit and self.strict:
                raise InputError(f"an act may have at most {limit} items, and this one has {len(parts)}")
            if self.strict:
                _refuse_stray_missing(tuple(parts), by_user)
            if self.strict and not by_user and sum(part[:2] == (coded.INFORM, NAME) for part in parts) > 1:
                raise InputError("a system act gives one name, which is an entity or none, as its facts are about that")
            items = tuple(sorted(parts) if by_user else parts)[:limit]
            if len(self._encoded) < _MAX_REMEMBERED:
                self._encoded[key] = items
        return items

    def encode_nbest(self, nbest: Sequence[tuple[str | Act, float]], start: int = 0) -> list[tuple[Items, float]]:
        """Best first, without the hypotheses that score zero."""
        total = checked_total([*map(_SCORE, nbest)], "an n-best list", self.strict)
        scale = 1.0 if total <= 1 + 1e-9 else 1 / total
        encoded = [(self.encode(act, True, start), float(score) * scale) for act, score in nbest if score > 0]
        encoded.sort(key=_SCORE, reverse=True)
        return encoded

    def decode(self, act: AnyAct, by_user: bool, start: int = 0) -> Act:
        """The `Act` for one coded record. `start` is the first day of the dialogue's calendar, if it has one."""
        return self._decode(act["items"][: act["count"]].tobytes(), by_user, start)

    def decode_first(self, acts: np.ndarray, by_user: bool, start: int = 0) -> Act:
        """The same for the first of an array, and quicker."""
        raw, first = acts.tobytes(), acts.dtype.fields["items"][1]  # type: ignore[index]
        return self._decode(raw[first : first + _COUNT.unpack_from(raw)[0] * _ITEM_SIZE], by_user, start)

    def decode_all(self, acts: np.ndarray, by_user: bool, start: int = 0) -> list[Act]:
        """An array of acts, flattened. Slicing its bytes costs a fraction of what indexing its records does."""
        assert acts.dtype.fields
        raw, size, first = acts.tobytes(), coded.CodedItem.dtype.itemsize, acts.dtype.fields["items"][1]
        places = zip(range(first, len(raw), acts.itemsize), acts["count"].ravel().tolist(), strict=True)
        return [self._decode(raw[at : at + count * size], by_user, start) for at, count in places]

    def decode_nbest(self, nbest: Array[UserAct], start: int = 0) -> NBest:
        """Pairs of act and score, without the unused places at the end of the list."""
        listed = nbest[nbest["score"] > 0]
        return list(zip(self.decode_all(listed, True, start), listed["score"].tolist(), strict=True))

    def _decode(self, raw: bytes, by_user: bool, start: int) -> Act:
        """Only an act that names a half day depends on the calendar, so the others are remembered for all."""
        if (act := self._decoded.get((raw, by_user, 0)) or self._decoded.get((raw, by_user, start))) is None:
            items = np.frombuffer(raw, coded.CodedItem).tolist()
            act = Act(self._join(items, by_user, start))
            dated = start and any(slot == NAME and value >= 0 for _, slot, value in items)
            if len(self._decoded) == _MAX_REMEMBERED:
                self._decoded.clear()
            self._decoded[raw, by_user, start if dated else 0] = act
        return act

    def _values_of(self, slot: int) -> dict[str, int]:
        if slot not in self._values:
            self._values[slot] = _numbered(self.domain.slots[slot].values)
        return self._values[slot]

    def _split(self, item: Item, start: int) -> list[tuple[int, int, int]]:
        kind = TYPE_NAMES.index(item.type)
        if item.slot is None and item.value is None:
            return [(kind, NO_SLOT, NO_VALUE)]
        parts = [(kind, NO_SLOT, NO_VALUE)] if has(coded.SLOTLESS, kind) else []
        if item.slot is None and (item.value or "").casefold() == DONTCARE_TEXT:
            return [*parts, (coded.INFORM, NO_SLOT, DONTCARE)]
        slot = self._slot_with(item.value or "") if item.slot is None else self.slot_number(item.slot)
        if slot == NO_SLOT:
            return parts
        value = self.value_number(slot, item.value, start)
        if value == NO_VALUE:
            kind = coded.REQUEST if kind in (coded.CONFREQ, coded.SELECT) or parts else kind
        elif not item.equal:
            kind = coded.DENY
        elif kind not in (coded.CONFIRM, coded.SELECT, coded.CONFREQ):
            kind = coded.INFORM
        return [*parts, (kind, slot, value)]

    def _slot_with(self, value: str) -> int:
        """The slot meant by a bare value, as in `hello(=bar)`."""
        slots = self.domain.slots
        found = [n for n, slot in enumerate(slots) if slot.constraint and value.casefold() in self._values_of(n)]
        if len(found) != 1 and self.strict:
            owners = " and ".join(slots[number].name for number in found) or "no slot"
            raise InputError(f"{value!r} is a value of {owners}; write it as slot=value")
        return found[0] if len(found) == 1 else NO_SLOT

    def _join(self, items: list[tuple[int, int, int]], by_user: bool, start: int) -> Iterable[Item]:
        kinds = {kind for kind, _, _ in items}
        renamed = {}
        if by_user and any(kind == coded.INFORM and slot != NO_SLOT for kind, slot, _ in items):
            renamed[coded.INFORM] = next((kind for kind in CARRIERS if kind in kinds), coded.INFORM)
        elif not by_user:
            renamed = {
                coded.DENY: coded.INFORM,
                coded.REQUEST: coded.CONFREQ if coded.CONFREQ in kinds else coded.REQUEST,
            }
        # Markers lead and a goodbye comes last, as people say them.
        for kind, slot, value in sorted(items, key=_spoken_order) if by_user else items:
            if slot == NO_SLOT and value == NO_VALUE:
                if kind != renamed.get(coded.INFORM):
                    yield Item(TYPE_NAMES[kind])
            else:
                name = None if slot == NO_SLOT else self.domain.slots[slot].name
                text = self.value_text(slot, value, start)
                yield Item(TYPE_NAMES[renamed.get(kind, kind)], name, text, kind != coded.DENY or text is None)


def store(items: Items, act: AnyAct) -> None:
    """Put encoded items into an act record."""
    act["count"] = len(items)
    act["items"][: len(items)] = list(items)


def store_nbest(hypotheses: list[tuple[Items, float]], nbest: Array[UserAct]) -> None:
    """Put an encoded n-best list into an array of act records; what does not fit is cut off."""
    size, listed = len(nbest), list[object]()
    for items, score in hypotheses[:size]:
        listed += len(items), score, _packed(items)
    _layout(size).pack_into(nbest, 0, *listed, *_NO_HYPOTHESIS * (size - len(hypotheses)))  # type: ignore[arg-type]


@cache
def _layout(size: int) -> Struct:
    """That of so many `UserAct` records. NumPy takes ten times as long to fill them field by field."""
    assert UserAct.dtype.names == ("count", "score", "items")
    count, score, items = (UserAct.dtype[name] for name in UserAct.dtype.names)
    return Struct(f"{count.char}{score.char}{items.itemsize}s" * size)


@lru_cache(_MAX_REMEMBERED)
def _packed(items: Items) -> bytes:
    return np.array(list(items), coded.CodedItem).tobytes()


def _refuse_stray_missing(items: Items, by_user: bool) -> None:
    """Anywhere else the task would read the value as one that a corpus does not give, and let it pass unchecked."""
    answers = not by_user and (coded.INFORM, NAME, NONE) not in items
    if any(value == UNKNOWN and not (answers and kind == coded.INFORM) for kind, _, value in items):
        raise InputError(f"{MISSING_TEXT!r} stands for an empty cell, so only an answer about an entity can give it")


def _numbered(names: Iterable[str]) -> dict[str, int]:
    exact = {name: number for number, name in enumerate(names)}
    return {name.casefold(): number for name, number in exact.items()} | exact


def _spoken_order(item: tuple[int, int, int]) -> int:
    return _SPOKEN_ORDER.get(item[0], 0)
