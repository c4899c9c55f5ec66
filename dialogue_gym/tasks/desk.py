"""What a simulated dialogue's booking service answers, for plain Python."""

from collections.abc import Iterable, Mapping

import numpy as np

from dialogue_gym.acts.act import NONE_TEXT
from dialogue_gym.acts.coded import NAME, UNKNOWN
from dialogue_gym.acts.transcript import Booking, Turn
from dialogue_gym.compiled.jit import stage
from dialogue_gym.compiled.records import Array, Ints
from dialogue_gym.domains.coded.booking import NOT_FREE, reference_for, with_details
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import OPTION, Database, encode_domain
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sentences import offer_in
from dialogue_gym.errors import InputError


def try_booking(codec: Codec, calendar: Array[CodedCalendar], name: str, details: Mapping[str, str]) -> str | None:
    """The reference, or None if that booking is not free. `calendar` is the dialogue's, in an array of one."""
    domain = codec.domain
    if domain.reference_slot is None:
        raise InputError(f"only a domain with 'task: book' takes bookings, and {domain.name!r} is a {domain.task} task")
    if not isinstance(details, Mapping) or set(details) != set(domain.booking.details):
        raise InputError(f"a booking's details are a dict with the keys {', '.join(domain.booking.details)}")
    values = np.full(len(domain.slots), UNKNOWN, np.int32)
    for slot, text in {NAME_SLOT: name, **details}.items():
        values[codec.slot_number(slot)] = codec.value_number(codec.slot_number(slot), str(text))
    reference = _reference(encode_domain(domain), calendar, values) if values[NAME] >= 0 else NOT_FREE
    return None if reference == NOT_FREE else codec.value_text(domain.reference_slot, reference)


def bookings_in(codec: Codec, calendar: Array[CodedCalendar], turns: Iterable[Turn]) -> tuple[Booking, ...]:
    """The truth about each booking that the system said it had made or could not make."""
    domain, name, found = codec.domain, None, {}
    details: dict[str, str] = {}
    reference, booking = domain.slots[-2:]
    for turn in turns:
        if (offer := offer_in(turn.system)) == NONE_TEXT:
            continue
        stated = {item.slot: str(item.value) for item in turn.system if item.type == "inform" and item.equal}
        name, details = (
            offer or name,
            details | {slot: stated[slot] for slot in domain.booking.details if slot in stated},
        )
        is_claim = reference.name in stated or stated.get(booking.name) not in (None, booking.values[OPTION])
        if name and is_claim and len(details) == len(domain.booking.details):
            found[name, *details.values()] = Booking(name, details, try_booking(codec, calendar, name, details))
    return tuple(found.values())


@stage
def _reference(db: Database, calendar: Array[CodedCalendar], values: Ints) -> int:
    return reference_for(db, calendar[0], values[NAME], with_details(db.ontology, 0, db.ontology.details, values))
