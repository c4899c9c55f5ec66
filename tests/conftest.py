import gc
import os
import sys
from functools import cache
from pathlib import Path

import gymnasium as gym
import pytest

import dialogue_gym as dg
from dialogue_gym.cli.main import main

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the tests that import ONNX Runtime themselves
# With every library loaded, the default of 700 makes reading a corpus spend most of its time looking for cycles.
gc.set_threshold(50_000)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a test or a file that skips as a failure")
    parser.addoption("--seeds", type=int, default=1, help="repeat each test of learning with so many seeds")


def pytest_generate_tests(metafunc):
    """Another processor trains another policy, as another seed does. So a threshold must hold with `--seeds 20`."""
    if "training_seed" in metafunc.fixturenames:
        metafunc.parametrize("training_seed", range(metafunc.config.getoption("--seeds")), scope="session")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compile the stages that nearly every test needs, which each worker would otherwise do at the same time."""
    for env_id in ("TownInfo-Mixed-v0", "TownInfo-Crowd-v2"):
        dg.evaluate("handcrafted", env_id, dialogues=1)
    env = gym.make("DialogueGym/TownInfo-Crowd-v2")
    env.reset()
    env.step(0)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return failed_if_skipped((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return failed_if_skipped((yield), collector.config)


def failed_if_skipped(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        report.outcome, report.longrepr = "failed", f"--no-skips: {report.longrepr[2]}"
    return report


@pytest.fixture(scope="session")
def real_data():
    if not (folder := os.environ.get("DIALOGUE_GYM_DATA")):
        pytest.skip("DIALOGUE_GYM_DATA does not name the folder of real data")
    return Path(folder)


@pytest.fixture(scope="session")
def dstc2(real_data):
    """Gives the domain and the calls of a split. They are read once, so leave them as they are."""
    return cache(lambda split: dg.read_dstc2(real_data / "dstc2_traindev.tar.xz", split))


@pytest.fixture(scope="session")
def dstc2_bigram(dstc2):
    """How well the bigram of the training calls predicts the development calls."""
    return dg.realism(dstc2("dev"), "bigram", train=dstc2("train"))


@pytest.fixture
def run_main(monkeypatch, capsys):
    """Runs `dialogue-gym` in this process, and gives its exit status, output and error output."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["dialogue-gym", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
