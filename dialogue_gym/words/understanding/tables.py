"""The records that the decoder's compiled code reads, and its scratch space."""

from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from dialogue_gym.acts.coded import ITEM, MAX_HYPOTHESES, MAX_USER_ITEMS
from dialogue_gym.compiled.jit import Array, record
from dialogue_gym.words.coded import MAX_WORDS, OUTPUTS

NO_SENSE = -1
MAX_MENTIONS = 32  # in one hypothesis
MAX_TOPICS = 48  # in one list
_MAX_FEATURES_OF_A_MENTION = 48
_MAX_FEATURES_OF_A_HYPOTHESIS = 4 * (MAX_WORDS + 4) + MAX_MENTIONS * _MAX_FEATURES_OF_A_MENTION
_MAX_NOTED = MAX_HYPOTHESES * _MAX_FEATURES_OF_A_HYPOTHESIS + 16 * MAX_TOPICS

WORD = record(
    key="u8",
    reading="i4",  # the word under which terms are looked up: "2" for "two", "cheap" for "cheaper"
    filler="?",
    negative="?",  # such as "never" or "busy"
    negates="?",  # "not" itself
    pronoun="?",  # "one", which is seldom the number
    # The sets of slots whose values it tends to come before, and after
    before="i8",
    after="i8",
)
# One meaning of a term. A term's senses lie side by side.
SENSE = record(
    kind="i2",
    type="i2",  # of AN_ITEM
    slot="i2",
    weak="?",  # counts only if something else points to the slot
    last="?",
    value="i4",
    key="u8",  # of the slot and value by name; 0 where the decoder has no weights for single ones
    term_key="u8",
)
SLOT_FACTS = record(
    constraint="?",
    requestable="?",
    yes="i4",  # for a slot that only says yes or no, the two values; else, or where it lacks one, -1
    no="i4",
    prior="f8",  # breaks ties between slots
    first_pattern="i4",
    end_pattern="i4",
)
# A domain's own wording: the words around a value, or around a word for the slot. With a `type`, it decides the item.
PATTERN = record(around="i2", type="i2", value="i4", start="i4", middle="i4", end="i4")


class Tables(NamedTuple):
    """A decoder for one domain. Stages take it as a plain tuple."""

    words: Array
    terms: Array  # a trie whose entries are first senses
    senses: Array
    slots: Array
    patterns: Array
    pattern_words: Array
    rows: Array  # each hashed feature's row of weights; row 0 is all zero
    weights: Array


# Words of one hypothesis that match a term.
_MENTION = record(
    start="i8",
    end="i8",
    first_sense="i8",
    sense="i8",  # the one that it has here, or NO_SENSE
    settled="?",
    negated="?",  # a value that comes straight after "not"
    pronoun="?",
    named="?",  # a value that has a word for its slot beside it, or that word
    pattern="i8",
    place="i8",  # among the tokens
)
# A value, a slot or an item that some hypothesis mentions, or the turn itself.
_TOPIC = record(
    kind="i8",
    type="i8",
    slot="i8",
    value="i8",
    key="u8",
    salt="u8",  # sets its features apart from those of other kinds of topic
    presence="f8",  # the summed weight of the hypotheses that mention it
    mass="f8",  # the same, counting each mention
    first_rank="i8",
    last_rank="i8",
)
_FEATURE = record(topic="u4", hashed="u4", weight="f4")
_CANDIDATE = record(items=(ITEM, 1), p="f8")
_PATH = record(chosen="i8", p="f8")
WORK = record(
    logits=("f4", (MAX_TOPICS, OUTPUTS)),  # first, to be aligned as the record is
    written="?",  # the list is one certain text
    salt="u8",
    negative="?",  # the hypothesis has a negative word
    readings=("i4", MAX_WORDS),
    filled="i8",  # the set of slots that the hypothesis has given a value so far
    vacated="i8",  # and of those whose value it has rejected
    mention_count="i8",
    mentions=(_MENTION, MAX_MENTIONS),
    token_count="i8",
    tokens=("u8", MAX_WORDS + 6),
    topic_count="i8",
    topics=(_TOPIC, MAX_TOPICS),
    candidate_count="i8",
    candidates=(_CANDIDATE, MAX_USER_ITEMS + 1),
    paths=(_PATH, (2, MAX_HYPOTHESES)),
    feature_count="u8",
    features=(_FEATURE, _MAX_NOTED),
)


def key_of(text: str) -> np.uint64:
    """A hash that is the same on every machine."""
    return np.uint64(int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little"))
