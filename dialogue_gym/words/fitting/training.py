"""Training the decoder's weights with AdaGrad, through the kernels that decode."""

from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from dialogue_gym.acts.coded import UserAct
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints
from dialogue_gym.words.coded import AN_ITEM, FEATURE_BITS, MAX_FEATURES, NO_TYPE, OUTPUTS, CodedUtterance
from dialogue_gym.words.model import Output
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.samples import Samples
from dialogue_gym.words.understanding.decoder import Decoder
from dialogue_gym.words.understanding.features import extract
from dialogue_gym.words.understanding.scoring import chance, item_of, output_count, weigh
from dialogue_gym.words.understanding.tables import Tables, Topic, Work

_EPOCHS, _EPOCHS_AFTER_PRUNING = 5, 3
_STEP = 0.3
_DAMPING = 3.0  # AdaGrad's first sum of squares, which keeps the weights of rare features small
_LEAST_ERROR = 0.003  # a smaller one changes no weight
_LEAST_COUNT = 3  # of a feature, summed over the weights of the hypotheses that have it
_LEAST_WEIGHT = 0.08
_MOST_WEIGHTS = 80_000
_ROUNDS = 40  # an epoch passes this often from one lesson to the next


class Lesson(NamedTuple):
    """Turns of one domain, and how much each counts."""

    decoder: Decoder
    samples: Samples
    importance: float


def train(lessons: list[Lesson], rng: np.random.Generator) -> list[Output]:
    """The weights, averaged over the later epochs. The smallest are dropped, and the rest then make up for them."""
    counts = np.zeros(2**FEATURE_BITS, np.float32)
    for decoder, samples, _ in lessons:
        _count_features(tuple(decoder.tables), decoder.work, samples.prompts, samples.word_lists, counts)
    features = np.flatnonzero(counts >= _LEAST_COUNT)
    features = np.sort(features[np.argsort(-counts[features], kind="stable")[:MAX_FEATURES]])
    rows = np.zeros(2**FEATURE_BITS, np.uint16)
    rows[features] = np.arange(1, len(features) + 1)
    weights = np.zeros((len(features) + 1, OUTPUTS), np.float32)
    squares, total = np.full_like(weights, _DAMPING), np.zeros_like(weights)

    def averaged(epochs: int) -> None:
        total[:] = 0
        for epoch in range(epochs):
            _pass_through(lessons, rows, weights, squares, rng)
            total[:] += weights * (epoch >= epochs // 2)
        weights[:] = total / (epochs - epochs // 2)

    averaged(_EPOCHS)
    kept = abs(weights) >= max(_LEAST_WEIGHT, np.sort(abs(weights), axis=None)[-_MOST_WEIGHTS:][0])
    weights[~kept], squares[~kept] = 0, np.inf  # with this sum of squares, a weight no longer moves
    averaged(_EPOCHS_AFTER_PRUNING)
    return [
        Output(features=features[used].tolist(), weights=column[used].round(2).tolist())
        for column, used in zip(weights[1:].T.astype(float), kept[1:].T, strict=True)
    ]


def _pass_through(
    lessons: list[Lesson], rows: Ints, weights: Floats, squares: np.ndarray, rng: np.random.Generator
) -> None:
    orders = [np.array_split(rng.permutation(len(lesson.samples.acts)), _ROUNDS) for lesson in lessons]
    for turns in zip(*orders, strict=True):
        for (decoder, samples, importance), order in zip(lessons, turns, strict=True):
            tables = tuple(decoder.tables._replace(rows=rows, weights=weights))
            _learn(tables, decoder.work, *samples, order, importance, squares)


@stage
def _count_features(
    arrays: tuple[Any, ...],
    scratch: Array[Work],
    prompts: Array[Prompt],
    word_lists: Grid[CodedUtterance],
    counts: Floats,
) -> None:
    """Add up the weight of each hashed feature over all the turns."""
    tables, work = Tables(*arrays), scratch[0]
    for row in range(len(prompts)):
        extract(tables, prompts[row], word_lists[row], work)
        for number in range(work.feature_count):
            counts[work.features[number].hashed] += work.features[number].weight


@stage
def _learn(
    arrays: tuple[Any, ...],
    scratch: Array[Work],
    prompts: Array[Prompt],
    word_lists: Grid[CodedUtterance],
    acts: Array[UserAct],
    order: np.ndarray,
    importance: float,
    squares: np.ndarray,
) -> None:
    """One pass of AdaGrad over the turns in `order`. `squares` keeps the sums of squared gradients."""
    tables, work = Tables(*arrays), scratch[0]
    for row in order:
        extract(tables, prompts[row], word_lists[row], work)
        weigh(tables, work)
        for number in range(work.topic_count):
            _logits_to_errors(tables, prompts[row], work.topics[number], acts[row], work.logits[number])
        for number in range(work.feature_count):
            feature = work.features[number]
            topic, errors, weights = work.topics[feature.topic], work.logits[feature.topic], tables.rows[feature.hashed]
            for output in range(output_count(topic) if weights else 0):
                if abs(errors[output]) > _LEAST_ERROR:
                    gradient = importance * errors[output] * feature.weight / topic.mass
                    squares[weights, output] += gradient * gradient
                    tables.weights[weights, output] -= _STEP * gradient / sqrt(squares[weights, output])


@kernel
def _logits_to_errors(tables: Tables, prompt: Prompt, topic: Topic, truth: UserAct, logits: np.ndarray) -> None:
    """Replace each logit by how much too likely its item is."""
    for output in range(output_count(topic)):
        kind, slot, value = item_of(tables, prompt, topic, output)
        true = False
        for index in range(truth.count):
            item = truth.items[index]
            true = true or (item.type == kind and item.slot == slot and item.value == value)
        is_item = kind != NO_TYPE and topic.kind != AN_ITEM
        logits[output] = chance(logits[output]) - true if is_item else 0.0
