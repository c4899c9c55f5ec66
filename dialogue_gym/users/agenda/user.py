"""The agenda user as a simulator."""

import numpy as np

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.prefetch import FEW_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate, boxed
from dialogue_gym.compiled.rng import scramble
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.attention import duration, standing
from dialogue_gym.tasks.state import NO_FLAW, STAYING, CodedReply, Mind
from dialogue_gym.users.agenda.behaviour import Agenda, decide, plan
from dialogue_gym.users.agenda.chooser import Chooser
from dialogue_gym.users.agenda.habits import style_of, take_on
from dialogue_gym.users.agenda.paths import find_paths
from dialogue_gym.users.agenda.profile import Profile, build_chooser, shipped_attention
from dialogue_gym.users.attention.callers import Callers, CallerTypes, attend, leaves
from dialogue_gym.users.attention.fallible import FallibleSimulator
from dialogue_gym.users.attention.views import Views


class AgendaUser(FallibleSimulator):
    """The user with an agenda stack, for `size` dialogues."""

    def __init__(self, profile: Profile, domain: Domain, size: int) -> None:
        self._box = boxed(build_chooser(profile, domain.slot_names))
        self.agendas = allocate(Agenda, size)
        self.state = (self.agendas,)
        self.callers = profile.attention.callers or shipped_attention().callers or Callers()
        self._noticing, self._leaving = profile.attention.tables(shipped_attention())
        self._parameters = self._box, self.callers.coded(), self._noticing, self._leaving
        self.styles: Ints = np.zeros(0, np.int64)  # none, but in a `StyledUser`
        self._habits: Floats = np.zeros((0, 0, 0))

    @property
    def chooser(self) -> Chooser:
        """The weights of the decision points, as the kernels read them."""
        return self._box[0]

    def responder(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> Step:
        """Pass the points for noticing and leaving, and then those that build a reply."""
        return bind(_respond, *self._parameters, self.styles, self._habits, phase, self.agendas, minds, replies)

    def stance(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """Straight from the decision points."""
        return self._noticing[minds["flaw"]], self._leaving[views.plights["standing"], views.plights["duration"]]

    def sample_replies(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """The agenda is rebuilt from the real past."""
        return self._sampled(minds, np.zeros((len(minds), count), np.int64), seed)

    def reply_chances(self, minds: Array[Mind], replies: Array[CodedReply], with_changes: bool = False) -> Floats:
        """Exact. A profile with ranges is taken at their middle."""
        paths = find_paths(self.chooser, minds, replies, with_changes)
        return paths.by_turn(paths.probabilities(self.chooser["weight"] + self.chooser["spread"] / 2))

    def _sampled(self, minds: Array[Mind], styles: Ints, seed: int) -> Grid[CodedReply]:
        replies, key = allocate(CodedReply, len(minds), styles.shape[1]), np.array([seed % 2**64], np.uint64)
        _sample(self.chooser, self._habits, allocate(Agenda, 1), minds, styles, key, replies)
        return replies


@stage
def _respond(
    box: Array[Chooser],
    callers: Array[CallerTypes],
    noticing: Floats,
    leaving: Floats,
    styles: Ints,
    habits: Floats,
    phase: Ints,
    agendas: Array[Agenda],
    minds: Array[Mind],
    replies: Array[CodedReply],
) -> None:
    """Notice or overlook, leave or stay, and reply."""
    chooser = box[0]
    for row, ahead in taking_part(phase):
        fetch_bytes(agendas, ahead, FEW_BYTES)
        agenda, mind = agendas[row], minds[row]
        if mind.flaw != NO_FLAW:
            attend(callers[0], mind, noticing[mind.flaw])
        lacking = standing(mind)
        if lacking != STAYING and leaves(callers[0], mind, leaving[lacking, duration(mind)], replies[row]):
            continue
        plan(agenda, mind)
        if len(styles):
            take_on(chooser, habits, style_of(styles, mind), mind.situation)
        chooser.rng.state, chooser.persona = mind.rng.state, agenda.persona
        decide(chooser, agenda, mind)
        mind.rng.state = chooser.rng.state
        replies[row] = chooser.reply


@stage
def _sample(
    chooser: Chooser,
    habits: Floats,
    agendas: Array[Agenda],
    minds: Array[Mind],
    styles: Ints,
    seed: Ints,
    replies: Grid[CodedReply],
) -> None:
    """Draw many replies to each replayed turn."""
    for turn in range(len(minds)):
        plan(agendas[0], minds[turn])
        chooser.rng.state = scramble(seed[0], turn)
        for index in range(replies.shape[1]):
            chooser.persona = scramble(chooser.rng.state, 2**40)
            if len(habits):
                take_on(chooser, habits, styles[turn, index], minds[turn].situation)
            decide(chooser, agendas[0], minds[turn])
            replies[turn, index] = chooser.reply
