"""The tables and sentences of a benchmark, as plain text that each format then escapes."""

from dataclasses import dataclass
from itertools import pairwise, product

from dialogue_gym.evaluation.benchmark.planning.plan import Cell
from dialogue_gym.evaluation.benchmark.ranking import Standing, mean_score, rankings
from dialogue_gym.evaluation.benchmark.rates import in_order, in_words, short
from dialogue_gym.evaluation.benchmark.report.panels import Panel, listed, panels, tasks_in_words
from dialogue_gym.evaluation.benchmark.results import Result, Results, Transfer, grouped
from dialogue_gym.evaluation.benchmark.statistics import Estimate
from dialogue_gym.tasks.prices import SCORINGS

_CEILING = "A ceiling is the same policy, trained and tested with the true acts in place of n-best lists."
_COUNTED = {
    "mean": "The mean of all tests",
    "worst_user": "Each policy at its own worst user, in tests",
    "worst_test": "Each policy at its own worst of all tests",
}


@dataclass(frozen=True)
class Table:
    """The first `names` columns hold names, and the rest figures."""

    title: str
    note: str
    header: list[str]
    rows: list[list[str]]
    names: int


def _scores_in_words(results: Results) -> str:
    """What a dialogue scores, under each scoring that is used."""
    sentences = []
    for scoring in results.scorings:
        text = f"With scoring {scoring}, a dialogue scores 20 for success, minus its turns"
        if price := SCORINGS[scoring].lapse:
            text += f", {price:g} for each lapse, and a little for each fact that nobody asked for"
            text += ". The classic score counts only success and turns"
        sentences.append(f"{text}.")
    return " ".join(sentences)


def method(results: Results) -> str:
    """How the figures and their intervals were obtained."""
    counts = " or ".join(f"{count:,}" for count in sorted({cell.dialogues for cell in results.plan.cells}))
    text = _scores_in_words(results)
    text += f" In each test, all policies meet the same {counts} goals, in dialogues held out from training. "
    seeds = sorted({len(row.cells) for row in results.rows if row.learned})
    text += "Differences are paired, and intervals are 95%"
    if seeds and seeds != [1]:
        text += f", over the dialogues and {' or '.join(map(str, seeds))} training seeds"
    return text.lstrip() + (". With one training seed, an interval covers the dialogues alone." if 1 in seeds else ".")


def findings(results: Results) -> list[str]:
    """A sentence for each scoring and error rate at which a learned policy was tested."""
    sentences = []
    for scoring, rate in product(results.scorings, in_order(row.error_rate for row in results.rows)):
        best = [row for row in results.best if (row.scoring, row.error_rate) == (scoring, rate)]
        where = in_words(rate) + f", with scoring {scoring}" * (len(results.scorings) > 1)
        baseline = " or ".join(dict.fromkeys(row.cell.baseline for row in best))
        if gains := [row.score_gain for row in best if row.score_gain]:
            sentences.append(
                f"At {where}, the best learned policy outscores {baseline}, outside the interval, on "
                f"{sum(gain.low > 0 for gain in gains)} of {len(gains)} tests (difference {_span(gains, '+.2f')})."
            )
    return sentences


def ranking_tables(results: Results) -> list[Table]:
    """One table, unless the tasks differ in their policies or their scoring."""
    return list(map(_ranking_table, rankings(results)))


def _ranking_table(ranking: list[Standing]) -> Table:
    tests, overall = ranking[0].tests, [standing.overall for standing in ranking]
    columns = {
        "rank": [str(place + 1) for place in range(len(ranking))],
        "policy": [own.label for own in overall],
        "score": [_margin(own.score, ".2f") for own in overall],
        "success": [f"{own.success.mean:.1%}" for own in overall],
        f"over {tests[0].cell.baseline}": [_margin(own.score_gain, "+.2f", "") for own in overall],
        "over the next": [*(_margin(own.minus(other, "score"), "+.2f") for own, other in pairwise(overall)), ""],
    }
    if tests[0].scoring != "turns":
        columns["classic score"] = [f"{own.classic_score.mean:.2f}" for own in overall]
    if all(own.lapses for own in overall):
        columns["lapses"] = [f"{own.total_lapses:.2f}" for own in overall]
    if ranking[0].rank_by != "mean":
        columns["worst"] = [_test_name(standing) for standing in ranking]
        columns["mean"] = [f"{mean_score(standing.tests):.2f}" for standing in ranking]
    elif len({row.user for row in tests}) > 1:
        worst = (standing.worst("worst_user") for standing in ranking)
        columns["worst user"] = [f"{mean_score(rows):.2f} ({rows[0].user})" for rows in worst]
    if any(own.ceiling for own in overall):
        columns["ceiling"] = [_margin(own.ceiling.score if own.ceiling else None, ".2f") for own in overall]
    rows = list(map(list, zip(*columns.values(), strict=True)))
    return Table(f"Ranking in {tasks_in_words(tests)}", _ranking_note(ranking), list(columns), rows, 2)


def lapse_tables(results: Results) -> list[Table]:
    """One for each ranking whose cells have counted lapses."""
    tables = []
    for ranking in rankings(results):
        by_policy = {each.overall.label: lapses for each in ranking if (lapses := each.overall.lapses)}
        if len(by_policy) == len(ranking):
            rows = [[label, *(f"{mean:.2f}" for mean in lapses.values())] for label, lapses in by_policy.items()]
            title = f"Lapses in {tasks_in_words(ranking[0].tests)}"
            note = "Per dialogue, in the tests that count for the ranking."
            tables.append(Table(title, note, ["policy", *next(iter(by_policy.values()))], rows, 1))
    return tables


