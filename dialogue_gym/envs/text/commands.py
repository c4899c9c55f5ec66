"""Reading an action that was written as text, such as `offer(food=thai)`.

An action says what to ask or look up. It never names an entity or gives a fact: the lookup does that.
"""

import re
from typing import NamedTuple

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, UNKNOWN
from dialogue_gym.compiled.bits import has, mask_of
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.text.replies import action_in
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.system import acting
from dialogue_gym.system.acting import KINDS, task_kinds

FORMS = {
    acting.REQUEST: "request(SLOT)",
    acting.CONFIRM: "confirm(SLOT=VALUE)",
    acting.SELECT: "select(SLOT=VALUE, SLOT=OTHER_VALUE)",
    acting.CONFREQ: "confreq(SLOT=VALUE, OTHER_SLOT)",
    acting.MIXED: "mixed(SLOT=VALUE, OTHER_SLOT=VALUE)",
    acting.CONFIRM_REQUEST: "confirm_request(DETAIL)",
    acting.OFFER: "offer(SLOT=VALUE, ...)",
    acting.ALTERNATIVE: "alternative()",
    acting.ANSWER: "answer(DETAIL, ...)",
    acting.BOOK: "book()",
    acting.REPEAT: "repeat()",
    acting.REQMORE: "reqmore()",
    acting.BYE: "bye()",
}
# For all but lookups: how many arguments have a value, and how many are a slot alone
_ARGUMENTS = {
    acting.REQUEST: (0, 1),
    acting.CONFIRM: (1, 0),
    acting.SELECT: (2, 0),
    acting.CONFREQ: (1, 1),
    acting.MIXED: (2, 0),
    acting.CONFIRM_REQUEST: (0, 1),
}
_CALL = re.compile(r"(\w+)\s*(\(.*\))?", re.DOTALL)
_CARRIER = "select"  # the notation reads the arguments of this act just as they are written


class Command(NamedTuple):
    """The fields of `acting.ActCommand`. Where `wanted` is None, a lookup keeps the constraints of the last one."""

    kind: int
    slot: int = NO_SLOT
    value: int = NO_VALUE
    other_value: int = NO_VALUE
    implied_slot: int = NO_SLOT
    implied_value: int = NO_VALUE
    answers: int = 0
    wanted: dict[int, int] | None = None


class CommandReader:
    """For one domain. What is wrong with a text is raised as an `InputError`, in words meant for the agent."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._codec = domain, Codec(domain)
        self.kinds = {KINDS[kind]: kind for kind in task_kinds(domain.traits)}

    def read(self, text: str) -> Command:
        """The action that ends a reply. Letter case and spaces do not matter."""
        if not (call := _CALL.fullmatch(action_in(text))):
            raise InputError("write one action and nothing else on the last line, such as reqmore()")
        if (kind := self.kinds.get(call[1].lower())) is None:
            raise InputError(f"unknown action {call[1][:40]!r}; choose from {', '.join(self.kinds)}")
        pairs, bare = self._arguments(kind, call[2] or "()")
        if has(acting.LOOKING_UP, kind):
            return self._lookup(kind, pairs, bare)
        if (len(pairs), len(bare)) != _ARGUMENTS.get(kind, (0, 0)):
            raise InputError(f"write it as {FORMS[kind]}")
        return self._question(kind, pairs, bare) if pairs or bare else Command(kind)

    def _arguments(self, kind: int, text: str) -> tuple[list[tuple[int, int]], list[int]]:
        """The slots that are given a value, each with that, and the slots that stand alone."""
        try:
            act = Act.parse(_CARRIER + text)
        except InputError:
            raise InputError(f"write one action, as {FORMS[kind]}; quote a value that holds = ! , | ( or )") from None
        items = [item for item in act if item.slot is not None or item.value is not None]
        if act.types != (_CARRIER,) or any(item.slot is None or not item.equal for item in items):
            raise InputError(f"write one action, as {FORMS[kind]}")
        numbered = [(self._codec.slot_number(item.slot or ""), item.value) for item in items]
        pairs = [(slot, self._value(slot, value)) for slot, value in numbered if value is not None]
        return pairs, [slot for slot, value in numbered if value is None]

    def _value(self, number: int, text: str) -> int:
        slot = self._domain.slots[number]
        if number == NAME:
            raise InputError("the lookup chooses the name; give only the slots that the user wants")
        if not slot.constraint:
            advice = f"; answer({slot.name}) fills in the true one" if slot.requestable else ""
            raise InputError(f"{slot.name} cannot be given a value{advice}")
        if (value := self._codec.value_number(number, text)) == UNKNOWN:
            raise unknown(f"value for {slot.name}:", text, slot.values)
        return value

    def _question(self, kind: int, pairs: list[tuple[int, int]], bare: list[int]) -> Command:
        slot, value = (bare[0], NO_VALUE) if bare else pairs[-1]
        about = self._domain.slots[slot]
        if kind == acting.CONFIRM_REQUEST and not about.requestable:
            raise InputError(f"users do not ask for {about.name}")
        if kind != acting.CONFIRM_REQUEST and not about.constraint:
            raise InputError(f"users have no wish about {about.name}, so it cannot be asked for")
        if kind == acting.SELECT:
            if pairs[0][0] != slot or pairs[0][1] == value:
                raise InputError("select takes two different values of one slot")
            return Command(kind, slot, value=pairs[0][1], other_value=value)
        if has(acting.IMPLYING, kind):
            if pairs[0][0] == slot:
                raise InputError(f"{KINDS[kind]} takes two different slots")
            return Command(kind, slot, value, implied_slot=pairs[0][0], implied_value=pairs[0][1])
        return Command(kind, slot, value)

    def _lookup(self, kind: int, pairs: list[tuple[int, int]], bare: list[int]) -> Command:
        slots, wanted = self._domain.slots, dict(pairs)
        if twice := [slot for slot, value in pairs if wanted[slot] != value]:
            raise InputError(f"a lookup takes one value for {slots[twice[0]].name}")
        if bare and kind != acting.ANSWER:
            raise InputError(f"{slots[bare[0]].name} needs a value here; only answer takes a slot alone")
        if kind == acting.ANSWER and not bare:
            raise InputError(f"say what to answer, as {FORMS[kind]}")
        asked = [slot for slot in bare if slot != NAME]  # every answer gives the name
        if hidden := [slot for slot in asked if not (slots[slot].requestable or slots[slot].constraint)]:
            raise InputError(f"users do not ask for {slots[hidden[0]].name}")
        constraints = {slot: value for slot, value in wanted.items() if value != DONTCARE}
        return Command(kind, answers=mask_of(asked), wanted=constraints if pairs or kind == acting.OFFER else None)
