"""A policy of ours, as ConvLab's system policy."""

from collections.abc import Mapping
from typing import Any

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, TAXI, DomainSet, split_slot
from dialogue_gym.errors import InputError
from dialogue_gym.policies.convlab.translation import GENERAL, Row, Translator
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.manager.dialogue_manager import DialogueManager

_DOMAINS = {"restaurant", "hotel", "attraction", "train", "hospital", "police", TAXI}


def convlab_policy(policy: Any, domain: Any = None, **options: Any) -> "ConvLabPolicy":
    """A system policy for ConvLab-3's MultiWOZ, with `init_session()` and `predict(state)`.

    `policy` is a run, an exported file or a model that was trained with MultiWOZ's folder of databases as its domain.
    For "handcrafted", give that folder as `domain`. The policy chooses each turn, and only the acts are translated.
    """
    loaded, chosen = load_policy(policy, **options, **({} if domain is None else {"domain": domain}))
    found = chosen.load_domains()
    if not (isinstance(found, DomainSet) and found.domains.keys() == _DOMAINS):
        raise InputError(
            f"ConvLab plays in MultiWOZ's seven domains, and this policy's domain is {found.name!r}; train it with "
            'MultiWOZ\'s folder of databases as its domain, or for "handcrafted" give that folder as `domain`'
        )
    return ConvLabPolicy(found, loaded, vars(chosen))


class ConvLabPolicy:
    """It keeps its own belief, so of ConvLab's state it reads only `user_action`. Give it each turn once, in order."""

    def __init__(self, domains: DomainSet, policy: Any, options: dict[str, Any]) -> None:
        self._domains, self._translator = domains.domains, Translator(domains)
        self._manager = DialogueManager(policy, book=self._book, **options)
        self.info_dict: dict[str, Any] = {}  # ConvLab's agents warn of a module without one
        self.init_session()

    def init_session(self, **unused: Any) -> None:
        """Begin a dialogue. The user speaks first."""
        self._translator.forget()
        self._start()

    def predict(self, state: Mapping[str, Any]) -> list[Row]:
        """The system's turn, as a list of `[intent, domain, slot, value]`."""
        rows = _user_rows(state)
        domains = [name for name in dict.fromkeys(row[1] for row in rows) if name in self._domains]
        if not domains:  # only a goodbye, thanks or a greeting
            return [["bye" if any(row[0] == "bye" for row in rows) else "reqmore", GENERAL, "", ""]]
        return [said for name in domains for said in self._reply(name, [row for row in rows if row[1] == name])]

    def _start(self) -> None:
        self._said, self._topic, self._knows = self._manager.start(), "", set[str]()

    def _reply(self, domain: str, rows: list[Row]) -> list[Row]:
        if "bye" in self._said.types:  # ConvLab's user talks on, so it is as if it rang again
            self._start()
        items = self._translator.heard(domain, rows, self._said)
        if domain not in self._knows:
            items = list(dict.fromkeys([*self._translator.wishes(domain), *items]))
        opening = [Item("inform", DOMAIN_SLOT, domain)] * (domain != self._topic or not items)
        self._said, self._topic = self._manager.respond(Act([*opening, *items]), courteous=False), domain
        self._knows.add(domain)
        return self._translator.spoken(self._said)

    def _book(self, name: str, details: dict[str, str]) -> str:
        """Everything is free. The reference is the entity's row, and that of a taxi a phone number."""
        own = self._domains[split_slot(next(iter(details)))[0]]
        return own.slots[-2].values[own.slots[0].values.index(name)]


def _user_rows(state: Any) -> list[Row]:
    given = state.get("user_action") if isinstance(state, Mapping) else None
    if not isinstance(given, list | tuple) or not all(isinstance(row, list | tuple) and len(row) == 4 for row in given):
        raise InputError('predict takes a state whose "user_action" is a list of [intent, domain, slot, value]')
    return [[str(part or "").strip().lower() for part in row] for row in given]
