"""The MLP user as a simulator."""

import numpy as np

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate, boxed
from dialogue_gym.compiled.rng import Rng, scramble
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.attention import standing
from dialogue_gym.tasks.state import NO_FLAW, STAYING, CodedReply, Mind
from dialogue_gym.users.attention.callers import CallerTypes, attend, leaves
from dialogue_gym.users.attention.fallible import FallibleSimulator
from dialogue_gym.users.attention.views import Views
from dialogue_gym.users.mlp.attention import ACTIVE_CUES, LEAVE, NOTICE, Judgement, judge, judge_all
from dialogue_gym.users.mlp.behaviour import decide
from dialogue_gym.users.mlp.choices import open_draft, read_reply, write_reply
from dialogue_gym.users.mlp.network import CodedNetwork, run_trunk
from dialogue_gym.users.mlp.weights import MLP_FITS, Weights, build_network, load_weights


class MLPUser(FallibleSimulator):
    """It keeps nothing between turns: the register that it reads is in the mind."""

    def __init__(self, weights: Weights, domain: Domain) -> None:
        net, wide, outputs, narrow = build_network(weights, domain)
        self._network = boxed(net), wide, outputs, narrow
        attention = weights.attention or load_weights(MLP_FITS / "dstc2.json").attention
        assert attention
        self.callers, self._judgement = attention.callers, attention.coded()
        self._parameters = *self._network, *self._judgement, self.callers.coded()

    def responder(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> Step:
        """Run the network for noticing and leaving, and then the one for the reply."""
        return bind(_respond, *self._parameters, phase, minds, replies)

    def cues(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The inputs that are on for noticing, by cue and turn; and for leaving, by cue, view and turn."""
        return self._judged(minds, NOTICE)[1], np.stack([self._judged(seen, LEAVE)[1] for seen in views.minds], 1)

    def stance(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """The second network's two outputs."""
        return self._judged(minds, NOTICE)[0], np.stack([self._judged(seen, LEAVE)[0] for seen in views.minds])

    def sample_replies(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """The trunk runs once a turn."""
        replies = allocate(CodedReply, len(minds), count)
        _sample(*self._network, minds, np.array([seed % 2**64], np.uint64), allocate(Rng, 1), replies)
        return replies

    def reply_chances(self, minds: Array[Mind], replies: Array[CodedReply], with_changes: bool = False) -> Floats:
        """Exact."""
        chances = np.zeros(len(minds))
        _probability(*self._network, minds, replies, with_changes, chances)
        return chances

    def _judged(self, minds: Array[Mind], output: int) -> tuple[np.ndarray, np.ndarray]:
        chances, cues = np.zeros(len(minds)), np.zeros((ACTIVE_CUES, len(minds)), np.int64)
        judge_all(*self._judgement, minds, output, chances, cues)
        return chances, cues


@stage
def _respond(
    box: Array[CodedNetwork],
    wide: Floats,
    outputs: Floats,
    narrow: Floats,
    judgement: Array[Judgement],
    cue_rows: Floats,
    callers: Array[CallerTypes],
    phase: Ints,
    minds: Array[Mind],
    replies: Array[CodedReply],
) -> None:
    """Notice or overlook, leave or stay, and reply."""
    net = box[0]
    for row, _ in taking_part(phase):
        mind = minds[row]
        if mind.flaw != NO_FLAW:
            attend(callers[0], mind, judge(judgement[0], cue_rows, mind, NOTICE))
        may_leave = standing(mind) != STAYING
        if may_leave and leaves(callers[0], mind, judge(judgement[0], cue_rows, mind, LEAVE), replies[row]):
            continue
        run_trunk(net, wide, mind)
        open_draft(mind, net.draft)
        decide(net, outputs, narrow, mind, mind.rng, True)
        write_reply(net.draft, replies[row])


@stage
def _sample(
    box: Array[CodedNetwork],
    wide: Floats,
    outputs: Floats,
    narrow: Floats,
    minds: Array[Mind],
    seed: Ints,
    rngs: Array[Rng],
    replies: Grid[CodedReply],
) -> None:
    """Draw many replies to each replayed turn."""
    net = box[0]
    for turn in range(len(minds)):
        mind = minds[turn]
        run_trunk(net, wide, mind)
        rngs[0].state = scramble(seed[0], turn)
        for index in range(replies.shape[1]):
            open_draft(mind, net.draft)
            decide(net, outputs, narrow, mind, rngs[0], True)
            write_reply(net.draft, replies[turn, index])


@stage
def _probability(
    box: Array[CodedNetwork],
    wide: Floats,
    outputs: Floats,
    narrow: Floats,
    minds: Array[Mind],
    replies: Array[CodedReply],
    with_changes: bool,
    chances: Floats,
) -> None:
    """Follow each reply through the network."""
    net = box[0]
    for turn in range(len(minds)):
        mind = minds[turn]
        open_draft(mind, net.draft)
        if read_reply(mind, replies[turn], net.draft):
            run_trunk(net, wide, mind)
            chances[turn] = decide(net, outputs, narrow, mind, mind.rng, False)
            chances[turn] *= net.change_chance if with_changes else 1.0
