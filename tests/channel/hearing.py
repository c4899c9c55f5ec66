"""Driving a channel with acts written as text."""

from itertools import cycle, islice

import numpy as np

from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.channel.channel import Channel
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.domain import Domain, Slot

EVEN_MODELS = ["dstc2", "handcrafted", "griol"]  # these err equally often on every act
MODELS = [*EVEN_MODELS, "speech"]


def domain_of(*slots):
    return Domain("test", "search", (Slot("name", ("anchor",)), *slots), np.empty((0, len(slots) + 1), np.int32))


TOWN = domain_of(
    Slot("food", tuple(f"f{number}" for number in range(30)), constraint=True, requestable=True),
    Slot("area", ("north", "south", "east"), constraint=True),
    Slot("price", ("low", "high"), constraint=True, requestable=True),
    Slot("phone", ("1",), requestable=True),
    Slot("addr", ("here",), requestable=True),
)
ACTS = [
    "null()",
    "affirm()",
    "inform(food=f1)",
    "inform(area=dontcare)",
    "inform(food=f2,area=north,price=low)",
    "negate(food=f3)",
    "deny(area=north,area=south)",
    "confirm(price=high)",
    "request(phone,addr)",
    "reqalts()",
    "thankyou()|bye()",
    "bye()",
]


class Hearing:
    """`size` dialogues, whose users say the `acts` in turn."""

    def __init__(self, acts, size, model="dstc2", rate=0.3, n_best=5, domain=TOWN, first_seed=0):
        self.codec, self.asked = Codec(domain), allocate(SystemAct, size)
        self.channel = Channel(domain, model, rate, n_best, size)
        coded = [self.codec.encode(act, True) for act in acts]
        distinct = allocate(UserAct, len(acts))
        for items, record in zip(coded, distinct, strict=True):
            store(items, record)
        self.said = distinct[np.arange(size) % len(acts)]
        self.truths = list(islice(cycle(coded), size))
        self.seeds = np.arange(first_seed, first_seed + size, dtype=np.uint64)
        self.phase = np.full(size, START, np.int8)

    def ask(self, question):
        store(self.codec.encode(question, False), self.asked[0])
        self.asked[1:] = self.asked[0]
        return self

    def turn(self):
        """Each dialogue's next list, as pairs of coded items and score."""
        self.channel.hearer(self.phase, self.seeds, self.asked, self.said)()
        self.phase[:] = TALK
        fields = (self.channel.nbest[field].tolist() for field in ("count", "score"))
        items = self.channel.nbest["items"]
        return [
            [(tuple(items[row, rank, :count].tolist()), score) for rank, (count, score) in enumerate(pairs) if score]
            for row, pairs in enumerate(map(zip, *fields))
        ]

    def top_errors(self):
        return np.array([nbest[0][0] != truth for nbest, truth in zip(self.turn(), self.truths, strict=True)])
