"""What the system knows, as an own tracker or observation reads it. Nothing in here comes from the user's side."""

from functools import cached_property

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.records import Array, Bools, Floats, Grid, Ints, allocate
from dialogue_gym.domains.coded.calendar import HALF_DAYS, CodedCalendar
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.domains.coded.plain import Codes, PlainTurn, plain_user_acts
from dialogue_gym.domains.domain import Domain
from dialogue_gym.system.state import SlotState, SystemState


class SystemArrays:
    """All that the system knows of a batch. `phase`, `calendars` and `nbest` belong to the caller, who fills them."""

    def __init__(
        self,
        domain: Domain,
        phase: Ints,
        calendars: Array[CodedCalendar],
        nbest: Grid[UserAct],
        acts: Array[SystemAct] | None = None,
        interface: int = 1,
    ) -> None:
        self.domain, self.db, self.interface = domain, encode_domain(domain), interface
        self.phase, self.calendars, self.nbest = phase, calendars, nbest
        self.size = len(nbest)
        self.systems = allocate(SystemState, self.size)
        self.slots = allocate(SlotState, self.size, len(domain.slots))
        self.acts = allocate(SystemAct, self.size) if acts is None else acts


class SystemTurn(PlainTurn):
    """The exchange that has just taken place."""

    def __init__(self, side: SystemArrays, codes: Codes, rows: Ints) -> None:
        super().__init__(side.domain, codes, rows, side.acts)
        self._side = side

    @cached_property
    def number(self) -> Ints:
        """How many turns the system has taken since its greeting."""
        return self._side.systems["turn"][self._rows]

    @cached_property
    def start(self) -> Bools:
        """Whether this is the first exchange of a new dialogue."""
        return self._side.systems["turn"][self._rows] == 0

    @cached_property
    def nbest(self) -> Ints:
        """The hypotheses, best first."""
        return plain_user_acts(self._side.nbest, self._rows)

    @cached_property
    def scores(self) -> Floats:
        """The score of each hypothesis; 0 past the end of a short list."""
        return self._side.nbest["score"][self._rows]

    @cached_property
    def calendar(self) -> Bools:
        """Which half days the system has free, in a domain with a calendar."""
        return (self._side.calendars["free"][self._rows, None] >> np.arange(HALF_DAYS) & 1).astype(np.bool_)
