"""The domains that a corpus's labels imply."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from dialogue_gym.corpus.convlab.labels import COUNT, DETAIL, GENERAL, REFERENCE, WISHES, Dialogue, OwnAct
from dialogue_gym.corpus.convlab.vocabulary import OTHER_NAMES
from dialogue_gym.corpus.ontology import REAL_CALLERS, is_reserved, no_rows, with_rows
from dialogue_gym.domains.booking import with_booking
from dialogue_gym.domains.checks import check_domain, check_slot_count
from dialogue_gym.domains.domain import MAX_DETAIL_VALUES, NAME_SLOT, Domain, Slot
from dialogue_gym.domains.spec import BookingSpec, DetailSpec
from dialogue_gym.domains.tables.table import Table, tidy


def labels_by_domain(dialogues: list[Dialogue]) -> dict[str, list[tuple[bool, OwnAct]]]:
    """The distinct labels of acts, states and goals, each with whether it is the user's."""
    found: dict[str, list[tuple[bool, OwnAct]]] = defaultdict(list)
    for by_user, act in dict.fromkeys(label for dialogue in dialogues for label in _labels(dialogue)):
        if act.domain not in ("", GENERAL):
            found[act.domain].append((by_user, act))
    return dict(found)


def labelled_domain(name: str, labels: list[tuple[bool, OwnAct]], table: Table | None) -> Domain:
    """A slot is a constraint if users give it a value, and requestable if they ask for it or never give it one."""
    source = f"the ontology gathered from the acts of {name}"
    values: dict[str, dict[str, str]] = {NAME_SLOT: {}}
    wished, asked = set(), set()
    for by_user, (intent, _, own, text) in sorted(labels, key=lambda label: not label[0]):
        if own in ("", COUNT, REFERENCE):
            continue
        slot, is_wish = OTHER_NAMES.get(own, own), by_user and intent in WISHES and bool(text)
        spellings = values.setdefault(slot, {})
        if tidy(text) and not is_reserved(slot, text) and (is_wish or table is None):
            spellings.setdefault(tidy(text).casefold(), tidy(text))
        wished |= {slot} if is_wish else set()
        asked |= {slot} if by_user and intent == "request" else set()
    check_slot_count(len(values), source)
    details = {slot: list(values.pop(slot).values()) for slot in list(values) if slot.startswith(DETAIL)}
    names = values.pop(NAME_SLOT)
    slots = [Slot(NAME_SLOT, tuple(names.values()) if table is None else ())]
    slots += [
        Slot(slot, tuple(listed.values()), slot in wished, slot in asked or slot not in wished)
        for slot, listed in values.items()
    ]
    domain = with_rows(name, slots, table) if table else Domain(name, "search", tuple(slots), no_rows(slots))
    domain = replace(domain, goals=REAL_CALLERS)
    if specs := {
        slot if slot.removeprefix(DETAIL) in values else slot.removeprefix(DETAIL): DetailSpec(values=tuple(listed))
        for slot, every in details.items()
        if (listed := every[:MAX_DETAIL_VALUES])
    }:
        domain = with_booking(replace(domain, task="book"), BookingSpec(details=specs), None, source)
    check_domain(domain, source)
    return domain


def _labels(dialogue: Dialogue) -> Iterator[tuple[bool, OwnAct]]:
    for held in (dialogue.final, dialogue.first, *(utterance.state or {} for utterance in dialogue.utterances)):
        yield from ((True, OwnAct("inform", domain, *pair)) for domain in held for pair in held[domain].items())
    yield from (
        (True, OwnAct("request", domain, slot)) for domain, slots in dialogue.requests.items() for slot in slots
    )
    yield from ((utterance.by_user, act) for utterance in dialogue.utterances for act in utterance.acts)
