"""Editing an act so that it stays sorted, well-formed and inside the ontology."""

from dialogue_gym.acts.coded import (
    AFFIRM,
    DENY,
    DONTCARE,
    INFORM,
    MAX_USER_ITEMS,
    NEGATE,
    NO_SLOT,
    NO_VALUE,
    REQUEST,
    CodedItem,
    UserAct,
    item_key,
)
from dialogue_gym.channel.forms.tables import (
    BECOME,
    DELETE,
    INSERT,
    LOTS,
    NULL_ROW,
    SLOT,
    STEPS,
    VALUE,
    EditTable,
    ErrorTables,
    SlotList,
    ValueOdds,
)
from dialogue_gym.compiled.bits import has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Floats
from dialogue_gym.compiled.rng import Rng, below, uniform

NO_ITEM = -1


@kernel
def add_in_order(act: UserAct, kind: int, slot: int, value: int) -> None:
    """Add an item to a sorted act that has room for it."""
    at = act.count
    item = act.items[at]
    item.type, item.slot, item.value = kind, slot, value
    key = item_key(item)
    while at and item_key(act.items[at - 1]) > key:
        act.items[at] = act.items[at - 1]
        at -= 1
    item = act.items[at]
    item.type, item.slot, item.value = kind, slot, value
    act.count += 1


@kernel
def remove(act: UserAct, index: int) -> None:
    """Take out item `index`, keeping the order of the others."""
    act.count -= 1
    for later in range(index, act.count):
        act.items[later] = act.items[later + 1]
    vacant = act.items[act.count]
    vacant.type, vacant.slot, vacant.value = 0, 0, 0  # or what went unheard could be read from the padding


@kernel
def force_change(act: UserAct) -> None:
    """Where the model's edits lead nowhere in this domain, the error rate must still hold."""
    if act.count:
        remove(act, act.count - 1)
    else:
        add_in_order(act, AFFIRM, NO_SLOT, NO_VALUE)


@kernel
def position(act: UserAct, kind: int, slot: int, value: int) -> int:
    """Where the act has this item, or NO_ITEM."""
    found = NO_ITEM
    for index in range(act.count):
        item = act.items[index]
        if (item.type == kind) & (item.slot == slot) & (item.value == value):
            found = index
    return found


@kernel
def contains(act: UserAct, item: CodedItem) -> bool:
    """Whether the act has this very item."""
    return position(act, item.type, item.slot, item.value) >= 0


@kernel
def sort_items(source: UserAct, target: UserAct) -> None:
    """Copy the items in order, each once."""
    target.count = 0
    for index in range(source.count):
        item = source.items[index]
        if not contains(target, item):
            add_in_order(target, item.type, item.slot, item.value)


@kernel
def edit(tables: ErrorTables, confusions: EditTable, values: Array[ValueOdds] | None, act: UserAct, index: int) -> None:
    """Let one edit befall item `index`, or add an item if there is none such. An item that would clash is left out.

    `values`, which only the speech form has, holds each value's rivals. Without it, a new value is drawn evenly.
    """
    kind, slot, value = NULL_ROW, NO_SLOT, NO_VALUE
    if 0 <= index < act.count:
        item = act.items[index]
        kind, slot, value = int(item.type), int(item.slot), int(item.value)
    drawn = confusions.edits[kind * LOTS + below(tables.rng, LOTS)]
    action = drawn.action
    if action == INSERT:
        slot, value = NO_SLOT, NO_VALUE
    else:
        remove(act, index)
    if action == DELETE or (action < BECOME and kind > DENY):
        return
    kind = int(drawn.type) if action >= BECOME else kind
    if kind > DENY:
        slot, value = NO_SLOT, NO_VALUE
    else:
        slots = tables.requestable if kind == REQUEST else tables.constraints
        if not slots.count:
            return
        keeps_slot = action != SLOT and slot != NO_SLOT and has(slots.mask, slot)
        moves = not keeps_slot or (action == VALUE and kind == REQUEST)
        if moves:
            slot = _other_slot(tables.rng, slots, slot)
            value = DONTCARE if value == DONTCARE else NO_VALUE
        if kind == REQUEST:
            value = NO_VALUE
        elif action == VALUE or (value < 0 and value != DONTCARE):
            value = _other_value(tables, confusions, values, slot, value)
        if values is not None and moves and kind == INFORM and value == DONTCARE:
            slot = _slot_in_question(tables)
    if act.count < MAX_USER_ITEMS and not _clashes(act, kind, slot, value):
        add_in_order(act, kind, slot, value)


@kernel
def draw_score(rng: Rng, quantiles: Floats) -> float:
    """A draw from the distribution that has these evenly spaced quantiles."""
    place = uniform(rng) * STEPS
    step = int(place)
    return quantiles[step] + (quantiles[step + 1] - quantiles[step]) * (place - step)


@kernel
def _other_slot(rng: Rng, slots: SlotList, old: int) -> int:
    """Any slot but the old one, unless it is the only one."""
    skips = int(old != NO_SLOT and has(slots.mask, old) and slots.count > 1)
    place = below(rng, slots.count - skips)
    return int(slots.members[place + (skips & int(slots.members[place] >= old))])


@kernel
def _slot_in_question(tables: ErrorTables) -> int:
    """A false "any" names no slot, so it is taken for the answer to the system's question, if there was one."""
    asked = tables.asked & tables.constraints.mask
    return lowest(asked) if size(asked) == 1 else NO_SLOT


@kernel
def _other_value(
    tables: ErrorTables, confusions: EditTable, values: Array[ValueOdds] | None, slot: int, old: int
) -> int:
    rng, count, skips = tables.rng, tables.value_count[slot], int(old >= 0)
    if count <= skips or (old != DONTCARE and uniform(rng) < confusions.dontcare):
        return DONTCARE
    if values is not None:  # noqa: SIM102 (numba drops this branch only if the test stands alone)
        if old >= 0 and uniform(rng) < confusions.alike:
            rivals = values[tables.first_value[slot] + old].rivals
            return int(rivals[below(rng, len(rivals))])
    value = below(rng, count - skips)
    return value + (skips & int(value >= old))


@kernel
def _clashes(act: UserAct, kind: int, slot: int, value: int) -> bool:
    """Whether the act has the item already, or its opposite, or another value in its place."""
    opposite = -1
    if kind == INFORM or kind == DENY:
        opposite = INFORM + DENY - kind
    elif kind == AFFIRM or kind == NEGATE:
        opposite = AFFIRM + NEGATE - kind
    clash = False
    for index in range(act.count):
        item = act.items[index]
        clash |= (item.slot == slot) & ((item.type == kind) | ((item.type == opposite) & (item.value == value)))
    return clash
