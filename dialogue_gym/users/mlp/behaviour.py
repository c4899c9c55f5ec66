"""Drawing a reply from the network, and finding the chance of a given one. Both take the same steps."""

from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Floats
from dialogue_gym.compiled.rng import Rng, uniform
from dialogue_gym.tasks.state import Mind
from dialogue_gym.users.mlp.choices import (
    CHANGE,
    DECISION_COUNT,
    FIRST_OPTION,
    changeable,
    feasible_options,
    slot_count,
)
from dialogue_gym.users.mlp.network import CodedNetwork, note_option, odds_of, slot_odds, start_reply


@kernel
def decide(net: CodedNetwork, outputs: Floats, narrow: Floats, mind: Mind, rng: Rng, drawing: bool) -> float:
    """After the trunk has run: fill the open draft, or else follow the full one and return its chance."""
    draft, chance = net.draft, 1.0
    start_reply(net, outputs)
    for decision in range(DECISION_COUNT):
        options = feasible_options(draft, decision)
        if size(options) > 1:
            chance *= _choose_option(net, options, rng, drawing)
        else:
            draft.taken |= options
        if not has(draft.taken, FIRST_OPTION[decision]):
            note_option(net, outputs, lowest(draft.taken & options))
    for kind in range(CHANGE):
        count = slot_count(draft, kind)
        if 0 < count < size(draft.candidates[kind]):
            chance *= _choose_slots(net, narrow, kind, count, rng, drawing)
        else:
            draft.slots[kind] = draft.candidates[kind] if count else 0
    changes, rest, net.change_chance = 0 if drawing else draft.slots[CHANGE], changeable(mind, draft), 1.0
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        odds = slot_odds(net, narrow, slot, CHANGE)
        if drawing:
            changes |= bit_if(uniform(rng) * (1 + odds) < odds, slot)
        else:
            net.change_chance *= (odds if has(changes, slot) else 1.0) / (1 + odds)
    draft.slots[CHANGE] = changes
    return chance


@kernel
def _choose_option(net: CodedNetwork, options: int, rng: Rng, drawing: bool) -> float:
    """A softmax over the feasible options."""
    total, rest = 0.0, options
    while rest:
        net.odds[lowest(rest)] = odds = odds_of(net.outputs[lowest(rest)])
        total += odds
        rest ^= bit(lowest(rest))
    if drawing:
        left, rest = uniform(rng) * total - net.odds[lowest(options)], options
        while left >= 0 and size(rest) > 1:
            rest ^= bit(lowest(rest))
            left -= net.odds[lowest(rest)]
        net.draft.taken |= bit(lowest(rest))
    return net.odds[lowest(net.draft.taken & options)] / total


@kernel
def _choose_slots(net: CodedNetwork, narrow: Floats, kind: int, count: int, rng: Rng, drawing: bool) -> float:
    """A set of `count` candidates, in proportion to the product of their odds. The order of the slots has no effect."""
    draft, subsets = net.draft, net.subsets
    rest, idle = draft.candidates[kind], draft.idle[kind]
    candidates = size(rest)
    # subsets[n, k] sums that product over all sets of k among the first n candidates. Row 0 and column 0 never change.
    for index in range(candidates):
        slot = net.members[index] = lowest(rest)
        rest ^= bit(slot)
        odds = net.odds[index] = slot_odds(net, narrow, slot, kind) / (size(idle) if has(idle, slot) else 1)
        for taken in range(count):
            subsets[index + 1, taken + 1] = subsets[index, taken + 1] + odds * subsets[index, taken]
    slots, product, left = 0 if drawing else draft.slots[kind], 1.0, count
    for index in range(candidates - 1, -1, -1):
        if drawing and left:
            slots |= bit_if(uniform(rng) * subsets[index + 1, left] >= subsets[index, left], net.members[index])
        if has(slots, net.members[index]):
            product *= net.odds[index]
            left -= 1
    draft.slots[kind] = slots
    return product / subsets[candidates, count]
