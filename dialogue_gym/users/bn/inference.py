"""Exact inference. Given the acts, the knowledge chains are independent, so each is a small hidden Markov model."""

from dataclasses import dataclass

import numpy as np

from dialogue_gym.acts.coded import TYPE_COUNT
from dialogue_gym.compiled.bits import bit, has, lowest
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array, Bools, Floats, Ints, allocate, as_records
from dialogue_gym.domains.domain import MAX_SLOTS
from dialogue_gym.tasks.state import CodedReply, Mind
from dialogue_gym.users.bn import nodes
from dialogue_gym.users.bn.behaviour import (
    CHAINS,
    MAX_FACTORS,
    NO_CHAIN,
    Factor,
    Knowledge,
    Walker,
    update_knowledge,
    walk,
)
from dialogue_gym.users.bn.nodes import LEVEL_COUNT

_FACTORS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Evidence:
    """The factors of some whole dialogues, in order. A reply that the network cannot give has none."""

    factors: Array[Factor]
    opens: Bools  # per turn: it begins a dialogue
    possible: Bools  # per turn

    def among(self, turns: Bools, places: Ints) -> "Evidence":
        """Only the replies of the chosen turns, and with slot n as state `places[n]` of the node `slot`."""
        factors = self.factors[turns[self.factors["turn"]] | (self.factors["cell"] < nodes.CLOSE)]
        picks = (factors["cell"] >= nodes.SLOT) & (factors["cell"] < nodes.DENY)
        factors["state"][picks] = places[factors["state"][picks]]
        members = factors["allowed"][picks, None] >> np.arange(len(places)) & 1
        factors["allowed"][picks] = np.bitwise_or.reduce(members << places, 1)
        return Evidence(as_records(factors, Factor), self.opens, self.possible & turns)

    def filter(self, table: Floats) -> tuple[Floats, Floats]:
        """Per factor: the belief in its chain just before it, and its chance given all that came before."""
        beliefs, chances = np.zeros((len(self.factors), LEVEL_COUNT)), np.ones(len(self.factors))
        _forward(table, self.factors, np.cumsum(self.opens), np.zeros((CHAINS, LEVEL_COUNT)), beliefs, chances)
        return beliefs, chances

    def by_turn(self, chances: Floats, with_changes: bool = False) -> Floats:
        """The chance of each reply. Unless `with_changes`, it is the same whether or not its values are new."""
        turns, kept = self.possible.astype(float), with_changes | (self.factors["cell"] < nodes.CHANGE)
        np.multiply.at(turns, self.factors["turn"][kept], chances[kept])
        return turns

    def expect(self, table: Floats, counts: Floats, visits: Floats) -> Floats:
        """Add each cell's expected count to `visits` and `counts`, and return the factors' chances.

        A draw among the allowed states is a draw among all, repeated until one is allowed. `counts` also gets the
        expected number of draws thrown away, so the usual estimators hold for it unchanged.
        """
        beliefs, chances = self.filter(table)
        later = np.ones((CHAINS + 1, LEVEL_COUNT))
        _backward(table, self.factors, np.cumsum(self.opens), later, beliefs, chances, counts, visits)
        return chances


def gather(minds: Array[Mind], replies: Array[CodedReply]) -> Evidence:
    """List the factors of these replies."""
    walker, knowledge = allocate(Walker), allocate(Knowledge)
    walker["tracing"] = True
    room, possible = allocate(Factor, _FACTORS_AT_ONCE), np.zeros(len(minds), bool)
    parts, turn = [room[:0].copy()], 0
    while turn < len(minds):
        turn, used = _trace(walker, knowledge, minds, replies, turn, room, possible)
        parts.append(room[:used].copy())
    return Evidence(as_records(np.concatenate(parts), Factor), minds["turn"] == 0, possible)


@stage
def _trace(
    walker: Walker,
    knowledge: Knowledge,
    minds: Array[Mind],
    replies: Array[CodedReply],
    turn: int,
    factors: Array[Factor],
    possible: Bools,
) -> tuple[int, int]:
    """List factors from this turn on while there is room, and return the next turn and their number."""
    used, reply, given = 0, walker.reply, walker.given
    while turn < len(minds) and used + MAX_FACTORS <= len(factors):
        walker.count, walker.given = 0, replies[turn]
        update_knowledge(walker, knowledge, minds[turn])
        transitions = walker.count
        walk(walker, knowledge, minds[turn])
        unlike = reply.types ^ given.types | reply.inform ^ given.inform | reply.request ^ given.request
        possible[turn] = not (unlike | reply.deny ^ given.deny | reply.confirm ^ given.confirm)
        for index in range(walker.count if possible[turn] else transitions):
            factors[used] = walker.factors[index]
            factors[used].turn = turn
            used += 1
        turn += 1
    return turn, used


