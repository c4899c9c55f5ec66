"""The Gymnasium spaces of text, and keeping text within them."""

import json
import string
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import read_from_shared_memory

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DomainSet

_ASCII = string.ascii_letters + string.digits + string.punctuation + " "
_CUT = "..."
_NOT_IN_A_LINE = ("Cc", "Cs", "Zl", "Zp")  # Unicode's categories for controls, surrogates and line breaks


class Text(spaces.Text):
    """Its `sample` takes `info["action_mask"]`, as the other action spaces do. That mask is empty for text."""

    def __init__(self, max_length: int, *, charset: Iterable[str], **others: Any) -> None:
        # Before 1.4, Gymnasium takes a set in its own order, which differs between processes.
        super().__init__(max_length, charset="".join(sorted(set(charset))), **others)

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return super().sample(None if isinstance(mask, np.ndarray) and not mask.size else mask, probability)


class _SharedTexts(Sequence[str]):
    """The texts that are in shared memory now. A copy is a tuple of them."""

    def __init__(self, read: Callable[[], Any]) -> None:
        self._read = read

    def __len__(self) -> int:
        return len(self._read())

    def __getitem__(self, index: Any) -> Any:
        return self._read()[index]

    def __iter__(self) -> Any:
        return iter(self._read())

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (self._read(),)


@read_from_shared_memory.register(Text)
def _view_shared_memory(space: Text, shared_memory: Any, n: int = 1) -> _SharedTexts:
    """`AsyncVectorEnv` reads once, and copies the result at each step. So that has to be a view, as an array is."""
    return _SharedTexts(partial(read_from_shared_memory.dispatch(spaces.Text), space, shared_memory, n))


def written_characters(domain: Domain | DomainSet) -> frozenset[str]:
    """All that it takes to name the domain's slots and values in an action, in any letter case."""
    used = "".join(_characters(domain))
    cases = (change(sign) for sign in used for change in (str.lower, str.upper, str.title, str.casefold))
    return frozenset(used + "".join(cases) + "\n")


def shown_characters(domain: Domain | DomainSet, words: Iterable[str] = ()) -> frozenset[str]:
    """Those of the domain and of these words that can stand in a line of text."""
    used = _characters(domain).union(*words)
    return frozenset(sign for sign in used if unicodedata.category(sign) not in _NOT_IN_A_LINE)


def one_line(text: str, allowed: frozenset[str], limit: int) -> str:
    """At most `limit` characters, all allowed. So no value or action can pass for another line of an observation.

    Any other is escaped as in JSON, so a quoted value can still be copied into an action.
    """
    if not allowed.issuperset(text := text[: limit + 1]):
        text = "".join(sign if sign in allowed else json.dumps(sign)[1:-1] for sign in text)
    return text if len(text) <= limit else text[: limit - len(_CUT)] + _CUT


def _characters(domain: Domain | DomainSet) -> set[str]:
    return set(_ASCII).union(*(name + "".join(slot.values) for name, slot in slots_by_name(domain).items()))
