"""The scorer against its definition, on the dialogues of good, random and careless systems."""

import random
from collections import Counter

import pytest
from by_the_book import succeeded, true_values
from invented import DOMAINS, FERRIES

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


def tampered(rng, user, act):
    """The act of a good manager, now and then with a lie, a flood of facts, or a step left out."""
    domain, items = user.domain, list(act)
    name = next((item.value for item in act if item.slot == "name" and item.value != "none" and item.equal), None)
    if not name or "none" in str(act) or rng.random() < 0.6:
        return act
    slot, trick = rng.choice([slot for slot in domain.slots if slot.requestable]), rng.randrange(6)
    if trick < 2:
        items.append(dg.Item("inform", slot.name, rng.choice(slot.values), trick == 0))
    elif trick == 2:
        items.append(dg.Item("inform", slot.name, min(true_values(domain, user.transcript, name, slot.name)), False))
    elif trick == 3:
        more = [each.name for each in domain.slots if each.requestable and rng.random() < 0.6]
        items += [dg.Item("inform", each, min(true_values(domain, user.transcript, name, each))) for each in more]
    elif trick == 4:
        items = [item._replace(value="final") if item.slot == "booking" else item for item in items]
        items = [item for item in items if item.slot in ("name", "booking") or rng.random() < 0.7]
    else:
        items.append(dg.Item("bye"))
    return dg.Act(item for item in items if item.equal or item.value != "not available")


def by_hand(domain, count, **options):
    rng, manager = random.Random(0), dg.DialogueManager("handcrafted", domain)
    user = dg.SimulatedUser(domain, "mixed", error_rate=0.15, **options)
    for seed in range(count):
        reply = user.start(seed)
        manager.start(user.system_calendar)
        while not reply.done:
            reply = user.respond(tampered(rng, user, manager.respond(reply.nbest)))
        yield user.transcript


@pytest.mark.parametrize("domain", [*DOMAINS, pytest.param(FERRIES, id="ferries")])
@pytest.mark.parametrize("system", ["handcrafted", "random", "by hand"])
def test_the_verdict_is_the_documented_one(domain, system, dialogues):
    options = {"patience": 20}
    if system == "by hand":
        played = by_hand(domain, dialogues, **options)
    else:
        played = transcripts(*load_policy(system, domain=domain, user="mixed", error_rate=0.4, **options), dialogues, 0)
    verdicts = Counter()
    for transcript in played:
        assert succeeded(dg.load_domain(domain), transcript) == transcript.outcome.success, str(transcript)
        verdicts[transcript.outcome.success] += 1
    assert verdicts[system != "random"] >= dialogues / 6


@pytest.fixture
def dialogues():
    import numba

    return 12 if numba.config.DISABLE_JIT else 600
