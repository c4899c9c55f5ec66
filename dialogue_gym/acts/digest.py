"""A system act by slot. The user, the scorer and the system itself all read it in this form."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, UNKNOWN, SystemAct
from dialogue_gym.acts.kinds import MAX_SLOTS, Entity, Flag, SlotSet, TypeSet, Value
from dialogue_gym.compiled.bits import bit, bit_if, has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Record

_UNLISTED = 2**31  # stands for every name that the ontology lacks


class Digest(Record):
    types: TypeSet
    name: Entity  # the one offered, NONE for "nothing matches", or NO_VALUE
    # The question. After `repeat()` the one before it still stands.
    asked: SlotSet
    checked: SlotSet  # "is it this value?"
    checked_requests: SlotSet  # "do you want to know this?"
    about_offer: Flag  # it names an entity, or gives facts about one
    yes_or_no: Flag  # it asks what a bare yes or no would answer
    is_repeat: Flag
    implied: SlotSet  # confirmed in passing
    shown: SlotSet  # given as facts, or as the constraints of a lookup
    stated: SlotSet  # given a value in any way, the name included
    value: Annotated[Array[Value], MAX_SLOTS]


@kernel
def digest(act: SystemAct, under_way: bool, said: Digest) -> None:
    """Fill in `said`, which holds the digest of the last act if the dialogue is `under_way`."""
    said.name = NO_VALUE
    said.types = said.implied = said.shown = said.stated = 0
    said.is_repeat = under_way and act.count == 1 and act.items[0].type == coded.REPEAT
    if not said.is_repeat:
        said.asked = said.checked = said.checked_requests = 0
    for index in range(act.count):
        item = act.items[index]
        said.types |= bit(item.type)
        if item.slot == NO_SLOT or item.type == coded.DENY:
            continue
        if item.slot == NAME:
            if item.type == coded.INFORM and item.value != DONTCARE and item.value != NO_VALUE:
                said.name = _UNLISTED if item.value == UNKNOWN else item.value
                said.value[NAME] = item.value
                said.stated |= bit(NAME)
        elif item.type == coded.REQUEST or item.type == coded.SELECT:
            said.asked |= bit(item.slot)
        elif item.value == NO_VALUE:
            said.checked_requests |= bit_if(item.type == coded.CONFIRM, item.slot)
        else:
            said.value[item.slot] = item.value
            said.stated |= bit(item.slot)
            said.checked |= bit_if(item.type == coded.CONFIRM, item.slot)
            said.implied |= bit_if(item.type == coded.CONFREQ, item.slot)
            said.shown |= bit_if(item.type == coded.INFORM, item.slot)
    if not said.is_repeat:
        said.about_offer = said.name >= 0 or (said.name == NO_VALUE and said.shown != 0)
        said.yes_or_no = (said.checked | said.checked_requests) != 0 or has(said.types, coded.REQMORE)


@kernel
def refusing(said: Digest) -> int:
    """The act types that, in reply to this turn, say no to the offer."""
    return bit(coded.REQALTS) | bit_if(said.about_offer and not said.yes_or_no, coded.NEGATE)


@kernel
def accepting(said: Digest) -> int:
    """The act types that, in reply to this turn, say yes to the offer."""
    return bit_if(said.about_offer, coded.ACK) | bit_if(said.about_offer and not said.yes_or_no, coded.AFFIRM)
