"""The observation `text`: a few labelled lines on the latest exchange."""

from typing import TYPE_CHECKING

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.envs.text.hearing import HeardWords
from dialogue_gym.envs.text.lookups import Lookups
from dialogue_gym.envs.text.spaces import Text, one_line, shown_characters
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.tasks.state import TurnResult

if TYPE_CHECKING:
    from dialogue_gym.system.side import SystemSide

MAX_LINE_LENGTH = 1000
ENDED = "The dialogue has ended."
_LABELS = ("Turn", "Error", "System", "Matches", "Last offer")  # each has at most one line, and "User" has n_best


class TextObservation:
    """`errors` has what was wrong with each row's action. `results`, if any, show which dialogues are over."""

    def __init__(
        self, side: "SystemSide", words: HeardWords, errors: list[str], results: Array[TurnResult] | None
    ) -> None:
        self._side, self._words, self._errors, self._results = side, words, errors, results
        self._codec, self._lookups = Codec(side.domain), Lookups(side)
        self._allowed = shown_characters(side.domain, words.lexicon.words)
        most_lines = len(_LABELS) + side.nbest.shape[1] + 1
        self.names = [*_LABELS, "User"]
        self.space = Text(most_lines * (MAX_LINE_LENGTH + 1), charset=self._allowed | {"\n"})
        self.state = *words.state, *self._lookups.state

    def note_act(self) -> None:
        """Call once the system has acted."""
        self._lookups.count()

    def note_reply(self) -> None:
        """Call once the system has listened."""
        self._words.listen(self._side.phase, self._side.systems, self._side.acts)

    def resume(self) -> None:
        """Work out the latest exchange in the rows that are not skipped, whose state was saved without text."""
        self._lookups.count(resumed=True)
        self.note_reply()

    def empty(self, count: int) -> np.ndarray:
        """Room for `count` observations."""
        return np.full(count, "", object)

    def write(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        slots: Grid[SlotState],
        acts: Array[SystemAct],
        nbest: Grid[UserAct],
        out: np.ndarray,
    ) -> None:
        """Fill the rows of `out` that are not skipped."""
        starts, turns, max_turns = calendars["start"].tolist(), systems["turn"].tolist(), self._side.domain.max_turns
        for row in np.flatnonzero(phase).tolist():
            act = self._codec.decode(acts[row], False, starts[row])
            lines = [f"Turn {turns[row]} of {max_turns}"]
            lines += [f"Error: {self._errors[row]}"] if self._errors[row] else []
            lines += [f"System: {act}", *self._lookups.lines(row, starts[row])]
            lines += self.user_lines(row) if "bye" not in act.types else []
            lines += [ENDED] if self._results is not None and self._results["done"][row] else []
            out[row] = "\n".join([one_line(line, self._allowed, MAX_LINE_LENGTH) for line in lines])

    def user_lines(self, row: int) -> list[str]:
        """The guesses at what the user has just said."""
        return [f"User ({score:.2f}): {text or '...'}" for text, score in self._words.of(row) or [("", 1.0)]]
