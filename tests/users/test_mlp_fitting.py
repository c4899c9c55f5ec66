import json

import numpy as np
import pytest
from typer.testing import CliRunner

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Goal, Transcript, Turn
from dialogue_gym.cli.main import app
from dialogue_gym.corpus import write_corpus
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism import realism
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.users.loading import load_simulator
from dialogue_gym.users.mlp.examples import describe, gather
from dialogue_gym.users.mlp.fitting import fit_mlp
from dialogue_gym.users.mlp.prior import with_hindsight
from dialogue_gym.users.mlp.user import MLPUser
from dialogue_gym.users.replay import replay

torch = pytest.importorskip("torch")
TOWN = load_domain("towninfo")


def simulated(domain, dialogues):
    batches = play(*load_policy("handcrafted", domain=domain, user="mlp", error_rate=0.3), dialogues, 0, logged=True)
    return [batch.log.transcript(row) for batch, used in batches for row in range(used)]


def dialogue(*acts, **constraints):
    turns = [Turn(Act.parse(system), Act.parse(user)) for system, user in zip(acts[::2], acts[1::2], strict=True)]
    return Transcript(turns, Goal(constraints, ("phone",)))


@pytest.mark.parametrize(
    ("name", "units", "layers"), [("railway", 110, 2), ("towninfo", 7, 1), ("appointment", 112, 4)]
)
def test_torch_and_the_kernels_give_the_same_probabilities(name, units, layers):
    from dialogue_gym.users.mlp.training import Model

    domain = load_domain(name)
    (part,) = replay(domain, simulated(name, 100), attention="perfect")
    examples, covered = describe(domain, part.minds, part.replies)
    torch.manual_seed(0)
    model = Model(np.ones(len(domain.slots), bool), units, layers).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.normal_(0, 0.15)
    chances = MLPUser(model.weights(domain.slot_names, examples), domain).probability(part.minds, part.replies)
    assert covered.mean() > 0.8 and not chances[~covered].any()
    np.testing.assert_allclose(np.log(chances[covered]), model(examples)[0], atol=1e-3)


def test_known_frequencies_are_recovered():
    shares = {"inform(type=bar)": 0.5, "inform(type=bar,area=north)": 0.3, "hello()|request(phone)": 0.2}
    area = TOWN.slots[TOWN.slot_names.index("area")].values[0]
    kinds = [dialogue("hello()", act.replace("north", f'"{area}"'), type="bar", area=area) for act in shares]
    corpus = [kind for kind, share in zip(kinds, shares.values(), strict=True) for _ in range(int(1000 * share))]
    fitted = fit_mlp(MemoryCorpus(TOWN, corpus, "known"), units=32, epochs=15, prior_turns=0, validation=0.3)
    (part,) = replay(TOWN, kinds)
    chances = MLPUser(fitted.parameters, TOWN).probability(part.minds, part.replies)
    np.testing.assert_allclose(chances, list(shares.values()), atol=0.06)
    assert fitted.parameters.slots.keys() == {"type", "area", "phone"}


def test_training_stops_early_and_keeps_the_best_epoch():
    before = torch.get_rng_state()
    fitted = fit_mlp(MemoryCorpus(TOWN, simulated("towninfo", 8), "few"), prior_turns=0)
    history, best = fitted.training["objective_by_epoch"], fitted.training["best_epoch"]
    assert best < len(history) < 40
    assert history[best - 1] == pytest.approx(max(history), abs=2e-3) and history[-1] < history[best - 1]
    assert torch.equal(before, torch.get_rng_state())


def test_hindsight_adds_the_first_value_of_each_slot_that_the_goal_lacks():
    told = dialogue("hello()", "inform(type=hotel,Stars=3)", "reqmore()", "deny(food=thai)|inform(stars=4)", type="bar")
    assert with_hindsight(TOWN, told).first_goal.constraints == {"type": "bar", "stars": "3"}


def test_the_prior_has_a_fixed_size_and_is_not_counted_as_real():
    corpus = simulated("towninfo", 50)
    plain, small, large = (gather(TOWN, corpus * times, each, 0) for times, each in [(1, 0), (1, 20), (25, 20)])
    assert small.real.sum() == plain.real.sum() and large.user_turns == 25 * plain.user_turns
    assert 70 < (~small.real).sum() - (~plain.real).sum() <= 140
    assert 70 < (~large.real).sum() - 25 * (~plain.real).sum() <= 140


@pytest.mark.parametrize(
    "corpus", [[], [Transcript()] * 3, [dialogue("hello()", "inform(type=bar)")], [dialogue("hello()", "bye()")] * 3]
)
def test_a_corpus_with_too_little_to_learn_from_is_refused(corpus):
    with pytest.raises(InputError, match="one to train on and one to validate on"):
        fit_mlp(MemoryCorpus(TOWN, corpus, "tiny"))


@pytest.mark.parametrize("setting", [{"units": 113}, {"layers": 0}, {"validation": 1}, {"seed": -1}, {"epochs": 1.5}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        fit_mlp(MemoryCorpus(TOWN, [], "any"), **setting)


def test_the_command_writes_a_usable_file_and_the_same_one_for_a_seed(tmp_path):
    write_corpus(corpus := tmp_path / "corpus.jsonl", TOWN, simulated("towninfo", 30))
    command = ["fit", "mlp", str(corpus), "--epochs", "1", "--held-out", str(corpus), "--out"]
    report = json.loads(CliRunner().invoke(app, [*command, str(tmp_path / "a.json"), "--json"]).stdout)
    assert report["corpus"]["dialogues"] == 30
    assert report["held_out"]["coverage"] >= report["training"]["coverage"]
    assert "held out" in CliRunner().invoke(app, [*command, str(tmp_path / "b.json")]).stdout
    assert (tmp_path / "a.json").read_text() == (tmp_path / "b.json").read_text()
    assert isinstance(load_simulator(tmp_path / "a.json", load_domain("railway"), 1), MLPUser)


def test_the_shipped_fit_predicts_dstc2_best(dstc2, dstc2_bigram):
    mlp, *others = (realism(dstc2("dev"), user, samples=20) for user in ("mlp", "agenda", "bn"))
    assert mlp.f_score >= 1.5 * dstc2_bigram.f_score
    assert mlp.perplexity < min(other.perplexity for other in [dstc2_bigram, *others])
