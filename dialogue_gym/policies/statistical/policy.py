"""A fitted manager as a policy."""

import os

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import SKIP, stage
from dialogue_gym.compiled.records import Array, Bools, Ints
from dialogue_gym.compiled.rng import POLICY_STREAM, fraction, scramble
from dialogue_gym.domains.coded.database import OPTION, Ontology, encode_domain
from dialogue_gym.domains.domain import Domain
from dialogue_gym.fitted import load_fitted
from dialogue_gym.policies.policy import Policy
from dialogue_gym.policies.statistical.classifiers import Classifier
from dialogue_gym.policies.statistical.model import Manager
from dialogue_gym.policies.statistical.situations import Situation, situations_of
from dialogue_gym.policies.wizard import wants_to_end
from dialogue_gym.system import acting
from dialogue_gym.system.booking import stage_reached
from dialogue_gym.system.observations.register import THRESHOLD
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.state import SystemState
from dialogue_gym.system.summary import SummaryAction, SummaryActions


class StatisticalPolicy(Policy):
    """Takes the feasible action whose classes are likeliest.

    With `drawing` it draws the action by those chances, and so does each thing as often as the corpus's system did.

    After `act`, `situations` and `probabilities` hold what each row saw and how likely it found each class.
    """

    def __init__(
        self, model: Manager | str | os.PathLike[str], domain: Domain, drawing: bool = False, in_set: bool = False
    ) -> None:
        self.model = model if isinstance(model, Manager) else load_fitted(model, "manager", Manager).parameters
        self.classifier = Classifier(self.model, domain)
        self._actions = SummaryActions(domain, encode_domain(domain), 1 + in_set, in_set)
        numbers: dict[str | None, int] = {name: number for number, name in enumerate(self._actions.names)}
        self.class_actions = np.array([numbers.get(name, -1) for name in self.model.actions], np.int64)
        self._fallback, self._drawing = numbers["repeat"], drawing

    def start(self, system: SystemSide, seeds: Ints) -> None:
        """Keep the seeds, for drawing."""
        self._seeds = seeds.copy()

    def act(self, system: SystemSide) -> Ints:
        """Summary actions."""
        self.situations = situations_of(system)
        masks = system.masks()
        _narrow(system.db.ontology, self._actions.table, system.phase, system.systems, self.situations, masks)
        allowed = masks[:, self.class_actions] & (self.class_actions >= 0)
        self.probabilities = self.classifier.probabilities(self.situations, allowed, system.phase)
        actions = self.likeliest_actions(self.probabilities)
        if self._drawing:
            _draw(self._seeds, system.systems, self.class_actions, self.probabilities, actions)
        return actions

    def likeliest_actions(self, probabilities: np.ndarray) -> np.ndarray:
        """`repeat` where no class is feasible."""
        actions = np.full(len(probabilities), self._fallback, np.int64)
        _choose(self.class_actions, np.zeros(len(self._actions.names)), probabilities, actions)
        return actions


@stage
def _narrow(
    ontology: Ontology,
    table: Array[SummaryAction],
    phase: Ints,
    systems: Array[SystemState],
    situations: Array[Situation],
    masks: Bools,
) -> None:
    """Also rule out closing unasked, confirming what was just affirmed, and a query that lacks a required value.

    People book in one turn, and the task first proposes. So `book` may come before any offer, and must follow a yes.
    """
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        system, situation = systems[row], situations[row]
        missing = ontology.required & system.applicable & ~system.wanted.slots
        lacking = missing != 0 and ontology.traits.answers_carry_constraints != 0
        affirmed = system.said.checked & situation.value_sure if has(situation.user_sure, coded.AFFIRM) else 0
        can_book = ontology.details != 0 and not ontology.details & ~system.wanted.slots and not system.declined
        says_yes = (situation.user_sure & coded.AGREEING) != 0 and not system.pending & ~ontology.booking
        must_book = can_book and says_yes and stage_reached(ontology, system, system.wanted) == OPTION
        for number in range(len(table)):
            kind = table[number].kind
            if must_book or (can_book and kind == acting.BOOK):
                masks[row, number] = kind == acting.BOOK
            elif kind == acting.BYE:
                masks[row, number] &= wants_to_end(THRESHOLD, system)
            elif kind == acting.CONFIRM or kind == acting.MIXED:
                masks[row, number] &= not has(affirmed, table[number].slot)
            elif has(acting.LOOKING_UP, kind) and lacking:
                masks[row, number] = False


@stage
def _draw(
    seeds: Ints, systems: Array[SystemState], class_actions: np.ndarray, probabilities: np.ndarray, actions: Ints
) -> None:
    """Draw a class in each row that has a feasible one."""
    for row in range(len(actions)):
        left = fraction(scramble(seeds[row], POLICY_STREAM), systems[row].turn)
        for index in range(len(class_actions)):
            left -= probabilities[row, index]
            if left < 0:
                actions[row] = class_actions[index]
                break


@stage
def _choose(class_actions: np.ndarray, totals: np.ndarray, probabilities: np.ndarray, actions: Ints) -> None:
    """Take the action whose classes together are likeliest."""
    for row in range(len(actions)):
        for index in range(len(class_actions)):
            if class_actions[index] >= 0:
                totals[class_actions[index]] += probabilities[row, index]
        best = 0.0
        for action in range(len(totals)):
            if totals[action] > best:
                actions[row], best = action, totals[action]
            totals[action] = 0
