"""A dialogue's first and final goal. The order of their domains and their links stand only in the user's task."""

import re
from collections import Counter

from dialogue_gym.acts.act import DONTCARE_TEXT
from dialogue_gym.acts.transcript import Goal
from dialogue_gym.corpus.convlab.labels import REFERENCE, Dialogue, Values
from dialogue_gym.corpus.convlab.vocabulary import Vocabulary
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sets.model import TAXI, TAXI_ENDS, qualified

_OPENINGS = {
    "restaurant": "for a restaurant|place to dine|particular restaurant",
    "hotel": "for a hotel|place to stay|particular hotel",
    "attraction": "for an attraction|places to go|particular attraction",
    "train": "for a train",
    TAXI: "book a taxi",
}
_SAME = {"same day": "day", "same group of people": "people", "same area": "area", "same price range": "price range"}
# How the instructions speak of a wish whose value they do not spell out, or spell as they do another's
_WISHED = {
    **{"internet": "wifi", "parking": "parking", "stars": "star of", "type": "type of", "price range": "price range"},
    **{"departure": "depart from", "destination": "go to", "leave at": "leave after", "arrive by": "arrive by"},
    **{"book people": "people", "book stay": "nights", "area": "same area", "day": "same day", "book day": "same day"},
}
_ASKED = {
    **{"duration": "travel time", "leave at": "departure time", "arrive by": "arrival time", "stars": "star"},
    **{"entrance fee": "fee", "food": "food"},
}
_TAG = re.compile(r"</?span[^<>]*>")


def plain_task(dialogue: Dialogue) -> str:
    """The user's instructions, without their markup."""
    return _TAG.sub("", dialogue.task)


def goals_of(
    dialogue: Dialogue, words: dict[str, Vocabulary], is_set: bool, tally: Counter[str]
) -> tuple[Goal | None, Goal | None]:
    """The first is None unless the corpus says that it differs, as then it is better inferred from the acts."""
    tasks = _tasks_by_domain(dialogue, words)
    if not tasks:
        return None, None
    first, final = (_spelt(values, words, tasks) for values in (dialogue.first, dialogue.final))
    for name, own in words.items():
        if name in tasks and _is_leftover(own, first[name], tasks[name]):
            kept = final[name] | {slot: first[name][slot] for slot in own.details if slot in first[name]}
            tally["leftovers"] += kept != first[name]
            first[name] = kept

    def called(domain: str, slot: str) -> str:
        return qualified(domain, slot) if is_set else slot

    asked = [
        (name, words[name].slot(slot))
        for name, task in tasks.items()
        for slot in _in_order(
            {slot: _ASKED.get(slot, slot) for slot in dialogue.requests.get(name, ())}, task.partition("make sure")[2]
        )
    ]
    requests = tuple(called(name, slot) for name, slot in asked if slot not in (NAME_SLOT, words[name].slot(REFERENCE)))
    domains, links = (tuple(tasks), _links(tasks, final, words)) if is_set else ((), {})
    before, after = (
        Goal(
            {called(name, slot): held[name][slot] for name in held for slot in held[name]},
            requests,
            None,
            domains,
            links,
        )
        for held in (first, final)
    )
    return before if is_set or before != after else None, after


def _tasks_by_domain(dialogue: Dialogue, words: dict[str, Vocabulary]) -> dict[str, str]:
    """Each domain's part of the task, in order."""
    task = plain_task(dialogue).lower()
    starts = {
        name: found.start() if (found := re.search(_OPENINGS.get(name, re.escape(name.lower())), task)) else len(task)
        for name in dialogue.final | dialogue.requests
        if name in words
    }
    ordered = sorted(starts, key=starts.__getitem__)
    ends = [*(starts[name] for name in ordered[1:]), len(task)]
    return {name: task[starts[name] : end] for name, end in zip(ordered, ends, strict=False)}


def _spelt(values: Values, words: dict[str, Vocabulary], tasks: dict[str, str]) -> Values:
    def wishes(name: str) -> dict[str, str]:
        own, task = values.get(name, {}), tasks[name]
        phrases = {slot: _WISHED[slot] if _WISHED.get(slot, "\n") in task else text for slot, text in own.items()}
        pairs = (words[name].wish(words[name].slot(slot), own[slot]) for slot in _in_order(phrases, task))
        return {slot: value for slot, value in pairs if value != DONTCARE_TEXT}

    return {name: wishes(name) for name in tasks}


def _in_order(phrases: dict[str, str], task: str) -> list[str]:
    """The slots as the instructions list them, which is mostly how the user goes through them. Any others follow."""
    return sorted(phrases, key=lambda slot: len(task.partition(phrases[slot].lower() or "\n")[0]))


def _is_leftover(words: Vocabulary, first: dict[str, str], task: str) -> bool:
    """A first attempt is meant to match nothing. One that does was never shown to the user.

    Without a database, MultiWOZ's instructions tell: they go on with "if there is no such".
    """
    return (
        bool(words.matching(list(first.items()))) if words.has_rows else "looking for" in task and "no such" not in task
    )


def _links(tasks: dict[str, str], final: Values, words: dict[str, Vocabulary]) -> dict[str, str]:
    links = {}
    for number, (name, task) in enumerate(tasks.items()):
        earlier = list(tasks)[:number]
        for own in (own for phrase, own in _SAME.items() if phrase in task):
            slot = words[name].slot(own)
            sources = [(other, words[other].slot(own)) for other in earlier]
            sources = [(other, called) for other, called in sources if called in final[other]]
            if slot in final[name] and sources:
                links[qualified(name, slot)] = qualified(*sources[0])
        if name == TAXI and "between the two places" in task and len(earlier) == 2:
            is_reversed = f"leave the {earlier[1]}" in task or f"arrives the {earlier[0]}" in task
            ends = zip(TAXI_ENDS, earlier[::-1] if is_reversed else earlier, strict=True)
            links |= {qualified(TAXI, end): qualified(place, NAME_SLOT) for end, place in ends}
    return links
