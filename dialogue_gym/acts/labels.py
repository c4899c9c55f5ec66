"""System acts in the three-level labels of Griol et al. (2008): (act:concepts:attributes)."""

import re
from collections.abc import Collection, Iterable

from dialogue_gym.acts.act import Act, Item

_FIRST_LEVEL = {
    "hello": "Opening",
    "bye": "Closing",
    "repeat": "Not-Understood",
    "reqmore": "New-Query",
    "ack": "Acceptance",
    "affirm": "Acceptance",
    "negate": "Rejection",
    "deny": "Rejection",
}


def three_level_labels(act: Act | str, requestable: Collection[str] = (), values: bool = False) -> str:
    """Label a system act: `request(departure_date)` gives `(Question:Departure-Date:Nil)`.

    `requestable` names the slots that an answer can be about. With `values`, attributes read `Origin[Valencia]`.
    """
    act = Act.parse(act)

    def label(first: str, concepts: Iterable[Item], attributes: Iterable[Item] = ()) -> str:
        second = dict.fromkeys(_title(item.slot) for item in concepts if item.slot)
        third = dict.fromkeys(_attribute(item, values) for item in attributes if item.slot and item.value is not None)
        return f"({first}:{','.join(second) or 'Nil'}:{','.join(third) or 'Nil'})"

    # Values that are only mentioned belong to the concept being confirmed, where there is one.
    mentioned = [item for item in act if item.type == "confreq" and item.value is not None]
    confirms_concept = any(item.type == "confirm" and item.slot and item.value is None for item in act)
    labels = []
    for item in act:
        alike = [other for other in act if other.type == item.type]
        if item.type == "inform":
            answered = [other for other in alike if other.slot in requestable and other.slot != "name"]
            entity = [other for other in alike if other.slot == "name"]
            attributes = [other for other in alike if other not in entity] if answered else alike
            labels.append(label("Answer", answered or entity, attributes))
        elif item.type == "select":
            labels.append(label("Question", alike, alike))
        elif item.type == "request" or (item.type == "confreq" and item.value is None):
            labels.append(label("Question", [item]))
        elif item.type == "confirm" and item.value is None:
            labels.append(label("Confirmation", [item], mentioned if item.slot else ()))
        elif item.type == "confirm" or (item.type == "confreq" and not confirms_concept):
            labels.append(label("Confirmation", [item], [item]))
        elif item.type != "confreq":
            labels.append(label(_FIRST_LEVEL.get(item.type, "Undefined"), alike, alike))
    return "".join(dict.fromkeys(labels)) or label("Undefined", ())


def _title(slot: str) -> str:
    return "-".join(word.capitalize() for word in re.split(r"[\s_-]+", slot))


def _attribute(item: Item, with_value: bool) -> str:
    name = _title(item.slot or "")
    return f"{name}[{'' if item.equal else 'not '}{item.value}]" if with_value else name
