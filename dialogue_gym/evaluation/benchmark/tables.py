"""The tables and sentences of a benchmark, as plain text that each format then escapes."""

from dataclasses import dataclass

from dialogue_gym.evaluation.benchmark.results import Result, Results, grouped
from dialogue_gym.evaluation.benchmark.statistics import Estimate

_CLOSE = 0.02  # in success


@dataclass(frozen=True)
class Table:
    """The first `names` columns hold names, and the rest figures."""

    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    names: int


def method(results: Results) -> str:
    counts = " or ".join(f"{count:,}" for count in sorted({cell.dialogues for cell in results.plan.cells}))
    text = f"In each test, all policies meet the same {counts} goals, in dialogues held out from training. "
    seeds = sorted({len(row.cells) for row in results.rows if row.learned})
    text += "Differences are paired, and intervals are 95%"
    if seeds and seeds != [1]:
        text += f", over the dialogues and {' or '.join(map(str, seeds))} training seeds"
    return text + (". With one training seed, an interval covers the dialogues alone." if 1 in seeds else ".")


def findings(results: Results) -> list[str]:
    """Up to three sentences for each error rate."""
    sentences = []
    for rate in sorted({row.error_rate for row in results.rows}):
        best = [row for row in results.best if row.error_rate == rate]
        baseline = " or ".join(dict.fromkeys(row.cell.baseline for row in best))
        start = f"At error rate {rate:g}, "
        if gains := [row.score_gain for row in best if row.score_gain]:
            sentences.append(
                f"{start}the best learned policy outscores {baseline}, outside the interval, on "
                f"{sum(gain.low > 0 for gain in gains)} of {len(gains)} tests (difference {_span(gains, '+.2f')})."
            )
        if ratios := [row.failure_ratio for row in best if row.failure_ratio]:
            left_out = f"; {baseline} never fails on {len(gains) - len(ratios)} more" * (len(ratios) < len(gains))
            sentences.append(
                f"{start}it has at most half the failures of {baseline} on {sum(r.mean <= 0.5 for r in ratios)} of "
                f"{len(ratios)} tests (ratio {_span(ratios, '.2f')}{left_out})."
            )
        if gaps := [each.success_gap for each in results.transfers if each.own.error_rate == rate]:
            sentences.append(
                f"{start}training on mixed loses at most {100 * _CLOSE:g} points of success to training on the tested "
                f"user on {sum(round(gap.mean, 9) >= -_CLOSE for gap in gaps)} of {len(gaps)} tests "
                f"(difference {_span(list(map(_points, gaps)), '+.1f')})."
            )
    return sentences


def summary_tables(results: Results) -> list[Table]:
    tables = [best_table(rows) for _, rows in sorted(grouped(results.best, _headline).items())]
    return [*tables, transfer_table(results)] if results.transfers else tables


def best_table(best: list[Result]) -> Table:
    baseline, rows = best[0].cell.baseline, []
    for row in best:
        theirs = _brief(row.baseline) if row.baseline else ""
        figures = _brief(row), theirs, _margin(row.score_gain, "+.2f"), _range(row.failure_ratio)
        rows.append([row.task, row.user, row.label, *figures])
    return Table(
        f"The best learned policy against {baseline}, at error rate {best[0].error_rate:g}",
        "Score (success). The best policy is chosen on separate validation dialogues. "
        "The failure ratio is its failures over the baseline's.",
        ["domain", "user", "best policy", "learned", baseline, "score difference", "failure ratio"],
        rows,
        3,
    )


def transfer_table(results: Results) -> Table:
    rates = sorted({each.own.error_rate for each in results.transfers})
    rows = []
    for names, own in grouped(results.transfers, lambda each: (each.own.task, each.own.user, each.own.label)).items():
        gaps = {each.own.error_rate: _points(each.success_gap) for each in own}
        rows.append([*names, *(_margin(gaps.get(rate), "+.1f") for rate in rates)])
    return Table(
        "Trained on mixed, minus trained on the tested user",
        "Points of success, by error rate.",
        ["domain", "user", "compared with", *(f"{rate:g}" for rate in rates)],
        rows,
        3,
    )


def score_tables(rows: list[Result]) -> list[Table]:
    """One for each task and error rate, with a row per policy and a column per user."""
    tables = []
    for (task, rate), own in grouped(rows, lambda row: (row.task, row.error_rate)).items():
        lines = [
            [label, *(f"{_margin(row.score, '.2f')} ({row.success.mean:.1%})" for row in tests)]
            for label, tests in grouped(own, lambda row: row.label).items()
        ]
        note = "Score (success), by the user tested against."
        tables.append(Table(f"{task}, at error rate {rate:g}", note, ["policy", *own[0].cell.users], lines, 1))
    return tables


def _headline(row: Result) -> tuple[float, str]:
    return row.error_rate, row.cell.baseline


def _brief(row: Result) -> str:
    return f"{row.score.mean:.2f} ({row.success.mean:.1%})"


def _points(share: Estimate) -> Estimate:
    return Estimate(*(100 * value for value in share))


def _margin(estimate: Estimate | None, form: str) -> str:
    return f"{estimate.mean:{form}} ± {estimate.high - estimate.mean:{form.lstrip('+')}}" if estimate else "n/a"


def _range(ratio: Estimate | None) -> str:
    if not ratio:
        return "n/a"
    return f"{ratio.mean:.2f} ({ratio.low:.2f} to {f'{ratio.high:.2f}' if ratio.high < 100 else 'over 99'})"


def _span(estimates: list[Estimate], form: str) -> str:
    means = [estimate.mean for estimate in estimates]
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(means), max(means))))
