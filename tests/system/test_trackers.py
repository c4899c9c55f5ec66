import numpy as np
import pytest

from dialogue_gym import evaluate, load_domain
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar
from dialogue_gym.domains.coded.codec import Codec, store, store_nbest
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.system.beliefs import decode_belief
from dialogue_gym.system.side import SystemSide
from dialogue_gym.system.trackers import TRACKERS
from dialogue_gym.system.trackers.model import shipped_model

PRICES = ("cheap", "moderate", "expensive", "dontcare")


class Listener:
    """A system side that is told what it said."""

    def __init__(self, tracker, domain="towninfo"):
        self.codec = Codec(load_domain(domain))
        shared = np.full(1, START, np.int8), allocate(CodedCalendar, 1), allocate(UserAct, 1, 10)
        self.side = SystemSide(self.codec.domain, *shared, observation="register", actions="summary", tracker=tracker)

    def hear(self, system, *nbest):
        store(self.codec.encode(system, False), self.side.acts[0])
        store_nbest(self.codec.encode_nbest(nbest), self.side.nbest[0])
        self.side.listen()
        self.side.phase[0] = TALK
        return decode_belief(self.codec, self.side.slots[0])

    def state(self, slot):
        return self.side.slots[0, self.codec.slot_number(slot)]

    @property
    def register(self):
        return self.side.observation.text(self.side.observe()[0])


def dense_step(belief, context, checked, scores, denied, denial):
    """Sum over every old state, new state and thing said. A state is None, or a value and whether it was heard."""
    model = shipped_model()
    habits = model.contexts[context]
    prior = {value: habits.dontcare if value == "dontcare" else (1 - habits.dontcare) / 3 for value in PRICES}
    silence = max(0, 1 - sum(scores.values()) - denial) ** model.silence_power
    no = model.denial_gain * denial**model.power
    new = dict.fromkeys(belief, 0.0)

    def say(value, weight, heard_before, reach=1.0):
        gain = model.yes_gain if value == checked else model.dontcare_gain if value == "dontcare" else 3 * model.gain
        new[value, True] += weight * reach * gain * scores.get(value, 0) ** model.power
        new[value, heard_before] += weight * model.miss * silence

    for old, p in belief.items():
        change = habits.first if old is None else habits.change
        for value in PRICES:
            share = prior[value]
            reach = (share * (1 - model.suggested) + model.suggested * (value == checked)) / share if checked else 1
            say(value, p * change * share, False, reach)
            new[value, False] += p * change * share * no
            if old == "unheard":
                say(value, p * (1 - change) * habits.restate * share, False, reach)
        restate = 0 if old is None else habits.restate
        new[old] += p * (1 - change) * ((1 - restate) * silence + no * (old != (denied, True)))
        if old not in (None, "unheard"):
            say(old[0], p * (1 - change) * restate, True)
    for value in PRICES:
        new["unheard"] += new[value, False]
        new[value, False] = 0
    return {state: p / sum(new.values()) for state, p in new.items()}


@pytest.mark.parametrize("seed", range(20))
def test_bayes_equals_a_dense_update(seed):
    rng, listener = np.random.default_rng(seed), Listener("bayes")
    dense = {None: 1.0, "unheard": 0.0} | {(value, heard): 0.0 for value in PRICES for heard in (False, True)}
    for turn in range(12):
        shown, denied = rng.choice(PRICES[:3]), str(rng.choice(PRICES))
        acts = {
            "open": "reqmore()",
            "asked": "request(pricerange)",
            "checked": f"confirm(pricerange={shown})",
            "stated": f"confreq(pricerange={shown},area)",
            "no_match": f"inform(name=none,pricerange={shown})",
            "other_question": "request(area)",
        }
        context = str(rng.choice(list(acts)))
        checked = shown if context == "checked" else None
        *shares, denial, _ = rng.dirichlet(np.ones(rng.integers(3, 6)))
        scores = dict(zip(map(str, rng.permutation(PRICES)), shares, strict=False))
        denied = checked or denied
        nbest = [("affirm()" if v == checked else f"inform(pricerange={v})", score) for v, score in scores.items()]
        nbest.append(("negate()" if checked else f"deny(pricerange={denied})", denial))
        dense = dense_step(dense, context, checked, scores, denied, denial * (dense[denied, True] > 0))
        belief, state = listener.hear(acts[context], *nbest)["pricerange"], listener.state("pricerange")
        assert belief == pytest.approx({value: dense[value, True] for value in PRICES if dense[value, True]}), turn
        assert (state["unstated"], state["doubt"]) == pytest.approx((dense[None], dense["unheard"]))
        assert list(belief.values()) == sorted(belief.values(), reverse=True)


