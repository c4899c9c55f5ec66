"""Updating the belief over a slot's values from one turn's evidence."""

from dialogue_gym.compiled.jit import Record, kernel
from dialogue_gym.system.state import KEPT_VALUES, accumulate, scale

TRACKERS = ("focus",)


@kernel
def focus(state: Record) -> None:
    """New belief = evidence + (1 - total evidence) * old belief."""
    scale(state.belief, max(0.0, 1 - state.evidence_total))
    for at in range(KEPT_VALUES):
        if state.evidence.p[at] > 0:
            accumulate(state.belief, state.evidence.value[at], state.evidence.p[at])
