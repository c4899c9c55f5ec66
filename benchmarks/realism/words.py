"""The decoder and the simulated recogniser on DSTC2's dev set: as shipped, and as fitted to its training set."""

from pathlib import Path

from benchmarks.inputs import SCRATCH, command, corpus
from benchmarks.recording import record

LINES = {
    "F-score from transcripts": "transcript_f_score",
    "F-score from the recogniser's lists": "f_score",
    "F-score from simulated lists for the same transcripts": "simulated_f_score",
    "F-score of the corpus's own top acts": "corpus_f_score",
    "Word error rate of the real recogniser": "word_error_rate",
    "Word error rate of the simulated one": "simulated_word_error_rate",
    "Joint goal accuracy of `bayes` on the decoder's lists": "joint_goal_accuracy",
}


def figures(dev, *flags):
    decoded = Path(SCRATCH.name, "decoded.jsonl")
    decoding = command("corpus", "decode", dev, *flags, "--out", decoded, "--overwrite")
    return decoding | command("corpus", "track", decoded, "--tracker", "bayes")


def measure(calls=None):
    dev, fitted = corpus("dstc2-dev", calls), Path(SCRATCH.name, "words.json")
    command("fit", "words", corpus("dstc2-train", calls), "--out", fitted)
    columns = {"Shipped": figures(dev), "`fit words`": figures(dev, "--decoder", fitted)}
    yield "decoding"
    for label, key in LINES.items():
        yield {"DSTC2 dev": label} | {column: f"{found[key]:.3f}" for column, found in columns.items()}


if __name__ == "__main__":
    record(measure)
