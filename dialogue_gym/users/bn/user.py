"""The Bayesian-network user as a simulator."""

import numpy as np

from dialogue_gym.compiled.binding import bind
from dialogue_gym.compiled.bits import lowest
from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.prefetch import FEW_BYTES, fetch_bytes
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.compiled.rng import scramble, weighted_member
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.attention import standing
from dialogue_gym.tasks.state import NO_FLAW, STAYING, CodedReply, Mind
from dialogue_gym.users.attention.callers import CallerTypes, attend, leaves
from dialogue_gym.users.attention.fallible import FallibleSimulator
from dialogue_gym.users.attention.views import Views
from dialogue_gym.users.bn import nodes
from dialogue_gym.users.bn.behaviour import (
    CHAINS,
    Factor,
    Knowledge,
    Walker,
    give_up_chance,
    grounding_chance,
    update_knowledge,
    walk,
)
from dialogue_gym.users.bn.inference import absorb, forget, gather
from dialogue_gym.users.bn.network import Network
from dialogue_gym.users.simulator import replies_said


class BayesianUser(FallibleSimulator):
    """The user as a dynamic Bayesian network, for `size` dialogues."""

    def __init__(self, network: Network, domain: Domain, size: int) -> None:
        self.walker = allocate(Walker, 1)
        self.walker["table"] = network.flat(domain.slot_names)
        self.knowledge = allocate(Knowledge, size)
        self.state = (self.knowledge,)
        self.callers = network.population()
        self._callers = self.callers.coded()

    def responder(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> Step:
        """Sample one time slice of the network."""
        return bind(_respond, self.walker, self._callers, phase, self.knowledge, minds, replies)

    def attention_rows(self, minds: Array[Mind], views: Views) -> tuple[Floats, Ints]:
        """Each turn's weights over the rows of `grounding`, as knowledge is hidden; and its rows of `give_up`."""
        factors, levels = gather(minds, replies_said(minds)).factors, np.zeros((len(minds), nodes.LEVEL_COUNT))
        _filter_flawed(self.walker["table"][0], minds, factors, np.zeros((CHAINS, nodes.LEVEL_COUNT)), levels)
        weights = np.zeros((*nodes.NODES["grounding"].shape[:-1], len(minds)))
        weights[minds["flaw"], :, np.arange(len(minds))] = levels
        give_up = nodes.NODES["give_up"]
        rows = np.ravel_multi_index([views.plights[parent] for parent in give_up.parents], give_up.shape[:-1])
        return weights.reshape(-1, len(minds)), rows

    def stance(self, minds: Array[Mind], views: Views) -> tuple[np.ndarray, np.ndarray]:
        """From the nodes `grounding` and `give_up`."""
        weights, rows = self.attention_rows(minds, views)
        grounding, give_up = (nodes.NODES[name].rows(self.walker["table"][0])[:, 1] for name in nodes.ATTENTION_NODES)
        return grounding @ weights, give_up[rows]

    def sample_replies(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """Knowledge is drawn from its posterior given the real past. Each mind holds the real reply before it."""
        factors = gather(minds, replies_said(minds)).factors
        replies, beliefs = allocate(CodedReply, len(minds), count), np.zeros((CHAINS, nodes.LEVEL_COUNT))
        key = np.array([seed % 2**64], np.uint64)
        _sample(self.walker, allocate(Knowledge, 1), minds, factors, beliefs, key, replies)
        return replies

    def reply_chances(self, minds: Array[Mind], replies: Array[CodedReply], with_changes: bool = False) -> Floats:
        """Exact, with knowledge summed out."""
        evidence = gather(minds, replies)
        return evidence.by_turn(evidence.filter(self.walker["table"][0])[1], with_changes)


@stage
def _respond(
    boxed_walker: Array[Walker],
    callers: Array[CallerTypes],
    phase: Ints,
    knowledge: Array[Knowledge],
    minds: Array[Mind],
    replies: Array[CodedReply],
) -> None:
    """Notice or overlook, leave or stay, and reply."""
    walker = boxed_walker[0]
    for row, ahead in taking_part(phase):
        fetch_bytes(knowledge, ahead, FEW_BYTES)
        mind = minds[row]
        if mind.flaw != NO_FLAW:
            attend(callers[0], mind, grounding_chance(walker, knowledge[row], mind))
        lacking = standing(mind)
        if lacking != STAYING and leaves(callers[0], mind, give_up_chance(walker, mind, lacking), replies[row]):
            continue
        walker.rng.state = mind.rng.state
        update_knowledge(walker, knowledge[row], mind)
        walk(walker, knowledge[row], mind)
        mind.rng.state = walker.rng.state
        replies[row] = walker.reply


@stage
def _filter_flawed(table: Floats, minds: Array[Mind], factors: Array[Factor], beliefs: Floats, levels: Floats) -> None:
    """For each turn with a flaw, the belief in the knowledge of its slot, given the turns before."""
    index = 0
    for turn in range(len(minds)):
        while index < len(factors) and factors[index].turn < turn:
            absorb(table, factors[index], beliefs)
            index += 1
        if minds[turn].turn == 0:
            forget(beliefs)
        for level in range(nodes.LEVEL_COUNT if minds[turn].flaw != NO_FLAW else 0):
            levels[turn, level] = beliefs[lowest(minds[turn].flawed), level]


@stage
def _sample(
    boxed_walker: Array[Walker],
    knowledge: Array[Knowledge],
    minds: Array[Mind],
    factors: Array[Factor],
    beliefs: Floats,
    seed: Ints,
    replies: Grid[CodedReply],
) -> None:
    """Draw many replies to each replayed turn."""
    walker, index = boxed_walker[0], 0
    for turn in range(len(minds)):
        if minds[turn].turn == 0:
            forget(beliefs)
        # All of the real past, and this turn's moves of knowledge, but not this turn's reply
        while index < len(factors) and factors[index].turn + int(factors[index].cell >= nodes.CLOSE) <= turn:
            absorb(walker.table, factors[index], beliefs)
            index += 1
        walker.rng.state = scramble(seed[0], turn)
        for sample in range(replies.shape[1]):
            for chain in range(CHAINS):
                certain = beliefs[chain, 0] == 1
                knowledge[0].level[chain] = 0 if certain else weighted_member(walker.rng, 0b111, beliefs[chain])
            walk(walker, knowledge[0], minds[turn])
            replies[turn, sample] = walker.reply
