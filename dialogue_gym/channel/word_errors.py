"""The caller's own speech recogniser as an error model."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import signature
from reprlib import repr as abridged
from typing import Any, Self

from dialogue_gym.acts.scores import checked_total
from dialogue_gym.acts.transcript import WordNBest
from dialogue_gym.errors import InputError

MAX_TEXT_BYTES = 1000


class WordErrors:
    """An `error_model=` that puts your function between the user's sentence and the decoder.

    `recognise(sentence)` returns `[(words, score), ...]`, whose scores add up to at most 1. The best five are read as
    `DialogueManager` reads text. If it has a parameter `seed`, it gets a number for the turn's noise, which is the
    same in any batch. With `batched=True` it gets a list of sentences, and of `seeds`, and returns a list for each.
    `decoder` is a file from `fit words`. `error_rate` must be None, or 0 to pass each sentence on as it is.
    """

    def __init__(self, recognise: Callable[..., Any], *, batched: bool = False, decoder: Any = None) -> None:
        if not callable(recognise) or isinstance(recognise, type):
            raise InputError(f"WordErrors takes a function of a sentence, not {abridged(recognise)}")
        self.recognise, self.batched, self.decoder = recognise, batched, decoder
        inner = recognise.func if isinstance(recognise, partial) else recognise
        self.__name__ = f"WordErrors({getattr(inner, '__name__', type(inner).__name__)})"
        self._seed_name = self._checked_seed_name("seeds" if batched else "seed")

    def __call__(self, sentences: Sequence[str], seeds: Sequence[int]) -> list[WordNBest]:
        """What is heard for each sentence: best first, and without the texts that score zero."""
        if self.batched:
            lists = self._ask(list(sentences), list(seeds))
            if not isinstance(lists, list | tuple) or len(lists) != len(sentences):
                raise InputError(
                    f"{self} is batched, so it must return a list for each of {len(sentences)} sentences, "
                    f"not {abridged(lists)}"
                )
        else:
            lists = list(map(self._ask, sentences, seeds))
        return list(map(self._checked, lists))

    def __repr__(self) -> str:
        return self.__name__

    def __deepcopy__(self, memo: Any) -> Self:
        """Gymnasium copies an environment's options, and a recogniser's models must not be copied with them."""
        return self

    def _checked_seed_name(self, name: str) -> str | None:
        try:
            takes = signature(self.recognise)
        except ValueError:  # some compiled functions do not say
            return None
        seeded = {name: 0} if name in takes.parameters else {}
        try:
            takes.bind("", **seeded)
        except TypeError as error:
            first = "sentences" if self.batched else "sentence"
            raise InputError(f"{self} must take ({first}) or ({first}, {name}): {error}") from None
        return name if seeded else None

    def _ask(self, said: Any, seed: Any) -> Any:
        return self.recognise(said, **({self._seed_name: seed} if self._seed_name else {}))

    def _checked(self, heard: Any) -> WordNBest:
        if not isinstance(heard, list | tuple) or not all(map(_is_scored_text, heard)):
            raise InputError(
                f'{self} must return (words, score) pairs such as [("thai food", 0.8)], not {abridged(heard)}'
            )
        total = max(1.0, checked_total([score for _, score in heard], str(self)))
        if too_long := [text for text, _ in heard if len(text.encode(errors="replace")) > MAX_TEXT_BYTES]:
            raise InputError(f"{self} returned a text of over {MAX_TEXT_BYTES:,} bytes: {abridged(too_long[0])}")
        return sorted(((text, float(score / total)) for text, score in heard if score > 0), key=lambda pair: -pair[1])


def _is_scored_text(pair: Any) -> bool:
    return isinstance(pair, list | tuple) and len(pair) == 2 and isinstance(pair[0], str)
