"""How figures that several tables have are written."""

from dialogue_gym.evaluation.benchmark.statistics import mean_of


def outcome(result):
    return f"{result.score:.2f}, {result.success:.1%}"


def with_margin(mean, low, high, style=".2f"):
    """The mean, and half its interval."""
    return f"{mean:{style}} ± {(high - low) / 2:{style.lstrip('+')}}"


def figure_with_margin(figures, key, style):
    """From a command's JSON, where an interval stands beside its figure."""
    return with_margin(figures[key], *figures[f"{key}_interval"], style)


def gain(by_seed_and_dialogue):
    """Paired differences in score, with their 95% interval."""
    return with_margin(*mean_of(by_seed_and_dialogue), "+.2f")
