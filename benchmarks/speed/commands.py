"""Whole commands in new processes, at the usual size and ten times that: seconds, and peak memory."""

import os
import subprocess
import sys
import time

from benchmarks.inputs import SCRATCH
from benchmarks.recording import IDS_VERSION, record

COMMAND = [sys.executable, "-c", "from dialogue_gym.cli.main import main; main()"]
FIRST_STEP = (
    "import gymnasium as gym; env = gym.make('dialogue_gym:DialogueGym/TownInfo-{}-{}'); env.reset(); env.step(0)"
)


def run(arguments, **environment):
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, cwd=SCRATCH.name, env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def warm_seconds(arguments):
    run(arguments)
    return f"{run(arguments)[0]:.1f}"


def costs(name, line, size):
    """In the command's line, `{0}` is the size."""
    sizes = size, size, 10 * size  # the first run fills the caches
    _, usual, large = ("{:.1f} s, {:,.0f} MB".format(*run([*COMMAND, *line.format(n).split()])) for n in sizes)
    return {"Command": f"`{name}`", "Dialogues": f"{size:,}", "Usual size": usual, "Ten times that": large}


def measure(dialogues=2000, fits=("agenda", "bn", "mlp", "errors", "manager"), first_steps=("Agenda", "Mixed")):
    yield "commands"
    yield costs("evaluate", "evaluate --policy handcrafted --dialogues {0}", 50 * dialogues)
    yield costs("simulate", "simulate --policy handcrafted --dialogues {0} --out {0}.jsonl --overwrite", dialogues)
    for kind in fits:
        yield costs(f"fit {kind}", f"fit {kind} {{0}}.jsonl --out fit.json --overwrite", dialogues)
    yield costs("realism", "realism {0}.jsonl --user agenda", dialogues)
    yield "start-up"
    yield {"Start-up": "`import dialogue_gym`", "Seconds": warm_seconds([sys.executable, "-c", "import dialogue_gym"])}
    yield {"Start-up": "`dialogue-gym --help`", "Seconds": warm_seconds([*COMMAND, "--help"])}
    for user in first_steps:
        step, cache = [sys.executable, "-c", FIRST_STEP.format(user, IDS_VERSION)], f"{SCRATCH.name}/{user}"
        for name in "The first step ever", "The first step of a later process":
            yield {"Start-up": f"{name}, {user.lower()} user", "Seconds": f"{run(step, NUMBA_CACHE_DIR=cache)[0]:.1f}"}


if __name__ == "__main__":
    record(measure)
