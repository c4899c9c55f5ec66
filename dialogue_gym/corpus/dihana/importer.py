"""DIHANA's dialogues as transcripts, in a domain with the slots of Railway."""

import os
from dataclasses import replace
from itertools import zip_longest

from dialogue_gym.acts.transcript import Goal, Transcript, Turn
from dialogue_gym.corpus.dihana.caller import Caller
from dialogue_gym.corpus.dihana.files import Dialogue, read_dialogues
from dialogue_gym.corpus.dihana.wizard import ANY_TRAIN, Wizard, system_label
from dialogue_gym.corpus.ontology import REAL_CALLERS, gather_values, no_rows
from dialogue_gym.domains.domain import Domain, Slot
from dialogue_gym.errors import InputError, unknown

SOURCE = "DIHANA (Benedí et al. 2006), DOI 10.5281/zenodo.5572469"
_FOLDS = range(1, 6)
SPLITS: dict[str, set[int | None]] = {
    "all": {*_FOLDS, None},
    **{f"fold{fold}": {fold} for fold in _FOLDS},
    **{f"not{fold}": {other for other in _FOLDS if other != fold} for fold in _FOLDS},
}
_SLOTS = (
    Slot("name", (ANY_TRAIN,)),
    Slot("hour", requestable=True),
    Slot("price", requestable=True),
    Slot("origin", ("valencia",), constraint=True, required=True, default="valencia"),
    Slot("destination", constraint=True, required=True),
    Slot("departure_date", constraint=True, required=True),
    Slot("arrival_date", constraint=True),
    Slot("departure_hour", constraint=True),
    Slot("arrival_hour", constraint=True),
    Slot("class", ("turista",), constraint=True, default="turista"),
    Slot("train_type", constraint=True, requestable=True),
    Slot("trip_time", requestable=True),
    Slot("order_number", constraint=True),
    Slot("services", constraint=True, requestable=True),
)


def read_dihana(path: str | os.PathLike[str], split: str = "all") -> tuple[Domain, list[Transcript]]:
    """Read DIHANA from its archive or folder, as a pair `(domain, transcripts)`.

    `split` is `all`, a speaker fold (`fold1`) or the other four (`not1`). The values are gathered from the whole
    corpus, so that every split has the same domain.
    """
    if split.lower() not in SPLITS:
        raise unknown("split", split, SPLITS)
    folds = SPLITS[split.lower()]
    dialogues = read_dialogues(path)
    if None not in folds and (stray := next((dialogue for dialogue in dialogues if dialogue.fold is None), None)):
        raise InputError(f"no list under guides/ in {path} has the speaker of {stray.id}, so there are no folds")
    transcripts = [_transcript(dialogue) for dialogue in dialogues]
    values = gather_values(transcripts)
    slots = [replace(slot, values=tuple(sorted({*slot.values, *values.get(slot.name, ())}))) for slot in _SLOTS]
    chosen = [transcript for transcript in transcripts if transcript.notes.get("fold") in folds]
    return Domain("dihana", "query", tuple(slots), no_rows(slots), goals=REAL_CALLERS), chosen


def _transcript(dialogue: Dialogue) -> Transcript:
    caller = Caller()
    wizard = Wizard(caller)
    turns = []
    try:
        for said, reply in zip_longest(dialogue.utterances[::2], dialogue.utterances[1::2]):
            system = wizard.act(said)
            turns.append(Turn(system, caller.reply(reply, system) if reply else None, label=system_label(said)))
    except InputError as error:
        raise InputError(f"dialogue {dialogue.id}: {error}") from None
    objectives = tuple(caller.requests)
    constraints = {slot.name: value for slot in _SLOTS if (value := caller.wants(slot.name))}
    speaker, _, scenario = dialogue.id.partition("_")
    notes: dict[str, str | float | bool] = {"speaker": speaker, "scenario": scenario}
    if dialogue.fold is not None:
        notes["fold"] = dialogue.fold
    return Transcript(turns, Goal(constraints, objectives), Goal({}, objectives), id=dialogue.id, notes=notes)
