"""The features of a list of words. Values and words for slots are abstracted, so the weights hold in any domain."""

from math import log2, sqrt

import numpy as np

from dialogue_gym.acts.coded import DENY, MAX_HYPOTHESES, NAME, NO_SLOT, NO_VALUE
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.words.coded import (
    A_FLAG,
    A_SLOT,
    A_VALUE,
    AN_ITEM,
    FEATURE_BITS,
    NO_TYPE,
    NOT_FOUND,
    TURN,
    CodedUtterance,
)
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.understanding.spotting import spot
from dialogue_gym.words.understanding.tables import (
    MAX_TOPICS,
    NO_SENSE,
    CodedSense,
    SlotFacts,
    Tables,
    TermMention,
    Work,
    key_of,
)

_FAINTEST = 0.01  # a hypothesis that scores less than this share of the best one is not read
_REACH_BACK, _REACH_ON = 8, 4  # words around a mention that count
_PADDING = 3
_ODD, _32, _SPARE_BITS = np.uint64(0x9E3779B97F4A7C15), np.uint64(32), np.uint64(64 - FEATURE_BITS)
_NOTHING, _ONE = np.uint64(0), np.uint64(1)

# Tokens that stand for something other than a word
_EDGE, _VALUE, _NAME, _SLOT, _OWN_SLOT, _FLAG = map(key_of, ("<edge>", "<v>", "<name>", "<s>", "<own>", "<flag>"))
# Typed text and a recogniser's lists have weights of their own.
_WRITTEN, _HEARD = map(key_of, ("written", "heard"))
# Kinds of feature
_BIAS, _PROMPT, _SURENESS, _PRESENCE = map(key_of, ("bias", "prompt", "sureness", "presence"))
_WORD, _PAIR, _TRIPLE, _WORD_IN_REPLY = map(key_of, ("word", "pair", "triple", "word in reply"))
_BEFORE, _AFTER, _AROUND, _OPENING = map(key_of, ("before", "after", "around", "opening"))
_NEAR, _FAR, _LATER, _STANDING, _USE = map(key_of, ("near", "far", "later", "standing", "use"))
_COMPANY, _THIS, _THIS_TERM, _THIS_PRESENCE = map(key_of, ("company", "this", "this term", "this presence"))


@kernel
def extract(tables: Tables, prompt: Prompt, hypotheses: Array[CodedUtterance], work: Work) -> None:
    """Fill `work.topics` and `work.features`. Each hypothesis adds its features in proportion to its weight.

    That is the root of its score, as recognisers are too sure of their best one.
    """
    count, total = 0, 0.0
    while count < min(len(hypotheses), MAX_HYPOTHESES) and hypotheses[count].score > _FAINTEST * hypotheses[0].score:
        total += sqrt(hypotheses[count].score)
        count += 1
    work.written = hypotheses[0].score == 1
    work.salt = _WRITTEN if work.written else _HEARD
    work.topic_count, work.feature_count = 0, np.uint64(0)
    turn = work.topics[_topic(work, TURN, NO_TYPE, NO_SLOT, NO_VALUE, _NOTHING, 0)]
    turn.presence = turn.mass = 1.0
    for rank in range(count):
        weight = sqrt(hypotheses[rank].score) / total
        spot(tables, prompt, hypotheses[rank], work)
        _abstract(tables, hypotheses[rank], work)
        _note_turn(prompt, work, weight)
        for number in range(work.mention_count):
            _note_mention(tables, prompt, work, work.mentions[number], rank, weight)
    _note(work, 0, _BIAS, _NOTHING, 1.0)
    _note(work, 0, _PROMPT, np.uint64(prompt.kind), 1.0)
    _note(work, 0, _SURENESS, np.uint64(int(8 * hypotheses[0].score)), 1.0)
    for number in range(1, work.topic_count):
        _note_topic(prompt, work, number, hypotheses[0].score)


