"""A dialogue's belief as plain objects."""

from dialogue_gym.compiled.records import Array
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.system.state import SlotState


def decode_belief(
    codec: Codec, slots: Array[SlotState], whole: dict[int, dict[int, float]] | None = None
) -> dict[str, dict[str, float]]:
    """For each slot that has been heard, the probabilities of its likeliest values, or of all that `whole` gives."""
    kept = zip(slots["belief"]["value"].tolist(), slots["belief"]["p"].tolist(), strict=True)
    beliefs = {
        slot: {value: p for value, p in zip(values, ps, strict=True) if p > 0}
        for slot, (values, ps) in enumerate(kept)
        if ps[0] > 0
    }
    return {
        codec.domain.slots[slot].name: {str(codec.value_text(slot, value)): p for value, p in belief.items()}
        for slot, belief in (beliefs | (whole or {})).items()
        if belief
    }
