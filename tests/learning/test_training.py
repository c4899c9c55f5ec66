from itertools import islice

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import dialogue_gym as dg
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.learning.models import imitation
from dialogue_gym.policies.learning.models.environments import LeanBatch, TrainingEnv
from dialogue_gym.policies.learning.models.learner import Learner
from dialogue_gym.policies.learning.models.shaping import Shaping, prepaid_rewards
from dialogue_gym.policies.learning.rounds import Steps
from dialogue_gym.policies.learning.settings import SB3_ALGORITHMS, SHAPING, load_settings
from dialogue_gym.policies.learning.training import resume, train
from dialogue_gym.policies.playing import play
from dialogue_gym.policies.policy import FunctionPolicy
from dialogue_gym.sb3 import make_vec_env

GENERAL = "DialogueGym/Dialogue-v1"
CROWD = "DialogueGym/TownInfo-Crowd-v2"
POINTS = "DialogueGym/TownInfo-Agenda-v0"  # whose users have points of patience

pytestmark = pytest.mark.usefixtures("short_curves")


def weights(training):
    return torch.cat([tensor.flatten() for tensor in training.model.policy.state_dict().values()])


def test_training_learns(shelter, training_seed, tmp_path):
    training = train(GENERAL, domain=shelter, steps=12_000, seed=training_seed, config={"n_steps": 32}, out=tmp_path)
    learned, random = (dg.evaluate(policy, GENERAL, 500, domain=shelter) for policy in (training.model, "random"))
    assert learned.success > 0.6
    assert learned.score > random.score + 15
    assert training.curve[0].steps == 0
    assert 11_000 < training.curve[-1].steps <= 12_000
    logs = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert logs.Scalars("rollout/success_rate")[-1].value > 0.5


@pytest.mark.parametrize("algo", SB3_ALGORITHMS)
def test_each_algorithm_resumes_and_is_saved_as_it_was_trained(algo, stop_at, tmp_path):
    config = {"learning_starts": 100} if algo == "dqn" else {}
    with pytest.raises(KeyboardInterrupt):
        train(algo=algo, steps=1024, config=config, out=tmp_path, progress=stop_at(2))
    resumed = resume(tmp_path)
    assert [point.steps for point in resumed.curve] == [0, 512, 1024]
    saved, in_memory = (dg.evaluate(policy, dialogues=50) for policy in (tmp_path, resumed.model))
    assert np.array_equal(saved.scores, in_memory.scores)
    if algo != "dqn":  # whose replay buffer is not kept
        assert torch.equal(weights(resumed), weights(train(algo=algo, steps=1024)))


@pytest.mark.parametrize(
    ("algo", "options"),
    [
        ("maskable_ppo", {"observation": "acts", "actions": "full"}),
        ("maskable_ppo", {"observation": "register"}),
        ("maskable_ppo", {"observation": "nbest", "domain": "railway"}),
        ("ppo", {"domain": "appointment", "user": "mixed"}),
        ("recurrent_ppo", {"observation": "acts"}),
        ("dqn", {"observation": "register"}),
    ],
)
def test_a_run_brings_its_kind_of_observations_and_actions(algo, options, tmp_path):
    training = train(
        algo=algo, steps=256, out=tmp_path, warm_start="random", config={"imitation_dialogues": 32}, **options
    )
    expected = dg.evaluate(training.policy, dialogues=20, **options)
    assert np.array_equal(dg.evaluate(tmp_path, dialogues=20).scores, expected.scores)


def test_a_budget_in_dialogues():
    assert 150 <= train(config={"dialogues": 150}).curve[-1].dialogues < 200


def test_neighbouring_seeds_and_stretches_share_no_dialogue():
    dialogues = []
    for seed in (0, 1):
        learner = Learner(load_settings(seed=seed), [Options()])
        for stretch in (1, 2):
            learner.envs[0].seed(learner.seed_for(stretch))
            learner.envs[0].reset()
            dialogues += learner.envs[0]._batch.seeds.dialogue.tolist()
    assert len(set(dialogues)) == len(dialogues) == 4 * learner.envs[0].num_envs


