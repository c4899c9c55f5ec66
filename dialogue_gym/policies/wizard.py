"""The Wizard-of-Oz strategy of Griol et al. (2008), section 3.2."""

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import NO_SLOT, NO_VALUE
from dialogue_gym.compiled.bits import bit, bit_if, has, lowest
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.compiled.rng import fraction, scramble
from dialogue_gym.domains.coded.database import NO_ENTITY, Ontology
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.handcrafted.routed import RoutedPolicy
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system import acting
from dialogue_gym.system.observations.register import ABSENT, THRESHOLD, level
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SlotState, SystemState
from dialogue_gym.system.summary import SummaryActions, least_sure


class WizardPolicy(Policy):
    """The policy "wizard", with settings of your own.

    It confirms a value unless its confidence is above `threshold`. `mixed` is the chance that a confirmation also
    mentions other values in passing, where that is allowed.
    """

    def __init__(self, threshold: float = THRESHOLD, mixed: float = 0.3) -> None:
        if not (0 <= threshold < 1 and 0 <= mixed <= 1):
            raise InputError(f"the wizard needs 0 <= threshold < 1 and 0 <= mixed <= 1, not {threshold} and {mixed}")
        self.threshold, self.mixed = float(threshold), float(mixed)

    def in_domain(self, options: Options) -> Policy:
        """With several domains, it plays in each."""
        found = options.load_domains()
        return RoutedPolicy([self] * len(found.domains)) if isinstance(found, DomainSet) else self

    def act(self, system: SystemSide) -> Ints:
        assert isinstance(system.actions, SummaryActions)
        actions, numbers = np.zeros(system.size, np.int64), system.actions.numbers
        state = system.phase, system.systems, system.slots
        _choose(system.db.ontology, self.threshold, self.mixed, numbers, *state, actions)
        return actions


@stage
def _choose(
    ontology: Ontology,
    threshold: float,
    mixed: float,
    numbers: Ints,
    phase: Ints,
    systems: Array[SystemState],
    slots: Grid[SlotState],
    actions: Ints,
) -> None:
    """Take the action that the rules recommend, or now and then a mixed confirmation in its place."""
    for row in range(len(phase)):
        if phase[row] != SKIP:
            system = systems[row]
            kind, slot = recommend(ontology, threshold, system, slots[row])
            if _toss(system, slots[row]) < mixed:
                among = mixable(ontology, system, kind, slot)
                if among:
                    kind, slot = acting.MIXED, least_sure(slots[row], among)
            actions[row] = numbers[kind, max(slot, 0)]


@kernel
def _toss(system: SystemState, slots: Array[SlotState]) -> float:
    """A hash of what has been heard, in [0, 1), so that the same n-best lists always get the same acts."""
    key = system.signature
    for slot in range(len(slots)):
        key = scramble(key, int(slots[slot].belief.value[0]) - NO_VALUE + int(1e6 * slots[slot].belief.p[0]))
    return fraction(key, system.turn)


@kernel
def doubts(ontology: Ontology, threshold: float, system: SystemState, slots: Array[SlotState]) -> tuple[int, int, int]:
    """The uncertain requests, the uncertain constraints and the safe constraints."""
    requests = uncertain = safe = 0
    for slot in range(1, len(slots)):
        state = slots[slot]
        if has(system.pending & ontology.requestable, slot) and state.requested <= threshold:
            requests |= bit(slot)
        confidence = state.score
        if has(system.applicable, slot) and level(confidence) != ABSENT:
            safe |= bit_if(confidence > threshold, slot)
            uncertain |= bit_if(confidence <= threshold, slot)
    return requests, uncertain, safe


@kernel
def recommend(ontology: Ontology, threshold: float, system: SystemState, slots: Array[SlotState]) -> tuple[int, int]:
    """The kind and slot of the action that the rules call for, mixed confirmations aside."""
    kind, slot = _by_state(ontology, threshold, system, slots)
    # A reply that leaves the same thing to say was not understood.
    if _said_just_now(system, kind, slot) and system.heard[coded.REPEAT] <= threshold:
        return acting.REPEAT, NO_SLOT
    return kind, slot


