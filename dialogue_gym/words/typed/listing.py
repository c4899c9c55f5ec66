"""From the network's chances to a list of scored acts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import TypeVar

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, Act, Item, split_bound
from dialogue_gym.acts.coded import MAX_USER_ITEMS, TYPE_NAMES
from dialogue_gym.acts.transcript import NBest
from dialogue_gym.domains.coded.codec import CARRIERS
from dialogue_gym.words.prompts import ASKING, OFFERING, PROPOSING
from dialogue_gym.words.typed.doubts import trust
from dialogue_gym.words.typed.meanings import Choice, Items, Meanings
from dialogue_gym.words.typed.network import Chances
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import (
    CHECKS,
    COMPARATIVE,
    MARKERS,
    RELATIONS,
    STRANGER,
    WANTS,
    Context,
    Token,
)

_LEAST = 0.02  # the chance of a choice that is worth listing
_LEAST_OF_A_MARKER = 0.1
_WIDTH = 12  # ways to take a text that are kept at each step
_CARRIERS = [TYPE_NAMES[kind] for kind in CARRIERS]
_T = TypeVar("_T")


class Lister:
    """For one domain."""

    def __init__(self, spotter: Spotter) -> None:
        self._domain, self._profiles, self._meanings = spotter.domain, spotter.profiles, Meanings(spotter)
        self._slots = {slot.name: slot for slot in spotter.domain.slots}

    def acts(self, tokens: list[Token], chances: Chances, context: Context) -> NBest:
        """Best first. The scores leave a share for whatever the best reading does not explain."""
        paths = _likeliest(self._choices(tokens, chances))
        markers = _likeliest(map(_whether, MARKERS, chances.markers.tolist()))
        settled, scores = tuple(token.settled for token in tokens if token.settled), defaultdict[Act, float](float)
        for choices, p in paths:
            ways = list(islice(self._ways(_with_strangers_joined(choices), context), _WIDTH))
            for items, (said, q) in product(ways, markers):
                if p * q >= _LEAST * paths[0][1] * markers[0][1]:
                    scores[self._act((*settled, *items), set(filter(None, said)), context)] += p * q / len(ways)
        share = trust(tokens, paths[0][0], set(filter(None, markers[0][0])))
        return sorted(((act, share * score) for act, score in scores.items()), key=lambda pair: -pair[1])

    def _choices(self, tokens: list[Token], chances: Chances) -> Iterator[list[tuple[Choice | None, float]]]:
        first = 0
        for token, relations in zip(tokens, chances.relations, strict=True):
            own, first = chances.stances[first : first + len(token.options)], first + len(token.options)
            listed: list[tuple[Choice | None, float]] = [(None, 1 - float(own.sum()))]
            for place, stance in np.argwhere(own >= _LEAST).tolist():
                option, p = token.options[place], float(own[place, stance])
                if stance in (WANTS, CHECKS) and self._meanings.takes_a_relation(option):
                    listed += [
                        (Choice(option, stance, sign), p * q) for sign, q in zip(RELATIONS, relations, strict=True)
                    ]
                else:
                    listed.append((Choice(option, stance), p))
            listed = [(choice, float(p)) for choice, p in listed if p >= _LEAST] or listed[:1]
            yield [(choice, p / sum(q for _, q in listed)) for choice, p in listed]

    def _ways(self, choices: list[Choice], context: Context) -> Iterator[Items]:
        """Two values for one slot, as in "Thai or Indian", are two ways, unless they are the ends of a range."""
        plain = [choice for choice in choices if choice.option.kind != COMPARATIVE]
        for parts in islice(product(*(self._meanings.ways(choice, context) for choice in plain)), _WIDTH):
            said = tuple(item for part in parts for item in part)
            for choice in choices:
                if choice.option.kind == COMPARATIVE:
                    (item,), *_ = self._meanings.ways(choice, context, said)
                    is_covered = any(other.slot == item.slot and other.value for other in said)
                    said += (item,) * (not is_covered or (len(str(choice.option.value)) > 1 and bool(item.value)))
            refused = {item[1:3] for item in said if not item.equal}
            valued = {item.slot for item in said if item.type == "inform" and item.value != DONTCARE_TEXT}
            rivals: dict[object, dict[Item, None]] = defaultdict(dict)
            for item in said:
                if item.type != "inform":
                    rivals[item][item] = None
                elif item[1:3] not in refused and not (item.value == DONTCARE_TEXT and item.slot in valued):
                    rivals[item.slot, split_bound(str(item.value))[0][:1]][item] = None
            for items in islice(product(*rivals.values()), _WIDTH):
                yield (*items, *self._left_over(items))

    def _left_over(self, items: Items) -> Iterator[Item]:
        """Whoever rules out all of a slot's values but one wants that one."""
        refused = defaultdict(set)
        for item in items:
            refused[str(item.slot)].add(None if item.equal else item.value)
        for name, values in refused.items():
            if None not in values and len(values) > 1 and not self._slots[name].bound:
                left = list(islice((value for value in self._slots[name].values if value not in values), 2))
                yield from (Item("inform", name, value) for value in left if len(left) == 1)

    def _act(self, items: Items, markers: set[str], context: Context) -> Act:
        """Markers lead and a goodbye comes last. A marker carries the values, as in `negate(food=Thai)`."""
        given = {item.slot for item in items if item.value}
        asked = [self._profiles[slot] for slot in context.questioned]
        if "indifferent" in markers:
            names = [None] if context.repeated or not asked else [profile.slot.name for profile in asked]
            items += tuple(
                Item("inform", name, DONTCARE_TEXT) for name in names if name not in given and (name or not given)
            )
        if {"affirm", "negate"} <= markers:
            markers -= {"affirm", "negate"}
        is_flag = context.kind == ASKING and len(asked) == 1 and asked[0].form == "flag"
        if is_flag and (answer := markers & {"affirm", "negate"}):
            markers -= answer
            items += (self._meanings.answer(asked[0].number, "affirm" in answer),) * (asked[0].slot.name not in given)
        if "books" in markers and not given and not markers & {"negate", "reqalts"}:
            if context.kind == PROPOSING:
                markers |= set() if "ack" in markers else {"affirm"}
            elif self._domain.traits.has_details:
                items += (Item("request", self._domain.slots[-1].name),)
            elif not items:
                markers.add("ack" if context.kind == OFFERING else "hello")
        types = markers | {item.type for item in items}
        is_carried = any(item.type == "inform" and item.slot for item in items)
        carrier = next((kind for kind in _CARRIERS if kind in types and is_carried), "inform")
        listed = [
            Item(marker) for marker in MARKERS if marker in markers and marker in TYPE_NAMES and marker != carrier
        ]
        listed += [item._replace(type=carrier) if item.type == "inform" and item.slot else item for item in items]
        return Act(sorted(listed, key=lambda item: item.type == "bye")[: MAX_USER_ITEMS - 1])


