"""`fit words`: all three parts from one corpus."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus.memory import as_heard
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.words.fitting.confusions import calibrate, fit_confusions
from dialogue_gym.words.fitting.invented import invent, teaching_domains
from dialogue_gym.words.fitting.phrases import fit_terms
from dialogue_gym.words.fitting.training import Lesson, train
from dialogue_gym.words.fitting.wordings import Wordings, fit_wordings
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.measures import NO_WORDS, decoding_figures
from dialogue_gym.words.mishearing.mishearer import Mishearer
from dialogue_gym.words.model import DecoderModel, WordsModel, load_words_model
from dialogue_gym.words.samples import Samples, filled, generators, spoken_turns
from dialogue_gym.words.text import split_words
from dialogue_gym.words.understanding.decoder import Decoder

_INVENTED_TURNS = 30_000  # in each of the teaching domains
_INVENTED_IMPORTANCE = 0.3  # beside a corpus's own turns, in a fit for that corpus's domain
_SIMULATED_IMPORTANCE = 0.4  # of a simulated list of words, beside real ones
_LEAST_WORD_COUNT = 3
_LONGEST_WORD = 100


def fit_words(
    corpus: Corpus,
    held_out: Corpus | None = None,
    *,
    general: bool = False,
    seed: int = 0,
    progress: Callable[[str], object] = lambda note: None,
) -> Fitted[WordsModel]:
    """Learn wordings, confusions and a decoder.

    A `general` fit, as the shipped one is, keeps no sentence of the corpus and nothing about single slots or values.
    Where no turn has both a transcript and a list of words, the confusions are the shipped ones.
    """
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    corpus, held_out = as_heard(corpus), held_out and as_heard(held_out)
    transcripts = list(corpus)
    turns = [turn for transcript in transcripts for turn in transcript.turns if turn.user is not None]
    _check_has_words(corpus.name, transcripts)
    if held_out:
        _check_has_words(held_out.name, held_out)
    progress("Aligning transcripts with what was heard")
    texts = (text for turn in turns for text in (turn.words or "", *(text for text, _ in turn.word_nbest[:1])))
    words = Counter(word for text in texts for word in split_words(text) if len(word) <= _LONGEST_WORD)
    known = sorted(word for word, count in words.items() if count >= _LEAST_WORD_COUNT)
    own_confusions = fit_confusions(turns)
    model = WordsModel(
        confusions=own_confusions or load_words_model().confusions,
        decoder=DecoderModel(known_words=known, names_terms=not general),
    )
    if own_confusions:
        calibrate(corpus.one_domain, model, transcripts, rng)
    wordings = Wordings({}, {})
    if not general:
        progress("Gathering terms and wordings")
        decoder = Decoder(Lexicon(corpus.one_domain, model, with_names=True))
        spoken = spoken_turns(decoder.lexicon, transcripts)
        wordings, model.decoder.terms = fit_wordings(decoder.lexicon, transcripts), fit_terms(decoder, spoken)
    progress("Training the decoder")
    lessons = _corpus_lessons(corpus.one_domain, model, transcripts, rng)
    for domain in teaching_domains():
        lessons += _invented_lessons(domain, model, 1.0 if general else _INVENTED_IMPORTANCE, rng)
    model.decoder.outputs = train(lessons, rng)
    model.wordings, model.turn_wordings = wordings
    progress("Measuring")
    return Fitted(
        kind="words",
        corpus=CorpusNote(name=corpus.name, dialogues=len(transcripts), user_turns=len(turns)),
        settings={"general": general, "seed": seed},
        training=_figures(corpus, model),
        held_out=_figures(held_out, model) if held_out else {},
        parameters=model,
    )


def _check_has_words(name: str, transcripts: Iterable[Transcript]) -> None:
    turns = (turn for transcript in transcripts for turn in transcript.turns if turn.user is not None)
    if not any(turn.words is not None or turn.word_nbest for turn in turns):
        raise InputError(f"the corpus {name!r} {NO_WORDS}")


def _corpus_lessons(
    domain: Domain, model: WordsModel, transcripts: list[Transcript], rng: np.random.Generator
) -> list[Lesson]:
    """Transcripts, lists of words, and the transcripts misheard anew."""
    decoder = Decoder(Lexicon(domain, model, with_names=True))
    spoken = spoken_turns(decoder.lexicon, transcripts)
    written, heard = filled(spoken.written), filled(spoken.heard)
    lessons = [Lesson(decoder, spoken.written.rows(written), 1.0), Lesson(decoder, spoken.heard.rows(heard), 1.0)]
    for rows, importance in ((written & heard, _SIMULATED_IMPORTANCE), (written & ~heard, 1.0)):
        lessons.append(Lesson(decoder, _misheard(decoder.lexicon, spoken.written.rows(rows), rng), importance))
    return lessons


def _invented_lessons(domain: Domain, model: WordsModel, importance: float, rng: np.random.Generator) -> list[Lesson]:
    decoder = Decoder(Lexicon(domain, model))
    written = invent(decoder.lexicon, _INVENTED_TURNS, rng)
    heard = _misheard(decoder.lexicon, written, rng)
    return [Lesson(decoder, written, importance), Lesson(decoder, heard, importance * _SIMULATED_IMPORTANCE)]


def _misheard(lexicon: Lexicon, written: Samples, rng: np.random.Generator) -> Samples:
    said = written.word_lists[:, 0].copy()
    return written._replace(word_lists=Mishearer(lexicon).hear(generators(rng, len(said)), said))


def _figures(corpus: Corpus, model: WordsModel) -> dict[str, Any]:
    figures = decoding_figures(corpus, model).items()
    return {"corpus": corpus.name} | {key: round(x, 4) if isinstance(x, float) else x for key, x in figures}
