"""From situations to a probability for each class: by the MLP, or by the nearest situation seen."""

import numpy as np

from dialogue_gym.compiled.bits import bit, lowest, size
from dialogue_gym.compiled.jit import SKIP, TALK, kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Ints, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.policies.statistical.model import Manager
from dialogue_gym.policies.statistical.situations import PARTS, WIDTH, Situation, as_sets, unit_names

# To take for given what the user never said is worse than to ask again for what it did say.
INSERTION, DELETION, OTHER_LEVEL = 3, 2, 1
_FAR = 2**62


def spoken_slots(domain: Domain) -> list[str]:
    """The names of the slots that a user can want or ask for. A fitted manager needs the same ones."""
    return [slot.name for slot in domain.slots[1:] if slot.constraint or slot.requestable]


class Classifier:
    """A fitted manager, in a domain that has its task and slots."""

    def __init__(self, model: Manager, domain: Domain) -> None:
        if model.task != domain.task:
            raise InputError(
                f"the manager was fitted to a {model.task} task, and {domain.name!r} is a {domain.task} task"
            )
        if different := sorted(set(model.slots) ^ set(spoken_slots(domain))):
            raise InputError(
                f"the manager needs a domain with the slots that it was fitted to ({', '.join(model.slots)}), "
                f"and {domain.name!r} differs in {', '.join(different)}"
            )
        numbers = {name: unit for unit, name in unit_names(domain).items()}
        if strange := [name for name in model.inputs if name not in numbers]:
            raise InputError(f"the manager has an unknown input, {strange[0]!r}")
        self.model, units = model, np.array([numbers[name] for name in model.inputs], np.int64)
        if model.layers:
            first = np.zeros((WIDTH * len(PARTS), model.layers[0].biases.size), np.float32)
            first[units] = model.layers[0].weights
            # An act type that the corpus never shows in doubt counts as heard.
            sure, unsure = (WIDTH * PARTS.index(part) + np.arange(WIDTH) for part in ("user_sure", "user_unsure"))
            unseen = ~np.isin(unsure, units)
            first[unsure[unseen]] = first[sure[unseen]]
            self._weights = first, model.layers[1].weights, model.layers[2].weights
            self._biases = tuple(layer.biases for layer in model.layers)
        elif seen := model.seen:
            self._seen = allocate(Situation, len(seen.units))
            rows = np.repeat(np.arange(len(seen.units)), list(map(len, seen.units)))
            on = units[[unit for row in seen.units for unit in row]]
            np.bitwise_or.at(as_sets(self._seen), (rows, on // WIDTH), 1 << on % WIDTH)
            self._classes, self._counts = np.array(seen.classes), np.array(seen.counts)

    def probabilities(
        self, situations: Array[Situation], allowed: Bools | None = None, phase: Ints | None = None
    ) -> np.ndarray:
        """A row for each situation, over the classes that `allowed` marks in it; zeros where there is none."""
        out = np.zeros((len(situations), len(self.model.labels)), np.float32)
        allowed = np.ones(out.shape, np.bool_) if allowed is None else np.ascontiguousarray(allowed)
        phase = np.full(len(out), TALK, np.int8) if phase is None else phase
        if self.model.layers:
            hidden = tuple(map(np.empty_like, self._biases[:2]))
            _run_network(self._weights, self._biases, hidden, phase, as_sets(situations), allowed, out)
        else:
            _find_nearest(self._seen, self._classes, self._counts, phase, situations, allowed, out)
        return out


@stage
def _run_network(
    weights: tuple[np.ndarray, ...],
    biases: tuple[np.ndarray, ...],
    hidden: tuple[np.ndarray, ...],
    phase: Ints,
    sets: np.ndarray,
    allowed: Bools,
    out: np.ndarray,
) -> None:
    """Plain loops, unlike a matrix product, round alike for every batch size."""
    first, second = hidden
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        for unit in range(len(first)):
            first[unit] = biases[0][unit]
        for part in range(sets.shape[1]):
            rest = sets[row, part]
            while rest:
                _add(first, weights[0][WIDTH * part + lowest(rest)], np.float32(1))
                rest ^= bit(lowest(rest))
        _layer(first, weights[1], biases[1], second)
        _layer(second, weights[2], biases[2], out[row])
        _softmax(out[row], allowed[row])


@kernel
def _layer(inputs: np.ndarray, weights: Floats, biases: np.ndarray, outputs: Floats) -> None:
    for unit in range(len(outputs)):
        outputs[unit] = biases[unit]
    for unit in range(len(inputs)):
        if inputs[unit] > 0:
            _add(outputs, weights[unit], inputs[unit])


@kernel
def _add(total: np.ndarray, term: np.ndarray, factor: np.float32) -> None:
    for unit in range(len(total)):
        total[unit] += factor * term[unit]


@kernel
def _softmax(values: Floats, allowed: Bools) -> None:
    highest = np.float32(-np.inf)
    for index in range(len(values)):
        if allowed[index]:
            highest = max(highest, values[index])
    for index in range(len(values)):
        values[index] = np.exp(values[index] - highest) if allowed[index] else 0
    _normalise(values)


@kernel
def _normalise(values: Floats) -> None:
    total = 0.0
    for index in range(len(values)):
        total += values[index]
    for index in range(len(values) if total > 0 else 0):
        values[index] /= total


@stage
def _find_nearest(
    seen: Array[Situation],
    classes: Ints,
    counts: Floats,
    phase: Ints,
    situations: Array[Situation],
    allowed: Bools,
    out: np.ndarray,
) -> None:
    """The nearest registers win; among them, the most alike last exchange; and those vote by their counts."""
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        situation, votes, least = situations[row], out[row], _FAR
        for index in range(len(seen)):
            if allowed[row, classes[index]]:
                far = register_distance(situation, seen[index]) << 16
                if far <= least:
                    far += _other_differences(situation, seen[index])
                if far < least:
                    least = far
                    for other in range(len(votes)):
                        votes[other] = 0
                if far == least:
                    votes[classes[index]] += counts[index]
        _normalise(votes)


@kernel
def register_distance(actual: Situation, seen: Situation) -> int:
    """The cost of the edits that turn the actual register into one seen in the corpus."""
    requests = _distance(actual.request_sure, actual.request_unsure, seen.request_sure, seen.request_unsure)
    return requests + _distance(actual.value_sure, actual.value_unsure, seen.value_sure, seen.value_unsure)


@kernel
def _distance(sure: int, unsure: int, seen_sure: int, seen_unsure: int) -> int:
    actual, seen = sure | unsure, seen_sure | seen_unsure
    other_level = sure & seen_unsure | unsure & seen_sure
    return INSERTION * size(seen & ~actual) + DELETION * size(actual & ~seen) + OTHER_LEVEL * size(other_level)


@kernel
def _other_differences(one: Situation, other: Situation) -> int:
    count = size(one.answered ^ other.answered) + size(one.told ^ other.told) + size(one.asked ^ other.asked)
    count += size(one.checked ^ other.checked) + size(one.checked_request ^ other.checked_request)
    count += size(one.system_act ^ other.system_act) + size(one.informed ^ other.informed)
    count += size(one.assumed ^ other.assumed)
    return count + size(one.user_sure ^ other.user_sure) + size(one.user_unsure ^ other.user_unsure)
