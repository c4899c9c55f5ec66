"""MultiWOZ's taxi as the booking that it is here: a car is its name, and a phone number its reference."""

from dialogue_gym.corpus.convlab.labels import DETAIL, REFERENCE, Dialogue, OwnAct
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sets.model import TAXI, TAXI_ENDS

_TIMES = ("leave at", "arrive by")
_SLOTS = {"type": NAME_SLOT, "phone": REFERENCE, **{end: DETAIL + end for end in TAXI_ENDS}}


def book_taxi(dialogue: Dialogue) -> None:
    """Change its labels in place. A booking has one time, of the kind that the user last gave."""
    kind = None
    for utterance in dialogue.utterances:
        own = [act for act in utterance.acts if act.domain == TAXI]
        if utterance.by_user:
            kind = next((act.slot for act in own if act.slot in _TIMES and act.value not in ("", "dontcare")), kind)
        if own:
            utterance.acts = [_act(act, kind) if act.domain == TAXI else act for act in utterance.acts]
        if utterance.state and TAXI in utterance.state:
            utterance.state[TAXI] = _values(utterance.state[TAXI], kind)
        if not utterance.by_user and any(act.slot in ("type", "phone") and act.value for act in own):
            utterance.acts.append(OwnAct("book", TAXI))
    for wishes in (dialogue.first, dialogue.final):
        if TAXI in wishes:
            wishes[TAXI] = _values(wishes[TAXI], None)
    if TAXI in dialogue.requests:
        dialogue.requests[TAXI] = [_SLOTS.get(slot, slot) for slot in dialogue.requests[TAXI]]


def _act(act: OwnAct, kind: str | None) -> OwnAct:
    if act.slot in _TIMES and (not act.value or (kind in (None, act.slot) and act.value != "dontcare")):
        return act._replace(slot=DETAIL + "time", value=act.value and f"{act.slot} {act.value}")
    return act._replace(slot=_SLOTS.get(act.slot, act.slot))


def _values(values: dict[str, str], kind: str | None) -> dict[str, str]:
    acts = (_act(OwnAct("inform", TAXI, slot, value), kind) for slot, value in values.items())
    return {act.slot: act.value for act in acts if act.slot not in _TIMES}