def test_focus_follows_its_rule():
    listener = Listener("focus")
    listener.hear("hello()", ("inform(pricerange=cheap)", 0.5), ("inform(pricerange=moderate)", 0.2))
    belief = listener.hear("request(area)", ("inform(pricerange=moderate)", 0.6), ("null()", 0.4))
    assert belief["pricerange"] == pytest.approx({"moderate": 0.6 + 0.4 * 0.2, "cheap": 0.4 * 0.5})


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("domain", BUILT_IN_DOMAINS)
def test_a_certain_value_is_believed_at_once_and_so_is_a_change_of_mind(tracker, domain):
    listener = Listener(tracker, domain)
    for slot in (slot for slot in listener.codec.domain.slots if slot.constraint):
        for system in ("hello()", f"request({slot.name})", f'confirm({slot.name}="{slot.values[0]}")'):
            for value in (slot.values[1], "dontcare", slot.values[0]):
                belief = listener.hear(system, (f'inform({slot.name}="{value}")', 1.0))
                assert belief[slot.name] == pytest.approx({value: 1})
        assert listener.hear("reqmore()", ("null()", 1.0))[slot.name] == belief[slot.name]


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("reply", ["negate()", "deny(area=centre)", "negate()|deny(area=centre)"])
def test_a_denial_counts_once_however_it_is_put(tracker, reply):
    def confidence_after(act, score):
        listener = Listener(tracker)
        listener.hear("hello()", ("inform(area=centre)", 0.8))
        listener.hear("confirm(area=centre)", (act, score))
        return listener.state("area")

    state = confidence_after(reply, 0.3)
    assert state["confidence"] == confidence_after("negate()", 0.3)["confidence"]
    assert state["confidence"] == pytest.approx(0.8 * 0.7 if tracker == "focus" else state["belief"]["p"][0])
    certain = confidence_after(reply, 1.0)
    assert certain["confidence"] == 0 and certain["doubt"] > 0.5


def test_values_that_find_no_room_leave_a_whole_distribution():
    listener = Listener("bayes")
    foods = listener.codec.domain.slots[listener.codec.slot_number("food")].values
    for first in range(4):
        belief = listener.hear(
            "request(food)", *((f'inform(food="{food}")', 0.15) for food in foods[first : first + 6])
        )
        state = listener.state("food")
        assert len(belief["food"]) == 4
        assert sum(belief["food"].values()) + state["doubt"] + state["unstated"] == pytest.approx(1)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_register_follows_the_example_of_griol_et_al(tracker):
    listener = Listener(tracker, "railway")
    listener.hear("hello()")
    assert listener.register == "00000-1000001000"
    listener.hear("hello()", ("request(hour)|inform(destination=Madrid)", 0.7), ("inform(destination=Madrid)", 0.2))
    assert listener.register == "10000-1100001000"
    listener.hear("request(departure_date)", ("inform(departure_date=today)", 0.3))
    assert listener.register == "10000-1120001000"
    listener.hear("confirm(departure_date=today)", ("affirm()", 0.7))
    assert listener.register == "10000-1110001000"


@pytest.mark.parametrize("domain", BUILT_IN_DOMAINS)
def test_without_noise_the_trackers_do_equally_well(domain):
    focus, *others = (evaluate("handcrafted", None, 500, domain=domain, error_rate=0.0, tracker=t) for t in TRACKERS)
    assert [other.score for other in others] == pytest.approx([focus.score] * len(others), abs=0.1)
