"""What the person is shown: the goal, what the system heard and believes, and the verdict."""

from collections.abc import Iterator
from datetime import timedelta

from dialogue_gym.acts.act import DONTCARE_TEXT, Act, pair_text, split_bound
from dialogue_gym.acts.transcript import Calendar, Goal, NBest, Outcome, score_in_words
from dialogue_gym.domains.coded.calendar import DAYS
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.language.comparisons import spoken_value
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DomainSet, qualified, split_slot
from dialogue_gym.domains.sets.references import reference_forms

HELP = (
    "Reply in plain English, with a suggestion's number, or in act notation such as inform(slot=value)|request(slot).",
    "You are asked to confirm how your words were read; Enter takes the answer in capitals.",
    "You can also say help, repeat or start over. Tab completes acts,",
    "? shows this and your goal, Ctrl-D hangs up, and Ctrl-C leaves without a score.",
)
_SHOWN_BELIEF = 0.005


def goal_card(goal: Goal, domain: Domain) -> Iterator[str]:
    """The lines that tell a person what to ask for."""
    yield "Your goal"
    if goal.calendar:
        yield "  Book a half day on which you are free, then say goodbye. You are free:"
        yield from _calendar(goal.calendar, domain)
        yield f"  Try first: {wishes(goal, domain)}"
        return
    details = {slot: value for slot, value in goal.constraints.items() if slot in domain.booking.details}
    others = {slot: value for slot, value in goal.constraints.items() if slot not in details}
    yield f"  You want:  {wishes(Goal(others), domain)}"
    if details:
        yield f"  Book it:   {wishes(Goal(details), domain)}. If that is not free, change a detail or ask for another."
    if goal.requests:
        yield f"  Ask for:   {', '.join(goal.requests)}"
    yield "  If nothing matches, change a wish. Say goodbye when you have it all."


def set_card(goal: Goal, domains: DomainSet) -> Iterator[str]:
    """The same for several domains. A value that carries over is shown as the reference that a person could say."""
    yield "Your goal"
    for number, name in enumerate(goal.domains, 1):
        domain, prefix = domains.domains[name], qualified(name, "")
        own = {slot.removeprefix(prefix): value for slot, value in goal.constraints.items() if slot.startswith(prefix)}
        details = {slot: own.pop(slot) for slot in domain.booking.details if slot in own}
        requests = [slot.removeprefix(prefix) for slot in goal.requests if slot.startswith(prefix)]
        yield f"  {number}. {name}"
        yield from [f"     You want:  {wishes(Goal(own), domain)}"] * bool(own or not details)
        yield from [f"     Book it:   {wishes(Goal(details), domain)}"] * bool(details)
        yield from [f"     Ask for:   {', '.join(requests)}"] * bool(requests)
    yield "  If nothing matches or is free, change a wish. Say goodbye when you have it all."


def wishes(goal: Goal, domain: Domain) -> str:
    """The goal's constraints on one line, or "anything" if it has none."""
    return ", ".join(_wish(*pair, domain) for pair in goal.constraints.items()) or "anything"


def goal_changes(goal: Goal, changed: Goal, domain: Domain | DomainSet) -> str:
    """How the second differs, in words. It is empty where they are the same."""
    parts = []
    for slot in goal.constraints | changed.constraints:
        old, new = goal.constraints.get(slot), changed.constraints.get(slot)
        if old != new:
            ending = f"in place of {_in_words(slot, old, domain)}" if old else "as well"
            parts.append(f"{_wish(slot, new or DONTCARE_TEXT, domain)} {ending}")
    return ", ".join(parts + [f"ask for {slot} as well" for slot in changed.requests if slot not in goal.requests])


def _wish(slot: str, value: str, domain: Domain | DomainSet) -> str:
    """`food=thai`, but `price at most £110`, as a person would put a sign into the wrong words."""
    words = _in_words(slot, value, domain)
    if forms := reference_forms(value):
        return f"{slot}: {forms[-1]}" if split_slot(value)[1] == NAME_SLOT else forms[-1]
    return f"{slot} {words}" if split_bound(value)[0] and words != value else pair_text(slot, words)


def _in_words(name: str, value: str, domain: Domain | DomainSet) -> str:
    return spoken_value(slot, value) if (slot := slots_by_name(domain).get(name)) else value


def numbered(suggestions: list[Act]) -> list[str]:
    """The replies that a person can pick."""
    return [f"  {number}. {act}" for number, act in enumerate(suggestions, 1)]


def correction_help(words: str) -> list[str]:
    """For a person whose words were misread."""
    return [
        f'  The system has misheard you, and will answer what it heard. For the score, say what "{words}" meant:',
        "  in other words, by a number, or as an act. deny(slot=value) rules a value out, and null() is for all else.",
    ]


def heard_line(nbest: NBest) -> str:
    """The n-best list on one line, with its scores."""
    return "  Heard:  " + "; ".join(f"{act} {score:.2f}" for act, score in nbest)


def belief_line(belief: dict[str, dict[str, float]], doubts: dict[str, float]) -> str:
    """`doubts` gives, by slot, the chance that the user wants none of its values."""
    parts = []
    for slot, values in belief.items():
        shown = ", ".join(f"{value} {p:.2f}" for value, p in values.items() if p >= _SHOWN_BELIEF)
        doubt = f" (doubt {doubts[slot]:.2f})" if doubts[slot] >= 0.1 else ""
        parts += [f"{slot}: {shown}{doubt}"] if shown else []
    return "  Belief: " + ("; ".join(parts) or "nothing yet")


def verdict_line(outcome: Outcome) -> str:
    """How the dialogue ended, with its length and score."""
    verdict = "Success" if outcome.success else f"Failure ({outcome.reason})"
    if failed := [name for name, success in (outcome.by_domain or {}).items() if not success]:
        verdict += f" in {', '.join(failed)}"
    return f"{verdict} after {outcome.turns} system turn{'s' * (outcome.turns != 1)}. Score: {score_in_words(outcome)}"


def _calendar(calendar: Calendar, domain: Domain) -> Iterator[str]:
    week, weekday, day_of_month, month, time = domain.slots[1:6]
    width = max(map(len, weekday.values))
    for offset in range(DAYS):
        day = calendar.start + timedelta(offset)
        free = [name for half, name in zip(("am", "pm"), time.values, strict=True) if f"{day} {half}" in calendar.free]
        number = week.values[(calendar.start.weekday() + offset) // 7]
        date = f"{weekday.values[day.weekday()]:<{width}} {day_of_month.values[day.day - 1]:>2}"
        yield f"    {week.name} {number}  {date} {month.values[day.month - 1]:<9}  {' '.join(free) or '-'}"
