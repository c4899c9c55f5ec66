"""Running a measurement, and keeping its tables in a data file that says where they came from.

A measurement is a generator. It yields a table's name, then that table's rows as dicts from column to cell, and so on.
"""

import argparse
import inspect
import json
import os
import platform
import re
import shlex
import subprocess
import sys
from datetime import date
from pathlib import Path

from dialogue_gym.envs.configuration.registration import DEFAULT_ID
from dialogue_gym.files import write_text

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
IDS_VERSION = DEFAULT_ID.rpartition("-")[2]


def record(measure):
    """Run a measurement as a script, with a flag for each parameter. Their defaults are the standard settings."""
    module = sys.modules[measure.__module__]
    standard = {name: parameter.default for name, parameter in inspect.signature(measure).parameters.items()}
    parser = parser_for(module.__doc__)
    for name, default in standard.items():
        parser.add_argument(_flag(name), default=default, help=f"standard: {default}", **_parsing(default))
    settings = vars(parser.parse_args())
    out = settings.pop("out")
    settings = {name: tuple(value) if isinstance(value, list) else value for name, value in settings.items()}
    flags = [word for name, value in settings.items() if value != standard[name] for word in _words(name, value)]
    tables = gather(measure(**settings))
    name = module.__spec__.name.removeprefix("benchmarks.").replace(".", "/")
    command = shlex.join(["python", "-m", module.__spec__.name, *flags])
    save(name, tables, command, out, is_standard=not flags, cpu_seconds=round(sum(os.times()[:4])))


def parser_for(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    help_text = "write the data file under this folder; without it, only the standard settings are written"
    parser.add_argument("--out", type=Path, metavar="FOLDER", help=help_text)
    return parser


def gather(measurement):
    """Each table as its header and then its rows. They are printed as they come, since one may take minutes."""
    tables = {}
    for item in measurement:
        if isinstance(item, str):
            table = tables[item] = []
            print(f"\n{item}:")
            continue
        if not table:
            table.append(list(item))
            print(markdown(table))
        if unknown := item.keys() - table[0]:
            raise ValueError(f"the table's first row has no column {unknown.pop()!r}")
        table.append([str(item.get(column, "")) for column in table[0]])
        print(_line(table[-1]), flush=True)
    return tables


def save(name, tables, command, out, is_standard, **more):
    """Figures from other settings than the standard ones are written only where `out` asks for them."""
    if not (out or is_standard):
        print("\nNothing was written, as these are not the standard settings. --out FOLDER writes them.")
        return
    source = {"command": command, "version": _commit(), "ids": IDS_VERSION, "date": date.today().isoformat()}
    path = (out or RESULTS) / f"{name}.json"
    write_text(path, as_json(source | {"hardware": _hardware(), **more, "tables": tables}), overwrite=True)
    print(f"\nWrote {path}" + ("" if out else "; `python -m benchmarks.render` puts it on the page"))


def as_json(data):
    """With a row to a line, so that a diff shows which figures moved."""
    text = json.dumps(data, indent=1, ensure_ascii=False)
    return (
        re.sub(r'\[\n +(".*"(?:,\n +".*")*)\n +\]', lambda row: "[" + re.sub(r"\n +", " ", row[1]) + "]", text) + "\n"
    )


def load(name):
    return json.loads((RESULTS / f"{name}.json").read_text("utf-8"))


def load_rows(name, table):
    header, *rows = load(name)["tables"][table]
    return [dict(zip(header, row, strict=True)) for row in rows]


def markdown(table):
    header, *rows = table
    return "\n".join([_line(header), "|---" * len(header) + "|", *map(_line, rows)])


def _line(cells):
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _flag(name):
    return "--" + name.replace("_", "-")


def _parsing(default):
    if isinstance(default, bool):
        return {"action": argparse.BooleanOptionalAction}
    if isinstance(default, tuple):
        return {"nargs": "*", "type": type(default[0])}
    return {"type": int if default is None else type(default)}


def _words(name, value):
    if isinstance(value, bool):
        return [_flag(name if value else f"no_{name}")]
    return [_flag(name), *map(str, value if isinstance(value, tuple) else [value])]


def _commit():
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()

    changed = git("status", "--porcelain", "dialogue_gym", "agents", "configs", "benchmarks/*.py")
    return f"commit {git('rev-parse', '--short', 'HEAD')}" + " with uncommitted changes" * bool(changed)


def _hardware():
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    return f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores"
