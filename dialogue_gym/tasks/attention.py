"""What a fallible user might overlook, and when it might leave. The chances of both are the simulator's.

`hear` leaves the mind at face value: a wrong value that the system has just said is wrong, and all else is fine.
A simulator may then take the other view of the turn's flaw for the time of one reply. The next turn starts from face
value again, so the mind stays a function of the goal and the acts, and a corpus can be replayed into it.
"""

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NONE
from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.domains.coded.database import OPTION
from dialogue_gym.tasks import state
from dialogue_gym.tasks.outlook import give_way, satisfied, take_stock
from dialogue_gym.tasks.state import CodedReply, Mind


@kernel
def find_flaw(mind: Mind) -> None:
    """Name the most glaring thing that is amiss, as far as the user can know."""
    heard, goal = mind.heard, mind.goal
    if mind.wrong:
        mind.flaw, mind.flawed = _wrong_value(mind), mind.wrong
        return
    in_doubt = goal.wanted.slots & ~mind.assured & (~mind.scope.details | mind.contradicted)
    offer_is_topic = heard.name >= 0 or heard.types == bit(coded.REQMORE)
    if not (in_doubt and mind.fits and offer_is_topic):
        return
    if in_doubt & mind.contradicted:
        mind.flaw, mind.flawed = state.SHOWN_BEFORE, in_doubt & mind.contradicted
    elif in_doubt & mind.told:
        mind.flaw, mind.flawed = state.UNSHOWN if mind.new_entity else state.STILL_UNSHOWN, in_doubt & mind.told
    else:
        mind.flaw, mind.flawed = state.UNTOLD if mind.new_entity else state.STILL_UNTOLD, in_doubt
    if satisfied(mind) and not mind.new_entity:
        mind.flaw = state.AT_THE_END


@kernel
def take_view(mind: Mind, notices: bool) -> None:
    """See the turn as a user does who notices its flaw, or who overlooks it."""
    if notices and mind.wrong:
        return
    plain = mind.face_value
    plain.set_aside, plain.fits, plain.faulty = True, mind.fits, mind.faulty
    plain.wrong, plain.pending, plain.answered = mind.wrong, mind.pending, mind.answered
    if notices:
        mind.wrong, mind.fits, mind.faulty = mind.flawed, False, True
        mind.pending |= mind.flawed
        mind.answered = 0 if mind.scope.by_lookup else mind.answered
    else:
        mind.faulty &= not mind.wrong
        mind.wrong = 0
        mind.pending &= ~mind.flawed
        mind.answered |= mind.given
        mind.fits |= mind.heard.name >= 0
        if mind.heard.name == NONE:
            mind.unmatched = give_way(mind, mind.heard.shown & mind.goal.wanted.slots)
    take_stock(mind)


@kernel
def has_noticed(mind: Mind) -> bool:
    """Whether the user is one who might have overlooked the turn's flaw, and has not."""
    return mind.flaw != state.NO_FLAW and mind.wrong != 0


@kernel
def return_to_face_value(mind: Mind) -> None:
    """Undo `take_view`, once the reply has been made."""
    plain = mind.face_value
    if plain.set_aside:
        plain.set_aside, mind.fits, mind.faulty = False, plain.fits, plain.faulty
        mind.wrong, mind.pending, mind.answered = plain.wrong, plain.pending, plain.answered


@kernel
def standing(mind: Mind) -> int:
    """What the user would go without if it left now, or STAYING where it has no cause to, or may not."""
    if mind.turn == 0 or satisfied(mind):
        return state.STAYING
    if mind.scope.details and mind.booking and mind.fits and not mind.declined:  # a booking takes several turns
        if mind.heard.shown & mind.booking and mind.reservation.stage == OPTION and mind.reservation.is_new:
            return state.STAYING
        if mind.heard.asked & mind.scope.details & ~mind.told:
            return state.SEARCHING if mind.leaves else state.STAYING
    open_requests = mind.goal.requests & ~mind.answered
    if mind.fits and not mind.declined and not open_requests & mind.voiced:
        return state.UNASKED if mind.fallible else state.STAYING
    if not mind.leaves:
        return state.STAYING
    if mind.fits:
        return state.WAITING
    return state.LET_DOWN if mind.faulty or mind.heard.name == NONE else state.SEARCHING


@kernel
def duration(mind: Mind) -> int:
    """One of DURATIONS."""
    reached = 0
    for start in state.DURATION_STARTS:
        reached += mind.turn >= start
    return max(reached - 1, 0)


@kernel
def partly_served(mind: Mind) -> int:
    """1 if something that the user asked for has been answered, and else 0."""
    return int((mind.answered & mind.voiced) != 0)


@kernel
def leave(mind: Mind, thanks: bool, reply: CodedReply) -> None:
    """Make the reply a goodbye, although the user is not satisfied."""
    reply.inform = reply.change = reply.deny = reply.request = reply.confirm = 0
    reply.types = bit(coded.BYE) | bit(coded.THANKYOU) if thanks else bit(coded.BYE)
    mind.may.types |= reply.types


@kernel
def _wrong_value(mind: Mind) -> int:
    """NO_FLAW where it cannot be overlooked: the user knows its own calendar."""
    heard, by_calendar = mind.heard, mind.scope.by_calendar
    if heard.name == NONE:
        return state.IN_NO_MATCH if heard.shown & mind.goal.wanted.slots and not by_calendar else state.NO_FLAW
    if heard.name >= 0:
        return state.NO_FLAW if by_calendar and not has(mind.goal.free, heard.name) else state.SHOWN
    return state.CHECKED if mind.wrong & heard.checked else state.SHOWN
