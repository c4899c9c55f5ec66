"""The owner's own function from text to acts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.scores import checked_texts, checked_total
from dialogue_gym.acts.transcript import NBest
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import slots_by_name
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.own_code import takes

_EXAMPLE = '[("inform(food=thai)", 0.9)]'


class OwnDecoder:
    """Calls `understand(text, system_act)` for each text, and checks what it returns."""

    def __init__(self, understand: Callable[[str, Act], Any], domain: Domain | DomainSet) -> None:
        self._understand = understand
        self._name = f"decoder={getattr(understand, '__name__', type(understand).__name__)}"
        if isinstance(understand, type) or not takes(understand, ("text", "system_act")):
            raise InputError(f"{self._name} must be a function of two arguments, the text and the system's last act")
        heard = encode_set(domain)[0].slot_names if isinstance(domain, DomainSet) else []
        self._slots = {name.casefold(): name for name in (*heard, *slots_by_name(domain))}

    def read(self, texts: str | Iterable[tuple[str, float]], system_act: Act) -> NBest:
        """Best first. Each reading's score is weighted by that of its text."""
        scored, scores = checked_texts(texts), defaultdict[Act, float](float)
        total = max(1.0, sum(score for _, score in scored))
        for text, weight in scored:
            returned = self._understand(text, system_act)
            try:
                readings = self._checked(returned)
            except InputError as error:
                raise InputError(f"{self._name}, given {text[:80]!r}: {error}") from None
            for act, score in readings:
                scores[act] += score * weight / total
        return sorted(scores.items(), key=lambda pair: -pair[1])

    def _checked(self, returned: Any) -> NBest:
        is_list = isinstance(returned, Iterable) and not isinstance(returned, str | Act | dict)
        pairs: list[Any] = list(returned) if is_list else [None]
        if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
            raise InputError(f"it must return (act, score) pairs such as {_EXAMPLE}, and not {repr(returned)[:80]}")
        total = max(1.0, checked_total([score for _, score in pairs], "its acts"))
        readings = [(Act.parse(act), float(score) / total) for act, score in pairs if score > 0]
        for item in (item for act, _ in readings for item in act):
            if item.slot is not None and item.slot.casefold() not in self._slots:
                raise unknown("slot", item.slot, self._slots.values())
        return readings
