"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import json
import multiprocessing
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import psutil
import pytest

from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.cluster import _run
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.benchmark.running import benchmark
from dialogue_gym.users.loading import shipped_file

# Even without a dashboard, Dask serves a few pages at that address.
LOCAL = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def cluster(project, tmp_path):
    def start(kind, *arguments):
        return project.start("-m", f"distributed.cli.dask_{kind}", *LOCAL, *arguments, stderr=subprocess.DEVNULL)

    file = tmp_path / "scheduler.json"
    scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
    project.wait(lambda: file.exists() and file.read_text().endswith("}"))
    address = json.loads(file.read_text())["address"]
    workers = [start("worker", address, "--no-nanny", "--nthreads", 1, "--local-directory", tmp_path) for _ in "ab"]
    return address, scheduler, workers


def test_a_cluster_needs_no_shared_files_and_survives_a_lost_worker(project, cluster, tmp_path):
    address, scheduler, workers = cluster
    shutil.copy(Path(__file__).parents[2] / "configs/example-domain.yaml", project.folder / "pets.yaml")
    shutil.copy(shipped_file("bn", "dihana"), project.folder / "fit.json")
    more = "algorithms: [maskable_ppo, {use: 'mine.py:learn', files: first.txt}]\n"
    more += "domains: pets.yaml\nusers: [fit.json, {use: 'mine.py:Curt', files: first.txt}]\n"
    project.write(["held", "raises"], more + "train_users: fit.json\nseeds: 1\nsettings: {steps: 256, hidden: [8]}")
    project.config.write_text(project.config.read_text().replace("algorithms: []", ""))
    local = benchmark(project.config, tmp_path / "local", workers=1)

    def take_the_files_away(*_):
        shutil.rmtree(project.folder, ignore_errors=True)

    project.hold()
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(benchmark, project.config, project.out, scheduler=address, progress=take_the_files_away)
        cell = project.held()
        for process in scheduler, *workers:
            assert {each.laddr.ip for each in psutil.Process(process.pid).net_connections()} <= {"127.0.0.1"}
        next(worker for worker in workers if worker.pid == cell.ppid()).kill()
        remote = running.result()
    project.wait_for_end(cell)
    assert [(cell.policy, error) for cell, error in remote.missing] == [("raises", "KeyError: 'oops'")]
    assert (project.out / "seeds.csv").read_text() == (tmp_path / "local/seeds.csv").read_text()
    assert len(local.rows) == 8 and [row.success.mean for row in remote.rows if row.user == "Curt"] == [0, 0, 0, 0]
    assert len(list(project.out.glob("runs/*/checkpoint.pt"))) == 1


def test_a_lost_scheduler_ends_the_run_with_its_cells_missing(project, cluster):
    address, scheduler, _ = cluster
    project.write(["held"])
    project.hold()
    with dask.config.set({"distributed.comm.timeouts.connect": "3s"}), ThreadPoolExecutor(1) as thread:
        running = thread.submit(benchmark, project.config, project.out, scheduler=address)
        project.held()
        scheduler.kill()
        assert "held" in [cell.policy for cell, _ in running.result().missing]


def test_a_worker_under_a_nanny_can_start_the_cell(project):
    """Such a worker, which is Dask's default, is a daemon process."""
    project.write([])
    [job] = make_plan(project.config)[1].values()
    with multiprocessing.get_context("spawn").Pool(1) as daemons:
        delivery = daemons.apply(_run, [job])
    assert delivery.scorecard and not delivery.error


def test_an_absent_scheduler_is_named(project):
    project.write([])
    with socket.socket() as silent, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            benchmark(project.config, project.out, scheduler=f"127.0.0.1:{silent.getsockname()[1]}")
