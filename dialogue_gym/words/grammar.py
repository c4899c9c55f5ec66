"""The shipped rules by which simulated users speak, as builtin/speech.yaml and builtin/columns.yaml hold them."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from dialogue_gym.reading.yaml_files import read_yaml
from dialogue_gym.words.english import BUILT_IN_FOLDER
from dialogue_gym.words.text import split_words

_SETTINGS = ("like", "names", "values", "bound", "task", "rank", "topic", "link")
_MARKUP = re.compile(r"\$\w+|^\[\S+\]", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Kind:
    """A kind of column, or of value in it. The head of columns.yaml says what the fields mean."""

    name: str
    names: re.Pattern[str] | None
    values: re.Pattern[str] | None
    bound: str | None
    task: str | None
    rank: int
    topic: str
    link: str
    roles: dict[str, str]

    @property
    def names_its_slot(self) -> bool:
        """Whether a value after a noun comes with the column's name."""
        post = self.roles["post"].replace("$np", self.roles["np"]).replace("$where", self.roles["where"])
        return "slot" in post or "$unit" in post


@dataclass(frozen=True)
class Speech:
    """`things` has the noun for a table's entities, by the last word of its name. `words` are all that may be said."""

    rules: dict[str, str]
    kinds: dict[str, Kind]
    things: dict[str, str]
    words: frozenset[str]


@cache
def speech() -> Speech:
    """Read once, when first needed."""
    rules, columns = read_yaml(BUILT_IN_FOLDER / "speech.yaml"), read_yaml(BUILT_IN_FOLDER / "columns.yaml")
    things = {noun: noun for noun in columns["things"].split()} | columns["other_things"]
    fields: dict[str, dict[str, Any]] = {}
    for name, given in columns["kinds"].items():
        inherited = fields[given.get("like", "any")] if fields else {}
        fields[name] = inherited | dict.fromkeys(("names", "values", "bound", "task")) | given

    def pattern(text: str | None) -> re.Pattern[str] | None:
        return re.compile(text.replace("THING", f"(?:{'|'.join(things)})")) if text else None

    kinds = {
        name: Kind(
            name,
            pattern(given["names"]),
            pattern(given["values"]),
            **{key: given[key] for key in _SETTINGS[3:]},
            roles={role: lines for role, lines in given.items() if role not in _SETTINGS},
        )
        for name, given in fields.items()
    }
    texts = {lines for kind in kinds.values() for lines in (*kind.roles.values(), kind.link)}
    said = "\n".join([*rules.values(), *texts, *things.values(), columns["further_words"]])
    return Speech(rules, kinds, things, frozenset(split_words(_MARKUP.sub(" ", said))))
