"""The policies that need no training, in every built-in domain and any that are named, on both versions of the ids.

python benchmarks/reference_scores.py [DOMAIN_FILE ...]

"best simple" is the best, on other dialogues, of the policies that exploits.py has found for the domain and version.
"""

import sys

from markdown_tables import print_header, print_row
from simple_policies import as_policy, load_winners

import dialogue_gym as dg

BEST_SIMPLE = "best simple"
# Each column is a policy and an error rate, where None is the id's own.
COLUMNS = {
    "v1": [("handcrafted", 0.0), ("handcrafted", 0.15), *((p, None) for p in ("handcrafted", "wizard", "random"))],
    "v0": [("handcrafted", 0.0), ("handcrafted", 0.15), ("handcrafted", 0.3), ("wizard", 0.15), ("random", 0.15)],
}
SIMPLE_AT = {"v1": None, "v0": 0.3}


def domain_and_version(winner):
    domain, *_, version = winner["id"].split("-")
    return winner["options"].get("domain", domain).lower(), version


def best_simple(env_id, options):
    """None where the domain has not been searched on this version of the ids."""
    setting = options["domain"].name.lower(), env_id.rpartition("-")[2]
    searched = [winner for winner in load_winners() if domain_and_version(winner) == setting]
    policies = [as_policy(winner["rules"], env_id, **options) for winner in searched]
    return max(policies, key=lambda policy: dg.evaluate(policy, env_id, 2000, 1, **options).score, default=None)


def cell(policy, env_id, **options):
    if policy == BEST_SIMPLE and not (policy := best_simple(env_id, options)):
        return "not searched"
    result = dg.evaluate(policy, env_id, **options)
    return f"{result.score:.2f}, {result.success:.1%}"


def print_table(version, files):
    env_id, columns = f"Dialogue-{version}", [*COLUMNS[version], (BEST_SIMPLE, SIMPLE_AT[version])]
    names = ["Domain", "User", *(policy if rate is None else f"{policy}, {rate:g}" for policy, rate in columns)]
    print(f"On the `-{version}` ids:\n")
    print_header(*names)
    for source in ("towninfo", "appointment", "railway", *files):
        domain = dg.load_domain(source)
        for user in ("agenda", "bn", "mlp", "mixed")[: 3 if source in files else 4]:
            cells = [cell(policy, env_id, domain=domain, user=user, error_rate=rate) for policy, rate in columns]
            print_row(domain.name, user, *cells)
    print()


if __name__ == "__main__":
    for version in COLUMNS:
        print_table(version, sys.argv[1:])
