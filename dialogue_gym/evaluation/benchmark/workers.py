"""Cells run in processes of their own, so that a crash or the caller's code cannot touch the rest."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import chdir, closing, suppress
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory, mkdtemp

from dialogue_gym.evaluation.benchmark.job import Job, Outcome

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "MKL", "OPENBLAS", "NUMBA")}
# Ctrl-C is the parent's to handle. The arguments are a scratch folder and the parent's import path.
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[2:]; "
    f"from {__name__} import serve; serve(sys.argv[1])"
)


class Worker:
    """Runs one job at a time. Its process is kept between jobs, because starting it takes seconds."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._lock, self._closed = threading.RLock(), False

    def run(self, job: Job) -> Outcome:
        with self._lock:
            if self._closed:
                return Outcome(error="stopped")
            process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        try:
            pickle.dump(job, process.stdin)
            process.stdin.flush()
            outcome: Outcome = pickle.load(process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            outcome = Outcome(error=f"its process ended with status {process.wait()}")
        if outcome.error or any(source.is_code for source in job.sources):
            self._stop()  # whatever state that left behind must not reach the next cell
        return outcome

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _start(self) -> "subprocess.Popen[bytes]":
        self._scratch = mkdtemp(prefix="dialogue-gym-")
        command = [sys.executable, "-P", "-c", _START, self._scratch, *(str(Path(p).absolute()) for p in sys.path)]
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=os.environ | _ONE_THREAD)

    def _stop(self) -> None:
        with self._lock:
            if process := self._process:
                self._process = None
                with suppress(BrokenPipeError), process:
                    process.kill()
                shutil.rmtree(self._scratch, ignore_errors=True)


def run_alone(job: Job) -> Outcome:
    with closing(Worker()) as worker:
        return worker.run(job)


def run_locally(jobs: dict[str, Job], count: int | None = None) -> Generator[tuple[str, Outcome], None, None]:
    """Yield each job's key and outcome as it finishes. The default is a worker for each core."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = [Worker() for _ in range(count or cores)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(key: str) -> tuple[str, Outcome]:
        worker = idle.get()
        try:
            return key, worker.run(jobs[key])
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as threads:
        try:
            for future in as_completed([threads.submit(run, key) for key in jobs]):
                yield future.result()
        finally:
            for worker in workers:
                worker.close()


def serve(scratch: str) -> None:
    """The worker's process. Jobs come on stdin, and it ends at once when the parent does."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a cell prints goes to stderr
    jobs: SimpleQueue[Job] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                jobs.put(pickle.load(sys.stdin.buffer))
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
            os._exit(1)

    from dialogue_gym.evaluation.benchmark.cell import run_cell

    threading.Thread(target=listen, daemon=True).start()
    while True:
        job = jobs.get()
        with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as folder, chdir(folder):
            outcome = run_cell(job)
        sys.stdout.flush()
        pickle.dump(outcome, replies)
        replies.flush()