@kernel
def _abstract(tables: Tables, utterance: CodedUtterance, work: Work) -> None:
    """Fill `work.tokens`: the words between edges, with one token in place of each value or word for a slot."""
    tokens, count, at = work.tokens, _PADDING, 0
    for number in range(work.mention_count + 1):
        closing = number == work.mention_count
        mention = work.mentions[0 if closing else number]
        if not closing and (mention.sense == NO_SENSE or tables.senses[mention.sense].kind == AN_ITEM):
            continue
        for place in range(at, utterance.length if closing else mention.start):
            tokens[count] = tables.words[utterance.words[place]].key
            count += 1
        if not closing:
            tokens[count], mention.place = _token(mention, tables.senses[mention.sense]), count
            count, at = count + 1, max(at, mention.end)
    for edge in range(_PADDING):
        tokens[edge] = tokens[count + edge] = _EDGE
    work.token_count = count


@kernel
def _token(mention: TermMention, sense: CodedSense) -> np.uint64:
    if sense.kind == A_VALUE:
        return _NAME if sense.slot == NAME else _VALUE
    if sense.kind == A_FLAG:
        return _FLAG
    return _OWN_SLOT if mention.named else _SLOT


@kernel
def _note_turn(prompt: Prompt, work: Work, weight: float) -> None:
    tokens, in_reply = work.tokens, _mix(_WORD_IN_REPLY, np.uint64(prompt.kind))
    for at in range(_PADDING, work.token_count + 1):
        pair = _mix(_mix(_PAIR, tokens[at - 1]), tokens[at])
        _note(work, 0, pair, _NOTHING, weight)
        if at > _PADDING:
            _note(work, 0, _mix(_TRIPLE, pair), tokens[at - 2], weight)
        if at < work.token_count:
            _note(work, 0, _WORD, tokens[at], weight)
            _note(work, 0, in_reply, tokens[at], weight)


@kernel
def _note_mention(tables: Tables, prompt: Prompt, work: Work, mention: TermMention, rank: int, weight: float) -> None:
    if mention.sense == NO_SENSE:
        return
    sense = tables.senses[mention.sense]
    if sense.kind == A_SLOT and mention.named:
        return
    kind, item_type, value = int(sense.kind), int(sense.type), int(sense.value)
    if mention.pattern != NOT_FOUND and tables.patterns[mention.pattern].type != NO_TYPE:
        pattern = tables.patterns[mention.pattern]
        kind, item_type, value = AN_ITEM, int(pattern.type), value if kind == A_VALUE else int(pattern.value)
    elif kind == A_VALUE and mention.negated and work.written:
        kind, item_type = AN_ITEM, DENY
    number = _topic(work, kind, item_type, sense.slot, value, sense.key, rank)
    if number == NOT_FOUND:
        return
    topic = work.topics[number]
    topic.presence += weight * (topic.last_rank != rank)
    topic.mass += weight
    topic.last_rank = rank
    if kind != AN_ITEM:
        _note_surroundings(prompt, tables.slots[sense.slot], work, number, mention.place, weight)
        if sense.key:
            _note(work, number, _THIS_TERM, sense.term_key, weight)


@kernel
def _note_surroundings(prompt: Prompt, facts: SlotFacts, work: Work, topic: int, place: int, weight: float) -> None:
    tokens = work.tokens
    before, after = _BEFORE, _AFTER
    for distance in range(1, _PADDING + 1):
        before, after = _mix(before, tokens[place - distance]), _mix(after, tokens[place + distance])
        _note(work, topic, before, _NOTHING, weight)
        _note(work, topic, after, _NOTHING, weight)
    around = _mix(_mix(_AROUND, tokens[place - 1]), tokens[place + 1])
    use = _mix(_USE, np.uint64(facts.constraint + 2 * facts.requestable + 4 * (tokens[place] == _NAME)))
    _note(work, topic, around, _NOTHING, weight)
    _note(work, topic, use, tokens[place - 1], weight)
    _note(work, topic, _mix(use, around), np.uint64(prompt.kind), weight)
    _note(work, topic, use, np.uint64(prompt.kind), weight)
    _note(work, topic, _mix(_OPENING, tokens[_PADDING]), tokens[_PADDING + 1], weight)
    reach = _NEAR
    for at in range(place - 1, max(place - _REACH_BACK, _PADDING) - 1, -1):
        _note(work, topic, reach, tokens[at], weight)
        if _is_mention(tokens[at]):
            reach = _FAR
    for at in range(place + 1, min(place + _REACH_ON + 1, work.token_count)):
        _note(work, topic, _LATER, tokens[at], weight)
        if _is_mention(tokens[at]):
            break


