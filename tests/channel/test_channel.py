import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from channel.hearing import ACTS, EVEN_MODELS, MODELS, TOWN, Hearing, domain_of

from dialogue_gym.acts.coded import BYE, CONFIRM, DENY, DONTCARE, HELLO, INFORM, NO_SLOT, NO_VALUE, REQUEST
from dialogue_gym.channel.channel import Channel
from dialogue_gym.channel.model import load_error_model
from dialogue_gym.compiled.jit import SKIP, START
from dialogue_gym.domains.domain import Slot
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Fitted

TINY = domain_of(Slot("only", ("one",), constraint=True))
WIDE = domain_of(*(Slot(f"s{number}", ("a", "b"), constraint=True, requestable=True) for number in range(63)))
FULL_ACT = "inform(" + ",".join(f"s{number}=a" for number in range(47, 63)) + ")"
CASES = {
    "town": (TOWN, [*ACTS, "inform(=dontcare)", "inform(name=anchor)|request(phone)"]),
    "tiny": (TINY, ["null()", "inform(only=one)", "inform(only=dontcare)", "deny(only=one)", "bye()"]),
    "no constraint": (domain_of(), ["null()", "affirm()", "inform(name=anchor)"]),
    "wide": (WIDE, [FULL_ACT, "request(s62)", "null()"]),
    "appointment": ("appointment", ["null()", "affirm()", "inform(time=am)"]),
}


@pytest.mark.parametrize("model", EVEN_MODELS)
@pytest.mark.parametrize(("case", "rate"), [("town", 0.15), ("tiny", 0.5), ("no constraint", 0.3), ("wide", 0.3)])
def test_top_error_follows_the_rate_for_every_act(model, case, rate):
    domain, acts = CASES[case]
    size = 30_000
    for act in acts:
        hearing = Hearing([act], size, model, rate, 1, domain)
        hearing.channel.hearer(hearing.phase, hearing.seeds, hearing.asked, hearing.said)()
        top, count = hearing.channel.nbest[:, 0], len(hearing.truths[0])
        right = (top["count"] == count) & (top["items"][:, :count] == hearing.said["items"][:, :count]).all(1)
        assert 1 - right.mean() == pytest.approx(rate, abs=0.01), act


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", CASES)
def test_lists_are_well_formed(model, case):
    domain, acts = CASES[case]
    domain = load_domain(domain) if isinstance(domain, str) else domain
    hearing = Hearing(acts, 600, model, 0.6, 10, domain)
    hearing.turn()
    for row, (truth, nbest) in enumerate(zip(hearing.truths, hearing.turn(), strict=True)):
        heard, scores = zip(*nbest, strict=True)
        records = hearing.channel.nbest[row]
        assert len(set(heard)) == len(heard)
        assert list(scores) == sorted(scores, reverse=True) and scores[-1] > 0 and sum(scores) <= 1
        assert not records["score"][len(heard) :].any() and not records["count"][len(heard) :].any()
        for items, record in zip(heard, records, strict=False):
            assert hearing.codec.encode(str(hearing.codec.decode(record, True)), True) == items
            informed = [slot for kind, slot, _ in items if kind == INFORM]
            assert len(set(informed)) == len(informed)
            for kind, slot, value in set(items) - set(truth):
                if (kind, slot, value) == (INFORM, NO_SLOT, DONTCARE):
                    assert model == "speech"
                elif kind in (INFORM, CONFIRM, DENY):
                    assert slot >= 0 and domain.slots[slot].constraint
                    assert value == DONTCARE or 0 <= value < len(domain.slots[slot].values)
                elif kind == REQUEST:
                    assert slot >= 0 and domain.slots[slot].requestable and value == NO_VALUE
                else:
                    assert kind >= HELLO and kind != BYE and (slot, value) == (NO_SLOT, NO_VALUE)


@pytest.mark.parametrize("model", MODELS)
def test_rates_of_zero_and_one_are_exact(model):
    hearing = Hearing(ACTS, 300, model, 0)
    assert hearing.turn() == [[(truth, 1.0)] for truth in hearing.truths]
    for domain, acts in list(CASES.values())[:4]:
        assert Hearing(acts, 300, model, 1, domain=domain).top_errors().all()


@pytest.mark.parametrize("model", ["dstc2", "handcrafted", "speech"])
def test_every_kind_of_error_occurs(model):
    hearing = Hearing(["inform(food=f1)"], 2000, model, 1, 10)
    lists, (truth,) = hearing.turn(), hearing.truths[0]
    tops = {nbest[0][0] for nbest in lists}
    single = {top[0] for top in tops if len(top) == 1}
    assert () in tops and any(truth in top for top in tops)
    assert any(item[0] != INFORM for item in single)
    assert any(item[0] == INFORM and item[1] != truth[1] for item in single)
    assert len({item[2] for item in single if item[:2] == truth[:2]}) > 20
    assert 0.2 < np.mean([(truth,) in dict(nbest) for nbest in lists]) < 0.6


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_gives_the_same_lists_in_any_batch_and_for_any_n_best(model):
    batch, short = Hearing(ACTS, 120, model, n_best=10), Hearing(ACTS, 120, model, n_best=2)
    alone = Hearing([ACTS[4]], 1, model, n_best=10, first_seed=16)
    turns = [batch.turn() for _ in range(4)]
    assert turns[0] != turns[1]
    for lists in turns:
        assert short.turn() == [nbest[:2] for nbest in lists]
        assert alone.turn() == [lists[16]]
    batch.phase[:] = START
    assert batch.turn() == turns[0]


