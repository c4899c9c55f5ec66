"""The handcrafted policy's score with each tracker, after a search for the thresholds that suit that tracker."""

import itertools

from benchmarks.cells import gain
from benchmarks.inputs import domain_named
from benchmarks.recording import record
from dialogue_gym import evaluate
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.evaluation.thresholds import search_thresholds
from dialogue_gym.policies.handcrafted.policy import HandcraftedPolicy, searched_thresholds


def measure(domains=("TownInfo", "Railway"), error_rates=(0.15, 0.3), searched_dialogues=10_000, dialogues=50_000):
    def scores(domain, rate, tracker):
        options = {"domain": domain, "user": "agenda", "error_rate": rate, "tracker": tracker}
        thresholds = search_thresholds(searched_thresholds(Options.of(**options)), searched_dialogues, **options)
        return evaluate(HandcraftedPolicy(thresholds), dialogues=dialogues, **options).scores

    yield "scores"
    for name, rate in itertools.product(domains, error_rates):
        focus, bayes = (scores(domain_named(name), rate, tracker) for tracker in ("focus", "bayes"))
        means = {"`focus`": f"{focus.mean():.2f}", "`bayes`": f"{bayes.mean():.2f}"}
        yield {"Domain": name, "Error rate": rate, **means, "Difference": gain([bayes - focus])}


if __name__ == "__main__":
    record(measure)
