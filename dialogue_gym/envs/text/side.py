"""The system side, where observations or actions are text."""

from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.text.actions import TextActions
from dialogue_gym.envs.text.instructions import instructions
from dialogue_gym.system.side import SystemSide
from dialogue_gym.tasks.state import TurnResult


class TextSide(SystemSide):
    """The tracker runs as ever, so the other of the two options, and any built-in policy, work as they do elsewhere.

    With a user side, `recogniser` is its error model's, `seeds` has each dialogue's seed, and `results` its outcome.
    `scoring` is for the instructions.
    """

    actions: Any
    observation: Any

    def __init__(
        self,
        domain: Domain,
        *arrays: Any,
        observation: Any,
        actions: str,
        recogniser: Any = None,
        seeds: Ints | None = None,
        results: Array[TurnResult] | None = None,
        scoring: str = "turns",
        **others: Any,
    ) -> None:
        self._reads, self._writes = observation == "text", actions == "text"
        seen, chosen = "belief" if self._reads else observation, "summary" if self._writes else actions
        super().__init__(domain, *arrays, observation=seen, actions=chosen, **others)
        if self._writes:
            self.actions = TextActions(domain, self.db, self.size)
            self._texts = np.full(self.size, "", object)
        self._errors = self.actions.errors if self._writes else [""] * self.size
        if self._reads:
            # Only those who observe text wait for the wordings to load.
            from dialogue_gym.envs.text.hearing import HeardWords
            from dialogue_gym.envs.text.observation import TextObservation

            seeds = np.zeros(self.size, np.uint64) if seeds is None else seeds
            words = HeardWords(domain, self.nbest, recogniser, seeds)
            self.observation = TextObservation(self, words, self._errors, results)
        self._instructions = instructions(domain, observation, actions, self.actions.names, scoring)

    @property
    def text_parts(self) -> dict[str, Any]:
        """By option, those that are text. Each has a `state` of its own."""
        parts = {"observation": self.observation} if self._reads else {}
        return parts | ({"actions": self.actions} if self._writes else {})

    def resume(self, option: str) -> None:
        """Fill that part's state in the rows that are not skipped, which were saved where it was not text."""
        if option == "observation":
            self.observation.resume()
        elif option == "actions":
            self.actions.resume(self.phase, self.systems)

    def checked(self, actions: Any) -> np.ndarray:
        return self.actions.checked(actions) if self._writes else super().checked(actions)

    def choose(self, actions: np.ndarray) -> None:
        if self._writes:
            self._texts = actions
        else:
            super().choose(actions)

    @cached_property
    def expand(self) -> Step:
        expand = self._expand_texts if self._writes else super().expand
        return Chain(expand, self.observation.note_act) if self._reads else expand

    @cached_property
    def listen(self) -> Step:
        return Chain(super().listen, self.observation.note_reply) if self._reads else super().listen

    def infos(self) -> dict[str, np.ndarray]:
        """What text adds to `info`, by row."""
        infos = {"instructions": np.array([self._instructions] * self.size, object)}
        return infos | ({"action_error": np.array(self._errors, object)} if self._writes else {})

    def _expand_texts(self) -> None:
        self.actions.expand(self.phase, self.calendars, self.systems, self._texts, self.acts)
