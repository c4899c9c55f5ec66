"""The templates of the system's sentences. Each is plain text with $placeholders, so it computes and reads nothing."""

from typing import NamedTuple

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.language.wordings import check_placeholders, split_key
from dialogue_gym.errors import InputError, unknown

MAX_TEMPLATE_LENGTH = 500

_DATE = ("name", "weekday", "day", "month", "time")
_BOOKING = ("name", "details")
_MADE = (*_BOOKING, "reference")


class Default(NamedTuple):
    """A template's text where the domain has none, and the placeholders that a domain's own may use."""

    text: str
    placeholders: tuple[str, ...] = ()


# Those that know their slot can be given per slot: request(food).
TEMPLATES = {
    "hello": Default("Hello. How may I help you?"),
    "bye": Default("Goodbye."),
    "repeat": Default("Sorry, could you say that again?"),
    "reqmore": Default("Is there anything else?"),
    "reqmore_open": Default("What else can you tell me about what you are looking for?"),
    "help": Default("You can search by $searchable, and then ask for the $askable.", ("searchable", "askable")),
    "options": Default("For the $slot, you could say $values.", ("slot", "values")),
    "and": Default("and"),
    "or": Default("or"),
    "slot": Default("$slot", ("slot",)),
    "phrase": Default("$slot $value", ("slot", "value")),
    "trait": Default("has $slot $value", ("slot", "value")),  # used only where a domain gives it
    "dontcare": Default("any $slot", ("slot",)),
    "request": Default("What $slot would you like?", ("slot",)),
    "confirm": Default("Did you say $phrase?", ("slot", "value", "phrase")),
    "confirm_request": Default("Do you want to know the $slot?", ("slot",)),
    "select": Default("Did you say $phrase, or $other?", ("slot", "phrase", "other")),
    "confreq": Default("All right, $phrase.", ("slot", "value", "phrase")),
    "name": Default("How about $name?", ("name",)),
    "offer": Default("$name has $constraints.", ("name", "constraints")),
    "answer": Default("The $slot of $name is $value.", ("name", "slot", "value")),
    "missing": Default("I do not know the $slot of $name.", ("name", "slot")),
    "no_match": Default("Sorry, nothing has $constraints.", ("constraints",)),
    "nothing": Default("Sorry, I have found nothing."),
    "no_other": Default("Sorry, $name is the only match.", ("name",)),
    "option": Default("Would $weekday $day $month, in the $time, suit you?", _DATE),
    "booked": Default("I have booked $weekday $day $month, in the $time.", _DATE),
    "unknown": Default('I do not know "$value".', ("value",)),
    # For a booking with details
    "proposal": Default("Shall I book $name $details?", _BOOKING),
    "reserved": Default("I have booked $name $details.", _BOOKING),
    "reference": Default("Your reference is $reference.", ("reference",)),
    "refused": Default("Sorry, $name is not free $details.", _BOOKING),
    "not_booked": Default("$name is not booked.", ("name",)),
    "booking_failed": Default("Sorry, something went wrong with the booking.", _BOOKING),
    "cancelled": Default("I have cancelled your booking $reference at $name.", _MADE),
    "not_cancelled": Default("Sorry, I could not cancel your booking $reference at $name, so it still stands.", _MADE),
    "still_booked": Default("Your booking $reference at $name $details still stands.", _MADE),
    # Among several domains
    "which_domain": Default("Are you looking for $domains?", ("domains",)),
    "about_domain": Default("Now, the $domain.", ("domain",)),
}


def check_templates(domain: Domain, source: str) -> None:
    """Check the domain's own sentences for the system."""
    for key, text in domain.templates.items():
        place = f"{source}: templates.{key}"
        kind, slot = split_key(str(key))
        if kind not in TEMPLATES or key != (kind if slot is None else f"{kind}({slot})"):
            raise InputError(f"{source}: templates: {unknown('template', key, TEMPLATES)}")
        allowed = TEMPLATES[kind].placeholders
        if slot is not None and "slot" not in allowed:
            raise InputError(f"{place}: {kind} is the same for every slot; write it without ({slot})")
        if slot is not None and slot not in domain.slot_names:
            raise InputError(f"{place}: {unknown('slot', slot, domain.slot_names)}")
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEMPLATE_LENGTH:
            raise InputError(f"{place}: write a text of 1 to {MAX_TEMPLATE_LENGTH} characters")
        try:
            check_placeholders(text, kind, allowed)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
