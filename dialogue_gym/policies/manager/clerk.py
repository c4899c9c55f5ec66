"""All that a manager does in one domain. What no policy is trained on is answered here."""

from functools import lru_cache
from math import isclose

from dialogue_gym.acts import coded
from dialogue_gym.acts.act import NONE_TEXT, Act, Item
from dialogue_gym.acts.transcript import Booking, NBest
from dialogue_gym.compiled.bits import has
from dialogue_gym.domains.coded.codec import Codec, Items
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT
from dialogue_gym.domains.sentences import sentence, unknown_notice
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN
from dialogue_gym.errors import InputError
from dialogue_gym.policies.manager.booking import Book, Cancel, Desk
from dialogue_gym.policies.manager.bounds import OwnBounds
from dialogue_gym.policies.manager.lines import Line
from dialogue_gym.policies.manager.meanings import about_booking, with_name_settled
from dialogue_gym.policies.manager.memory import Hypotheses, Talk
from dialogue_gym.policies.manager.name_lookup import Directory
from dialogue_gym.system.side import SystemSide

HELLO, BYE, REPEAT, REQMORE = map(Act.parse, ("hello()", "bye()", "repeat()", "reqmore()"))
_SURE = 0.5  # the share of a list's score that repeat(), help() and restart() need
_NO_GUESS = 0.7  # the score from which a value that the domain lacks was surely said
_MOST_SKIPPED = 28  # offers in a row that have a value which the user has ruled out
_ANOTHER: Hypotheses = [(((coded.REQALTS, coded.NO_SLOT, coded.NO_VALUE),), 1.0)]


