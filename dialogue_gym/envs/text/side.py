"""The system side, where observations or actions are text."""

from functools import cached_property
from typing import Any

import numpy as np

from dialogue_gym.compiled.chain import Chain, Step
from dialogue_gym.compiled.records import Array, Bools, Ints
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.text.actions import RoutedTextActions, TextActions
from dialogue_gym.envs.text.instructions import instructions
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide
from dialogue_gym.tasks.state import TurnResult


class TextSide:
    """A system side of one domain or several, `numbers`, with text in place of its observation, its actions or both.

    The tracker runs as ever, so the other of the two options, and any built-in policy, work as they do elsewhere.
    With a user side, `recogniser` is its error model's, `seeds` has each dialogue's seed, and `results` its outcome.
    `scoring` is for the instructions.
    """

    actions: Any
    observation: Any

    def __init__(
        self,
        domain: Domain | DomainSet,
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
        side: Any = RoutedSystem if isinstance(domain, DomainSet) else SystemSide
        self.numbers = numbers = side(domain, *arrays, observation=seen, actions=chosen, **others)
        self.size, self.actions, self.observation = numbers.size, numbers.actions, numbers.observation
        if self._writes:
            self.actions = RoutedTextActions(numbers) if side is RoutedSystem else TextActions(numbers)
            self._texts = np.full(self.size, "", object)
        self._errors = self.actions.errors if self._writes else [""] * self.size
        if self._reads:
            # Only those who observe text wait for the wordings to load.
            from dialogue_gym.envs.text.hearing import HeardWords
            from dialogue_gym.envs.text.observation import TextObservation

            seeds = np.zeros(self.size, np.uint64) if seeds is None else seeds
            spoken = encode_set(domain)[0] if isinstance(domain, DomainSet) else domain
            words = HeardWords(spoken, numbers.nbest, recogniser, seeds)
            self.observation = TextObservation(numbers, words, self._errors, results)
        self._instructions = instructions(domain, observation, actions, self.actions.names, scoring)

    def __getattr__(self, name: str) -> Any:
        if name == "numbers" or name.startswith("__"):  # while it is being copied
            raise AttributeError(name)
        return getattr(self.numbers, name)

    @property
    def text_parts(self) -> dict[str, Any]:
        """By option, those that are text. Each has a `state` of its own."""
        parts = {"observation": self.observation} if self._reads else {}
        return parts | ({"actions": self.actions} if self._writes else {})

    def resume(self, option: str) -> None:
        """Fill that part's state in the rows that are not skipped, which were saved where it was not text."""
        if option in self.text_parts:
            self.text_parts[option].resume()

    def checked(self, actions: Any) -> np.ndarray:
        return (self.actions if self._writes else self.numbers).checked(actions)

    def choose(self, actions: np.ndarray) -> None:
        if self._writes:
            self._texts = actions
        else:
            self.numbers.choose(actions)

    def act(self, actions: np.ndarray) -> None:
        self.choose(actions)
        self.expand()

    @cached_property
    def expand(self) -> Step:
        expand = self._expand_texts if self._writes else self.numbers.expand
        return Chain(expand, self.observation.note_act) if self._reads else expand

    @cached_property
    def listen(self) -> Step:
        listen: Step = self.numbers.listen
        return Chain(listen, self.observation.note_reply) if self._reads else listen

    def observe(self, out: Any = None, **others: Any) -> Any:
        if not self._reads or others.get("view"):
            return self.numbers.observe(out, **others)
        out = self.observation.empty(self.size) if out is None else out
        self.observation.fill(self.numbers.phase, out)
        return out

    def masks(self, out: Bools | None = None) -> Bools:
        return np.empty((self.size, 0), np.bool_) if self._writes else self.numbers.masks(out)

    def infos(self) -> dict[str, np.ndarray]:
        """What text adds to `info`, by row."""
        infos = {"instructions": np.array([self._instructions] * self.size, object)}
        return infos | ({"action_error": np.array(self._errors, object)} if self._writes else {})

    def _expand_texts(self) -> None:
        self.actions.expand(self._texts)
