"""One table of a SQLite file."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path, PurePath
from urllib.parse import quote

from dialogue_gym.domains.tables.odd_rows import without_odd_rows
from dialogue_gym.domains.tables.table import Layout, Table, check_size, choose_table, table_from_rows
from dialogue_gym.errors import InputError


def read_only_uri(file: PurePath) -> str:
    """For an absolute path. `Path.as_uri` makes the server of a network path the URI's host, which SQLite refuses."""
    path = quote(os.fsencode(file.as_posix()), safe="/:")
    return f"file://{'' if path.startswith('/') else '/'}{path}?mode=ro"


def read_database(file: Path, table: str | None, layout: Layout) -> Table:
    """One table of a SQLite file, which is opened read-only."""
    try:
        with closing(sqlite3.connect(read_only_uri(file.absolute()), uri=True)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            # Views are left out: they are queries, and could run for ever.
            listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
            chosen = _quoted(choose_table([name for (name,) in database.execute(listing)], table, file))
            header = [column[0] for column in database.execute(f"SELECT * FROM {chosen} LIMIT 0").description]
            check_size(database.execute(f"SELECT count(*) FROM {chosen}").fetchone()[0], len(header), file)
            as_text = ", ".join(
                f"CASE WHEN typeof({name}) IN ('null', 'blob') THEN '' ELSE CAST({name} AS TEXT) END"
                for name in map(_quoted, header)
            )
            rows = [row for row in database.execute(f"SELECT {as_text} FROM {chosen}") if "".join(row).strip()]
    except sqlite3.Error as error:
        raise InputError(f"{file}: cannot be read as a SQLite database: {error}") from None
    return without_odd_rows(table_from_rows(header, rows, file), layout)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
