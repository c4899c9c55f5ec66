"""One time slice of the network. The same walk draws a reply, or lists the factors of a given one."""

from typing import Annotated

from dialogue_gym.acts import coded
from dialogue_gym.acts.digest import refusing
from dialogue_gym.acts.kinds import Flag
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int16, Int32, Record, UInt8
from dialogue_gym.compiled.rng import Rng, uniform, weighted_member
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.attention import duration, partly_served
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.bn import nodes
from dialogue_gym.users.bn.nodes import LEVEL_COUNT, SITUATION_COUNT

# Knowledge has a chain for each slot's value, and then one for each slot's request.
CHAINS, NO_CHAIN = 2 * MAX_SLOTS, -1


class Knowledge(Record):
    level: Annotated[Array[UInt8], CHAINS]


# One use of a table. `cell` starts its row; where knowledge is a parent, the row for "low".
class Factor(Record):
    allowed: int
    cell: Int32
    turn: Int32
    chain: Int16
    state: Int16


MAX_FACTORS = 10 * MAX_SLOTS


class Walker(Record):
    table: Annotated[Array[float], nodes.CELLS]
    rng: Rng
    reply: CodedReply
    # When `tracing`, every node takes the state that it has in `given`, and is listed.
    tracing: Flag
    given: CodedReply
    count: int
    factors: Annotated[Array[Factor], MAX_FACTORS]


_MOST_SLOTS_SAID = 7  # so that an act has room for them, and for a denial of each
_BYE, _AFFIRM = 1 << coded.BYE, 1 << coded.AFFIRM


@kernel
def update_knowledge(walker: Walker, knowledge: Knowledge, mind: Mind) -> None:
    """Move on the knowledge of each slot that has come up, given the last exchange. The others stay low."""
    if mind.turn == 0:
        for chain in range(CHAINS):
            knowledge.level[chain] = 0
    heard, last = mind.heard, mind.last
    for about in (nodes.A_VALUE, nodes.A_REQUEST):
        if about == nodes.A_VALUE:
            rest, said, asked, wrong = mind.told | mind.focus, last.inform, heard.asked, mind.wrong
            right = (heard.checked | heard.implied | heard.shown) & mind.grounded
        else:  # an answer about another entity, or under other constraints, no longer counts
            rest, said, asked = mind.goal.requests & (mind.voiced | mind.answered), last.request, heard.checked_requests
            right, wrong = mind.given & mind.answered, ~mind.answered if mind.new_entity else 0
        while rest:
            slot = lowest(rest)
            rest ^= bit(slot)
            system = nodes.GOT_RIGHT if has(right, slot) else nodes.PASSED
            system = nodes.GOT_WRONG if has(wrong, slot) else nodes.ASKED if has(asked, slot) else system
            event = (about * 2 + int(has(said, slot))) * 4 + system
            cell, chain = nodes.KNOWLEDGE + event * LEVEL_COUNT**2, about * MAX_SLOTS + slot
            if walker.tracing:
                _note(walker, cell, chain, 0, 0)
            else:
                cell += int(knowledge.level[chain]) * LEVEL_COUNT
                drawn = uniform(walker.rng) - walker.table[cell]
                knowledge.level[chain] = int(drawn >= 0) + int(drawn >= walker.table[cell + 1])


@kernel
def grounding_chance(walker: Walker, knowledge: Knowledge, mind: Mind) -> float:
    """That the user notices the turn's flaw, given how settled the slot was for it before this turn."""
    row = mind.flaw * LEVEL_COUNT + int(knowledge.level[lowest(mind.flawed)])
    return float(walker.table[nodes.GROUNDING + 2 * row + 1])


@kernel
def give_up_chance(walker: Walker, mind: Mind, lacking: int) -> float:
    """That the user leaves early, in the standing `lacking`."""
    row = (lacking * nodes.DURATION_COUNT + duration(mind)) * 2 + partly_served(mind)
    return float(walker.table[nodes.GIVE_UP + 2 * row + 1])


@kernel
def walk(walker: Walker, knowledge: Knowledge, mind: Mind) -> None:
    """Build `walker.reply`, which the task voices as it is. Each reply has one path."""
    reply, given, may, heard = walker.reply, walker.given, mind.may, mind.heard
    reply.types = reply.inform = reply.change = reply.deny = reply.request = reply.confirm = 0
    question = nodes.ANYTHING_ELSE if has(heard.types, coded.REQMORE) else nodes.NO_QUESTION
    here = mind.situation * 3 + (nodes.CHECK if heard.checked | heard.checked_requests else question)
    markers = may.types & ~_BYE | 1
    if may.types & _BYE and _flip(walker, nodes.CLOSE + here * 2, has(given.types, coded.BYE)):
        reply.types, content = _BYE, nodes.GOODBYE
        markers &= ~refusing(heard)
    else:
        _mention_slots(walker, knowledge, mind)
        _add_asides(walker, mind)
        rest = may.deny
        while rest and size(reply.deny) < _MOST_SLOTS_SAID:
            slot = lowest(rest)
            rest ^= bit(slot)
            reply.deny |= bit_if(
                _flip(walker, nodes.DENY + int(has(reply.inform, slot)) * 2, has(given.deny, slot)), slot
            )
        content = nodes.ASKING if reply.request | reply.confirm else nodes.NO_CONTENT
        content = nodes.VALUES if reply.inform | reply.deny else content
    cell = nodes.MARKER + (here * 4 + content) * coded.TYPE_COUNT
    reply.types |= bit(_pick(walker, cell, markers, given.types & ~_BYE)) & ~1
    _change_values(walker, mind)


