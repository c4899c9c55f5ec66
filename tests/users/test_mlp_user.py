import itertools
import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from invented import DOMAINS, as_v0

import dialogue_gym as dg
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.compiled.chain import Chain
from dialogue_gym.compiled.records import allocate
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.errors import InputError
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play
from dialogue_gym.tasks.state import CodedReply, Facts, TurnResult, Verdict
from dialogue_gym.tasks.task import take_user_turn
from dialogue_gym.users.loading import load_simulator
from dialogue_gym.users.mlp.user import MLPUser
from dialogue_gym.users.mlp.weights import MLP_FITS, load_weights

FORMAT = Path(__file__).parents[1] / "formats" / "mlp-v1.json"
SPOKEN = ["types", "inform", "deny", "request", "confirm"]


def visited(domain, policy="handcrafted", dialogues=60):
    """The minds and calendars that the user replied from, and the batch that played them."""
    policy, options = load_policy(policy, "Dialogue-v0", domain=domain, user="mlp", error_rate=0.3)
    batch, seen = Dialogues(options, dialogues), []
    users, responder = batch.users, batch.users.simulator.responder

    def spy():
        seen.append((users.minds[users.phase != 0].copy(), users.calendars[users.phase != 0].copy()))

    users.simulator.responder = lambda *arrays: Chain(spy, responder(*arrays))
    batch.seeds.evaluate(0, 0)
    batch.start()
    for _ in range(6):
        batch.step(policy.act(batch.system), ~batch.results["done"])
    minds, calendars = (np.concatenate(part).astype(part[0].dtype) for part in zip(*seen, strict=True))
    return minds, calendars, users


def flattened(domain):
    """A user with so little preference that it makes the odd replies too."""
    weights = load_weights(MLP_FITS / "dstc2.json")
    changes = {name: getattr(weights, name) / 20 for name in ("to_logits", "option_to_logits", "readout")}
    return MLPUser(weights.model_copy(update=changes), domain)


@pytest.mark.parametrize("domain", DOMAINS)
def test_replies_are_drawn_as_often_as_their_probability_says(domain):
    minds, _, users = visited(domain)
    minds, user, draws = minds[::23], load_simulator("mlp", users.domain, 1), 20_000
    for mind, drawn in zip(minds, user.sample(minds, draws, 1), strict=True):
        counts = Counter(drawn[SPOKEN].tolist()).most_common(8)
        replies = allocate(CodedReply, len(counts))
        replies[SPOKEN] = [reply for reply, _ in counts]
        expected = draws * user.probability(np.repeat(mind, len(counts)), replies)
        assert (abs(expected - [count for _, count in counts]) < 5 * np.sqrt(expected) + 3).all()


def test_values_change_as_often_as_their_probability_says():
    minds, _, users = visited("towninfo")
    minds, user, draws = minds[minds["may"]["change"] != 0][::9], load_simulator("mlp", users.domain, 1), 20_000
    fields, well_tested = [*SPOKEN, "change"], 0
    for mind, drawn in zip(minds, user.sample(minds, draws, 1), strict=True):
        for reply, count in Counter(drawn[drawn["change"] != 0][fields].tolist()).most_common(2):
            replies = allocate(CodedReply, 1)
            replies[fields] = [reply]
            [expected] = draws * user.reply_chances(np.repeat(mind, 1), replies, with_changes=True)
            assert count == pytest.approx(expected, abs=5 * expected**0.5 + 5)
            well_tested += expected > 200
    assert well_tested


def test_the_probabilities_of_all_replies_sum_to_one():
    minds, _, users = visited("towninfo")
    user, few = flattened(users.domain), 0b1100
    subsets = [0, 0b100, 0b1000, few]
    types = {first | second for first in (0, 1 << 7) for second in (0, *(1 << kind for kind in range(18)))}
    every = list(itertools.product(types, *[subsets] * 4))
    replies = allocate(CodedReply, len(every))
    replies[SPOKEN] = every
    for field in SPOKEN[1:]:
        minds["may"][field] &= few
    for mind in minds[::17]:
        assert user.probability(np.repeat(mind, len(every)), replies).sum() == pytest.approx(1)


@pytest.mark.parametrize("domain", DOMAINS)
def test_the_task_voices_every_reply_as_it_was_drawn(domain):
    minds, calendars, users = visited(domain)
    minds, calendars = np.repeat(minds, 20), np.repeat(calendars, 20)
    replies, stale = flattened(users.domain).sample(minds, 1, 0)[:, 0].copy(), minds["stale"].copy()
    for field in CodedReply.field_names:
        assert not (replies[field] & ~minds["may"][field]).any()
    verdicts, results = allocate(Verdict, len(minds)), allocate(TurnResult, len(minds))
    verdicts["patience"], phase, acts = 9, np.ones(len(minds), np.int8), allocate(UserAct, len(minds))
    facts = allocate(Facts, len(minds), 1)
    take_user_turn(tuple(users.db), users.rules, phase, calendars, minds, verdicts, facts, replies, acts, results)
    # The task completes a new date, objects to an unasked booking, and keeps a no out of an acceptance.
    whole = (stale == 0) & (minds["booked_unasked"] == 0) & (replies["request"] & minds["booking"] == 0)
    assert minds["last"][SPOKEN][whole].tolist() == replies[SPOKEN][whole].tolist()


