"""DSTC2's calls as transcripts, in a restaurant domain with or without a database."""

import os
from dataclasses import replace
from math import exp

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Goal, Outcome, Transcript, Turn, WordNBest
from dialogue_gym.corpus.dstc2 import acts
from dialogue_gym.corpus.dstc2.files import Label, Log, Ontology, WordHypothesis, read_download
from dialogue_gym.corpus.ontology import REAL_CALLERS, gather_values, no_rows, with_rows
from dialogue_gym.domains.domain import EMPTY_CELL, NAME_SLOT, Domain, Slot
from dialogue_gym.domains.tables.files import read_table
from dialogue_gym.errors import InputError, unknown

SOURCE = "DSTC2 (Henderson, Thomson and Williams 2014), github.com/matthen/dstc"
SPLITS = ("train", "dev", "test")
_NAME = "dstc2"
_RATED = "The system understood me well."
_RATINGS = ("strongly disagree", "disagree", "slightly disagree", "slightly agree", "agree", "strongly agree")


def read_dstc2(
    path: str | os.PathLike[str], split: str, database: str | os.PathLike[str] | None = None
) -> tuple[Domain, list[Transcript]]:
    """Read the split `train`, `dev` or `test` of DSTC2, from its archive or folder, as a pair `(domain, transcripts)`.

    `database` is a table of the restaurants.
    """
    split = split.lower()
    if split not in SPLITS:
        raise unknown("split", split, SPLITS)
    table = None if database is None else read_table(database)
    download = read_download(path)
    if not download.logs:
        raise InputError(f"{path} has no data/*/*/log.json; give DSTC2's archive, or the folder it unpacks to")
    if split not in download.splits:
        found = f"; it has {' and '.join(sorted(download.splits))}" if download.splits else ""
        raise InputError(f"{path} has no dstc2_{split}.flist, so no {split} set{found}")
    if download.ontology is None:
        raise InputError(f"{path} has no ontology_dstc2.json; unpack DSTC2's scripts beside it, and give that folder")
    transcripts = []
    for call in download.splits[split]:
        if call not in download.logs or call not in download.labels:
            raise InputError(f"{path} lacks the log.json or label.json of {call}, which is in the {split} set")
        try:
            transcripts.append(_transcript(download.logs[call], download.labels[call]))
        except InputError as error:
            raise InputError(f"call {call} in {path}: {error}") from None
    slots = _slots(download.ontology)
    if table is None:
        return _without_rows(slots, transcripts), transcripts
    domain = with_rows(_NAME, slots, table)
    _complete_answers(domain, transcripts)
    return domain, transcripts


def _transcript(log: Log, label: Label) -> Transcript:
    if len(log.turns) != len(label.turns):
        raise InputError(f"the log has {len(log.turns)} turns, but the labels have {len(label.turns)}")
    turns = []
    first_values: dict[str, str] = {}
    for logged, labelled in zip(log.turns, label.turns, strict=True):
        asked = acts.asked_slot(logged.system)
        nbest = [(acts.user_act(hypothesis.acts, asked), hypothesis.score) for hypothesis in logged.hypotheses]
        system, user = acts.system_act(logged.system), acts.user_act(labelled.user, asked)
        words = labelled.transcription, _word_nbest(logged.word_hypotheses)
        turns.append(Turn(system, user, nbest, acts.system_label(logged.system), labelled.goal_labels, *words))
        first_values = labelled.goal_labels | first_values
    notes = {
        "speaker": log.caller_id,
        "acoustic_condition": log.system_specific.get("acoustic-condition"),
        "dialogue_manager": log.system_specific.get("dialog-manager"),
        "rating": _rating(label),
    }
    return Transcript(
        turns,
        goal=Goal(dict(label.constraints), label.requests),
        first_goal=Goal({slot: first_values.get(slot, value) for slot, value in label.constraints}, label.requests),
        outcome=None if label.success is None else Outcome(label.success),
        id=log.session_id,
        notes={key: value for key, value in notes.items() if isinstance(value, str | int | float)},
    )


def _rating(label: Label) -> int | None:
    """From 1 to 6."""
    answer = dict(label.questionnaire or ()).get(_RATED)
    if answer and answer not in _RATINGS:
        raise unknown("rating", answer, _RATINGS)
    return _RATINGS.index(answer) + 1 if answer else None


def _word_nbest(hypotheses: list[WordHypothesis]) -> WordNBest:
    """The recogniser's log scores as probabilities that sum to one, kept to five significant digits."""
    best = max((hypothesis.log_probability for hypothesis in hypotheses), default=0.0)
    weighted = [(hypothesis.words, exp(hypothesis.log_probability - best)) for hypothesis in hypotheses]
    total = sum(weight for _, weight in weighted)
    return sorted(((words, float(f"{weight / total:.5g}")) for words, weight in weighted), key=lambda pair: -pair[1])


def _slots(ontology: Ontology) -> list[Slot]:
    informable, requestable = ontology.informable, ontology.requestable
    return [Slot(NAME_SLOT, informable.get(NAME_SLOT, ()))] + [
        Slot(name, informable.get(name, ()), constraint=name in informable, requestable=name in requestable)
        for name in dict.fromkeys([*sorted(informable), *requestable])
        if name != NAME_SLOT
    ]


def _without_rows(slots: list[Slot], transcripts: list[Transcript]) -> Domain:
    """The ontology lists no addresses or phone numbers, so they are taken from the system's answers."""
    answers = gather_values(transcripts)
    slots = [replace(slot, values=slot.values or answers.get(slot.name, ())) for slot in slots]
    return Domain(_NAME, "search", tuple(slots), no_rows(slots), goals=REAL_CALLERS)


def _complete_answers(domain: Domain, transcripts: list[Transcript]) -> None:
    """The logged acts cut a value such as a postcode at its comma, though the system spoke all of it."""
    whole: dict[tuple[str | None, ...], str] = {}
    for name, row in zip(domain.slots[0].values, domain.cells.tolist(), strict=False):
        for slot, cell in zip(domain.slots, row, strict=True):
            if cell != EMPTY_CELL and "," in (value := slot.values[cell]):
                whole[name, slot.name, value.partition(",")[0].lower()] = value
    for transcript in transcripts:
        for index, turn in enumerate(transcript.turns):
            offered = next((item.value for item in turn.system if item.slot == NAME_SLOT), None)
            items = (
                item._replace(value=whole.get((offered, item.slot, item.value), item.value)) for item in turn.system
            )
            transcript.turns[index] = replace(turn, system=Act(items))
