import json
import os
import signal
import subprocess
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from dialogue_gym.cli.main import app
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.cell import run_cell
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.benchmark.running import benchmark

# A process in the background inherits an ignored SIGINT.
MAIN = """import signal; signal.signal(signal.SIGINT, signal.default_int_handler)
from dialogue_gym.cli.main import main; main()"""


def test_failing_cells_lose_no_others_and_are_tried_again(project):
    project.write(["raises", "crashes", "guess"])
    arguments = ["benchmark", str(project.config), "--out", str(project.out), "--workers", "2", "--json"]
    result = CliRunner().invoke(app, arguments)
    data = json.loads(result.stdout)
    assert result.exit_code == 1 and "2 of 4 cells are missing" in result.stderr
    assert [row["policy"] for row in data["results"]] == ["handcrafted", "guess"]
    assert [cell["error"] for cell in data["missing"]] == ["KeyError: 'oops'", "its process ended with status 9"]
    assert 'mine.py", line' in (project.out / f"cells/{data['missing'][0]['cell']}.log").read_text()
    assert "Incomplete" in (project.out / "tables.md").read_text()

    project.write(["raises", "guess"])
    notes = []
    benchmark(project.config, project.out, progress=lambda *note: notes.append(note))
    assert notes == [(2, 3, "1 to run"), (3, 3, "towninfo: raises")]


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
def test_after_ctrl_c_and_a_kill_only_the_rest_is_run(project):
    project.write(["guess", "held"])
    command = "-c", MAIN, "benchmark", project.config, "--out", project.out, "--workers", "1"

    project.hold()
    process = project.start(*command, stderr=subprocess.PIPE, text=True, start_new_session=True)
    worker = project.held()
    with pytest.raises(InputError, match="another benchmark is running"):
        benchmark(project.config, project.out)
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=120)[1]
    assert process.returncode == 130 and "Stopped." in said and "Traceback" not in said
    assert not worker.is_running()
    finished = {file: file.stat().st_mtime_ns for file in (project.out / "cells").iterdir()}
    assert len(finished) == 2

    project.hold()
    process = project.start(*command)
    worker = project.held()
    scratch = worker.cwd()
    process.kill()
    process.wait()
    project.wait_for_end(worker)
    assert not os.path.exists(scratch)  # noqa: PTH110

    _, unbroken, resumed = benchmark(project.config, project.out).rows
    assert (unbroken.dialogues == resumed.dialogues).all()  # the two policies make the same random draws
    assert finished == {file: file.stat().st_mtime_ns for file in finished}


def test_a_damaged_cell_is_run_again(project):
    project.write([])
    [before] = benchmark(project.config, project.out).rows
    [file] = (project.out / "cells").iterdir()
    file.write_bytes(file.read_bytes()[:200])
    [after] = benchmark(project.config, project.out).rows
    assert (before.dialogues == after.dialogues).all()


def test_a_folder_of_other_files_is_left_alone(project):
    project.write([])
    with pytest.raises(InputError, match="holds no benchmark"):
        benchmark(project.config, project.folder)
    assert len(list(project.folder.iterdir())) == 4


def test_a_worker_with_other_versions_refuses(project):
    project.write([])
    [job] = make_plan(project.config)[1].values()
    assert "began with 0.1" in run_cell(replace(job, versions=job.versions | {"numpy": "0.1"})).error
