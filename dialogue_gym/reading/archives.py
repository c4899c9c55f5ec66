"""Zip and tar archives, and NumPy's arrays in one."""

import io
import lzma
import os
import tarfile
import zlib
from gzip import BadGzipFile
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from dialogue_gym.errors import InputError
from dialogue_gym.reading.text import MAX_DATA_BYTES, check_file

# What the libraries raise for a damaged archive. zipfile's RuntimeError is for a password or an unknown compression.
DAMAGED = (BadZipFile, BadGzipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, RuntimeError, UnicodeError)


def read_arrays(path: str | os.PathLike[str], max_bytes: int = MAX_DATA_BYTES) -> dict[str, NDArray[Any]]:
    """An `.npz` file's arrays. Nothing is unpickled."""
    content = io.BytesIO(check_file(path, max_bytes).read_bytes())  # from here on, no error is the disk's
    try:
        with np.load(content, allow_pickle=False) as stored:
            arrays = dict(stored)
    except (*DAMAGED, OSError, OverflowError, TokenError, TypeError, ValueError):
        arrays = {}
    if not arrays or not all(isinstance(array, np.ndarray) for array in arrays.values()):
        raise InputError(f"{path}: damaged, or holds something other than arrays")
    return arrays
