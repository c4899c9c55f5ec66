"""Whole commands in new processes, at the usual size and ten times that: seconds, and peak memory.

python benchmarks/commands.py [--cold]
"""

import os
import subprocess
import sys
import tempfile
import time

from markdown_tables import print_header, print_row
from timing import cartpole_step_seconds

COMMAND = [sys.executable, "-c", "from dialogue_gym.cli.main import main; main()"]
FIRST_STEP = (
    "import gymnasium as gym; env = gym.make('dialogue_gym:DialogueGym/TownInfo-{}-v1'); env.reset(); env.step(0)"
)


def run(arguments, folder, **environment):
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(arguments, cwd=folder, env=os.environ | environment, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    cartpole = 1 / cartpole_step_seconds()
    print_header("what", "seconds", "in thousands of CartPole steps", "peak MB")

    def report(name, arguments, warm_up=True, **environment):
        if warm_up:
            run(arguments, folder)
        seconds, megabytes = run(arguments, folder, **environment)
        print_row(name, f"{seconds:.1f}", f"{seconds * cartpole / 1000:,.0f}", f"{megabytes:,.0f}")

    with tempfile.TemporaryDirectory() as folder:
        report("`import dialogue_gym`", [sys.executable, "-c", "import dialogue_gym"])
        report("`--help`", [*COMMAND, "--help"])
        for user in ("Agenda", "Mixed"):
            step = [sys.executable, "-c", FIRST_STEP.format(user)]
            report(f"first step, {user}", step)
            if "--cold" in sys.argv:
                report(f"first step ever, {user}", step, warm_up=False, NUMBA_CACHE_DIR=f"{folder}/{user}")
        for count in (2000, 20_000):
            corpus = f"{count}.jsonl"
            lines = [f"evaluate --policy handcrafted --dialogues {50 * count}"]
            lines += [f"simulate --policy handcrafted --dialogues {count} --out {corpus} --overwrite"]
            lines += [
                f"fit {kind} {corpus} --out fit.json --overwrite"
                for kind in ("agenda", "bn", "mlp", "errors", "manager")
            ]
            for line in [*lines, f"realism {corpus} --user agenda"]:
                name = " ".join(word for word in line.split()[:2] if word.isalpha())
                size = 50 * count if name == "evaluate" else count
                report(f"`{name}`, {size:,} dialogues", [*COMMAND, *line.split()], warm_up=count == 2000)


if __name__ == "__main__":
    main()
