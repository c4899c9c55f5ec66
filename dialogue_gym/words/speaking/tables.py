"""A grammar as arrays: what the stage that speaks reads, and the numbers that stand for its parts."""

from typing import Annotated, NamedTuple

import numpy as np

from dialogue_gym.acts.coded import MAX_USER_ITEMS, TYPE_COUNT
from dialogue_gym.acts.kinds import MAX_SLOTS
from dialogue_gym.compiled.records import Array, Int32, Ints, Record
from dialogue_gym.words.choices import Choice, Option

# Callers have one of the first four styles. The last is only for teaching the decoder.
STYLES = ("terse", "plain", "polite", "chatty", "rough")
STYLE_COUNT, ROUGH = len(STYLES), STYLES.index("rough")
TOPICS = ("search", "journey", "ride", "detail")
SEARCH, JOURNEY, RIDE, DETAIL = range(len(TOPICS))
NO_RULE = NO_ITEM = -1

# In a line of a rule, a number from 0 up is a token. Below zero come, in this order: what a clause is made of, the
# roles in which an item can be said, the value of each slot, and the rules.
PARTS = ("value", "frame", "wanted", "head", "pres", "posts", "preds", "shorts", "slots", "topics")
VALUE, FRAME, WANTED, HEAD, PRES, POSTS, PREDS, SHORTS, SLOTS, TOPIC_LIST = range(-1, -1 - len(PARTS), -1)
ROLES = (
    *("noun", "pre", "post", "pred", "short", "slot", "the_slot"),
    *("opener", "wish", "answer", "further", "check", "denial", "ask", "indifferent", "next"),
    *("phrase", "np", "where", "unit", "is", "a_slot", "a_value", "does", "lacks", "whether"),
)
ROLE_COUNT, FIRST_ROLE = len(ROLES), -1 - len(PARTS)
NOUN, PRE, POST, PRED, SHORT, SLOT, THE_SLOT = range(FIRST_ROLE, FIRST_ROLE - 7, -1)
OPENER, WISH, ANSWER, FURTHER, CHECK, DENIAL, ASK, INDIFFERENT, NEXT = range(FIRST_ROLE - 7, FIRST_ROLE - 16, -1)
FIRST_SLOT = FIRST_ROLE - ROLE_COUNT
FIRST_RULE = FIRST_SLOT - MAX_SLOTS

# The tokens that the stage itself puts in or looks for
FIXED_TOKENS = ("a", "an", "and", ",", ".", "?", "with", "that", "serving", "where")
A, AN, AND, COMMA, FULL_STOP, QUESTION_MARK, FIRST_LINK, _, _, LAST_LINK = range(len(FIXED_TOKENS))


# A word, a mark or a whole value. `start` and `end` index the lexicon's numbers for it.
class Token(Record):
    start: Int32
    end: Int32
    first: Int32  # the tokens of its first and last word
    last: Int32
    takes_an: bool


class Rule(Record):
    choices: Annotated[Array[Int32], STYLE_COUNT]
    is_habit: bool  # a caller chooses the same every time


# How the values of one kind in one slot are said
class Form(Record):
    roles: Annotated[Array[Int32], ROLE_COUNT]  # rules
    rank: Int32
    topic: Int32
    is_flag: bool
    is_domain: bool


class SlotEntry(Record):
    form: Int32  # or -1 where the slot is never spoken of
    first_value: Int32  # or -1 where its values cannot be said


class ValueEntry(Record):
    form: Int32
    rule: Int32
    is_fixed: bool  # in the key of a whole turn


# A corpus's wordings for one kind of turn, in the order of their signatures
class WholeTurn(Record):
    signature: np.uint64
    share: float
    rule: Int32


# The rules that the stage starts from. speech.yaml has them under these names.
class Frames(Record):
    alone: Annotated[Array[Int32], TYPE_COUNT]  # by act type
    leading: Annotated[Array[Int32], TYPE_COUNT]
    null: Int32
    accept: Int32
    opening: Int32
    next_topic: Int32
    broad_topic: Int32
    back_to: Int32
    want: Int32
    instead: Int32
    correction: Int32
    travel: Int32
    travel_instead: Int32
    details: Int32
    details_instead: Int32
    booking: Int32
    besides: Int32
    swap: Int32
    requests: Int32
    dontcares: Int32
    dontcare_asked: Int32
    counted: Int32
    uncounted: Int32
    thing: Int32  # the noun for the domain's entities, or NO_RULE
    is_vehicle: bool  # whether that noun can take a journey's ends


# `members` and `before` are sets of places in `Turn.order`; the latter stand before the noun.
class Clause(Record):
    part: int
    frame: int
    head: int
    members: int
    before: int


# Scratch space for one turn
class Turn(Record):
    caller: np.uint64
    style: int
    count: int
    order: Annotated[Array[Int32], MAX_USER_ITEMS]  # the act's items, in the order in which they are said
    slot: Annotated[Array[Int32], MAX_USER_ITEMS]
    form: Annotated[Array[Int32], MAX_USER_ITEMS]
    value: Annotated[Array[Int32], MAX_USER_ITEMS]  # rules
    clause_count: int
    depth: int
    parts: Annotated[Array[Int32], 256]  # a stack of what is yet to be said, and of which item
    about: Annotated[Array[Int32], 256]
    length: int
    tokens: Annotated[Array[Int32], 256]
    clauses: Annotated[Array[Clause], 2 * MAX_USER_ITEMS]


class Grammar(NamedTuple):
    """That of one domain. The stage takes it as a plain tuple."""

    choices: Array[Choice]
    options: Array[Option]
    pool: Ints
    rules: Array[Rule]
    tokens: Array[Token]
    words: Ints
    forms: Array[Form]
    slots: Array[SlotEntry]
    values: Array[ValueEntry]
    whole_turns: Array[WholeTurn]
    frames: Array[Frames]  # one record