def test_shaping_adds_nothing_to_a_dialogue_but_the_failure_penalty():
    config = {"failure_penalty": 7, "patience_shaping": 30, "reward_scale": 0.5, "gamma": 1}
    settings = load_settings(dict.fromkeys(SHAPING, 0) | config)
    shaped, plain = TrainingEnv(LeanBatch(Options.of(POINTS), 32, settings), settings), make_vec_env(POINTS, 32, seed=0)
    shaped.seed(0)
    shaped.reset(), plain.reset()
    rng, totals, outcomes, moved = np.random.default_rng(0), np.zeros(32), set(), False
    useful = [plain.action_names.index(name) for name in ("offer", "answer", "reqmore")]
    for _ in range(60):
        actions = rng.choice(useful, 32)
        rewards, (_, plain_rewards, ended, infos) = shaped.step(actions)[1], plain.step(actions)
        totals += rewards
        moved |= (2 * rewards != plain_rewards)[~ended].any()
        for row in np.flatnonzero(ended):
            failed = not infos[row]["is_success"]
            assert 2 * totals[row] == pytest.approx(infos[row]["episode"]["r"] - 7 * failed, abs=1e-3)
            totals[row] = 0
            outcomes.add(failed)
    assert moved
    assert outcomes == {True, False}


def shaped_totals(seed, **config):
    """What shaping adds to each of 200 dialogues under random actions, and the evaluation of the same."""
    settings = load_settings(dict.fromkeys(SHAPING, 0) | {"gamma": 1} | config)
    options, totals, hooks = Options.of(GENERAL, error_rate=0.3), np.zeros(200), []

    def watch(batch, actions):
        if not hooks:
            hooks.append(Shaping(batch, settings))
            turn = batch.turn

            def shaped_turn(actions):
                live = batch.phase > 0
                hooks[0].before()
                turn(actions)
                totals[live] += hooks[0].after()[live]

            batch.turn = shaped_turn

    def policy():
        rng = np.random.default_rng(seed)
        return lambda _, masks: (masks * rng.random(masks.shape) * np.arange(masks.shape[1])).argmax(1)

    list(play(FunctionPolicy(policy()), options, 200, 0, watch=watch))
    return totals, dg.evaluate(policy(), dialogues=200, **vars(options))


def test_goal_shaping_adds_the_same_to_a_dialogue_whatever_is_done_in_it():
    (one, first), (other, second) = (shaped_totals(seed, goal_shaping=16) for seed in (0, 1))
    assert not np.array_equal(first.scores, second.scores)
    assert np.allclose(one, other)
    assert set(one.round(6)) >= {0, 8, 12}  # none, one and two constraints are unknown after the first turn


def test_lost_patience_is_charged_at_once_and_discounted_as_a_potential():
    settings = load_settings(dict.fromkeys(SHAPING, 0) | {"patience_shaping": 16, "gamma": 0.5})
    batch = Dialogues(Options.of(POINTS), 1)
    batch.start()
    shaping, patience, points = Shaping(batch, settings), batch.users.verdicts["patience"], batch.domain.patience.points
    patience[:] = points * 3 / 4
    spent = 1 - patience[0] / points
    shaping.before()
    patience[:] = 0
    assert shaping.after() == pytest.approx(0.5 * -16 + 16 * spent**2)


@pytest.mark.parametrize(
    ("algo", "setting", "attribute"),
    [
        ("a2c", "ent_coef", "ent_coef"),
        ("a2c", "learning_rate", "learning_rate"),
        ("dqn", "exploration", "exploration_rate"),
    ],
)
def test_a_ramp_runs_evenly_over_the_budget(algo, setting, attribute):
    learner, seen = Learner(load_settings({setting: [0.05, 0.01]}, algo=algo, steps=1024), [Options()]), {}
    while learner.done < 1:
        learner.learn_stretch(lambda done: seen.update({done: getattr(learner.model, attribute)}))
    assert len(seen) > 3
    assert list(seen.values()) == pytest.approx([0.05 - 0.04 * done for done in seen])


def test_a_full_refund_makes_the_reward_of_a_failure_its_score():
    totals, evaluation = shaped_totals(0, forfeit_refund=1)
    failed = ~evaluation.successes
    assert failed.any()
    assert not totals[~failed].any()
    assert np.array_equal(totals[failed] - Options().load_domain().max_turns, evaluation.scores[failed])


@pytest.mark.parametrize("env_id", [POINTS, CROWD, "Railway-Crowd-v2", "City-Agenda-v2"])
@pytest.mark.parametrize("algo", SB3_ALGORITHMS)
def test_default_shaping_changes_a_discounted_return_by_what_is_fixed_before_the_first_action(
    algo, env_id, monkeypatch
):
    monkeypatch.setattr("dialogue_gym.policies.learning.training._carry_out", lambda plan, *_: plan.settings)
    settings, options, gaps, returns = dg.train(env_id, algo=algo, error_rate=None), Options.of(env_id), [], []
    for seed in (0, 1):
        shaped, plain = TrainingEnv(LeanBatch(options, 64, settings), settings), make_vec_env(env_id, 64, seed=0)
        shaped.seed(0)
        shaped.reset(), plain.reset()
        rng, weights, totals = np.random.default_rng(seed), np.ones(64), np.zeros((2, 64))
        while weights.any():
            actions = (plain.action_masks() * rng.random((64, plain.action_space.n))).argmax(1)
            learnt, (_, paid, ended, _) = shaped.step(actions)[1], plain.step(actions)
            totals += weights * [learnt / settings.reward_scale, paid]
            weights *= settings.gamma * ~ended
        gaps.append(totals[0] - totals[1])
        returns.append(totals[1])
    assert not np.allclose(*returns, atol=1)
    assert abs(gaps[0]).max() > 1
    assert np.allclose(*gaps, atol=1e-3)


