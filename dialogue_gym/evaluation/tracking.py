"""Running a tracker on a corpus's own n-best lists, and comparing what it believes with what the users wanted."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from dialogue_gym.acts.coded import NO_VALUE
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import Array, Bools, Grid, allocate, as_records
from dialogue_gym.domains.coded.calendar import CodedCalendar, fill_all_dates, first_day
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError
from dialogue_gym.system.recording import Exchanges
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.system.trackers.compiled import compiled_tracker
from dialogue_gym.system.trackers.model import load_tracker
from dialogue_gym.tasks.inference.goals import GoalInference

_CELLS_AT_ONCE = 100_000  # turns times (hypotheses + slots) in memory


class Recording:
    """Some dialogues, encoded once for any number of runs.

    `labels[turn, constraint]` is what the user wanted by then, or NO_VALUE. Only turns that have a list count.
    """

    def __init__(self, domain: Domain, transcripts: list[Transcript]) -> None:
        self._domain, codec, slots = _without_defaults(domain), Codec(domain, strict=False), domain.slots
        self.constraints = [number for number, slot in enumerate(slots) if slot.constraint]
        self._exchanges = exchanges = Exchanges(codec, transcripts, max(map(_width, transcripts)))
        self._calendars = _calendars(domain, exchanges.transcripts)
        count, inference = len(exchanges.acts), GoalInference(domain)
        labels, self._counted = np.full((count, len(slots)), NO_VALUE), np.zeros(count, np.bool_)
        for row, transcript in enumerate(exchanges.transcripts):
            places = exchanges.bounds[: len(transcript.turns)] + row
            for at, turn, goal in zip(places, transcript.turns, _goals(codec, inference, transcript), strict=True):
                labels[at, list(goal)], self._counted[at] = list(goal.values()), bool(turn.nbest)
        self.labels = labels[self._counted][:, self.constraints]

    def run(self, tracker: Any) -> Grid[SlotState]:
        """The state of each constraint slot after each turn that counts. `tracker` is as for `compiled_tracker`."""
        acts, nbest, size = self._exchanges.acts, self._exchanges.nbest, len(self._exchanges.transcripts)
        systems, phase = allocate(SystemState, size), np.full(size, START, np.int8)
        slots, states = (
            allocate(SlotState, size, len(self._domain.slots)),
            allocate(SlotState, len(acts), len(self.constraints)),
        )
        compiled = compiled_tracker(tracker, self._domain, size)
        listen = partial(compiled.stage, tuple(encode_domain(self._domain)), *compiled.arguments)
        for step in self._exchanges.steps():
            rows = step.stop - step.start
            listen(phase[:rows], *compiled.state, self._calendars, systems, slots, acts[step], nbest[step])
            _raw(states)[step] = _raw(slots)[:rows, self.constraints]
            phase[:] = TALK
        return as_records(_raw(states)[self._counted], SlotState).reshape(*self.labels.shape)

    def right(self, states: Grid[SlotState]) -> Bools:
        """Whether the best guess is the label. It is the top value, unless saying nothing is likelier."""
        guesses = np.where(states["confidence"] > states["unstated"], states["belief"]["value"][..., 0], NO_VALUE)
        return guesses == self.labels


def recordings(domain: Domain, transcripts: Iterable[Transcript]) -> Iterator[Recording]:
    """The dialogues that have lists, in parts of bounded size."""
    part: list[Transcript] = []
    turns = width = 0
    for transcript in filter(_width, transcripts):
        turns, width = turns + len(transcript.turns), max(width, _width(transcript))
        if part and turns * (width + len(domain.slots)) > _CELLS_AT_ONCE:
            yield Recording(domain, part)
            part, turns, width = [], len(transcript.turns), _width(transcript)
        part.append(transcript)
    if not part:
        raise InputError("the corpus has no turn with an n-best list, so there is nothing to track")
    yield Recording(domain, part)


def track(domain: Domain, transcripts: Iterable[Transcript], tracker: Any) -> dict[str, Any]:
    """Joint goal accuracy, the share of turns after which every slot is right, and the accuracy of each slot."""
    load_tracker(tracker)  # a wrong name is refused before the corpus is read
    return accuracies(domain, recordings(domain, transcripts), tracker)


def accuracies(domain: Domain, parts: Iterable[Recording], tracker: Any) -> dict[str, Any]:
    """The share of turns in which the tracker has each constraint right, and all of them at once."""
    names = [slot.name for slot in domain.slots if slot.constraint]
    if not names:
        raise InputError(f"the domain {domain.name!r} has no constraint slot, so there is nothing to track")
    right = np.concatenate([part.right(part.run(tracker)) for part in parts])
    return {
        "turns": len(right),
        "joint_goal_accuracy": float(right.all(axis=1).mean()),
        "slot_accuracy": dict(zip(names, right.mean(axis=0).tolist(), strict=True)),
    }


@lru_cache(maxsize=1)
def _without_defaults(domain: Domain) -> Domain:
    """A default is an assumption, and labels hold only what has been said."""
    return replace(domain, slots=tuple(replace(slot, default=None) for slot in domain.slots))


def _calendars(domain: Domain, transcripts: list[Transcript]) -> Array[CodedCalendar]:
    """The dates of each dialogue, which are what `his` has for a database in a schedule."""
    calendars = allocate(CodedCalendar, len(transcripts))
    if domain.traits.has_calendar:
        calendars["start"] = [first_day(transcript) for transcript in transcripts]
        fill_all_dates(calendars)
    return calendars


def _goals(codec: Codec, inference: GoalInference, transcript: Transcript) -> Iterator[dict[int, int]]:
    """The label of each turn, or else what the true acts show that the user wants by then."""
    labels = [turn.goal_label for turn in transcript.turns]
    if any(turn.goal_label is None and turn.nbest for turn in transcript.turns):
        inferred = inference.infer(transcript).held
        labels = [held if label is None else label for label, held in zip(labels, inferred, strict=True)]
    for label in labels:
        numbered = ((codec.slot_number(name), text) for name, text in (label or {}).items())
        yield {slot: codec.value_number(slot, text) for slot, text in numbered if slot > 0}


def _width(transcript: Transcript) -> int:
    return max((len(turn.nbest) for turn in transcript.turns), default=0)


def _raw(records: Grid[SlotState]) -> np.ndarray:
    """NumPy copies bytes many times faster than it copies records field by field."""
    return records.view(f"V{records.itemsize}")
