"""Learning how a corpus's callers word their turns."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, TYPE_NAMES
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.domains.coded.calendar import first_day
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.language.wordings import PLAIN
from dialogue_gym.domains.sets.model import DOMAIN_SLOT
from dialogue_gym.words.coded import A_VALUE, AN_ITEM
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.terms import Sense, in_figures
from dialogue_gym.words.text import VALUE, Phrase, split_words
from dialogue_gym.words.whole_turns import FIRST, KeyItem, placeholders, shapes_its_sentence

_LONGEST_WORDING, _LONGEST_TEXT, _LONGEST_TERM = 30, 400, 8
_LEAST_CALLS = 2  # that must have had each two words in a row, so that nothing is kept that only one person said
_LEAST_SHARE = 0.05  # of the uses of a word, or of a slot, for it to be at home in a domain
_PIECE = re.compile(r"i am\b|[^\s,.?!;]+(?:[.,]\d+)*|[,.?!;]")
_SPLIT_OFF = re.compile(r" (?=n't\b|'(?:m|s|d|ll|re|ve)\b)")  # by a corpus's tokeniser
# Words that make an act of their own, which a corpus's labels often leave out
_TELLING: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("yes", "yeah", "yep", "sure"), (coded.AFFIRM,)),
    **dict.fromkeys(("bye", "goodbye"), (coded.BYE,)),
    **dict.fromkeys(("thank", "thanks"), (coded.THANKYOU, coded.BYE)),
    **dict.fromkeys(("both", "those", "pick", "each"), ()),  # these speak of several offers, which no act does
}
_CLOSING = re.compile(r"(?:\bis|'?s|\bbe|\bwas|\bdo) (?:all(?! right)|it|everything)\b|\b(?:you too|nope|day|set)\b")

Counts = dict[str, dict[str, float]]
_Mention = tuple[int, int, Phrase, dict[Sense, bool]]  # where a term starts and ends, its words and its senses


class Wordings(NamedTuple):
    """For turns of one item, under a domain file's keys, and for whole turns."""

    items: Counts
    turns: Counts


class _Said(NamedTuple):
    call: int
    domain: int  # that the turn is about, where there are several
    key: tuple[KeyItem, ...]
    pieces: Phrase


def fit_wordings(lexicon: Lexicon, transcripts: Iterable[Transcript]) -> Wordings:
    """The turns that say their act and nothing else, with placeholders for the values."""
    said = list(_Finder(lexicon).turns(transcripts))
    calls: dict[Phrase, set[int]] = defaultdict(set)
    uses: dict[object, Counter[int]] = defaultdict(Counter)
    for turn in said:
        for run in _runs(turn.pieces):
            calls[run].add(turn.call)
        for part in (*turn.pieces, *turn.key):
            uses[part][turn.domain] += 1
    homes = {part: {name for name, n in by.items() if n >= _LEAST_SHARE * by.total()} for part, by in uses.items()}
    found: tuple[dict[str, Counter[str]], ...] = defaultdict(Counter), defaultdict(Counter)
    for turn in said:
        # A turn's items do not always show its domain, and "$value tickets" must not be said of a hotel.
        possible = set.intersection(*(homes[item] for item in turn.key))
        suits_all = all(possible <= homes[piece] for piece in turn.pieces if piece[0].isalpha())
        if (suits_all or len(possible) == 1) and all(len(calls[run]) >= _LEAST_CALLS for run in _runs(turn.pieces)):
            text = re.sub(r" (?=[,.?])", "", " ".join(turn.pieces))
            if key := _item_key(turn.key):
                found[0][key][text.replace("$value1", VALUE)] += 1
            else:
                found[1]["|".join(map(str, turn.key))][text] += 1
    return Wordings(*map(_commonest_first, found))


def _commonest_first(counts: dict[str, Counter[str]]) -> dict[str, dict[str, float]]:
    return {key: dict(texts.most_common()) for key, texts in sorted(counts.items())}


def _runs(pieces: Phrase) -> Iterator[Phrase]:
    words = ["", *(VALUE if piece.startswith(VALUE) else piece for piece in pieces if piece not in ",.?"), ""]
    return pairwise(words)


def _item_key(key: tuple[KeyItem, ...]) -> str | None:
    """The key that a domain file would have for such a turn, if any."""
    if len(key) != 1:
        return None
    item = key[0]
    if item.type == "inform" and item.value == DONTCARE_TEXT:
        return f"dontcare({item.slot})" if item.slot else "dontcare"
    is_plain = item.slot is None and item.type in PLAIN
    return str(item) if is_plain or (item.slot and item.value is None) else None


