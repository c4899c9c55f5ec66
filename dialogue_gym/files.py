"""Writing results so that none is lost and no partial file passes for a whole one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from dialogue_gym.errors import InputError, needs_extra

PARTIAL = ".partial-"  # begins the name of a file that is still being written, or whose writer was killed


def user_path(path: str | os.PathLike[str]) -> Path:
    """With `~` expanded. `Path.expanduser` would raise for a name such as `~draft.yaml`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _refuse_unwritable(path: str | os.PathLike[str]) -> None:
    nearest = next(filter(Path.exists, Path(path).absolute().parents), Path())
    if not nearest.is_dir():
        raise InputError(f"cannot write {path}: {nearest.name} is a file, not a folder")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {nearest} is read-only")


def refuse_existing(path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Call before long work, so that a name that will not do is reported at once."""
    _refuse_unwritable(path)
    if Path(path).exists() and not overwrite:
        raise InputError(f"{path} already exists; choose another name, or pass --overwrite to replace it")


@contextmanager
def atomic_path(path: str | os.PathLike[str], overwrite: bool = False) -> Iterator[Path]:
    """Yield a hidden temporary path with the same suffix, which becomes `path` if the block ends well."""
    target = Path(path)
    if target.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    refuse_existing(target, overwrite)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{PARTIAL}{uuid4().hex[:8]}-{target.name}")
    try:
        yield partial
        refuse_existing(target, overwrite)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: str | os.PathLike[str], text: str, overwrite: bool = False) -> None:
    with atomic_path(path, overwrite) as partial:
        partial.write_text(text, encoding="utf-8")


@contextmanager
def locked_folder(folder: Path, refusal: str) -> Iterator[None]:
    """Make the folder, and keep other processes out of it meanwhile. They get `refusal` as their error."""
    with needs_extra("train"):
        from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(refusal) from None
    with lock:
        yield
