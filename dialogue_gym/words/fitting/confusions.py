"""Learning how a recogniser mishears, by aligning transcripts with its lists."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import prod

import numpy as np
from rapidfuzz.distance import Levenshtein

from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.compiled.records import Array, Grid
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.coded import HEARD_HYPOTHESES, CodedUtterance, words_of
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.measures import transcribed_words, word_errors
from dialogue_gym.words.mishearing.mishearer import Mishearer
from dialogue_gym.words.model import THE_WORD, Confusions, WordsModel
from dialogue_gym.words.samples import filled, generators, spoken_turns
from dialogue_gym.words.text import Phrase, split_words

_LEAST_PAIR_COUNT = 40  # two words that come together this often are one piece
_MOST_RARE_COUNT = 100  # words that are said less often show how unseen ones fare
_LONGEST_FRAGMENT = 3  # words beyond those of the piece itself
_CALIBRATIONS = 4
_SHARE_OF_PAIRED = 0.25  # what a hearing within a pair counts for the word alone
_PROFILES = 32
_LEAST_SCORE = 0.005  # a fainter hypothesis is not simulated


def fit_confusions(turns: Iterable[Turn]) -> Confusions | None:
    """None if no turn has both a transcript and a list of words. `scale` and `mend` are left to `calibrate`."""
    aligned = [
        (split_words(turn.words), [split_words(text) for text, _ in turn.word_nbest], turn.word_nbest)
        for turn in turns
        if turn.words is not None and turn.word_nbest
    ]
    if not aligned:
        return None
    together = Counter(pair for truth, _, _ in aligned for pair in pairwise(truth))
    pairs: set[Phrase] = {pair for pair, count in together.items() if count >= _LEAST_PAIR_COUNT}
    fragments: dict[str, Counter[str]] = defaultdict(Counter)
    for truth, hypotheses, _ in aligned:
        for source, heard in _pieces(truth, hypotheses[0], pairs):
            fragments[source][heard] += 1
        # A word that is mostly said within a pair is also said alone in other wordings.
        for (word, heard), whole in zip(_pieces(truth, hypotheses[0], set()), _in_pairs(truth, pairs), strict=False):
            fragments[word][heard] += _SHARE_OF_PAIRED * whole  # type: ignore[assignment]
    fragments = {source: +counts for source, counts in sorted(fragments.items())}
    errors = sum(Levenshtein.distance(truth, hypotheses[0]) for truth, hypotheses, _ in aligned)
    rare_error, rare_fragments = _rare_words(fragments, {word for _, heard, _ in aligned for word in heard[0]})
    scores = [([score for _, score in scored], truth == hypotheses[0]) for truth, hypotheses, scored in aligned]
    return Confusions(
        fragments={source: dict(counts.most_common()) for source, counts in fragments.items()},
        rare_error=rare_error,
        rare_fragments=rare_fragments,
        word_error_rate=round(min(errors / max(sum(len(truth) for truth, _, _ in aligned), 1), 1.0), 4),
        clean=_clean_share(fragments, pairs, [(truth, hypotheses[0]) for truth, hypotheses, _ in aligned]),
        right_scores=_profiles([listed for listed, right in scores if right]),
        wrong_scores=_profiles([listed for listed, right in scores if not right]),
    )


def calibrate(domain: Domain, model: WordsModel, transcripts: list[Transcript], rng: np.random.Generator) -> None:
    """Mishear the transcripts until as many words are wrong as in the corpus, and as many turn up lower in the list."""
    lexicon, confusions = Lexicon(domain, model, further=transcribed_words(transcripts)), model.confusions
    spoken = spoken_turns(lexicon, transcripts)
    both = filled(spoken.written) & filled(spoken.heard)
    said = spoken.written.word_lists[both, 0]
    errors, recovered = (
        confusions.word_error_rate * said["length"].sum(),
        _recovered(said, spoken.heard.word_lists[both]),
    )
    for _ in range(_CALIBRATIONS):
        heard = Mishearer(lexicon).hear(generators(rng, len(said)), said)
        scale = confusions.scale * errors / max(word_errors(said, heard[:, 0]), 1)
        mend = confusions.mend * recovered / max(_recovered(said, heard), 0.01)
        confusions.scale, confusions.mend = round(float(np.clip(scale, 0.5, 2)), 3), round(min(mend, 1.0), 3)


def _recovered(said: Array[CodedUtterance], word_lists: Grid[CodedUtterance]) -> float:
    """Of the words that the top hypothesis lacks, the share that a lower one has."""
    lost = found = 0
    for truth, hypotheses in zip(words_of(said), word_lists, strict=True):
        top, *lower = words_of(hypotheses[hypotheses["score"] > 0])
        missing = set(truth).difference(top)
        lost, found = lost + len(missing), found + len(missing) - len(missing.difference(*lower))
    return found / max(lost, 1)


def _spans(truth: Phrase, pairs: set[Phrase]) -> Iterator[tuple[int, int]]:
    """From the left, as the stage cuts an utterance."""
    start = 0
    while start < len(truth):
        end = start + (2 if truth[start : start + 2] in pairs else 1)
        yield start, end
        start = end


def _in_pairs(truth: Phrase, pairs: set[Phrase]) -> list[bool]:
    return [end - start == 2 for start, end in _spans(truth, pairs) for _ in range(start, end)]


def _pieces(truth: Phrase, heard: Phrase, pairs: set[Phrase]) -> Iterator[tuple[str, str]]:
    """Each piece of the transcript with what was heard in its place. An inserted word goes with the one before it."""
    if not truth:
        yield "", " ".join(heard[:_LONGEST_FRAGMENT])
        return
    by_word: list[list[str]] = [[] for _ in truth]
    for edit in Levenshtein.opcodes(truth, heard):
        for offset, word in enumerate(heard[edit.dest_start : edit.dest_end]):
            by_word[max(min(edit.src_start + offset, edit.src_end - 1), 0)].append(word)
    for start, end in _spans(truth, pairs):
        words = [word for fragment in by_word[start:end] for word in fragment]
        yield " ".join(truth[start:end]), " ".join(words[: end - start + _LONGEST_FRAGMENT - 1])


def _rare_words(fragments: dict[str, Counter[str]], recognisable: set[str]) -> tuple[float, dict[str, float]]:
    """How often rare words are misheard, and the fragments that stand in for more than one of them.

    Only words that the recogniser knows count, as one that is built for a new domain would know that domain's words.
    """
    hearings, heard_as, sources = 2.0, Counter({"": 1.0}), Counter({"": 2})
    for word, counts in fragments.items():
        if word in recognisable and counts.total() < _MOST_RARE_COUNT:
            hearings += counts.total()
            for heard, count in counts.items():
                if heard != word:
                    fragment = " ".join(THE_WORD if part == word else part for part in heard.split())
                    heard_as[fragment] += count
                    sources[fragment] += 1
    shared = {fragment: float(count) for fragment, count in heard_as.most_common() if sources[fragment] > 1}
    return round(heard_as.total() / hearings, 4), shared


def _clean_share(fragments: dict[str, Counter[str]], pairs: set[Phrase], heard: list[tuple[Phrase, Phrase]]) -> float:
    """The share of turns that must escape all errors, for as many to be heard right as in the corpus."""
    error = {source: 1 - counts[source] / counts.total() for source, counts in fragments.items()}
    said = Counter(truth for truth, _ in heard)
    chances = {truth: [error[" ".join(truth[a:b])] for a, b in _spans(truth, pairs)] or [error[""]] for truth in said}
    right = sum(truth == top for truth, top in heard)

    def gap(clean: float) -> float:
        lucky = (count * prod(max(1 - p / (1 - clean), 0) for p in chances[truth]) for truth, count in said.items())
        return abs(clean * len(heard) + (1 - clean) * sum(lucky) - right)

    return min((step / 20 for step in range(13)), key=gap)


def _profiles(lists: list[list[float]]) -> list[list[float]]:
    """The median scores of equal groups of lists, from the least sure to the surest."""
    if not lists:
        return [[1.0]]
    table = np.zeros((len(lists), HEARD_HYPOTHESES))
    for row, scores in zip(table, sorted(lists), strict=True):
        row[: len(scores)] = scores[:HEARD_HYPOTHESES]
    medians = [np.median(group, 0) for group in np.array_split(table, min(_PROFILES, len(table)))]
    shares = [median / median.sum() if median.any() else np.ones(1) for median in medians]
    return [[float(f"{score:.3g}") for score in share if score >= _LEAST_SCORE] for share in shares]
