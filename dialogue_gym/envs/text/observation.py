"""The observation `text`: a few labelled lines on the latest exchange."""

import numpy as np

from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.sets.acts import domains_in
from dialogue_gym.envs.text.hearing import HeardWords
from dialogue_gym.envs.text.lookups import Lookups, RoutedLookups
from dialogue_gym.envs.text.spaces import Text, one_line, shown_characters
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide
from dialogue_gym.tasks.state import TurnResult

MAX_LINE_LENGTH = 1000
ENDED = "The dialogue has ended."
# Each has at most one line, but "Last offer" has one for each domain, and "User" has n_best.
_LABELS = ("Turn", "Error", "System", "Matches", "Last offer", "User")
_GOODBYE = "System: bye()"


class TextObservation:
    """`errors` has what was wrong with each row's action. `results`, if any, show which dialogues are over."""

    def __init__(
        self, side: SystemSide | RoutedSystem, words: HeardWords, errors: list[str], results: Array[TurnResult] | None
    ) -> None:
        self._side, self._words, self._errors, self._results = side, words, errors, results
        self._lookups = RoutedLookups(side) if isinstance(side, RoutedSystem) else Lookups(side)
        self._allowed = shown_characters(side.domain, words.texts)
        most_lines = len(_LABELS) - 1 + len(domains_in(side.domain)) + side.nbest.shape[1]
        self.names = list(_LABELS)
        self.space = Text(most_lines * (MAX_LINE_LENGTH + 1), charset=self._allowed | {"\n"})
        self.state = *words.state, *self._lookups.state

    def note_act(self) -> None:
        """Call once the system has acted."""
        self._lookups.count()

    def note_reply(self) -> None:
        """Call once the system has listened."""
        side, acts = self._side, self._side.acts
        if isinstance(side, RoutedSystem):  # users' words are in the shared vocabulary, and so must be what they answer
            side.reflect()
            acts = side.mirror.acts
        self._words.listen(side.phase, self._turns, acts)

    def resume(self) -> None:
        """Work out the latest exchange in the rows that are not skipped, whose state was saved without text."""
        self._lookups.count(resumed=True)
        self.note_reply()

    def empty(self, count: int) -> np.ndarray:
        """Room for `count` observations."""
        return np.full(count, "", object)

    def fill(self, phase: Ints, out: np.ndarray) -> None:
        """Fill the rows of `out` that are not skipped."""
        turns, max_turns = self._turns.tolist(), self._side.domain.max_turns
        for row in np.flatnonzero(phase).tolist():
            said = self._lookups.lines(row)
            lines = [f"Turn {turns[row]} of {max_turns}"]
            lines += [f"Error: {self._errors[row]}", *said] if self._errors[row] else said
            lines += self.user_lines(row) if said[0] != _GOODBYE else []
            lines += [ENDED] if self._results is not None and self._results["done"][row] else []
            out[row] = "\n".join([one_line(line, self._allowed, MAX_LINE_LENGTH) for line in lines])

    def user_lines(self, row: int) -> list[str]:
        """The guesses at what the user has just said."""
        return [f"User ({score:.2f}): {text or '...'}" for text, score in self._words.of(row) or [("", 1.0)]]

    @property
    def _turns(self) -> Ints:
        return (self._side.routers if isinstance(self._side, RoutedSystem) else self._side.systems)["turn"]
