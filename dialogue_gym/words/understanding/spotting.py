"""Finding the terms in one hypothesis, and deciding which slot each belongs to."""

from typing import Any

from dialogue_gym.compiled.bits import bit, has
from dialogue_gym.compiled.jit import kernel, stage
from dialogue_gym.compiled.records import Array
from dialogue_gym.words.coded import A_FLAG, A_SLOT, A_VALUE, AN_ITEM, NOT_FOUND, CodedUtterance, longest_phrase
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.understanding.tables import (
    MAX_MENTIONS,
    NO_SENSE,
    CodedSense,
    Pattern,
    Tables,
    TermMention,
    Work,
)

# How much each sign counts towards a slot. A cue word that is n words away counts 1/n.
_WORDING, _EACH_WORD_OF_IT = 1.5, 0.5
_SLOT_WORD_BEFORE, _SLOT_WORD_AFTER = 2.0, 1.9
_CUE_AFTER = 0.8
_FILLER_CUE = 0.3
_QUESTIONED = 0.7
_ECHOED = 0.45  # the system has just said this value for this slot
_SECOND_TRY = 0.3  # nothing but a value is said, just after the system has named another
_ALREADY_FILLED = -0.75
_REPLACING = 0.6  # "not today, tomorrow"
_STRONG = 0.25
_VOUCHED = 0.3  # what a weak sense needs
_PLAIN = 1.0  # a mention with this much is settled before the others
_MOST_FILLERS = 3


@stage
def find_terms(
    arrays: tuple[Any, ...], scratch: Array[Work], prompts: Array[Prompt], utterances: Array[CodedUtterance]
) -> None:
    """`spot` for Python, on one utterance."""
    spot(Tables(*arrays), prompts[0], utterances[0], scratch[0])


@kernel
def spot(tables: Tables, prompt: Prompt, utterance: CodedUtterance, work: Work) -> None:
    """Fill `work.mentions`. The clear ones are settled first, as a slot that has a value is unlikely to get another."""
    work.negative = False
    for at in range(utterance.length):
        word = tables.words[utterance.words[at]]
        work.readings[at], work.negative = word.reading, work.negative or word.negative
    at = work.mention_count = 0
    while at < utterance.length and work.mention_count < MAX_MENTIONS:
        first_sense, end = longest_phrase(tables.terms, work.readings, at, utterance.length)
        if first_sense != NOT_FOUND:
            mention = work.mentions[work.mention_count]
            mention.start, mention.end, mention.first_sense, mention.sense = at, end, first_sense, NO_SENSE
            mention.settled, mention.named, mention.pattern = False, False, NOT_FOUND
            mention.pronoun = tables.words[utterance.words[end - 1]].pronoun and utterance.length > 1
            work.mention_count += 1
        at = end
    work.filled = work.vacated = 0
    for final in range(2):
        for number in range(work.mention_count):
            first = tables.senses[work.mentions[number].first_sense]
            can_be_a_value = first.kind == A_VALUE or not first.last
            if not work.mentions[number].settled and (final or can_be_a_value):
                _settle(tables, prompt, utterance.length, work, number, final)


@kernel
def _settle(tables: Tables, prompt: Prompt, length: int, work: Work, number: int, final: int) -> None:
    """Give a mention its best sense, unless that can wait and is not plain."""
    mention = work.mentions[number]
    best, best_score, best_pattern, best_neighbour = NO_SENSE, -10.0, NOT_FOUND, NOT_FOUND
    at, more = mention.first_sense, True
    while more:
        sense = tables.senses[at]
        if sense.kind == AN_ITEM:
            best, best_pattern, best_neighbour = at, NOT_FOUND, NOT_FOUND
            break
        pattern = _matching_pattern(tables, work, length, mention, sense)
        neighbour = _slot_word_beside(tables, work, number, sense.slot) if sense.kind == A_VALUE else NOT_FOUND
        signs = _QUESTIONED * has(prompt.questioned, sense.slot)
        if sense.weak or not (sense.last and at == mention.first_sense):  # else there is nothing to decide
            signs += _cue(tables, work, length, mention, sense.slot)
        if mention.end - mention.start == length and has(prompt.stated, sense.slot):
            signs += _SECOND_TRY
        if pattern != NOT_FOUND:
            signs += _WORDING + _EACH_WORD_OF_IT * (tables.patterns[pattern].end - tables.patterns[pattern].start)
        if neighbour != NOT_FOUND:
            signs += _SLOT_WORD_BEFORE if neighbour < number else _SLOT_WORD_AFTER
        score = signs + tables.slots[sense.slot].prior + (0.0 if sense.weak else _STRONG)
        if sense.kind == A_VALUE:
            echoed = has(prompt.stated, sense.slot) and prompt.value[sense.slot] == sense.value
            score += _ECHOED if echoed else _ALREADY_FILLED * has(work.filled, sense.slot)
            score += _REPLACING * has(work.vacated, sense.slot)
        if score > best_score and (not sense.weak or signs >= (_QUESTIONED if mention.pronoun else _VOUCHED)):
            best, best_score, best_pattern, best_neighbour = at, score, pattern, neighbour
        at, more = at + 1, not sense.last
    if best == NO_SENSE:
        mention.settled = True
        return
    sense = tables.senses[best]
    # A word for a slot waits, since a value beside it may yet claim it.
    if not final and (sense.kind != A_VALUE or (best_score < _PLAIN and at > mention.first_sense + 1)):
        return
    mention.sense, mention.settled, mention.pattern = best, True, best_pattern
    if best_pattern != NOT_FOUND:
        _take_in_wording(work, mention, tables.patterns[best_pattern])
    if best_neighbour != NOT_FOUND:
        mention.named = True
        if not work.mentions[best_neighbour].settled:
            _claim(tables, work.mentions[best_neighbour], sense.slot)
    if sense.kind == A_VALUE:
        mention.negated = mention.start > 0 and tables.words[work.readings[mention.start - 1]].negates
        if mention.negated:
            work.vacated |= bit(sense.slot)
        else:
            work.filled |= bit(sense.slot)


