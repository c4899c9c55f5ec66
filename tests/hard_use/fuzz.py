"""Feed the readers mutated samples, and print a line of JSON on how each fared.

    python tests/hard_use/fuzz.py --inputs 2000 --seed 1 [READER ...]

The JIT is off, so that an index out of bounds is an error and an endless loop can be stopped.
"""

import argparse
import json
import os
import random
import resource
import signal
import tempfile
import traceback
from collections import Counter
from contextlib import chdir
from pathlib import Path

import yaml
from mutation import mutated_bytes, mutated_data

_MAX_MEMORY = 2 * 2**30
_MAX_SECONDS = 10  # of processor time for one input; nearly all take under a hundredth of that


class TooSlow(BaseException):
    pass


def encoded(name, content):
    if isinstance(content, bytes):
        return content
    if name.endswith(".yaml"):
        return yaml.safe_dump(content, sort_keys=False).encode()
    lines = content if name.endswith(".jsonl") and isinstance(content, list) else [content]
    return "\n".join(map(json.dumps, lines)).encode()


def fuzz(reader, inputs, seed):
    from readers import READERS

    from dialogue_gym.errors import InputError

    use, samples = READERS[reader]
    for name, content in samples:
        Path(name).write_bytes(encoded(name, content))
        use(Path(name), random.Random(0))
    counts, faults = Counter(accepted=0, refused=0), {}
    for number in range(inputs):
        rng = random.Random(f"{reader} {seed} {number}")
        name, content = rng.choice(samples)
        if isinstance(content, bytes) or rng.random() < 0.2:
            text = mutated_bytes(encoded(name, content), rng)
        else:
            text = encoded(name, mutated_data(content, rng))
        Path(name).write_bytes(text)
        signal.setitimer(signal.ITIMER_VIRTUAL, _MAX_SECONDS)
        try:
            use(Path(name), rng)
            counts["accepted"] += 1
        except InputError:
            counts["refused"] += 1
        except (Exception, TooSlow) as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "dialogue_gym" in frame.filename]
            frame = (frames or traceback.extract_tb(error.__traceback__))[-1]
            place = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
            faults.setdefault(place, {"error": str(error)[:300], "input": repr(text[:2000])})
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return {"reader": reader, **counts, "faults": faults}


def _too_slow(*_):
    raise TooSlow


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*")
    parser.add_argument("--inputs", type=int, default=100, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    os.environ |= {"NUMBA_DISABLE_JIT": "1", "OMP_NUM_THREADS": "1"}
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    signal.signal(signal.SIGVTALRM, _too_slow)
    from readers import READERS

    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for reader in arguments.readers or READERS:
            print(json.dumps(fuzz(reader, arguments.inputs, arguments.seed)), flush=True)