@kernel
def _said_just_now(system: SystemState, kind: int, slot: int) -> bool:
    if kind == acting.REQUEST:
        return has(system.said.types, coded.REQUEST) and has(system.said.asked, slot)
    if kind == acting.CONFIRM:
        return has(system.said.types, coded.CONFIRM) and has(system.said.checked, slot)
    if kind == acting.OFFER:
        return (
            bool(system.looked_up) and has(system.said.stated, coded.NAME) and not has(system.said.types, coded.REQMORE)
        )
    return kind == acting.REQMORE and system.said.types == bit(coded.REQMORE)


@kernel
def _by_state(ontology: Ontology, threshold: float, system: SystemState, slots: Array[SlotState]) -> tuple[int, int]:
    requests, uncertain, safe = doubts(ontology, threshold, system, slots)
    if wants_to_end(threshold, system):
        return acting.BYE, NO_SLOT
    if requests and ontology.traits.confirms_requests:
        return acting.CONFIRM_REQUEST, lowest(requests)
    if uncertain:
        slot = lowest(uncertain)
        return acting.REQUEST if slots[slot].doubt > 0.5 else acting.CONFIRM, slot
    missing = ontology.required & system.applicable & ~safe
    if missing:
        return acting.REQUEST, lowest(missing)
    if ontology.traits.objectives_first:
        if system.pending:
            return acting.ANSWER, NO_SLOT
        # Where asking for the objective has brought none, a query shows what has been understood.
        return acting.OFFER if has(system.said.types, coded.REQMORE) else acting.REQMORE, NO_SLOT
    if not (system.offer_fits and system.looked_up):
        # A search has no fixed minimum of information, so it is whatever would still tell the matches apart.
        # A date is proposed as soon as anything is known, until a proposal has been refused.
        asking = not ontology.traits.has_calendar or not safe or system.objections > 0.5
        rest = system.useful if asking and not (system.looked_up or system.offer_fits) else 0
        while rest:
            if not slots[lowest(rest)].questions:
                return acting.REQUEST, lowest(rest)
            rest ^= bit(lowest(rest))
        return acting.ANSWER if system.offer_fits and system.pending & ontology.requestable else acting.OFFER, NO_SLOT
    if system.alternative > threshold or system.must_move_on:
        return acting.ALTERNATIVE, NO_SLOT
    if system.pending & ontology.requestable:
        return acting.ANSWER, NO_SLOT
    if ontology.details & system.useful:
        return acting.REQUEST, lowest(ontology.details & system.useful)
    if ontology.traits.books and not system.booked and not ontology.details & ~system.wanted.slots:
        return acting.BOOK if system.pending else acting.OFFER, NO_SLOT
    return acting.REQMORE, NO_SLOT


@kernel
def mixable(ontology: Ontology, system: SystemState, kind: int, slot: int) -> int:
    """The slots whose mixed confirmation may stand in for the recommended action."""
    unshown = system.wanted.slots & ~system.grounded
    if not ontology.traits.confirms_requests:
        return 0
    if kind == acting.CONFIRM:
        return bit(slot) if unshown & ~bit(slot) else 0
    several = unshown & (unshown - 1)
    return unshown if kind == acting.ANSWER and several and not has(system.said.types, coded.CONFIRM) else 0


@kernel
def wants_to_end(threshold: float, system: SystemState) -> bool:
    """A goodbye, or a bare "no" to "anything else?", once there has been an answer."""
    heard = system.heard
    refused = has(system.said.types, coded.REQMORE) and heard[coded.NEGATE] > threshold and system.offer_fits
    more = heard[coded.INFORM] + heard[coded.REQUEST] + heard[coded.DENY] + heard[coded.REQALTS]
    return system.offered != NO_ENTITY and (heard[coded.BYE] > threshold or refused) and level(more) == ABSENT
