"""Fitting the speech form: what a missed item is heard as, and the list around it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from scipy.optimize import minimize_scalar

from dialogue_gym.acts.coded import BYE, TYPE_NAMES
from dialogue_gym.channel.alignment import Edit, align
from dialogue_gym.channel.fitting.confusions import PRIOR_EDITS, fit_confusions
from dialogue_gym.channel.fitting.lists import estimate
from dialogue_gym.channel.fitting.misses import fit_misses
from dialogue_gym.channel.forms.speech_tables import RIVALS, rival_chances, rivals_of
from dialogue_gym.channel.model import MAX_SHARPNESS, NULL, Alike, Listed, NBestModel, SpeechModel, load_error_model
from dialogue_gym.channel.samples import Sample, Samples
from dialogue_gym.compiled.records import Floats, Ints
from dialogue_gym.domains.bounds.scale import wished_values
from dialogue_gym.domains.domain import Domain

_USUAL_SHARPNESS = 5  # the middle of a weak prior, for a corpus with few confusions


def estimate_speech(samples: Samples) -> SpeechModel:
    """Goodbyes and silences get lists of their own.

    The errors of goodbyes are many and unlike the others. Silence is scored low, and if it were scored like speech,
    the score of a `null()` would give away whether anything had been said.
    """
    turns = samples.turns
    talk = _with_errors([turn for turn in turns if turn.truth and not _closes(turn)], turns)
    closing = _with_errors([turn for turn in turns if _closes(turn)], turns)
    silent = _with_errors([turn for turn in turns if not turn.truth], turns)
    lists, wrong = _lists(talk), [turn for turn in talk if turn.truth_rank != 0]
    return SpeechModel(
        error_rate=round(sum(turn.truth_rank != 0 for turn in turns) / len(turns), 6),
        misses=fit_misses(samples),
        same_again=_same_again(samples),
        alike=_alike(samples),
        listed=Listed(
            incomplete=_listed([turn for turn in wrong if not _has_false_item(turn)], lists.incomplete.listed_share),
            misheard=_listed([turn for turn in wrong if _has_false_item(turn)], lists.misheard.listed_share),
        ),
        talk=lists,
        closing=_lists(closing),
        silent=_lists(silent),
    )


def _closes(turn: Sample) -> bool:
    return any(kind == BYE for kind, _, _ in turn.truth)


def _has_false_item(turn: Sample) -> bool:
    return not set(turn.acts[0]) <= set(turn.truth)


def _with_errors(turns: list[Sample], otherwise: list[Sample]) -> list[Sample]:
    return turns if any(turn.truth_rank != 0 for turn in turns) else otherwise


def _lists(turns: list[Sample]) -> NBestModel:
    """As in the n-best form, but `errors` holds what befalls one item given that it is missed."""
    prior = load_error_model("handcrafted").nbest
    assert prior is not None
    rows = {
        row: {name: weight for name, weight in edits.items() if name.startswith("insert") == (row == NULL)}
        for row, edits in prior.errors.edits.items()
    }
    edits = [edit for turn in turns for edit in align(turn.truth, turn.acts[0])]
    pairs = (((old,) if old else (), (new,) if new else ()) for old, new in edits)
    return estimate(turns).model_copy(
        update={"errors": fit_confusions(pairs, prior.errors.model_copy(update={"edits": rows, "more": 0}))}
    )


def _listed(turns: list[Sample], overall: float) -> dict[str, float]:
    """By the type of the first item missed, the chance that the truth is further down the list."""
    found = defaultdict(list)
    for turn in turns:
        missed = (TYPE_NAMES[item[0]] for item in turn.truth if item not in turn.acts[0])
        found[next(missed, NULL)].append(turn.truth_rank is not None)
    return {
        row: round((sum(listed) + PRIOR_EDITS * overall) / (len(listed) + PRIOR_EDITS), 4)
        for row, listed in sorted(found.items())
    }


def _same_again(samples: Samples) -> float:
    """The chance that an item which is missed again is heard as it was the last time, beyond what luck would give."""
    fates: dict[int, Counter[object]] = defaultdict(Counter)
    repeats = []
    for dialogue in samples.dialogues:
        last: dict[object, object] = {}
        for turn in dialogue:
            missed = {old: new for old, new in align(turn.truth, turn.acts[0]) if old}
            for old, new in missed.items():
                fates[old[0]][new] += 1
                if old in last:
                    repeats.append((old[0], new, new == last[old]))
            last = {old: new for old, new in last.items() if old not in turn.truth} | missed
    by_luck = np.array([fates[kind][new] / fates[kind].total() for kind, new, _ in repeats])
    return round(_mixture(np.array([same for _, _, same in repeats], float), by_luck)[0], 4)


def _alike(samples: Samples) -> Alike:
    """One sharpness serves the top hypothesis and the lower ones, and each has its own share of alike values."""
    turns, domain = samples.turns, samples.domain
    rivals = {number: rivals_of(slot) for number, slot in enumerate(domain.slots) if slot.constraint}
    errors = Counter((turn.truth, turn.acts[0]) for turn in turns)
    alternatives = Counter((turn.acts[0], act) for turn in turns for act in turn.acts[1:])
    groups = [
        _Swaps((edit for pair, times in pairs.items() for edit in align(*pair) * times), rivals, domain)
        for pairs in (errors, alternatives)
    ]

    def loss(sharpness: float) -> float:
        return sum(group.fit(sharpness)[1] for group in groups) + (sharpness / _USUAL_SHARPNESS - 1) ** 2 / 2

    sharpness = round(minimize_scalar(loss, bounds=(0, MAX_SHARPNESS), method="bounded").x, 2)
    of_errors, of_alternatives = (round(group.fit(sharpness)[0], 3) for group in groups)
    return Alike(sharpness=sharpness, errors=of_errors, alternatives=of_alternatives)


class _Swaps:
    """The edits that put one value of a slot in the place of another."""

    def __init__(self, edits: Iterable[Edit], rivals: Mapping[int, tuple[Ints, Floats]], domain: Domain) -> None:
        swaps = [
            (old[1], old[2], new[2])
            for old, new in edits
            if old and new and old[:2] == new[:2] and old[1] in rivals and min(old[2], new[2]) >= 0
        ]
        self._likeness, self._chosen = np.full((len(swaps), RIVALS), -np.inf), np.zeros((len(swaps), RIVALS))
        for row, (slot, said, heard) in enumerate(swaps):
            numbers, likeness = (table[said] for table in rivals[slot])
            self._likeness[row, : len(numbers)], self._chosen[row, : len(numbers)] = likeness, numbers == heard
        self._evenly = np.array([1 / max(1, len(wished_values(domain.slots[slot])) - 1) for slot, _, _ in swaps])

    def fit(self, sharpness: float) -> tuple[float, float]:
        """The share of swaps that go by likeness, and minus the log likelihood."""
        return _mixture((rival_chances(self._likeness, sharpness) * self._chosen).sum(1), self._evenly)


def _mixture(first: Floats, second: Floats) -> tuple[float, float]:
    """The likeliest share of the first of two explanations, given each one's chance for every case, and its loss.

    One imagined case for each keeps the share off 0 and 1.
    """

    def loss(share: float) -> float:
        return -np.log(share * first + (1 - share) * second).sum() - np.log(share * (1 - share))

    best = minimize_scalar(loss, bounds=(0, 1), method="bounded")
    return float(best.x), float(best.fun)
