"""The English that ships with the package: wordings, synonyms and lists of words. None of it belongs to a domain."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from dialogue_gym.reading.yaml_files import read_yaml
from dialogue_gym.words.numbers import ordinal
from dialogue_gym.words.text import Phrase, is_placeholder, split_wording, split_words

BUILT_IN_FOLDER = Path(__file__).parent / "builtin"
_INNERMOST_CHOICE = re.compile(r"\(([^()]*)\)")


@dataclass(frozen=True)
class English:
    """What builtin/english.yaml and builtin/wordings.yaml hold, cut into words. The files say what each part is."""

    wordings: dict[str, list[Phrase]]
    choices: dict[str, list[Phrase]]  # each (a|b) of a wording has become a placeholder, such as $choice7
    fillers: frozenset[str]
    negatives: frozenset[str]
    plain: frozenset[str]  # everyday words, which name a value only where something else says so
    small_numbers: frozenset[str]  # likewise
    familiar: frozenset[str]  # these, and the other words that are no value of any slot
    slot_synonyms: list[list[Phrase]]
    questions: dict[Phrase, list[Phrase]]
    other_words: dict[Phrase, list[Phrase]]  # for a value
    families: list[list[Phrase]]
    negations: frozenset[str]
    qualifiers: frozenset[str]
    roles: dict[str, list[Phrase]]
    comparatives: dict[str, list[Phrase]]


@cache
def english() -> English:
    """Read once, when first needed."""
    lists = read_yaml(BUILT_IN_FOLDER / "english.yaml")
    choices: dict[str, list[Phrase]] = {}

    def name_choice(found: re.Match[str]) -> str:
        name = f"$choice{len(choices)}"
        choices[name] = [split_wording(option) for option in found[1].split("|")]
        return f" {name} "

    def parse(line: str) -> Phrase:
        while "(" in line:
            line = _INNERMOST_CHOICE.sub(name_choice, line)
        return split_wording(line)

    written = read_yaml(BUILT_IN_FOLDER / "wordings.yaml")
    wordings = {kind: list(map(parse, text.splitlines())) for kind, text in written.items()}
    phrases = [phrase for table in (wordings, choices) for listed in table.values() for phrase in listed]
    plain = frozenset(lists["plain"].split())
    used = {word for phrase in phrases for word in phrase if not is_placeholder(word)}
    return English(
        wordings,
        choices,
        frozenset(lists["fillers"].split()),
        frozenset(lists["negatives"].split()),
        plain,
        frozenset(form for number in range(100) for form in (str(number), ordinal(number))),
        plain | used | frozenset(lists["familiar"].split() + lists["negatives"].split()),
        _groups(lists["slot_synonyms"]),
        {split_words(slot): _groups(asked)[0] for slot, asked in lists["questions"].items()},
        {phrase: group for group in _groups(lists["value_synonyms"]) for phrase in group},
        _groups(lists["families"]),
        frozenset(lists["negations"].split()),
        frozenset(lists["qualifiers"].split()),
        {role: _groups(names)[0] for role, names in lists["roles"].items()},
        {kind: _groups(phrases)[0] for kind, phrases in lists["comparatives"].items()},
    )


def _groups(lines: str) -> list[list[Phrase]]:
    return [[split_words(text) for text in line.split(",")] for line in lines.splitlines()]
