"""Asking a person for their replies.

The system hears the decoder's reading of a sentence, right or wrong. The scorer and the corpus get what the person
meant, so a reading counts for them only once the person has confirmed it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from dialogue_gym.acts.act import ACT_TYPES, Act
from dialogue_gym.acts.transcript import Goal, NBest, Transcript, Turn
from dialogue_gym.chat import cards
from dialogue_gym.chat.readings import says_only_the_goal
from dialogue_gym.errors import InputError
from dialogue_gym.policies.manager.dialogue_manager import DialogueManager, is_understood

_GOODBYE = Act.parse("bye()")
_REPLY, _CORRECTION = "You: ", "  I meant: "
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_NOTATION = re.compile(r"\??\w+\(|(?:" + "|".join(ACT_TYPES) + r")\s+\(\s*(?:\w*\s*[=,)]|$)", re.IGNORECASE)


class Chat(ABC):
    """`read(prompt)` gives the person's next line, or raises EOFError. `write(line)` shows one.

    Unless the dialogue is `recorded`, a reading that says only what the goal does is taken without a question.
    """

    def __init__(
        self, manager: DialogueManager, read: Callable[[str], str], write: Callable[[str], None], recorded: bool
    ) -> None:
        self._manager, self._read, self._write = manager, read, write
        self._turns: list[Turn] = []
        self._recorded, self._has_typed = recorded, False
        self.retries = 0  # replies that were not understood, and cost no turn

    @abstractmethod
    def run(self, seed: int) -> Transcript:
        """The goal is that of dialogue 0 of an evaluation with this seed. EOFError means that no reply ever came."""

    @abstractmethod
    def _card(self, goal: Goal) -> Iterable[str]:
        """The lines that show the goal."""

    @abstractmethod
    def _changes(self, reading: Act, goal: Goal) -> str:
        """How this act would change the goal, in words."""

    @abstractmethod
    def _spelt(self, act: Act) -> Act:
        """A typed act in the domain's spelling. One that the domain cannot take is an `InputError`."""

    def _ask(self, goal: Goal, suggestions: list[Act]) -> tuple[Act, NBest, str | None]:
        """What the person meant, what the system takes it for, and the text if it was typed as words."""
        self._show(cards.numbered(suggestions))
        try:
            nbest, words = self._reply(_REPLY, goal, suggestions)
            meant = nbest[0][0]
            if words is not None and not self._is_meant(meant, goal):
                meant = self._correction(words, goal, suggestions)
            return meant, nbest, words
        except EOFError:
            if not self._has_typed:
                raise
            self._write("  You hang up.")
            return _GOODBYE, [(_GOODBYE, 1.0)], None

    def _reply(self, prompt: str, goal: Goal, suggestions: list[Act]) -> tuple[NBest, str | None]:
        """Ask until a line gives an act. The text comes with it where that is only a reading."""
        while True:
            try:
                line = self._line(prompt, goal)
                if act := self._chosen(line, suggestions):
                    self._has_typed = True
                    return [(act, 1.0)], None
                if line:
                    nbest, self._has_typed = self._understood(line), True
                    return nbest, line
            except InputError as error:
                self.retries += prompt == _REPLY
                self._show(
                    [f"  Not understood: {error}", "  Try again, say help for the choices, or type ? for your goal."]
                )

    def _line(self, prompt: str, goal: Goal) -> str:
        while (line := self._read(prompt).strip()) == "?":
            self._show([*self._card(goal), *cards.HELP])
        return line

    def _is_meant(self, reading: Act, goal: Goal) -> bool:
        """Enter soon becomes a habit, so it does not confirm a change of the goal."""
        if not self._recorded and says_only_the_goal(reading, goal):
            return True
        if changes := self._changes(reading, goal):
            self._write(f"  That would change your goal: {changes}.")
        prompt = f"  Is that what you meant? [{'y/n' if changes else 'Y/n'}] "
        answers = _ANSWERS if changes else _ANSWERS | {"": True}
        while (answer := self._line(prompt, goal).lower()) not in answers:
            self._write("  Please answer y or n.")
        return answers[answer]

    def _correction(self, words: str, goal: Goal, suggestions: list[Act]) -> Act:
        self._show(cards.correction_help(words))
        while True:
            nbest, other_words = self._reply(_CORRECTION, goal, suggestions)
            if other_words is None or self._is_meant(nbest[0][0], goal):
                return nbest[0][0]

    def _chosen(self, line: str, suggestions: list[Act]) -> Act | None:
        """The act that a line picks by its number or writes in notation."""
        numbered = {str(number): act for number, act in enumerate(suggestions, 1)}
        if act := numbered.get(line.removesuffix(".")):
            self._write(f"  = {act}")
            return act
        if not _NOTATION.match(line) and line.lower() not in ACT_TYPES:
            return None
        act = Act.parse(line + "()" * (line.lower() in ACT_TYPES))
        for item in act:
            if item.type in ("inform", "deny") and item.value is None:
                raise InputError(f"{item.type} needs a value, as in {item.type}({item.slot or 'slot'}=...)")
            if item.type == "request" and item.slot is None:
                raise InputError("request needs the slot that you ask for")
        return self._spelt(act)

    def _understood(self, line: str) -> NBest:
        nbest = self._manager.understand(line)
        if not is_understood(nbest):
            raise InputError("these words name nothing that the system knows")
        self._write(f"  = {nbest[0][0]}")
        return nbest

    def _show_act(self) -> None:
        self._show(["", f"System: {self._manager.sentence}", f"        {self._turns[-1].system}"])

    def _show(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._write(line)
