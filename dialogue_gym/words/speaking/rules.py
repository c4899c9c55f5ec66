"""Turning written rules into numbers."""

import copy
import re
from collections.abc import Iterable, Sequence
from functools import cache
from string import Template
from typing import Self

from dialogue_gym.words.choices import Choices
from dialogue_gym.words.english import english
from dialogue_gym.words.grammar import speech
from dialogue_gym.words.speaking.tables import FIRST_RULE, FIXED_TOKENS, PARTS, ROLES, ROUGH, STYLES
from dialogue_gym.words.text import Phrase, is_placeholder, split_words

Line = Sequence[int]
_PLACEHOLDERS = {name: -1 - number for number, name in enumerate((*PARTS, *ROLES))}
_INNERMOST_CHOICE = re.compile(r"\(([^(){}]*)\)|\{([^(){}]*)\}")
_STYLE_TAG = re.compile(r"\[(\S+)\] ")
_PIECE = re.compile(r"i am\b|[^\s,.?!;]+(?:[.,][^\s,.?!;]+)*|[,.?]")
_ROUGH = "rough_"  # leads the names of the rules of wordings.yaml


class Rules:
    """Collects rules and tokens. `texts[token]` is how one is written, and `words[token]` how it is heard."""

    def __init__(self) -> None:
        self.choices = Choices()
        self.rules: list[tuple[list[int], bool]] = []
        self.texts: list[str] = []
        self.words: list[Phrase] = []
        self._tokens: dict[tuple[str, Phrase], int] = {}
        self._known: dict[str, int] = {}
        for text in FIXED_TOKENS:
            self.token(text)

    def copy(self) -> Self:
        """One that can grow by itself."""
        other = copy.copy(self)
        other.choices = copy.copy(self.choices)
        for part in (other, other.choices):
            vars(part).update({name: copy.copy(held) for name, held in vars(part).items() if held is not other.choices})
        return other

    def token(self, text: str, words: Phrase | None = None) -> int:
        """The number of a word, a mark or a whole value."""
        key = text, split_words(text) if words is None else words
        if key not in self._tokens:
            self._tokens[key] = len(self.texts)
            self.texts.append(text)
            self.words.append(key[1])
        return self._tokens[key]

    def add(self, weighted: Iterable[tuple[Line, float]], is_habit: bool = False) -> int:
        """A rule that is the same in every style."""
        self.rules.append(([self.choices.add(weighted)] * len(STYLES), is_habit))
        return len(self.rules) - 1

    def either(self, lines: Iterable[Line], is_habit: bool = False) -> int:
        """A rule whose lines are all as likely."""
        return self.add(((line, 1.0) for line in lines), is_habit)

    def blend(self, *shares: tuple[int, float]) -> int:
        """A rule that draws one of these."""
        return self.add(([FIRST_RULE - rule], share) for rule, share in shares)

    def unless_rough(self, rule: int, rough: int) -> int:
        """A rule that is the first for callers, and the second in the rough style."""
        self.rules.append(([*self.rules[rule][0][:ROUGH], self.rules[rough][0][ROUGH]], False))
        return len(self.rules) - 1

    def line(self, text: str, own_parts: dict[str, int] | None = None) -> list[int]:
        """Text with placeholders, but no choices."""
        parts: list[int] = []
        position, text = 0, text.casefold()
        for found in Template.pattern.finditer(text):
            if name := found["named"] or found["braced"]:
                parts += self._literal(text[position : found.start()])
                parts.append(own_parts[name] if own_parts else self._part(name))
                position = found.end()
        return parts + self._literal(text[position:])

    def named(self, name: str) -> int:
        """A rule of speech.yaml, or of wordings.yaml."""
        if not name.startswith(_ROUGH):
            return self.written(speech().rules[name])
        if name not in self._known:
            kind = name.removeprefix(_ROUGH)
            listed = english().wordings.get(kind) or english().choices[f"${kind}"]
            self._known[name] = self.either([list(map(self._rough_part, phrase)) for phrase in listed])
        return self._known[name]

    def written(self, text: str) -> int:
        """A rule in the notation of speech.yaml."""
        if (key := f"\n{text}") not in self._known:
            lines = [self._tagged(line) for line in text.splitlines() or [""]]
            by_style = [tuple(line for tags, line in lines if style in tags) for style in STYLES]
            by_style[ROUGH] = by_style[ROUGH] or tuple(line for _, line in lines)
            choices = {own: self.choices.add((line, 1.0) for line in own) for own in dict.fromkeys(by_style)}
            assert all(by_style), f"a style has no line in {text!r}"
            self.rules.append(([choices[own] for own in by_style], False))
            self._known[key] = len(self.rules) - 1
        return self._known[key]

    def _tagged(self, text: str) -> tuple[Sequence[str], tuple[int, ...]]:
        def name_choice(found: re.Match[str]) -> str:
            if found[0] not in self._known:
                options = map(self.line, found[0][1:-1].split("|"))
                self._known[found[0]] = self.either(list(options), is_habit=found[0][0] == "{")
            return f" $_{self._known[found[0]]} "

        tag = _STYLE_TAG.match(text)
        text, count = text[tag.end() if tag else 0 :], 1
        while count:
            text, count = _INNERMOST_CHOICE.subn(name_choice, text)
        return tag[1].split(",") if tag else STYLES[:ROUGH], tuple(self.line(text))

    def _literal(self, text: str) -> list[int]:
        return [self.token(piece) for piece in _PIECE.findall(text.replace("$$", "$"))]

    def _part(self, name: str) -> int:
        return _PLACEHOLDERS.get(name) or FIRST_RULE - (int(name[1:]) if name[0] == "_" else self.named(name))

    def _rough_part(self, word: str) -> int:
        if not is_placeholder(word):
            return self.token(word, (word,))
        return self._part(word[1:] if word[1:] in _PLACEHOLDERS else _ROUGH + word[1:])


def shipped_rules() -> Rules:
    """Rules that already hold all of speech.yaml, for a domain to add its own."""
    return _shipped().copy()


@cache
def _shipped() -> Rules:
    rules = Rules()
    for name in speech().rules:
        rules.named(name)
    return rules
