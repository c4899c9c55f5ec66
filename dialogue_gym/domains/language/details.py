"""The usual words for a booking's details and for a named entity, by the slot's name."""

from dialogue_gym.domains.domain import NAMED_SLOT, Domain

# By kind of detail: the slots that are so called, the question, and the phrase for a value, then for the value 1
_DETAILS = (
    (("day", "date"), "For which $slot?", "on $value", "on $value"),
    (("departure", "origin"), "Where from?", "from $value", "from $value"),
    (("destination",), "Where to?", "to $value", "to $value"),
    (("time",), "At what time?", "at $value", "at $value"),
    (("people", "persons", "guests"), "For how many people?", "for $value people", "for 1 person"),
    (("nights", "stay"), "For how many nights?", "for $value nights", "for 1 night"),
    (("tickets", "seats", "rooms"), "How many $slot would you like?", "for $value $slot", "for 1"),
)
_EVENTS = ("leave at ", "arrive by ")  # as a taxi's times begin
_NAMED = {"request": "Which one do you have in mind?", "phrase": "$value", "dontcare": "any of them", "slot": "name"}


def usual_template(domain: Domain, kind: str, slot: str | None, value: str | None = None) -> str | None:
    """In place of the default template of this kind, where there is a better one."""
    if slot == NAMED_SLOT and domain.goals.named:
        return _NAMED.get(kind)
    if slot not in domain.booking.details:
        return None
    if kind == "phrase" and str(value).startswith(_EVENTS):
        return "to $value"
    for names, question, phrase, single in _DETAILS:
        if str(slot).casefold() in names:
            return {"request": question, "phrase": single if value == "1" else phrase}.get(kind)
    return "with $slot $value" if kind == "phrase" else None
