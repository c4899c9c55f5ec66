"""A corpus's typed turns, one domain at a time, and how well they are read.

Such labels have faults, chiefly omissions. So an item that is read but not labelled counts neither way if
- the dialogue's goal has it, or the wizard's form does at this turn or later;
- it is a request that the next system turn answers;
- it names an entity that the system has named, or waives a slot that the system has just asked for.

A labelled item counts neither way if
- its value is not in the text, and the wizard's form held it before the turn;
- it states a yes-or-no slot that the turn is also labelled as asking for.

Nor does a value that is the domain's own name, as in `type=hotel`, which is labelled about half of the time.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from dialogue_gym.acts.act import DONTCARE_TEXT, Act, Item, split_bound
from dialogue_gym.acts.scores import MAX_TEXT_LENGTH
from dialogue_gym.acts.transcript import Transcript, Turn
from dialogue_gym.domains.coded.calendar import first_day
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.sets.acts import by_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet
from dialogue_gym.domains.sets.vocabulary import own_vocabulary
from dialogue_gym.words.model import WordsSource
from dialogue_gym.words.text import split_words
from dialogue_gym.words.typed.network import Network
from dialogue_gym.words.typed.reader import TextReader
from dialogue_gym.words.typed.slots import REFERENCE_LEAD

SURE = 0.9
_MOST_WORDS = 80
_ANSWERS = ("yes", "no")


class Fact(NamedTuple):
    """An item with a slot, as `inform`, `deny`, `confirm` or `request`, in lower case and without a bound's sign."""

    type: str
    slot: str
    value: str | None


class TypedTurn(NamedTuple):
    """`topic` is its domain's name in a set. `plausible` has what it may say although it is not so labelled."""

    topic: str
    system: Act
    text: str
    user: Act
    labelled: set[Fact]
    plausible: set[Fact]
    today: int
    is_last: bool


def facts_of(items: Iterable[Item], checks: bool = True) -> set[Fact]:
    """Without `checks`, a check counts as a statement, as in a corpus that labels none."""
    facts = set()
    for item in items:
        if item.slot and item.slot not in (DOMAIN_SLOT, "booking"):
            kind = "confirm" if item.type == "confirm" and checks else "inform"
            kind = "request" if item.value is None else kind if item.equal else "deny"
            value = item.value and split_bound(item.value)[1].casefold()
            facts.add(Fact(kind, NAME_SLOT if item.slot == NAMED_SLOT else item.slot, value))
    return facts


def typed_turns(domain: Domain | DomainSet, transcripts: Iterable[Transcript]) -> Iterator[TypedTurn]:
    """Those with words. In a set, a turn without labels goes on with the last domain, and one about two is left out."""
    for call in transcripts:
        topic, turns = "", [*call.turns, Turn(Act())]
        for at, turn in enumerate(turns):
            if turn.user is None or not turn.words:
                continue
            if isinstance(domain, DomainSet):
                parts = {name: act for name, act in by_domain(domain, turn.user).items() if name}
                stating = [name for name, act in parts.items() if any(item.value for item in act)]
                named = [str(item.value) for item in turn.user if item.slot == DOMAIN_SLOT]
                replied = [name for name in by_domain(domain, turns[at + 1].system) if name]
                topic = next(iter([*stating, *named, *parts, *filter(None, [topic]), *replied]), "")
                if topic not in domain.domains or len({*stating, *named}) > 1:
                    continue
            if len(turn.words) <= MAX_TEXT_LENGTH and len(split_words(turn.words)) <= _MOST_WORDS:
                yield _typed_turn(domain, topic, call, turns, at)


