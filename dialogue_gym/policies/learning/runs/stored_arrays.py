"""The labels beside a packaged algorithm's arrays, which say what they were learnt with."""

from collections.abc import Mapping, Sequence

import numpy as np

from dialogue_gym.compiled.records import Floats
from dialogue_gym.errors import InputError

DAMAGED = "damaged, or not the arrays of the run's algorithm"


def labelled(arrays: Mapping[str, np.ndarray], version: int, features: Sequence[str]) -> dict[str, np.ndarray]:
    """As a run folder keeps them."""
    return {"version": np.array(version), "features": np.array(features), **arrays}


def unlabelled(stored: Mapping[str, np.ndarray], version: int, features: Sequence[str]) -> dict[str, Floats]:
    """The reverse of `labelled`, for arrays that may be damaged."""
    arrays = dict(stored)
    found, names = (arrays.pop(name, np.array(None)).tolist() for name in ("version", "features"))
    if isinstance(found, int) and found > version:
        raise InputError(f"the policy has version {found}; upgrade dialogue-gym to load it")
    if (found, names) != (version, list(features)):
        raise InputError(DAMAGED)
    return arrays
