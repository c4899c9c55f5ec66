"""The reader of typed text on real turns, in domains that it was not fitted on."""

from collections import Counter

import torch

from benchmarks.inputs import command, corpus, data_file, download
from benchmarks.recording import record
from dialogue_gym.words.fitting.typed.fit import INVENTED_TURNS, Schooling
from dialogue_gym.words.fitting.typed.sources import read_sources
from dialogue_gym.words.typed.labelled import count_readings, figures_from, judged

COLUMNS = {
    "F-score": ("typed_f_score", ".3f"),
    "Values that are sure": ("sure_share", ".0%"),
    "Wrong among those": ("sure_but_wrong", ".1%"),
    "F-score, all labels": ("strict_typed_f_score", ".3f"),
    "Wrong, all labels": ("strict_sure_but_wrong", ".1%"),
}


def cells(figures):
    return {
        column: "-" if figures[key] is None else format(figures[key], form) for column, (key, form) in COLUMNS.items()
    }


def measure(invented=INVENTED_TURNS, calls=None):
    torch.set_num_threads(1)
    sources, schooling = read_sources(data_file(), download("dstc2"), calls), Schooling(invented)
    lessons = [(source.subject, schooling.real(source.domain, source.turns, source.is_complete)) for source in sources]
    total = Counter()
    yield "unseen"
    for subject in dict.fromkeys(source.subject for source in sources):
        network = schooling.finished([real for other, real in lessons if other != subject])
        for source in (source for source in sources if source.subject == subject and not source.is_complete):
            counts = count_readings(judged(source.domain, source.halves[1], network=network))
            total += counts
            yield {"Domain": f"{source.corpus}, {subject}", "Turns": f"{counts['turns']:,}"} | cells(
                figures_from(counts)
            )
    yield {"Domain": "All", "Turns": f"{total['turns']:,}"} | cells(figures_from(total))
    yield "shipped"
    figures = command("corpus", "decode", corpus("dstc2-dev", calls))
    yield {"Corpus": "DSTC2 dev, transcripts", "Turns": f"{figures['transcripts']:,}"} | cells(figures)


if __name__ == "__main__":
    record(measure)
