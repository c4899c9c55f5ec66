"""Input that has the right form, but that compiled code or torch would take on trust."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import dialogue_gym as dg
from dialogue_gym.domains.domain import GoalSettings, Slot
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import load_fitted
from dialogue_gym.reading.archives import read_arrays
from dialogue_gym.system.trackers.bayes import CONTEXTS
from dialogue_gym.system.trackers.model import BayesModel, encode_model

FORMATS = Path(__file__).parents[1] / "formats"
KIOSKS = load_domain(FORMATS / "domain-v1.yaml")


def rows(*values):
    return np.array(values, np.int32)


def with_last_slot(**fields):
    return {"slots": (*KIOSKS.slots[:-1], replace(KIOSKS.slots[-1], **fields))}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cells": KIOSKS.cells.tolist()}, "int32 array with 5 columns"),
        ({"cells": KIOSKS.cells[:, :4]}, "int32 array with 5 columns"),
        ({"cells": KIOSKS.cells.ravel()}, "int32 array with 5 columns"),
        ({"cells": rows([0, 0, 0, 0, 0], [1, 2, 0, 0, 0])}, "outside the values of 'type'"),
        ({"cells": rows([0, 0, 0, 0, 0], [1, -2, 0, 0, 0])}, "outside the values of 'type'"),
        ({"more_cells": rows([2, 2, 1])}, "out of range"),
        ({"more_cells": rows([0, 4, 1])}, "only a filled cell of a constraint"),
        ({"more_cells": rows([1, 2, 1])}, "only a filled cell of a constraint"),
        ({"more_cells": rows([0, 2, 0])}, "same value twice"),
        ({"more_cells": rows([0, 2, 1], [0, 2, 1])}, "same value twice"),
        ({"goals": GoalSettings(constraints=2)}, "goals.constraints"),
        ({"slots": (Slot("name"), "food")}, "slots.1"),
        (with_last_slot(values="ab"), "slots.4.values"),
        (with_last_slot(only_with="type"), "slots.4.only_with"),
    ],
)
def test_a_domain_built_in_python_is_checked(fields, message):
    with pytest.raises(InputError, match=message):
        dg.SimulatedUser(replace(KIOSKS, **fields))


def test_a_domain_built_with_lists_and_text_is_converted():
    assert load_domain(KIOSKS) is KIOSKS
    for fields in {"values": np.array(["007", "12:30"])}, {"constraint": "false"}, {"values": ["007", "12:30"]}:
        assert domain_to_data(load_domain(replace(KIOSKS, **with_last_slot(**fields)))) == domain_to_data(KIOSKS)


def test_the_kept_tracker_file_opens():
    (tracker,) = encode_model(load_fitted(FORMATS / "tracker-v1.json", "tracker", BayesModel).parameters)
    assert tracker["gain"] == 3
    assert tracker["contexts"]["first"][CONTEXTS.index("checked")] == pytest.approx(0.3)


def test_a_tracker_needs_every_context(tmp_path):
    data = json.loads((FORMATS / "tracker-v1.json").read_text())
    del data["parameters"]["contexts"]["asked"]
    (tmp_path / "tracker.json").write_text(json.dumps(data))
    with pytest.raises(InputError, match="contexts: needs exactly these"):
        load_fitted(tmp_path / "tracker.json", "tracker", BayesModel)


def test_a_changed_bit_in_the_weights_is_noticed(tmp_path):
    import torch

    file = shutil.copytree(FORMATS / "run-v1", tmp_path / "run") / "checkpoint.pt"
    weights = max(torch.load(file, weights_only=True)["weights"].values(), key=torch.count_nonzero)
    content = bytearray(file.read_bytes())
    content[content.index(weights.numpy().tobytes())] ^= 1
    file.write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        dg.DialogueManager(file.parent)


@pytest.mark.parametrize("name", ["run-his-v1/policy.npz", "benchmark-v2/cells/cdef6a8fb5052676.npz"])
def test_damage_anywhere_in_stored_arrays_is_refused_or_harmless(name, tmp_path):
    content, whole, refused = (FORMATS / name).read_bytes(), read_arrays(FORMATS / name), 0
    for at in range(-min(len(content), 400), 200):
        damaged = bytearray(content)
        damaged[at] ^= 0x81
        (tmp_path / "arrays.npz").write_bytes(damaged)
        try:
            arrays = read_arrays(tmp_path / "arrays.npz")
        except InputError:
            refused += 1
        else:
            assert all(np.array_equal(array, whole[key]) for key, array in arrays.items())
    assert refused > 100
