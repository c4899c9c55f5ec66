"""The caller who volunteers nothing."""

from dialogue_gym.acts.act import DONTCARE_TEXT, Item
from dialogue_gym.evaluation.strangers.stranger import HELLO, NO, Reply, Stranger


class Reticent(Stranger):
    """Says hello and waits to be asked, and answers a wrong guess with a bare no. It would rather ask what an offer is
    like than say what it wants, and turns the first bad one down without a reason."""

    patience = 4

    def open(self) -> Reply:
        return [HELLO]

    def volunteer(self, slots: list[str]) -> Reply:
        return self.reason_for_calling() or super().volunteer(slots)

    def answer(self, slot: str) -> Reply:
        return self.tell([slot]) if slot in self.memory.cares_about else [Item("inform", None, DONTCARE_TEXT)]

    def correct(self, faults: dict[str, str]) -> Reply:
        slot = next(iter(faults))
        if self.heard.types == ("confirm",) and slot in self.memory.cares_about and NO not in self.said.items:
            return [NO]
        if self.was_offered() and self.refused is None and not self.rings_to_ask:
            return self.refuse()
        return self.tell([slot])

    def consider(self) -> Reply:
        memory = self.memory
        askable = [slot for slot in memory.unshown if self.slots[slot].requestable and slot in memory.unsaid]
        if askable and askable[0] not in memory.asked and self.refused is None:
            return self.ask(askable[:1])
        return self.tell(memory.unshown[:1]) or self.ask(memory.unanswered[:1]) or self.leave()
