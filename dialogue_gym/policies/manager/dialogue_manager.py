"""The system side alone, for real people."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Booking, Calendar, NBest
from dialogue_gym.domains.coded.calendar import encode_calendar, fill_all_dates
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.system_side import system_side
from dialogue_gym.errors import InputError, NotRunning, whole_number
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy
from dialogue_gym.policies.handcrafted.routed import RoutedPolicy
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.manager.booking import Book, Cancel, check_callbacks
from dialogue_gym.policies.manager.clerk import HELLO, Clerk
from dialogue_gym.policies.manager.decoders import OwnDecoder
from dialogue_gym.policies.manager.lines import Line, RoutedLine
from dialogue_gym.policies.manager.reception import Reception
from dialogue_gym.system.observations.register import RegisterObservation

if TYPE_CHECKING:
    from dialogue_gym.words.typed.reader import TextReader

_FAINT = 0.2  # the share of a text's score that acts other than null() need


class DialogueManager:
    """Runs a policy on n-best lists or on text. Takes the environments' options, and uses `n_best` hypotheses.

    What no policy is trained on is answered here: unknown values, named entities, repeat(), help() and restart().
    `decoder` is a file from `fit words`, or your own function `understand(text, system_act)`, which returns
    (act, score) pairs. The default is the error model's, if that is of this kind, or the shipped one.
    With `task: book`, `book(name, details)` makes a booking and returns its reference, or None if it is not free.
    `cancel(reference)` cancels one. With several domains, slots are written as `hotel-area`, in `details` too, and
    a callback that has a parameter `domain` is given the domain's name.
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
        loaded, self.options = load_policy(policy, **options, **({} if domain is None else {"domain": domain}))
        self._system, self.domain = system_side(self.options), self.options.load_domains()
        self._is_handcrafted = isinstance(loaded, HandcraftedPolicy | RoutedPolicy)
        check_callbacks(self.domain, book, cancel)
        self._front: Clerk | Reception
        if isinstance(self.domain, DomainSet):
            self._line: Line = (line := RoutedLine(self._system, loaded))
            self._front = Reception(self.domain, line, book, cancel)
        else:
            self._line = Line(self._system, loaded)
            self._front = Clerk(self._system, self._line, book, cancel)
        self._started = self._running = False
        self._first_day, self._decoder = 0, decoder
        self._own_decoder = OwnDecoder(decoder, self.domain) if callable(decoder) else None
        if decoder is not None and not self._own_decoder:
            _ = self._reader  # so that a bad file is reported at once

    def start(self, calendar: Calendar | None = None, seed: int = 0) -> Act:
        """Begin a dialogue and return the greeting. A schedule domain needs the system's calendar."""
        seeds = np.array([whole_number("seed", seed, 0) % 2**64], np.uint64)
        if (calendar is None) == self._clerk.domain.traits.has_calendar:
            raise InputError("start() takes a calendar in a schedule domain, and only there")
        if calendar is not None:
            self._first_day, self._system.calendars["free"] = encode_calendar(calendar)
            self._system.calendars["start"] = self._first_day
            fill_all_dates(self._system.calendars)
        self._front.start(self._first_day)
        self._line.seeds = seeds
        self._line.greet()
        self._started = self._running = True
        return HELLO

    def respond(self, nbest: str | Act | Iterable[tuple[str | Act, float]], *, courteous: bool | None = None) -> Act:
        """Take in (act, score) pairs, or one certain act, and return the system's next act.

        A `courteous` manager overrules a policy whose reply would puzzle a person, such as `repeat()` to a clear turn.
        By default it is so only for one certain act to the handcrafted policy, which is tuned for noisy lists.
        """
        self._check_running()
        if courteous is None:
            courteous = isinstance(nbest, str | Act) and self._is_handcrafted
        try:
            pairs: list[Any] = [(nbest, 1.0)] if isinstance(nbest, str | Act) else [(act, p) for act, p in nbest]
        except (TypeError, ValueError):
            raise InputError('an n-best list is a list of (act, score) pairs, as in [("affirm()", 0.8)]') from None
        act = self._front.respond(pairs, courteous)
        self._running = "bye" not in act.types
        return act

    def respond_text(self, text: str | Iterable[tuple[str, float]]) -> Act:
        """Take in an English sentence, or a recogniser's (text, score) pairs, and return the system's next act."""
        nbest = self.understand(text)
        return self.respond(nbest, courteous=True) if is_understood(nbest) else self._front.beg_pardon()

    def understand(self, text: str | Iterable[tuple[str, float]]) -> NBest:
        """The scored acts that `respond_text` would take this text for. The dialogue does not move on."""
        self._check_running()
        front, talk = self._front, self._clerk.talk
        question = front.question if isinstance(front, Reception) else talk.question
        if self._own_decoder:
            nbest, read = self._own_decoder.read(text, question), None
        else:
            wishes, focus = self._clerk.wishes, front.topic if isinstance(front, Reception) else None
            self._reader.note(question, self._first_day, talk.offers, talk.latest_entity, wishes=wishes, focus=focus)
            nbest, read = self._reader.read(text, self.options.n_best), self._reader.best_text
        return [(front.as_meant(act, read), score) for act, score in nbest]

    @property
    def sentence(self) -> str:
        """The system's latest act in English."""
        return self._front.sentence

    @property
    def topic(self) -> str | None:
        """With several domains, the one that the system last spoke of."""
        return self._front.topic if isinstance(self._front, Reception) else None

    @property
    def bookings(self) -> tuple[Booking, ...]:
        """Each answer that `book` has given in this dialogue, as a transcript records them."""
        return self._front.bookings

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        """For each slot that has been heard, the probabilities of its likeliest values."""
        return self._front.belief

    @property
    def doubts(self) -> dict[str, float]:
        """For each slot, the probability that the user wants none of the values in the belief."""
        return self._front.doubts

    @property
    def register(self) -> str:
        """The dialogue register as Griol et al. print it, such as `10000-1100001000`, of the domain in focus."""
        system = self._line.side
        register = RegisterObservation(system.domain, system.db.ontology)
        fields = np.zeros((1, len(register.names)), np.int64)
        register.write(
            self._system.phase, system.calendars, system.systems, system.slots, system.acts, system.nbest, fields
        )
        return register.text(fields[0])

    @cached_property
    def _reader(self) -> "TextReader":
        from dialogue_gym.words.typed.reader import TextReader

        errors = self.options.load_error_model()
        own = errors if getattr(errors, "kind", None) == "words" else None
        return TextReader(self.domain, own if self._decoder is None else self._decoder)

    @property
    def _clerk(self) -> Clerk:
        return self._front.clerk if isinstance(self._front, Reception) else self._front

    def _check_running(self) -> None:
        if not self._running:
            raise NotRunning(
                "the dialogue has ended; call start()" if self._started else "call start() before respond()"
            )


def is_understood(nbest: NBest) -> bool:
    """Whether a text's acts say enough to go on."""
    return sum(score for act, score in nbest if act.items) > _FAINT * sum(score for _, score in nbest)
