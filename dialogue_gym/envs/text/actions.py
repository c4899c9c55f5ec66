"""The actions `text`: each is read into a command, which is carried out as those of other actions are."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dialogue_gym.acts.coded import SystemAct
from dialogue_gym.compiled.bits import has, mask_of
from dialogue_gym.compiled.jit import START, TALK, stage
from dialogue_gym.compiled.records import Array, Ints, allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Items, store
from dialogue_gym.domains.coded.database import NO_ENTITY, Database
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.coded import NO_LANE, WHICH_LANE
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.text.commands import SILENCE, Command, CommandReader, SetCommandReader, kinds_of
from dialogue_gym.envs.text.replies import MAX_ACTION_LENGTH
from dialogue_gym.envs.text.spaces import Text, one_line, shown_characters, written_characters
from dialogue_gym.errors import InputError
from dialogue_gym.system.acting import KINDS, ActCommand, greet, perform
from dialogue_gym.system.routing.side import RoutedSystem
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SystemState

MAX_ERROR_LENGTH = 500
_QUOTED_LENGTH = 100  # of a malformed action, in the error
_REMEMBERED = 10_000
_FIELDS = [name for name in Command._fields if name != "wanted"]
_SILENT = SILENCE.kind


class LaneAct(NamedTuple):
    """What an agent with tools says among several domains. The items are in the numbers of the lane.

    Items without slots may have NO_LANE, and `request(domain)` is WHICH_LANE with no items.
    """

    lane: int
    items: Items = ()


class _Performer:
    """Carries out commands in one domain. Each row keeps the constraints of its dialogue's last lookup."""

    def __init__(self, side: SystemSide) -> None:
        self._side, self.commands = side, allocate(ActCommand, side.size)

    def carry_out(self, phase: Ints, orders: dict[int, Command | Items]) -> None:
        """Greet in the rows that start. Each row that talks has a command, or the encoded items of its act."""
        side, fields, wanted = self._side, self.commands[_FIELDS], self.commands["wanted"]
        for row, order in orders.items():
            command = order if isinstance(order, Command) else SILENCE
            fields[row] = tuple(getattr(command, name) for name in _FIELDS)
            if command.wanted is not None:
                wanted["slots"][row] = mask_of(command.wanted)
                wanted["value"][row, list(command.wanted)] = list(command.wanted.values())
        _carry_out(tuple(side.db), phase, side.calendars, side.systems, self.commands, side.acts)
        for row, order in orders.items():
            if not isinstance(order, Command):
                store(order, side.acts[row])

    def resume(self, row: int, is_started: bool = True) -> None:
        """For a row that was saved under other actions. Its lookups went by what the tracker holds."""
        system = self._side.systems[row]
        if is_started and system["offered"] != NO_ENTITY:
            self.commands["wanted"][row] = system["wanted"]


class _Texts:
    """`errors[row]` says what was wrong with that dialogue's latest action, or is empty."""

    mask_size = 0

    def __init__(self, domain: Domain | DomainSet, size: int) -> None:
        self.names = [KINDS[kind] for kind in kinds_of(domain)]
        self.space = Text(MAX_ACTION_LENGTH, min_length=0, charset=written_characters(domain))
        self.errors, self._allowed = [""] * size, shown_characters(domain)
        self._read: dict[tuple[Any, ...], tuple[Any, str]] = {}

    def checked(self, actions: Any) -> np.ndarray:
        """Any text will do. Anything else is a mistake of the program's, not the agent's."""
        given, size = np.array(actions, object), len(self.errors)
        if given.shape != (size,):
            raise InputError(f"expected a sequence of {size} actions as text, not of shape {given.shape}")
        for action in given:
            if not isinstance(action, str):
                raise InputError(f'with actions="text" an action is text such as "reqmore()", not {action!r}')
        return given

    def _reading(self, read: Callable[..., Any], text: str, *context: int) -> tuple[Any, str]:
        """What `read` makes of the text, or None and the error."""
        if (known := self._read.get((text, *context))) is None:
            try:
                known = read(text, *context), ""
            except InputError as error:
                quoted = one_line(text.strip().rpartition("\n")[2], self._allowed, _QUOTED_LENGTH)
                known = None, one_line(f"`{quoted}` was not carried out: {error}", self._allowed, MAX_ERROR_LENGTH)
            if len(self._read) < _REMEMBERED and len(text) <= MAX_ACTION_LENGTH:
                self._read[text, *context] = known
        return known


