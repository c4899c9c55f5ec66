"""The policies that need no training. Run benchmarks.rules.published first, as "three rules" are its winners."""

import dialogue_gym as dg
from benchmarks.cells import outcome
from benchmarks.inputs import DOMAINS, FITTED_USERS, PYDIAL, domain_named
from benchmarks.recording import IDS_VERSION, record
from benchmarks.rules.simple_policies import as_policy, load_winners

RULES = "three rules"
# Each column is a policy and an error rate, where None is the id's own.
CLEAN = [("handcrafted", 0.0), ("handcrafted", 0.15)]
DEFAULT = [*CLEAN, *((policy, None) for policy in ("handcrafted", "wizard", "random", RULES))]
V0 = [*CLEAN, ("handcrafted", 0.3), ("wizard", 0.15), ("random", 0.15), (RULES, 0.15)]


def best_rules(name, version, options):
    """The best, on other dialogues, of the winners for this domain and version of the ids. None if there are none."""
    env_id, winners = f"Dialogue-{version}", load_winners()
    searched = [winner for setting, winner in winners.items() if name in setting and f"-{version}" in setting]
    policies = [as_policy(winner["rules"], env_id, **options) for winner in searched]
    return max(policies, key=lambda policy: dg.evaluate(policy, env_id, 2000, 1, **options).score, default=None)


def rows(version, columns, users, names, dialogues):
    for name in names:
        domain = domain_named(name)
        for user in users if name in DOMAINS else users[-1:]:
            row = {"Domain": name, "User": user}
            for label, rate in columns:
                options = {"domain": domain, "user": user, "error_rate": rate}
                policy = best_rules(name, version, options) if label == RULES else label
                result = dg.evaluate(policy, f"Dialogue-{version}", dialogues, **options) if policy else None
                row[label if rate is None else f"{label}, {rate:g}"] = outcome(result) if policy else "not searched"
            yield row


def measure(domains=(*DOMAINS, *PYDIAL), v0_domains=DOMAINS, dialogues=10_000):
    yield "default"
    yield from rows(IDS_VERSION, DEFAULT, (*FITTED_USERS, "mixed", "crowd"), domains, dialogues)
    yield "v0"
    yield from rows("v0", V0, (*FITTED_USERS, "mixed"), v0_domains, dialogues)


if __name__ == "__main__":
    record(measure)
