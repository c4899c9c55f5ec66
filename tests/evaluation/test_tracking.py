import json

import pytest
from typer.testing import CliRunner

from dialogue_gym import Act, InputError, Transcript, load_domain
from dialogue_gym.acts.transcript import Turn
from dialogue_gym.cli.main import app
from dialogue_gym.corpus import write_corpus
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.estimation.tracker import fit_tracker
from dialogue_gym.evaluation import tracking
from dialogue_gym.evaluation.tracking import track
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.system.trackers import TRACKERS

TOWN = load_domain("towninfo")


def turn(system, user, *nbest, label=None):
    return Turn(Act.parse(system), Act.parse(user), [(Act.parse(act), p) for act, p in nbest], goal_label=label)


def simulated(count, **options):
    return list(transcripts(*load_policy("handcrafted", **options), count, seed=3))


def test_a_worked_example_through_the_command(tmp_path):
    turns = [
        turn("hello()", "inform(type=bar)", ("inform(type=bar)", 0.9)),
        turn("request(area)", "inform(area=centre)", ("null()", 0.6), ("inform(area=centre)", 0.4)),  # too faint
        turn("confirm(area=centre)", "affirm()", ("affirm()", 0.8)),
        turn("request(near)", "inform(=dontcare)", ("inform(=dontcare)", 0.7)),
        Turn(Act.parse("bye()")),
    ]
    write_corpus(tmp_path / "c.jsonl", TOWN, [Transcript(turns)])
    result = CliRunner().invoke(app, ["corpus", "track", str(tmp_path / "c.jsonl"), "--tracker", "focus", "--json"])
    figures = json.loads(result.stdout)
    assert (figures["turns"], figures["joint_goal_accuracy"]) == (4, 0.75)
    assert (figures["slot_accuracy"]["area"], figures["slot_accuracy"]["near"]) == (0.75, 1)


def test_a_label_outranks_the_true_act():
    heard = turn("hello()", "inform(type=bar)", ("inform(type=hotel)", 0.9), label={"type": "hotel"})
    assert track(TOWN, [Transcript([heard])], "focus")["joint_goal_accuracy"] == 1


def test_the_whole_of_a_long_list_counts():
    foods = TOWN.slots[TOWN.slot_names.index("food")].values
    others = [f"request({slot})" for slot in TOWN.slot_names[2:]] + ["ack()", "hello()", "thankyou()"]
    nbest = [(f'inform(food="{foods[0]}")|{other}', 0.048) for other in others]  # ten add up to less than a half
    heard = turn("hello()", f'inform(food="{foods[0]}")', *nbest)
    assert track(TOWN, [Transcript([heard])], "focus")["joint_goal_accuracy"] == 1


@pytest.mark.parametrize("tracker", TRACKERS)
@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway"])
def test_without_noise_every_goal_is_right(tracker, domain):
    dialogues = simulated(40, domain=domain, error_rate=0.0, user="standard")
    assert track(load_domain(domain), dialogues, tracker)["joint_goal_accuracy"] == 1


def test_figures_do_not_depend_on_how_a_corpus_is_cut(monkeypatch):
    dialogues = simulated(60, error_rate=0.4)
    whole = track(TOWN, dialogues, "bayes")
    monkeypatch.setattr(tracking, "_CELLS_AT_ONCE", 300)
    assert track(TOWN, dialogues, "bayes") == whole
    assert whole["joint_goal_accuracy"] < 0.9


def test_mistakes_are_named():
    with pytest.raises(InputError, match="no turn with an n-best list"):
        track(TOWN, [Transcript([turn("hello()", "inform(type=bar)")])], Options.tracker)
    with pytest.raises(InputError, match="did you mean 'bayes'"):
        track(TOWN, [], "baye")


def test_a_fit_learns_that_low_scores_can_be_trusted(tmp_path):
    turns = [turn("hello()", f"inform(type={v})", (f"inform(type={v})", 0.05)) for v in ("bar", "hotel")]
    dialogues = [Transcript([one]) for one in turns * 30]
    write_corpus(tmp_path / "c.jsonl", TOWN, dialogues)
    assert track(TOWN, dialogues, "bayes")["joint_goal_accuracy"] == 0
    assert fit_tracker(tmp_path / "c.jsonl").training["joint_goal_accuracy"] == 1


def test_accuracy_on_dstc2_dev(dstc2):
    domain, dialogues = dstc2("dev")
    focus, bayes, his = (track(domain, dialogues, tracker) for tracker in ("focus", "bayes", "his"))
    assert his["joint_goal_accuracy"] >= focus["joint_goal_accuracy"]
    assert focus["turns"] == 3934
    assert focus["joint_goal_accuracy"] >= 0.61
    assert bayes["joint_goal_accuracy"] >= 0.66