def _whether(marker: str, p: float) -> list[tuple[str | None, float]]:
    if not _LEAST_OF_A_MARKER <= p <= 1 - _LEAST:
        return [(marker if p > 0.5 else None, 1.0)]
    return [(marker, p), (None, 1 - p)]


def _likeliest(steps: Iterable[list[tuple[_T, float]]]) -> list[tuple[tuple[_T, ...], float]]:
    """The best ways to take one of each step's independent choices."""
    paths: list[tuple[tuple[_T, ...], float]] = [((), 1.0)]
    for step in steps:
        paths = [((*path, choice), p * q) for path, p in paths for choice, q in step]
        if len(step) > 1:
            paths = sorted(paths, key=lambda pair: -pair[1])[:_WIDTH]
    return paths


def _with_strangers_joined(choices: Iterable[Choice | None]) -> list[Choice]:
    """Neighbouring strange words are one value."""
    joined: list[Choice | None] = [None]
    for choice in choices:
        last = joined[-1]
        if choice and last and choice.option.kind == last.option.kind == STRANGER:
            readings = (((last.option.slot, f"{last.option.value} {choice.option.value}"),),)
            joined[-1] = last._replace(option=last.option._replace(readings=readings))
        else:
            joined.append(choice)
    return list(filter(None, joined))
