"""What the system has just said, as far as it bears on how the reply is worded and understood."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE, NONE, SystemAct
from dialogue_gym.compiled.bits import bit, bit_if, lowest, size
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Int32, Record
from dialogue_gym.domains.domain import MAX_SLOTS

# Fitted weights are stored under these numbers.
OPEN, ASKING, CHECKING, CHOOSING, OFFERING, PROPOSING, NO_MATCH, INVITING = 0, 1, 2, 3, 4, 5, 6, 7


class Prompt(Record):
    kind: int
    repeated: bool  # the system only asked for a repeat, so all else is from the act before
    # Sets of slots
    questioned: int  # asked for or checked
    checked: int
    stated: int  # given a value
    value: Annotated[Array[Int32], MAX_SLOTS]


@stage
def note_prompts(booking_slot: int, system_acts: Array[SystemAct], prompts: Array[Prompt]) -> None:
    """Take in one system act a row. `booking_slot` is NO_SLOT in a task that does not book."""
    for row in range(len(prompts)):
        note_prompt(booking_slot, system_acts[row], prompts[row])


@kernel
def note_prompt(booking_slot: int, act: SystemAct, prompt: Prompt) -> None:
    """Take in a system act. After `repeat()` or `help()` the question before it still stands."""
    prompt.repeated = act.count == 1 and (act.items[0].type == coded.REPEAT or act.items[0].type == coded.HELP)
    if prompt.repeated:
        return
    prompt.questioned = prompt.checked = prompt.stated = 0
    statement = question = OPEN
    for index in range(act.count):
        item = act.items[index]
        if item.type == coded.REQMORE and statement == OPEN:
            statement = INVITING
        if item.slot == NO_SLOT or item.type == coded.DENY:
            continue
        has_value = item.value != NO_VALUE
        if has_value:
            prompt.stated |= bit(item.slot)
            prompt.value[item.slot] = item.value
        if item.type == coded.REQUEST or item.type == coded.SELECT:
            question = ASKING if item.type == coded.REQUEST else CHOOSING
            prompt.questioned |= bit(item.slot)
        elif item.type == coded.CONFIRM:
            question = CHECKING
            prompt.checked |= bit_if(has_value, item.slot)
        elif item.slot == booking_slot:
            statement = PROPOSING
        elif item.slot == NAME and statement != PROPOSING:
            statement = NO_MATCH if item.value == NONE else OFFERING
    prompt.questioned |= prompt.checked
    prompt.kind = statement if question == OPEN else question


@kernel
def sole_question(prompt: Prompt) -> int:
    """The slot that "I don't care" would refer to, or NO_SLOT."""
    return lowest(prompt.questioned) if size(prompt.questioned) == 1 else NO_SLOT
