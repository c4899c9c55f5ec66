"""The two users of PyDial's benchmark (Casanueva et al. 2017), with its ranges of probabilities."""

from typing import ClassVar

import numpy as np

from dialogue_gym.acts.act import DONTCARE_TEXT, Item
from dialogue_gym.domains.domain import Domain
from dialogue_gym.evaluation.strangers.stranger import BYE, HELLO, NO, OKAY, THANKS, YES, Reply, Stranger


class Standard(Stranger):
    """Follows the standard user of PyDial's benchmark. It gives a wish or two at a time, may turn the first good offer
    down, and mostly trusts that an offer meets the wishes that it has stated."""

    # Each call draws its own probabilities from these ranges. The comments give PyDial's names.
    RANGES: ClassVar[dict[str, tuple[float, float]]] = {
        "add_wish": (0.2, 0.7),  # InformCombination
        "add_wish_to_yes": (0.2, 0.7),  # AffirmCombination
        "greet": (0.3, 0.7),  # Greeting
        "give_wish_up": (0.5, 0.8),  # ConstraintRelax
        "tell_change": (0.4, 0.6),  # TellAboutChange
        "add_question": (0.2, 0.4),  # AddSlotToReq
        "nothing_else": (0.8, 0.9),  # NoAfterReqmore
        "bare_yes": (0.2, 0.3),  # YesAfterReqmore
        "yes_and_wish": (0.01, 0.2),  # CombAffirmWithAgdItem
        "wishes_first": (0.4, 0.6),  # DealWithPending
        "name_offer": (0.01, 0.2),  # AddVenueNameToRequest
        "bare_dontcare": (0.7, 0.9),  # NoSlotWithDontcare
        "wish_as_check": (0.01, 0.2),  # InformToConfirm
        "check_unshown": (0.01, 0.3),  # ConfirmRandomConstr
        "check_fault": (0.01, 0.2),  # OverruleCorrection
        "want_another": (0.01, 0.3),  # ReqAltsAfterVenRec1
        "change_mind": (0.01, 0.3),  # ReqAltsAfterVenRec2
        "other_wish": (0.1, 0.4),  # NewRequestResp1
        "shrug": (0.1, 0.4),  # NewRequestResp2
        "no_and_wish": (0.3, 0.5),  # CorrectingAct1
        "deny": (0.3, 0.5),  # CorrectingAct2
        "thank": (0.01, 0.2),  # ThankAck1
        "acknowledge": (0.01, 0.2),  # ThankAck2
    }

    def start(self, domain: Domain, rng: np.random.Generator) -> None:
        super().start(domain, rng)
        self.odds = {habit: rng.uniform(*ends) for habit, ends in self.RANGES.items()}
        self.patience = int(rng.integers(4, 6))
        self.had_good_offer = self.said_nothing_else = False

    def does(self, habit: str) -> bool:
        return self.chance(self.odds[habit])

    def which(self, *habits: str) -> str | None:
        """One of the habits, or with the remaining probability none."""
        draw, bounds = self.rng.random(), np.cumsum([self.odds[habit] for habit in habits])
        return next((habit for habit, bound in zip(habits, bounds, strict=True) if draw < bound), None)

    def run_on(self, reply: Reply, habit: str = "add_wish") -> Reply:
        for wish in self.tell(self.memory.unsaid):
            if wish not in reply:
                if not self.does(habit):
                    break
                reply, habit = [*reply, wish], "add_wish"
        return reply

    def open(self) -> Reply:
        return self.run_on([HELLO]) if self.does("greet") else super().open()

    def volunteer(self, slots: list[str]) -> Reply:
        prompted = self.heard.types == ("reqmore",) and self.memory.offer is None
        if prompted and (habit := self.which("bare_yes", "yes_and_wish")):
            return [YES] if habit == "bare_yes" else [YES, *self.tell(slots[:1])]
        return self.run_on(self.tell(slots[:1] if self.memory.unsaid else slots) + self.reason_for_calling())

    def answer(self, slot: str) -> Reply:
        memory = self.memory
        if self.had_good_offer and memory.offer and memory.unanswered and not (memory.unmet or memory.unshown):
            return self.go_on()
        if slot in memory.cares_about:
            return self.run_on(self.tell([slot]))
        habit = self.which("other_wish", "shrug")
        if habit == "other_wish" and memory.cares_about:
            return self.tell([self.pick(memory.cares_about)])
        if habit == "shrug" or self.does("bare_dontcare"):
            return [Item("inform", None, DONTCARE_TEXT)]
        return self.tell([slot])

    def agree(self) -> Reply:
        return self.run_on([YES], "add_wish_to_yes")

    def correct(self, faults: dict[str, str]) -> Reply:
        if self.chance((self.annoyances / self.patience) ** 2):
            return [BYE]
        self.memory.answered.clear()
        slot = self.pick(list(faults))
        if self.was_offered() and not self.memory.checking and self.does("check_fault"):
            return self.check(slot)
        habit = self.which("no_and_wish", "deny")
        if habit == "deny":
            return self.deny(slot, faults[slot])
        return self.run_on([NO] * (habit == "no_and_wish") + self.tell([slot]))

    def give_way(self, slots: list[str]) -> Reply:
        return self.change(self.pick(slots), to_another=not self.does("give_wish_up"))

    def consider(self) -> Reply:
        memory = self.memory
        if news := [slot for slot in memory.unsaid if slot in self.changed]:
            return self.tell(news)
        # It cannot trust the offer with a wish that came later, nor an answer that leaves part of the journey out.
        doubts = [s for s in memory.unshown if self.rings_to_ask or memory.told_before_offer.get(s) != memory.wish(s)]
        if doubts and (self.rings_to_ask or not memory.unanswered or self.does("wishes_first")):
            return self.check(doubts[0]) if self.does("wish_as_check") else self.run_on(self.tell(doubts[:1]))
        if not (doubts or self.had_good_offer):
            self.had_good_offer = True
            if second_thoughts := self.think_again():
                return second_thoughts
        if self.was_offered():
            if memory.unshown and self.does("check_unshown"):
                return self.check(self.pick(memory.unshown))
            if not self.was_only_polite() and (habit := self.which("thank", "acknowledge")):
                return [THANKS if habit == "thank" else OKAY]
        if memory.unanswered:
            return self.question(memory.unanswered)
        if "reqmore" in self.heard.types and not self.said_nothing_else and self.does("nothing_else"):
            self.said_nothing_else = True
            return [NO]
        return self.leave()

    def think_again(self) -> Reply:
        habit, loose = self.which("want_another", "change_mind"), list(filter(self.can_give_up, self.memory.wishes))
        if habit == "change_mind" and loose:
            change = self.give_way(loose)
            return self.refuse() + change * self.does("tell_change")
        return self.refuse() if habit == "want_another" else []

    def question(self, slots: list[str]) -> Reply:
        count = 1
        while count < len(slots) and self.does("add_question"):
            count += 1
        names_it = count == 1 and self.does("name_offer")
        return self.ask(slots[:count]) + [Item("inform", "name", self.memory.offer)] * names_it


class Unfriendly(Standard):
    """Follows the unfriendly user of PyDial's benchmark. It is the standard one, but volunteers little, would rather
    swap a wish than give it up, and seldom says that it has changed its mind."""

    RANGES = Standard.RANGES | {
        "add_wish": (0.0, 0.4),
        "add_wish_to_yes": (0.0, 0.4),
        "greet": (0.1, 0.4),
        "give_wish_up": (0.2, 0.5),
        "tell_change": (0.2, 0.4),
    }