def _test_name(standing: Standing) -> str:
    """Of its worst test, whatever tells that from the others."""
    if standing.rank_by == "worst_user":
        return standing.overall.user
    names = [(row.task, row.user, short(row.error_rate)) for row in (standing.overall, *standing.tests)]
    return ", ".join(kind[0] for kind in zip(*names, strict=True) if len(set(kind)) > 1)


def _ranking_note(ranking: list[Standing]) -> str:
    tests, rates = ranking[0].tests, in_order(row.error_rate for row in ranking[0].tests)
    at = in_words(rates[0]) if len(rates) == 1 else f"error rates {listed(map(short, rates))}"
    counted = _COUNTED[ranking[0].rank_by] if len(tests) > 1 else "Tested"
    sentences = [f"{counted} against {listed(row.user for row in tests)}, at {at}, with scoring {tests[0].scoring}."]
    learned = [standing.overall for standing in ranking if standing.overall.learned]
    sentences += _training_note([row.cell for each in ranking for row in each.tests if row.learned])
    if len(learned) > 2:
        spread = _margin(learned[0].minus(learned[-1], "score"), ".2f")
        sentences.append(f"The first and the last learned policy are {spread} apart.")
    sentences.append("A lead that is smaller than its margin may be chance.")
    if any(standing.overall.ceiling for standing in ranking):
        sentences.append(_CEILING)
    return " ".join(sentences)


def _training_note(cells: list[Cell]) -> list[str]:
    """What all the trainings have in common, which their labels leave out."""
    users, domains = {cell.train_user for cell in cells}, {tuple(cell.train_domains) for cell in cells}
    facts = [f"with {cells[0].train_user}"] if len(users) == 1 else []
    if len(domains) == 1 and cells[0].train_domains:
        facts.append(f"in {listed(cells[0].train_domains)}")
    return [f"Training was {', '.join(facts)}."] if facts else []


def summary_tables(results: Results) -> list[Table]:
    """The best learned policies, and how training on a mixture carries over."""
    rates = in_order(row.error_rate for row in results.best)
    best = sorted(results.best, key=lambda row: rates.index(row.error_rate))
    alike = grouped(best, lambda row: (row.error_rate, row.cell.baseline, row.scoring))
    tables = list(map(_best_table, alike.values()))
    transfers = grouped(results.transfers, lambda each: each.mixed.cell.train_user)
    return tables + list(map(_transfer_table, transfers.values()))


def _best_table(best: list[Result]) -> Table:
    baseline, rows, has_ceilings = best[0].cell.baseline, [], any(row.ceiling for row in best)
    for row in best:
        figures = _brief(row), _brief(row.baseline), _margin(row.score_gain, "+.2f"), _range(row.failure_ratio)
        rows.append([row.task, row.user, row.label, *figures] + [_brief(row.ceiling)] * has_ceilings)
    return Table(
        f"The best learned policy against {baseline}, at {in_words(best[0].error_rate)}",
        f"Score (success), with scoring {best[0].scoring}. The best policy is chosen on separate validation dialogues. "
        "The failure ratio is its failures over the baseline's.",
        ["domain", "user", "best policy", "learned", baseline, "score difference", "failure ratio"]
        + ["ceiling"] * has_ceilings,
        rows,
        3,
    )


def _transfer_table(transfers: list[Transfer]) -> Table:
    rates = in_order(each.own.error_rate for each in transfers)
    rows = []
    for names, own in grouped(transfers, lambda each: (each.own.task, each.own.user, each.own.label)).items():
        gaps = {each.own.error_rate: _points(each.success_gap) for each in own}
        rows.append([*names, *(_margin(gaps.get(rate), "+.1f") for rate in rates)])
    return Table(
        f"Trained on {transfers[0].mixed.cell.train_user}, minus trained on the tested user",
        "Points of success, by error rate.",
        ["domain", "user", "compared with", *map(short, rates)],
        rows,
        3,
    )


def score_tables(rows: list[Result]) -> list[Table]:
    """With a row for each policy, and one under it for its ceiling."""
    return list(map(_score_table, panels(rows)))


def _score_table(panel: Panel) -> Table:
    lines = []
    for label, tests in panel.lines.items():
        lines.append([label, *map(_in_full, tests)])
        if panel.has_ceilings:
            lines.append([f"{label}: ceiling", *(_in_full(row.ceiling) for row in tests)])
    note = (
        f"Score (success), by the {panel.across}, with scoring {panel.scoring}." + f" {_CEILING}" * panel.has_ceilings
    )
    return Table(f"{panel.subject}, at {panel.rate}", note, ["policy", *panel.columns], lines, 1)


def _in_full(row: Result | None) -> str:
    return f"{_margin(row.score, '.2f')} ({row.success.mean:.1%})" if row else "n/a"


def _brief(row: Result | None) -> str:
    return f"{row.score.mean:.2f} ({row.success.mean:.1%})" if row else "n/a"


def _points(share: Estimate) -> Estimate:
    return Estimate(*(100 * value for value in share))


def _margin(estimate: Estimate | None, form: str, missing: str = "n/a") -> str:
    return f"{estimate.mean:{form}} ± {estimate.high - estimate.mean:{form.lstrip('+')}}" if estimate else missing


def _range(ratio: Estimate | None) -> str:
    if not ratio:
        return "n/a"
    return f"{ratio.mean:.2f} ({ratio.low:.2f} to {f'{ratio.high:.2f}' if ratio.high < 100 else 'over 99'})"


def _span(estimates: list[Estimate], form: str) -> str:
    means = [estimate.mean for estimate in estimates]
    return " to ".join(dict.fromkeys(format(end, form) for end in (min(means), max(means))))
