"""Write dialogue_gym/words/builtin/reader.npz, the network that reads typed text. It takes about ten CPU-minutes.

Needs torch, and the data of benchmarks/README.md. Run it after a change to the patterns, to the features or to what
simulated users say.
"""

import torch

import dialogue_gym as dg
from benchmarks.inputs import data_file, download
from dialogue_gym.words.fitting.typed.fit import Schooling
from dialogue_gym.words.fitting.typed.sources import read_sources
from dialogue_gym.words.typed.labelled import typed_turns
from dialogue_gym.words.typed.network import SHIPPED

SIMULATED = {"towninfo": 200, "railway": 300, "appointment": 200, "city": 150}  # dialogues

if __name__ == "__main__":
    torch.set_num_threads(1)
    sources, schooling = read_sources(data_file(), download("dstc2")), Schooling()
    lessons = [schooling.real(source.domain, source.turns, source.is_complete) for source in sources]
    for name, count in SIMULATED.items():
        calls, domain = (
            dg.simulate(domain=name, dialogues=count, error_model="words", error_rate=0),
            dg.load_domain(name),
        )
        lessons.append(schooling.real(domain, typed_turns(domain, calls), is_complete=True))
    note = {"corpora": "MultiWOZ 2.1's validation set, CamRest676 and DSTC2's training set"}
    schooling.finished(lessons, note).save(SHIPPED, overwrite=True)
