"""The trackers' joint goal accuracy on DSTC2's own n-best lists."""

from benchmarks.inputs import command, corpus
from benchmarks.recording import record

COLUMNS = {f"`{name}`": (name, False) for name in ("focus", "bayes", "buds", "his")}
COLUMNS["`his`, with the database"] = "his", True


def measure(calls=None):
    yield "accuracy"
    for split in "train", "dev":
        found = {
            column: command("corpus", "track", corpus(f"dstc2-{split}", calls, database), "--tracker", tracker)
            for column, (tracker, database) in COLUMNS.items()
        }
        accuracies = {column: f"{figures['joint_goal_accuracy']:.3f}" for column, figures in found.items()}
        yield {"DSTC2": split.title(), "Turns": f"{found['`focus`']['turns']:,}", **accuracies}


if __name__ == "__main__":
    record(measure)
