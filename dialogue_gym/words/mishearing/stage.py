"""The stage that mishears words, after Schatzmann, Thomson and Young (2007).

An utterance is cut into pieces of one or two words. Each piece is heard right, or as a fragment drawn from its
confusions. That gives the top hypothesis, and each lower one differs from it in one piece.
"""

from typing import Annotated, Any, NamedTuple

from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Floats, Grid, Int32, Ints, Record
from dialogue_gym.compiled.rng import Rng, below, uniform
from dialogue_gym.words.choices import Choice, Option, draw_option
from dialogue_gym.words.coded import (
    HEARD_HYPOTHESES,
    MAX_WORDS,
    UNKNOWN_WORD,
    CodedUtterance,
    TrieNode,
    append_word,
    longest_phrase,
)

OWN_RATE = -1.0  # in place of a word error rate: as often as the corpus's recogniser misheard these words
# In a fragment, a number from 0 up is a word.
ITSELF, AS_A_RARE_WORD = -1, -2
SILENCE = UNKNOWN_WORD  # the piece that an empty utterance has


class Piece(Record):  # its chance of being misheard, and the edits to expect from that
    error: float
    edits: float
    choice: Int32


class _Heard(Record):
    piece: Int32
    start: Int32
    end: Int32
    fragment_start: Int32
    fragment_end: Int32
    wrong: bool


class MishearingSettings(Record):
    scale: float
    clean: float
    mend: float
    rare: Int32  # the choice of fragments for a rare word
    # Scratch space: the pieces of the top hypothesis, and one as a lower hypothesis has it
    count: int
    heard: Annotated[Array[_Heard], MAX_WORDS]
    changed: Annotated[Array[_Heard], 1]


class Confusables(NamedTuple):
    """The confusions of one lexicon. The stage takes it as a plain tuple."""

    choices: Array[Choice]
    options: Array[Option]
    pool: Ints
    trie: Array[TrieNode]  # from words to pieces
    pieces: Array[Piece]
    right_scores: Floats
    wrong_scores: Floats
    settings: Array[MishearingSettings]  # one record


@stage
def mishear(
    arrays: tuple[Any, ...],
    rngs: Array[Rng],
    phase: Ints,
    rates: Floats,
    said: Array[CodedUtterance],
    word_lists: Grid[CodedUtterance],
) -> None:
    """Fill each row's list of words, at that row's word error rate, except in the rows that are skipped."""
    tables = Confusables(*arrays)
    work = tables.settings[0]
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        hypotheses, count = word_lists[row], 1
        _cut(tables, said[row], work)
        wrong = _draw_top(tables, rngs[row], rates[row], said[row].length, work)
        _write(tables, said[row], work, -1, hypotheses[0])
        hypotheses[0].score = 1.0
        if rates[row] != 0:
            count = _draw_lower(tables, rngs[row], said[row], work, wrong, hypotheses)
        for rank in range(count, len(hypotheses)):
            hypotheses[rank].length, hypotheses[rank].score = 0, 0.0


@kernel
def _cut(tables: Confusables, said: CodedUtterance, work: MishearingSettings) -> None:
    at = work.count = 0
    while at < said.length or not work.count:
        piece, end = longest_phrase(tables.trie, said.words, at, said.length) if said.length else (SILENCE, 0)
        heard = work.heard[work.count]
        heard.piece, heard.start, heard.end, heard.wrong = piece, at, end, False
        at, work.count = end, work.count + 1


@kernel
def _draw_top(tables: Confusables, rng: Rng, rate: float, length: int, work: MishearingSettings) -> int:
    """Decide which pieces are misheard, and as what. Return how many are."""
    scale, expected = work.scale, 1e-9
    if rate != OWN_RATE:
        for number in range(work.count):
            expected += tables.pieces[work.heard[number].piece].edits
        scale = rate * max(length, 1) / expected
    # Errors come together. The more there are to be, the fewer turns can escape them all.
    clean = work.clean * min(1.0, max(0.0, 2.0 - scale / work.scale))
    if uniform(rng) < clean:
        return 0
    wrong = 0
    for number in range(work.count):
        heard = work.heard[number]
        if uniform(rng) * (1 - clean) < scale * tables.pieces[heard.piece].error:
            _confuse(tables, rng, work, heard)
            wrong += 1
    return wrong


@kernel
def _draw_lower(
    tables: Confusables,
    rng: Rng,
    said: CodedUtterance,
    work: MishearingSettings,
    wrong: int,
    hypotheses: Array[CodedUtterance],
) -> int:
    """Add the lower hypotheses and score them all. Return how many there are, as equal ones are joined."""
    profiles = tables.wrong_scores if wrong else tables.right_scores
    scores, changed, count = profiles[below(rng, len(profiles))], work.changed[0], 1
    hypotheses[0].score = scores[0]
    for rank in range(1, min(len(hypotheses), HEARD_HYPOTHESES)):
        if scores[rank] <= 0:
            break
        mends = wrong > 0 and uniform(rng) < work.mend
        number = _wrong_piece(work, below(rng, wrong)) if mends else below(rng, work.count)
        work.changed[0] = work.heard[number]
        if mends:
            changed.wrong = False
        else:
            _confuse(tables, rng, work, changed)
        _write(tables, said, work, number, hypotheses[count])
        hypotheses[count].score, same = scores[rank], 0
        while same < count and not _same_words(hypotheses[same], hypotheses[count]):
            same += 1
        if same == count:
            count += 1
        else:  # the list stays in order
            room = hypotheses[same - 1].score if same else 1.0 - 1e-6
            hypotheses[same].score = min(hypotheses[same].score + scores[rank], room)
    return count


@kernel
def _wrong_piece(work: MishearingSettings, skipped: int) -> int:
    number = 0
    while skipped or not work.heard[number].wrong:
        skipped -= work.heard[number].wrong
        number += 1
    return number


@kernel
def _confuse(tables: Confusables, rng: Rng, work: MishearingSettings, heard: _Heard) -> None:
    option = draw_option(tables.choices[tables.pieces[heard.piece].choice], tables.options, rng)
    if option.end > option.start and tables.pool[option.start] == AS_A_RARE_WORD:
        option = draw_option(tables.choices[work.rare], tables.options, rng)
    heard.wrong, heard.fragment_start, heard.fragment_end = True, option.start, option.end


@kernel
def _write(
    tables: Confusables, said: CodedUtterance, work: MishearingSettings, changed: int, hypothesis: CodedUtterance
) -> None:
    """The top hypothesis, with `work.changed` in place of the piece of that number."""
    hypothesis.length = 0
    for number in range(work.count):
        heard = work.changed[0] if number == changed else work.heard[number]
        if not heard.wrong:
            _append_piece(said, heard, hypothesis)
            continue
        for at in range(heard.fragment_start, heard.fragment_end):
            if tables.pool[at] == ITSELF:
                _append_piece(said, heard, hypothesis)
            else:
                append_word(hypothesis, tables.pool[at])


@kernel
def _append_piece(said: CodedUtterance, heard: _Heard, hypothesis: CodedUtterance) -> None:
    if heard.end > heard.start:  # a piece has at most two words
        append_word(hypothesis, said.words[heard.start])
    if heard.end > heard.start + 1:
        append_word(hypothesis, said.words[heard.start + 1])


@kernel
def _same_words(first: CodedUtterance, second: CodedUtterance) -> bool:
    if first.length != second.length:
        return False
    at = 0
    while at < first.length and first.words[at] == second.words[at]:
        at += 1
    return at == first.length
