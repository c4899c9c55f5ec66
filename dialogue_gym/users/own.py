"""Running a simulator that the caller wrote in plain Python."""

from typing import Any

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.compiled.jit import START
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.errors import InputError
from dialogue_gym.tasks.state import Mind, Verdict
from dialogue_gym.tasks.task import decode_goal


class OwnUser:
    """One instance of the caller's class per dialogue.

    The class is called with no arguments. It needs `respond(system_act, goal)`, which returns an act or its text, and
    may have `start(domain, rng)`, which is called first with a NumPy generator seeded for the dialogue.
    """

    def __init__(self, user_class: type, codec: Codec, size: int) -> None:
        if not callable(getattr(user_class, "respond", None)):
            raise InputError(f"the simulator {user_class.__name__} needs a method respond(self, system_act, goal)")
        self._class, self._codec = user_class, codec
        self._users: list[Any] = [None] * size
        self.state = (self._users,)

    def speak(
        self,
        phase: Ints,
        calendars: Array[CodedCalendar],
        minds: Array[Mind],
        verdicts: Array[Verdict],
        system_acts: Array[SystemAct],
        acts: Array[UserAct],
    ) -> None:
        """Fill `acts` with each instance's reply, unless the user has hung up or the system has ended the call."""
        codec = self._codec
        for row in np.flatnonzero(phase):
            if phase[row] == START:
                self._users[row] = user = self._class()
                if hasattr(user, "start"):
                    user.start(codec.domain, np.random.default_rng(int(minds["rng"]["state"][row])))
            if verdicts["patience"][row] > 0 and not verdicts["system_ended"][row]:
                start = int(calendars["start"][row])
                goal = decode_goal(codec, minds[row]["goal"], start)
                reply = self._users[row].respond(codec.decode(system_acts[row], False, start), goal)
                store(codec.encode(reply, True, start), acts[row])
