"""A manager's work among several domains: finding the clerk that a turn is for, and joining the replies."""

from collections.abc import Iterator
from functools import partial
from inspect import signature
from typing import Any

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.scores import checked_total
from dialogue_gym.acts.transcript import Booking, NBest
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.sentences import about_domain, sentence, unknown_notice
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN, under
from dialogue_gym.domains.sets.coded import encode_set
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet, qualified, split_slot
from dialogue_gym.policies.manager.booking import Book, Cancel
from dialogue_gym.policies.manager.clerk import HELLO, REPEAT, REQMORE, Clerk
from dialogue_gym.policies.manager.lines import RoutedLine
from dialogue_gym.policies.manager.sorting import Sorter

_SURE = 0.5  # of a domain, and of a turn that is only about the dialogue itself
_AGREEING = ("affirm", "ack")
_ABOUT_THE_LAST = (*_AGREEING, "negate", "thankyou")  # with a move to another domain, these are not about that


class Reception:
    """Offers what a `Clerk` does, with slots such as `hotel-area`. `topic` is the domain that was last spoken of."""

    def __init__(self, domains: DomainSet, line: RoutedLine, book: Book | None, cancel: Cancel | None) -> None:
        self.domain, self._line, self._names = domains, line, list(domains.domains)
        self.clerks = {
            name: Clerk(side, line, book and partial(_book, name, _told(book, name)), cancel and _told(cancel, name))
            for name, side in zip(self._names, line.system.lanes, strict=True)
        }
        self._sorter, self._codec = Sorter(domains, self._settled), Codec(encode_set(domains)[0], strict=False)
        self.start()

    def start(self, first_day: int = 0) -> None:
        """Forget the last dialogue, with its bookings."""
        for clerk in self.clerks.values():
            clerk.start()
        self._tried: list[Booking] = []
        self._start_over()

    def _start_over(self) -> None:
        self.said = self.question = HELLO
        self.sentence = sentence(HELLO, self.domain)
        self._visited: list[str] = []  # the latest last
        self._waiting: dict[str | None, NBest] = {}  # what was said and not yet taken up; None has it for any domain

    @property
    def topic(self) -> str | None:
        return self._visited[-1] if self._visited else None

    @property
    def clerk(self) -> Clerk:
        """That of the topic."""
        return self.clerks[self.topic or self._names[0]]

    def respond(self, nbest: NBest, courteous: bool) -> Act:
        """Hypotheses may be as they are heard, `inform(domain=hotel,area=north)`, or have slots under their domains."""
        checked_total([score for _, score in nbest], "an n-best list")
        nbest = sorted(((self._sorter.checked(act), p) for act, p in nbest if p > 0), key=lambda pair: -pair[1])
        top = nbest[0][0] if nbest else Act()
        is_bare = not any(item.slot for item in top)
        if _surely("restart", nbest):
            for clerk in self.clerks.values():
                clerk.start_over()
            self._start_over()
            self._line.greet()
            if is_bare:
                return HELLO
        elif is_bare and _surely("repeat", nbest):
            return self._say_again()
        elif is_bare and _surely("help", nbest) and (self.topic is None or self.question == WHICH_DOMAIN):
            return self._note([(WHICH_DOMAIN, sentence(WHICH_DOMAIN, self.domain))])
        elif lacking := [i.value for i in top if i.slot == DOMAIN_SLOT and i.value and i.value not in self.clerks]:
            self._line.overrule([])
            self._line.ask_which()
            return self._note([(Act(), unknown_notice(self.clerk.domain, lacking[0])), self._ask_which()])
        nbest = [(Act(item for item in act if item.type != "restart"), score) for act, score in nbest]
        replies = [self._reply(self._put_off_others(nbest, courteous), courteous)]
        while (name := next(filter(None, self._waiting), None)) and self._is_done_with(replies[-1][0]):
            replies = [reply for reply in replies if reply[0] != REQMORE]
            replies.append(self._reply([(self._naming(name, act), p) for act, p in self._waiting.pop(name)], courteous))
        if "bye" in replies[-1][0].types:
            others = (clerk.desk for clerk in self.clerks.values() if clerk.desk and clerk is not self.clerk)
            replies[-1:-1] = [(Act(), text) for desk in others for text in desk.reminders()]
        return self._note(replies)

    def beg_pardon(self) -> Act:
        """For words that were not understood at all. They cost no turn."""
        if self.topic is None or self.question == WHICH_DOMAIN:
            self.said = WHICH_DOMAIN if self.said == REPEAT else REPEAT
            self.sentence = sentence(self.said, self.domain, topic=self.topic)
        else:
            self.said, self.sentence = under(self.topic, self.clerk.beg_pardon()), self.clerk.sentence
        return self.said

    def as_meant(self, act: Act, text: str | None) -> Act:
        """With each slot under its domain and each reference resolved, where the domain is clear."""
        parts, items = self._parts(self._sorter.checked(act), True), list[Item]()
        for name, part in parts.items():
            if name is None:
                return act
            own = self._sorter.own(name, part, True)
            own = self.clerks[name].as_meant(own, text if len(parts) == 1 and own.items else None)
            items += self._naming(name, under(name, own)) if name != self.topic else under(name, own)
        return Act(items)

    @property
    def bookings(self) -> tuple[Booking, ...]:
        return tuple(self._tried)

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        chances = zip(self._names, self._line.system.routers["belief"][0].tolist(), strict=False)
        domains = {name: p for name, p in sorted(chances, key=lambda pair: -pair[1]) if p > 0}
        return {DOMAIN_SLOT: domains} | self._of_all("belief")

    @property
    def doubts(self) -> dict[str, float]:
        return {DOMAIN_SLOT: 0.0} | self._of_all("doubts")

    def _of_all(self, field: str) -> dict[str, Any]:
        started = (self._names[lane] for lane in members_of(self._line.system.routers["started"][0]))
        return {qualified(name, slot): of for name in started for slot, of in getattr(self.clerks[name], field).items()}

    def _parts(self, act: Act, courteous: bool) -> dict[str | None, Act]:
        """What the act says of each domain, the topic first. A yes before a move is for the proposal that is open."""
        parts = self._sorter.parts(act, self._visited, courteous)
        if not courteous or self.topic in parts or None in parts:
            return parts
        agrees = [item for item in act if item.type in _AGREEING and item.slot is None]
        parts = {name: _without_markers(part) for name, part in parts.items()}
        return {self.topic: Act(agrees), **parts} if agrees and self._awaits_yes else parts

    @property
    def _awaits_yes(self) -> bool:
        return bool(self.topic and (desk := self.clerk.desk) and desk.proposes(self.clerk.talk.question))

    def _put_off_others(self, nbest: NBest, courteous: bool) -> NBest:
        """The list for the first domain of the best hypothesis. What it says of others waits until that is done."""
        first, *others = self._parts(nbest[0][0], courteous) if nbest else [None]
        if first is None or not (courteous or others):
            return nbest
        by_name = [(self._parts(act, courteous), score) for act, score in nbest]
        for name in others:
            self._waiting[name] = self._with_waiting(name, [(parts[name], p) for parts, p in by_name if name in parts])
        is_told = first != self.topic or self.question == WHICH_DOMAIN or self._line.doubts_domain
        own = [(parts[first], score) for parts, score in by_name if first in parts]
        return [(self._naming(first, act) if is_told else act, score) for act, score in own]

    def _reply(self, nbest: NBest, courteous: bool) -> tuple[Act, str]:
        line = self._line
        heard = [(self._sorter.as_heard(act, self.topic), score) for act, score in nbest]
        stays = courteous and self.topic and not any(item.slot == DOMAIN_SLOT for act, _ in heard for item in act)
        line.route([] if stays else self._codec.encode_nbest(heard))  # a turn that does not fit is then no move
        name, leaves = self._names[line.focus], bool(nbest) and "bye" in nbest[0][0].types
        if courteous and line.doubts_domain and not leaves:
            self._waiting[None] = self._with_waiting(None, [(_without_markers(act), score) for act, score in nbest])
            line.overrule([])
            line.ask_which()
            return self._ask_which()
        clerk, is_move = self.clerks[name], name != self.topic or self.question == WHICH_DOMAIN
        nbest = self._with_waiting(None, self._with_waiting(name, nbest)) if is_move else nbest
        own = [(self._sorter.own(name, act, courteous), score) for act, score in nbest]
        if courteous and is_move:
            own = [(clerk.talk.opening(act), score) for act, score in own]
        tried, act = len(clerk.bookings), clerk.respond(own, courteous)
        line.finish()
        self._tried += (_under(name, booking) for booking in clerk.bookings[tried:])
        if act is WHICH_DOMAIN:
            return self._ask_which()
        news = self._leave() if name != self.topic else []
        news += [about_domain(clerk.domain)] * (is_move and not leaves)
        self._visited = [*(other for other in self._visited if other != name), name]
        return under(name, act), " ".join([*news, clerk.sentence])

    def _ask_which(self) -> tuple[Act, str]:
        return WHICH_DOMAIN, " ".join([*self._leave(), sentence(WHICH_DOMAIN, self.domain, topic=self.topic)])

    def _leave(self) -> list[str]:
        """No later yes answers what was asked in the topic. Someone who leaves a proposal open is told so."""
        if self.topic is None:
            return []
        self.clerk.talk.question = REQMORE
        return self.clerk.desk.leave() if self.clerk.desk else []

    def _is_done_with(self, reply: Act) -> bool:
        """Whether a reply leaves nothing for the user to answer."""
        return reply == REQMORE or (reply != WHICH_DOMAIN and self.clerk.talk.is_closing)

    def _with_waiting(self, name: str | None, nbest: NBest) -> NBest:
        """The best of what has waited is added to each hypothesis, unless that gives its slots anew."""
        waited = next(iter(self._waiting.pop(name, ())), (Act(), 0))[0]
        return [
            (Act([*(item for item in waited if item.slot not in {new.slot for new in act}), *act]), score)
            for act, score in nbest
        ]

    def _naming(self, name: str, act: Act) -> Act:
        return Act([Item("inform", DOMAIN_SLOT, name), *act])

    def _say_again(self) -> Act:
        if self.said == REPEAT:
            self.said, self.sentence = self.question, sentence(self.question, self.domain, topic=self.topic)
        return self.said

    def _note(self, replies: list[tuple[Act, str]]) -> Act:
        self.said = Act(item for act, _ in replies for item in act)
        self.sentence = " ".join(text for _, text in replies)
        if replies[-1][0] == WHICH_DOMAIN:
            self.question = WHICH_DOMAIN
        elif self.topic:
            self.question = under(self.topic, self.clerk.talk.question)
        return self.said

    def _settled(self, sources: list[str], courteous: bool) -> str | None:
        """The first source counts. A person who means "the same day" may not have said which, so then the latest."""
        slots = dict(map(split_slot, sources))
        names = [name for name in (*list(slots)[:1], *self._visited[::-1] * courteous) if name in self._visited]
        values = (self.clerks[name].settled(slots[name], courteous) for name in names if name in slots)
        return next(filter(None, values), None)


def _surely(kind: str, nbest: NBest) -> bool:
    having = sum(score for act, score in nbest if kind in act.types)
    return bool(nbest) and kind in nbest[0][0].types and having >= _SURE * sum(score for _, score in nbest)


def _without_markers(act: Act) -> Act:
    return Act(_unmarked(act))


def _unmarked(act: Act) -> Iterator[Item]:
    for item in act:
        if item.type not in _ABOUT_THE_LAST:
            yield item
        elif item.slot:
            yield item._replace(type="inform")


def _told(callback: Any, name: str) -> Any:
    """A callback that has a parameter `domain` is given the domain's name."""
    try:
        return partial(callback, domain=name) if DOMAIN_SLOT in signature(callback).parameters else callback
    except ValueError:  # it is built in
        return callback


def _book(domain: str, book: Book, name: str, details: dict[str, str]) -> Any:
    return book(name, _under(domain, Booking(name, details, None)).details)


def _under(domain: str, booking: Booking) -> Booking:
    return booking._replace(details={qualified(domain, slot): value for slot, value in booking.details.items()})
