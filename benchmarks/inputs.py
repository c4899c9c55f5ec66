"""What measurements run on: the ids, the public data in the folder DIALOGUE_GYM_DATA, and the commands' JSON."""

import io
import json
import os
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import dialogue_gym as dg
from benchmarks.recording import IDS_VERSION
from dialogue_gym.cli.main import app
from dialogue_gym.corpus import read_dihana, read_dstc2, write_corpus
from dialogue_gym.estimation.refit import Corpora

DOMAINS = ("TownInfo", "Appointment", "Railway")
PYDIAL = ("CamRestaurants", "SFRestaurants", "Laptops11")
FITTED_USERS = ("agenda", "bn", "mlp")
USERS = (*FITTED_USERS, "mixed")
IDS = tuple(f"{domain}-{user}-{IDS_VERSION}" for domain in DOMAINS for user in ("Agenda", "BN", "MLP", "Mixed"))
AGENDA_IDS = tuple(env_id for env_id in IDS if "-Agenda-" in env_id)
SCRATCH = TemporaryDirectory()  # removed when the process ends


def data_file(name=""):
    folder = os.environ.get("DIALOGUE_GYM_DATA")
    if not (folder and Path(folder, name).exists()):
        raise SystemExit(f"Set DIALOGUE_GYM_DATA to a folder that holds {name or 'DSTC2 and DIHANA'}")
    return Path(folder, name)


def domain_named(name):
    """A built-in domain, one of PyDial's, or a file."""
    source = data_file(f"pydial/{name}-rules.json") if name in PYDIAL else name.lower() if name in DOMAINS else name
    return dg.load_domain(source)


def download(name):
    return Corpora(data_file(), Path(SCRATCH.name)).download(name)


@cache
def corpus(name, calls=None, database=False):
    """The file of dstc2-train, dstc2-dev or dihana-all. With `calls`, it has about so many, spread over the corpus."""
    if name == "dihana-all":
        domain, transcripts = read_dihana(download("dihana"))
    else:
        table = data_file("pydial/CamRestaurants-dbase.db") if database else None
        domain, transcripts = read_dstc2(download("dstc2"), name.removeprefix("dstc2-"), table)
    path = Path(SCRATCH.name, f"{calls}-{database}", f"{name}.jsonl")
    write_corpus(path, domain, transcripts[:: max(1, len(transcripts) // calls) if calls else 1], overwrite=True)
    return path


def command(*arguments):
    """What `dialogue-gym ARGUMENTS --json` prints."""
    with redirect_stdout(io.StringIO()) as printed:
        app([*map(str, arguments), "--json"], standalone_mode=False)
    return json.loads(printed.getvalue())
