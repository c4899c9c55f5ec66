"""The features that `belief` gains where bookings have details. None of them shows what is free."""

from dialogue_gym.compiled.bits import size
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Float32, Floats, Record, overlay
from dialogue_gym.domains.coded.booking import NO_STAGE
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED, Ontology
from dialogue_gym.system.booking import stage_reached, wants_booking
from dialogue_gym.system.state import SystemState


class _BookingFeatures(Record):
    booking_wanted: Float32
    details_missing: Float32  # as a share of all details
    # With every detail known, how far that very booking has got
    booking_ready: Float32
    booking_proposed: Float32
    booking_made: Float32
    booking_refused: Float32
    booking_accepted: Float32  # the chance that the user has said yes to the proposal


_booking_at = overlay(_BookingFeatures)
BOOKING_NAMES = _BookingFeatures.field_names


@kernel
def write_booking(ontology: Ontology, system: SystemState, accepted: float, features: Floats, at: int) -> None:
    """The features are zero to begin with."""
    booking, missing = _booking_at(features, at), ontology.details & ~system.wanted.slots
    booking.booking_wanted = wants_booking(ontology, system)
    booking.details_missing = size(missing) / size(ontology.details)
    if not missing:
        stage = stage_reached(ontology, system, system.wanted) if system.offer_fits else NO_STAGE
        booking.booking_ready, booking.booking_proposed = stage == NO_STAGE, stage == OPTION
        booking.booking_made, booking.booking_refused = stage == FINAL, stage == REFUSED
        booking.booking_accepted = accepted * (stage == OPTION)
