"""How well a decoder understands a corpus, and how like the corpus's recogniser the simulated one is."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from dialogue_gym.acts.coded import MAX_HYPOTHESES, UserAct
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import Array
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.errors import InputError
from dialogue_gym.words.coded import CodedUtterance, words_of
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.mishearing.mishearer import Mishearer
from dialogue_gym.words.model import WordsModel
from dialogue_gym.words.samples import Samples, Spoken, filled, generators, spoken_turns
from dialogue_gym.words.text import split_words
from dialogue_gym.words.understanding.decoder import Decoder

_DIALOGUES_AT_ONCE = 500
NO_WORDS = "has no turn with `words` or `word_nbest`; if it is DSTC2, import it again"


def decoding_figures(corpus: Corpus, model: WordsModel) -> dict[str, Any]:
    """The figures of `corpus decode`. One is None where the corpus has nothing to take it from."""
    decoder = Decoder(Lexicon(corpus.one_domain, model, with_names=True))
    # Transcripts are misheard as they stand, so no word of them may be taken for a slip.
    whole = Lexicon(corpus.one_domain, model, with_names=True, further=transcribed_words(corpus))
    mishearer, rng, codec = Mishearer(whole), np.random.default_rng(0), Codec(corpus.one_domain, strict=False)
    translation = np.array([decoder.lexicon.number(word) for word in whole.words], np.int32)
    counts: dict[str, Counter[str]] = {key: Counter() for key in ("heard", "written", "simulated", "own", "words")}
    for part in _parts(corpus):
        spoken = spoken_turns(decoder.lexicon, part)
        _count_items(counts["heard"], decoder, spoken.heard)
        _count_items(counts["written"], decoder, spoken.written)
        for turn in spoken.turns:
            if turn.nbest and turn.user is not None:
                _compare(counts["own"], *(codec.encode(act, True) for act in (turn.nbest[0][0], turn.user)))
        said = spoken_turns(whole, part).written
        said = said.rows(filled(said))
        simulated = mishearer.hear(generators(rng, len(said.acts)), said.word_lists[:, 0].copy())
        _count_word_errors(counts["words"], spoken, said.word_lists[:, 0], simulated[:, 0])
        simulated["words"] = translation[simulated["words"]]
        _count_items(counts["simulated"], decoder, said._replace(word_lists=simulated))
    if not counts["heard"]["turns"] and not counts["written"]["turns"]:
        raise InputError(f"the corpus {corpus.name!r} {NO_WORDS}")
    words = counts["words"]
    return {
        "lists": counts["heard"]["turns"],
        "transcripts": counts["written"]["turns"],
        "f_score": _f_score(counts["heard"]),
        "transcript_f_score": _f_score(counts["written"]),
        "simulated_f_score": _f_score(counts["simulated"]),
        "corpus_f_score": _f_score(counts["own"]),
        "word_error_rate": words["real errors"] / words["real"] if words["real"] else None,
        "simulated_word_error_rate": words["simulated errors"] / words["simulated"] if words["simulated"] else None,
    }


def decoded(corpus: Corpus, model: WordsModel) -> Iterator[Transcript]:
    """The corpus's dialogues, with the decoder's lists of acts in place of their own.

    A turn is decoded from its list of words, or else from its transcript. One that has neither gets no list.
    """
    decoder, codec = Decoder(Lexicon(corpus.one_domain, model, with_names=True)), Codec(corpus.one_domain, strict=False)
    for part in _parts(corpus):
        spoken = spoken_turns(decoder.lexicon, part)
        samples, unheard = spoken.heard, ~filled(spoken.heard)
        samples.word_lists[unheard, 0] = spoken.written.word_lists[unheard, 0]
        nbest = decoder.decode(samples.prompts, samples.word_lists, MAX_HYPOTHESES)
        nbest["score"][~filled(samples)] = 0
        lists = map(codec.decode_nbest, nbest)
        for call in part:
            turns = [turn if turn.user is None else replace(turn, nbest=next(lists)) for turn in call.turns]
            yield replace(call, turns=turns)


def transcribed_words(transcripts: Iterable[Transcript]) -> set[str]:
    """Every word of the users' transcripts."""
    return {word for call in transcripts for turn in call.turns for word in split_words(turn.words or "")}


def word_errors(said: Array[CodedUtterance], heard: Array[CodedUtterance]) -> int:
    """The words substituted, deleted and inserted between two arrays of utterances."""
    return sum(map(Levenshtein.distance, words_of(said), words_of(heard)))


def _parts(transcripts: Iterable[Transcript]) -> Iterator[list[Transcript]]:
    remaining = iter(transcripts)
    while part := list(islice(remaining, _DIALOGUES_AT_ONCE)):
        yield part


def _count_items(counts: Counter[str], decoder: Decoder, samples: Samples) -> None:
    samples = samples.rows(filled(samples))
    top = decoder.decode(samples.prompts, samples.word_lists, 1)[:, 0]
    for found, truth in zip(_items(top), _items(samples.acts), strict=True):
        _compare(counts, found, truth)


def _items(acts: Array[UserAct]) -> Iterator[list[Any]]:
    return (items[:count].tolist() for items, count in zip(acts["items"], acts["count"].tolist(), strict=True))


def _compare(counts: Counter[str], found: Iterable[Any], truth: Iterable[Any]) -> None:
    found, truth = set(found), set(truth)
    counts.update(turns=1, right=len(found & truth), found=len(found), true=len(truth))


def _f_score(counts: Counter[str]) -> float | None:
    return 2 * counts["right"] / max(counts["found"] + counts["true"], 1) if counts["turns"] else None


def _count_word_errors(
    counts: Counter[str], spoken: Spoken, said: Array[CodedUtterance], simulated: Array[CodedUtterance]
) -> None:
    for turn in spoken.turns:
        if turn.words is not None and turn.word_nbest:
            truth = split_words(turn.words)
            errors = Levenshtein.distance(truth, split_words(turn.word_nbest[0][0]))
            counts.update({"real": len(truth), "real errors": errors})
    counts.update({"simulated": int(said["length"].sum()), "simulated errors": word_errors(said, simulated)})
