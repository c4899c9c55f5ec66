"""How people refer to a slot, and which slots only say yes or no."""

import re

from dialogue_gym.domains.domain import Slot

_ABBREVIATIONS = {"addr": "address", "tel": "telephone", "num": "number", "qty": "quantity", "desc": "description"}
_WORD_BREAK = re.compile(
    r"[\s_]+|(?<=[a-z])(?=[A-Z][a-z])|(?<=[a-z]{4})(?=range$)|(?<=^leave)(?=at$)|(?<=^arrive)(?=by$)"
)
_AUXILIARY = re.compile(r"(?:has|have|with|is|are|allows?|offers?|serves?|accepts?|includes?) (?=\w)")
_YES, _NO = frozenset(("true", "yes", "y", "t", "1", "✓", "✔")), frozenset(("false", "no", "n", "f", "0", "✗", "✘"))


def spoken_name(slot: str) -> str:
    """`pricerange`, `price_range` and `PriceRange` all give "price range". Initials such as RAM keep their case."""
    words = [word.lower() if word.istitle() else word for word in _WORD_BREAK.split(slot.strip(" ?:_"))]
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words) or slot


def yes_and_no(slot: Slot) -> tuple[int, int] | None:
    """For a slot that only says yes or no, the numbers of these two values; -1 for one that no entity has."""
    values = [value.casefold() for value in slot.values[:3]]
    yes, no = ([number for number, value in enumerate(values) if value in words] for words in (_YES, _NO))
    if not values or len(yes) > 1 or len(no) > 1 or len(yes) + len(no) < len(values):
        return None
    if len(values) == 1 and len(values[0]) == 1:  # a lone 1 or F is more likely a number or a size
        return None
    return (*yes, -1)[0], (*no, -1)[0]


def split_auxiliary(name: str) -> tuple[str, str]:
    """The verb that leads a yes-or-no slot's spoken name, if any, and the rest: ("has", "swimming pool")."""
    found = _AUXILIARY.match(name)
    return (found[0].strip(), name[found.end() :]) if found else ("", name)
