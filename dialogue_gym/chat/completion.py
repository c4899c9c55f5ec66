"""Completing act types, slots and values as a reply is typed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.domains.bounds.scale import SIGNS, wished_values
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.text.lookups import argument

_WITH_ARGUMENTS = ("inform(", "request(", "confirm(", "deny(")
_PLAIN = ("affirm", "negate", "ack", "reqalts", "repeat", "hello", "thankyou", "bye", "null")
_MOST_SHOWN = 200
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*+"?')


class ActCompleter(Completer):
    """Completes the act types, slots and values of an act that is being typed."""

    def __init__(self, domain: Domain | DomainSet) -> None:
        self._slots = [replace(slot, name=name) for name, slot in slots_by_name(domain).items()]

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        bare = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), text)  # a quoted value may hold any sign
        begin = max(map(bare.rfind, "|(,=)")) + 1
        typed = text[begin:].lstrip()
        wanted = typed.lstrip('"').casefold()
        choices = (
            choice for choice in self._choices(text, bare[:begin]) if choice.lstrip('"').casefold().startswith(wanted)
        )
        for choice in islice(choices, _MOST_SHOWN):
            yield Completion(choice, -len(typed))

    def _choices(self, text: str, before: str) -> Iterable[str]:
        """What may follow `before`, which is empty or ends in a sign of the notation."""
        if before.endswith(")"):
            return ()
        if before.endswith("="):
            name = text[max(map(before.rfind, "(,")) + 1 : len(before) - 1].strip(' "!<>').casefold()
            slots = [slot for slot in self._slots if slot.constraint and slot.name.casefold() == name]
            return (text for slot in slots for text in _values(slot, before[-2:]))
        if not before.endswith(("(", ",")):
            return [*_WITH_ARGUMENTS, *(f"{kind}()" for kind in _PLAIN)]
        if before.rpartition("|")[2].strip().casefold().startswith("request"):
            return [argument(slot.name) for slot in self._slots if slot.requestable]
        return [
            argument(slot.name) + (SIGNS[slot.bound][0] if slot.bound else "=")
            for slot in self._slots
            if slot.constraint
        ]


def _values(slot: Slot, sign: str) -> list[str]:
    """What may follow the sign."""
    if slot.bound and sign in SIGNS["either"]:
        return [value.removeprefix(sign) for value in wished_values(slot) if value.startswith(sign)]
    return [argument(value) for value in (*(() if slot.bound else slot.values), DONTCARE_TEXT)]
