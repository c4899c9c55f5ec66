from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from dialogue_gym.corpus import read_dihana
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.evaluation.realism import Bigram, cross_validate, realism
from dialogue_gym.evaluation.scores import evaluate
from dialogue_gym.fitted import Fitted, load_fitted, save_fitted
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.users.agenda.fitting import fit_agenda
from dialogue_gym.users.agenda.paths import find_paths
from dialogue_gym.users.agenda.points import GEOMETRIC, POINTS
from dialogue_gym.users.agenda.profile import Profile, build_chooser, load_profile
from dialogue_gym.users.loading import load_simulator, shipped_file
from dialogue_gym.users.replay import replay

WELL_VISITED = 4000  # visits, at which 0.03 is nearly four standard errors


def other_than_the_prior():
    rng, standard, points = np.random.default_rng(0), load_profile("standard"), {}
    for point in POINTS:
        given = standard.at(point.name)
        if point.options == GEOMETRIC:
            points[point.name] = float(rng.uniform(0.1, 0.5)) if np.mean(given) > 0 else 0.0
        elif point.options:
            points[point.name] = {name: float(np.mean(w) * rng.uniform(0.3, 1) + 0.1) for name, w in given.items()}
    return Profile(points=points)


def test_known_parameters_are_recovered(tmp_path):
    domain, truth = load_domain("towninfo"), other_than_the_prior()
    save_fitted(Fitted(kind="agenda", parameters=truth), path := tmp_path / "known.json")
    # A user who runs out of patience says a goodbye that no decision chose.
    played = list(
        transcripts(*load_policy("handcrafted", "Dialogue-v0", user=path, error_rate=0.3, patience=1000), 20_000, 0)
    )
    fitted = fit_agenda(MemoryCorpus(domain, played, "simulated"), attention="perfect")
    assert fitted.training["coverage"] > 0.999
    assert min(np.diff(fitted.training["log_likelihood_by_iteration"])) > -1e-4
    choosers = [build_chooser(each, domain.slot_names) for each in (truth, fitted.parameters, load_profile("standard"))]
    part = next(replay(domain, played, attention="perfect"))
    paths = find_paths(choosers[0], part.minds, part.replies, match_changes=True)
    taken, errors = paths.uses.sum(0), {}
    for number, point in enumerate(POINTS):
        if fitted.training["visits"].get(point.name, 0) >= WELL_VISITED:
            # An option that is seldom allowed is not well visited, even if its point is.
            here = paths.point == number
            usual = taken[here] @ paths.allowed[here] >= taken[here].sum() / 4
            true, found, prior = (
                each["weight"][number, usual] / each["weight"][number, usual].sum() for each in choosers
            )
            errors[point.name] = abs(found - true).max(), abs(prior - true).max()
    print(f"{len(errors)} points, largest error {max(error for error, _ in errors.values()):.3f}")
    assert sum(gap > 0.06 for _, gap in errors.values()) >= 15
    assert {name: error for name, (error, _) in errors.items() if error > 0.03} == {}


@pytest.mark.parametrize("name", ["towninfo", "appointment", "railway"])
def test_listing_the_paths_gives_the_frequencies_of_sampling(name):
    policy, options = load_policy("random", "Dialogue-v0", domain=name, error_rate=0.3)
    domain, draws = options.load_domain(), 10_000
    user = load_simulator("agenda", domain, 1)
    for transcript in transcripts(policy, options, 3, 0):
        (part,) = replay(domain, [transcript])
        drawn = user.sample(part.minds, draws, 1)
        drawn["change"] = 0
        counts = [Counter(turn.tolist()) for turn in drawn]
        for rank in 0, 1, 2, 5, 20:
            replies, seen = zip(*(turn.most_common(rank + 1)[-1] for turn in counts), strict=True)
            expected = draws * user.probability(part.minds, np.array(list(replies), drawn.dtype).astype(drawn.dtype))
            assert (expected > 0).all()
            assert (abs(seen - expected) < 4.5 * np.sqrt(expected) + 3).all()


def test_a_stored_profile_still_opens():
    kept = Path(__file__).parents[1] / "formats" / "agenda-v1.json"
    fitted = load_fitted(kept, "agenda", Profile)
    assert (fitted.corpus.dialogues, fitted.parameters.at("asked.more_volunteer")) == (10, 0.25)
    assert evaluate("handcrafted", "Dialogue-v0", user=kept, error_rate=0, dialogues=100).success > 0.9


def test_refit_writes_beside_the_package_fits_that_beat_the_baselines(run, real_data, dstc2, dstc2_bigram):
    shipped = shipped_file("agenda", "dstc2").read_bytes()
    assert run("refit --only agenda --out new", real_data)[0] == 0
    assert shipped_file("agenda", "dstc2").read_bytes() == shipped

    fitted = load_fitted("new/agenda-dstc2.json", "agenda", Profile)
    found = fitted.held_out["realism"]
    assert (fitted.corpus.user_turns, found["user_turns"]) == (11_677, 3934)
    assert dstc2_bigram.f_score == pytest.approx(0.40, abs=0.015)
    assert fitted.held_out["coverage"] >= 0.9
    assert found["f_score"] >= 1.2 * dstc2_bigram.f_score
    assert found["perplexity"] < realism(dstc2("dev"), "standard").perplexity

    fitted, dihana = load_fitted("new/agenda-dihana.json", "agenda", Profile), read_dihana(real_data / "dihana.tar.xz")
    found, bigram = fitted.held_out["realism"], cross_validate(Bigram, dihana)
    assert (fitted.corpus.user_turns, found["user_turns"]) == (6278, 6278)
    assert bigram.f_score == pytest.approx(0.42, abs=0.015)
    assert found["f_score"] >= bigram.f_score
    assert found["perplexity"] < realism(dihana, "standard").perplexity
