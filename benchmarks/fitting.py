"""Time and memory on a corpus and on ten copies of it: python benchmarks/fitting.py CORPUS"""

import sys
import time
import tracemalloc
from itertools import chain, islice

from dialogue_gym.corpus import Corpus
from dialogue_gym.evaluation.realism import realism
from dialogue_gym.tasks.inference.agreement import score_corpus
from dialogue_gym.users.agenda.fitting import fit_agenda

JOBS = {
    "fit agenda": lambda domain, dialogues: fit_agenda(domain, dialogues, "benchmark"),
    "realism": lambda domain, dialogues: realism((domain, dialogues)),
    "corpus score": score_corpus,
}


def cost(job, domain, dialogues, copies):
    """Tracing slows Python down, so time and memory each have a run of their own."""
    start = time.process_time()
    job(domain, chain(*[dialogues] * copies))
    seconds = time.process_time() - start
    tracemalloc.start()
    job(domain, chain(*[dialogues] * copies))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, peak / 1e6


def main():
    corpus = Corpus(sys.argv[1])
    dialogues = list(corpus)
    print(f"{'':<14}{'seconds':>9}{'at 10x':>9}{'MB':>7}{'at 10x':>9}")
    for name, job in JOBS.items():
        job(corpus.domain, islice(dialogues, 10))
        (seconds, memory), (more_seconds, more_memory) = (cost(job, corpus.domain, dialogues, n) for n in (1, 10))
        print(
            f"{name:<14}{seconds:9.2f}{more_seconds / seconds:8.1f}x{memory:7.1f}{more_memory / memory:8.1f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