def test_prepaid_rewards_add_the_turn_limit_to_every_dialogue_and_keep_its_lapses():
    batch, rng, gaps = Dialogues(Options.of(CROWD), 200), np.random.default_rng(0), np.zeros(200)
    batch.seeds.reseed(list(range(200)))
    for rows in Steps(batch, 200, np.inf):
        masks = batch.system.masks()
        batch.turn((masks * rng.random(masks.shape)).argmax(1))
        gaps[rows] += (prepaid_rewards(batch) - batch.results["reward"])[rows]
    assert batch.users.verdicts["conduct"]["lapses"].any()
    assert set(batch.results["success"]) == {True, False}
    assert np.allclose(gaps, batch.domain.max_turns)


@pytest.mark.parametrize("algo", ["maskable_ppo", "dqn", "recurrent_ppo"])
def test_a_warm_start_begins_near_its_teacher(algo, shelter, training_seed):
    config = {"imitation_dialogues": 8000 if algo == "recurrent_ppo" else 4000, "seed": training_seed}
    config["learning_rate"] = 0  # so that the one rollout changes nothing
    training = train(GENERAL, algo=algo, domain=shelter, steps=1, warm_start="handcrafted", config=config)
    assert dg.evaluate(training.model, GENERAL, 300, domain=shelter).success > 0.6


def test_a_lesson_has_the_returns_under_the_models_discount():
    model = Learner(load_settings({"gamma": 0.5, "n_envs": 8}), [Options.of(POINTS)]).model
    *_, places, returns = next(islice(imitation._course(model, "handcrafted", 0, 3), 1, None))
    for own in (returns[row[row >= 0]] for row in places):
        assert own[:-1] == pytest.approx(-1 + 0.5 * own[1:])  # each turn but the last costs one point
        assert own[-1] in (19, len(own) - 26)


def test_imitation_leaves_dqn_a_target_network_that_knows_the_same():
    model = Learner(load_settings({"algo": "dqn", "n_envs": 8, "buffer_size": 100}), [Options()]).model
    dg.imitate(model, "handcrafted", 64)
    assert all(map(torch.equal, model.q_net.parameters(), model.q_net_target.parameters()))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rat: 1", "did you mean 'learning_rate'"),
        ("algo: sac", "unknown algorithm"),
        ("buffer_size: 5", "maskable_ppo has no such setting"),
        ("n_steps:", "maskable_ppo needs this setting"),
        ("steps: -1", "steps"),
        ("network: named_slots", "choose slots or mlp, not 'named_slots'"),
        ("network: unmasked_mlp", "choose slots or mlp, not 'unmasked_mlp'"),
        ("switch_penalty: 12", 'switch_penalty: this setting is gone, so delete it.*scoring="caller"'),
        ("train_error_rate: [0.4, 0.1]", "train_error_rate.*lower rate first"),
        ("train_error_rate: 15", "train_error_rate"),
        ("- 1", "expected settings"),
    ],
)
def test_bad_settings_are_named_and_leave_no_folder(text, message, tmp_path):
    (tmp_path / "config.yaml").write_text(text)
    with pytest.raises(dg.InputError, match=message):
        train(config=tmp_path / "config.yaml", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_flags_come_before_the_file_and_the_file_before_the_package(tmp_path):
    (tmp_path / "config.yaml").write_text("algo: RecurrentPPO\nsteps: 1e6\nseed: 4\nlearning_rate: 3e-4")
    settings = load_settings(tmp_path / "config.yaml", seed=5)
    assert (settings.algo, settings.steps, settings.seed) == ("recurrent_ppo", 1_000_000, 5)
    assert settings.learning_rate == (3e-4, 3e-4)


@pytest.mark.parametrize(
    ("given", "rollout"), [({"dialogues": 4000}, 128), ({"steps": 600_000}, 256), ({"n_envs": 4}, 4)], ids=str
)
def test_a_short_budget_does_not_shrink_a2c_to_a_handful_of_steps(given, rollout):
    model = Learner(load_settings({"algo": "a2c"} | given), [Options()]).model
    assert model.n_envs * model.n_steps == rollout