@kernel
def _matching_pattern(tables: Tables, work: Work, length: int, mention: TermMention, sense: CodedSense) -> int:
    """The longest of the domain's wordings for this slot that stands around the mention."""
    facts, around = tables.slots[sense.slot], A_SLOT if sense.kind == A_FLAG else sense.kind
    previous = work.readings[mention.start - 1] if mention.start else NOT_FOUND  # rules out most of them at once
    for number in range(facts.first_pattern, facts.end_pattern):
        pattern = tables.patterns[number]
        if pattern.middle > pattern.start and tables.pattern_words[pattern.middle - 1] != previous:
            continue
        start, end = mention.start - (pattern.middle - pattern.start), mention.end + (pattern.end - pattern.middle)
        if pattern.around != around or start < 0 or end > length:
            continue
        at = pattern.start
        while at < pattern.end:
            place = (mention.start if at < pattern.middle else mention.end) + at - pattern.middle
            if work.readings[place] != tables.pattern_words[at]:
                break
            at += 1
        if at == pattern.end:
            return number
    return NOT_FOUND


@kernel
def _take_in_wording(work: Work, mention: TermMention, pattern: Pattern) -> None:
    """The mention grows to cover the wording, and terms within that mean nothing of their own."""
    mention.start -= pattern.middle - pattern.start
    mention.end += pattern.end - pattern.middle
    for number in range(work.mention_count):
        other = work.mentions[number]
        if not other.settled and other.start >= mention.start and other.end <= mention.end:
            other.settled = True


@kernel
def _slot_word_beside(tables: Tables, work: Work, number: int, slot: int) -> int:
    """The mention just before, or else just after, if it is a word for this slot that no value has claimed."""
    for other in range(number - 1, number + 2, 2):
        if other < 0 or other >= work.mention_count or work.mentions[other].settled:
            continue
        start, end = work.mentions[min(number, other)].end, work.mentions[max(number, other)].start
        adjacent = end - start <= _MOST_FILLERS
        for at in range(start, end if adjacent else start):
            adjacent = adjacent and tables.words[work.readings[at]].filler
        if adjacent and _sense_as_slot(tables, work.mentions[other], slot) != NO_SENSE:
            return other
    return NOT_FOUND


@kernel
def _sense_as_slot(tables: Tables, mention: TermMention, slot: int) -> int:
    at = mention.first_sense
    while tables.senses[at].kind != A_SLOT or tables.senses[at].slot != slot:
        if tables.senses[at].last:
            return NO_SENSE
        at += 1
    return at


@kernel
def _claim(tables: Tables, mention: TermMention, slot: int) -> None:
    mention.sense, mention.settled, mention.named = _sense_as_slot(tables, mention, slot), True, True


@kernel
def _cue(tables: Tables, work: Work, length: int, mention: TermMention, slot: int) -> float:
    """The pull of the nearest word that goes with this slot's values, as "from" goes with an origin."""
    pull = 0.0
    if mention.end < length:
        word = tables.words[work.readings[mention.end]]
        pull = _CUE_AFTER * (has(word.after, slot) and not word.filler)
    for distance in range(1, mention.start + 1):
        word = tables.words[work.readings[mention.start - distance]]
        if has(word.before, slot):
            if not word.filler:
                return max(pull, 1 / distance)
            pull = max(pull, _FILLER_CUE * (distance == 1))
    return pull
