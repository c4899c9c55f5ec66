"""The success of a scripted policy that reads only the text observation, and writes text actions."""

import re
from dataclasses import replace

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, data_file, domain_named
from benchmarks.recording import IDS_VERSION, record
from dialogue_gym.envs.text.lookups import argument
from dialogue_gym.words.typed.reader import TextReader

SPEECH = re.compile(r"^User \([\d.]+\): (.*)", re.M)  # the first such line is the best guess
SYSTEM = re.compile(r"^System: (.*)", re.M)
MOST_TRIES = 3  # at a slot that is always needed
OPEN_QUESTIONS = 3  # before the first offer, as users do not tell all that they want, and may overlook a misfit


class ScriptedPolicy:
    """A function for `dg.evaluate`. It knows the domain's slots and their values, but none of its entities."""

    def __init__(self, domain):
        slots = [slot if slot.constraint else replace(slot, values=()) for slot in domain.slots]
        self._domain = replace(domain, slots=tuple(slots), cells=domain.cells[:0], more_cells=domain.more_cells[:0])
        self._reader, self._calls = TextReader(self._domain), {}

    def __call__(self, observations, masks=None):
        return [self._act(row, text) for row, text in enumerate(observations)]

    def _act(self, row, text):
        if text.endswith("The dialogue has ended."):
            return ""
        if text.startswith("Turn 0 "):
            self._calls[row] = Call(self._domain)
        call, said = self._calls[row], dg.Act.parse(SYSTEM.search(text)[1])
        if said.types != ("repeat",):
            call.said = said
        self._reader.note(call.said)
        acts = self._reader.read(SPEECH.search(text)[1], 1)
        return call.reply(acts[0][0] if acts else dg.Act())


class Call:
    """What one user has been understood to want. It takes the likeliest reading of each turn for true."""

    def __init__(self, domain):
        self.domain, self.slots = domain, {slot.name: slot for slot in domain.slots}
        self.wanted = {slot.name: slot.default for slot in domain.slots if slot.default is not None}
        self.said, self.last, self.looked_up = dg.Act(), None, None
        self.asked, self.questions, self.opened, self.offered = [], [], 0, False

    def reply(self, act):
        self._take_in(act)
        action = self._choose(set(act.types))
        self.last = "repeat()" if action == self.last == "reqmore()" else action
        return self.last

    def _take_in(self, act):
        question = next((item.slot for item in self.said if item.type == "request"), None)
        if names := [item.value for item in self.said if item.slot == "name" and item.equal]:
            self.offered = names[0] != "none" or any(not item.equal for item in self.said)
        if self.domain.traits.answers_carry_constraints and self.offered and "request" in act.types:
            self.asked = self.asked if any(item.value for item in act) else []
        for item in act:
            slot = self.slots.get(item.slot or (question if item.value else None))
            if slot is None or slot.name == "name":
                continue
            if item.type in ("request", "confirm"):
                self.asked += [slot.name] * (slot.name not in self.asked and (slot.requestable or slot.constraint))
            elif not item.equal:
                if self.wanted.get(slot.name) == item.value:
                    del self.wanted[slot.name]
            elif item.value == "dontcare" or item.value in slot.values:
                self._want(slot.name, item.value, act)

    def _want(self, name, value, act):
        """A day can be named by its weekday or by its date, and a new day makes the other way of naming it stale."""
        if self.domain.traits.has_calendar and self.wanted.get(name) != value:
            week, weekday, day, month = self.domain.slot_names[1:5]
            for stale in {week: (day, month), weekday: (day, month), day: (week, weekday)}.get(name, ()):
                if all(item.slot != stale for item in act):
                    self.wanted.pop(stale, None)
        self.wanted[name] = value

    def _choose(self, types):
        wanted, traits = self._constraints(), self.domain.traits
        for slot in self.domain.slots:
            is_missing = slot.required and self._applies(slot) and slot.name not in self.wanted
            if is_missing and self.questions.count(slot.name) < MOST_TRIES:
                self.questions.append(slot.name)
                return f"request({argument(slot.name)})"
        details = [argument(name) for name in self.asked]
        if wanted != self.looked_up:
            if question := self._open_question():
                return question
            self.looked_up = wanted
            if details and traits.answers_carry_constraints:
                return f"answer({', '.join(details + wanted)})"
            return f"offer({', '.join(wanted)})"
        if not self.offered:
            return f"offer({', '.join(wanted)})" if self.last.startswith("re") else "reqmore()"
        if "reqalts" in types or (traits.books and "negate" in types):
            return "alternative()"
        if details and (types & {"request", "confirm"} or not traits.answers_carry_constraints):
            self.asked = self.asked if traits.answers_carry_constraints else []
            return f"answer({', '.join(details)})"
        if traits.books and types & {"affirm", "ack", "thankyou", "request"}:
            return "book()"
        return f"offer({', '.join(wanted)})" if "inform" in types and self.last.startswith("re") else "reqmore()"

    def _open_question(self):
        """Before the first lookup, ask for the slots that goals have most often."""
        unknown = [slot for slot in self.domain.slots if slot.constraint and slot.name not in self.wanted]
        unknown = [slot for slot in unknown if self._applies(slot) and slot.name not in self.questions]
        is_early = self.looked_up is None and self.opened < OPEN_QUESTIONS
        if not (is_early and unknown) or self.domain.traits.has_calendar:
            return None
        self.opened += 1
        self.questions.append(max(unknown, key=lambda slot: slot.weight).name)
        return f"request({argument(self.questions[-1])})"

    def _applies(self, slot):
        return not slot.only_with or self.wanted.get(slot.only_with[0], "dontcare") in (*slot.only_with[1], "dontcare")

    def _constraints(self):
        chosen = [slot for slot in self.domain.slots if self.wanted.get(slot.name, "dontcare") != "dontcare"]
        return [argument(slot.name, self.wanted[slot.name]) for slot in chosen if self._applies(slot)]


def measure(domains=(*DOMAINS, "restaurant_db"), dialogues=1000, seed=7):
    clean = {"error_model": "words", "error_rate": 0}
    settings = {
        "`-v0`, `words` at error rate 0": ("v0", clean),
        "`words` at error rate 0": (IDS_VERSION, clean),
        "Default options": (IDS_VERSION, {}),
        "`words`": (IDS_VERSION, {"error_model": "words"}),
    }
    yield "success"
    for name in domains:
        is_table = name == "restaurant_db"
        domain = dg.draft_domain(data_file(f"tables/{name}.json")).domain if is_table else domain_named(name)
        policy, row = ScriptedPolicy(domain), {"Domain": name}
        for column, (version, options) in settings.items():
            given = options | {"domain": domain, "user": "agenda", "observation": "text", "actions": "text"}
            row[column] = f"{dg.evaluate(policy, f'Dialogue-{version}', dialogues, seed, **given).success:.1%}"
        yield row


if __name__ == "__main__":
    record(measure)
