"""How often a courteous `DialogueManager` replaces what a policy would have said."""

from collections import Counter
from unittest.mock import patch

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, domain_named
from benchmarks.recording import record
from dialogue_gym.policies.manager.memory import Talk


def overruled(policy, domain, error_rate, dialogues):
    """By the types of the act that was replaced and of its replacement, the share of turns."""
    counts, turns, in_place_of = Counter(), 0, Talk.in_place_of

    def watched(talk, act, hypotheses):
        better = in_place_of(talk, act, hypotheses)
        if better and better != act:
            counts[act.types, better.types] += 1
        return better

    user, manager = dg.SimulatedUser(domain, error_rate=error_rate, n_best=5), dg.DialogueManager(policy, domain)
    with patch.object(Talk, "in_place_of", watched):
        for seed in range(dialogues):
            reply = user.start(seed)
            manager.start(user.system_calendar)
            while not reply.done:
                reply, turns = user.respond(manager.respond(reply.nbest, courteous=True)), turns + 1
    return {kinds: count / turns for kinds, count in counts.most_common()}


def measure(domains=DOMAINS, dialogues=1000, steps=None):
    yield "overruled"
    for name in domains:
        domain = domain_named(name)
        policies = {
            "Handcrafted": "handcrafted",
            "Default training": dg.train(domain=domain, seed=100, steps=steps).policy,
        }
        yield {"Domain": name} | {
            f"{label}, {noise}": f"{sum(overruled(policy, domain, rate, dialogues).values()):.1%}"
            for label, policy in policies.items()
            for noise, rate in (("no errors", 0), ("own rate", None))
        }


if __name__ == "__main__":
    record(measure)
