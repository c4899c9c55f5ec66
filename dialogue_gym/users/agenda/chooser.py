"""Making the choice at a decision point, and recording it."""

from dialogue_gym.compiled.bits import bit, lowest, size
from dialogue_gym.compiled.jit import Record, kernel, record
from dialogue_gym.compiled.rng import RNG, fraction, uniform, weighted_member
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import REPLY
from dialogue_gym.users.agenda.points import POINTS

_MAX_STEPS = 8 * MAX_SLOTS
# `inform` and `request` are the reply as it stood when the choice was made.
STEP = record(point="i4", option="i4", allowed="i8", inform="i8", request="i8")

CHOOSER = record(
    weight=("f8", (len(POINTS), MAX_SLOTS)),
    spread=("f8", (len(POINTS), MAX_SLOTS)),  # a dialogue's own weight is up to this much higher
    varied="u1",
    drawn=("f8", MAX_SLOTS),
    rng=RNG,
    persona="u8",
    # When `exploring`, the first `forced` choices follow `path` and the others take their first option.
    exploring="u1",
    forced="i8",
    steps="i8",
    marked="u1",  # the last step chose the marker
    path=(STEP, _MAX_STEPS),
    reply=REPLY,
)


@kernel
def choose(chooser: Record, point: int, allowed: int) -> int:
    """One of the allowed options of a multinomial point."""
    if size(allowed) == 1:
        return lowest(allowed)
    if chooser.exploring:
        option = chooser.path[chooser.steps].option if chooser.steps < chooser.forced else lowest(allowed)
    elif chooser.varied:
        rest = allowed
        while rest:
            option = lowest(rest)
            rest ^= bit(option)
            share = fraction(chooser.persona, point * MAX_SLOTS + option)
            chooser.drawn[option] = chooser.weight[point, option] + share * chooser.spread[point, option]
        option = weighted_member(chooser.rng, allowed, chooser.drawn)
    else:
        option = weighted_member(chooser.rng, allowed, chooser.weight[point])
    return _note(chooser, point, option, allowed)


@kernel
def go_on(chooser: Record, point: int) -> int:
    """One trial of a geometric point: 1 to go on, 0 to stop."""
    if chooser.exploring:
        option = chooser.path[chooser.steps].option if chooser.steps < chooser.forced else 0
    else:
        chance = chooser.weight[point, 1]
        if chooser.varied:
            chance += fraction(chooser.persona, point * MAX_SLOTS) * chooser.spread[point, 1]
        option = int(uniform(chooser.rng) < chance)
    return _note(chooser, point, option, 0b11)


@kernel
def _note(chooser: Record, point: int, option: int, allowed: int) -> int:
    step = chooser.path[chooser.steps]
    step.point, step.option, step.allowed = point, option, allowed
    step.inform, step.request = chooser.reply.inform, chooser.reply.request
    chooser.steps += 1
    return int(option)