class TextActions(_Texts):
    """In one domain."""

    def __init__(self, side: SystemSide) -> None:
        super().__init__(side.domain, side.size)
        self._phase, self._reader, self._performer = side.phase, CommandReader(side.domain), _Performer(side)
        self.state = self._performer.commands, self.errors

    def expand(self, actions: np.ndarray) -> None:
        """Write each row's action as a system act. For a malformed one the system says nothing.

        An agent with tools gives no text, but the encoded items of the act itself.
        """
        orders = {}
        for row in np.flatnonzero(self._phase == START).tolist():
            self.errors[row] = ""
        for row in np.flatnonzero(self._phase == TALK).tolist():
            if isinstance(order := actions[row], str):
                order, self.errors[row] = self._reading(self._reader.read, order)
            orders[row] = order or SILENCE
        self._performer.carry_out(self._phase, orders)

    def resume(self) -> None:
        """For the rows that are not skipped, which were saved under other actions."""
        for row in np.flatnonzero(self._phase).tolist():
            self.errors[row] = ""
            self._performer.resume(row)


class RoutedTextActions(_Texts):
    """In several domains. The agent chooses the lane, whichever the router has in focus."""

    def __init__(self, system: RoutedSystem) -> None:
        super().__init__(system.domain, system.size)
        self._system, self._reader = system, SetCommandReader(system.domain)
        self._performers = [_Performer(lane) for lane in system.lanes]
        self._latest = np.full(system.size, NO_LANE, np.int8)  # the lane of the last action that had one
        self.state = *(performer.commands for performer in self._performers), self._latest, self.errors

    def expand(self, actions: np.ndarray) -> None:
        """As for one domain. An agent with tools gives a `LaneAct`."""
        system, orders = self._system, defaultdict[int, dict[int, Command | Items]](dict)
        for row in np.flatnonzero(system.phase == START).tolist():
            self.errors[row], self._latest[row] = "", NO_LANE
            for performer in self._performers:
                performer.commands["wanted"]["slots"][row] = 0
        for row in np.flatnonzero(system.phase == TALK).tolist():
            if isinstance(action := actions[row], str):
                action, self.errors[row] = self._reading(self._reader.read, action, int(self._latest[row]))
            lane, order = action or (NO_LANE, SILENCE)
            if lane >= 0:
                self._latest[row] = lane
                system.turn_to(row, lane)
            system.speakers[row] = speaker = WHICH_LANE if lane == WHICH_LANE else int(system.focus[row])
            orders[speaker][row] = order
        for lane in orders.keys() - {WHICH_LANE}:
            phase = np.zeros_like(system.phase)
            phase[list(orders[lane])] = TALK
            self._performers[lane].carry_out(phase, orders[lane])
        system.speak()

    def resume(self) -> None:
        """For the rows that are not skipped, which were saved under other actions."""
        system = self._system
        for row in np.flatnonzero(system.phase).tolist():
            self.errors[row], self._latest[row] = "", max(system.topics[row], NO_LANE)
            for lane, performer in enumerate(self._performers):
                performer.resume(row, has(system.routers["started"][row], lane))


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
        elif phase[row] == TALK and command.kind == _SILENT:
            acts[row].count = 0
        elif phase[row] == TALK:
            perform(db, calendars[row], systems[row], command, command.wanted, acts[row])
