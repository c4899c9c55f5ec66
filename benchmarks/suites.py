"""Keep the table of a finished benchmark, given its output folder. Run it on the commit and machine that made it.

The standard settings are those of the file in configs/ that has the benchmark's name.
"""

from pathlib import Path

from benchmarks.cells import with_margin
from benchmarks.recording import ROOT, gather, parser_for, save
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.benchmark.ranking import Standing, rankings
from dialogue_gym.evaluation.benchmark.results import collect, grouped


def ranking(results):
    """A row for each policy, with its score in each task, or against each user if there is only one task."""
    (standings,) = rankings(results)
    for standing in standings:
        whole = standing.overall
        parts = grouped(standing.tests, lambda row: row.task if len(results.tasks) > 1 else row.user)
        scores = {name: with_margin(*Standing(tests).overall.score) for name, tests in parts.items()}
        yield {
            "Policy": whole.label,
            **(scores if len(scores) > 1 else {}),
            "Score": with_margin(*whole.score),
            "Success": f"{whole.success.mean:.1%}",
            "Over handcrafted": with_margin(*whole.score_gain, "+.2f") if whole.score_gain else "",
            "Ceiling": with_margin(*whole.ceiling.score) if whole.ceiling else "",
        }


def best_learned(results):
    """A row for each domain and user, with the best learned policy at each error rate."""
    for (task, user), rows in grouped(results.best, lambda row: (row.task, row.user)).items():
        cells = {
            f"Error rate {row.error_rate:g}": f"{row.score.mean:.2f} ({row.success.mean:.1%}), "
            + with_margin(*row.score_gain, "+.2f")
            for row in rows
        }
        ratio = "{:.2f} ({:.2f} to {:.2f})".format(*rows[-1].failure_ratio) if rows[-1].failure_ratio else ""
        yield {"Domain": task, "Tested against": user, **cells, f"Failure ratio at {rows[-1].error_rate:g}": ratio}


def each_task(results):
    for row in results.best:
        learned, handcrafted = (f"{with_margin(*each.score)}, {each.success.mean:.1%}" for each in (row, row.baseline))
        difference = with_margin(*row.score_gain, "+.2f")
        yield {"Task": row.task, "Learned": learned, "Handcrafted": handcrafted, "Difference": difference}


LAYOUTS = {"standard": best_learned, "pydial": each_task}  # any other benchmark gets its ranking


def main():
    parser = parser_for(__doc__)
    parser.add_argument("folder", type=Path)
    given = parser.parse_args()
    try:
        results = collect(Folder(given.folder))
        name, config = results.plan.name, ROOT / "configs" / f"{results.plan.name}.yaml"
        is_standard = config.exists() and make_plan(config)[0] == results.plan
    except (InputError, OSError) as error:
        parser.error(str(error))
    if results.missing:
        parser.error(f"{len(results.missing)} of the benchmark's cells are not finished")
    tables = gather(["scores", *LAYOUTS.get(name, ranking)(results)])
    command = f"dialogue-gym benchmark configs/{name}.yaml --out runs/{name} && python -m benchmarks.suites runs/{name}"
    save(f"suites/{name}", tables, command, given.out, is_standard)


if __name__ == "__main__":
    main()
