"""A call about several domains as a simulated user would have lived it: one leg in each domain.

As in an environment, a leg opens with a greeting that nobody said, and turning to another domain is a goodbye in it.
What a user has heard before a turn depends on nothing that it says in that turn or later.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from dialogue_gym.acts.act import MISSING_TEXT, Act, Item
from dialogue_gym.acts.transcript import YES_LABELLED, Goal, Transcript, Turn
from dialogue_gym.domains.domain import NAMED_SLOT
from dialogue_gym.domains.sets.model import split_slot
from dialogue_gym.tasks.inference.several import Part, SetInference

ASIDE = "aside"  # labels a turn of a leg that no simulator is asked to reply to
_HELLO, _THANKS, _BYE = Item("hello"), Item("thankyou"), Item("bye")

Place = tuple[str, int]  # a domain, and a turn of its leg


class Crossroads(NamedTuple):
    """Where a user stands before one of its turns."""

    heard: Place | None  # where it has taken in the system's turn; nowhere, if it has yet to open a domain
    onward: str | None  # the domain that it would open after a goodbye there
    back: Place | None  # the last turn in its first domain, if it might come back to that before


@dataclass
class Call:
    """`legs` has a transcript for each domain of the goal, and for any other that the user spoke of."""

    legs: dict[str, Transcript] = field(default_factory=dict)
    crossroads: list[Crossroads] = field(default_factory=list)  # one for each user turn
    returns: bool = False  # the user came back to a domain that it had left


def goals_by_domain(inference: SetInference, transcript: Transcript) -> dict[str, Goal]:
    """In order. A value that the goal takes from an earlier domain, and does not give, is wanted but not known."""
    goal = transcript.first_goal or transcript.goal or inference.infer(transcript).first
    wishes = goal.constraints | {slot: MISSING_TEXT for slot in goal.links if slot not in goal.constraints}
    names = dict.fromkeys([*goal.domains, *(split_slot(slot)[0] for slot in (*wishes, *goal.requests))])
    return {
        name: Goal(
            {own: value for slot, value in wishes.items() for domain, own in [split_slot(slot)] if domain == name},
            tuple(own for domain, own in map(split_slot, goal.requests) if domain == name),
        )
        for name in names
        if name in inference.members
    }


def split_call(inference: SetInference, transcript: Transcript) -> Call:
    """Cut a transcript into legs."""
    walk = _Walk(inference, transcript)
    for turn in transcript.turns:
        if turn.user is not None:
            walk.hear(turn.system)
            walk.speak(turn.user, turn.goal_label)
    return walk.call


class _Walk:
    """Follows the user from one domain to another."""

    def __init__(self, inference: SetInference, transcript: Transcript) -> None:
        self.call, self._inference, self._notes = Call(), inference, transcript.notes
        self._parts: dict[str, Part] = {}
        for name, goal in goals_by_domain(inference, transcript).items():
            self._add_leg(name, goal)
        self._route = list(self.call.legs)
        self._opened: list[str] = []
        self._current: str | None = None
        self._may_look_back = True
        self._noted: dict[str, str] = {}

    def hear(self, act: Act) -> None:
        """The user follows the system to any domain of its goal. It has then spoken of it, whatever the labels say."""
        by_domain, markers = self._inference.sorted(act, self._parts)
        topics = [name for name in by_domain if name in self.call.legs] if self.call.crossroads else []
        self._opened += [name for name in topics if name not in self._opened]
        current = self._current = topics[-1] if topics and self._current not in topics else self._current
        for name in topics or filter(None, [current]):
            said = Act([*by_domain.get(name, ()), *markers])
            self.call.legs[name].turns.append(Turn(said, Act(), label=None if name == current else ASIDE))
        first = self._route[0] if self._route else None
        back = self._latest(first) if self._may_look_back and first in self._opened and current != first else None
        onward = next((name for name in self._route if name not in self._opened), None)
        self.call.crossroads.append(Crossroads(self._latest(current), onward, back))

    def speak(self, act: Act, noted: dict[str, str] | None) -> None:
        """Thanks and nothing more are a goodbye, which is how corpora label most of them."""
        (by_domain, markers), current = self._inference.sorted(act, self._parts), self._current
        for name, item in self._unlabelled(noted, by_domain):
            by_domain.setdefault(name, []).append(item)
        if current and current not in by_domain and (by_domain or {_THANKS, _BYE} & {*markers}):
            markers = [*dict.fromkeys([*markers, _BYE])]
            self._may_look_back &= current == self._route[0] if self._route else False
        if current:
            self._reply(current, [*markers, *by_domain.pop(current, ())])
        for name, items in by_domain.items():
            if name in self._opened:
                self.call.returns = True
                self.call.legs[name].turns.append(Turn(Act(), Act(), label=ASIDE))
            else:
                self._opened.append(name)
                if name not in self.call.legs:
                    self._add_leg(name, Goal())
            self._reply(name, items or [_HELLO])  # it only named the domain, which is not the same as no label
            self._current = name

    def _unlabelled(self, noted: dict[str, str] | None, said: dict[str, list[Item]]) -> list[tuple[str, Item]]:
        """Labels that lack a yes were made by rules, which also miss wishes that the corpus's goal labels have."""
        before, self._noted = self._noted, self._noted if noted is None else noted
        if self._notes.get(YES_LABELLED) is not False:
            return []
        news = [(*split_slot(slot), value) for slot, value in self._noted.items() if slot not in before]
        return [
            (name, Item("inform", slot, value))
            for name, slot, value in news
            if (name in said if said else name in self.call.legs)
            and (slot != NAMED_SLOT or slot in self._wishes(name))  # wizards also note what they offer
            and all(item.slot != slot for item in said.get(name, ()))
            and all(item.slot != slot for turn in self._turns(name) for item in turn.user or ())
        ]

    def _add_leg(self, name: str, goal: Goal) -> None:
        aside = None if goal.constraints or goal.requests else ASIDE
        leg = Transcript([Turn(Act([_HELLO]), Act(), label=aside)], first_goal=goal, notes=self._notes)
        self.call.legs[name], self._parts[name] = leg, Part(leg)

    def _wishes(self, name: str) -> dict[str, str]:
        goal = self.call.legs[name].first_goal if name in self.call.legs else None
        return goal.constraints if goal else {}

    def _turns(self, name: str) -> list[Turn]:
        return self.call.legs[name].turns if name in self.call.legs else []

    def _reply(self, name: str, items: list[Item]) -> None:
        turns = self.call.legs[name].turns
        turns[-1] = replace(turns[-1], user=Act(items))

    def _latest(self, name: str | None) -> Place | None:
        return None if name is None else (name, len(self.call.legs[name].turns) - 1)
