"""A stand-in for ConvLab-3's MultiWOZ user and its strict success, which works on the raw databases.

It follows that user's manner, but is not ConvLab, and its goals are drawn from the rows. Nothing is trained on it.
"""

import json
import random
import re
from dataclasses import dataclass, field
from pathlib import Path

LAST_TURN = 21
DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
TIMES = [f"{hour:02}:{minute:02}" for hour in range(8, 22) for minute in range(0, 60, 15)]
COLUMNS = {"price range": "pricerange", "leave at": "leaveAt", "arrive by": "arriveBy", "train id": "trainID"}
CONTACT, BOOKED = ["address", "phone", "postcode"], ["book day", "book people"]
# By domain: what can be wanted, what else can be asked, and the details of a booking
SLOTS = {
    "restaurant": (["food", "area", "price range"], CONTACT, [*BOOKED, "book time"]),
    "hotel": (["type", "area", "price range", "stars", "parking", "internet"], CONTACT, [*BOOKED, "book stay"]),
    "attraction": (["type", "area"], ["entrance fee", *CONTACT], []),
    "train": (["leave at", "arrive by"], ["train id", "price", "duration"], ["book people"]),
    "hospital": (["department"], CONTACT, []),
    "police": ([], CONTACT, []),
}
PLACES = ["restaurant", "hotel", "attraction"]
DETAILS = {"book day": DAYS, "book time": TIMES, "book people": "12345678", "book stay": "12345"}


@dataclass
class Errand:
    """One domain of a goal. `wanted` is what the user says now, and `final` what it turns to if nothing matches."""

    domain: str
    wanted: dict
    final: dict
    questions: list
    details: dict
    unsaid: list = field(default_factory=list)  # the next first
    due: int = 0  # how many of those the system's last turn has called for
    open_questions: list = field(default_factory=list)
    answers: dict = field(default_factory=dict)  # the last value that the system gave for each slot
    booking: tuple | None = None  # the first: its reference, and the details that had been said
    said: dict = field(default_factory=dict)

    @property
    def is_done(self):
        return not self.open_questions and bool(self.booking or not self.details)


