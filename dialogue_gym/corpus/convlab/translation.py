"""Whole dialogues as transcripts, with an account of what was filled in or left out."""

import re
from collections import Counter
from collections.abc import Iterator

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.transcript import YES_LABELLED, Transcript
from dialogue_gym.corpus.convlab.acts import MARKERS, SYSTEM_INTENTS, USER_INTENTS, Lane
from dialogue_gym.corpus.convlab.goals import goals_of, plain_task
from dialogue_gym.corpus.convlab.labels import Dialogue, OwnAct, Utterance
from dialogue_gym.corpus.convlab.vocabulary import Vocabulary
from dialogue_gym.corpus.messages import Message, paired
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified
from dialogue_gym.domains.tables.notes import some
from dialogue_gym.domains.tables.table import tidy

_FAREWELLS = {"thank": re.compile(r"\bthank", re.I), "bye": re.compile(r"bye\b", re.I)}
_FILLED = {
    "names": "Named the entity that a system turn is about, where its labels do not, {:,} times.",
    "denials": "Wrote the user's wishes into each of the {:,} turns which say that nothing matches.",
    "bookings": "Wrote the details into {:,} bookings and refusals whose labels lack them.",
    "leftovers": "Left out {:,} first wishes of goals, which are leftovers that no user was shown.",
    "farewells": "Added thankyou() or bye() to {:,} closing turns by their words, as the corpus labels neither.",
}


class Translator:
    """Turns the dialogues of one corpus into transcripts."""

    def __init__(self, domain: Domain | DomainSet) -> None:
        self._is_set = isinstance(domain, DomainSet)
        members = domain.domains if isinstance(domain, DomainSet) else {domain.name: domain}
        self._words = {name: Vocabulary(member) for name, member in members.items()}
        self._tally: Counter[str] = Counter()
        self._unknown: Counter[str] = Counter()
        self._has_yes = False

    def add_farewells(self, dialogues: list[Dialogue]) -> None:
        """In a corpus with no label for them, every user would seem to hang up without a word."""
        intents = {act.intent for dialogue in dialogues for said in dialogue.utterances for act in said.acts}
        if {"bye", "thankyou"}.isdisjoint(map(MARKERS.get, intents)):
            for said in (said for dialogue in dialogues for said in dialogue.utterances[-2:]):
                found = [intent for intent, words in _FAREWELLS.items() if words.search(said.words)]
                said.acts += [OwnAct(intent, "") for intent in (found if said.by_user else ["bye"] * bool(found))]
                self._tally["farewells"] += bool(found)

    def transcript(self, dialogue: Dialogue) -> Transcript:
        """`finish` must follow, once all are made."""
        lanes = {name: Lane(words, self._tally) for name, words in self._words.items()}
        turns = paired(self._message(utterance, lanes) for utterance in dialogue.utterances)
        first, final = goals_of(dialogue, self._words, self._is_set, self._tally)
        notes = {"split": dialogue.split, "task": plain_task(dialogue)}
        return Transcript(turns, final, first, id=dialogue.id, notes={key: text for key, text in notes.items() if text})

    def finish(self, transcripts: list[Transcript]) -> Iterator[str]:
        """Mark the dialogues if no yes was labelled in any, and say what was done."""
        for transcript in transcripts:
            transcript.notes |= {} if self._has_yes else {YES_LABELLED: False}
        yield from (note.format(self._tally[kind]) for kind, note in _FILLED.items() if self._tally[kind])
        if listed := [f"{tidy(label)[:60]} ({count:,})" for label, count in self._unknown.most_common()]:
            yield f"Left out the labels that no act stands for: {some(listed, shown=12)}."

    def _message(self, utterance: Utterance, lanes: dict[str, Lane]) -> Message:
        by_domain: dict[str, list[OwnAct]] = {}
        markers = []
        for act in utterance.acts:
            if act.intent in MARKERS:
                markers.append(Item(MARKERS[act.intent]))
            elif act.domain in lanes and act.intent in (USER_INTENTS if utterance.by_user else SYSTEM_INTENTS):
                by_domain.setdefault(act.domain, []).append(act)
            else:
                self._unknown[f"{act.domain}-{act.intent}"] += 1
        if not utterance.by_user:
            items = [
                self._placed(name, item)
                for name, acts in by_domain.items()
                for item in lanes[name].system_items(acts, utterance, utterance.booked.get(name))
            ]
            label = "|".join(sorted({f"{act.intent}({self._called(act.domain, act.slot)})" for act in utterance.acts}))
            markers = [marker for marker in markers if marker.type != "ack"]  # "you are welcome" stays in the label
            return Message(False, Act([*items, *markers]), tidy(utterance.words), label or None)
        self._has_yes |= any(marker.type in ("affirm", "ack") for marker in markers)
        items = []
        for name, acts in by_domain.items():
            own = [self._placed(name, item) for item in lanes[name].user_items(acts)]
            items += own or [Item("inform", DOMAIN_SLOT, name)] * self._is_set
        return Message(True, Act([*items, *markers]), tidy(utterance.words), goal_label=self._note(utterance, lanes))

    def _note(self, utterance: Utterance, lanes: dict[str, Lane]) -> dict[str, str] | None:
        if utterance.state is None:
            return None
        for name, words in self._words.items():
            held = utterance.state.get(name, {})
            lanes[name].noted = dict(words.wish(words.slot(slot), text) for slot, text in held.items())
        return {self._called(name, slot): value for name, lane in lanes.items() for slot, value in lane.noted.items()}

    def _placed(self, domain: str, item: Item) -> Item:
        return item._replace(slot=self._called(domain, item.slot or ""))

    def _called(self, domain: str, slot: str) -> str:
        return qualified(domain, slot) if self._is_set and domain in self._words else slot
