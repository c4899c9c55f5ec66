"""How people say that a value is the one from another domain of the same call."""

from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.language.comparisons import is_plural
from dialogue_gym.domains.language.naming import spoken_name
from dialogue_gym.domains.sets.model import reference_to, split_slot

_OF_BOOKINGS = {"day": "day", "date": "date", "time": "time", "people": "number of people", "stay": "number of nights"}
_OF_PLACES = {"area": ("area", "part of town"), "price": ("price range",)}


def reference_forms(value: str) -> list[str]:
    """`same as hotel-day` gives "the same day as my hotel booking" and more. Any other value gives none."""
    source = value.removeprefix(reference_to(""))
    domain, slot = split_slot(source)
    if source == value or not slot or " " in domain:
        return []
    other, name = spoken_name(domain).casefold(), spoken_name(slot).casefold()
    if slot == NAME_SLOT:
        return [f"the {other}"]
    if name in _OF_BOOKINGS:
        sources = f"my {other} booking", f"the {other} booking", f"my {other} reservation", f"the {other}"
        return [f"the same {_OF_BOOKINGS[name]} as {source}" for source in sources]
    names = _OF_PLACES.get(name, (f"number of {name}" if is_plural(name) else name,))
    return [f"the same {said} as the {other}" for said in names]
