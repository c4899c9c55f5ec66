"""The records that the decoder's compiled code reads, and its scratch space."""

from hashlib import blake2b
from typing import Annotated, NamedTuple

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, MAX_USER_ITEMS, CodedItem
from dialogue_gym.acts.kinds import Hash
from dialogue_gym.compiled.records import Array, Float32, Floats, Grid, Int16, Int32, Ints, Record, UInt32
from dialogue_gym.words.coded import MAX_WORDS, OUTPUTS, TrieNode

NO_SENSE = -1
MAX_MENTIONS = 32  # in one hypothesis
MAX_TOPICS = 48  # in one list
_MAX_FEATURES_OF_A_MENTION = 48
_MAX_FEATURES_OF_A_HYPOTHESIS = 4 * (MAX_WORDS + 4) + MAX_MENTIONS * _MAX_FEATURES_OF_A_MENTION
_MAX_NOTED = MAX_HYPOTHESES * _MAX_FEATURES_OF_A_HYPOTHESIS + 16 * MAX_TOPICS


class WordFacts(Record):
    key: Hash
    reading: Int32  # the word under which terms are looked up: "2" for "two", "cheap" for "cheaper"
    filler: bool
    negative: bool  # such as "never" or "busy"
    negates: bool  # "not" itself
    pronoun: bool  # "one", which is seldom the number
    # The sets of slots whose values it tends to come before, and after
    before: int
    after: int


# One meaning of a term. A term's senses lie side by side.
class CodedSense(Record):
    kind: Int16
    type: Int16  # of AN_ITEM
    slot: Int16
    weak: bool  # counts only if something else points to the slot
    last: bool
    value: Int32
    key: Hash  # of the slot and value by name; 0 where the decoder has no weights for single ones
    term_key: Hash


class SlotFacts(Record):
    constraint: bool
    requestable: bool
    yes: Int32  # for a slot that only says yes or no, the two values; else, or where it lacks one, -1
    no: Int32
    prior: float  # breaks ties between slots
    first_pattern: Int32
    end_pattern: Int32


# A domain's own wording: the words around a value, or around a word for the slot. With a `type`, it decides the item.
class Pattern(Record):
    around: Int16
    type: Int16
    value: Int32
    start: Int32
    middle: Int32
    end: Int32


class Tables(NamedTuple):
    """A decoder for one domain. Stages take it as a plain tuple."""

    words: Array[WordFacts]
    terms: Array[TrieNode]  # a trie whose entries are first senses
    senses: Array[CodedSense]
    slots: Array[SlotFacts]
    patterns: Array[Pattern]
    pattern_words: Ints
    rows: Ints  # each hashed feature's row of weights; row 0 is all zero
    weights: Floats


# Words of one hypothesis that match a term.
class TermMention(Record):
    start: int
    end: int
    first_sense: int
    sense: int  # the one that it has here, or NO_SENSE
    settled: bool
    negated: bool  # a value that comes straight after "not"
    pronoun: bool
    named: bool  # a value that has a word for its slot beside it, or that word
    pattern: int
    place: int  # among the tokens


# A value, a slot or an item that some hypothesis mentions, or the turn itself.
class Topic(Record):
    kind: int
    type: int
    slot: int
    value: int
    key: Hash
    salt: Hash  # sets its features apart from those of other kinds of topic
    presence: float  # the summed weight of the hypotheses that mention it
    mass: float  # the same, counting each mention
    first_rank: int
    last_rank: int


class NotedFeature(Record):
    topic: UInt32
    hashed: UInt32
    weight: Float32


class Candidate(Record):
    items: Annotated[Array[CodedItem], 1]
    p: float


class ListPath(Record):
    chosen: int
    p: float


class Work(Record):
    logits: Annotated[Grid[Float32], MAX_TOPICS, OUTPUTS]  # first, to be aligned as the record is
    written: bool  # the list is one certain text
    salt: Hash
    negative: bool  # the hypothesis has a negative word
    readings: Annotated[Array[Int32], MAX_WORDS]
    filled: int  # the set of slots that the hypothesis has given a value so far
    vacated: int  # and of those whose value it has rejected
    mention_count: int
    mentions: Annotated[Array[TermMention], MAX_MENTIONS]
    token_count: int
    tokens: Annotated[Array[Hash], MAX_WORDS + 6]
    topic_count: int
    topics: Annotated[Array[Topic], MAX_TOPICS]
    candidate_count: int
    candidates: Annotated[Array[Candidate], MAX_USER_ITEMS + 1]
    paths: Annotated[Grid[ListPath], 2, MAX_HYPOTHESES]
    feature_count: Hash
    features: Annotated[Array[NotedFeature], _MAX_NOTED]


def key_of(text: str) -> np.uint64:
    """A hash that is the same on every machine."""
    return np.uint64(int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little"))
