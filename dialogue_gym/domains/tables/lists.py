"""Telling a column of lists, such as `tea, maps`, from one whose values hold punctuation, such as `0,5 l`."""

import re
from collections import Counter
from collections.abc import Sequence

from dialogue_gym.domains.tables.table import cell_values, value_key
from dialogue_gym.domains.tables.vocabulary import CONTACT, PROSE, SEVERAL

_MARKS = (";", "|", "\n", "•", "·", "、", "\uff0c", "\uff1b", ",", "/")
_ALSO_WITHIN_VALUES = (",", "/", "\n", "\uff0c")
_WEB_ADDRESS = re.compile(r"://|^www\.|^/|\w\.\w{2,4}/")
_DATE = re.compile(r"\b(?:\d{1,2}(?:st|nd|rd|th)?, \d{4}|(?:mon|tue|wed|thu|fri|sat|sun)\w*, (?:\w+ )?\d)", re.I)
_MOST_WORDS = 4  # in an item, on average


def list_separator(header: str, cells: Sequence[str]) -> str | None:
    """The mark between the items of a column's distinct cells, if the column is plainly a list."""
    if CONTACT.occur_in(header) or PROSE.occur_in(header):
        return None
    usage = {mark: sum(mark in cell for cell in cells) for mark in _MARKS}
    marks = sorted((mark for mark in _MARKS if usage[mark]), key=lambda mark: mark in _ALSO_WITHIN_VALUES)
    return next((mark for mark in marks if _separates(mark, cells, SEVERAL.occur_in(header))), None)


def _separates(mark: str, cells: Sequence[str], is_called_a_list: bool) -> bool:
    if mark in _ALSO_WITHIN_VALUES and any(_is_within_a_value(mark, cell) for cell in cells):
        return False
    split = [[value_key(item) for item in cell_values(cell, mark)] for cell in cells]
    lists = [items for items in split if len(items) > 1]
    items = [item for listed in lists for item in listed]
    if not lists or sum(len(item.split()) for item in items) > _MOST_WORDS * len(items):
        return False
    # The parts of an address or a name keep their place. A list's items also turn up alone, or in another place.
    places: dict[str, set[int]] = {}
    for listed in split:
        for position, item in enumerate(listed):
            places.setdefault(item, set()).add(position if len(listed) > 1 else -1)
    moving = sum(len(places[item]) > 1 for item in items) / len(items)
    leads_moving = sum(len(places[listed[0]]) > 1 for listed in lists) / len(lists)
    with_digits = [item for item in items if any(map(str.isdigit, item))]
    if mark == "/":  # also within `km/h`, `AC/DC` and `24h/day`
        return moving > 0.5 and leads_moving >= 1 / 3 and len(with_digits) < len(items) / 2
    if is_called_a_list:
        return True
    if sum(" " in item for item in with_digits) >= len(items) / 2:  # such as opening hours
        return False
    if mark in _ALSO_WITHIN_VALUES:
        return moving >= 0.5 and leads_moving >= 1 / 3
    cells_with = Counter(item for listed in split for item in set(listed))
    return len(lists) >= len(split) / 2 or sum(cells_with[item] > 1 for item in items) >= len(items) / 2


def _is_within_a_value(mark: str, cell: str) -> bool:
    """Whether the mark is part of a number, a fraction, a date or a web address."""
    if mark == "\n":
        return False
    between_digits = re.search(rf"\d{mark}[\d-]|\d ?/ ?\d" if mark == "/" else rf"\d{mark}[\d-]", cell)
    return bool(between_digits or (_WEB_ADDRESS if mark == "/" else _DATE).search(cell))
