"""What the network sees of a text. Nothing in it names a slot or a value, so its weights hold in any domain."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from dialogue_gym.compiled.records import Bools, Floats
from dialogue_gym.words.english import english
from dialogue_gym.words.prompts import INVITING
from dialogue_gym.words.typed import tokens as kinds
from dialogue_gym.words.typed.slots import FORMS, ROLES, SlotProfile
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import ASKS, CHECKS, REFUSES, STANCES, WAIVES, WANTS, Context, Option, Token
from dialogue_gym.words.typed.vectors import vector_row
from dialogue_gym.words.understanding.decoder import cue_words

# Fitted weights are stored under the places in these lists.
MARKS = (
    *("weak", "inflected", "slip", "partial", "family", "guessed", "worded"),
    *("unit", "foreign", "unlisted", "unlikely", "either", "less", "more", "utmost"),
)
SHAPES = ("number", "measure", "money", "clock", "date", "ordinal", "capital", "strange", "settled", "negative", "long")
_OF_SLOTS = ("constraint", "requestable", "required", "default", "detail", "at_most", "at_least", "either side")
_OF_PLACES = (
    *("questioned", "stated", "echoed", "sole", "ordered", "also earlier", "also later", "named elsewhere"),
    *("named next", "named soon", "named last", "named lately", "other named next", "other named last"),
    *("cued last", "cued lately", "cued next"),
)
_LIKENESSES = 4  # to the slot's nearest value, to its mean value and to its name; of the next word to its name
_OF_OPTIONS = (*kinds.KINDS, *(f"a {form}" for form in FORMS), *ROLES, *MARKS, *_OF_SLOTS, *_OF_PLACES)
_OF_CONTEXTS = (*range(INVITING + 1), *(f"a {form}" for form in FORMS), *ROLES, "repeated", "calendar", "books", "set")
OPTION_SIZE, CONTEXT_SIZE = len(_OF_OPTIONS) + _LIKENESSES, len(_OF_CONTEXTS)
UNTAUGHT = 0  # in place of a word's number

_OPTION_COLUMNS, _SHAPE_COLUMNS, _CONTEXT_COLUMNS = (
    {name: column for column, name in enumerate(names)} for names in (_OF_OPTIONS, SHAPES, _OF_CONTEXTS)
)
_NAMING = (kinds.SLOT_WORD, kinds.FLAG, kinds.QUESTION)
_SOON, _LATELY = 3, 4  # tokens


class Inputs(NamedTuple):
    """One text: a row for each token in the first three, and for each option in the last three."""

    words: np.ndarray
    vector_rows: np.ndarray
    shapes: Bools
    context: Bools
    owners: np.ndarray  # the token that has the option
    options: Floats
    possible: Bools  # by stance


class Describer:
    """For one domain. `words` numbers those that the network was taught."""

    def __init__(self, spotter: Spotter, words: dict[str, int]) -> None:
        self._spotter, self._words, self._profiles = spotter, words, spotter.profiles
        self._of_slots = [self._slot_columns(profile) for profile in self._profiles]
        self._cues: dict[tuple[str, str], int] = Counter()  # sets of slots
        for side, slot, cues in cue_words(spotter.lexicon.terms):
            for word in set(cues) - english().fillers:
                self._cues[side, word] |= 1 << slot
        for profile in self._profiles:
            for word in profile.cues:
                self._cues["names", word] |= 1 << profile.number

    def inputs(self, tokens: list[Token], context: Context) -> Inputs:
        """There is at least one token."""
        heads = [token.words[-1] for token in tokens]
        shapes = np.zeros((len(tokens), len(SHAPES)), bool)
        for row, token in enumerate(tokens):
            further = ["settled"] * bool(token.settled) + ["long"] * (len(token.words) > 1)
            for shape in (*token.shapes, *further, *["negative"] * (heads[row] in english().negatives)):
                shapes[row, _SHAPE_COLUMNS[shape]] = True
        owned = [(at, option) for at, token in enumerate(tokens) for option in token.options]
        named = [
            sum({1 << o.slot for o in token.options if o.kind in _NAMING}) | self._cues["names", head]
            for token, head in zip(tokens, heads, strict=True)
        ]
        valued = [sum({1 << o.slot for o in t.options if o.readings and o.kind != kinds.STRANGER}) for t in tokens]
        options = np.zeros((len(owned), OPTION_SIZE), np.float32)
        possible = np.zeros((len(owned), len(STANCES)), bool)
        for row, (at, option) in enumerate(owned):
            profile = self._profiles[option.slot]
            found = [option.kind, *option.marks, *filter(None, [option.role])]
            found += self._standing(option, context) + self._surroundings(option.slot, at, heads, named, valued)
            found += ["sole"] * (len(tokens[at].options) == 1) + ["ordered"] * (option.size is not None)
            options[row, [*self._of_slots[option.slot], *map(_OPTION_COLUMNS.__getitem__, found)]] = 1
            if option.kind == kinds.STRANGER or "guessed" in option.marks:
                options[row, -_LIKENESSES:-1] = self._spotter.likeness[tokens[at].words][:, option.slot]
            elif option.kind in (kinds.QUANTITY, kinds.REFERENCE) and at + 1 < len(tokens):
                options[row, -1] = self._spotter.likeness[tokens[at + 1].words][2, option.slot]
            possible[row, _stances(option, profile)] = True
        return Inputs(
            np.array([self._words.get(" ".join(token.words), UNTAUGHT) for token in tokens], np.int32),
            np.array([0 if token.settled else vector_row(token.words[-1]) for token in tokens], np.int32),
            shapes,
            self._context(context),
            np.array([at for at, _ in owned], np.int32),
            options,
            possible,
        )

    def _slot_columns(self, profile: SlotProfile) -> list[int]:
        slot = profile.slot
        holds = {"constraint": slot.constraint, "requestable": slot.requestable, "required": slot.required}
        holds |= {"default": slot.default is not None, "detail": slot.name in self._spotter.domain.booking.details}
        side = "either side" if slot.bound == "either" else slot.bound
        found = [f"a {profile.form}", profile.role, side, *(name for name, is_so in holds.items() if is_so)]
        return [_OPTION_COLUMNS[name] for name in found if name]

    @staticmethod
    def _standing(option: Option, context: Context) -> list[str]:
        """In what the system has just said."""
        found = ["questioned"] * (option.slot in context.questioned)
        for slot, value in context.stated:
            if slot == option.slot:
                found += ["stated", *["echoed"] * (value == option.value)]
        return found

    def _surroundings(self, slot: int, at: int, heads: list[str], named: list[int], valued: list[int]) -> list[str]:
        bit, found = 1 << slot, []
        for other, (names, values) in enumerate(zip(named, valued, strict=True)):
            distance = other - at
            if not distance:
                continue
            if values & bit:
                found.append("also earlier" if distance < 0 else "also later")
            if names & bit:
                near = {1: "named next", -1: "named last"}.get(distance)
                lately = "named soon" if distance > 0 else "named lately"
                found.append(near or (lately if -_LATELY <= distance <= _SOON else "named elsewhere"))
            elif names and abs(distance) == 1:
                found.append("other named next" if distance > 0 else "other named last")
            if -_LATELY <= distance < 0 and self._cues["before", heads[other]] & bit:
                found.append("cued last" if distance == -1 else "cued lately")
            if distance == 1 and self._cues["after", heads[other]] & bit:
                found.append("cued next")
        return found

    def _context(self, context: Context) -> Bools:
        traits, asked = self._spotter.domain.traits, [self._profiles[slot] for slot in context.questioned]
        holds = {"repeated": context.repeated, "calendar": traits.has_calendar, "books": traits.books}
        holds["set"] = any(profile.form == "topic" for profile in self._profiles[:2])
        found: list[int | str] = [context.kind, *(name for name, is_so in holds.items() if is_so)]
        found += [name for profile in asked for name in (f"a {profile.form}", profile.role) if name]
        row = np.zeros(CONTEXT_SIZE, bool)
        row[[_CONTEXT_COLUMNS[name] for name in found]] = True
        return row


def _stances(option: Option, profile: SlotProfile) -> list[int]:
    waives = [WAIVES] * profile.slot.constraint
    if option.kind in (kinds.SLOT_WORD, kinds.QUESTION):
        return [ASKS, *waives]
    if option.kind == kinds.FLAG:
        return [ASKS, *[WANTS, REFUSES, WAIVES] * profile.slot.constraint]
    if option.kind in (kinds.ENTITY, kinds.TOPIC, kinds.REFERENCE):
        return [WANTS, *[REFUSES] * (option.kind == kinds.ENTITY)]
    return [WANTS, REFUSES, CHECKS, *waives]