@kernel
def _mention_slots(walker: Walker, knowledge: Knowledge, mind: Mind) -> None:
    """Slots come up by kind, the most pressing first, and within a kind in the goal's order."""
    reply, goal, last = walker.reply, mind.goal, mind.last
    groups = (
        (mind.focus, False),
        (mind.pending & ~mind.focus, False),
        (goal.requests & ~mind.answered, True),
        (mind.told & ~mind.pending & ~mind.focus, False),
        (goal.requests & mind.answered, True),
    )
    for left, asking in groups:
        left &= mind.may.request if asking else mind.may.inform
        taken = index = 0
        while left and _slots_said(reply) < _MOST_SLOTS_SAID:
            while index < goal.length and not has(left, goal.order[index]):
                index += 1
            slot = int(goal.order[index]) if index < goal.length else lowest(left)
            left ^= bit(slot)
            if asking:
                role = nodes.JUST_ASKED if has(last.request, slot) else nodes.OPEN
                role = nodes.ANSWERED if has(mind.answered, slot) else role
            else:
                role = _role(mind, slot)
            row = ((role * SITUATION_COUNT + mind.situation) * 4 + _said(reply, taken)) * 2 + int(left == 0)
            cell, chain = (
                nodes.MENTION + row * LEVEL_COUNT * 2,
                (nodes.A_REQUEST if asking else nodes.A_VALUE) * MAX_SLOTS + slot,
            )
            if walker.tracing:
                state = int(has(walker.given.request if asking else walker.given.inform, slot))
                _note(walker, cell, chain, 0b11, state)
            else:
                state = int(uniform(walker.rng) < walker.table[cell + int(knowledge.level[chain]) * 2 + 1])
            taken += state
            reply.request |= bit(slot) if state and asking else 0
            reply.inform |= bit(slot) if state and not asking else 0


@kernel
def _add_asides(walker: Walker, mind: Mind) -> None:
    """Slots outside the goal share one node, so asides are as frequent in a large domain as in a small one."""
    reply, given, may, goal = walker.reply, walker.given, mind.may, mind.goal
    offered = int(mind.entity >= 0)
    for aside in (nodes.ADD, nodes.ASK, nodes.CONFIRM):
        if aside == nodes.ADD:
            left, seen = may.change & ~(mind.focus | mind.pending | mind.told), given.inform
        elif aside == nodes.ASK:
            left, seen = may.request & ~goal.requests, given.request
        else:
            left, seen = may.confirm if offered else 0, given.confirm
        taken = 0
        while left and _slots_said(reply) < _MOST_SLOTS_SAID:
            row = (aside * SITUATION_COUNT + mind.situation) * 4 + _said(reply, taken)
            if not _flip(walker, nodes.ASIDE + row * 2, (seen & left) != 0):
                break
            chosen = bit(_pick(walker, nodes.SLOT + (aside * 2 + offered) * MAX_SLOTS, left, seen & left))
            left &= -chosen ^ chosen  # only later slots can follow
            taken += 1
            reply.inform |= chosen if aside == nodes.ADD else 0
            reply.request |= chosen if aside == nodes.ASK else 0
            reply.confirm |= chosen if aside == nodes.CONFIRM else 0


@kernel
def _change_values(walker: Walker, mind: Mind) -> None:
    """These nodes have no children but each other, so leaving their factors out sums them out."""
    reply = walker.reply
    rest = reply.inform & mind.may.change & ~reply.deny & ~reply.confirm
    if reply.types & _AFFIRM:
        rest &= ~mind.heard.checked
    while rest:
        slot = lowest(rest)
        rest ^= bit(slot)
        row = (_role(mind, slot) * SITUATION_COUNT + mind.situation) * 2 + int(reply.change != 0)
        reply.change |= bit_if(_flip(walker, nodes.CHANGE + row * 2, has(walker.given.change, slot)), slot)


@kernel
def _role(mind: Mind, slot: int) -> int:
    """The slot's state of the parent `informed`, whose first states are those of `role`."""
    if has(mind.focus, slot):
        if not has(mind.wrong, slot):
            return nodes.CALLED_FOR
        return nodes.PRESUMED if has(mind.goal.wanted.slots & ~mind.told, slot) else nodes.MISHEARD
    if has(mind.pending, slot):
        return nodes.UNTOLD
    if has(mind.told, slot):
        return nodes.JUST_TOLD if has(mind.last.inform, slot) else nodes.TOLD
    return nodes.ADDED


@kernel
def _slots_said(reply: CodedReply) -> int:
    return size(reply.inform) + size(reply.request) + size(reply.confirm)


@kernel
def _said(reply: CodedReply, taken: int) -> int:
    return min(taken, 2) + int((reply.inform | reply.request | reply.confirm) != 0)


@kernel
def _flip(walker: Walker, cell: int, seen: bool) -> int:
    if walker.tracing:
        return _note(walker, cell, NO_CHAIN, 0b11, int(seen))
    return int(uniform(walker.rng) < walker.table[cell + 1])


@kernel
def _pick(walker: Walker, cell: int, allowed: int, seen: int) -> int:
    """One of the allowed states, in proportion to the row. A trace takes the first of them that was `seen`."""
    if walker.tracing:
        return _note(walker, cell, NO_CHAIN, allowed, lowest(seen & allowed if seen & allowed else allowed))
    return weighted_member(walker.rng, allowed, walker.table[cell:])


@kernel
def _note(walker: Walker, cell: int, chain: int, allowed: int, state: int) -> int:
    factor = walker.factors[walker.count]
    factor.cell, factor.chain, factor.allowed, factor.state = cell, chain, allowed, state
    walker.count += 1
    return state
