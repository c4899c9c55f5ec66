"""What typed words mean for a booking, or for a named entity, beyond the act that the decoder reads in them."""

import re

from dialogue_gym.acts.act import DONTCARE_TEXT, Act, Item
from dialogue_gym.acts.coded import NAME
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.coded.database import FINAL, OPTION
from dialogue_gym.domains.domain import NAMED_SLOT, Domain
from dialogue_gym.policies.manager.name_lookup import Directory

_BOOKS = re.compile(r"\b(?:book|reserve|a (?:booking|reservation|table|room|ticket)|try again)\b", re.IGNORECASE)
_CANCELS = re.compile(r"\bcancel\b", re.IGNORECASE)
_NEGATES = re.compile(r"(?<!why )\bnot\b|n['\u2019]t\b|\b(?:dont|never|cannot|no need)\b", re.IGNORECASE)
_HEDGES = re.compile(r"\b(?:but|if|unless|instead|except|later|maybe|wait|hold on|hang on|how|when)\b", re.IGNORECASE)
_YES, _IDLE = ("affirm", "ack"), frozenset(("hello", "affirm", "ack", "negate", "thankyou", "reqalts", "help"))


def about_booking(domain: Domain, text: str, act: Act, is_proposed: bool) -> Act:
    """The decoder was fitted on calls that book nothing, and hears a yes in "don't book it"."""
    stages, has_slots = domain.slots[-1], any(item.slot for item in act)
    is_negated, is_hedged = bool(_NEGATES.search(text)), bool(_HEDGES.search(text))
    rest = [item for item in act if item.type not in _IDLE]
    if _CANCELS.search(text) and not any(item.value for item in act):
        is_order = not (is_negated or is_hedged)
        return Act([Item("deny", stages.name, stages.values[FINAL], False)] if is_order else rest)
    if _BOOKS.search(text) and is_negated and not has_slots:
        return Act([Item("deny", stages.name, stages.values[OPTION], False), *rest])
    is_unread = not has_slots and (text.rstrip().endswith("?") or any(map(str.isdigit, text)))
    if is_proposed and (is_negated or is_hedged or is_unread):
        act = Act(
            item._replace(type="inform") if item.type in _YES else item
            for item in act
            if item.slot or item.type not in _YES
        )
    if _BOOKS.search(text) and not has_slots and set(act.types) <= {"hello", "help", "null"}:
        return Act([Item("request", stages.name)])
    return act


def with_name_settled(codec: Codec, directory: Directory, wishes: Items, act: Act) -> Act:
    """A name lifts the earlier wishes that its entity lacks. A wish for something else lifts an earlier name."""
    domain, stated = codec.domain, codec.encode(_stated(directory.split(act)[0]), True)
    given = {slot: value for _, slot, value in stated}
    if (entity := given.get(domain.named_slot or NAME, -1)) >= 0:
        searched = [wish for wish in wishes if domain.slots[wish[1]] in domain.search_slots and wish[1] not in given]
        lifted = [
            domain.slots[wish[1]].name for wish in searched if wish[2] >= 0 and not directory.met(entity, (wish,))
        ]
        return Act([*act, *(Item("inform", name, DONTCARE_TEXT) for name in lifted)])
    earlier = [value for _, slot, value in wishes if slot == domain.named_slot and value >= 0]
    searched = [item for item in stated if item[2] >= 0 and domain.slots[item[1]] in domain.search_slots]
    wants_another = "reqalts" in act.types and not given
    if earlier and (wants_another or directory.met(earlier[0], tuple(searched)) < len(searched)):
        return Act([*act, Item("inform", NAMED_SLOT, DONTCARE_TEXT)])
    return act


def _stated(act: Act) -> Act:
    return Act(
        Item("inform", item.slot, item.value)
        for item in act
        if item.slot and item.value and item.equal and item.type != "confirm"
    )