class Clerk:
    """`side` is its domain's part of the system that `line` leads to. `said` is its latest act."""

    def __init__(self, side: SystemSide, line: Line, book: Book | None, cancel: Cancel | None) -> None:
        self.domain, self._side, self._line = side.domain, side, line
        self._codec, self._directory, self._bounds = Codec(self.domain), Directory(self.domain), OwnBounds(self.domain)
        self._has_bounds = any(slot.bound for slot in self.domain.slots)
        self._callbacks = (book, cancel) if book and self.domain.traits.has_details else None
        self.start()

    def start(self, first_day: int = 0) -> None:
        """Forget the last dialogue, with its bookings."""
        self._first_day = first_day
        self._bounds.forget()
        self.desk = self._callbacks and Desk(self.domain, *self._callbacks)
        self.start_over()

    def start_over(self) -> None:
        """Forget all but the bookings that were made."""
        cells = self._side.calendars["cells"][0] if self.domain.traits.has_calendar else self.domain.cells
        self.talk = Talk(self._codec, self._directory, cells, self._first_day)
        self.said, self._notices = HELLO, list[str]()
        self._strange: str | None = None  # the value that the help in `said` is given for
        self._rivals: list[Items] = []  # the readings that `said` asks the person to choose between
        if self.desk:
            self.desk.drop_proposal()

    def respond(self, nbest: NBest, courteous: bool) -> Act:
        """The next act, which is `request(domain)` if the policy of a set asks that."""
        hypotheses, unavailable, is_guess = self._encode(nbest)
        top, self._notices, self._strange = hypotheses[0][0] if hypotheses else (), [], None
        kinds, has_slots = _outline(top)
        has_content = has_slots or bool(unavailable)
        if coded.RESTART in kinds and _surely(coded.RESTART, hypotheses):
            self.start_over()
            self._line.greet()
            if not has_content:
                return HELLO
        elif coded.HELP in kinds and coded.INFORM not in kinds and _surely(coded.HELP, hypotheses):
            self.said = self.talk.help([slot for kind, slot, _ in top if kind == coded.REQUEST])
            return self.said
        elif coded.REPEAT in kinds and not has_content and _surely(coded.REPEAT, hypotheses):
            self.said = self.talk.question if self.said == REPEAT else self.said
            return self.said
        if self.desk:
            self.desk.hear(self.talk.question, [] if unavailable else hypotheses)
            if reply := self.desk.own_reply(hypotheses):
                self._line.overrule([(self.desk.wishes(self._codec), 1.0)])
                return self._say(reply, is_settled=True)
        if unavailable:
            self._line.overrule(hypotheses)
            return self._about_unavailable(unavailable, is_guess)
        if coded.BYE in kinds:  # no policy is trained past a goodbye
            self._line.listen(hypotheses)
            return self._say(Act([*self.talk.booked_by(hypotheses), *BYE]))
        rivals, self._rivals = self._rivals, _rivals(hypotheses) if courteous else []
        if self._rivals:
            self._line.overrule([])
            return self._say(self._choice())
        chosen = [items for items in rivals if _values(items) & _values(top)]
        if len(chosen) == 1:
            rest = tuple(item for item in chosen[0] if item[1] not in {slot for _, slot, _ in top})
            hypotheses = [((*top, *rest), hypotheses[0][1])]
        return self._reply(hypotheses, courteous)

    def _choice(self) -> Act:
        """Between the rivals' values of one slot, which settles the others."""
        first, second = (dict(_values(items)) for items in self._rivals)
        slot = max(slot for slot in first if first[slot] != second[slot])
        name, text = self.domain.slot_names[slot], self._codec.value_text
        return Act(Item("select", name, text(slot, values[slot])) for values in (first, second))

    def beg_pardon(self) -> Act:
        """For words that were not understood at all. They cost no turn."""
        self.said, self._notices = self.talk.help([]) if self.said == REPEAT else REPEAT, []
        return self.said

    def as_meant(self, act: Act, text: str | None) -> Act:
        """What a reading means at this point. `text` is given where the shipped decoder has read it."""
        if self.desk and text is not None:
            act = about_booking(self.domain, text, act, self.desk.proposes(self.talk.question))
        act = self.talk.as_meant(act)
        return (
            with_name_settled(self._codec, self._directory, self.talk.wishes, act) if self.domain.goals.named else act
        )

    @property
    def sentence(self) -> str:
        is_help = self._strange and self.said.types == ("help",)
        act = Act(item._replace(value=self._strange) for item in self.said) if is_help else self.said
        return " ".join([*self._notices, sentence(act, self.domain, self.talk.earlier_offer)])

    @property
    def bookings(self) -> tuple[Booking, ...]:
        return tuple(self.desk.tried) if self.desk else ()

    @property
    def belief(self) -> dict[str, dict[str, float]]:
        return self._bounds.belief_as_said(self._side.belief(0))

    @property
    def doubts(self) -> dict[str, float]:
        return dict(zip(self.domain.slot_names, self._side.slots[0]["doubt"].tolist(), strict=True))

    @property
    def wishes(self) -> Act:
        """What the person has asked for so far."""
        names, text = self.domain.slot_names, self._codec.value_text
        return self._bounds.as_said(Act(Item("inform", names[s], text(s, value)) for _, s, value in self.talk.wishes))

    def settled(self, name: str, or_offered: bool) -> str | None:
        """What another domain's reference to this slot means. Failing a wish, it may be the value of the offer."""
        slot, system, entity = self.domain.slot_names.index(name), self._side.systems[0], self.talk.latest_entity
        standing = self.desk.standing if self.desk and or_offered else None
        if standing and (value := {NAME_SLOT: standing.name, **standing.details}.get(name)):
            return value
        if slot != coded.NAME and has(system["wanted"]["slots"], slot):
            number = system["wanted"]["value"][slot]
        elif entity is not None and (slot == coded.NAME or or_offered):
            number = entity if slot == coded.NAME else self.domain.cells[entity, slot]
        else:
            return None
        return self.domain.slots[slot].values[number] if number >= 0 else None

    def _encode(self, nbest: NBest) -> tuple[Hypotheses, list[Item], bool]:
        """The hypotheses without unknown values, the best one's wishes for such, and whether those are a guess."""
        if self._has_bounds:
            noted = self._bounds.note([Act.parse(act) for act, _ in nbest])
            nbest = list(zip(noted, (score for _, score in nbest), strict=True))
        try:
            return self._codec.encode_nbest(nbest, self._first_day), [], False
        except InputError:
            parts = [(*self._directory.split(Act.parse(act), self._first_day), score) for act, score in nbest]
        hypotheses = self._codec.encode_nbest([(act, score) for act, _, score in parts], self._first_day)
        _, unavailable, best = max(parts, key=lambda part: part[2])
        surest = max((sum(p for _, wanted, p in parts if item in wanted) for item in unavailable), default=0)
        return hypotheses, unavailable if best > 0 else [], surest < _NO_GUESS

    def _about_unavailable(self, unavailable: list[Item], is_guess: bool) -> Act:
        """That nothing matches might be false of a guess, of a detail of a booking, and of what cannot be compared."""
        slots = [self.domain.slots[self._codec.slot_number(item.slot or NAME_SLOT)] for item in unavailable]
        unlisted = (slot.name for slot in slots if slot.name in self.domain.booking.details)
        if name := self._directory.not_comparable(unavailable) or next(unlisted, None):
            self._say(Act([Item("request", name)]))
            self.said = Act([Item("help", name)])
            self._strange = next(item.value for item, slot in zip(unavailable, slots, strict=True) if slot.name == name)
        elif not is_guess:
            return self._say(self.talk.no_match(unavailable))
        elif slots[0].constraint and slots[0].name != NAMED_SLOT:
            self._say(Act([Item("request", slots[0].name)]))
            self.said = Act([*self.said, Item("help", slots[0].name)])
        else:
            self._say(REPEAT)
        if is_guess and not name:
            self._notices.append(unknown_notice(self.domain, str(unavailable[0].value)))
        return self.said

    def _reply(self, hypotheses: Hypotheses, courteous: bool) -> Act:
        """To a turn that moves the dialogue on."""
        top = hypotheses[0][0] if hypotheses else ()
        self.talk.note_wishes(top)
        if about_entity := self.talk.about_entity(top):
            details = tuple(item for item in top if self.domain.slots[item[1]].name in self.domain.booking.details)
            self._line.overrule([(details, hypotheses[0][1])] if details else [])
            return self._say(about_entity)
        act = self._ask_policy(hypotheses)
        if act is WHICH_DOMAIN:
            return act
        if not courteous:
            return self._note(act)
        self.talk.note_unwanted(hypotheses)
        for _ in range(_MOST_SKIPPED):
            if not self.talk.is_unwanted(act):
                break
            if (act := self._ask_policy(_ANOTHER)) is WHICH_DOMAIN:
                return act
        politer = self.talk.in_place_of(act, hypotheses)
        if politer and politer.types == ("help",):  # no policy knows this act, so for it the question stands
            self._remember(act)
            self.said = politer
            return politer
        return self._say(politer) if politer else self._note(act)

    def _ask_policy(self, hypotheses: Hypotheses) -> Act:
        if not self._line.ask(hypotheses):
            return WHICH_DOMAIN
        act = self._codec.decode_first(self._side.acts, False, self._first_day)
        if not self._has_bounds:
            return act
        if other := self._bounds.within_ranges(act, self._side.systems[0]["wanted"], self.talk.offers):
            self._line.say(self._codec.encode(other, False))
        return self._bounds.as_said(other or act)

    def _say(self, act: Act, is_settled: bool = False) -> Act:
        """Say an act of the manager's own. The policy later sees all of it that the domain can express."""
        if self.desk and not is_settled:
            act = self.desk.carry_out(act)
        known = self._directory.split(act, self._first_day)[0] if NONE_TEXT in (item.value for item in act) else act
        self._line.say(self._codec.encode(known, False, self._first_day))
        self._notices = self.desk.take_notices() if self.desk else []
        return self._remember(act)

    def _note(self, act: Act) -> Act:
        """Say the policy's act. Where bookings are real, the desk has the last word on it."""
        return self._say(act) if self.desk else self._remember(act)

    def _remember(self, act: Act) -> Act:
        self.said = act
        self.talk.note(act)
        return act


@lru_cache(4096)
def _outline(items: Items) -> tuple[frozenset[int], bool]:
    """The types of act, and whether any item has a slot."""
    return frozenset(kind for kind, _, _ in items), any(slot != coded.NO_SLOT for _, slot, _ in items)


def _values(items: Items) -> set[tuple[int, int]]:
    return {(slot, value) for kind, slot, value in items if kind == coded.INFORM and value >= 0}


def _rivals(hypotheses: Hypotheses) -> list[Items]:
    """The two best readings, if they score alike and differ in several slots, as those of "5/4" do.

    A policy asks about one slot at a time, and could end with half of each.
    """
    if len(hypotheses) < 2 or not isclose(hypotheses[0][1], hypotheses[1][1]):
        return []
    readings = [items for items, _ in hypotheses[:2]]
    first, second = (dict(_values(items)) for items in readings)
    differ = first.keys() == second.keys() and sum(first[slot] != second[slot] for slot in first) > 1
    return readings if differ else []


def _surely(kind: int, hypotheses: Hypotheses) -> bool:
    """Whether the hypotheses that have this type of act are likelier than not."""
    having = sum(score for items, score in hypotheses if any(item[0] == kind for item in items))
    return having >= _SURE * sum(score for _, score in hypotheses)
