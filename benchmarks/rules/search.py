"""Search the policies of up to three rules for the best one in one setting. docs/results.md has the method."""

import argparse

import numpy as np

import dialogue_gym as dg
from benchmarks.cells import gain, outcome
from benchmarks.recording import gather
from benchmarks.rules.racing import Arena, Policy
from benchmarks.rules.rule_space import RuleSpace, bases_of
from benchmarks.rules.simple_policies import as_policy
from dialogue_gym.envs.configuration.options import Options

FIRST_ROUND = 12  # dialogues
FINALISTS = 20  # of each race
JUDGED_ON = 4000  # dialogues, the same for all finalists
FIRST_BASES = 6  # two-rule policies that are extended
LEADERS = 3  # three-rule policies whose neighbours are raced


class Search:
    """Races one family of policies after another. It never uses seed 0, which is left for the final figures."""

    def __init__(self, options, seed=1):
        self._judging_seed = 1000 * seed
        self._is_wide = not options.has_several_domains  # the two largest families take too long in a set
        self.space = RuleSpace(options, self._judging_seed)
        self.arena = Arena(options, self.space.conditions)
        self.raced, self.scores = {}, {}  # the size of each family, and the mean score of each finalist

    def run(self):
        """Return the rules of the best policy, once the races around the leaders bring no new leader."""
        space = self.space
        self._race(space.two_rules)
        for policy in self._leaders(FIRST_BASES):
            self._extend(policy)
        if self._is_wide:
            self._race(space.general)
        families = 0
        while families < len(self.raced):
            families = len(self.raced)
            for policy in self._leaders(LEADERS):
                self._extend(policy)
            first, then, second, or_then, otherwise = self._leaders(1)[0]
            self._race(space.with_tests, *sorted((first & ~1, second & ~1)))
            if self._is_wide:
                self._race(space.with_actions, then, *sorted((or_then, otherwise)))
        return space.rules(self._leaders(1)[0])

    def _leaders(self, count):
        """The best finalists, but only one for each set of actions, as the others are mostly its near copies."""
        leaders = {}
        for policy in sorted(self.scores, key=lambda policy: (-self.scores[policy], len(self.space.rules(policy)))):
            _, then, _, or_then, otherwise = policy
            leaders.setdefault(frozenset((then, or_then, otherwise)), policy)
        return list(leaders.values())[:count]

    def _extend(self, policy):
        for base in bases_of(policy):
            self._race(self.space.extensions, *base)

    def _race(self, family, *arguments):
        if (family, arguments) in self.raced:
            return
        policies = family(*arguments)
        self.raced[family, arguments] = len(policies)
        finalists = self.arena.race(policies, self._judging_seed + len(self.raced), FIRST_ROUND, FINALISTS).tolist()
        if new := [policy for policy in finalists if policy not in self.scores]:
            totals = self.arena.total_scores(np.array(new, Policy), self._judging_seed, 0, JUDGED_ON)
            self.scores.update(zip(new, (totals / JUDGED_ON).tolist(), strict=True))


def comparison(rules, env_id, options, dialogues=10_000):
    """The rules and the handcrafted policy on the same dialogues, which no search has used."""
    simple = dg.evaluate(as_policy(rules, env_id, **options), env_id, dialogues, **options)
    handcrafted = dg.evaluate("handcrafted", env_id, dialogues, **options)
    return {
        "Handcrafted": outcome(handcrafted),
        "Three rules": outcome(simple),
        "Difference": gain([simple.scores - handcrafted.scores]),
        "Rules": ", else ".join(f"`{rule}`" for rule in rules),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("id")
    parser.add_argument("--domain")
    parser.add_argument("--error-rate", type=float)
    parser.add_argument("--seed", type=int, default=1, help="of the search; 1 or more")
    parser.add_argument("--read", type=int, default=0, metavar="DIALOGUES", help="print this many of the winner's")
    args = parser.parse_args()
    if args.seed < 1:
        parser.error("--seed must be 1 or more, as the final figures come from seed 0")
    options = {name: value for name in ("domain", "error_rate") if (value := getattr(args, name)) is not None}
    search = Search(Options.of(args.id, **options), args.seed)
    rules = search.run()
    if args.read:
        print(*dg.simulate(as_policy(rules, args.id, **options), args.id, args.read, **options), sep="\n\n")
    gather([args.id, comparison(rules, args.id, options)])
    print(f"\nRaced {sum(search.raced.values()):,} of {search.space.size():,} policies")


if __name__ == "__main__":
    main()
