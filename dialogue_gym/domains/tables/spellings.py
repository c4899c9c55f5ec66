"""Spellings that are probably one value. A draft lists them under `merge`, where its reader can undo each."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable

from dialogue_gym.domains.tables.table import value_key
from dialogue_gym.domains.tables.vocabulary import CROSSES, TICKS

YES_OR_NO = frozenset({"yes", "no", "true", "false", "y", "n"})
_ANSWERS = dict.fromkeys(TICKS - {"x"} | {"t"}, "yes") | dict.fromkeys(CROSSES | {"f"}, "no")  # an x may be either
_BEFORE_A_WORD = re.compile(r"(?<=\w)[ .'_\u2010-\u2013-]+(?=[^\W\d_])")  # so 1.5, 1-5 and A- keep their marks


def alike_spellings(counts: Counter[str]) -> dict[str, tuple[str, ...]]:
    """By the spelling to keep, the others: `Y` for `Yes`, and `St. Ives` for `St Ives`.

    Those that differ only as `value_key` allows are left out, as every constraint merges them.
    """
    spelt: dict[str, str] = {}
    uses: Counter[str] = Counter()
    for value, count in counts.most_common():
        spelt.setdefault(key := value_key(value), value)
        uses[key] += count
    # Among other values, N may be north and 1 a number.
    sure = _ANSWERS.keys() if spelt.keys() <= _ANSWERS.keys() else YES_OR_NO if "yes" in spelt else ()
    answers = sorted((key for key in spelt if key in sure), key=lambda key: (key not in ("yes", "no"), -len(key)))
    groups = _grouped(answers, _ANSWERS.__getitem__)
    for group in _grouped((key for key, _ in uses.most_common() if key not in sure), _without_accents):
        # Two different accents, as in pâte and pâté, are no slip of the keyboard.
        accented = {_closed_up(key) for key in group} - {_without_accents(group[0])}
        groups += _grouped(group, _closed_up) if len(accented) > 1 else [group]
    return {spelt[first]: tuple(spelt[key] for key in others) for first, *others in groups if others}


def _grouped(keys: Iterable[str], by: Callable[[str], str]) -> list[list[str]]:
    groups: dict[str, list[str]] = {}
    for key in keys:
        groups.setdefault(by(key), []).append(key)
    return list(groups.values())


def _closed_up(key: str) -> str:
    return _BEFORE_A_WORD.sub("", key.replace("&", " and "))


def _without_accents(key: str) -> str:
    """Only for Latin letters: in other scripts a mark makes another letter."""
    key = _closed_up(key)
    bare = "".join(char for char in unicodedata.normalize("NFD", key) if not unicodedata.combining(char))
    return bare if bare.isascii() and len(bare) > 3 else key
