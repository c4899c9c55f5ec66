"""What a manager remembers of a dialogue beyond the belief, and the replies that need no policy."""

from functools import lru_cache

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import DONTCARE_TEXT, NONE_TEXT, Act, Item
from dialogue_gym.acts.coded import NAME, NO_SLOT, NO_VALUE
from dialogue_gym.compiled.records import Ints
from dialogue_gym.domains.coded.calendar import DAY_OF_MONTH, DAY_OF_WEEK, MONTH, WEEK
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.coded.database import FINAL, OPTION
from dialogue_gym.domains.domain import NAME_SLOT
from dialogue_gym.domains.sentences import offer_in
from dialogue_gym.policies.manager.name_lookup import Directory
from dialogue_gym.system.state import CLEAR

Hypotheses = list[tuple[Items, float]]

_LIKELY = 0.5  # the score that a refusal or a yes needs
_ASKING = (coded.REQUEST, coded.CONFIRM)
_AFFIRM = (coded.AFFIRM, NO_SLOT, NO_VALUE)
_DONT_MIND = (coded.INFORM, NO_SLOT, coded.DONTCARE)  # with no question to answer, this only agrees
_HELLO, _REPEAT, _REQMORE = map(Act.parse, ("hello()", "repeat()", "reqmore()"))
_QUESTIONS = frozenset(("request", "confirm", "confreq", "select"))
_CONTENT = frozenset((coded.THANKYOU, coded.ACK, coded.AFFIRM, coded.HELLO))  # these ask nothing of an offer
_LIFTS = {DAY_OF_MONTH: (WEEK, DAY_OF_WEEK, MONTH), DAY_OF_WEEK: (DAY_OF_MONTH,), WEEK: (DAY_OF_MONTH, MONTH)}


