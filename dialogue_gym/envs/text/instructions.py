"""The task, the domain and the actions in words, for a prompt. They are the same in every dialogue."""

from collections.abc import Iterable, Iterator

from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import NAMED_SLOT, Domain, Slot
from dialogue_gym.domains.sets.acts import domains_in
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, TAXI, TAXI_ENDS, DomainSet
from dialogue_gym.envs.text.commands import FORMS, kinds_of
from dialogue_gym.envs.text.lookups import argument
from dialogue_gym.system import acting
from dialogue_gym.tasks.prices import SCORINGS

MOST_LISTED_VALUES = 100  # of one slot

_MEANINGS = {
    acting.REQUEST: "ask which value the user wants",
    acting.CONFIRM: "ask whether the user wants this value",
    acting.SELECT: "let the user choose between two values",
    acting.CONFREQ: "repeat a value in passing, and ask about another slot",
    acting.MIXED: "repeat a value in passing, and ask whether the user wants the second",
    acting.CONFIRM_REQUEST: "ask whether the user wants to know this detail",
    acting.OFFER: "look up all that the user wants, and offer a match or say that there is none",
    acting.ALTERNATIVE: "offer the next match of the last lookup",
    acting.ANSWER: "tell the user these details of the offer",
    acting.BOOK: "book the offer, once the user has accepted it",
    acting.REPEAT: "ask the user to say it again",
    acting.REQMORE: "ask what else the user wants",
    acting.BYE: "hang up; it is safer to let the user do so",
}
_SEARCH = "Find out what the user wants, offer something that fits, and answer each question about it."
_BOOKING = """\
If the user wants to book, find out {}, and add them to your offer, which then proposes the booking. Book once the \
user has said yes to that. The booking may be refused."""
_SEVERAL = """\
It has the domains {}. The user has business in one or more of them, one at a time, and may come back to one. Work \
out from what you hear which is meant. The dialogue succeeds only if each of the user's domains does."""
_OBSERVATION = """\
Each turn shows the system's last act, what its lookup found, and what the user was heard to say. The recogniser makes \
mistakes, so there may be several guesses, each with a score from 0 to 1. Earlier turns are not shown again."""
_CHARGES = """\
A turn costs {0.lapse:g} more if it is one of these lapses, judged by what the user really said:
- saying nothing, or giving a malformed action
- repeating your last turn or offer, unless the user was silent or asked you to
- making an offer before the user has stated any wish
- making an offer that goes against a stated wish
- offering something else when the user has neither turned the offer down nor changed a wish
- ignoring a question about the offer
- asking for a slot, or checking its value, for the third time
If you are unsure what was said, you may ask to hear it again. Each fact that nobody asked for costs {0.value:g} if \
it is the value of a slot that the user has not spoken of, and {0.detail:g} if it is any other detail."""


def instructions(
    domain: Domain | DomainSet, observation: object, actions: str, action_names: list[str], scoring: str
) -> str:
    """`observation`, `actions` and `scoring` are the options of those names."""
    parts = [task_in_words(domain), *charges_in_words(scoring)]
    parts += [*[_OBSERVATION] * (observation == "text"), "\n".join(slots_in_words(domain))]
    return "\n\n".join([*parts, "\n".join(_actions(domain, actions, action_names))])


def charges_in_words(scoring: str) -> list[str]:
    """A paragraph on what the score charges beyond turns, or none."""
    return [_CHARGES.format(SCORINGS[scoring])] * any(SCORINGS[scoring])


def task_in_words(domain: Domain | DomainSet) -> str:
    """What the system is to achieve, in one line."""
    aim, earned = (_several(domain), " for each domain") if isinstance(domain, DomainSet) else (_aim(domain), "")
    return (
        f'You are the system in a spoken dialogue, for the service "{domain.name}". {aim} If nothing fits, the user '
        f"changes a wish. Success earns 20 points{earned} and each turn costs one. A dialogue fails after "
        f"{domain.max_turns} turns, and users may hang up sooner if you repeat yourself or get things wrong."
    )


def slots_in_words(domain: Domain | DomainSet, for_tools: bool = False) -> Iterator[str]:
    """A line for each slot, with its values. Tools take a bound as a value, where text has it in place of `=`."""
    yield "A SLOT is something that the user may have a wish about. Each also has the value dontcare."
    if any(member.goals.named for member in domains_in(domain)):
        yield f"Give {NAMED_SLOT} a value only if the user asks for something by its name."
    if isinstance(domain, Domain):
        yield from _slots(domain, for_tools, "A DETAIL is something that the user may ask for: {}.")
        return
    yield "A DETAIL is something that the user may ask for."
    for name, member in domain.domains.items():
        is_taxi = name == TAXI and bool(domain.places)
        yield f"The domain {name}{f', whose bookings need {_listed(member.booking.details)}' * member.traits.books}:"
        yield from _taxi_slots(member, domain.places) if is_taxi else _slots(member, for_tools, "- Its details: {}")