class StandIn:
    def __init__(self, folder):
        self.rows = {name: json.loads(Path(folder, f"{name}_db.json").read_text("utf-8")) for name in SLOTS}

    def play(self, policy, seed):
        """Strict success, the goal, and the turns of both sides."""
        rng, turns = random.Random(seed), []
        errands = self._goal(rng)
        policy.init_session()
        for _ in range(LAST_TURN - 1):
            if not (errand := next((one for one in errands if not one.is_done), None)):
                break
            turns.append(self._speak(errand, errands, rng))
            turns.append(policy.predict({"user_action": turns[-1]}))
            if not self._hear(errand, [row for row in turns[-1] if row[1] == errand.domain]):
                break
        turns.append([["bye", "general", "", ""]])
        turns.append(policy.predict({"user_action": turns[-1]}))
        return all(map(self._is_met, errands)), errands, turns

    def matches(self, domain, values):
        """The numbers of the rows that have these values."""
        return [at for at, row in enumerate(self.rows[domain]) if all(_has(row, *pair) for pair in values.items())]

    def _goal(self, rng):
        if rng.random() < 0.1:
            domains = [rng.choice(["hospital", "police", "taxi", "taxi"])]
        else:
            domains = rng.sample([*PLACES, "train"], rng.choice([1, 2, 2, 2]))
            domains += ["taxi"] * (len(set(domains) & set(PLACES)) == 2 and rng.random() < 0.5)
        errands = [self._errand(name, rng) if name != "taxi" else _taxi(len(domains) > 1, rng) for name in domains]
        for errand in errands:
            errand.unsaid = ["", *rng.sample(list(errand.wanted), len(errand.wanted))]
            errand.open_questions = list(errand.questions)
        return errands

    def _errand(self, domain, rng):
        (wishes, facts, details), row = SLOTS[domain], rng.choice(self.rows[domain])
        if domain == "train":
            final = {slot: row[slot] for slot in ("departure", "destination", "day")}
            final[rng.choice(wishes)] = rng.choice(TIMES)
        elif domain in PLACES and rng.random() < 0.2:
            final = {"name": row["name"].lower()}
        else:
            count = rng.randint(domain in PLACES, min(4, len(wishes)))
            final = {slot: _cell(row, slot) for slot in rng.sample(wishes, count)}
        found = [self.rows[domain][at] for at in self.matches(domain, final)]
        known = [slot for slot in (*wishes, *facts) if all(_cell(one, slot) not in (None, "?") for one in found)]
        questions = [slot for slot in known if slot not in final and slot != "department" and rng.random() < 0.3]
        booked = {slot: rng.choice(DETAILS[slot]) for slot in details} if rng.random() < 0.4 else {}
        if not (found and (questions or booked)):
            return self._errand(domain, rng)
        wanted = dict(final)
        if domain in PLACES and rng.random() < 0.5:
            slot = rng.choice(list(final))
            wanted[slot] = "lapp" if slot in ("food", "name") else _cell(rng.choice(self.rows[domain]), slot)
        return Errand(domain, dict(final) if self.matches(domain, wanted) else wanted, final, questions, booked)

    def _speak(self, errand, errands, rng):
        """Its wishes, then its questions, then its booking. A train's day alone does not hold up the questions."""
        if errand.open_questions and set(errand.unsaid) <= {"day"}:
            return [["request", errand.domain, slot, ""] for slot in errand.open_questions]
        count = errand.due or rng.randint(1, 4)
        slots, errand.unsaid = errand.unsaid[:count] or list(errand.details), errand.unsaid[count:]
        rows = []
        for slot in slots:
            value = (errand.wanted | errand.details).get(slot, slot and "dontcare")
            earlier = errands[: errands.index(errand)]
            same = [one.domain for one in earlier if value in (one.said.get(slot), one.said.get(f"book {slot}"))]
            text = value
            if same and slot in ("area", "day") and slot not in errand.said and rng.random() < 0.5:
                text = f"same area as the {same[0]}" if slot == "area" else "the same day"
            errand.said[slot] = value
            rows.append(["inform", errand.domain, slot, text])
        return rows

    def _hear(self, errand, rows):
        """False if the user gives up."""
        intents, due = {row[0] for row in rows}, []
        if "nobook" in intents or ("nooffer" in intents and errand.wanted == errand.final):
            return False
        if "nooffer" in intents:
            due, errand.wanted = [s for s, v in errand.final.items() if errand.wanted[s] != v], errand.final
        for intent, _, slot, value in rows:
            wish = errand.wanted.get(slot)
            if intent == "request" and slot not in errand.questions and not slot.startswith("book "):
                due.append(slot)
            elif intent == "inform" and slot in errand.questions:
                errand.answers[slot] = value
                if slot in errand.open_questions and {*due, *errand.unsaid} <= {"day"}:
                    errand.open_questions.remove(slot)
            elif intent == "inform" and wish and not _has({COLUMNS.get(slot, slot): value}, slot, wish, exactly=True):
                due.append(slot)
        if intents & {"book", "offerbook"} and not errand.details:
            due.append("NotBook")
        if "book" in intents and not errand.booking:
            reference = next((value for _, _, slot, value in rows if slot == "ref"), "")
            errand.booking = reference, {slot: errand.said.get(slot) for slot in errand.details}
        errand.due, errand.unsaid = len(set(due)), list(dict.fromkeys([*due, *errand.unsaid]))
        return True

    def _is_met(self, errand):
        """One row fits the goal and has all the answers. Where there is a booking, it is that row, rightly booked."""
        if errand.answers.keys() != set(errand.questions):
            return False
        if errand.domain == "taxi":
            return bool(re.fullmatch(r"\d{11}", errand.answers["phone"]))
        rows, answers = self.rows[errand.domain], errand.answers.items()
        fitting = self.matches(errand.domain, errand.final)
        fitting = [f"{at:08}" for at in fitting if all(_cell(rows[at], s).lower() == v.lower() for s, v in answers)]
        return errand.booking in [(row, errand.details) for row in fitting] if errand.details else bool(fitting)


def _taxi(follows_places, rng):
    ends = {} if follows_places else {"departure": "cambridge train station", "destination": "the missing sock"}
    wanted = {rng.choice(["leave at", "arrive by"]): rng.choice([*TIMES, "24:30"]), **ends}
    return Errand("taxi", wanted, wanted, ["type", "phone"], {})


def _cell(row, slot):
    return row.get(COLUMNS.get(slot, slot))


def _has(row, slot, value, exactly=False):
    own = _cell(row, slot)
    if slot in ("leave at", "arrive by"):
        return own >= value if slot == "leave at" else own <= value
    return (own if exactly else own.lower()) == value
