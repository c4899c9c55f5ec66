"""Weighing the features: each output of each topic is a logistic regression for one item."""

from math import exp

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.vectors import add_scaled
from dialogue_gym.words.coded import A_FLAG, A_SLOT, A_VALUE, NO_TYPE, OUTPUTS, TURN
from dialogue_gym.words.prompts import Prompt, sole_question
from dialogue_gym.words.understanding.tables import Tables, Topic, Work

# Fitted weights are stored under these numbers. A turn has the first output, and then one for each marker.
_INDIFFERENT, _STATES, _ASKS, _CHECKS, _REJECTS = 0, 1, 2, 3, 4
_OUTPUTS_OF_A_MENTION = 5
_MARKERS = np.array(
    [
        *(coded.HELLO, coded.BYE, coded.THANKYOU, coded.ACK, coded.AFFIRM, coded.NEGATE),
        *(coded.REQALTS, coded.REQMORE, coded.REPEAT, coded.HELP, coded.RESTART),
    ]
)


@kernel
def weigh(tables: Tables, work: Work) -> None:
    """Fill each topic's logits. Those of a mention are the mean over the places where it is mentioned."""
    for number in range(work.topic_count):
        for output in range(OUTPUTS):
            work.logits[number, output] = 0
    for number in range(work.feature_count):
        feature = work.features[number]
        add_scaled(work.logits[feature.topic], tables.weights[tables.rows[feature.hashed]], feature.weight)
    for number in range(1, work.topic_count):
        for output in range(_OUTPUTS_OF_A_MENTION):
            work.logits[number, output] /= work.topics[number].mass


@kernel
def trust_written_values(work: Work) -> None:
    """A value that is written was not misheard. So it is stated, unless something else is said of it.

    It is never rejected by a text that has no negative word.
    """
    for number in range(1, work.topic_count if work.written else 0):
        topic, logits = work.topics[number], work.logits[number]
        is_known_better = topic.key != 0 and topic.slot != NAME  # the decoder has weights for this very value
        if (topic.kind == A_VALUE or topic.kind == A_FLAG) and not is_known_better:
            logits[_REJECTS] = logits[_REJECTS] if work.negative else -np.inf
            otherwise = logits[_CHECKS] if topic.kind == A_VALUE else max(logits[_ASKS], logits[_INDIFFERENT])
            logits[_STATES] = max(logits[_STATES], -max(otherwise, logits[_REJECTS]))


@kernel
def chance(logit: float) -> float:
    """The logistic function."""
    return 1 / (1 + exp(-max(logit, -30.0)))


@kernel
def output_count(topic: Topic) -> int:
    """How many of the outputs a topic uses."""
    return 1 + len(_MARKERS) if topic.kind == TURN else _OUTPUTS_OF_A_MENTION


@kernel
def item_of(tables: Tables, prompt: Prompt, topic: Topic, output: int) -> tuple[int, int, int]:
    """The type, slot and value that an output stands for. The type is NO_TYPE where there is no such item."""
    slot = topic.slot
    if topic.kind == TURN:
        if output == _INDIFFERENT:
            return coded.INFORM, NO_SLOT if prompt.repeated else sole_question(prompt), DONTCARE
        return int(_MARKERS[output - 1]), NO_SLOT, NO_VALUE
    facts = tables.slots[slot]
    if topic.kind == A_VALUE:
        if output == _STATES:
            return coded.INFORM, slot, topic.value
        if output == _CHECKS or output == _REJECTS:
            return coded.CONFIRM if output == _CHECKS else coded.DENY, slot, topic.value
    elif topic.kind == A_SLOT or topic.kind == A_FLAG:
        if output == _ASKS:
            return coded.REQUEST, slot, NO_VALUE
        if output == _INDIFFERENT and facts.constraint:
            return coded.INFORM, slot, DONTCARE
        value = facts.yes if output == _STATES else facts.no if output == _REJECTS else -1
        if topic.kind == A_FLAG and facts.constraint and value >= 0:
            return coded.INFORM, slot, int(value)
    return NO_TYPE, NO_SLOT, NO_VALUE
