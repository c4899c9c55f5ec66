"""The Bayesian tracker: one step of the forward algorithm for one slot. docs/managers.md states the model.

The user has stated nothing (`unstated`), wants a value that has been heard (`belief`), or wants one that the
recogniser has missed so far (`doubt`, spread over the values by their prior).
"""

from typing import Annotated

from dialogue_gym.acts.coded import DONTCARE, NONE
from dialogue_gym.acts.kinds import Flag, Names
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Record
from dialogue_gym.system.state import (
    FAINT,
    KEPT_VALUES,
    SlotState,
    Sparse,
    SystemState,
    accumulate,
    probability_of,
    scale,
)

# What the system's last act was to the slot
CONTEXTS = Names()
OPEN = CONTEXTS.add("open")
ASKED = CONTEXTS.add("asked")
CHECKED = CONTEXTS.add("checked")
STATED = CONTEXTS.add("stated")
NO_MATCH = CONTEXTS.add("no_match")
OTHER_QUESTION = CONTEXTS.add("other_question")
OTHER = CONTEXTS.add("other")


class Context(Record):
    first: float
    change: float
    restate: float
    dontcare: float


class TrackerTables(Record):
    bayes: Flag
    power: float
    silence_power: float
    gain: float
    dontcare_gain: float
    yes_gain: float
    denial_gain: float
    miss: float
    suggested: float
    contexts: Annotated[Array[Context], len(CONTEXTS)]
    gained: Annotated[Array[float], KEPT_VALUES]  # scratch space


@kernel
def context_of(system: SystemState, slot: int) -> int:
    """What the system's last act was to the slot."""
    if has(system.said.checked, slot):
        return CHECKED
    if has(system.said.asked, slot):
        return ASKED
    if has(system.said.stated, slot):
        return NO_MATCH if system.said.name == NONE else STATED
    if system.said.asked | system.said.checked:
        return OTHER_QUESTION
    return OTHER if system.offers else OPEN


@kernel
def bayes(tracker: TrackerTables, context: int, values: int, assumed: bool, shown: int, state: SlotState) -> None:
    """`values` counts the slot's values, and `shown` is the one that the system last said.

    A default that is only `assumed` is replaced as readily as an empty belief is filled.
    """
    habits, belief, evidence = tracker.contexts[context], state.belief, state.evidence
    change, top = habits.first if assumed else habits.change, belief.value[0]

    # The likelihood of the list if the user said nothing of the slot, denied a value, or said one that it lacks
    silence = tempered(1 - state.evidence_total - state.denial, tracker.silence_power)
    denial = tracker.denial_gain * tempered(state.denial, tracker.power)
    missed = tracker.miss * silence

    fresh = state.unstated * habits.first + (1 - state.unstated) * change
    restated = (1 - change) * habits.restate
    unheard = (1 - change) * (1 - habits.restate) * silence + restated * missed
    denying = (1 - change) * denial
    unstated = state.unstated * (1 - habits.first) * (silence + denial)
    total = unstated + state.doubt * (unheard + denying) + fresh * (missed + denial)

    for at in range(KEPT_VALUES):
        tracker.gained[at] = 0
        if evidence.p[at] > 0:
            value = evidence.value[at]
            prior, gain = prior_and_gain(tracker, context, values, 1.0, value, value == shown)
            said = fresh * prior + restated * (probability_of(belief, value) + state.doubt * prior)
            tracker.gained[at] = said * gain * tempered(evidence.p[at], tracker.power)
            total += tracker.gained[at]
    for at in range(KEPT_VALUES):
        belief.p[at] *= unheard + (0.0 if belief.value[at] == state.denied else denying)
        total += belief.p[at]
    _sort(belief)
    _add_gains(tracker, state)
    scale(belief, 1 / total)
    state.unstated = unstated / total
    sum_up(state, top)


@kernel
def sum_up(state: SlotState, top_before: int) -> None:
    """Set the slot's confidence, doubt and score from its new `belief` and `unstated`."""
    belief, evidence = state.belief, state.evidence
    state.confidence, rest = belief.p[0], 1 - state.unstated
    for at in range(KEPT_VALUES):
        rest -= belief.p[at]
    state.doubt = max(0.0, rest)  # a value that found no room is unheard again
    kept = (1 - state.evidence_total) * state.score if belief.value[0] == top_before else 0.0
    state.score = min(state.confidence, max(FAINT, kept + probability_of(evidence, belief.value[0])))


@kernel
def _add_gains(tracker: TrackerTables, state: SlotState) -> None:
    """Values that already have a place go first, so that none is pushed out before it has had its due."""
    for at in range(KEPT_VALUES):
        if tracker.gained[at] > 0 and probability_of(state.belief, state.evidence.value[at]) > 0:
            accumulate(state.belief, state.evidence.value[at], tracker.gained[at])
            tracker.gained[at] = 0
    for at in range(KEPT_VALUES):
        if tracker.gained[at] > 0:
            accumulate(state.belief, state.evidence.value[at], tracker.gained[at])


@kernel
def prior_and_gain(
    tracker: TrackerTables, context: int, values: int, lift: float, value: int, shown: bool
) -> tuple[float, float]:
    """A value's share of new goals, which is `lift` times an even one, and what turns its score into a likelihood.

    Scores are posteriors, so one value among many is the stronger evidence, unless a plain "yes" can give it.
    """
    dontcare = tracker.contexts[context].dontcare
    prior = dontcare if value == DONTCARE else (1 - dontcare) / values * lift
    if context == CHECKED:
        prior *= 1 - tracker.suggested
        if shown:
            return prior + tracker.suggested, tracker.yes_gain
    return prior, tracker.dontcare_gain if value == DONTCARE else tracker.gain * values


@kernel
def tempered(score: float, power: float) -> float:
    """A power below one softens over-confident scores, and leaves certainty as it is."""
    return 0.0 if score < 1e-9 else 1.0 if score >= 1 else float(score**power)


@kernel
def _sort(belief: Sparse) -> None:
    """One pass is enough, as only the denied value can have fallen."""
    for at in range(KEPT_VALUES - 1):
        if belief.p[at] < belief.p[at + 1]:
            belief.p[at], belief.p[at + 1] = belief.p[at + 1], belief.p[at]
            belief.value[at], belief.value[at + 1] = belief.value[at + 1], belief.value[at]
