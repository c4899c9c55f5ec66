"""What hangs on taking the decoder's reading of a sentence for what the person meant."""

from dataclasses import dataclass, field, replace
from typing import Self

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.tasks.task import decode_goal, take_user_turn

_IDLE = ("hello", "help", "repeat")


@dataclass(frozen=True)
class OwnFigures:
    """The bounds as the person gave them. The scorer holds `<110` as `<=100` if the same entities meet both."""

    domain: Domain
    said: dict[tuple[str | None, str | None], str] = field(default_factory=dict)  # by slot and the scorer's value

    def after(self, act: Act, but: Goal | None = None) -> Self:
        """With the act's bounds too, but for those that leave a goal as it is."""
        said, slots = dict(self.said), {slot.name: slot for slot in self.domain.slots}
        for item in act:
            scale = scale_of(slots[item.slot]) if item.slot in slots else None
            if scale and item.slot and item.value and (number := scale.number(item.value)) is not None:
                held = slots[item.slot].values[number]
                if not but or but.constraints.get(item.slot) != held:
                    said[item.slot, held] = scale.spelt(item.value)
        return replace(self, said=said)

    def in_goal(self, goal: Goal) -> Goal:
        """For showing, as the scorer would not know these values."""
        return replace(goal, constraints={pair[0]: self.said.get(pair, pair[1]) for pair in goal.constraints.items()})

    def in_act(self, act: Act) -> Act:
        """An act that means the same to the scorer."""
        return Act([item._replace(value=self.said.get((item.slot, item.value), item.value)) for item in act])


def goal_after(person: UserSide, act: Act) -> Goal:
    """`person` has heard the system's turn and not yet replied. It is left as it is."""
    start, minds, acts = int(person.calendars["start"][0]), person.minds.copy(), allocate(UserAct, 1)
    store(person.codec.encode(act, True, start), acts[0])
    state = person.calendars.copy(), minds, person.verdicts.copy(), person.facts.copy()
    take_user_turn(tuple(person.db), person.rules, person.phase, *state, person.replies, acts, person.results.copy())
    return decode_goal(person.codec, minds[0]["goal"], start)


def says_only_the_goal(act: Act, goal: Goal) -> bool:
    """Such an act neither moves the goal nor accepts or declines an offer, so a misreading cannot win the call."""
    return all(
        (item.type in _IDLE and item.slot is None and item.value is None)
        or (item.type in ("inform", "hello") and item.equal and (item.slot, item.value) in goal.constraints.items())
        or (item[:2] == ("inform", DOMAIN_SLOT) and item.value in goal.domains)
        or (item.type == "request" and item.value is None and item.slot in goal.requests)
        for item in act
    )