@kernel
def forget(now: Floats) -> None:
    """Begin a dialogue, with all knowledge low."""
    for chain in range(CHAINS):
        now[chain, 0], now[chain, 1], now[chain, 2] = 1.0, 0.0, 0.0


@kernel
def absorb(table: Floats, factor: Factor, now: Floats) -> float:
    """Update `now`, the belief in each chain's level, and return the factor's chance given all that came before."""
    if factor.chain == NO_CHAIN:
        total = _allowed_total(table, factor)
        if total == 0:  # the table rules out all that is allowed, and the draw takes the first
            return 1.0 if factor.state == lowest(factor.allowed) else 0.0
        return table[factor.cell + factor.state] / total
    belief, row = now[factor.chain], table[factor.cell :]
    low, medium, high = belief[0], belief[1], belief[2]
    if factor.cell < nodes.CLOSE:
        for level in range(LEVEL_COUNT):
            belief[level] = low * row[level] + medium * row[LEVEL_COUNT + level] + high * row[2 * LEVEL_COUNT + level]
        return 1.0
    chance = low * row[factor.state] + medium * row[2 + factor.state] + high * row[4 + factor.state]
    for level in range(LEVEL_COUNT if chance else 0):
        belief[level] *= row[level * 2 + factor.state] / chance
    return chance


@stage
def _forward(
    table: Floats, factors: Array[Factor], dialogue_of: Ints, now: Floats, beliefs: Floats, chances: Floats
) -> None:
    """The forward pass: absorb the factors in order."""
    dialogue = -1
    for index in range(len(factors)):
        factor = factors[index]
        if dialogue_of[factor.turn] != dialogue:
            dialogue = dialogue_of[factor.turn]
            forget(now)
        for level in range(0 if factor.chain == NO_CHAIN else LEVEL_COUNT):
            beliefs[index, level] = now[factor.chain, level]
        chances[index] = absorb(table, factor, now)


@stage
def _backward(
    table: Floats,
    factors: Array[Factor],
    dialogue_of: Ints,
    later: Floats,
    beliefs: Floats,
    chances: Floats,
    counts: Floats,
    visits: Floats,
) -> None:
    """`later[chain]` is the scaled chance of the chain's later evidence, by level. Its last row is scratch space."""
    dialogue, earlier = -1, later[CHAINS]
    for index in range(len(factors) - 1, -1, -1):
        factor, before = factors[index], beliefs[index]
        if dialogue_of[factor.turn] != dialogue:
            dialogue = dialogue_of[factor.turn]
            for chain in range(CHAINS):
                later[chain, 0] = later[chain, 1] = later[chain, 2] = 1.0
        if factor.chain == NO_CHAIN:
            counts[factor.cell + factor.state] += 1
            visits[factor.cell + factor.state] += 1
            if nodes.SLOT <= factor.cell < nodes.DENY or nodes.MARKER <= factor.cell < nodes.CHANGE:
                _count_rejections(table, factor, counts)
            continue
        after = later[factor.chain]
        if factor.cell < nodes.CLOSE:
            for old in range(LEVEL_COUNT):
                earlier[old] = 0.0
                for level in range(LEVEL_COUNT):
                    cell = factor.cell + old * LEVEL_COUNT + level
                    earlier[old] += table[cell] * after[level]
                    joint = before[old] * table[cell] * after[level]  # of the node and its parent
                    counts[cell] += joint
                    visits[cell] += joint
            for level in range(LEVEL_COUNT):
                after[level] = earlier[level]
        else:
            for level in range(LEVEL_COUNT):
                cell = factor.cell + level * 2 + factor.state
                after[level] *= table[cell] / chances[index] if chances[index] else 1.0
                counts[cell] += before[level] * after[level]
                visits[cell] += before[level] * after[level]


@kernel
def _allowed_total(table: Floats, factor: Factor) -> float:
    total, rest = 0.0, factor.allowed
    while rest:
        total += table[factor.cell + lowest(rest)]
        rest ^= bit(lowest(rest))
    return total


@kernel
def _count_rejections(table: Floats, factor: Factor, counts: Floats) -> None:
    total = _allowed_total(table, factor)
    for state in range((MAX_SLOTS if factor.cell < nodes.DENY else TYPE_COUNT) if total else 0):
        if not has(factor.allowed, state):
            counts[factor.cell + state] += table[factor.cell + state] / total
