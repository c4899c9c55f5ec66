"""What the trackers share in which evidence about one slot can move the belief about another."""

from dialogue_gym.acts.coded import NO_VALUE
from dialogue_gym.compiled.bits import has
from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.system.lookup import look_up
from dialogue_gym.system.state import SlotState, SystemState, scale
from dialogue_gym.system.trackers.bayes import sum_up
from dialogue_gym.system.trackers.listening import note_update


@kernel
def conclude(system: SystemState, state: SlotState, slot: int, top_before: int) -> None:
    """Draw what follows from the slot's new `belief` and `unstated`, whether this turn mentioned it or not."""
    if not has(system.mentioned, slot):  # its evidence is that of an earlier turn
        scale(state.evidence, 0.0)
        state.evidence_total, state.denial, state.denied = 0.0, 0.0, NO_VALUE
    sum_up(state, top_before)
    note_update(system, state, slot, top_before)


@kernel
def look_up_all(
    db: Database, calendar: CodedCalendar, system: SystemState, slots: Array[SlotState], updated: int, starting: bool
) -> None:
    """`look_up`, which by itself reconsiders only the slots that this turn mentioned, and not all those `updated`."""
    mentioned = system.mentioned
    system.mentioned |= updated
    look_up(db, calendar, system, slots, starting)
    system.mentioned = mentioned
