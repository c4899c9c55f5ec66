"""Making and cancelling real bookings through the owner's callbacks. Whatever the policy says, each needs a yes."""

import logging
from collections.abc import Callable
from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import DONTCARE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Booking
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.coded.database import FINAL, OPTION, REFUSED
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.sentences import notice, offer_in
from dialogue_gym.domains.sets.acts import domains_in
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError

Book = Callable[[str, dict[str, str]], Any]
Cancel = Callable[[str], Any]

_SURE = 0.5  # a yes, or a wish to cancel, needs more than this score
_OBJECTING = frozenset((coded.NEGATE, coded.REQALTS, coded.DENY))
_log = logging.getLogger(__name__)


def check_callbacks(domain: Domain | DomainSet, book: Book | None, cancel: Cancel | None) -> None:
    """A manager never makes up a reference, so it cannot do without `book`."""
    if not any(member.traits.has_details for member in domains_in(domain)):
        if book is not None or cancel is not None:
            task = "has none" if isinstance(domain, DomainSet) else f"is a {domain.task} task"
            raise InputError(f"book and cancel are for 'task: book', and {domain.name!r} {task}")
    elif not callable(book) or not (cancel is None or callable(cancel)):
        raise InputError(
            "this domain takes bookings, so give book=, a function from a name and a dict of details to a reference "
            "or None, and if you can cancel=, a function of a reference. A SimulatedUser has such methods"
        )


