"""What bounds a policy's score from above, and what reciting facts does to it."""

import numpy as np

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, domain_named
from benchmarks.policies.text_policy import ScriptedPolicy
from benchmarks.recording import IDS_VERSION, record

ENV_ID = f"Dialogue-{IDS_VERSION}"


def facts_of(domain, name):
    cells = domain.cells[domain.slots[0].values.index(name)]
    return {slot.name: slot.values[cell] for slot, cell in zip(domain.slots, cells, strict=True) if cell >= 0}


class Cheat:
    """Reads the user's goal, and hears exactly what the user said. It volunteers what the user will want to know."""

    def __init__(self, user):
        self._user, self._manager = user, dg.DialogueManager("handcrafted", user.domain, error_rate=0, n_best=1)

    def start(self):
        self._manager.start(self._user.system_calendar)
        self._wished, self._told = {}, False

    def respond(self, reply):
        goal, said = self._user.goal, reply.act
        self._told |= any(item.value for item in said)
        if not self._told:  # an offer before any wish would be a lapse
            return self._manager.respond([(said, 1.0)])
        wished = dict.fromkeys(self._wished, "dontcare") | goal.constraints
        news = [dg.Item("inform", *pair) for pair in wished.items() if self._wished.get(pair[0]) != pair[1]]
        asked = [dg.Item("request", slot) for slot in goal.requests if news]
        self._wished = wished
        heard = [item for item in said if item.type != "inform" or item.slot not in wished]
        return self._manager.respond([(dg.Act((*news, *asked, *heard)[:16]), 1.0)])


class Handcrafted:
    """It can add an entity's whole row to its turns "always" or "once", or its two likeliest "details" once."""

    def __init__(self, user, recites=None):
        self._user, self._manager, self._recites = user, dg.DialogueManager("handcrafted", user.domain), recites

    def start(self):
        self._manager.start(self._user.system_calendar)
        self._named = set()

    def respond(self, reply):
        act = self._manager.respond(reply.nbest)
        said = {item.slot: item.value for item in act if item.type == "inform" and item.equal}
        name = said.get("name", "none")
        if not self._recites or name == "none" or (self._recites != "always" and name in self._named):
            return act
        self._named.add(name)
        domain = self._user.domain
        details = sorted((slot for slot in domain.slots[1:] if not slot.constraint), key=lambda slot: -slot.weight)[:2]
        chosen = {slot.name for slot in (details if self._recites == "details" else domain.slots)} - said.keys()
        more = (dg.Item("inform", *fact) for fact in facts_of(domain, name).items() if fact[0] in chosen)
        return dg.Act([*act, *more])


def play(domain, system, dialogues, **settings):
    user = dg.SimulatedUser(domain, "crowd")
    system, outcomes = system(user, **settings), []
    for seed in range(dialogues):
        reply = user.start(seed)
        system.start()
        while not reply.done:
            reply = user.respond(system.respond(reply))
        outcomes.append((user.outcome.score, user.outcome.classic_score, user.outcome.success))
    return cell(*np.mean(outcomes, 0))


def cell(score, classic, success):
    return f"{score:.2f} ({classic:.2f}), {success:.1%}"


def evaluated(policy, dialogues, **options):
    result = dg.evaluate(policy, ENV_ID, dialogues, user="crowd", **options)
    return cell(result.score, result.classic_score, result.success)


def reciting(policy, domain):
    """The text policy, asking for every detail whenever it offers or answers."""
    details = [slot.name for slot in domain.slots if slot.requestable]

    def recite(action):
        kind, _, arguments = action.removesuffix(")").partition("(")
        wishes = [each for each in arguments.split(", ") if "=" in each]
        unwished = [slot for slot in details if not any(wish.startswith(f"{slot}=") for wish in wishes)]
        return f"answer({', '.join(unwished + wishes)})" if kind in ("offer", "answer") else action

    return lambda observations, masks: list(map(recite, policy(observations)))


def measure(domains=DOMAINS, dialogues=5000, steps=None):
    yield "ceilings"
    for name in domains:
        domain = domain_named(name)
        trained = dg.train(domain=domain, error_rate=0, seed=100, steps=steps).policy
        yield {
            "Domain": name,
            "Handcrafted, perfect hearing": evaluated("handcrafted", dialogues, domain=domain, error_rate=0),
            "Trained, perfect hearing": evaluated(trained, dialogues, domain=domain, error_rate=0),
            "A cheat that knows the goal": play(domain, Cheat, dialogues),
        }
    yield "reciting"
    for name in domains:
        if (domain := domain_named(name)).traits.has_calendar:
            continue
        text = {"domain": domain, "observation": "text", "actions": "text"}
        yield {
            "Domain": name,
            "Handcrafted": play(domain, Handcrafted, dialogues),
            "With two details of each new offer": play(domain, Handcrafted, dialogues, recites="details"),
            "Reciting each new offer": play(domain, Handcrafted, dialogues, recites="once"),
            "Reciting always": play(domain, Handcrafted, dialogues, recites="always"),
            "Text policy": evaluated(ScriptedPolicy(domain), dialogues // 2, **text),
            "Text policy, reciting": evaluated(reciting(ScriptedPolicy(domain), domain), dialogues // 2, **text),
        }


if __name__ == "__main__":
    record(measure)
