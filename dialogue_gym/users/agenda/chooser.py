"""Making the choice at a decision point, and recording it."""

from typing import Annotated

from dialogue_gym.acts.kinds import Flag, Hash
from dialogue_gym.compiled.bits import bit, lowest, size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Grid, Int32, Record
from dialogue_gym.compiled.rng import Rng, fraction, uniform, weighted_member
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import CodedReply
from dialogue_gym.users.agenda.points import POINTS

_MAX_STEPS = 8 * MAX_SLOTS


# `inform` and `request` are the reply as it stood when the choice was made.
class PathStep(Record):
    point: Int32
    option: Int32
    allowed: int
    inform: int
    request: int


class Chooser(Record):
    weight: Annotated[Grid[float], len(POINTS), MAX_SLOTS]
    spread: Annotated[Grid[float], len(POINTS), MAX_SLOTS]  # a dialogue's own weight is up to this much higher
    varied: Flag
    methodical: Flag  # it checks each of its constraints once for each offer
    drawn: Annotated[Array[float], MAX_SLOTS]
    rng: Rng
    persona: Hash
    # When `exploring`, the first `forced` choices follow `path` and the others take their first option.
    exploring: Flag
    forced: int
    steps: int
    marked: Flag  # the last step chose the marker
    path: Annotated[Array[PathStep], _MAX_STEPS]
    reply: CodedReply


@kernel
def choose(chooser: Chooser, point: int, allowed: int) -> int:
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
def go_on(chooser: Chooser, point: int) -> int:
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
def _note(chooser: Chooser, point: int, option: int, allowed: int) -> int:
    step = chooser.path[chooser.steps]
    step.point, step.option, step.allowed = point, option, allowed
    step.inform, step.request = chooser.reply.inform, chooser.reply.request
    chooser.steps += 1
    return int(option)
