"""The Bayesian-network user in dialogues, as a file, and on the command line."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from invented import DOMAINS, as_v0

import dialogue_gym as dg
from dialogue_gym.corpus import write_corpus
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.realism import realism
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play, transcripts
from dialogue_gym.users.bn.network import load_network

KEPT = Path(__file__).parents[1] / "formats" / "bn-v1.json"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("bn") / "town.jsonl"
    write_corpus(
        path, load_domain("towninfo"), transcripts(*load_policy("handcrafted", "Dialogue-v0", user="bn"), 60, 0)
    )
    return path


@pytest.mark.parametrize("domain", [*DOMAINS, "CamRestaurants", "SFRestaurants", "Laptops11"])
def test_the_handcrafted_policy_succeeds_without_noise(domain, request):
    source = domain if domain in DOMAINS else request.getfixturevalue("real_data") / f"pydial/{domain}-rules.json"
    assert (
        dg.evaluate("handcrafted", "Dialogue-v0", domain=source, user="bn", error_rate=0, dialogues=2000).success
        >= 0.95
    )


@pytest.mark.parametrize("domain", ["towninfo", "railway"])
def test_the_task_voices_each_reply_as_it_is(domain):
    """So nothing goes against the goal, and a reply's chance is that of the act."""
    checked = []

    def watch(batch, actions):
        users = batch.users
        talking = batch.phase != 0
        for field in ("types", "inform", "deny", "request", "confirm"):
            assert np.array_equal(users.replies[field][talking], users.minds["last"][field][talking]), field
        assert not (users.replies["change"] & ~users.minds["may"]["change"])[talking].any()
        checked.append(talking.sum())

    for policy in ("handcrafted", "random"):
        list(play(*load_policy(policy, "Dialogue-v0", domain=domain, user="bn", error_rate=0.4), 1000, 0, watch=watch))
    assert sum(checked) > 8000


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_dialogue_does_not_depend_on_its_batch(domain):
    playing = load_policy("handcrafted", "Dialogue-v0", domain=domain, user="bn", error_rate=0.3)
    together = list(transcripts(*playing, 400, 5))
    for number in (3, 399):
        assert next(transcripts(*playing, 1, 5, number)).turns == together[number].turns


@pytest.mark.parametrize(("domain", "slot"), [("towninfo", "type"), ("railway", "destination")])
@pytest.mark.parametrize("shown", ["confreq({slot}={value},{other})", "inform(name=none,{slot}={value})"])
def test_the_user_repairs_what_the_system_misheard(domain, slot, shown):
    user, repairs = dg.SimulatedUser(domain, **as_v0(user="bn", error_rate=0)), []
    values = user.domain.slots[user.domain.slot_names.index(slot)].values
    other = [each.name for each in user.domain.slots if each.constraint][-1]
    for seed in range(200):
        user.start(seed)
        wrong = next(value for value in values if value != user.goal.constraints[slot])
        reply = user.respond(shown.format(slot=slot, value=wrong, other=other)).act
        repairs.append(any(item.slot == slot and item.value == user.goal.constraints[slot] for item in reply))
    assert np.mean(repairs) > 0.7


def test_it_predicts_real_callers_better_than_the_bigram(dstc2, dstc2_bigram):
    network = realism(dstc2("dev"), "bn", samples=20)
    assert network.f_score > 1.3 * dstc2_bigram.f_score and network.perplexity < dstc2_bigram.perplexity


