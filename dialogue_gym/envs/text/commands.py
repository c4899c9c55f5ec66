"""Reading an action that was written as text, such as `offer(food=thai)`.

An action says what to ask or look up. It never names an entity or gives a fact: the lookup does that.
"""

import re
from typing import NamedTuple

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import DONTCARE, NAME, NO_SLOT, NO_VALUE, UNKNOWN
from dialogue_gym.compiled.bits import has, mask_of
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import by_domain, domains_in
from dialogue_gym.domains.sets.coded import NO_LANE, WHICH_LANE
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet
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
_SLOTLESS = (acting.REPEAT, acting.REQMORE, acting.BYE)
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


SILENCE = Command(-1)  # for a malformed action


def written_action(text: str, kinds: dict[str, int]) -> tuple[int, list[Item]]:
    """The kind of the action that ends a reply, and its arguments: slots, with or without a value."""
    if not (call := _CALL.fullmatch(action_in(text))):
        raise InputError("write one action and nothing else on the last line, such as reqmore()")
    if (kind := kinds.get(call[1].lower())) is None:
        raise InputError(f"unknown action {call[1][:40]!r}; choose from {', '.join(kinds)}")
    try:
        act = Act.parse(_CARRIER + (call[2] or "()"))
    except InputError:
        raise InputError(f"write one action, as {FORMS[kind]}; quote a value that holds = ! , | ( or )") from None
    items = [item for item in act if item.slot is not None or item.value is not None]
    if act.types != (_CARRIER,) or any(item.slot is None or not item.equal for item in items):
        raise InputError(f"write one action, as {FORMS[kind]}")
    return kind, items


class CommandReader:
    """For one domain. What is wrong with a text is raised as an `InputError`, in words meant for the agent."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._codec = domain, Codec(domain)
        self.kinds = {KINDS[kind]: kind for kind in task_kinds(domain.traits)}

    def read(self, text: str) -> Command:
        """The action that ends a reply. Letter case and spaces do not matter."""
        return self.command(*written_action(text, self.kinds))

    def command(self, kind: int, items: list[Item]) -> Command:
        """For an action of one of the `kinds`, with these arguments."""
        numbered = [(self._codec.slot_number(item.slot or ""), item.value) for item in items]
        pairs = [(slot, self._value(slot, value)) for slot, value in numbered if value is not None]
        bare = [slot for slot, value in numbered if value is None]
        if has(acting.LOOKING_UP, kind):
            return self._lookup(kind, pairs, bare)
        if (len(pairs), len(bare)) != _ARGUMENTS.get(kind, (0, 0)):
            raise InputError(f"write it as {FORMS[kind]}")
        return self._question(kind, pairs, bare) if pairs or bare else Command(kind)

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


class SetCommandReader:
    """For several domains. An action names its own as `domain=hotel`, or in its slots, as `hotel-area`."""

    def __init__(self, domains: DomainSet) -> None:
        self._domains, self._names = domains, list(domains.domains)
        self._readers = [CommandReader(domain) for domain in domains.domains.values()]
        self.kinds = {KINDS[kind]: kind for kind in kinds_of(domains)}

    def read(self, text: str, latest: int) -> tuple[int, Command]:
        """With its lane, or NO_LANE or WHICH_LANE. An action that names no domain keeps to the `latest` lane."""
        kind, items = written_action(text, self.kinds)
        about_domain = [item for item in items if str(item.slot).casefold() == DOMAIN_SLOT]
        if kind == acting.REQUEST and items == about_domain and [item.value for item in items] == [None]:
            return WHICH_LANE, SILENCE
        parts = by_domain(self._domains, Act(item for item in items if item not in about_domain))
        items = [item for part in parts.values() for item in part]
        lanes = {self._lane(name) for name in (*(item.value for item in about_domain), *filter(None, parts))}
        if len(lanes) > 1:
            raise InputError("an action is about one domain")
        if not items and kind in _SLOTLESS:
            return NO_LANE, Command(kind)
        if about_domain and not items and not has(acting.LOOKING_UP, kind):
            raise InputError(f"write it as {FORMS[kind]}; to ask which domain is meant, write request({DOMAIN_SLOT})")
        if (lane := max(lanes, default=latest)) < 0:
            raise InputError(f"say which domain it is about, by an argument such as {DOMAIN_SLOT}={self._names[0]}")
        try:
            if kind not in self._readers[lane].kinds.values():
                raise InputError(f"there is no action {KINDS[kind]}")
            return lane, self._readers[lane].command(kind, items)
        except InputError as error:
            raise InputError(f"in the domain {self._names[lane]}, {error}") from None

    def _lane(self, name: str | None) -> int:
        folded = [known.casefold() for known in self._names]
        if name is None or name.casefold() not in folded:
            raise unknown("domain", name or "", self._names)
        return folded.index(name.casefold())


def kinds_of(domain: Domain | DomainSet) -> list[int]:
    """The kinds of action that the domain has, or that any of the set has."""
    return sorted({kind for member in domains_in(domain) for kind in task_kinds(member.traits)})
