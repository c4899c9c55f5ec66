"""The policies that need no training, in every built-in domain and any that are named.

python benchmarks/reference_scores.py [DOMAIN_FILE ...]
"""

import sys
from pathlib import Path

import gymnasium as gym

import dialogue_gym as dg

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from lazy_policies import lazy_policies

COLUMNS = [("handcrafted", 0.0), ("handcrafted", 0.15), ("handcrafted", 0.3), ("wizard", 0.15), ("random", 0.15)]


def main():
    names = ["Domain", "User", *(f"{policy}, {rate:g}" for policy, rate in COLUMNS), "best lazy, 0.3"]
    print("| " + " | ".join(names) + " |\n" + "|---" * len(names) + "|")
    for source in ("towninfo", "appointment", "railway", *sys.argv[1:]):
        domain = dg.load_domain(source)
        lazy = lazy_policies(gym.make("DialogueGym/Dialogue-v0", domain=domain).unwrapped).values()
        for user in ("agenda", "bn", "mlp", "mixed")[: 3 if source in sys.argv[1:] else 4]:
            options = {"domain": domain, "user": user}
            results = [dg.evaluate(policy, error_rate=rate, **options) for policy, rate in COLUMNS]
            best = max(lazy, key=lambda policy: dg.evaluate(policy, None, 1000, 1, error_rate=0.3, **options).score)
            results.append(dg.evaluate(best, error_rate=0.3, **options))
            cells = [f"{result.score:.2f}, {result.success:.1%}" for result in results]
            print("| " + " | ".join([domain.name, user, *cells]) + " |", flush=True)


if __name__ == "__main__":
    main()
