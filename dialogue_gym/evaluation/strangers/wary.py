"""The caller who checks everything."""

from dialogue_gym.acts.act import MISSING_TEXT, Item
from dialogue_gym.evaluation.strangers.stranger import THANKS, YES, Reply, Stranger


class Wary(Stranger):
    """Does not trust the machine: it repeats the value with each yes, and spells out what was wrong. It asks whether an
    offer really has each thing that it wants, and reads the last answer back before it leaves."""

    patience = 3
    has_read_back = False

    def volunteer(self, slots: list[str]) -> Reply:
        return self.tell(slots[:2] if self.memory.unsaid else slots) + self.reason_for_calling()

    def agree(self) -> Reply:
        checked = [item for item in self.heard if item.type == "confirm"]
        return [YES, *(item._replace(type="inform" if item.value else "request") for item in checked)]

    def correct(self, faults: dict[str, str]) -> Reply:
        return [item for slot, wrong in faults.items() for item in self.deny(slot, wrong)]

    def give_way(self, slots: list[str]) -> Reply:
        """It gives up what it thought of last, and insists on the rest."""
        last = max(slots, key=list(self.memory.wishes).index)
        return self.change(last) + self.tell(self.memory.cares_about)

    def consider(self) -> Reply:
        memory = self.memory
        if memory.unshown:
            slot = memory.unshown[0]
            return self.tell([slot]) if slot in memory.checking else self.check(slot)
        if memory.unanswered:
            return self.ask(memory.unanswered[:1])
        answers = [slot for slot in memory.requests if memory.facts[slot] != MISSING_TEXT]
        if answers and not self.has_read_back:
            self.has_read_back = True
            return [Item("confirm", answers[-1], memory.facts[answers[-1]])]
        return self.leave(THANKS)
