"""The parameters of a word-level model, as its file holds them."""

import os
from functools import cache
from typing import Annotated, Self

from pydantic import Field, model_validator

from dialogue_gym.domains.language.wordings import check_wording
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Fitted, Probability, Strict, load_fitted
from dialogue_gym.words.coded import FEATURE_BITS, HEARD_HYPOTHESES, MAX_FEATURES, OUTPUTS
from dialogue_gym.words.english import BUILT_IN_FOLDER
from dialogue_gym.words.whole_turns import check_turn_wordings

NAME = "words"  # of the kind of fitted file, and of the shipped model
SHIPPED = BUILT_IN_FOLDER / "dstc2.json"
THE_WORD = "*"  # in the fragments of rare words, the word that was said

Text = Annotated[str, Field(max_length=500)]
Count = Annotated[float, Field(gt=0, le=1e12)]
Scores = Annotated[list[Annotated[float, Field(gt=0, le=1)]], Field(min_length=1, max_length=HEARD_HYPOTHESES)]


class Confusions(Strict):
    """How a recogniser mishears."""

    # For a word or a pair of words, how often each fragment was heard in its place. "" is nothing at all.
    fragments: dict[Text, Annotated[dict[Text, Count], Field(min_length=1)]]
    rare_error: Probability  # that a rare word is misheard
    rare_fragments: Annotated[dict[Text, Count], Field(min_length=1)]  # what is heard then
    word_error_rate: Probability
    scale: Annotated[float, Field(ge=0.1, le=10)] = 1.0  # of all chances, as neighbouring errors partly cancel out
    clean: Annotated[float, Field(ge=0, le=0.9)]  # the share of turns that escape all errors
    mend: Probability = 0.15  # that a lower hypothesis puts right an error of the top one
    # Typical scores of a list whose top hypothesis is right, and wrong.
    right_scores: Annotated[list[Scores], Field(min_length=1, max_length=1000)]
    wrong_scores: Annotated[list[Scores], Field(min_length=1, max_length=1000)]

    @model_validator(mode="after")
    def _check_pieces(self) -> Self:
        for source in self.fragments:
            if len(source.split()) > 2 or source != " ".join(source.split()):
                raise ValueError(f"fragments.{source}: give one word, or two with a space between them")
        return self


class Term(Strict):
    """Words that a corpus's users had for a value, or for the slot itself where there is no value."""

    words: Text
    slot: str
    value: str | None = None


class Output(Strict):
    """The weights of one output of the decoder, for the features that have one."""

    features: list[Annotated[int, Field(ge=0, lt=2**FEATURE_BITS)]]
    weights: list[Annotated[float, Field(ge=-1000, le=1000)]]

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if len(self.features) != len(self.weights):
            raise ValueError("give as many weights as features")
        return self


class DecoderModel(Strict):
    """The decoder. With `names_terms`, some features belong to one slot or value, and apply wherever it is so named."""

    known_words: list[Text] = Field(default=[])
    terms: list[Term] = Field(default=[])
    names_terms: bool = False
    outputs: list[Output] = Field(default=[], max_length=OUTPUTS)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len({feature for output in self.outputs for feature in output.features}) > MAX_FEATURES:
            raise ValueError(f"a decoder may have at most {MAX_FEATURES:,} features")
        return self


class WordsModel(Strict):
    """The parameters of a file of kind `words`. `wordings` has a corpus's own, with their counts."""

    wordings: dict[str, dict[Text, Count]] = Field(default={})
    turn_wordings: dict[Text, dict[Text, Count]] = Field(default={})  # see whole_turns.py
    confusions: Confusions
    decoder: DecoderModel

    @model_validator(mode="after")
    def _check_wordings(self) -> Self:
        for key, texts in self.wordings.items():
            check_wording(key, texts)
        for key, texts in self.turn_wordings.items():
            check_turn_wordings(key, texts)
        return self


WordsSource = str | os.PathLike[str] | Fitted | WordsModel | None


def load_words_model(source: WordsSource = None) -> WordsModel:
    """A fitted file or what `fit` returned. None and "words" give the shipped model."""
    given = source.parameters if isinstance(source, Fitted) else source
    if isinstance(given, WordsModel):
        return given
    if given is None or (isinstance(given, str) and given.lower() == NAME):
        return _shipped()
    if not isinstance(given, str | os.PathLike):
        raise InputError(f"a decoder is a file from `fit words`, or what that fit returned, not {type(given).__name__}")
    return load_fitted(given, "words", WordsModel).parameters


@cache
def _shipped() -> WordsModel:
    return load_fitted(SHIPPED, "words", WordsModel).parameters
