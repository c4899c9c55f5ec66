"""The focus tracker of the second Dialog State Tracking Challenge, with a tally of denials beside it."""

from dialogue_gym.compiled.jit import kernel
from dialogue_gym.system.state import KEPT_VALUES, SlotState, accumulate, probability_of, scale


@kernel
def focus(state: SlotState) -> None:
    """New belief = evidence + (1 - total evidence) * old belief. The rule has no place for denials: they are doubt."""
    belief, evidence = state.belief, state.evidence
    top, kept = belief.value[0], max(0.0, 1 - state.evidence_total)
    doubt = state.doubt - probability_of(evidence, top) + (state.denial if state.denied == top else 0.0)
    scale(belief, kept)
    state.unstated *= kept
    for at in range(KEPT_VALUES):
        if evidence.p[at] > 0:
            accumulate(belief, evidence.value[at], evidence.p[at])
    state.doubt = min(1.0, max(0.0, doubt)) if belief.value[0] == top else 0.0
    state.confidence = state.score = belief.p[0] * (1 - state.doubt)
