"""How varied the simulated users' sentences are, beside people's."""

from itertools import pairwise
from random import Random

import dialogue_gym as dg
from benchmarks.inputs import data_file, download
from benchmarks.recording import record
from dialogue_gym.words.text import split_words


def row(speakers, calls, turns):
    said = [[turn.words for turn in call.turns if turn.user is not None and turn.words] for call in calls]
    everything = [text for texts in said for text in texts]
    sample = [split_words(text) for text in Random(0).sample(everything, min(turns, len(everything)))]
    return {
        "Speakers": speakers,
        "Words a turn": f"{sum(map(len, sample)) / len(sample):.1f}",
        "Distinct words": f"{len({word for words in sample for word in words}):,}",
        "Distinct pairs of words": f"{len({pair for words in sample for pair in pairwise(words)}):,}",
        "Distinct turns": f"{len({tuple(words) for words in sample}) / len(sample):.0%}",
    }


def measure(turns=2000, dialogues=1000, calls=None):
    def simulated(domain, error_model="words"):
        return dg.simulate(domain=domain, dialogues=dialogues, error_model=error_model, error_rate=0)

    databases = data_file("multiwoz/db")
    domains, multiwoz = dg.read_multiwoz(data_file("multiwoz/val.json.zip"), databases)
    yield "variety"
    yield row("People, DSTC2 dev (spoken)", dg.read_dstc2(download("dstc2"), "dev")[1][:calls], turns)
    yield row("People, CamRest676 (typed)", dg.read_unified(data_file("unified/camrest.zip"))[1][:calls], turns)
    yield row("People, MultiWOZ (typed)", multiwoz[:calls], turns)
    for name in ("TownInfo", "Appointment", "Railway", "City"):
        yield row(name, simulated(name.lower()), turns)
    yield row("MultiWOZ's databases", simulated(databases), turns)
    yield row("The same, after `fit words`", simulated(databases, dg.fit("words", (domains, multiwoz[:calls]))), turns)


if __name__ == "__main__":
    record(measure)
