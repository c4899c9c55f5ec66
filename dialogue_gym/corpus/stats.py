"""Counts and shares that describe a corpus."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from dialogue_gym.acts.act import Item
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.corpus.ontology import goal_items, is_reserved
from dialogue_gym.domains.bounds.scale import scale_of
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, reference_to, split_slot

CALIBRATION_BINS = 10
RARE_SHARE = 0.01
NO_SLOT = "(no slot)"

_ActCounts = Counter[tuple[Item, ...]]


def describe_corpus(domain: Domain | DomainSet, transcripts: Iterable[Transcript]) -> dict[str, Any]:
    """The figures of `corpus stats` that need no scorer. A share is None where there is nothing to take it from."""
    acts: dict[str, _ActCounts] = {place: Counter() for place in ("system", "user", "nbest", "goals")}
    changes: Counter[bool | None] = Counter()
    successes: Counter[bool | None] = Counter()
    recognition = _Recognition()
    classes: set[str] = set()
    for transcript in transcripts:
        changes[_changes_goal(transcript)] += 1
        successes[transcript.outcome.success if transcript.outcome else None] += 1
        acts["goals"].update((item,) for item in goal_items(transcript))
        acts["system"].update(turn.system.items for turn in transcript.turns)
        acts["user"].update(turn.user.items for turn in transcript.turns if turn.user is not None)
        acts["nbest"].update(act.items for turn in transcript.turns for act, _ in turn.nbest)
        classes.update(turn.label for turn in transcript.turns[1:] if turn.label is not None)
        for turn in transcript.turns:
            if turn.nbest:
                recognition.add(turn)
    user = acts["user"]
    types = {side: _type_counts(acts[side]) for side in ("system", "user")}
    return {
        "dialogues": changes.total(),
        "user_turns": user.total(),
        "system_turns": acts["system"].total(),
        "turns_per_dialogue": _share(user.total(), changes.total()),
        "several_act_types": _share(sum(n for items, n in user.items() if len(_types(items)) > 1), user.total()),
        "no_act": _share(user[()], user.total()),
        **recognition.figures(),
        "goal_change": _share(changes[True], changes[True] + changes[False]),
        "success": _share(successes[True], successes[True] + successes[False]),
        "reply_classes": len(classes) or None,
        "acts": types,
        "rare_acts": {
            side: {kind: n for kind, n in counts.items() if n < RARE_SHARE * acts[side].total()}
            for side, counts in types.items()
        },
        "outside_ontology": {place: _outside(domain, counts) for place, counts in acts.items()},
    }


class _Recognition:
    """How the n-best lists compare with what was said."""

    def __init__(self) -> None:
        self.lists = self.hypotheses = self.top_right = self.any_right = 0
        self.top_scores = 0.0
        self.overconfidence = [0.0] * CALIBRATION_BINS

    def add(self, turn: Turn) -> None:
        top, score = turn.nbest[0]
        right = top is turn.user or top == turn.user
        self.lists += 1
        self.hypotheses += len(turn.nbest)
        self.top_right += right
        self.any_right += right or any(act == turn.user for act, _ in turn.nbest[1:])
        self.top_scores += score
        self.overconfidence[min(int(score * CALIBRATION_BINS), CALIBRATION_BINS - 1)] += score - right

    def figures(self) -> dict[str, float | None]:
        return {
            "top_accuracy": _share(self.top_right, self.lists),
            "oracle_accuracy": _share(self.any_right, self.lists),
            "mean_list_length": _share(self.hypotheses, self.lists),
            "mean_top_score": _share(self.top_scores, self.lists),
            "calibration_error": _share(sum(map(abs, self.overconfidence)), self.lists),
        }


def _changes_goal(transcript: Transcript) -> bool | None:
    """By the goal labels where there are any, else by the first and the final goal."""
    held = [turn.goal_label for turn in transcript.turns if turn.goal_label is not None]
    if not held:
        if not (transcript.first_goal and transcript.first_goal.constraints and transcript.goal):
            return None
        held = [transcript.first_goal.constraints, transcript.goal.constraints]
    first: dict[str, str] = {}
    return any(first.setdefault(slot, value) != value for values in held for slot, value in values.items())


def _types(items: tuple[Item, ...]) -> dict[str, None]:
    return dict.fromkeys(item.type for item in items) or {"null": None}


def _type_counts(acts: _ActCounts) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for items, n in acts.items():
        counts.update(dict.fromkeys(_types(items), n))
    return dict(counts.most_common())


def _outside(domain: Domain | DomainSet, acts: _ActCounts) -> dict[str, dict[str, int]]:
    """How often each unknown slot and value occurs, whatever its letter case. A slot that lists no values takes any."""
    own = {name.casefold(): slot for name, slot in slots_by_name(domain).items()}
    known = {name: set(map(str.casefold, slot.values)) for name, slot in own.items()}
    references = set(map(reference_to, own))
    if isinstance(domain, DomainSet):  # what is heard has no domain
        for name in own.keys() - {DOMAIN_SLOT}:
            known.setdefault(split_slot(name)[1], set()).update(known[name])
    slots: Counter[str] = Counter()
    values: Counter[str] = Counter()
    for items, n in acts.items():
        for _, slot, value, _ in items:
            if slot is None:
                slots.update({} if value is None else {NO_SLOT: n})
            elif (listed := known.get(slot.casefold())) is None:
                slots[slot] += n
            elif value is not None and listed and value.casefold() not in listed and not is_reserved(slot, value):
                scale = scale_of(own[slot.casefold()]) if slot.casefold() in own else None
                if value.casefold() not in references and not (scale and scale.number(value) is not None):
                    values[f"{slot}={value}"] += n
    return {"slots": dict(slots.most_common()), "values": dict(values.most_common())}


def _share(part: float, whole: int) -> float | None:
    return part / whole if whole else None
