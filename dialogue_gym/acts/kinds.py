"""What the fields of records hold. Many kinds share one machine type, so each has a name."""

from typing import Annotated

import numpy as np

MAX_SLOTS = 64  # so that a set of slots fits in one integer

SlotSet = int  # bit s stands for slot s; see compiled/bits.py
TypeSet = int  # a set of act types
HalfDaySet = int
SlotNumber = int  # or NO_SLOT
Value = Annotated[int, "i4"]  # a value's number within its slot, or a special value of acts/coded.py
Entity = int  # a row of the database or a half day of the calendar, or NO_ENTITY
Count = int
Index = int  # a place in an array
Code = int  # one of a list of `Names`
Flag = Annotated[bool, "u1"]
Probability = float
Hash = np.uint64


class Names(list[str]):
    """A list of names that gives each its number as it is added: `ASKED = SITUATIONS.add("asked")`."""

    def add(self, name: str) -> int:
        """Append the name, and return its index."""
        self.append(name)
        return len(self) - 1
