"""Lessons from real turns. Typed corpora leave much unlabelled, so a lesson says only what the labels are sure of."""

import re
from collections.abc import Iterator

from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.coded import NAME
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.words.english import english
from dialogue_gym.words.fitting.typed.labels import Label, Lesson
from dialogue_gym.words.text import split_words
from dialogue_gym.words.typed.labelled import Fact, TypedTurn
from dialogue_gym.words.typed.one_domain import Prompter
from dialogue_gym.words.typed.slots import REFERENCE_LEAD
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import ASKS, CHECKS, MARKERS, REFUSES, WAIVES, WANTS

_STANCES = {"inform": WANTS, "deny": REFUSES, "confirm": CHECKS, "request": ASKS}
_MAY_WAIVE = frozenset(("any", "anything", "anywhere", "either", "whatever", "preference", "matter", "open"))
_MAY_ASK = re.compile(r"\b(?:does|do|is|are) (?:it|that|this|they|the|there)\b|\b(?:whether|if)\b", re.IGNORECASE)
_MAY_BOUND = re.compile(r"\b(?:least|most|than|or more|or better|above|over|under)\b", re.IGNORECASE)


def lesson_of(turn: TypedTurn, spotter: Spotter, prompter: Prompter, is_complete: bool) -> Lesson:
    """`is_complete` is for a corpus that labels every type of act, such as DSTC2."""
    words, context = set(split_words(turn.text.replace(" n't", "nt"))), prompter.context(turn.system, turn.today)
    labels = [label for fact in turn.labelled for label in _labels(fact, turn, spotter, True)]
    is_negative, may_ask = not words.isdisjoint(english().negations), bool(_MAY_ASK.search(turn.text))
    markers = {marker: float(marker in turn.user.types) for marker in MARKERS}
    markers["indifferent"] = float(any(item.value == DONTCARE_TEXT and not item.slot for item in turn.user))
    del markers["ack"], markers["books"]
    topics = [profile.number for profile in spotter.profiles if turn.topic and profile.form in ("topic", "text")]
    labels += [Label(slot, WANTS, turn.topic, is_certain=False) for slot in topics[: 1 if is_complete else None]]
    if not is_complete:
        labels += [label for fact in turn.plausible for label in _labels(fact, turn, spotter, False)]
        for profile in spotter.profiles:
            slot, may_waive = profile.number, is_negative or not words.isdisjoint(_MAY_WAIVE)
            stances = [WAIVES] * may_waive + [ASKS] * (may_ask and profile.form == "flag")
            labels += [Label(slot, stance, is_certain=False) for stance in stances]
            is_held = any(fact.slot == profile.slot.name and fact.value for fact in turn.labelled | turn.plausible)
            if profile.references and is_held:
                labels.append(Label(slot, WANTS, is_reference=True, is_certain=False))
        labels += [label._replace(stance=CHECKS, is_certain=False) for label in labels if label.value and may_ask]
        markers = {"repeat": 0.0, "restart": 0.0, "thankyou": float(any(word.startswith("thank") for word in words))}
        markers |= {"help": 0.0} if len(words) > 6 else {}
        markers |= (
            {"bye": 1.0} if "bye" in turn.user.types else {} if turn.is_last or not turn.labelled else {"bye": 0.0}
        )
        markers |= {} if is_negative or not words.isdisjoint(_MAY_WAIVE) else {"indifferent": 0.0}
        markers |= {} if is_negative or words & {"nope", "nah"} else {"negate": 0.0}
    if not any(word.startswith(("book", "reserv")) for word in words) and turn.labelled:
        markers["books"] = 0.0
    return Lesson(turn.text, context, labels, markers, is_negative and not is_complete)


def _labels(fact: Fact, turn: TypedTurn, spotter: Spotter, is_certain: bool) -> Iterator[Label]:
    domain = spotter.domain
    if fact.slot not in domain.slot_names:
        return
    slot = (domain.named_slot or NAME) if fact.slot == NAME_SLOT and fact.value else domain.slot_names.index(fact.slot)
    profile = spotter.profiles[slot]
    if fact.value == DONTCARE_TEXT or fact.value is None:
        yield Label(slot, WAIVES if fact.value else ASKS, is_certain=is_certain)
    elif fact.value.startswith(REFERENCE_LEAD):
        yield Label(slot, _STANCES[fact.type], is_reference=True, is_certain=is_certain)
    elif profile.form == "flag":
        is_yes = domain.slots[slot].values[spotter.lexicon.terms.flags[slot][0]].casefold() == fact.value
        yield Label(slot, WANTS if is_yes else REFUSES, is_certain=is_certain)
    else:
        relation = "" if is_certain and not profile.scale and not _MAY_BOUND.search(turn.text) else None
        yield Label(slot, _STANCES[fact.type], fact.value, relation=relation, is_certain=is_certain)
