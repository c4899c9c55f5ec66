"""The actions `text`: each is read into a command, which is carried out as those of other actions are."""

from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.compiled.bits import mask_of
from dialogue_gym.compiled.jit import START, TALK, stage
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.coded.database import NO_ENTITY, Database
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.text.commands import Command, CommandReader
from dialogue_gym.envs.text.replies import MAX_ACTION_LENGTH
from dialogue_gym.envs.text.spaces import Text, one_line, shown_characters, written_characters
from dialogue_gym.errors import InputError
from dialogue_gym.system.acting import ActCommand, greet, perform
from dialogue_gym.system.state import SystemState

MAX_ERROR_LENGTH = 500
_MALFORMED = -1  # in place of a kind
_QUOTED_LENGTH = 100  # of a malformed action, in the error
_REMEMBERED = 10_000
_FIELDS = [name for name in Command._fields if name != "wanted"]


class TextActions:
    """`errors[row]` says what was wrong with that dialogue's latest action, or is empty."""

    mask_size = 0

    def __init__(self, domain: Domain, db: Database, size: int) -> None:
        self._reader, self._db, self._allowed = CommandReader(domain), tuple(db), shown_characters(domain)
        self.names = list(self._reader.kinds)
        self.space = Text(MAX_ACTION_LENGTH, min_length=0, charset=written_characters(domain))
        self.errors = [""] * size
        self._commands = allocate(ActCommand, size)  # each keeps the constraints of its dialogue's last lookup
        self._read: dict[str, tuple[Command, str]] = {}
        self.state = self._commands, self.errors

    def checked(self, actions: Any) -> np.ndarray:
        """Any text will do. Anything else is a mistake of the program's, not the agent's."""
        given, size = np.array(actions, object), len(self.errors)
        if given.shape != (size,):
            raise InputError(f"expected a sequence of {size} actions as text, not of shape {given.shape}")
        for action in given:
            if not isinstance(action, str):
                raise InputError(f'with actions="text" an action is text such as "reqmore()", not {action!r}')
        return given

    def expand(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        systems: Array[SystemState],
        actions: np.ndarray,
        acts: Array[SystemAct],
    ) -> None:
        """Write each row's action as a system act. For a malformed one the system says nothing.

        An agent with tools gives no text, but the encoded items of the act itself.
        """
        fields, wanted, written = self._commands[_FIELDS], self._commands["wanted"], []
        for row in np.flatnonzero(phase == START).tolist():
            self.errors[row] = ""
        for row in np.flatnonzero(phase == TALK).tolist():
            if isinstance(actions[row], str):
                command, self.errors[row] = self._command(actions[row])
            else:
                command = Command(_MALFORMED)
                written.append(row)
            fields[row] = tuple(getattr(command, name) for name in _FIELDS)
            if command.wanted is not None:
                wanted["slots"][row] = mask_of(command.wanted)
                wanted["value"][row, list(command.wanted)] = list(command.wanted.values())
        _carry_out(self._db, phase, calendars, systems, self._commands, acts)
        for row in written:
            store(actions[row], acts[row])

    def resume(self, phase: Ints, systems: Array[SystemState]) -> None:
        """For rows that were saved under other actions. Their lookups went by what the tracker holds."""
        for row in np.flatnonzero(phase).tolist():
            self.errors[row] = ""
            if systems["offered"][row] != NO_ENTITY:
                self._commands["wanted"][row] = systems["wanted"][row]

    def _command(self, text: str) -> tuple[Command, str]:
        if (known := self._read.get(text)) is None:
            try:
                known = self._reader.read(text), ""
            except InputError as error:
                quoted = one_line(text.strip().rpartition("\n")[2], self._allowed, _QUOTED_LENGTH)
                message = one_line(f"`{quoted}` was not carried out: {error}", self._allowed, MAX_ERROR_LENGTH)
                known = Command(_MALFORMED), message
            if len(self._read) < _REMEMBERED and len(text) <= MAX_ACTION_LENGTH:
                self._read[text] = known
        return known


@stage
def _carry_out(
    arrays: tuple[Any, ...],
    phase: Ints,
    calendars: Array[CodedCalendar],
    systems: Array[SystemState],
    commands: Array[ActCommand],
    acts: Array[SystemAct],
) -> None:
    """Greet where a dialogue starts, and elsewhere carry out the row's command."""
    db = Database(*arrays)
    for row in range(len(phase)):
        command = commands[row]
        if phase[row] == START:
            greet(acts[row])
            command.wanted.slots = 0
        elif phase[row] == TALK and command.kind == _MALFORMED:
            acts[row].count = 0
        elif phase[row] == TALK:
            perform(db, calendars[row], systems[row], command, command.wanted, acts[row])
