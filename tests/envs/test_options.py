"""Options read each file once, and survive JSON."""

import json
import pickle
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.envs.registration import EnvSpec
from invented import IDS

import dialogue_gym as dg
from dialogue_gym.domains.domain import MAX_PATIENCE, MAX_TURNS
from dialogue_gym.domains.storing import domain_from_data, domain_to_data
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.runs.trained_options import options_for

FORMATS = Path(__file__).parents[1] / "formats"
VERSIONED = ("attention", "patience", "error_model", "error_rate")


@pytest.fixture
def files(tmp_path):
    names = {"domain": "domain-v1.json", "user": "mlp-v1.json", "error_model": "errors-v1.json"}
    return {option: Path(shutil.copy(FORMATS / name, tmp_path)) for option, name in names.items()}


def test_copies_of_options_never_read_a_file_again(files):
    options = Options.of(**files | {"user": {files["user"]: 1, "bn": 2}}, max_turns=9)
    domain, user, errors = options.load_domain(), options.load_user(), options.load_error_model()
    for file in files.values():
        file.unlink()
    for copy in (replace(options, n_best=1), Options.of(**vars(options))):
        assert copy.load_domain() is domain
        assert copy.load_user()[0][0] is user[0][0]
        assert copy.load_error_model() is errors
    assert replace(options, max_turns=4).load_domain().max_turns == 4
    assert pickle.loads(pickle.dumps(options)).load_domain().name == domain.name
    assert replace(options, domain="railway").load_domain().name == "railway"


def test_new_options_read_the_file_as_it_is_now(files):
    Options(domain=files["domain"]).load_domain()
    files["domain"].write_text(json.dumps(json.loads(files["domain"].read_text()) | {"max_turns": 7}))
    assert Options(domain=files["domain"]).load_domain().max_turns == 7


def test_options_as_data_need_no_file(files):
    options = Options.of(**files, patience=dg.Patience(9, 1, 0), error_rate=(0.1, 0.2))
    text = json.dumps(options.to_data())
    for file in files.values():
        file.unlink()
    again = Options.of(**json.loads(text))
    assert (again.patience, again.error_rate, again.user.kind) == (dg.Patience(9, 1, 0), (0.1, 0.2), "mlp")
    assert again.to_data() == json.loads(text)


def test_a_fitted_model_of_another_kind_is_refused(files):
    with pytest.raises(dg.InputError, match="kind 'errors', but user needs one of kind agenda or bn or mlp"):
        Options(user=files["error_model"]).load_user()


def test_patience_survives_a_spec_as_json():
    spec = gym.make(IDS[0], patience=dg.Patience(9, 1, 0)).spec
    assert gym.make(EnvSpec.from_json(spec.to_json())).unwrapped.domain.patience == dg.Patience(9, 1, 0)


def test_the_largest_limits_can_be_stored_and_no_larger_ones_can_be_given():
    domain = Options(max_turns=MAX_TURNS, patience=dg.Patience(*[MAX_PATIENCE] * 3)).load_domain()
    stored = domain_from_data(domain_to_data(domain), "stored")
    assert (stored.max_turns, stored.patience) == (domain.max_turns, domain.patience)
    for name, most in ("max_turns", MAX_TURNS), ("patience", MAX_PATIENCE):
        with pytest.raises(dg.InputError, match=name):
            Options(**{name: most + 1})


@pytest.mark.parametrize("make", [gym.make, gym.make_vec])
def test_an_unknown_keyword_fails_as_it_does_for_cartpole(make):
    for env_id in "CartPole-v1", IDS[0]:
        with pytest.raises(TypeError, match="got an unexpected keyword argument 'frameskip'"):
            make(env_id, frameskip=1)
    with pytest.raises(dg.InputError, match="did you mean 'error_rate'"):
        make(IDS[0], eror_rate=0.1)


def test_calls_that_name_no_id_take_the_newest_options():
    newest = gym.make("DialogueGym/TownInfo-Crowd-v2").unwrapped.options
    assert newest == Options() == dg.make_vec_env(n_envs=1).options == dg.DialogueManager().options
    assert [getattr(newest, name) for name in VERSIONED] == ["fitted", "fitted", "speech", None]
    first = gym.make_vec("DialogueGym/TownInfo-Agenda-v0").options
    assert [getattr(first, name) for name in VERSIONED] == ["perfect", None, "dstc2", 0.15]


def test_a_spec_from_before_attention_existed_gives_the_environment_that_it_gave():
    stored = {name: value for name, value in vars(Options.of(IDS[0])).items() if name not in ("attention", "reveal")}
    spec = replace(gym.spec("DialogueGym/Dialogue-v0"), kwargs=stored)
    assert gym.make(EnvSpec.from_json(spec.to_json())).unwrapped.options == Options.of(IDS[0])


@pytest.mark.parametrize(("own", "other"), [("v0", "v1"), ("v1", "v0"), ("v1", "v2"), ("v2", "v1"), ("v2", "v0")])
def test_a_trained_policy_keeps_its_errors_and_patience_within_its_version(own, other):
    trained = vars(Options.of(f"Dialogue-{own}", error_rate=0.3, patience=9))
    for env_id in None, f"TownInfo-BN-{own}":
        options = options_for("it", trained, env_id, {})
        assert (options.error_rate, options.patience, options.user) == (0.3, 9, "bn" if env_id else trained["user"])
    moved = Options.of(f"TownInfo-BN-{other}", interface=trained["interface"])
    assert options_for("it", trained, f"TownInfo-BN-{other}", {}) == moved
    assert options_for("it", trained, f"TownInfo-BN-{other}", {"patience": 6}).patience == 6
    assert options_for("it", {"n_best": 3}, f"TownInfo-BN-{own}", {}) == Options.of(f"TownInfo-BN-{own}")
