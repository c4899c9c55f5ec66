"""The handcrafted network: a brisk, cooperative caller. It is also the mean of the Dirichlet priors."""

from collections.abc import Callable
from functools import cache

import numpy as np

from dialogue_gym.acts.coded import MARKER_NAMES
from dialogue_gym.compiled.records import Floats
from dialogue_gym.users.bn.nodes import CELLS, LEVELS, NODES

_CHECKED = ("checked_right", "checked_unsure")
_BROWSING = ("early_offer", "offered", "answered")
_DONE = ("satisfied", "anything_else")
_OPEN_FLOOR = ("greeted", "prompted")
_WRONG = ("misheard", "presumed")
_RULE_HOLDS = 0.8
_GROUNDING_CONFIDENCE = 10.0


def by_rule(about: str, user: str, system: str, knowledge: str) -> str:
    """Knowledge is low until said, medium once said, and high once the system has shown it right."""
    if system != "passed":
        return "high" if system == "right" else "medium" if (about, system) == ("request", "asked") else "low"
    return "medium" if user == "said" else knowledge


@cache
def handcrafted_table() -> Floats:
    """Read-only, with every slot weighted 1."""
    table = np.ones(CELLS)
    chances: dict[str, Callable[..., float]] = {
        "close": _close,
        "mention": _mention,
        "aside": _aside,
        "deny": lambda repaired: 0.05,
        "change": _change,
        "grounding": lambda flaw, knowledge: 1.0,  # never used, like the next: a network without them takes DSTC2's
        "give_up": lambda standing, duration, served: 0.0,
    }
    for name, chance in chances.items():
        yes = np.array([chance(*context) for context in NODES[name].contexts()])
        NODES[name].rows(table)[:] = np.column_stack([1 - yes, yes])
    NODES["knowledge"].rows(table)[:] = _RULE_HOLDS * rule_rows() + (1 - _RULE_HOLDS) / 2 * (1 - rule_rows())
    markers = np.array([_marker(*context) for context in NODES["marker"].contexts()])
    NODES["marker"].rows(table)[:] = markers / markers.sum(1, keepdims=True)
    table.flags.writeable = False
    return table


def confidence() -> Floats:
    """Per cell, the multiple of the prior strength that it gets.

    Repairs get more. Where a corpus lacks goals, many values look wrong that the caller had no reason to repair.
    """
    weights = np.ones(CELLS)
    NODES["mention"].rows(weights)[[role in _WRONG for role, *_ in NODES["mention"].contexts()]] = _GROUNDING_CONFIDENCE
    return weights


def rule_rows() -> Floats:
    """The table of the node `knowledge` that follows the rule without fail."""
    return np.eye(len(LEVELS))[[LEVELS.index(by_rule(*context)) for context in NODES["knowledge"].contexts()]]


def _close(situation: str, question: str) -> float:
    return 0.9 if situation in _DONE else 0.7 if situation == "repeat" else 0.1


def _mention(role: str, situation: str, said: str, place: str, knowledge: str) -> float:
    chance = _first_mention(role, situation, place) if said == "nothing" else _further_mention(role, situation, said)
    if role in ("just_told", "told", "answered"):  # what is settled is seldom brought up again
        odds = chance / (1 - chance) * {"low": 3.0, "medium": 1.0, "high": 0.4}[knowledge]
        return odds / (1 + odds)
    return chance


def _first_mention(role: str, situation: str, place: str) -> float:
    last = place == "last"
    if role in _WRONG:
        return 0.8 if situation == "checked_wrong" else 0.95 if last else 0.8
    if role == "called_for":
        if situation in (*_CHECKED, "checked_wrong"):
            return 0.05
        return 0.95 if last else 0.5 if situation == "no_match" else 0.9
    if role == "untold":
        if situation in (*_OPEN_FLOOR, "misheard", "wrong_offer"):
            return 0.95 if last else 0.85
        return 0.5 if situation in ("early_offer", "repeat") else 0.1
    if role == "just_told":
        return 0.9 if situation == "repeat" else 0.3 if situation in ("prompted", "misheard") else 0.03
    if role == "told":
        return 0.3 if situation in ("prompted", "misheard") else 0.03
    if role == "answered":
        return 0.03
    if situation in _BROWSING or (situation, role) == ("repeat", "just_asked"):
        return 0.9 if last else 0.7
    return 0.6 if situation == "prompted" else 0.3 if situation == "repeat" else 0.02


def _further_mention(role: str, situation: str, said: str) -> float:
    if role in _WRONG:
        return 0.7
    if role == "called_for":
        return 0.1 if situation == "no_match" else 0.3
    if role == "untold":
        return (0.3 if said == "more" else 0.5) if situation in _OPEN_FLOOR else 0.1
    if situation == "repeat" and role in ("just_told", "just_asked"):
        return 0.8
    if role in ("open", "just_asked"):
        return 0.25 if said != "other" else 0.1 if situation in (*_BROWSING, "prompted") else 0.01
    return 0.15 if role != "answered" and said != "other" else 0.02


def _aside(aside: str, situation: str, said: str) -> float:
    at_leisure = said == "nothing" and situation in (*_BROWSING, *_DONE)
    return (0.15 if aside == "ask" else 0.05) if at_leisure else 0.005


def _marker(situation: str, question: str, content: str) -> list[float]:
    usual: dict[str, float] = {}
    if content == "goodbye":
        usual = {"thankyou": 3.0, "negate": 1.0 if question == "anything_else" else 0.01}
    elif question == "check":  # the task allows whichever of the two is true
        usual = dict.fromkeys(("affirm", "negate"), 30.0 if content == "nothing" else 2.0)
    elif content != "nothing":
        usual = {"hello": 0.05} if situation == "greeted" else {"negate": 0.1} if situation == "misheard" else {}
    elif situation in ("same_offer", "wrong_offer", "offered", "early_offer"):
        usual = {"reqalts": 10.0 if situation == "same_offer" else 2.0}
    elif situation in _DONE:
        usual = {"thankyou": 2.0}
    return [usual.get(name, 1.0 if name == "none" else 0.003) if name else 0.0 for name in MARKER_NAMES]


def _change(informed: str, situation: str, changed: str) -> float:
    if informed == "added":
        return 0.9
    if (informed, situation) == ("called_for", "no_match"):
        return 0.3 if changed == "yes" else 0.95
    return 0.03