def test_the_kept_file_opens_and_drives_a_user():
    rows = load_network(KEPT).table("close", question="none")
    assert [(row["given"]["situation"], row["chances"]["yes"]) for row in rows if row["fitted"]] == [("satisfied", 0.5)]
    [slots] = load_network(KEPT).table("slot", aside="ask", offered="yes")
    assert slots["chances"] == {"phone": 0.75, "addr": 0.25}
    user = dg.SimulatedUser("towninfo", **as_v0(user=KEPT, error_rate=0))
    assert all("hello" in {item.type for item in user.start(seed).act} for seed in range(20))


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"closing": {}}, "did you mean 'close'"),
        ({"close": {"satisfied": 0.5}}, "did you mean 'satisfied none'"),
        ({"close": {"satisfied none": 1.5}}, "close"),
        ({"close": {"satisfied none": {"yes": 1}}}, "one probability"),
        ({"marker": {"greeted none values": 0.5}}, "a weight per state"),
        ({"marker": {"greeted none values": {"bye": 1}}}, "unknown state of marker"),
        ({"marker": {"greeted none values": {"hello": 0}}}, "a weight above 0"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, tables, message):
    (path := tmp_path / "bn.json").write_text(json.dumps({"kind": "bn", "parameters": {"tables": tables}}))
    with pytest.raises(InputError, match=message):
        dg.SimulatedUser(user=path)


def test_fit_then_read_a_table(run_main, corpus, tmp_path):
    out = tmp_path / "bn.json"
    status, printed, _ = run_main("fit", "bn", corpus, "--out", out, "--method", "map", "--held-out", corpus, "--json")
    figures = json.loads(printed)
    assert (status, figures["settings"]["method"], figures["corpus"]["dialogues"]) == (0, "map", 60)
    assert figures["held_out"]["user_turns"] == figures["training"]["user_turns"]
    assert figures["training"]["attention"].startswith("borrowed")
    assert run_main("fit", "bn", corpus, "--out", out)[0] == 2
    chance = json.loads(out.read_text())["parameters"]["tables"]["close"]["satisfied none"]
    _, printed, _ = run_main("network", out, "close", "situation=satisfied", "question=none")
    assert printed.splitlines()[1].split() == ["satisfied", "none", "fitted", f"{chance:.3f}"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dstc"], "did you mean 'dstc2'"),
        (["dstc2", "mentions"], "did you mean 'mention'"),
        (["dstc2", "close", "role=told"], "unknown parent of close"),
        (["dstc2", "close", "situation=ask"], "did you mean 'asked'"),
        (["dstc2", "close", "asked"], "PARENT=STATE"),
    ],
)
def test_a_mistake_in_reading_a_table_gets_one_line(run_main, arguments, message):
    status, _, error = run_main("network", *arguments)
    assert status == 2 and message in error and error.count("\n") == 1


def test_the_tables_of_the_paper(run_main, corpus):
    status, printed, _ = run_main("paper", "bn-tables", corpus, corpus, "--dialogues", 50, "--json")
    rows = json.loads(printed)["configurations"]
    assert (status, list(rows)) == (0, ["ori-T", "mod-T", "H", "mod-T1", "mod-T2", "mod-T3"])
    # On the data that they were fitted to, a stronger prior can only fit worse.
    assert sorted(["H", "mod-T3", "mod-T2", "mod-T1"], key=lambda name: -rows[name]["perplexity"])[:2] == [
        "H",
        "mod-T3",
    ]
    assert all(2 < row["turns"] < 25 for row in rows.values())
    status, _, error = run_main("paper", "bn-tables", corpus, KEPT.with_name("corpus-v1.jsonl"))
    assert status == 2 and "--database" in error


def test_the_results_are_the_same_with_the_jit_off(corpus):
    program = """
import sys
from itertools import islice
import numpy as np
from dialogue_gym.corpus import Corpus
from dialogue_gym.users.loading import load_simulator
from dialogue_gym.users.replay import replay

corpus = Corpus(sys.argv[1])
[part] = replay(corpus.domain, islice(corpus, 6))
user, said = load_simulator("bn", corpus.domain, len(part.minds)), part.replies.copy()
user.respond(np.ones(len(said), np.int8), part.minds, said)
print(said.tolist(), user.sample(part.minds, 2, 0).tolist(), user.probability(part.minds, part.replies).round(9))
"""
    compiled, plain = (
        subprocess.check_output([sys.executable, "-c", program, corpus], env=os.environ | {"NUMBA_DISABLE_JIT": off})
        for off in "01"
    )
    assert compiled == plain
