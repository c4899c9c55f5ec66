"""Reading what one person types, or what a speech recogniser heard, in the course of a dialogue."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import MAX_HYPOTHESES
from dialogue_gym.acts.scores import checked_texts
from dialogue_gym.acts.transcript import NBest
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, Domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.sets.acts import by_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified
from dialogue_gym.domains.sets.vocabulary import own_vocabulary, shared_vocabulary
from dialogue_gym.errors import InputError, unknown, whole_number
from dialogue_gym.words.model import WordsSource, load_words_model
from dialogue_gym.words.typed.network import Network, load_network
from dialogue_gym.words.typed.one_domain import DomainReader

_NAMED = 0.4  # the mean score, over the domains' readings, from which a domain counts as named
_MARGIN = 0.35  # items by which another domain's reading must say more than that of the domain in focus
_OF_A_GUESS = 0.4  # items that a value counts for which the domain lacks
_LEAST_SCORE = 0.002

Texts = str | Iterable[tuple[str, float]]


class TextReader:
    """Turns English text into scored acts, for a domain or a set of them. `decoder` is a file from `fit words`.

    With a set, acts come as the system hears them: `inform(domain=hotel,area=north)`.
    """

    def __init__(
        self, domain: Any = "towninfo", decoder: WordsSource = None, *, network: Network | None = None
    ) -> None:
        self.domain = domain if isinstance(domain, Domain | DomainSet) else load_domain(domain)
        self.best_text = ""  # of those that were read last
        self._focus: str | None = None
        self._heard_as: dict[str, str] = {}
        if isinstance(self.domain, DomainSet):
            members = {name: own_vocabulary(self.domain, name) for name in self.domain.domains}
            shared, numbers = shared_vocabulary(self.domain)
            self._heard_as = {slot: shared.slots[number].name for slot, number in numbers.items()}
        else:
            members = {"": self.domain}
        model, network = load_words_model(decoder), network or load_network()
        self._readers = {name: DomainReader(member, model, network) for name, member in members.items()}

    def understand(
        self, text: Texts, after: Act | str = "hello()", *, today: date | None = None, focus: str | None = None
    ) -> NBest:
        """The likeliest acts, as (act, score) pairs, for a reply to the system act `after`.

        `text` may be a recogniser's (text, score) pairs. `today` is for words such as "tomorrow". In a set, `focus` is
        the domain that the dialogue is about, unless `after` shows it.
        """
        if today is not None and not isinstance(today, date):
            raise InputError(f"today must be a datetime.date, not {type(today).__name__}")
        self._check_slots(Act.parse(after))
        self.note("hello()")
        has_calendar = isinstance(self.domain, Domain) and self.domain.traits.has_calendar
        self.note(after, (today or date.today()).toordinal() if today or has_calendar else 0, focus=focus)
        return self.read(text)

    __call__ = understand

    def note(
        self,
        system_act: Act | str,
        first_day: int = 0,
        offers: Sequence[str] = (),
        offer: int | None = None,
        *,
        wishes: Act | None = None,
        focus: str | None = None,
    ) -> None:
        """Take in what the system has said, the names that it has offered so far, and the row of the latest offer.

        `first_day` is the ordinal of today's date, and `wishes` what the person wants so far.
        """
        parts: dict[str | None, Act] = {None: Act.parse(system_act)}
        if isinstance(self.domain, DomainSet):
            if focus is not None and focus not in self._readers:
                raise unknown("domain", focus, self._readers)
            parts = self._by_domain(parts[None])
            self._focus = focus or next(filter(None, reversed(parts)), None)
        for name, reader in self._readers.items():
            act = Act([*parts.get(name, ()), *parts.get(None, ())])
            is_meant = not name or name == self._focus
            context = reader.prompter.context(act if is_meant or act.items else "reqmore()", first_day)
            if is_meant:
                context = context._replace(offers=tuple(offers), offer=offer, wishes=wishes or Act())
            reader.context = context

    def read(self, texts: Texts, n_best: int = MAX_HYPOTHESES) -> NBest:
        """As `understand`, after the act that `note` was given. The acts may hold values that the domain lacks."""
        scored = checked_texts(texts)[:MAX_HYPOTHESES]
        total, scores = max(sum(score for _, score in scored), 1.0), defaultdict[Act, float](float)
        for text, score in scored:
            for act, p in self._read_in_a_set(text) if self._heard_as else self._readers[""].read(text):
                scores[act] += p * score / total
        self.best_text = scored[0][0] if scored else self.best_text
        ranked = sorted(scores.items(), key=lambda pair: -pair[1])[: whole_number("n_best", n_best, 1)]
        return [(act, min(score, 1.0)) for rank, (act, score) in enumerate(ranked) if score >= _LEAST_SCORE or not rank]

    def _check_slots(self, act: Act) -> None:
        names = [*self._heard_as, *(slot for reader in self._readers.values() for slot in reader.domain.slot_names)]
        for item in act:
            if item.slot and item.slot.casefold() not in (*map(str.casefold, names), "count"):
                raise unknown("slot", item.slot, names)

    def _by_domain(self, act: Act) -> dict[str | None, Act]:
        """A slot that is written without its domain belongs to any domain that has it."""
        assert isinstance(self.domain, DomainSet)
        is_bare = {item: item.slot not in self._heard_as for item in act}
        parts = by_domain(self.domain, Act(item for item in act if not is_bare[item]))
        return {None: Act(item for item in act if is_bare[item]), **{name: own for name, own in parts.items() if name}}

    def _read_in_a_set(self, text: str) -> NBest:
        """Each domain reads the text. The one that it names counts, or else the one that makes most of it."""
        lists = {name: reader.read(text) for name, reader in self._readers.items()}
        votes: Counter[str] = Counter()
        for act, score in (pair for nbest in lists.values() for pair in nbest):
            for item in act:
                if item.slot == DOMAIN_SLOT and item.value in lists and item.equal:
                    votes[item.value] += score / len(lists) / sum(p for _, p in lists[item.value])  # type: ignore[assignment]
        said = {name: self._items_said(name, nbest) for name, nbest in lists.items()}
        named = [name for name, share in votes.items() if share >= _NAMED]
        best = max(named or said, key=lambda name: said[name] + _MARGIN * (name == self._focus))
        is_alone = all(said[best] > count + _MARGIN for name, count in said.items() if name != best)
        is_told = bool(named) or (is_alone and best != self._focus)
        return [(Act(self._as_heard(act, best, is_told)), score) for act, score in lists[best]]

    def _items_said(self, name: str, nbest: NBest) -> float:
        codec = self._readers[name].prompter.codec
        return sum(
            score * (_OF_A_GUESS if codec.is_unknown(item) else 1)
            for act, score in nbest
            for item in act
            if item.slot and item.slot != DOMAIN_SLOT
        )

    def _as_heard(self, act: Act, name: str, is_told: bool) -> Iterator[Item]:
        """Other domains that the text names are left out, as a turn covers one. So no marker carries a value."""
        carriers = [item.type for item in act if item.value and item.equal and item.type not in ("confirm", "inform")]
        yield from (Item(kind) for kind in carriers[:1] if kind != "deny")
        if is_told or any(item.slot in (NAME_SLOT, NAMED_SLOT) and item.value for item in act):
            yield Item("inform", DOMAIN_SLOT, name)
        for item in (item._replace(type="inform") if item.type in carriers and item.equal else item for item in act):
            if item.slot == NAMED_SLOT:
                yield item._replace(slot=NAME_SLOT)
            elif item.slot != DOMAIN_SLOT:
                yield item._replace(slot=item.slot and self._heard_as[qualified(name, item.slot)])
