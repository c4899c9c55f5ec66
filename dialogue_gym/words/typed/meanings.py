"""The items that an option gives, once the network has chosen what is said of it."""

import operator
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, Item
from dialogue_gym.acts.coded import MAX_USER_ITEMS
from dialogue_gym.domains.bounds.scale import SIGNS, Limit
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, DAYS
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.words.typed.quantities import part_of_day
from dialogue_gym.words.typed.slots import SlotProfile, lead_of
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import ASKS, CHECKS, COMPARATIVE, FLAG, REFUSES, WAIVES, Context, Option

Items = tuple[Item, ...]
_TESTS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_MOST_NAMED = 3  # values that meet a bound; where there are more, the others are ruled out
_MOST_RULED_OUT = MAX_USER_ITEMS - 3


class Choice(NamedTuple):
    """What a token is taken to say."""

    option: Option
    stance: int
    relation: str = ""


class Meanings:
    """For one domain."""

    def __init__(self, spotter: Spotter) -> None:
        self._domain, self._profiles, self._flags = spotter.domain, spotter.profiles, spotter.lexicon.terms.flags
        self._codec = Codec(spotter.domain, strict=False)

    def takes_a_relation(self, option: Option) -> bool:
        """Whether "before" or "more than" can be said of it. A booking is for one day and time."""
        profile = self._profiles[option.slot]
        is_detail = profile.slot.name in self._domain.booking.details
        return option.size is not None and not (is_detail or lead_of(option.value or ""))

    def ways(self, choice: Choice, context: Context, beside: Items = ()) -> list[Items]:
        """The equally likely ways to take a choice. `beside` has what the rest of the text says."""
        option, stance, relation = choice
        profile = self._profiles[option.slot]
        name, kind = profile.slot.name, "confirm" if stance == CHECKS else "inform"
        if stance in (ASKS, WAIVES):
            return [(Item("request", name) if stance == ASKS else Item("inform", name, DONTCARE_TEXT),)]
        if option.kind == FLAG:
            return [(self.answer(option.slot, stance != REFUSES),)]
        if option.kind == COMPARATIVE:
            return [(self._compared(profile, choice, context, beside),)]
        if stance == REFUSES:  # to rule out a date is not to rule out its month
            return [tuple(Item("deny", name, pairs[0][1], False) for pairs in option.readings)]
        if profile.scale and option.size is not None:
            sides = SIGNS[str(profile.slot.bound)]  # a bare amount is a bound from the slot's own side, if it has one
            sign = relation.strip("=") and relation if relation or stance == CHECKS or len(sides) > 1 else sides[0]
            return [(Item(kind, name, f"{sign}{option.value}"),)]
        if relation in _TESTS and option.size is not None:
            if stance == CHECKS:
                return [(Item("request", name),)]
            return list(self._within(profile, option, relation, context))
        names = self._domain.slot_names
        return [tuple(Item(kind, names[slot], value) for slot, value in pairs) for pairs in option.readings]

    def answer(self, slot: int, is_yes: bool) -> Item:
        """For a slot that only says yes or no."""
        number, own = self._flags[slot][not is_yes], self._domain.slots[slot]
        return Item("inform", own.name, own.values[number] if number >= 0 else "yes" if is_yes else "no")

    def _within(self, profile: SlotProfile, option: Option, relation: str, context: Context) -> Iterator[Items]:
        """A bound on a slot whose values match only if they are equal."""
        size, sizes = Decimal(option.size or 0), profile.sizes
        if profile.form == "part":
            yield (Item("inform", profile.slot.name, part_of_day(profile, size - (relation[0] == "<"))),)
            return
        is_day = self._domain.traits.has_calendar and context.today and profile.form in ("date", "weekday")
        if is_day:
            if profile.form == "weekday":
                size = Decimal(context.today + (int(size) - date.fromordinal(context.today).weekday()) % 7)
                size += 7 * (size == context.today and relation == "<")
            days = range(context.today, context.today + DAYS)
            profile, sizes = self._profiles[DAY_OF_MONTH], {str(date.fromordinal(d).day): Decimal(d) for d in days}
        name, nearest_first = profile.slot.name, sorted(sizes, key=lambda value: abs(sizes[value] - size))
        met = [value for value in nearest_first if _TESTS[relation](sizes[value], size)]
        ruled_out = tuple(Item("deny", name, value, False) for value in nearest_first if value not in met)
        if not met:
            yield (Item("inform", name, relation + str(option.value)),)
        elif len(ruled_out) > _MOST_RULED_OUT or len(met) <= (1 if is_day else _MOST_NAMED):
            kept = ruled_out * (len(met) > 1 and len(ruled_out) <= _MOST_RULED_OUT)
            yield from ((*kept, Item("inform", name, value)) for value in met[:_MOST_NAMED])
        else:
            asked = [self._profiles[slot] for slot in context.questioned]
            answered = [p for p in asked if p is profile or (is_day and p.form in ("date", "weekday"))]
            yield *ruled_out, *(Item("inform", p.slot.name, DONTCARE_TEXT) for p in answered)

    def _compared(self, profile: SlotProfile, choice: Choice, context: Context, beside: Items) -> Item:
        """Without an amount to count from, the user is told what it can say."""
        assert profile.scale
        sign, name, cells = str(choice.option.value), profile.slot.name, self._domain.cells[:, profile.number]
        if choice.stance == CHECKS:
            return Item("request", name)
        if len(sign) > 1:  # a superlative; the entities' own amounts are numbered in rising order
            held = cells[self._matching((*context.wishes, *beside), profile.number) & (cells >= 0)]
            cell, sign = int((held.min if sign[0] == "<" else held.max)()) if len(held) else -1, f"{sign[0]}="
        else:
            cell = -1 if context.offer is None else int(cells[context.offer])
        if cell < 0 or choice.stance == REFUSES:
            return Item("help", name)
        return Item("inform", name, Limit(sign, profile.scale.limits[cell].size).text(profile.scale.is_time))

    def _matching(self, wishes: Items, compared: int) -> np.ndarray:
        """The mask of the rows that meet the wishes. Of two for one slot, the later counts."""
        domain, more = self._domain, self._domain.more_cells
        rows, searched = np.ones(len(domain.cells), bool), {slot.name for slot in domain.search_slots}
        stated = {item.slot if item.equal else item: item for item in wishes if item.slot in searched and item.value}
        for item in stated.values():
            slot = self._codec.slot_number(str(item.slot))
            value, scale = self._codec.value_number(slot, item.value), self._profiles[slot].scale
            is_own = slot == compared and not str(item.value).startswith((">", "<"))
            if value >= 0 and not is_own and self._profiles[slot].form != "topic":
                meets = np.isin(domain.cells[:, slot], scale.span(scale.limits[value]) if scale else [value])
                meets[more[(more[:, 1] == slot) & (more[:, 2] == value), 0]] = True
                rows &= meets == item.equal
        return rows
