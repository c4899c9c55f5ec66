"""A manager's line to the tracker and the policy, for one dialogue."""

from typing import Any

import numpy as np

from dialogue_gym.acts.coded import HELLO, NO_SLOT, NO_VALUE
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.domains.coded.codec import Items, store, store_nbest
from dialogue_gym.domains.sets.coded import WHICH_LANE
from dialogue_gym.policies.manager.memory import Hypotheses
from dialogue_gym.policies.policy import Policy

_HELLO = ((HELLO, NO_SLOT, NO_VALUE),)


class Line:
    """In one domain. Items are in the numbers of `side`."""

    def __init__(self, system: Any, policy: Policy) -> None:
        self.system, self._policy = system, policy
        self.seeds = np.zeros(1, np.uint64)  # of the dialogue, for a policy's random choices
        self._is_opening = False  # nothing has been heard since the greeting

    @property
    def side(self) -> Any:
        """The system side of the domain that is spoken of."""
        return self.system

    def greet(self) -> None:
        """Begin a dialogue. It listens to nothing, so that the belief can be read before the first reply."""
        self._is_opening = True
        self.say(_HELLO)
        self.listen([])
        self._policy.start(self.system, self.seeds)
        self._is_opening = True

    def listen(self, hypotheses: Hypotheses) -> None:
        """Take in the system's last act and the reply."""
        system = self.system
        store_nbest(hypotheses, system.nbest[0])
        system.phase[0] = START if self._is_opening else TALK
        system.listen()
        system.phase[0], self._is_opening = TALK, False

    def overrule(self, hypotheses: Hypotheses) -> None:
        """A policy with a memory hears a turn only when it is asked to act, so it is asked, and its action dropped."""
        self.listen(hypotheses)
        self._policy.act(self.system)

    def ask(self, hypotheses: Hypotheses) -> bool:
        """Listen, and let the policy write its act in `side`. False if it asks which domain is meant instead."""
        self.listen(hypotheses)
        self.system.act(self._policy.act(self.system))
        return True

    def say(self, items: Items) -> None:
        """Make this the system's act."""
        store(items, self.side.acts[0])


class RoutedLine(Line):
    """In several domains. Each `listen` follows a `route`, which has chosen the domain."""

    _is_routed = False

    @property
    def side(self) -> Any:
        return self.system.lanes[self.focus]

    @property
    def focus(self) -> int:
        return int(self.system.focus[0])

    @property
    def doubts_domain(self) -> bool:
        """Whether no domain is likelier than all the others together."""
        return bool(self.system.routers["belief"][0, self.focus] <= 1 / 2)

    def route(self, shared: Hypotheses) -> None:
        """Work out the domain from a list in the shared vocabulary."""
        system = self.system
        store_nbest(shared, system.nbest[0])
        system.phase[0] = START if self._is_opening else TALK
        system.speak()
        system.route()
        self._is_routed = True

    def listen(self, hypotheses: Hypotheses) -> None:
        if not self._is_routed:
            self.route([])
        store_nbest(hypotheses, self.side.nbest[0])
        self.system.take_in()
        self.system.phase[0], self._is_opening, self._is_routed = TALK, False, False

    def finish(self) -> None:
        """Let the lanes take in a turn that was routed, if nobody has listened to it."""
        if self._is_routed:
            self.listen([])

    def ask(self, hypotheses: Hypotheses) -> bool:
        self.listen(hypotheses)
        self.system.choose(self._policy.act(self.system))
        self.system.expand()
        return bool(self.system.speakers[0] != WHICH_LANE)

    def say(self, items: Items) -> None:
        super().say(items)
        self.system.speakers[0] = self.focus

    def ask_which(self) -> None:
        """Make `request(domain)` the system's act."""
        self.system.speakers[0] = WHICH_LANE
