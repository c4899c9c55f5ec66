"""The stage that turns what users said into what the system hears."""

import hashlib
import json
import os
from numbers import Real

import numpy as np

from dialogue_gym.acts.coded import MAX_HYPOTHESES, USER_ACT
from dialogue_gym.channel.attributes import draw_attributes
from dialogue_gym.channel.lists import draw_lists
from dialogue_gym.channel.model import ErrorModel, load_error_model
from dialogue_gym.channel.tables import build_tables
from dialogue_gym.compiled.jit import Array, allocate
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.errors import InputError, whole_number


class Channel:
    """The error model for a batch of `size` dialogues. An `error_rate` of None keeps the model's own.

    `nbest[row]` is the latest list of that dialogue, and `description` identifies the model's content.
    """

    def __init__(
        self,
        db: Database,
        error_model: str | os.PathLike[str] | ErrorModel | None,
        error_rate: float | None,
        n_best: int,
        size: int,
    ) -> None:
        if error_rate is not None and not _is_share(error_rate):
            raise InputError(f"error_rate must be a number from 0 to 1, or None, not {error_rate!r}")
        whole_number("n_best", n_best, 1, MAX_HYPOTHESES)
        whole_number("the number of dialogues", size, 1)
        model = load_error_model(error_model)
        self._tables = build_tables(model.form, db.ontology, None if error_rate is None else float(error_rate))
        self._per_attribute = model.per_attribute is not None
        self._streams = np.zeros(size, np.uint64)
        self.nbest = allocate(USER_ACT, size, n_best)
        self.error_rate = float(self._tables["error_rate"][0])
        self.description = {
            "parameters": hashlib.sha256(json.dumps(model.model_dump(), sort_keys=True).encode()).hexdigest()[:16],
            "error_rate": None if error_rate is None else self.error_rate,
            "n_best": int(n_best),
        }

    def run(self, phase: Array, seeds: Array, user_acts: Array) -> None:
        """Fill `nbest` for each row that is not skipped. A row that starts takes its noise from its seed."""
        draw = draw_attributes if self._per_attribute else draw_lists
        draw(self._tables, self._streams, phase, seeds, user_acts, self.nbest)


def _is_share(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 <= float(value) <= 1
