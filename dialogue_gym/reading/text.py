"""Files of bounded size, and their text."""

import codecs
import os
from pathlib import Path

from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input

MAX_DEPTH = 32  # of nesting, in YAML and JSON
MAX_DATA_BYTES = 1_000_000_000


def check_file(path: str | os.PathLike[str], max_bytes: int = MAX_DATA_BYTES) -> Path:
    """Refuse what is no regular file or is too large, and protect it from being written over by this command."""
    file = Path(path)
    if not file.is_file():
        raise InputError(f"{file}: " + ("not a regular file" if file.exists() else "no such file"))
    if file.stat().st_size > max_bytes:
        raise InputError(f"{file}: larger than the limit of {max_bytes // 1_000_000:,} MB")
    note_input(file)
    return file


def read_text(path: str | os.PathLike[str], max_bytes: int = MAX_DATA_BYTES, encoding: str | None = None) -> str:
    """UTF-8 unless another encoding is named. A byte-order mark is dropped."""
    try:
        return check_file(path, max_bytes).read_text(encoding=encoding or "utf-8").removeprefix("\ufeff")
    except UnicodeError as error:
        place = f" (byte {error.start})" if isinstance(error, UnicodeDecodeError) else ""
        advice = "name its true encoding, or save it as UTF-8" if encoding else "save it as UTF-8"
        raise InputError(f"{path}: not {encoding or 'UTF-8'} text{place}; {advice}") from None
    except LookupError:
        raise InputError(f"{path}: unknown encoding {encoding!r}; use a name such as utf-8, utf-16 or cp1252") from None


def guess_encoding(path: str | os.PathLike[str]) -> tuple[str, bool]:
    """The encoding of a text file, and whether chardet is sure of it.

    A guess that is not sure stands only if it gives the same letters as cp1252, which Excel saves in Western Europe.
    """
    import chardet

    data = check_file(path).read_bytes()
    found = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data) + 1)
    name = codecs.lookup(found["encoding"] or "utf-8").name
    is_sure, as_utf8 = found["confidence"] > chardet.MINIMUM_THRESHOLD, data.decode(errors="replace")
    if found["encoding"] is None or name.startswith(("ascii", "utf")):
        return {"ascii": "utf-8", "utf-8-sig": "utf-8"}.get(name, name), True
    line = as_utf8.partition("\ufffd")[0].count("\n") + 1
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) >= 2 * as_utf8.count("\ufffd"):
        advice = f"retype that line, or if the file is not UTF-8, name its encoding, as in --encoding {name}"
        raise InputError(f"{path}: UTF-8 text mixed with another encoding, first in line {line}; {advice}")
    if not is_sure and data.decode(name, "replace") != data.decode("cp1252", "replace"):
        advice = f"name it, as in --encoding {name} (the best guess) or --encoding cp1252 (Western European)"
        raise InputError(f"{path}: not UTF-8 text (line {line}), and its encoding is uncertain; {advice}")
    return name if is_sure else "cp1252", is_sure