def second_replies(domain, system_act):
    """For many dialogues: the goal after the first reply, that reply, and the reply to `system_act(user)`."""
    user = dg.SimulatedUser(domain, **as_v0(user="mlp", error_rate=0))
    for seed in range(150):
        first = user.start(seed).act
        goal = user.goal
        yield goal, first, user.respond(system_act(user)).act


def informed(act):
    return {item.slot: item.value for item in act if item.value and item.equal and item.type != "confirm"}


@pytest.mark.parametrize(("domain", "slot"), [("towninfo", "type"), ("railway", "destination"), ("railway", "origin")])
@pytest.mark.parametrize("form", ["confreq({0}={1},{2})", "inform(name=none,{0}={1})", "confirm({0}={1})"])
def test_a_wrong_value_is_mostly_objected_to(domain, slot, form):
    def wrong(user):
        values = user.domain.slots[user.domain.slot_names.index(slot)].values
        other = next(each.name for each in reversed(user.domain.slots) if each.constraint)
        return form.format(slot, next(value for value in values if value != user.goal.constraints[slot]), other)

    objections = [
        informed(reply).get(slot) == goal.constraints[slot] or any(item.type in ("negate", "deny") for item in reply)
        for goal, _, reply in second_replies(domain, wrong)
    ]
    assert np.mean(objections) > 0.6


@pytest.mark.parametrize(("domain", "slot"), [("towninfo", "near"), ("railway", "services"), ("appointment", "week")])
def test_a_question_about_an_unfamiliar_slot_is_mostly_answered(domain, slot):
    assert (
        np.mean([slot in informed(reply) for *_, reply in second_replies(domain, lambda _: f"request({slot})")]) > 0.6
    )


@pytest.mark.parametrize("domain", DOMAINS)
def test_asked_to_repeat_it_mostly_names_the_same_slots(domain):
    pairs = [(informed(a).keys(), informed(b).keys()) for _, a, b in second_replies(domain, lambda _: "repeat()")]
    assert np.mean([bool(first & second) for first, second in pairs if first]) > 0.7


@pytest.mark.parametrize("domain", [*DOMAINS, "CamRestaurants", "SFRestaurants", "Laptops11"])
def test_the_handcrafted_policy_succeeds_without_noise(domain, request):
    if domain not in DOMAINS:
        domain = request.getfixturevalue("real_data") / f"pydial/{domain}-rules.json"
    assert (
        dg.evaluate("handcrafted", "Dialogue-v0", domain=domain, user="mlp", error_rate=0, dialogues=1000).success
        >= 0.95
    )


def test_a_dialogue_is_the_same_in_any_batch():
    def transcripts(count, first):
        batches = play(*load_policy("handcrafted", "Railway-MLP-v0"), count, 3, first=first, logged=True)
        return [str(batch.log.transcript(row)) for batch, used in batches for row in range(used)]

    assert transcripts(37, 0)[30:] == [transcripts(1, first)[0] for first in range(30, 37)]


_SCRIPT = """
import sys, dialogue_gym as dg
user = dg.SimulatedUser("railway", "mlp")
for seed in range(10):
    print(user.start(seed).act, user.respond("confirm(class=first)").act, user.respond("request(origin)").act)
assert "torch" not in sys.modules
"""


def test_stepping_needs_no_torch_and_is_the_same_with_the_jit_off():
    compiled, plain = (
        subprocess.check_output([sys.executable, "-c", _SCRIPT], env=os.environ | {"NUMBA_DISABLE_JIT": off}, text=True)
        for off in "01"
    )
    assert compiled == plain and "inform(" in plain


def test_slots_that_the_fit_never_saw_are_alike_whatever_their_names():
    minds, _, users = visited("appointment")
    renamed = replace(users.domain, slots=tuple(replace(slot, name=slot.name + "_2") for slot in users.domain.slots))
    first, second = (load_simulator("mlp", domain, 1).sample(minds, 5, 0) for domain in (users.domain, renamed))
    assert first.tolist() == second.tolist()


def test_the_first_format_opens_and_the_shipped_fits_are_small():
    assert dg.evaluate("handcrafted", "Dialogue-v0", user=FORMAT, dialogues=50).dialogues == 50
    assert load_weights(FORMAT).to_hidden[0].shape[1] == 2
    assert sum(path.stat().st_size for path in MLP_FITS.iterdir()) < 1_000_000


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("inputs", ["situation.greated"], "did you mean 'situation.greeted'"),
        ("inputs", ["always", "always"], "listed twice"),
        ("inputs", ["always"], r"to_hidden.0 should have the shape \[1, 2\]"),
        ("to_hidden", [], "to_hidden"),
        ("to_hidden", [3.0], "1 to 112 units"),
        ("readout", [[1.0]], "readout should have the shape"),
        ("readout", [[1e30] * 32] * 5, "beyond 1000"),
        ("slots", {"food": {"to_hidden": [[0.0]], "to_head": [0.0]}}, "slots.food.to_hidden"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, field, value, message):
    content = json.loads(FORMAT.read_text())
    content["parameters"][field] = value
    (path := tmp_path / "user.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        Dialogues(Options(user=path), 1)
