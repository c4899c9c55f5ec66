"""The caller whose mind wanders."""

from dialogue_gym.evaluation.strangers.stranger import HELLO, OKAY, PARDON, THANKS, Reply, Stranger


class Rambling(Stranger):
    """Is friendly and only half listening: it names its wishes in any order, falls silent, asks to hear things again,
    and says "okay" or "thanks" before it goes on. It likes to hear of a second offer before it settles."""

    patience = 5
    has_browsed = False

    def open(self) -> Reply:
        return [HELLO, *self.volunteer(self.memory.unsaid)]

    def react(self) -> Reply:
        was_attentive = any(item.slot for item in self.said)  # so that it never drifts off twice running
        if was_attentive and self.chance(0.15):
            return [PARDON] if self.chance(0.5) else []
        return super().react()

    def volunteer(self, slots: list[str]) -> Reply:
        return super().volunteer([slots[index] for index in self.rng.permutation(len(slots))])

    def answer(self, slot: str) -> Reply:
        unsaid = self.memory.unsaid
        return self.tell([slot, self.pick(unsaid)] if unsaid and self.chance(0.4) else [slot])

    def give_way(self, slots: list[str]) -> Reply:
        return [OKAY, *self.change(self.pick(slots), to_another=self.chance(0.5))]

    def consider(self) -> Reply:
        memory = self.memory
        if memory.unshown:
            return self.tell([self.pick(memory.unshown)])
        if not (self.has_browsed or self.rings_to_ask):
            self.has_browsed = True
            if self.chance(0.6):
                return self.refuse()
        if self.was_offered() and not self.was_only_polite() and self.chance(0.35):
            return [THANKS if self.said.types == ("request",) else OKAY]
        return self.ask([self.pick(memory.unanswered)]) if memory.unanswered else self.leave(THANKS)
