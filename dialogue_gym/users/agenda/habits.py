"""Habits of speech that no corpus of ours shows, as changes to a fitted agenda user. Every number here is a prior."""

from itertools import product

import numpy as np

from dialogue_gym.acts.kinds import Names
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.compiled.rng import fraction
from dialogue_gym.tasks.state import SITUATIONS, Mind
from dialogue_gym.users.agenda.chooser import Chooser
from dialogue_gym.users.agenda.points import MOVES, PER_SITUATION, POINTS, SITUATED, SLOT_MOVES

HABITS = Names()
BARE_GREETING = HABITS.add("bare_greeting")
BARE_REFUSAL = HABITS.add("bare_refusal")
CHECKING = HABITS.add("checking")
ACKNOWLEDGING = HABITS.add("acknowledging")
ONE_AT_A_TIME = HABITS.add("one_at_a_time")
ALL_AT_ONCE = HABITS.add("all_at_once")

# A style is a set of habits. These are equally likely, so each habit has one chance in three, whatever the others
# are. Only the two paces exclude each other.
_TRAITS = [(0, 0, bit(habit)) for habit in (BARE_GREETING, BARE_REFUSAL, CHECKING, ACKNOWLEDGING)]
STYLES = np.array([sum(habits) for habits in product(*_TRAITS, (0, bit(ONE_AT_A_TIME), bit(ALL_AT_ONCE)))])

_STYLE_DRAW = 2**42  # a place in the user's random stream that nothing else uses
_OPTIONS = max(len(point.options or ()) for point in SITUATED)
_NEARLY_ALWAYS = 19.0
_GOOD_OFFER = ("early_offer", "offered", "answered")
_QUESTION = ("asked", "asked_again", "asked_other")
_TAKEN_IN = (*_QUESTION, *_GOOD_OFFER, "no_match", "satisfied", "prompted")  # none of these calls for a yes or a no
_BUILDING_UP = (*_QUESTION, *_GOOD_OFFER, "greeted", "checked_right", "prompted")

# By habit: situations, a decision, and its new chance to go on or the weights to add. The fitted weights sum to one
# and stay, so no habit can hold a caller for ever.
_CHANGES: dict[int, list[tuple[tuple[str, ...], str, float | dict[str, float]]]] = {
    BARE_GREETING: [
        (("greeted",), "move", {"nothing": _NEARLY_ALWAYS}),
        (("greeted",), "marker_alone", {"hello": _NEARLY_ALWAYS}),
    ],
    BARE_REFUSAL: [
        (("wrong_offer",), "move", {"nothing": 2}),
        (("wrong_offer",), "marker_alone", {"reqalts": _NEARLY_ALWAYS / 2, "negate": _NEARLY_ALWAYS / 2}),
    ],
    CHECKING: [((*_GOOD_OFFER, "satisfied"), "move", {"confirm": _NEARLY_ALWAYS})],
    ACKNOWLEDGING: [
        (("early_offer", "offered"), "move", {"nothing": 0.5}),
        *((_TAKEN_IN, f"marker_{kind}", {"ack": _NEARLY_ALWAYS}) for kind in ("alone", "informing", "asking")),
    ],
    ONE_AT_A_TIME: [(tuple(SITUATIONS), f"more_{MOVES[move]}", 0) for move in SLOT_MOVES],
    ALL_AT_ONCE: [
        ((*_BUILDING_UP, "checked_wrong", "misheard", "wrong_offer"), "more_answer", 1),
        *((_BUILDING_UP, f"more_{move}", 1) for move in ("volunteer", "request")),
        (_GOOD_OFFER, "more_insist", 1),
    ],
}


def habit_tables(chooser: Chooser) -> Floats:
    """By point and option, what each habit adds to the chooser's weights. The weights themselves come last."""
    numbers = {point.name: number for number, point in enumerate(POINTS)}
    tables = np.zeros((len(HABITS) + 1, len(POINTS), _OPTIONS))
    tables[-1] = chooser["weight"][:, :_OPTIONS]
    for habit, changes in _CHANGES.items():
        for situations, decision, change in changes:
            points = [numbers[f"{situation}.{decision}"] for situation in situations]
            if isinstance(change, dict):
                for option, weight in change.items():
                    tables[habit, points, (POINTS[points[0]].options or ()).index(option)] = weight
            else:
                tables[habit, points, :2] = (1 - change, change) - tables[-1, points, :2]
    return tables


@kernel
def style_of(styles: Ints, mind: Mind) -> int:
    """The one of the styles that this caller has throughout."""
    return int(styles[int(fraction(mind.persona, _STYLE_DRAW) * len(styles))])


@kernel
def take_on(chooser: Chooser, tables: Floats, style: int, situation: int) -> None:
    """Give the chooser the weights of this style, in this situation."""
    chooser.methodical = has(style, CHECKING)
    first, fitted = situation * PER_SITUATION, len(tables) - 1
    for point in range(first, first + PER_SITUATION):
        for option in range(_OPTIONS):
            chooser.weight[point, option] = tables[fitted, point, option]
    while style:
        habit = lowest(style)
        style ^= bit(habit)
        for point in range(first, first + PER_SITUATION):
            for option in range(_OPTIONS):
                chooser.weight[point, option] += tables[habit, point, option]
