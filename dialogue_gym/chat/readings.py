"""What hangs on taking the decoder's reading of a sentence for what the person meant."""

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.tasks.task import decode_goal, take_user_turn

_IDLE = ("hello", "help", "repeat")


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
        or (item.type == "request" and item.value is None and item.slot in goal.requests)
        for item in act
    )
