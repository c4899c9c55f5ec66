"""`refit` gives the shipped models back. If a change to the replay or to a fit fails here, run it with --overwrite."""

import numpy as np
import pytest

from dialogue_gym.corpus.memory import read_whole
from dialogue_gym.estimation.kinds import fit
from dialogue_gym.estimation.refit import LIST_FITS, fit_user, open_corpora
from dialogue_gym.fitted import read_fitted
from dialogue_gym.users.loading import shipped_file


@pytest.fixture(scope="module")
def corpora(real_data):
    with open_corpora(real_data) as opened:
        yield {"dstc2": read_whole(opened.dstc2_train.path), "dihana": read_whole(opened.dihana.path)}


def leaves(data, place=()):
    """Each number by its place. Anything else becomes part of the place, so it has to match exactly."""
    if not isinstance(data, dict | list):
        return {place: data} if isinstance(data, int | float) else {(*place, data): 0}
    parts = data.items() if isinstance(data, dict) else enumerate(data)
    return {where: leaf for key, part in parts for where, leaf in leaves(part, (*place, key)).items()}


def assert_same_parameters(fitted, file, **tolerance):
    found = fitted.model_dump(mode="json", by_alias=True)["parameters"]
    assert leaves(found) == pytest.approx(leaves(read_fitted(file)["parameters"]), **tolerance)


@pytest.mark.parametrize("corpus", ["dstc2", "dihana"])
@pytest.mark.parametrize("kind", ["agenda", "bn"])
def test_a_user_of_tables(corpora, kind, corpus):
    assert_same_parameters(fit_user(kind, corpora[corpus]), shipped_file(kind, corpus), rel=0.01, abs=1e-3)


@pytest.mark.parametrize("corpus", ["dstc2", "dihana"])
def test_the_mlp_users_training_begins_as_it_did(corpora, corpus):
    """Rounding differs between processors and grows with each epoch, so the weights cannot be compared."""
    found = fit("mlp", corpora[corpus], epochs=1, attention="perfect").training
    shipped = read_fitted(shipped_file("mlp", corpus))["training"]
    for count in "user_turns", "coverage", "turns_added", "turns_left_out":
        assert found[count] == shipped[count]
    assert found["objective_by_epoch"][0] == pytest.approx(shipped["objective_by_epoch"][0], abs=0.01)


@pytest.mark.parametrize("kind", ["errors", "tracker"])
def test_a_model_of_lists(corpora, kind):
    """Where an optimiser stops depends a little on the processor."""
    for file, settings in LIST_FITS[kind].items():
        assert_same_parameters(fit(kind, corpora["dstc2"], **settings), file, rel=0.05, abs=0.005)


def test_the_decoder_keeps_the_same_features(corpora):
    [(file, settings)] = LIST_FITS["words"].items()
    found, shipped = fit("words", corpora["dstc2"], **settings).parameters, read_fitted(file)["parameters"]
    assert leaves(found.confusions.model_dump(mode="json")) == pytest.approx(leaves(shipped["confusions"]), rel=0.01)
    pairs = zip(found.decoder.outputs, shipped["decoder"]["outputs"], strict=True)
    kept = np.concatenate([np.isin(old["features"], new.features) for new, old in pairs])
    assert kept.mean() > 0.98
