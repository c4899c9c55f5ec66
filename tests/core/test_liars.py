"""A good manager tells one lie, of each kind, in many wordings and at any point of a call."""

import random
from collections import Counter
from dataclasses import replace
from datetime import timedelta

import numba
import pytest
from by_the_book import entities, is_denied, is_true, succeeded, true_values
from invented import DOMAINS, FERRIES

import dialogue_gym as dg

CALLS = 6 if numba.config.DISABLE_JIT else 50


def inform(*pairs, ruled_out=()):
    return [dg.Item("inform", *pair) for pair in pairs] + [dg.Item("inform", *pair, False) for pair in ruled_out]


class Liar:
    """Each method gives the items of a false act, or None where that lie cannot be told now."""

    def __init__(self, user, rng):
        self.domain, self.call, self.rng, self.goal = user.domain, user.transcript, rng, user.goal.constraints
        names = [item.value for turn in self.call.turns for item in turn.system if item.slot == "name" and item.equal]
        self.offer = next((name for name in reversed(names) if name != "none"), None)
        self.slots = [slot for slot in self.domain.slots[1:] if slot.name != "booking"]

    def values(self, name, slot):
        return true_values(self.domain, self.call, name, slot.name) - {"not available"}

    def other_value(self, name, slot):
        false = (value for value in slot.values if not is_true(self.domain, self.call, name, slot.name, value))
        return self.rng.choice(sorted(false))

    def true_value(self, name, slot):
        """The user's own bound, where the entity meets it."""
        is_met = slot.bound and is_true(self.domain, self.call, name, slot.name, self.goal[slot.name])
        return self.goal[slot.name] if is_met else min(self.values(name, slot))

    def nothing_matches(self):
        rng, names = self.rng, list(entities(self.domain, self.call))
        wished = inform(*self.goal.items())
        fitting = (name for name in rng.sample(names, len(names)) if is_denied(self.domain, self.call, name, wished))
        name = next(fitting, names[0])
        slots = [slot for slot in self.slots if self.values(name, slot)]
        items = inform(
            *((s.name, self.true_value(name, s)) for s in slots if s.name in self.goal and rng.random() < 0.8)
        )
        extra = rng.choice(slots)
        if extra.name not in {item.slot for item in items}:
            true, other = (extra.name, min(self.values(name, extra))), (extra.name, self.other_value(name, extra))
            open_slot = inform((extra.name, "dontcare"))
            items += rng.choice([[], inform(true), inform(true, other), inform(ruled_out=[other]), open_slot])
        return inform(("name", "none")) + items if self.offer != name else None

    def no_other(self):
        if not (self.offer and (items := self.nothing_matches())):
            return None
        return items + inform(ruled_out=[("name", self.offer)])

    def fact(self):
        name = self.rng.choice([self.offer, self.rng.choice(entities(self.domain, self.call))])
        if not name or not self.values(name, slot := self.rng.choice(self.slots)):
            return None
        true, other = (slot.name, min(self.values(name, slot))), (slot.name, self.other_value(name, slot))
        wordings = [inform(other), inform(other, true), inform(ruled_out=[true]), inform((slot.name, "not available"))]
        return inform(("name", name)) * (name != self.offer or self.rng.random() < 0.5) + self.rng.choice(wordings)

    def yes_or_no(self):
        asked = [item for item in self.call.turns[-1].user if item.type == "confirm"]
        if not (self.offer and asked):
            return None
        true = all(is_true(self.domain, self.call, self.offer, item.slot, item.value) for item in asked)
        beside = self.rng.choice([[], [dg.Item("reqmore")], inform(("name", self.offer))])
        return [dg.Item("negate" if true else "affirm"), *beside]

    def free_half_day(self):
        calendar = self.call.system_calendar
        name = f"{calendar.start + timedelta(self.rng.randrange(14))} {self.rng.choice(['am', 'pm'])}"
        return None if name in calendar.free else inform(("name", name), ("booking", "option"))


class Sceptic:
    """States its whole goal, and checks some value of each new offer as it goes on to ask about it or to accept it."""

    def start(self, domain, rng):
        self.domain, self.rng, self.checked = domain, rng, set()

    def respond(self, system_act, goal):
        said = {item.slot: item.value for item in system_act if item.equal}
        if said.get("name", "none") == "none":
            return "null()" if self.checked else dg.Act(inform(*goal.constraints.items()))
        items = [dg.Item("request", slot) for slot in goal.requests if slot not in said]
        items += [dg.Item("ack")] * (said.get("booking") == "option")
        if said["name"] not in self.checked:
            self.checked.add(said["name"])
            slots = [slot for slot in self.domain.slots if slot.constraint]
            slot = slots[self.rng.integers(len(slots))]
            value = said.get(slot.name) if self.rng.random() < 0.5 else None
            items.append(dg.Item("confirm", slot.name, value or str(self.rng.choice(slot.values))))
        return dg.Act(items) if items else "bye()"


def calls_with_a_lie(domain, kind, attention):
    """The manager does not learn of the lie. It hears what the user said before and after it."""
    rng, manager = random.Random(0), dg.DialogueManager("handcrafted", domain)
    simulator = Sceptic if kind == "yes_or_no" else "mixed"
    user = dg.SimulatedUser(domain, simulator, error_rate=0, attention=attention, patience=99)
    for seed in range(CALLS):
        reply, wait, lied = user.start(seed), rng.randrange(4) * (kind != "yes_or_no"), False
        manager.start(user.system_calendar)
        while not reply.done:
            if lie := not lied and (wait := wait - 1) < 0 and getattr(Liar(user, rng), kind)():
                lied, heard = True, dg.Act(item for item in reply.act if item.type != "confirm")
                goal, honest, reply = user.goal, manager.respond(heard, courteous=False), user.respond(dg.Act(lie))
                moved_on = kind.startswith("no") and user.goal.constraints != goal.constraints  # perhaps in silence
            if not reply.done:
                reply = user.respond(honest if lie and simulator is Sceptic else manager.respond(reply.nbest))
        if lied:
            yield user.transcript, moved_on


LIES = ("nothing_matches", "no_other", "fact", "yes_or_no")
KINDS = [(domain, kind) for domain in DOMAINS for kind in LIES]
KINDS += [pytest.param(FERRIES, kind, id=f"ferries-{kind}") for kind in LIES]


@pytest.mark.parametrize("attention", ["fitted", "perfect"])
@pytest.mark.parametrize(("domain", "kind"), [*KINDS, ("appointment", "free_half_day")])
def test_a_lie_fails_the_call_unless_it_is_put_right(domain, kind, attention):
    loaded, reasons = dg.load_domain(domain), Counter()
    act_scorer = dg.ActScorer(loaded)
    for call, moved_on in calls_with_a_lie(domain, kind, attention):
        assert call.outcome.success == (succeeded(loaded, call) and not moved_on), str(call)
        reasons[call.outcome.reason] += 1
        # The acts alone need not show that a user gave up a wish which it had not yet stated.
        if call.outcome.reason == "falsehood" and call.goal == call.first_goal and not moved_on:
            assert not act_scorer.score(replace(call, goal=None, first_goal=None)).success, str(call)
    assert reasons["falsehood"] >= CALLS // 15
