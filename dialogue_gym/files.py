"""Writing results so that none is lost and no partial file passes for a whole one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from dialogue_gym.errors import InputError


def refuse_existing(path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Call before long work, so that a taken name is reported at once."""
    if Path(path).exists() and not overwrite:
        raise InputError(f"{path} already exists; choose another name, or pass --overwrite to replace it")


@contextmanager
def atomic_path(path: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a hidden temporary path with the same suffix, which becomes `path` if the block ends well."""
    target = Path(path)
    refuse_existing(target, overwrite)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".partial-{uuid4().hex[:8]}-{target.name}")
    try:
        yield partial
        refuse_existing(target, overwrite)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str, overwrite: bool = False) -> None:
    with atomic_path(path, overwrite) as partial:
        partial.write_text(text, encoding="utf-8")