def _aim(domain: Domain) -> str:
    if domain.traits.has_details:
        return f"{_SEARCH} {_BOOKING.format(', '.join(domain.booking.details))}"
    if domain.traits.books:
        return "Find an option that suits the user, offer it, and book it once the user has accepted."
    if domain.traits.answers_carry_constraints:
        return "Find out what the user is asking about, and answer each question with all of the user's wishes given."
    return _SEARCH


def _several(domains: DomainSet) -> str:
    parts = [_SEVERAL.format(_listed(domains.domains)), _SEARCH]
    if any(member.traits.has_details for member in domains.domains.values()):
        parts.append(_BOOKING.format("what its domain's bookings need"))
    if asked := [name for name, member in domains.domains.items() if member.traits.answers_carry_constraints]:
        parts.append(f"In {_listed(asked)}, answer each question with all of the user's wishes given.")
    if domains.links or domains.places:
        parts.append("A user may refer to what was settled in an earlier domain, so keep that in mind.")
    return " ".join(parts)


def _slots(domain: Domain, for_tools: bool, of_details: str) -> Iterator[str]:
    for slot in domain.slots:
        if slot.name == NAMED_SLOT and domain.goals.named:
            yield f"- {NAMED_SLOT}: the name of any of them"
        elif slot.constraint:
            yield f"- {argument(slot.name)}{_notes(slot)}: {_values(slot, for_tools)}"
    if details := [argument(slot.name) for slot in domain.slots if slot.requestable]:
        yield of_details.format(", ".join(details))


def _taxi_slots(taxi: Domain, places: tuple[str, ...]) -> Iterator[str]:
    """Its lists would be long, and give away every name."""
    for slot in taxi.slots:
        if slot.name in TAXI_ENDS:
            yield f"- {slot.name}: the name of any {_listed(places, 'or')}"
        elif slot.constraint:
            first, last = (argument(slot.values[len(slot.values) * at // 4]) for at in (1, 3))
            yield f"- {slot.name}: such as {first} or {last}, for any quarter of an hour"


def _listed(names: Iterable[str], conjunction: str = "and") -> str:
    *others, last = list(names) or [""]
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def _notes(slot: Slot) -> str:
    notes = ["always needed"] * slot.required
    notes += [f"usually {argument(slot.default)}"] if slot.default is not None else []
    notes += [f"only where {slot.only_with[0]} is {' or '.join(slot.only_with[1])}"] if slot.only_with else []
    return f" ({'; '.join(notes)})" if notes else ""


def _values(slot: Slot, for_tools: bool) -> str:
    if scale := scale_of(slot):
        name, (low, high) = argument(slot.name), (slot.values[scale.own[at]] for at in (0, -1))
        bound = slot.values[len(scale.round_bounds) // 2]
        in_text = f"in place of SLOT=VALUE write {argument(slot.name, bound)}, {name}>{low}"
        usage = f'a wish is "{bound}", ">{low}"' if for_tools else in_text
        return f"from {low} to {high}{f' ({slot.unit})' * bool(slot.unit)}; {usage} or any other bound"
    listed, more = ", ".join(map(argument, slot.values[:MOST_LISTED_VALUES])), len(slot.values) - MOST_LISTED_VALUES
    return f"{listed}, and {more:,} more" if more > 0 else listed


def _actions(domain: Domain | DomainSet, actions: str, names: list[str]) -> Iterator[str]:
    if actions == "text":
        yield "End your reply with one of these actions, on a line of its own. Anything else costs a turn."
        yield from (f"- {FORMS[kind]}: {_MEANINGS[kind]}" for kind in kinds_of(domain))
        yield (
            "Never write a name or a detail's value: the lookup fills those in. answer and alternative keep the last "
            "lookup's SLOT=VALUE pairs, unless you give all of them anew, as in answer(DETAIL, SLOT=VALUE, ...)."
        )
        if isinstance(domain, DomainSet):
            first = next(iter(domain.domains))
            yield (
                f"Say which domain an action is about by a further argument, as in offer({DOMAIN_SLOT}={first}, "
                "SLOT=VALUE, ...). Without one, it is about the same domain as your last. Each domain has its own last "
                f"lookup. To ask which domain the user means, write request({DOMAIN_SLOT})."
            )
    elif actions == "summary":
        yield "An action is one of these numbers. The system fills in the values that it has understood."
        yield from (f"{number}: {name}" for number, name in enumerate(names))
    else:
        yield f"An action is a list of numbers: a kind ({', '.join(names)}), then slots and values."
