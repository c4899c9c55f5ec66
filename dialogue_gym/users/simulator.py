"""What every compiled simulator offers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dialogue_gym.compiled.chain import Step
from dialogue_gym.compiled.records import Array, Floats, Grid, Ints, allocate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.state import CodedReply, Mind

_IMPOSSIBLE = 1e-12  # stands for a chance of zero, so that some kind of user is left after any dialogue


class Simulator(ABC):
    """A model of what users say. It reads a `Mind` and writes a `CodedReply`; the task supplies the values."""

    state: tuple[np.ndarray, ...] = ()  # all that it keeps of its own, in arrays with a row for each dialogue

    @abstractmethod
    def responder(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> Step:
        """A step that samples a reply in each row that is not skipped, drawing from that mind's own generator."""

    def respond(self, phase: Ints, minds: Array[Mind], replies: Array[CodedReply]) -> None:
        """Do that once."""
        self.responder(phase, minds, replies)()

    @abstractmethod
    def sample(self, minds: Array[Mind], count: int, seed: int) -> Grid[CodedReply]:
        """`count` replies to each of the replayed minds, which are whole dialogues in order. Shape (turns, count)."""

    @abstractmethod
    def probability(self, minds: Array[Mind], replies: Array[CodedReply]) -> Floats:
        """The chance of each reply given the dialogue before it, whether or not its values change the goal."""


def as_spoken_of(domain: Domain) -> Domain:
    """A domain of a set as its simulator is given it: each slot goes by the first thing that it is `called`.

    One name can mean two things in a set, as `price` does for a hotel and for a train, and a fit's weights go by name.
    """
    called = list(map(domain.called, domain.slot_names))
    if len(set(called)) < len(called):
        return domain
    return replace(
        domain, slots=tuple(replace(slot, name=name) for slot, name in zip(domain.slots, called, strict=True))
    )


def replies_said(minds: Array[Mind]) -> Array[CodedReply]:
    """The real reply to each replayed turn, which the next mind holds. That of a dialogue's last turn is not known."""
    replies = allocate(CodedReply, len(minds))
    replies[:-1] = minds["last"][1:]
    return replies


def posterior_by_turn(
    shares: np.ndarray, minds: Array[Mind], chances: Callable[[Array[CodedReply]], Floats]
) -> np.ndarray:
    """By kind of user and turn, the chance that the caller is of that kind, given its turns so far.

    `chances(replies)` gives each kind's chance of each reply.
    """
    if len(shares) == 1:
        return np.ones((1, len(minds)))
    logs = np.log(np.maximum(chances(replies_said(minds)), _IMPOSSIBLE))
    before = logs.cumsum(1) - logs
    before -= before[:, np.arange(len(minds)) - minds["turn"]]
    weights = shares[:, None] * np.exp(before - before.max(0))
    return weights / weights.sum(0)


def drawn_from(posterior: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` kinds of user for each turn."""
    return (rng.random((posterior.shape[1], count)) >= posterior.cumsum(0)[:-1, :, None]).sum(0)
