"""`domain init` and `domain check`."""

import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite
from dialogue_gym.domains.traits import TASKS
from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input, refuse_existing, write_text

if TYPE_CHECKING:
    from dialogue_gym.domains.domain import Domain
    from dialogue_gym.domains.sets.model import DomainSet

app = typer.Typer(help="Make and check a domain.", no_args_is_help=True)

_LONGEST_EXAMPLE, _UNLIMITED = 50, 10_000  # characters


@app.command()
def init(
    source: Annotated[
        Path, typer.Argument(metavar="TABLE", help="A CSV, Excel, JSON or SQLite file, one row per entity.")
    ],
    out: Annotated[Path, typer.Option(help="The YAML domain file to write.")],
    table: Annotated[str | None, typer.Option(help="Which sheet or table, where the file holds several.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a text file, such as cp1250. Guessed by default.")] = None,
    header_row: Annotated[
        list[int] | None,
        typer.Option(min=0, help="The header's row; twice for two rows, 0 for none. Found by default."),
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Draft a domain file from a table, or from a workbook with a sheet for each domain."""
    from dialogue_gym.domains.drafting import draft_domain
    from dialogue_gym.domains.sets.drafting import draft_set
    from dialogue_gym.domains.summary import summarise
    from dialogue_gym.domains.tables.files import WORKBOOKS
    from dialogue_gym.domains.tables.table import SeveralTables

    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out {out}: a domain file is YAML, so its name must end in .yaml")
    note_input(source)
    refuse_existing(out, overwrite)
    try:
        draft = draft_domain(source, out, table, encoding=encoding, header_row=header_row or None)
    except SeveralTables as sheets:
        if source.suffix.lower() not in WORKBOOKS or header_row:
            raise
        text, domains, notes = draft_set(source, out, sheets)
        write_text(out, text, overwrite)
        _report(domains, notes, as_json, file=str(out))
        if not as_json:
            print(f"Wrote {out}. Next: dialogue-gym demo --domain {shlex.quote(str(out))}")
        return
    write_text(out, draft.text, overwrite)
    summary = summarise(draft.domain)
    if as_json:
        choices = {"name_column": draft.name_column, "left_out": draft.left_out, "notes": draft.notes}
        print(json.dumps(summary | {"file": str(out)} | choices))
        return
    _show(summary)
    print("Name: " + (f"the column {draft.name_column!r}" if draft.name_column else "none found, so rows are numbered"))
    print(f"Constraints: {', '.join(summary['constraints'])}\nRequestable: {', '.join(summary['requestable'])}")
    _show_notes(draft.notes)
    print(f"Wrote {out}. Next: dialogue-gym train --domain {shlex.quote(str(out))}")


@app.command()
def check(
    path: Annotated[
        str, typer.Argument(help="A domain file, PyDial's X-rules.json, MultiWOZ's folder, or a built-in name.")
    ],
    as_json: Json = False,
) -> None:
    """Validate a domain and summarise it."""
    from dialogue_gym.domains.loading import load_domain

    notes: list[str] = []
    _report(load_domain(path, notes), notes, as_json)


def _report(found: "Domain | DomainSet", notes: list[str], as_json: bool, **more: str) -> None:
    from dialogue_gym.domains.sets.model import DomainSet
    from dialogue_gym.domains.summary import summarise

    if isinstance(found, DomainSet):
        each = {name: summarise(domain) for name, domain in found.domains.items()}
        summary = {"name": found.name, "domains": each, "links": [list(link.same) for link in found.links]}
    else:
        summary = summarise(found)
        each = {found.name: summary}
    if as_json:
        print(json.dumps(summary | more | {"notes": notes}))
    else:
        for one in each.values():
            _show(one)
        _show_notes([f"Linked: {', '.join(same)}" for same in summary.get("links", ())] + notes)


def _show_notes(notes: Sequence[str]) -> None:
    from dialogue_gym.domains.tables.table import tidy

    for note in notes:
        print(f"- {tidy(note)}")


def _show(summary: dict[str, Any]) -> None:
    from rich.console import Console
    from rich.table import Table

    from dialogue_gym.domains.tables.table import tidy

    console = Console(markup=False, emoji=False, highlight=False)
    is_piped = not console.is_terminal
    table = Table("slot", "role", "values", "empty", "examples", box=None, pad_edge=False, expand=not is_piped)
    for column in table.columns[2:4]:
        column.justify = "right"
    if is_piped:
        console.width = _UNLIMITED
    else:
        table.columns[1].max_width, table.columns[-1].ratio = 30, 1
    for name, slot in summary["slots"].items():
        examples = ", ".join(
            text[:_LONGEST_EXAMPLE] + "…" * (len(text) > _LONGEST_EXAMPLE) for text in slot["examples"]
        )
        cells = name, _role(name, summary), f"{slot['values']:,}", f"{slot['empty_cells']:,}", examples
        table.add_row(*map(tidy, cells))
    entities = (
        "calendars drawn per dialogue" if TASKS[summary["task"]].has_calendar else f"{summary['entities']:,} entities"
    )
    print(f"{tidy(summary['name'])}: a valid {summary['task']} domain, {entities}")
    with console.capture() as shown:
        console.print(table)
    print("\n".join(map(str.rstrip, shown.get().splitlines())))


def _role(name: str, summary: dict[str, Any]) -> str:
    slot = summary["slots"][name]
    if name in summary["details"]:
        return "booking detail"
    roles = ["required" if slot["required"] else "constraint"] * (name in summary["constraints"])
    if slot["bound"]:
        roles += [{"either": "at most or at least"}.get(slot["bound"], slot["bound"].replace("_", " "))]
        roles += [f"in {slot['unit']}"] * (slot["unit"] is not None)
    roles += ["requestable"] * (name in summary["requestable"])
    roles += [f"default {slot['default']}"] * (slot["default"] is not None)
    roles += [f"only with {parent}={'/'.join(values)}" for parent, values in (slot["only_with"] or {}).items()]
    return ", ".join(roles)