def _typed_turn(domain: Domain | DomainSet, topic: str, call: Transcript, turns: list[Turn], at: int) -> TypedTurn:
    def own(items: Iterable[Item]) -> set[Fact]:
        return facts_of(_own(domain, topic, Act(items)))

    def held(forms: Iterable[dict[str, str] | None]) -> set[Fact]:
        return own(Item("inform", *pair) for form in forms for pair in (form or {}).items())

    turn, reply, goals = turns[at], turns[at + 1], [goal for goal in (call.goal, call.first_goal) if goal]
    user, text = _own(domain, topic, turn.user or Act()), str(turn.words)
    labelled, before = facts_of(user), held(earlier.goal_label for earlier in turns[max(at - 1, 0) : at])
    doubtful = {
        fact
        for fact in labelled
        if fact.value == topic
        or (fact.value in _ANSWERS and Fact("request", fact.slot, None) in labelled)
        or (fact in before and fact.value not in (*_ANSWERS, DONTCARE_TEXT) and str(fact.value) not in text.casefold())
    }
    plausible = doubtful | held([*(later.goal_label for later in turns[at:]), *(goal.constraints for goal in goals)])
    plausible |= own(Item("request", slot) for goal in goals for slot in goal.requests)
    plausible |= own(Item("request", item.slot) for item in reply.system if item.value)
    plausible |= own(Item("inform", item.slot, DONTCARE_TEXT) for item in turn.system if item.slot and not item.value)
    named = own(item._replace(type="inform") for earlier in turns[: at + 1] for item in earlier.system)
    plausible |= {fact for fact in named if fact.slot == NAME_SLOT and fact.value}
    system = _own(domain, topic, turn.system)
    system = system if system.items or not at else Act([Item("reqmore")])
    return TypedTurn(topic, system, text, user, labelled - doubtful, plausible, first_day(call), reply.user is None)


def view_of(domain: Domain | DomainSet, topic: str) -> Domain:
    """The domain in which a turn is read."""
    return own_vocabulary(domain, topic) if isinstance(domain, DomainSet) else domain


def judged(
    domain: Domain | DomainSet, turns: Iterable[TypedTurn], model: WordsSource = None, network: Network | None = None
) -> Iterator[tuple[TypedTurn, set[Fact], dict[Fact, float]]]:
    """Each turn with its top act's items, and the score of each item. A reference stands for its labelled value."""
    turns, readers = list(turns), dict[str, TextReader]()
    checks = any(fact.type == "confirm" for turn in turns for fact in turn.labelled)
    for turn in turns:
        if turn.topic not in readers:
            readers[turn.topic] = TextReader(view_of(domain, turn.topic), model, network=network)
        readers[turn.topic].note(turn.system, turn.today)
        values = {
            fact.slot: fact for fact in (*sorted(turn.plausible, key=str), *turn.labelled) if fact.type == "inform"
        }
        scores: dict[Fact, float] = {}
        listed = []
        for act, score in readers[turn.topic].read(turn.text):
            facts = {
                values.get(f.slot, f) if str(f.value).startswith(REFERENCE_LEAD) else f for f in facts_of(act, checks)
            }
            listed.append(facts)
            scores |= {fact: scores.get(fact, 0.0) + score for fact in facts}
        yield turn, listed[0], scores


def count_readings(readings: Iterable[tuple[TypedTurn, set[Fact], dict[Fact, float]]]) -> Counter[str]:
    """What `figures_from` needs. The counts of several corpora add up."""
    counts: Counter[str] = Counter()
    for turn, found, scores in readings:
        strict, sure = facts_of(turn.user), {f for f, score in scores.items() if f.value and score >= SURE}
        counts.update(turns=1, strict=2 * len(found & strict), strict_all=len(found) + len(strict))
        counts.update(strict_sure=len(sure), strict_wrong=len(sure - strict))
        aside = {f for f in found | sure if f not in turn.labelled and (f in turn.plausible or f.value == turn.topic)}
        found, sure = found - aside, sure - aside
        counts.update(right=2 * len(found & turn.labelled), all=len(found) + len(turn.labelled))
        counts.update(sure=len(sure), wrong=len(sure - turn.labelled), values=sum(bool(f.value) for f in found))
    return counts


def figures_from(counts: Counter[str]) -> dict[str, Any]:
    """Over the items that have a slot. A figure is None where there is nothing to take it from."""
    ratios = {
        "typed_f_score": ("right", "all"),
        "sure_share": ("sure", "values"),
        "sure_but_wrong": ("wrong", "sure"),
        "strict_typed_f_score": ("strict", "strict_all"),
        "strict_sure_but_wrong": ("strict_wrong", "strict_sure"),
    }
    return {name: counts[part] / counts[whole] if counts[whole] else None for name, (part, whole) in ratios.items()}


def _own(domain: Domain | DomainSet, topic: str, act: Act) -> Act:
    if isinstance(domain, Domain):
        return act
    parts = by_domain(domain, act)
    return Act([*parts.get(topic, ()), *(item for item in parts.get(None, ()) if not item.slot)])
