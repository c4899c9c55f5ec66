"""The network's inference and fitting, against enumeration, worked examples and data from a known network."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Goal, Transcript, Turn
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.errors import InputError
from dialogue_gym.fitted import Fitted, save_fitted
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.tasks.state import CodedReply
from dialogue_gym.users.bn.fitting import fit_bn
from dialogue_gym.users.bn.inference import gather
from dialogue_gym.users.bn.network import Network
from dialogue_gym.users.bn.nodes import CELLS, NODES
from dialogue_gym.users.bn.user import BayesianUser
from dialogue_gym.users.replay import replay

TOWN = load_domain("towninfo")
ITEMS = ["types", "inform", "deny", "request", "confirm"]
GOAL = Goal({"type": "bar", "area": "north"}, ("phone",))


def dialogue(*exchanges, goal=GOAL):
    return Transcript([Turn(Act.parse(system), Act.parse(user)) for system, user in exchanges], goal)


SHORT = dialogue(
    ("hello()", "inform(type=bar)"),
    ("confirm(type=hotel)", "negate(type=bar,area=north)"),
    ("confreq(type=bar,near)", "inform(area=north)|request(phone)"),
    ("reqmore()", "request(phone,addr)"),
)


def replayed(*dialogues, domain=TOWN, attention="perfect"):
    [part] = replay(domain, dialogues, len(dialogues), attention=attention)
    return part.minds, part.replies


def random_network(seed, nodes=NODES, concentration=2.0):
    rng, table, visits = np.random.default_rng(seed), Network().flat(TOWN.slot_names), np.zeros(CELLS)
    for name in nodes:
        rows = NODES[name].rows(table)
        rows[:] = rng.gamma(concentration, size=rows.shape) * (rows > 0) + 0.01 * (rows > 0)
        rows /= rows.sum(1, keepdims=True)
        NODES[name].rows(visits)[:] = 1
    return Network.of(table, visits, TOWN.slot_names)


def enumerated(table, factors):
    """The likelihood and the expected counts, from every joint path of all the knowledge chains."""
    factors = [dict(zip(factors.dtype.names, row, strict=True)) for row in factors.tolist()]
    moves = sum(factor["cell"] < NODES["knowledge"].end for factor in factors)
    total, counts = 0.0, np.zeros(CELLS)
    for path in map(list, product(range(3), repeat=moves)):
        levels, cells, chance = {}, [], 1.0
        for factor in factors:
            start, level = factor["cell"], levels.get(factor["chain"], 0)
            if start < NODES["knowledge"].end:
                levels[factor["chain"]] = new = path.pop()
                cells.append(start + 3 * level + new)
            else:
                cells.append(start + 2 * level + factor["state"])
                chance /= sum(table[start + 2 * level + state] for state in members_of(factor["allowed"]))
        chance *= table[cells].prod()
        total += chance
        np.add.at(counts, cells, chance)
    return total, counts / total


def test_inference_equals_enumeration():
    table = random_network(0).flat(TOWN.slot_names)
    evidence = gather(*replayed(replace(SHORT, turns=SHORT.turns[:3])))
    assert evidence.possible.all() and len(set(evidence.factors["chain"])) > 3
    likelihood, expected = enumerated(table, evidence.factors)
    visits = np.zeros(CELLS)
    assert evidence.expect(table, np.zeros(CELLS), visits).prod() == pytest.approx(likelihood, rel=1e-10)
    assert visits == pytest.approx(expected, abs=1e-12)


def test_dialogues_do_not_affect_each_other():
    user = BayesianUser(random_network(1), TOWN, 1)
    alone = user.probability(*replayed(SHORT))
    assert alone.all() and user.probability(*replayed(SHORT, SHORT)).tolist() == 2 * alone.tolist()


def test_the_chances_of_all_replies_sum_to_one():
    slots = tuple(
        replace(slot, constraint=slot.name in GOAL.constraints, requestable=slot.name in ("phone", "addr"))
        for slot in TOWN.slots
    )
    domain = replace(TOWN, slots=slots)
    minds, replies = replayed(replace(SHORT, turns=SHORT.turns[:2]), domain=domain)

    def subsets(field):
        return [sum(bits) for bits in product(*((0, 1 << slot) for slot in members_of(minds["may"][field][1])))]

    every = np.array(list(product([0, *(1 << kind for kind in range(6, 18))], *map(subsets, ITEMS[1:]))))
    replies = np.tile(replies, len(every))
    for field, column in zip(ITEMS, every.T, strict=True):
        replies[field][1::2] = column
    chances = BayesianUser(random_network(2), domain, 1).probability(np.tile(minds, len(every)), replies)
    assert chances[1::2].sum() == pytest.approx(1)


def test_samples_have_the_stated_chances():
    user, count = BayesianUser(random_network(3, ["knowledge", "mention"], 0.5), TOWN, 1), 40_000
    minds, replies = replayed(SHORT)
    drawn = user.sample(minds, count, 0)
    for turn in range(len(minds)):
        kinds, first, times = np.unique(drawn[turn][ITEMS], return_index=True, return_counts=True)
        for kind in np.argsort(-times)[:6]:
            asked = replies.copy()
            asked[turn] = drawn[turn, first[kind]]
            chance = user.probability(minds, asked)[turn]
            assert times[kind] / count == pytest.approx(chance, abs=4 * (chance / count) ** 0.5), kinds[kind]


def test_stepping_gives_a_dialogue_its_stated_chance():
    """Sampled knowledge, kept where the replies agree with a dialogue, must behave as the filtered one does."""
    steady = dialogue(*[(system, "inform(type=bar)") for system in ("hello()", "reqmore()", "reqmore()")], goal=GOAL)
    rows = {
        f"just_told prompted {said} last {level}": chance
        for said in ("nothing", "other")
        for level, chance in {"low": 0.95, "medium": 0.1, "high": 0.5}.items()
    }
    rows |= {
        f"untold {situation} {said} last low": 0.01
        for situation in ("greeted", "prompted")
        for said in ("nothing", "one")
    }
    rows |= {"open prompted nothing last low": 0.01}
    drifting = {
        f"value said passed {level}": {"low": 3, "medium": 3, "high": 3, level: 14} for level in ("low", "medium")
    }
    count = 20_000
    user = BayesianUser(Network(tables={"mention": rows, "knowledge": drifting}), TOWN, count)
    minds, replies = replayed(steady)
    batch, said, alike = minds[[0] * count], allocate(CodedReply, count), np.ones(count, bool)
    states = np.random.default_rng(0).integers(2**63, size=count).astype(np.uint64)
    for turn, chance in enumerate(np.cumprod(user.probability(minds, replies))):
        batch[:] = minds[turn]
        batch["rng"]["state"] = states
        user.respond(np.full(count, TALK if turn else START, np.int8), batch, said)
        states = batch["rng"]["state"].copy()
        alike &= said[ITEMS] == replies[ITEMS][turn]
        assert chance > 0.2 and alike.mean() == pytest.approx(chance, abs=0.012)


@pytest.mark.parametrize(
    ("method", "strength", "expected"),
    [("ml", None, 7 / 10), ("eap", 40, (7 + 38) / (10 + 40)), ("map", 40, (7 + 38 - 1) / (10 + 40 - 2))],
)
def test_the_estimators_on_a_worked_example(method, strength, expected):
    """Seven of ten callers answer the question, where the handcrafted chance is 0.95."""
    corpus = [dialogue(("request(area)", "inform(area=north)" if number < 7 else "null()")) for number in range(10)]
    tables = fit_bn(MemoryCorpus(TOWN, corpus, "ten"), method=method, prior_strength=strength).parameters.tables
    low = "called_for asked nothing last low"
    assert tables["mention"][low] == pytest.approx(expected, rel=1e-5)
    assert low.replace("low", "high") not in tables["mention"]


def test_maximum_likelihood_allows_for_what_the_task_rules_out():
    """Three of four callers say no to a wrong value. That none says yes is no evidence, as none was free to."""
    corpus = [dialogue(("confirm(area=west)", reply)) for reply in ("negate()", "negate()", "negate()", "null()")]
    row = fit_bn(MemoryCorpus(TOWN, corpus, "four"), method="ml").parameters.tables["marker"][
        "checked_wrong check nothing"
    ]
    assert row["negate"] / row["none"] == pytest.approx(3, rel=1e-4)
    assert row["affirm"] > 0.1 and row["thankyou"] == 0


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """A network in which knowledge matters and strays from the rule, with dialogues of its own."""
    rows = {
        " ".join(context): {"low": 0.7, "medium": 0.2, "high": 0.02}[context[-1]]
        for context in NODES["mention"].contexts()
        if context[0] in ("told", "just_told")
    }
    network = Network(tables={"mention": rows, "knowledge": random_network(4, ["knowledge"], 0.5).tables["knowledge"]})
    save_fitted(Fitted(kind="bn", parameters=network), file := tmp_path_factory.mktemp("bn") / "known.json")
    return network, list(transcripts(*load_policy("handcrafted", "Dialogue-v0", user=file, error_rate=0.2), 3500, 0))


@pytest.mark.parametrize("method", ["em", "bayes-em"])
def test_the_objective_never_falls(known, method):
    history = fit_bn(MemoryCorpus(TOWN, known[1][:200], "known"), method=method, iterations=60).training[
        "objective_by_iteration"
    ]
    assert len(history) > 20 and np.diff(history).min() >= 0 and history[-1] > history[0] + 0.1


def test_data_from_a_known_network_gives_back_its_predictions(known):
    network, corpus = known
    unseen = replayed(*(each for each in corpus[3000:] if each.outcome.reason != "hung up"))  # the task's doing
    truth = BayesianUser(network, TOWN, 1).probability(*unseen)
    assert truth.all()

    def divergence(other):
        return np.log(truth / BayesianUser(other, TOWN, 1).probability(*unseen)).mean()

    hidden, by_rule = (
        fit_bn(MemoryCorpus(TOWN, corpus[:3000], "known"), method=method, attention="perfect")
        for method in ("bayes-em", "eap")
    )
    assert divergence(Network()) > 0.5
    assert divergence(hidden.parameters) < min(0.05, divergence(by_rule.parameters))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "bayes"}, "did you mean 'bayes-em'"),
        ({"method": "ml", "prior_strength": 2}, "has no prior"),
        ({"prior_strength": 0}, "above 0"),
        ({"prior_strength": float("nan")}, "above 0"),
        ({"iterations": 0}, "1 or more"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        fit_bn(MemoryCorpus(TOWN, [SHORT], "short"), **settings)


@pytest.mark.parametrize("corpus", [[], [Transcript()], [dialogue(("hello()", "bye()"))]])
def test_a_corpus_with_nothing_to_learn_from_is_refused(corpus):
    with pytest.raises(InputError, match="nothing to fit"):
        fit_bn(MemoryCorpus(TOWN, corpus, "useless"))
