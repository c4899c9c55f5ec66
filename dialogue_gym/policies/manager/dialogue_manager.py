"""The system side alone, for real people."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Booking, Calendar, NBest
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.domains.coded.calendar import encode_calendar, fill_all_dates
from dialogue_gym.domains.coded.codec import Codec, store, store_nbest
from dialogue_gym.domains.sentences import sentence
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError, NotRunning, whole_number
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.manager.booking import Book, Cancel, Desk, check_callbacks
from dialogue_gym.policies.manager.bounds import OwnBounds
from dialogue_gym.policies.manager.meanings import about_booking, with_name_settled
from dialogue_gym.policies.manager.memory import Hypotheses, Talk
from dialogue_gym.policies.manager.name_lookup import Directory
from dialogue_gym.system.observations.register import RegisterObservation

if TYPE_CHECKING:
    from dialogue_gym.words.typed.reader import TextReader

_HELLO, _BYE, _REPEAT = map(Act.parse, ("hello()", "bye()", "repeat()"))
_FAINT = 0.2  # the share of a text's score that acts other than null() need
_SURE = 0.5  # the share of a list's score that repeat(), help() and restart() need
_MOST_SKIPPED = 28  # offers in a row that have a value which the user has ruled out
_ANOTHER: Hypotheses = [(((coded.REQALTS, coded.NO_SLOT, coded.NO_VALUE),), 1.0)]


class DialogueManager:
    """Runs a policy on n-best lists or on text. Takes the environments' options, and uses `n_best` hypotheses.

    What no policy is trained on is answered here: unknown values, named entities, repeat(), help() and restart().
    `decoder` is a file from `fit words`. The default is the error model's, if that is of this kind, or the shipped one.
    With `task: book`, `book(name, details)` makes a booking and returns its reference, or None if it is not free.
    `cancel(reference)` cancels one.
    """

    def __init__(
        self,
        policy: Any = "handcrafted",
        domain: Any = None,
        *,
        decoder: Any = None,
        book: Book | None = None,
        cancel: Cancel | None = None,
        **options: Any,
    ) -> None:
        self._policy, self.options = load_policy(policy, **options, **({} if domain is None else {"domain": domain}))
        self.options.load_domain()  # which refuses several
        self._system = system_side(self.options)
        self.domain = self._system.domain
        self._codec, self._directory, self._decoder = Codec(self.domain), Directory(self.domain), decoder
        self._bounds = OwnBounds(self.domain)
        check_callbacks(self.domain, book, cancel)
        self._callbacks, self._notices = (book, cancel), list[str]()
        self._desk: Desk | None = None
        self._started = self._running = False
        self._first_day = 0
        self._said, self._talk = _HELLO, self._new_talk()
        if decoder is not None:
            _ = self._reader  # so that a bad file is reported at once

    def start(self, calendar: Calendar | None = None, seed: int = 0) -> Act:
        """Begin a dialogue and return the greeting. A schedule domain needs the system's calendar."""
        seeds = np.array([whole_number("seed", seed, 0) % 2**64], np.uint64)
        if (calendar is None) == self.domain.traits.has_calendar:
            raise InputError("start() takes a calendar in a schedule domain, and only there")
        if calendar is not None:
            self._first_day, self._system.calendars["free"] = encode_calendar(calendar)
            self._system.calendars["start"] = self._first_day
            fill_all_dates(self._system.calendars)
        self._bounds.forget()
        book, cancel = self._callbacks
        self._seeds, self._desk = seeds, None if book is None else Desk(self.domain, book, cancel)
        return self._greet()

    def respond(self, nbest: str | Act | Iterable[tuple[str | Act, float]], *, courteous: bool | None = None) -> Act:
        """Take in (act, score) pairs, or one certain act, and return the system's next act.

        A `courteous` manager overrules a policy whose reply would puzzle a person, such as `repeat()` to a clear turn.
        By default it is so only for one certain act to the handcrafted policy, which is tuned for noisy lists.
        """
        self._check_running()
        if courteous is None:
            courteous = isinstance(nbest, str | Act) and isinstance(self._policy, HandcraftedPolicy)
        hypotheses, unavailable = self._encode([(nbest, 1.0)] if isinstance(nbest, str | Act) else nbest)
        top, self._notices = hypotheses[0][0] if hypotheses else (), []
        has_content = bool(unavailable) or any(slot != coded.NO_SLOT for _, slot, _ in top)
        if _surely(coded.RESTART, hypotheses):
            self._greet()
            if not has_content:
                return _HELLO
        elif _surely(coded.HELP, hypotheses) and not any(kind == coded.INFORM for kind, _, _ in top):
            self._said = self._talk.help([slot for kind, slot, _ in top if kind == coded.REQUEST])
            return self._said
        elif _surely(coded.REPEAT, hypotheses) and not has_content:
            self._said = self._talk.question if self._said == _REPEAT else self._said
            return self._said
        return self._reply(hypotheses, unavailable, courteous)

    def respond_text(self, text: str | Iterable[tuple[str, float]]) -> Act:
        """Take in an English sentence, or a recogniser's (text, score) pairs, and return the system's next act."""
        nbest = self.understand(text)
        if is_understood(nbest):
            return self.respond(nbest, courteous=True)
        self._said, self._notices = self._talk.help([]) if self._said == _REPEAT else _REPEAT, []
        return self._said

    def understand(self, text: str | Iterable[tuple[str, float]]) -> NBest:
        """The scored acts that `respond_text` would take this text for. The dialogue does not move on."""
        self._check_running()
        self._reader.note(self._talk.question, self._first_day, self._talk.offers, self._talk.latest_entity)
        nbest = self._reader.read(text, self.options.n_best)
        return [(self._as_meant(self._reader.best_text, act), score) for act, score in nbest]

    @property
    def sentence(self) -> str:
        """The system's latest act in English."""
        return " ".join([*self._notices, sentence(self._said, self.domain, self._talk.earlier_offer)])

    @property
    def bookings(self) -> tuple[Booking, ...]:
        """Each answer that `book` has given in this dialogue, as a transcript records them."""
        return tuple(self._desk.tried) if self._desk else ()

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        """For each slot that has been heard, the probabilities of its likeliest values."""
        return self._bounds.belief_as_said(self._system.belief(0))

    @property
    def doubts(self) -> dict[str, float]:
        """For each slot, the probability that the user wants none of the values in the belief."""
        return dict(zip(self.domain.slot_names, self._system.slots[0]["doubt"].tolist(), strict=True))

    @property
    def register(self) -> str:
        """The dialogue register as Griol et al. print it, such as `10000-1100001000`."""
        system = self._system
        register = RegisterObservation(self.domain, system.db.ontology)
        fields = np.zeros((1, len(register.names)), np.int64)
        register.write(system.phase, system.calendars, system.systems, system.slots, system.acts, system.nbest, fields)
        return register.text(fields[0])

    @cached_property
    def _reader(self) -> "TextReader":
        from dialogue_gym.words.typed.reader import TextReader

        errors = self.options.load_error_model()
        own = errors if getattr(errors, "kind", None) == "words" else None
        return TextReader(self.domain, own if self._decoder is None else self._decoder)

    def _as_meant(self, text: str, act: Act) -> Act:
        if self._desk:
            act = about_booking(self.domain, text, act, self._desk.proposes(self._talk.question))
        act = self._talk.as_meant(act)
        return (
            with_name_settled(self._codec, self._directory, self._talk.wishes, act) if self.domain.goals.named else act
        )

    def _check_running(self) -> None:
        if not self._running:
            raise NotRunning(
                "the dialogue has ended; call start()" if self._started else "call start() before respond()"
            )

    def _new_talk(self) -> Talk:
        cells = self._system.calendars["cells"][0] if self.domain.traits.has_calendar else self.domain.cells
        return Talk(self._codec, self._directory, cells, self._first_day)

    def _greet(self) -> Act:
        self._talk, self._greeting = self._new_talk(), True
        if self._desk:
            self._desk.drop_proposal()
        self._say(_HELLO)
        self._listen([])  # so that the belief can be read before the first reply
        self._policy.start(self._system, self._seeds)
        self._started = self._greeting = True
        return _HELLO

    def _encode(self, nbest: Iterable[tuple[str | Act, float]]) -> tuple[Hypotheses, list[Item]]:
        """The hypotheses without unknown values, and those of the best one's constraints that had such values."""
        try:
            pairs = [(act, score) for act, score in nbest]
        except (TypeError, ValueError):
            raise InputError('an n-best list is a list of (act, score) pairs, as in [("affirm()", 0.8)]') from None
        if any(slot.bound for slot in self.domain.slots):
            pairs = list(
                zip(self._bounds.note([Act.parse(act) for act, _ in pairs]), (p for _, p in pairs), strict=True)
            )
        try:
            return self._codec.encode_nbest(pairs, self._first_day), []
        except InputError:
            parts = [(*self._directory.split(Act.parse(act), self._first_day), score) for act, score in pairs]
        hypotheses = self._codec.encode_nbest([(act, score) for act, _, score in parts], self._first_day)
        _, unavailable, score = max(parts, key=lambda part: part[2])
        return hypotheses, unavailable if score > 0 else []

    def _reply(self, hypotheses: Hypotheses, unavailable: list[Item], courteous: bool) -> Act:
        """To a turn that moves the dialogue on."""
        top = hypotheses[0][0] if hypotheses else ()
        if self._desk:
            self._desk.hear(self._talk.question, [] if unavailable else hypotheses)
            if reply := self._desk.own_reply(hypotheses):
                self._overrule_policy([(self._desk.wishes(self._codec), 1.0)])
                return self._say(reply, is_settled=True)
        if not unavailable and any(kind == coded.BYE for kind, _, _ in top):  # no policy is trained past a goodbye
            self._listen(hypotheses)
            return self._say(_BYE)
        if unavailable:
            self._overrule_policy(hypotheses)
            unlisted = (item.slot for item in unavailable if item.slot in self.domain.booking.details)
            # "Nothing matches" might be false of these.
            if slot := self._directory.not_comparable(unavailable) or next(unlisted, None):
                self._say(Act([Item("request", slot)]))
                self._said = Act([Item("help", slot)])
                return self._said
            return self._say(self._talk.no_match(unavailable))
        self._talk.note_wishes(top)
        if about_entity := self._talk.about_entity(top):
            details = tuple(item for item in top if self.domain.slots[item[1]].name in self.domain.booking.details)
            self._overrule_policy([(details, hypotheses[0][1])] if details else [])
            return self._say(about_entity)
        act = self._ask_policy(hypotheses)
        if not courteous:
            return self._note(act)
        self._talk.note_unwanted(hypotheses)
        for _ in range(_MOST_SKIPPED):
            if not self._talk.is_unwanted(act):
                break
            act = self._ask_policy(_ANOTHER)
        politer = self._talk.in_place_of(act, hypotheses)
        if politer and politer.types == ("help",):  # no policy knows this act, so for it the question stands
            self._remember(act)
            self._said = politer
            return politer
        return self._say(politer) if politer else self._note(act)

    def _overrule_policy(self, hypotheses: Hypotheses) -> None:
        """A policy with a memory hears a turn only when it is asked to act, so it is asked, and its action dropped."""
        self._listen(hypotheses)
        self._policy.act(self._system)

    def _listen(self, hypotheses: Hypotheses) -> None:
        system = self._system
        store_nbest(hypotheses, system.nbest[0])
        system.phase[0] = START if self._greeting else TALK
        system.listen()
        system.phase[0], self._greeting = TALK, False

    def _ask_policy(self, hypotheses: Hypotheses) -> Act:
        self._listen(hypotheses)
        self._system.act(self._policy.act(self._system))
        act = self._codec.decode(self._system.acts[0], False, self._first_day)
        if other := self._bounds.within_ranges(act, self._system.systems[0]["wanted"], self._talk.offers):
            store(self._codec.encode(other, False), self._system.acts[0])
        return self._bounds.as_said(other or act)

    def _say(self, act: Act, is_settled: bool = False) -> Act:
        """Say an act of the manager's own. The policy later sees all of it that the domain can express."""
        if self._desk and not is_settled:
            act = self._desk.carry_out(act)
        known = self._directory.split(act, self._first_day)[0] if NONE_TEXT in (item.value for item in act) else act
        store(self._codec.encode(known, False, self._first_day), self._system.acts[0])
        self._notices = self._desk.take_notices() if self._desk else []
        return self._remember(act)

    def _note(self, act: Act) -> Act:
        """Say the policy's act. Where bookings are real, the desk has the last word on it."""
        return self._say(act) if self._desk else self._remember(act)

    def _remember(self, act: Act) -> Act:
        self._said, self._running = act, "bye" not in act.types
        self._talk.note(act)
        return act


def is_understood(nbest: NBest) -> bool:
    """Whether a text's acts say enough to go on."""
    return sum(score for act, score in nbest if act.items) > _FAINT * sum(score for _, score in nbest)


def _surely(kind: int, hypotheses: Hypotheses) -> bool:
    """Whether the best hypothesis has this type of act, and those that have it are likelier than not."""
    having = [score if any(item[0] == kind for item in items) else 0.0 for items, score in hypotheses]
    return bool(having) and having[0] > 0 and sum(having) >= _SURE * sum(score for _, score in hypotheses)