class _Finder:
    """Finds each item of a turn in its words."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._terms, self._slots = lexicon.terms, lexicon.domain.slots
        self._codec = Codec(lexicon.domain, strict=False)
        self._domain_slot = self._codec.slot_number(DOMAIN_SLOT)

    def turns(self, transcripts: Iterable[Transcript]) -> Iterator[_Said]:
        for call, transcript in enumerate(transcripts):
            domain = NO_VALUE
            for index, turn in enumerate(transcript.turns):
                items = () if turn.user is None else self._codec.encode(turn.user, True, first_day(transcript))
                domain = next((value for _, slot, value in items if slot == self._domain_slot != NO_SLOT), domain)
                if (
                    items
                    and turn.words
                    and len(turn.words) <= _LONGEST_TEXT
                    and (found := self._wording(turn.words, items))
                ):
                    key, pieces = found
                    is_first = index == 0 and not _item_key(key)
                    yield _Said(call, domain, (KeyItem(FIRST),) * is_first + key, pieces)

    def _wording(self, text: str, items: Items) -> tuple[tuple[KeyItem, ...], Phrase] | None:
        pieces = [
            {"!": ".", ";": ","}.get(piece, piece) for piece in _PIECE.findall(_SPLIT_OFF.sub("", text.casefold()))
        ]
        if not 0 < len(pieces) <= _LONGEST_WORDING or any(coded.UNKNOWN in item[2:] for item in items):
            return None
        mentions = list(self._mentions(pieces))
        if not self._says_only(pieces, mentions, items):
            return None
        keyed = {self._key_item(item, len(items) == 1, mentions): item for item in items}
        key = tuple(sorted(filter(None, keyed), key=str))
        if len(key) < len(items) or any("|" in str(item) or "=" in (item.slot or "") for item in key):
            return None
        pieces = [piece.replace("$", "$$") for piece in pieces]
        taken: set[int] = set()
        is_one = len(key) == 1 and key[0].value is None and keyed[key[0]][2] >= 0
        for name, item in ({"value1": key[0]} if is_one else placeholders(key)).items():
            _, slot, value = keyed[item]
            spellings = set(map(in_figures, self._terms.value_words[slot][value]))
            spans = [range(start, end) for start, end, words, _ in mentions if words in spellings]
            if len(spans) != 1 or spans[0].start in taken:
                return None
            taken.update(span := spans[0])
            pieces[span.start : span.stop] = [f"${name}", *[""] * (len(span) - 1)]
            if span.start and pieces[span.start - 1] == "an":
                pieces[span.start - 1] = "a"
        has_figures = any(map(str.isdecimal, "".join(p for at, p in enumerate(pieces) if at not in taken and p != "1")))
        return None if has_figures else (key, tuple(filter(None, pieces)))

    def _mentions(self, pieces: list[str]) -> Iterator[_Mention]:
        """The longest terms, from left to right."""
        words, start = [in_figures(split_words(piece)) for piece in pieces], 0
        while start < len(pieces):
            for end in range(min(start + _LONGEST_TERM, len(pieces)), start, -1):
                phrase = sum(words[start:end], ())
                if words[start] and words[end - 1] and phrase in self._terms.senses:
                    yield start, end, phrase, self._terms.senses[phrase]
                    start = end - 1
                    break
            start += 1

    def _says_only(self, pieces: list[str], mentions: list[_Mention], items: Items) -> bool:
        types, slots = {item[0] for item in items}, {item[1] for item in items}
        values = {item[1:] for item in items}
        if any(types.isdisjoint(_TELLING[piece]) for piece in pieces if piece in _TELLING):
            return False
        if slots == {NO_SLOT} and coded.BYE not in types and _CLOSING.search(" ".join(pieces)):
            return False
        if pieces[0] == "no" and types.isdisjoint((coded.NEGATE, coded.BYE)) and DONTCARE not in {i[2] for i in items}:
            return False
        return all(
            all(senses.values())  # weak ones
            or any(
                sense[1:3] in values
                if sense.kind == A_VALUE
                else sense.slot in slots or sense[::2] == (AN_ITEM, DONTCARE)
                for sense in senses
            )
            for _, _, _, senses in mentions
        )

    def _key_item(self, item: tuple[int, int, int], is_alone: bool, mentions: list[_Mention]) -> KeyItem | None:
        """None unless the words show the item."""
        kind, number, value = item
        if number == NO_SLOT:
            return (
                KeyItem(TYPE_NAMES[kind])
                if value == NO_VALUE
                else KeyItem("inform", None, DONTCARE_TEXT)
                if is_alone
                else None
            )
        slot, senses = (
            self._slots[number],
            [sense for mention in mentions for sense in mention[3] if sense.slot == number],
        )
        if value == DONTCARE and kind == coded.INFORM and (senses or is_alone):
            return KeyItem("inform", slot.name if senses else None, DONTCARE_TEXT)
        if not senses or (number == NAME and value >= 0):
            return None
        if value < 0:
            return KeyItem("request", slot.name) if (kind, value) == (coded.REQUEST, NO_VALUE) else None
        if shapes_its_sentence(slot, text := slot.values[value]):
            is_shown = number in self._terms.flags or any(sense.value == value for sense in senses)
            return KeyItem(TYPE_NAMES[kind], slot.name, text) if is_shown else None
        is_sayable = self._terms.value_words[number] and (kind == coded.INFORM or is_alone)
        return (
            KeyItem(TYPE_NAMES[kind], slot.name)
            if is_sayable and kind in (coded.INFORM, coded.CONFIRM, coded.DENY)
            else None
        )
