import json
from pathlib import Path

import numpy as np
import pytest
from realism.writing import ONTOLOGY_ONLY, dialogue

from dialogue_gym.acts.transcript import Outcome
from dialogue_gym.corpus import Corpus, write_corpus
from dialogue_gym.datasets.simulation import SimulationMeasures, simulated
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


def test_griols_measures():
    def talk(food, *more, success=True):
        return dialogue(f"hello() > negate(food={food})", *more, "reqmore() > bye()", outcome=Outcome(success))

    measures = SimulationMeasures([dialogue("hello() > negate()|inform(food=x)", "reqmore() > bye()", "bye()")])
    for each in talk("thai"), talk("italian"), talk("thai", *["repeat() > ack()"] * 3), talk("thai", success=False):
        measures.add(each)
    assert measures.to_dict() == {"dialogues": 4, "SD": 3, "NT": 2, "DD": 2, "TS": 1, "CD": 2}


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_a_simulated_corpus_reads_back_as_played_and_spares_the_evaluation(run, domain):
    status, out, _ = run(f"simulate --domain {domain} --dialogues 30 --seed 2 --out a.jsonl --json")
    written, playing = list(Corpus("a.jsonl")), load_policy("handcrafted", domain=domain)
    assert (status, written) == (0, list(simulated(*playing, 30, 2)))
    assert json.loads(out)["SD"] == sum(each.outcome.success for each in written)
    assert sum(a.first_goal == b.first_goal for a, b in zip(written, transcripts(*playing, 30, 2), strict=True)) < 3
    again = json.loads(
        run(f"simulate --domain {domain} --dialogues 30 --seed 2 --out b.jsonl --json --reference a.jsonl")[1]
    )
    assert again["CD"] == again["SD"]


@pytest.mark.parametrize("flags", ["", "--policy random --observation acts --actions full --domain appointment"])
def test_minari_loads_the_dataset_and_its_environment_repeats_it(run, monkeypatch, tmp_path, flags):
    minari = pytest.importorskip("minari")
    for count in 2, 6:
        assert run(f"simulate --format minari --dialogues {count} --seed 3 --out talk-v0 --overwrite {flags}")[0] == 0
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    assert list(minari.list_local_datasets()) == [path.name for path in tmp_path.iterdir()] == ["talk-v0"]
    dataset = minari.load_dataset("talk-v0")
    env = dataset.recover_environment()
    assert (dataset.total_episodes, dataset.observation_space) == (6, env.observation_space)
    for episode, about in zip(dataset, dataset.storage.get_episode_metadata(range(6)), strict=True):
        first, info = env.reset(seed=int(about["seed"]), options=about["options"])
        observations, rewards, ends, _, infos = zip(*map(env.step, episode.actions), strict=True)
        seen = [first, *observations]
        seen = {key: np.array([each[key] for each in seen]) for key in first} if flags else np.array(seen)
        np.testing.assert_equal(episode.observations, seen)
        np.testing.assert_equal(episode.infos, {key: np.array([each[key] for each in (info, *infos)]) for key in info})
        assert (episode.rewards.tolist(), episode.terminations.tolist()) == (list(rewards), list(ends))


def test_from_a_corpus_to_a_fitted_user_and_its_realism(run):
    pytest.importorskip("matplotlib")
    run("simulate Dialogue-v0 --dialogues 200 --user unfriendly --out a.jsonl")
    run("simulate Dialogue-v0 --dialogues 100 --user unfriendly --seed 1 --out b.jsonl")
    status, out, _ = run("fit agenda a.jsonl --held-out b.jsonl --out $user$.json")
    assert status == 0
    assert all(text in out for text in ("iteration   2", "greeted.move", "200.0", "held out"))
    own = json.loads(run("realism b.jsonl --user $user$.json --policy handcrafted --dialogues 300 --json")[1])
    assert own["perplexity"] < json.loads(run("realism b.jsonl --user standard --json")[1])["perplexity"]
    assert own["f_score"] > json.loads(run("realism b.jsonl --user bigram --train a.jsonl --json")[1])["f_score"]
    assert not own["seen_in_fit"]
    assert "fitted on these dialogues" in run("realism a.jsonl --user $user$.json")[1]
    assert own["whole_dialogues"]["length_ratio"] == pytest.approx(1, abs=0.15)
    assert "Mises" in run("realism b.jsonl --user $user$.json --policy random --dialogues 20 --plot p.png")[1]
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")
    assert json.loads(run("corpus score b.jsonl --json")[1])["outcome_agreement"] > 0.9


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("realism a.jsonl --user bigram", "--train"),
        ("realism a.jsonl --train a.jsonl", "--user bigram"),
        ("realism a.jsonl --user bigram --train empty.jsonl", "no user turns"),
        ("realism a.jsonl --user bigram --train a.jsonl --policy random", "leave out --policy"),
        ("realism a.jsonl --policy handcrafted", "--domain"),
        ("realism a.jsonl --error-rate 0.3", "needs --policy"),
        ("realism a.jsonl --samples 0", "samples"),
        ("realism a.jsonl --seed -1", "seed"),
        ("realism empty.jsonl", "no user turns"),
        ("fit agenda empty.jsonl --out x.json", "nothing to fit"),
        ("fit agenda a.jsonl --out a.jsonl --overwrite", "corpus itself"),
        ("fit agenda a.jsonl --out x.json --prior-strength 0", "above 0"),
        ("simulate --out a.jsonl", "already exists"),
        ("simulate --out a.jsonl --reference a.jsonl --overwrite", "reference itself"),
        ("simulate --out x.jsonl --dialogues 0", "dialogues"),
        ("simulate --out mine-v0", "is a folder"),
        ("simulate --format minari --out x", "towninfo-v0"),
        ("simulate --format minari --out mine-v0 --overwrite", "not a Minari dataset"),
        ("refit .", "--overwrite"),
        ("refit . --out x", "begins with dstc2"),
        ("refit . --out x --only agendas", "did you mean 'agenda'"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_nothing(run, line, advice):
    if "minari" in line:
        pytest.importorskip("minari")
    write_corpus("a.jsonl", ONTOLOGY_ONLY, [dialogue("hello() > inform(food=thai)")])
    write_corpus("empty.jsonl", ONTOLOGY_ONLY, [])
    Path("mine-v0").mkdir()
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    status, _, err = run(line)
    assert status == 2
    assert advice in err.splitlines()[-1]
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


def test_a_clone_of_the_real_system_ends_its_calls_as_that_did(run, real_data):
    data = real_data / "dstc2_traindev.tar.xz", "--database", real_data / "pydial/CamRestaurants-dbase.db"
    assert run("corpus import dstc2 --split dev --out dev.jsonl", *data)[0] == 0
    line = "realism dev.jsonl --policy clone --by acoustic_condition --dialogues 1000 --samples 10"
    figures = json.loads(run(line + " --json")[1])
    real, simulated = (figures["whole_dialogues"][side] for side in ("real", "simulated"))
    assert simulated["success"] == pytest.approx(real["success"], abs=0.06)
    assert simulated["wrong_entity"] == pytest.approx(real["wrong_entity"], abs=0.05)
    assert simulated["length"] == pytest.approx(real["length"], rel=0.12)
    assert figures["parts"]["acoustic_condition"].keys() == {"0", "1"}
    assert figures["errors"]["simulated"]["again_over_first"] > 1.8
    assert "missed: inform" in run("realism dev.jsonl --samples 2 --error-model speech")[1]
