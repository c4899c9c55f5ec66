"""Printing a table for the docs row by row, as a row may take minutes to measure."""

from dialogue_gym.evaluation.benchmark.statistics import mean_of


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells):
    print_row(*cells)
    print("|---" * len(cells) + "|")


def with_interval(by_seed_and_dialogue):
    """The mean, and half its 95% interval."""
    found = mean_of(by_seed_and_dialogue)
    return f"{found.mean:+.2f} ± {found.high - found.mean:.2f}"