class Desk:
    """The bookings of one dialogue. One that was made stands until the user cancels it, or another replaces it."""

    def __init__(self, domain: Domain, book: Book, cancel: Cancel | None) -> None:
        self._domain, self._book, self._cancel = domain, book, cancel
        self._reference, self._slot = domain.slots[-2:]
        self.tried: list[Booking] = []
        self.standing: Booking | None = None
        self._proposal: Booking | None = None
        self._accepted = self._in_doubt = False
        self._notices: list[str] = []

    def hear(self, question: Act, hypotheses: list[tuple[Items, float]]) -> None:
        """Take in the reply to a system turn. Only a plain yes to the proposal itself accepts it."""
        objections = [self._objects(items) for items, _ in hypotheses]
        yes = sum(
            score
            for (items, score), objects in zip(hypotheses, objections, strict=True)
            if not objects and any(kind in (coded.ACK, coded.AFFIRM) for kind, _, _ in items)
        )
        self._in_doubt |= any(objections[:1]) and question.types != ("reqmore",)
        if self.proposes(question):
            self._accepted = yes > _SURE
        elif any(objections[:1]):
            self._accepted = False

    def proposes(self, act: Act) -> bool:
        """Whether a yes to this system act would make a booking."""
        return self._stage(act) == OPTION

    def own_reply(self, hypotheses: list[tuple[Items, float]]) -> Act | None:
        """To what no policy is trained on: cancelling, wanting no booking, and asking for the reference."""

        def says(kind: int, slot: int | None, value: int) -> bool:
            return sum(score for items, score in hypotheses if (kind, slot, value) in items) > _SURE

        cancels, declines = (says(coded.DENY, self._domain.booking_slot, stage) for stage in (FINAL, OPTION))
        if not (cancels or declines):
            asks = says(coded.REQUEST, self._domain.reference_slot, coded.NO_VALUE)
            return self._stating(self.standing, FINAL) if asks and self.standing else None
        topic = self.standing or self._proposal
        self.drop_proposal()
        if self.standing and not (cancels and self._withdraw(self.standing)):
            return self._stating(self.standing, FINAL)
        self.standing = None
        return Act([*(self._not_booked(topic) if topic else ()), Item("reqmore")])

    def wishes(self, codec: Codec) -> Items:
        """After such a reply, the user wants the details of the booking that stands, or none."""
        details = self.standing.details if self.standing else dict.fromkeys(self._domain.booking.details, DONTCARE_TEXT)
        return codec.encode(Act(Item("inform", *pair) for pair in details.items()), True)

    def drop_proposal(self) -> None:
        """No yes counts for it any more."""
        self._proposal, self._accepted = None, False

    def carry_out(self, act: Act) -> Act:
        """What to say in place of a policy's act, whose word on a booking is only what a simulation would answer."""
        if "bye" in act.types:
            return self._close(act)
        if (stage := self._stage(act)) is None:
            return Act(item for item in act if item.slot != self._slot.name)
        details = {str(item.slot): str(item.value) for item in act if item.slot in self._domain.booking.details}
        wished = Booking(str(offer_in(act)), details, None)
        if self.standing and self.standing[:2] == wished[:2]:
            self.drop_proposal()
            return self._stating(self.standing, FINAL)
        if stage != OPTION and self._accepted and wished == self._proposal:
            return self._make(wished)
        if stage != OPTION and self._proposal is None and wished in self.tried[-1:]:
            return self._stating(wished, REFUSED)
        self._proposal, self._accepted, self._in_doubt = wished, False, True
        return act if stage == OPTION else self._stating(wished, OPTION)

    def leave(self) -> list[str]:
        """The talk turns to another domain. Returns the news that a proposal which is still open was not booked."""
        proposal, standing = self._proposal, self.standing
        self.drop_proposal()
        if proposal is None:
            return []
        self._in_doubt = False
        return [self._notice("still_booked", standing) if standing else self._notice("not_booked", proposal)]

    def reminders(self) -> list[str]:
        """For a caller who has talked of another since the booking that stands."""
        return [self._notice("still_booked", self.standing)] if self.standing and self._in_doubt else []

    def take_notices(self) -> list[str]:
        """The sentences that go before the next act's, about what no act can say."""
        notices, self._notices = self._notices, []
        return notices

    def _close(self, goodbye: Act) -> Act:
        """A yes that comes with a goodbye still books."""
        if self._proposal and self._accepted:
            return Act([*self._make(self._proposal), *goodbye])
        self._notices += self.reminders()
        return goodbye

    def _make(self, wished: Booking) -> Act:
        self._accepted = False
        try:
            booking = wished._replace(reference=_as_reference(self._book(wished.name, dict(wished.details))))
        except Exception:
            _log.exception("booking %s failed", wished.name)
            self._notices.append(self._notice("booking_failed", wished))
            booking = None
        if booking is not None:
            self.tried.append(booking)
            self._proposal = None
        if booking is None or booking.reference is None:
            self._notices += [self._notice("still_booked", self.standing)] if self.standing else []
            return self._not_booked(wished) if booking is None else self._stating(booking, REFUSED)
        if self.standing and self.standing.reference != booking.reference:  # else the service has amended it
            self._withdraw(self.standing)
        self.standing = booking
        return self._stating(booking, FINAL)

    def _withdraw(self, booking: Booking) -> bool:
        try:
            is_done = self._cancel is not None and self._cancel(str(booking.reference)) is not False
        except Exception:
            _log.exception("cancelling %s failed", booking.reference)
            is_done = False
        self._notices.append(self._notice("cancelled" if is_done else "not_cancelled", booking))
        return is_done

    def _objects(self, items: Items) -> bool:
        """Whether a hypothesis says no, or gives a value that is not the proposal's."""
        slots, details = self._domain.slots, self._proposal.details if self._proposal else {}
        return any(
            kind in _OBJECTING
            or (
                kind == coded.INFORM
                and slot > 0
                and (value < 0 or details.get(slots[slot].name) != slots[slot].values[value])
            )
            for kind, slot, value in items
        )

    def _stage(self, act: Act) -> int | None:
        stated = [str(item.value) for item in act if item.slot == self._slot.name and item.equal]
        return self._slot.values.index(stated[0]) if stated else None

    def _stating(self, booking: Booking, stage: int) -> Act:
        self._in_doubt = stage != FINAL
        pairs = {NAME_SLOT: booking.name, **booking.details, self._slot.name: self._slot.values[stage]}
        pairs |= {self._reference.name: str(booking.reference)} if stage == FINAL else {}
        return Act(Item("inform", *pair) for pair in pairs.items())

    def _not_booked(self, booking: Booking) -> Act:
        denial = Item("inform", self._slot.name, self._slot.values[FINAL], False)
        return Act([Item("inform", NAME_SLOT, booking.name), denial])

    def _notice(self, kind: str, booking: Booking) -> str:
        return notice(kind, self._domain, booking)


def _as_reference(answer: object) -> str | None:
    if answer is None or answer is False:
        return None
    if answer is True or not isinstance(answer, str | int) or not str(answer).strip():
        raise TypeError(f"book must return a reference, or None for a booking that is not free, and not {answer!r}")
    return str(answer)
