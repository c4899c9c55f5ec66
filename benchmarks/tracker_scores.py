"""The handcrafted policy's score with each tracker, after a search for the thresholds that suit that tracker.

The arguments name domains; the default is all that are built in.
"""

import sys

from markdown_tables import print_header, print_row

from dialogue_gym import evaluate, load_domain
from dialogue_gym.domains.loading import BUILT_IN_DOMAINS
from dialogue_gym.evaluation.intervals import mean_interval
from dialogue_gym.evaluation.thresholds import search_thresholds
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy, searched_thresholds

SEARCHED_DIALOGUES, SCORED_DIALOGUES = 10_000, 50_000


def scores(domain, error_rate, tracker):
    options = {"domain": domain, "error_rate": error_rate, "tracker": tracker}
    thresholds = search_thresholds(searched_thresholds(domain, error_rate, "fitted"), SEARCHED_DIALOGUES, **options)
    return evaluate(HandcraftedPolicy(thresholds), dialogues=SCORED_DIALOGUES, **options).scores


if __name__ == "__main__":
    print_header("Domain", "Error rate", "`focus`", "`bayes`", "Difference, with its 95% interval")
    for domain in map(load_domain, sys.argv[1:] or BUILT_IN_DOMAINS):
        for rate in (0.15, 0.3):
            focus, bayes = (scores(domain, rate, tracker) for tracker in ("focus", "bayes"))
            gain = bayes - focus
            difference = f"{gain.mean():+.2f} ± {mean_interval(gain)[1] - gain.mean():.2f}"
            print_row(domain.name, rate, f"{focus.mean():.2f}", f"{bayes.mean():.2f}", difference)