@kernel
def _is_mention(token: np.uint64) -> bool:
    return token == _VALUE or token == _SLOT or token == _FLAG or token == _NAME


@kernel
def _note_topic(prompt: Prompt, work: Work, number: int, top_score: float) -> None:
    """What the whole list, and the system's act, say of a topic."""
    topic = work.topics[number]
    if topic.kind == AN_ITEM:
        return
    # Finer towards both ends of the scale
    presence = min(max(topic.presence, 0.01), 0.99)
    step = np.uint64(int(8 + log2(presence / (1 - presence))) + 16 * (topic.first_rank == 0))
    rough = _roughly(topic.presence)
    stated = has(prompt.stated, topic.slot)
    echoed = stated and prompt.value[topic.slot] == topic.value
    questioned = has(prompt.questioned, topic.slot)
    standing = np.uint64(questioned + 2 * stated + 4 * echoed + 8 * prompt.kind)
    _note(work, number, _BIAS, _NOTHING, topic.mass)
    _note(work, number, _PRESENCE, step, topic.mass)
    _note(work, number, _STANDING, standing, topic.mass)
    _note(work, number, _mix(_SURENESS, rough), np.uint64(int(4 * top_score)), topic.mass)
    rivals = others = 0.0
    for other in range(1, 0 if work.written else work.topic_count):
        is_rival = work.topics[other].slot == topic.slot and work.topics[other].kind == topic.kind
        rivals += work.topics[other].presence * (is_rival and other != number)
        others += work.topics[other].presence * (not is_rival)
    company = _roughly(rivals) + np.uint64(8) * _roughly(others)
    _note(work, number, _mix(_COMPANY, rough), company + np.uint64(64 * questioned), topic.mass)
    if topic.key:
        _note(work, number, _THIS, topic.key, topic.mass)
        _note(work, number, _mix(_THIS_PRESENCE, topic.key), rough, topic.mass)


@kernel
def _roughly(presence: float) -> np.uint64:
    return np.uint64(int(presence > 0) + int(presence > 0.15) + int(presence > 0.45) + int(presence > 0.8))


@kernel
def _topic(work: Work, kind: int, item_type: int, slot: int, value: int, key: np.uint64, rank: int) -> int:
    """The number of this topic, which is added if it is new and there is room."""
    for number in range(work.topic_count):
        topic = work.topics[number]
        if topic.slot == slot and topic.value == value and topic.kind == kind and topic.type == item_type:
            return number
    if work.topic_count == MAX_TOPICS:
        return NOT_FOUND
    topic = work.topics[work.topic_count]
    topic.kind, topic.type, topic.slot, topic.value, topic.key = kind, item_type, slot, value, key
    topic.salt = _mix(work.salt, np.uint64(kind))
    topic.presence, topic.mass, topic.first_rank, topic.last_rank = 0.0, 0.0, rank, NOT_FOUND
    work.topic_count += 1
    return work.topic_count - 1


@kernel
def _note(work: Work, topic: int, feature: np.uint64, detail: np.uint64, weight: float) -> None:
    noted = work.features[work.feature_count]
    hashed = (feature ^ detail ^ work.topics[np.uint64(topic)].salt) * _ODD
    noted.topic, noted.hashed, noted.weight = topic, int(hashed >> _SPARE_BITS), weight
    work.feature_count += _ONE


@kernel
def _mix(first: np.uint64, second: np.uint64) -> np.uint64:
    product = (first ^ second) * _ODD
    return product ^ (product >> _32)
