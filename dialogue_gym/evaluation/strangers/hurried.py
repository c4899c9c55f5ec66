"""The caller who has no time."""

from dialogue_gym.acts.act import Act
from dialogue_gym.evaluation.strangers.stranger import NO, YES, Reply, Stranger

LONG_CALL = 12  # turns


class Hurried(Stranger):
    """Opens with all its wishes and questions at once, and presses the questions until they are answered. When nothing
    matches it keeps one wish at most, and it soon leaves a long call that is getting nowhere."""

    patience = 4

    def is_annoying(self, act: Act) -> bool:
        served = self.memory.offer and not (self.memory.unmet or self.memory.unshown)
        return super().is_annoying(act) or (self.turns > LONG_CALL and not served)

    def volunteer(self, slots: list[str]) -> Reply:
        return self.tell(self.memory.cares_about) + self.ask(self.memory.unanswered)

    def agree(self) -> Reply:
        return [YES, *self.ask(self.memory.unanswered)]

    def correct(self, faults: dict[str, str]) -> Reply:
        return [NO, *self.tell(faults)]

    def give_way(self, slots: list[str]) -> Reply:
        return [item for slot in slots[1:] or slots for item in self.change(slot)]

    def consider(self) -> Reply:
        return self.tell(self.memory.unshown) + self.ask(self.memory.unanswered) or self.leave()
