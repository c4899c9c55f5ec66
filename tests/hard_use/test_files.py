"""A command reads its inputs once, never replaces one, and copes with a full disk and with any output encoding."""

import errno
import io
import json
import os
import shlex
import shutil
import sys
import time
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import pytest

import dialogue_gym as dg
from dialogue_gym import files
from dialogue_gym.cli.main import main
from dialogue_gym.users.loading import shipped_file

FORMATS = Path(__file__).parents[1] / "formats"


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    rows = [
        f"Café {row},{['thé', 'bière', 'süß'][row % 3]},{['north', 'south'][row % 2]},555-{row}" for row in range(20)
    ]
    (folder / "own.csv").write_text("\n".join(["Name,Kind,Area,Phone", *rows]), encoding="utf-8")
    (folder / "own.yaml").write_text(dg.draft_domain(folder / "own.csv", folder / "own.yaml").text, encoding="utf-8")
    dg.simulate(domain=folder / "own.yaml", dialogues=10, out=folder / "calls.jsonl")
    dialogues = (folder / "calls.jsonl").read_text("utf-8").partition("\n")[2]
    header = (FORMATS / "corpus-v1.jsonl").read_text("utf-8").partition("\n")[0]
    header = json.dumps(json.loads(header) | {"domain": "own.yaml"})
    (folder / "linked.jsonl").write_text(f"{header}\n{dialogues}", encoding="utf-8")
    shutil.copy(FORMATS / "corpus-v2.jsonl", folder / "spoken.jsonl")
    shutil.copy(shipped_file("bn", "dstc2"), folder / "user.json")
    shutil.copy(FORMATS / "errors-v1.json", folder / "errors.json")
    shutil.copytree(FORMATS / "run-v1", folder / "run")
    (folder / "curt_caller.py").write_text("class Curt:\n def respond(self, act, goal): return 'bye()'")
    return folder


@pytest.fixture
def here(inputs, tmp_path, monkeypatch):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("soft.jsonl").symlink_to("own.csv")
    Path("hard.jsonl").hardlink_to("own.csv")
    Path("corpus.png").symlink_to("calls.jsonl")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "simulate --domain own.yaml --out own.csv",
        "simulate --domain own.yaml --out soft.jsonl",
        "simulate --domain own.yaml --out hard.jsonl",
        "simulate --domain own.yaml --out run/../own.yaml",
        "simulate --domain linked.jsonl --out own.csv",
        "simulate --user user.json --out user.json",
        "simulate --error-model errors.json --out errors.json",
        "simulate --user curt_caller.py:Curt --out curt_caller.py",
        "simulate --policy run --out run/run.json",
        "simulate --policy run --out run/checkpoint.pt",
        "fit agenda linked.jsonl --iterations 1 --out own.csv",
        "fit bn linked.jsonl --held-out calls.jsonl --out calls.jsonl",
        "realism calls.jsonl --plot corpus.png",
        "corpus decode spoken.jsonl --out spoken.jsonl",
        "fit words calls.jsonl --held-out spoken.jsonl --out spoken.jsonl",
    ],
)
def test_no_command_overwrites_an_input(here, run_main, command):
    before = {file: file.read_bytes() for file in here.rglob("*") if file.is_file()}
    more = ["--dialogues", 2] * command.startswith("simulate")
    status, _, said = run_main(*shlex.split(command), *more, "--overwrite")
    assert status == 2 and said.endswith("choose another name\n")
    assert before == {file: file.read_bytes() for file in before}


def test_nor_does_a_function_but_another_call_may(here):
    with pytest.raises(dg.InputError, match="this command reads"):
        dg.simulate(domain="own.yaml", dialogues=2, out="own.csv", overwrite=True)
    dg.save_domain(dg.load_domain("own.yaml"), "own.json")
    dg.save_domain(dg.load_domain("own.json"), "own.json", overwrite=True)


def test_a_folder_that_holds_an_input_is_not_replaced(here):
    with files.protecting_inputs(), pytest.raises(dg.InputError, match=r"holds run\.json"):
        files.note_input("run/run.json")
        files.refuse_existing("run", overwrite=True)


@pytest.mark.parametrize(
    "command",
    [
        "demo",
        "evaluate --dialogues 2",
        "simulate --dialogues 2 --out new.jsonl",
        "realism calls.jsonl --samples 2 --policy handcrafted --dialogues 2",
    ],
)
def test_each_input_is_read_once(here, run_main, monkeypatch, command):
    reads, plain_open = Counter(), Path.open

    def counted(path, *arguments, **named):
        reads[path.name] += 1
        return plain_open(path, *arguments, **named)

    monkeypatch.setattr(Path, "open", counted)
    options = "--domain own.yaml --user user.json --error-model errors.json"
    assert run_main(*shlex.split(f"{command} {options}"))[0] == 0
    assert reads["own.yaml"] == reads["user.json"] == reads["errors.json"] == 1 and reads["own.csv"] <= 1
    assert reads["calls.jsonl"] <= 2  # its header, and then its dialogues


def test_a_write_clears_after_the_dead_and_spares_the_living(tmp_path):
    dead = [".partial-0123abcd-talk.jsonl", ".partial-0123abcd.lock", ".partial-89abcdef-older.json"]
    for name in *dead, ".partial-notes.txt", ".partial-00000000.lock", ".partial-11111111.lock":
        (tmp_path / name).write_text("")
    os.utime(tmp_path / ".partial-00000000.lock", (time.time() - 3600,) * 2)
    (tmp_path / ".partial-22222222-dataset/data").mkdir(parents=True)
    with files.atomic_path(tmp_path / "slow.txt") as slow:
        slow.write_text("alive")
        files.write_text(tmp_path / "quick.txt", "")
    assert (tmp_path / "slow.txt").read_text() == "alive"
    # The young lock file may be a writer's that has only just begun.
    assert {path.name for path in tmp_path.glob(".*")} == {".partial-notes.txt", ".partial-11111111.lock"}


@pytest.fixture
def full_disk():
    """No file can grow past 200 bytes. Python ignores the signal, so a write fails as on a full disk."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited():
        before = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)

    return limited


@pytest.mark.parametrize(
    ("command", "out"),
    [
        ("simulate --dialogues 2 --out", "result.json"),
        ("fit agenda calls.jsonl --iterations 1 --json --out", "result.json"),
        ("corpus decode spoken.jsonl --out", "result.jsonl"),
        ("export run --out", "result.onnx"),
    ],
)
def test_a_full_disk_gives_one_line_that_names_the_file(here, run_main, full_disk, command, out):
    assert run_main(*command.split(), out)[0] == 0
    before = Path(out).read_bytes()
    with full_disk():
        status, _, said = run_main(*command.split(), out, "--overwrite")
    assert (status, said.splitlines()[-1]) == (2, f"error: cannot write {out}: {os.strerror(errno.EFBIG)}")
    assert Path(out).read_bytes() == before and not list(here.glob(".partial*"))


@pytest.mark.parametrize(
    "encoding, command, expected",
    [
        ("ascii", "demo --domain own.yaml", r"Caf\xe9"),
        ("cp1252", "demo --domain own.yaml", "Café"),
        ("ascii", "evaluate --dialogues 5", "+/-"),
        ("ascii", "domain check own.yaml", r"th\xe9"),
    ],
)
def test_output_in_any_encoding_is_readable(here, monkeypatch, encoding, command, expected):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding))
    monkeypatch.setattr(sys, "argv", ["dialogue-gym", *command.split()])
    with pytest.raises(SystemExit, match="0"):
        main()
    assert expected in sys.stdout.buffer.getvalue().decode(encoding)