class Talk:
    """One dialogue, from its greeting on. `cells` has the entities' values: the database's, or the calendar's."""

    def __init__(self, codec: Codec, directory: Directory, cells: Ints, first_day: int) -> None:
        self._codec, self._directory, self._cells, self._first_day = codec, directory, cells, first_day
        self._domain = codec.domain
        self.question = _HELLO  # the last system act that moved the dialogue on
        self.offer: str | None = None  # the name in the latest act that had one, which may be "none"
        self.earlier_offer: str | None = None  # the same before the latest act
        self.offers: list[str] = []  # the entities that have been offered, in order
        self._latest: str | None = None  # the one that was named last
        self._offering: Act | None = None  # the act that made the offer, booked it, or said that nothing matches
        self._named: int | None = None  # the entity that the user has asked about, while the talk is of it
        self._wishes: dict[int, tuple[int, int, int]] = {}  # by slot, the latest item that gave it a value
        self._unwanted: set[tuple[int, int]] = set()  # slots and values that the user has ruled out

    @property
    def wishes(self) -> Items:
        """The latest item that gave each slot a value."""
        return tuple(self._wishes.values())

    @property
    def latest_entity(self) -> int | None:
        """The row of the entity that was named last."""
        return self._entity(self._latest)

    def note(self, system_act: Act) -> None:
        """Take in what the system says."""
        if system_act.types != ("repeat",):
            self.question = system_act
        name = offer_in(system_act)
        if name and (name != self.offer or name == NONE_TEXT or self._booking(system_act) is not None):
            self._offering = system_act
        if name and name != NONE_TEXT:
            self._latest = name
            self.offers += [name] * (name not in self.offers)
        self.earlier_offer, self.offer = self.offer, name or self.offer

    def note_wishes(self, items: Items) -> None:
        """A new wish after "nothing matches" begins a new search, in which nothing has been said to match or not."""
        for item in items:
            if item[0] == coded.INFORM and item[1] > NAME:
                self._wishes[item[1]], self.offer = item, None if self.offer == NONE_TEXT else self.offer

    def no_match(self, unavailable: list[Item]) -> Act:
        """The reply to constraints that want values which the domain lacks."""
        self._named = None
        return self._directory.no_match(unavailable)

    def help(self, slots: list[int]) -> Act:
        """Help with the values of the first of these slots, or of the one in question, or else with everything."""
        names = [self._domain.slots[slot].name for slot in slots if self._domain.slots[slot].constraint]
        asked = [item.slot for item in self.question if item.type in ("request", "confreq") and item.value is None]
        unmatched = [item.slot for item in self.question if offer_in(self.question) == NONE_TEXT]
        return Act([Item("help", (*names, *asked, *filter(self._is_constraint, unmatched), None)[0])])

    def about_entity(self, items: Items) -> Act | None:
        """The reply to a turn that names an entity, goes on about a named one, or asks to hear more of the offer."""
        if self._domain.traits.has_calendar or (self._named is None and not _may_be_about_one(items)):
            return None
        kinds, asked = {kind for kind, _, _ in items}, [slot for kind, slot, _ in items if kind in _ASKING]
        named = [value for kind, slot, value in items if slot == NAME and value >= 0 and kind != coded.DENY]
        valued = tuple(item for item in items if item[1] > NAME and item[2] >= 0)
        stated = [slot for kind, slot, _ in items if kind == coded.INFORM]
        if named:
            # `Latte` may be any of its rows, but `Latte (2)` is one of them.
            earlier = self.wishes if named[0] == self._directory.namesakes(named[0])[0] else ()
            return self._about_named(self._directory.meant(named[0], valued, earlier), stated + asked)
        if self._named is not None and coded.REQALTS not in kinds and self._chooses_namesake(self._named, valued):
            return self._about_named(self._directory.meant(self._named, valued, self.wishes), stated + asked)
        books = self._domain.traits.books and (kinds & {coded.ACK, coded.AFFIRM} or self._domain.booking_slot in asked)
        if books or kinds & {coded.INFORM, coded.DENY, coded.REQALTS}:
            self._named = None
            return None
        if self._named is not None:
            wants_facts = asked or coded.REQMORE in kinds
            return self._directory.about(self._named, asked) if wants_facts else _REQMORE
        if (kinds == {coded.REQMORE} or asked == [NAME]) and (offered := self._entity(self.offer)) is not None:
            return self._directory.about(offered, asked)
        return None

    def _about_named(self, entity: int, slots: list[int]) -> Act:
        self._named, self.offer = entity, self._codec.value_text(NAME, entity)
        return self._directory.about(
            entity,
            [
                slot
                for slot in slots
                if slot > NAME and self._domain.slots[slot].name not in self._domain.booking.details
            ],
        )

    def _chooses_namesake(self, entity: int, valued: Items) -> bool:
        """Whether a turn such as "make it large" picks one of the rows that share the entity's name."""
        wishes = tuple(item for item in valued if item[0] != coded.CONFIRM)
        chooses = not set(self._directory.telling_apart(entity)).isdisjoint(slot for _, slot, _ in wishes)
        return chooses and self._directory.met(self._directory.meant(entity, wishes), wishes) == len(wishes)

    def note_unwanted(self, hypotheses: Hypotheses) -> None:
        """Trackers hold only what is wanted, so a likely "not on Monday" is kept here until the slot gets a value."""
        items = hypotheses[0][0] if hypotheses else ()
        for item in items:
            if item[0] == coded.DENY and sum(score for listed, score in hypotheses if item in listed) >= _LIKELY:
                self._unwanted.add(item[1:])
        if self._unwanted:
            settled = {slot for kind, slot, value in items if kind == coded.INFORM and value >= 0}
            if _AFFIRM in items and "confirm" in self.question.types:
                settled |= {slot for _, slot, _ in self._codec.encode(self.question, False, self._first_day)}
            self._unwanted = {(slot, value) for slot, value in self._unwanted if slot not in settled}

    def is_unwanted(self, system_act: Act) -> bool:
        """Whether the act makes a new offer that has a value which the user has ruled out."""
        name = offer_in(system_act) if self._unwanted else None
        return name != self.offer and not self._unwanted.isdisjoint(self._values_of(name))

    def in_place_of(self, system_act: Act, hypotheses: Hypotheses) -> Act | None:
        """A better act, where a policy that allows for mishearing has said something that would puzzle a person."""
        if not (hypotheses and hypotheses[0][0] and hypotheses[0][1] >= CLEAR):
            return None
        items = hypotheses[0][0]
        kinds = {coded.ACK if item == _DONT_MIND else item[0] for item in items}
        if not _QUESTIONS.isdisjoint(self.question.types):
            return self._after_question(system_act, items)
        if system_act in (_REPEAT, _REQMORE):
            if "hello" in self.question.types and kinds <= _CONTENT:
                return self._first_question()
            asks_in_vain = self.offer == NONE_TEXT and not kinds.isdisjoint(_ASKING) and coded.INFORM not in kinds
            awaits_yes = self._domain.traits.books and self._is_open and kinds <= _CONTENT | {coded.INFORM}
            return self._offering if asks_in_vain or awaits_yes else _REQMORE
        if kinds and self.offer and offer_in(system_act):
            return self._in_place_of_offer(system_act, kinds)
        return None

    def opening(self, act: Act) -> Act:
        """Someone who has only named this domain greets it. Where nothing can be searched, they want to book."""
        is_only_booked = self._domain.traits.has_details and not self._domain.search_slots
        if is_only_booked and self.offer is None:
            return Act([*act, Item("request", self._domain.slots[-1].name)])
        return act if act.items else Act([Item("hello")])

    @property
    def is_closing(self) -> bool:
        """Whether the system's last act has made a booking or given facts, and leaves the user nothing to answer."""
        if set(self.question.types) != {"inform"} or offer_in(self.question) == NONE_TEXT:
            return False
        stage = self._booking(self.question)
        return stage == FINAL or (stage is None and self.question is not self._offering)

    def booked_by(self, hypotheses: Hypotheses) -> Act:
        """Where a booking has no details, the act that makes it, if the user has said yes to the option. Else none."""
        if self._domain.traits.has_details or not self._is_open:
            return Act()
        yes = sum(score for items, score in hypotheses if _is_plain_yes(items))
        was_proposed = self._booking(self.question) == OPTION
        if not (was_proposed and yes > _LIKELY):
            return Act()
        booking = self._domain.slots[-1]
        return Act([Item("inform", NAME_SLOT, self.offer), Item("inform", booking.name, booking.values[FINAL])])

    def _first_question(self) -> Act:
        """For someone who has only greeted, and so cannot be asked what else they want."""
        slots = self._domain.search_slots or [slot for slot in self._domain.slots if slot.constraint]
        first = min(slots, key=lambda slot: (not slot.required, slot.default is not None))
        return Act([Item("request", first.name)])

    def _after_question(self, system_act: Act, items: Items) -> Act | None:
        """The question stands. Someone who does not mind, and is asked again, is told the choices."""
        if system_act == _REPEAT:
            return self.question
        indifferent = [slot for kind, slot, value in items if kind == coded.INFORM and value == coded.DONTCARE]
        asked = [item.slot for item in system_act if item.type in ("request", "confreq") and item.value is None]
        again = [slot for slot in indifferent if slot != NO_SLOT and self._domain.slots[slot].name in asked]
        return self.help(again) if again else None

    def _in_place_of_offer(self, system_act: Act, kinds: set[int]) -> Act | None:
        """After an earlier offer or "nothing matches", where the user has added no wish and asked nothing."""
        name = offer_in(system_act)
        says_no = kinds - {coded.THANKYOU} == {coded.NEGATE}
        if says_no and "reqmore" in self.question.types:
            return Act.parse("bye()")
        if says_no and Item("inform", NAME_SLOT, name, False) in (self._offering or ()):  # there is no other
            return _REQMORE
        if not kinds <= _CONTENT:
            return None
        if self.offer == NONE_TEXT:
            return _REQMORE if name == NONE_TEXT else None
        only_tells = self._domain.traits.has_details and system_act.types == ("inform",) and not self._is_open
        is_idle = self._is_booked or (only_tells and self._booking(system_act) is None)
        if not self._domain.traits.books or (name == self.offer and is_idle):
            return _REQMORE
        is_bare = name == self.offer and len(system_act.items) == 1
        return self._offering if is_bare else None  # the option is still open

    @property
    def _is_open(self) -> bool:
        return self._offering is not None and self._booking(self._offering) == OPTION

    @property
    def _is_booked(self) -> bool:
        return self._offering is not None and self._booking(self._offering) == FINAL

    def _booking(self, system_act: Act) -> int | None:
        """Whether the act proposes or books."""
        if not self._domain.traits.books or self._entity(offer_in(system_act)) is None:
            return None
        items = self._codec.encode(system_act, False, self._first_day)
        stages = (
            value if kind == coded.INFORM else NO_VALUE
            for kind, slot, value in items
            if slot == self._domain.booking_slot
        )
        return next(stages, None)

    def as_meant(self, act: Act) -> Act:
        """People's words often mean more than their act does, which a simulated user would have spelt out."""
        types, has_values = set(act.types), any(item.value is not None for item in act)
        is_early = self.offer is None and not self._domain.traits.objectives_first
        if is_early and len(act.items) == 1 and types == {"request"} and self._is_constraint(act.items[0].slot):
            return Act([Item("help", act.items[0].slot)])  # "What kinds of food are there?"
        if "request" in types and not has_values:
            # "No, the address" turns down no offer, and "How do I get there?" asks for no help.
            return Act(item for item in act if item.type not in ("negate", "help"))
        says_no = types - {"thankyou"} == {"negate"} and not has_values
        if says_no and self.offer and "reqmore" in self.question.types:
            return Act([*(item for item in act if item.type == "thankyou"), Item("bye")])
        if says_no and "thankyou" in types and self._domain.traits.has_details and self._is_booked:
            return Act([Item("thankyou")])
        declines = says_no and self._entity(offer_in(self.question)) is not None
        gives_value = any(item.equal and item.value is not None for item in act)
        if declines or (not gives_value and self._denies_offer(act)):
            return Act([*act, Item("reqalts")])
        if self.offer == NONE_TEXT and Item("inform", None, DONTCARE_TEXT) in act.items:
            return self._giving_up_wishes() or act
        return self._with_old_date_lifted(act) if self._domain.traits.has_calendar else act

    def _giving_up_wishes(self) -> Act | None:
        """After "nothing matches", "I don't mind" drops what did not match, unless a search needs it."""
        named = {item.slot for item in self._offering or ()}
        slots = [slot for slot in self._domain.slots if slot.constraint and not slot.required]
        dropped = [slot.name for slot in slots if slot.name in named or self._domain.traits.has_calendar]
        return Act(Item("inform", name, DONTCARE_TEXT) for name in dropped) if dropped else None

    def _with_old_date_lifted(self, act: Act) -> Act:
        """After Tuesday, "the 14th" is a new date. Once nothing is free on the 14th, "any day" drops that too."""
        names, is_stuck = self._domain.slot_names, self.offer == NONE_TEXT
        stated = [item for item in act if item.equal and item.type != "confirm" and item.slot in names and item.value]
        given = [names.index(item.slot or "") for item in stated if is_stuck or item.value != DONTCARE_TEXT]
        lifted = {names[other] for slot in given for other in _LIFTS.get(slot, ())} - {item.slot for item in act}
        return Act([*act, *(Item("inform", name, DONTCARE_TEXT) for name in sorted(lifted))])

    def _denies_offer(self, act: Act) -> bool:
        items = self._codec.encode(self._directory.split(act, self._first_day)[0], True, self._first_day)
        return not self._values_of(self.offer).isdisjoint(item[1:] for item in items if item[0] == coded.DENY)

    def _is_constraint(self, name: str | None) -> bool:
        return any(slot.constraint and slot.name == name for slot in self._domain.slots)

    def _entity(self, name: str | None) -> int | None:
        return None if name in (None, NONE_TEXT) else self._codec.value_number(NAME, name, self._first_day)

    def _values_of(self, name: str | None) -> set[tuple[int, int]]:
        """The slots and values of the entity of this name, the name included."""
        if (entity := self._entity(name)) is None:
            return set()
        return {(slot, entity if slot == NAME else value) for slot, value in enumerate(self._cells[entity].tolist())}


@lru_cache(4096)
def _may_be_about_one(items: Items) -> bool:
    return any(slot == NAME or kind == coded.REQMORE for kind, slot, _ in items)


def _is_plain_yes(items: Items) -> bool:
    kinds = {kind for kind, _, _ in items}
    return not kinds.isdisjoint((coded.ACK, coded.AFFIRM)) and kinds <= _CONTENT | {coded.BYE}
