"""What people type and the decoder cannot know: words that depend on the date or on earlier offers, and set phrases."""

import re
from collections.abc import Sequence
from datetime import date, timedelta

from dialogue_gym.acts.act import DONTCARE_TEXT, Act, Item
from dialogue_gym.domains.coded.calendar import DAY_OF_WEEK, MONTH, WEEK
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.numbers import ordinal
from dialogue_gym.words.text import split_words


def _words(pattern: str) -> re.Pattern[str]:
    # Only ASCII letters fold, so whatever matches is a key below once it is in lower case.
    return re.compile(rf"\b(?a:{pattern})\b", re.IGNORECASE)


_DAYS_AHEAD = {"today": 0, "tomorrow": 1, "the day after tomorrow": 2, "day after tomorrow": 2}
_WEEKS_AHEAD = {"this week": 0, "next week": 1, "the week after next": 2, "week after next": 2}
_PLACES = {"first": 0, "second": 1, "third": 2, "previous": -2}
_DAY, _WEEK = (_words("|".join(sorted(ahead, key=len, reverse=True))) for ahead in (_DAYS_AHEAD, _WEEKS_AHEAD))
_EARLIER_OFFER = _words(rf"the ({'|'.join(_PLACES)}) (?:one|place|option|offer|suggestion)")
_PART_OF_TODAY = _words("this (morning|afternoon|evening)|tonight")
_LATE_IN_THE_DAY = _words("(?<!good )(?<!before )(?:evenings?|noon|midday|lunchtime)")
_WEEKEND = _words("(?:the )?weekends?")
_SOONEST = _words(
    "as (?:soon|early) as (?:possible|you can)|asap|right (?:away|now)|straight away|soonest"
    "|(?:first|next|earliest) (?:available|free|possible)"
)
_ANY_OPTION = _words("earliest|when (?:are you|is there anything) (?:free|available)|what (?:do you have|have you got)")
_BARE_HOW_MUCH = re.compile(r"(?:^|[,.?!]|\b(?:and|so|ok|okay)\b) ?how much(?=\W*$)", re.IGNORECASE)
# Whole turns that name nothing
_PARDON = re.compile(r"(?:sorry|what|huh|eh|excuse me|come again)\s*\?+|pardon(?: me)?\W*", re.IGNORECASE)
_OPENING = _words(r"(?:i|we) (?:need|want|would like)|(?:i|we)['\u2019]d like|(?:can|could) (?:i|we)")
_INDIFFERENT = re.compile(
    r"(?:any(?: (?:day|date|time))?|any(?:thing|where|time)|wh(?:at|en|ere|ich)ever|no preference|i dont (?:mind|care))"
    r"(?: is (?:fine|ok|okay|good)| will do| works)?"
)


class Idioms:
    """For one domain. `first_day` is the ordinal of a calendar's start, and `offers` has the names offered so far."""

    def __init__(self, domain: Domain) -> None:
        values = {value.casefold() for slot in domain.slots if slot.constraint for value in slot.values}
        self._slots, self._has_calendar = domain.slots, domain.traits.has_calendar
        self._has_today, self._has_first = self._has_calendar or "today" in values, "first" in values
        self.first_day = 0
        self.offers: Sequence[str] = ()

    def spelt_out(self, text: str) -> str:
        """The same in words that name the domain's values."""
        text = _BARE_HOW_MUCH.sub(r"\g<0> is it", text)
        if self._has_today:
            text = _PART_OF_TODAY.sub(lambda found: f"today {found[1] or 'evening'}", text)
            text = _SOONEST.sub("" if self._has_calendar else "today", text)  # a calendar is searched from its start
        if self.first_day:
            text = self._dated(text)
        return text if self._has_first else _EARLIER_OFFER.sub(self._offer, text)

    def meaning(self, text: str, decoded: Act, asked: str | None, asks_openly: bool) -> Act | None:
        """The act of a set phrase, in place of the decoder's. `asked` is the slot that the system has asked for."""
        if any(item.slot for item in decoded):
            return None
        takes_any = self._has_calendar and (_SOONEST.search(text) or _ANY_OPTION.search(text))
        is_indifferent = _INDIFFERENT.fullmatch(" ".join(split_words(text)))
        if is_indifferent or (takes_any and set(decoded.types) <= {"help", "hello"}):
            return Act([Item("inform", asked, DONTCARE_TEXT)])
        if decoded.items:
            return None
        if _PARDON.fullmatch(text.strip()):
            return Act([Item("repeat")])
        return Act([Item("hello")]) if asks_openly and _OPENING.search(text) else None

    def _dated(self, text: str) -> str:
        today, week = date.fromordinal(self.first_day), self._slots[WEEK]
        text = _WEEKEND.sub(lambda _: " or ".join(self._slots[DAY_OF_WEEK].values[-2:]), text)
        text = _LATE_IN_THE_DAY.sub("afternoon", text)
        text = _WEEK.sub(lambda found: f"{week.name} {week.values[_WEEKS_AHEAD[found[0].lower()]]}", text)
        return _DAY.sub(lambda found: self._day(today + timedelta(_DAYS_AHEAD[found[0].lower()])), text)

    def _day(self, day: date) -> str:
        return f"{self._slots[MONTH].values[day.month - 1]} {ordinal(day.day)}"

    def _offer(self, found: re.Match[str]) -> str:
        """Where there was no such offer, the words name nothing."""
        place = _PLACES[found[1].lower()]
        if not -len(self.offers) <= place < len(self.offers):
            return ""
        if not self._has_calendar:
            return self.offers[place]
        day, half = self.offers[place].split()
        return f"{self._day(date.fromisoformat(day))} in the {'morning' if half == 'am' else 'afternoon'}"