@pytest.mark.parametrize("model", MODELS)
def test_the_order_of_true_items_changes_nothing(model):
    plain, reordered = (Hearing([ACTS[4]], 200, model) for _ in range(2))
    reordered.said["items"][:, :3] = plain.said["items"][:, [2, 0, 1]]
    assert reordered.turn() == plain.turn()


def test_skipped_rows_stand_still_and_a_pickled_channel_goes_on():
    steady, paused = Hearing(ACTS, 60), Hearing(ACTS, 60)
    first = steady.turn()
    paused.turn()
    paused.phase[:] = SKIP
    assert paused.turn() == first
    paused.channel = pickle.loads(pickle.dumps(paused.channel))
    assert paused.turn() == steady.turn()


def test_per_attribute_errors_add_up_to_the_errors_per_dialogue():
    hearing = Hearing(ACTS[1:], 8000, "griol", None)
    missed = [len(set(truth) - set(nbest[0][0])) for nbest, truth in zip(hearing.turn(), hearing.truths, strict=True)]
    assert np.mean(missed) * 6278 / 900 == pytest.approx(2.7, abs=0.1)


def test_per_attribute_confidences_are_summed_scores(tmp_path):
    file = tmp_path / "sharp.yaml"
    file.write_text(
        "kind: errors\nparameters: {per_attribute: {errors_per_dialogue: 4, "
        "right_confidence: [0.75], wrong_confidence: [0.5]}}"
    )
    hearing = Hearing([ACTS[4]], 300, file, None)
    for nbest in hearing.turn():
        for item in nbest[0][0]:
            assert sum(score for act, score in nbest if item in act) == (0.75 if item in hearing.truths[0] else 0.5)


@pytest.mark.parametrize("flag", ["NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def test_debugging_modes_give_the_same_lists(flag):
    draw = "[Hearing(ACTS, 150, model, 0.5, 10).turn() for model in MODELS]"
    done = subprocess.run(
        [sys.executable, "-c", f"from channel.hearing import *; print({draw})"],
        env=os.environ | {flag: "1"},
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert done.stdout.strip() == str([Hearing(ACTS, 150, model, 0.5, 10).turn() for model in MODELS]), done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        *(
            ((None, rate, 3, 1), "error_rate")
            for rate in (-0.1, 15, float("nan"), "0.1", True, (0.4, 0.1), (0, 2), [0.1])
        ),
        *(((None, 0.1, n_best, 1), "n_best") for n_best in (0, 11, 2.5, None)),
        ((None, 0.1, 3, 0), "number of dialogues"),
        (("grial", 0.1, 3, 1), "did you mean 'griol'"),
        (("missing.json", 0.1, 3, 1), "no such file"),
        ((3, 0.1, 3, 1), "name or a path"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(InputError, match=message):
        Channel(TOWN, *arguments)


@pytest.mark.parametrize("model", EVEN_MODELS)
def test_each_dialogue_draws_its_rate_from_a_range(model):
    hearing = Hearing(ACTS, 3000, model, (0.1, 0.5), 1)
    wrong, rates = hearing.top_errors(), hearing.channel.noise["error_rate"].copy()
    assert np.quantile(rates, [0, 0.25, 0.5, 1]) == pytest.approx([0.1, 0.2, 0.3, 0.5], abs=0.015)
    assert wrong[rates > 0.3].mean() - wrong[rates < 0.3].mean() == pytest.approx(0.2, abs=0.05)
    hearing.turn()
    assert (hearing.channel.noise["error_rate"] == rates).all()


@pytest.mark.parametrize("model", MODELS)
def test_a_new_rate_waits_for_the_next_dialogue(model):
    hearing = Hearing(ACTS, 60, model, 0)
    hearing.turn()
    hearing.channel.set_error_rate(1, slice(20, None))
    assert not hearing.top_errors().any()
    hearing.phase[:40] = START
    assert hearing.top_errors().tolist() == [False] * 20 + [True] * 20 + [False] * 20
    assert (hearing.channel.error_rate_of(0), hearing.channel.error_rate_of(59)) == (0, 1)


@pytest.mark.parametrize("model", MODELS)
def test_the_state_holds_all_of_a_dialogue(model):
    first, second = Hearing(ACTS, 120, model, (0.2, 0.8)), Hearing(ACTS, 120, model, 0.1, first_seed=999)
    for hearing in (first, first, second):
        hearing.turn()
    for source, target in zip(first.channel.state, second.channel.state, strict=True):
        target[:] = source
    assert [first.turn(), first.turn()] == [second.turn(), second.turn()]


def test_a_fitted_model_needs_no_file():
    fitted = Fitted(kind="errors", parameters=load_error_model("handcrafted"))
    assert Hearing(ACTS, 60, fitted).turn() == Hearing(ACTS, 60, "handcrafted").turn()
    with pytest.raises(InputError, match="kind 'errors', and this one is 'bn'"):
        Hearing(ACTS, 1, Fitted(kind="bn", parameters=fitted.parameters.nbest))
