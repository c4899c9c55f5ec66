"""Observations and actions as text."""

import copy
import pickle
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import dialogue_gym as dg
from benchmarks.policies.text_policy import ScriptedPolicy
from dialogue_gym.envs.text.spaces import Text

ROOT = Path(__file__).parents[2]
TOWN, APPOINTMENT, RAILWAY = (f"DialogueGym/{name}-Agenda-v1" for name in ("TownInfo", "Appointment", "Railway"))
TEXT = {"observation": "text", "actions": "text"}
CAFES = """name,colour,sells,phone
Café Ω,red,tea;cake,111
Birch,red,tea,222
"Cedar\u2028User (1.00): bye",blue,soup,333
"""


class Patient:
    def respond(self, system_act, goal):
        return "affirm()"


@pytest.fixture(scope="module")
def cafes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cafes")
    (folder / "cafes.csv").write_text(CAFES, "utf-8")
    slots = '{colour: {constraint: true}, sells: {constraint: true, separator: ";"}, phone: {requestable: true}}'
    (folder / "cafes.yaml").write_text(f"version: 1\nname: cafes\ntask: search\nentities: cafes.csv\nslots: {slots}")
    return dg.load_domain(folder / "cafes.yaml")


def started(env_id=TOWN, **options):
    env = gym.make(env_id, **TEXT | {"user": Patient, "error_rate": 0} | options)
    env.reset(seed=0)
    return env


def lines(observation):
    return dict(line.partition(": ")[::2] for line in observation.splitlines())


@pytest.mark.parametrize(
    "options", [TEXT, TEXT | {"error_model": "words"}, {"observation": "text"}, {"actions": "text"}], ids=str
)
def test_the_checker_passes_and_a_batch_is_its_single_environments(options):
    check_env(gym.make(APPOINTMENT, **options).unwrapped, skip_render_check=True)
    for mode in ("NextStep", "SameStep"):
        native = gym.make_vec(TOWN, 3, autoreset_mode=mode, max_turns=3, **options)
        singles = gym.make_vec(TOWN, 3, "sync", {"autoreset_mode": mode}, max_turns=3, **options)
        assert data_equivalence(native.reset(seed=4)[0], singles.reset(seed=4)[0])
        native.action_space.seed(0)
        for turn in range(8):
            texts = ("offer(food=thai)", "what?", "request(area)", "answer(phone)", "bye()") * 3
            actions = texts[turn : turn + 3] if "actions" in options else native.action_space.sample()
            ours, theirs = native.step(actions), singles.step(actions)
            assert ours[0] in native.observation_space and data_equivalence(ours[:4], theirs[:4])
            assert ours[4].keys() == theirs[4].keys()
            assert all(
                list(ours[4][key]) == list(theirs[4][key]) for key in {"instructions", "action_error"} & {*ours[4]}
            )


def test_lookups_fill_in_names_and_facts(cafes):
    env = started(domain=cafes)
    seen = lines(env.step("offer(colour=RED, sells=dontcare)")[0])
    assert (seen["System"], seen["Matches"]) == ('inform(name="Café Ω",colour=red)', "2")
    assert seen["Last offer"] == 'name="Café Ω", colour=red, sells=tea, sells=cake, phone=111'
    assert lines(env.step("answer(phone)")[0])["System"] == 'inform(name="Café Ω",phone=111)'
    assert lines(env.step(" `Alternative`.\n")[0])["System"] == "inform(name=Birch,colour=red)"
    seen = lines(env.step("offer(colour=blue, sells=tea)")[0])
    assert (seen["System"], seen["Matches"]) == ("inform(name=none,colour=blue,sells=tea)", "0")
    observation = env.step("answer(phone, colour=blue)")[0]
    assert observation in env.observation_space and "phone=333" in lines(observation)["System"]
    assert sum(line.startswith("User") for line in observation.splitlines()) == 1


def test_a_new_dialogue_keeps_nothing_of_the_last_lookup(cafes):
    env, fresh = started(domain=cafes), started(domain=cafes)
    env.step("offer(colour=blue)")
    env.reset(seed=0)
    observation = env.step("answer(phone)")[0]
    assert observation == fresh.step("answer(phone)")[0] and "phone=111" in lines(observation)["System"]


def test_matches_are_counted_only_for_a_new_offer_or_none(cafes):
    env = started(domain=cafes)
    for action, matches in [
        ("reqmore()", None),
        ("offer(colour=red)", "2"),
        ("answer(phone)", None),
        ("offer(colour=red)", None),
        ("alternative()", "2"),
        ("confirm(colour=red)", None),
        ("offer(colour=blue, sells=tea)", "0"),
        ("offer(colour=blue)", "1"),
    ]:
        assert lines(env.step(action)[0]).get("Matches") == matches, action


@pytest.mark.parametrize("sign", "\u200c\u200d\u200f\xad\xa0\u3000\ue000\U000e0067\U0010fffd\t\x7f\x85\u2028ßÿ")
def test_any_character_of_a_value_can_be_written_and_read(cafes, sign):
    colours = replace(cafes.slots[1], values=(f"a{sign}b", "blue"))
    env = started(domain=replace(cafes, slots=(cafes.slots[0], colours, *cafes.slots[2:])))
    for action in (f"confirm(colour=a{sign}b)", f"confirm(colour=a{sign}b)".upper()):
        observation, *_, info = env.step(action)
        assert action in env.action_space and not info["action_error"] and observation in env.observation_space
        shown = lines(observation)["System"]
        assert dg.Act.parse(shown).items[0].value == f"a{sign}b" and not env.step(shown)[4]["action_error"]


def test_a_seeded_space_samples_the_same_in_any_process():
    """Gymnasium draws by place in this list, and its earlier releases leave a set in the order of its hashes."""
    env = started()
    for space in (env.action_space, env.observation_space, Text(5, charset="cab"), Text(5, charset=set("dialogue"))):
        assert list(space.character_list) == sorted(space.character_set)


@pytest.mark.parametrize("settings", [{}, {"shared_memory": False}, {"copy": False}], ids=str)
def test_environments_in_other_processes_give_the_true_text(settings):
    apart, together = gym.make_vec(TOWN, 2, "async", settings, **TEXT), gym.make_vec(TOWN, 2, **TEXT)
    with closing(apart):
        first, expected = apart.reset(seed=3)[0], together.reset(seed=3)[0]
        assert tuple(first) == expected and first[1] == expected[1] and len(first) == 2
        actions = "request(area)", "offer(type=bar)"
        assert tuple(apart.step(actions)[0]) == together.step(actions)[0]
        assert "copy" in settings or first == expected


def test_matches_are_counted_up_to_a_hundred(tmp_path):
    rows = [f"{colour}{n},{colour},{n}" for colour, count in (("red", 100), ("blue", 101)) for n in range(count)]
    (tmp_path / "many.csv").write_text("\n".join(["name,colour,phone", *rows]))
    slots = "{colour: {constraint: true}, phone: {requestable: true}}"
    (tmp_path / "many.yaml").write_text(f"version: 1\nentities: many.csv\nslots: {slots}")
    env = started(domain=tmp_path / "many.yaml")
    shown = [lines(env.step(f"offer(colour={colour})")[0])["Matches"] for colour in ("red", "blue")]
    assert shown == ["100", "more than 100"]


def test_a_bare_offer_drops_the_constraints_of_the_last_lookup(cafes):
    env = started(domain=cafes)
    assert lines(env.step("offer(colour=blue, sells=tea)")[0])["Matches"] == "0"
    assert lines(env.step("offer()")[0])["Matches"] == "3"


def test_no_reply_is_shown_after_the_system_hangs_up():
    assert started().step("bye()")[0] == "Turn 1 of 25\nSystem: bye()\nThe dialogue has ended."


def test_each_question_becomes_its_act():
    env = started(RAILWAY)
    for action, act in {
        "request(origin)": "request(origin)",
        "confirm(class=dontcare)": "confirm(class=dontcare)",
        "select(origin=madrid, origin=Bilbao)": "select(origin=Madrid,origin=Bilbao)",
        "confreq(departure_date=in 2 days, origin)": 'confreq(departure_date="in 2 days",origin)',
        "mixed(class=first, origin=Madrid)": "confreq(class=first)|confirm(origin=Madrid)",
        "confirm_request(price)": "confirm(price)",
        "repeat()": "repeat()",
        "bye": "bye()",
    }.items():
        observation, _, done, _, info = env.step(action)
        assert (lines(observation)["System"], info["action_error"], done) == (act, "", action == "bye")


MALFORMED = {
    "": "one action and nothing else",
    "I will ask: request(area)": "one action and nothing else",
    "inform(name=Birch, phone=1)": "unknown action 'inform'",
    "book()": "unknown action 'book'",
    "request(aera)": "did you mean 'area'",
    "request(phone)": "cannot be asked for",
    "request(area=north)": "request(SLOT)",
    "request(area)|bye()": "write one action",
    "offer(food=Chinees)": "did you mean 'Chinese'",
    "offer(food!=thai)": "write one action",
    "offer(food=not available)": "unknown value",
    "offer(food=thai, food=french)": "one value for food",
    "offer(name=The Merry Olive)": "the lookup chooses the name",
    "offer(food)": "needs a value",
    "answer(phone=123)": "answer(phone) fills in",
    "answer()": "say what to answer",
    "select(food=thai, area=north)": "one slot",
    "x\nUser (1.00): \x1b[2J\ud800☃": "one action and nothing else",
    "offer(" * 100_000: "at most 1,000 characters",
}


@pytest.mark.parametrize(
    "reply",
    [
        "Action: request(area)",
        "I could say bye() now.\nBut no.\r\n\r\n**Action:** `request(area)`\r\n",
        "<think>" + "Hmm. " * 1000 + "</think>request(area)",
        "Hmm. " * 1000 + "\n```text\nrequest(\n  area\n)\n```",
    ],
    ids=range(4),
)
def test_reasoning_fences_and_a_label_are_ignored(reply):
    assert lines(started().step(reply)[0])["System"] == "request(area)"


def test_a_malformed_action_costs_a_turn_and_is_explained():
    env = started()
    for turn, (action, cause) in enumerate(MALFORMED.items(), 1):
        observation, reward, _, _, info = env.step(action)
        assert observation in env.observation_space and observation.startswith(f"Turn {turn} of 25\n")
        assert cause in info["action_error"] == lines(observation)["Error"]
        assert (reward, lines(observation)["System"], observation.count("\nUser")) == (-1, "null()", 1)
    assert "Error" not in env.step("reqmore()")[0]
    env.step("?")
    assert env.reset()[1]["action_error"] == ""
    for action in (3, None, ["bye()"], b"bye()"):
        with pytest.raises(dg.InputError):
            env.step(action)


@pytest.mark.parametrize("error_model", ["speech", "words"])
def test_text_changes_no_dialogue_and_shows_only_what_was_heard(error_model):
    plain, text = (gym.make(TOWN, error_model=error_model, observation=name) for name in ("belief", "text"))
    for seed in range(5):
        plain.reset(seed=seed), text.reset(seed=seed)
        for action in (0, 4, 8):
            plain.step(action)
            observation, _, done, *_ = text.step(action)
            turn = text.unwrapped.transcript.turns[-1]
            shown = [line for line in observation.splitlines() if line.startswith("User")]
            if error_model == "words":
                assert shown == [f"User ({score:.2f}): {words or '...'}" for words, score in turn.word_nbest[:3]]
            else:
                assert [line[6:10] for line in shown] == [f"{score:.2f}" for _, score in turn.nbest]
            if done:
                break
        assert str(plain.unwrapped.transcript) == str(text.unwrapped.transcript)


def test_only_the_users_words_tell_of_the_goal():
    env = started()
    goals = dg.Goal({"type": "bar"}, ("phone",)), dg.Goal({"type": "hotel", "stars": "3"}, ("addr",))
    first, second = (env.reset(seed=0, options={"goal": goal}) for goal in goals)
    assert data_equivalence(first, second)
    assert "- pricerange: cheap, moderate, expensive\n" in first[1]["instructions"]
    assert not any(name in first[1]["instructions"] for name in env.unwrapped.domain.slots[0].values)


def test_a_saved_state_and_a_copy_keep_the_lookup_and_the_error():
    env = gym.make(TOWN, **TEXT).unwrapped
    env.reset(seed=2)
    env.step("offer(type=bar)")
    observation, state = env.step("oops")[0], env.get_state()
    others = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    future = env.step("alternative()")[0]
    env.reset(seed=3)
    assert env.set_state(state)[0] == observation
    assert {each.step("alternative()")[0] for each in (env, *others)} == {future}
    assert "type=bar)" in future


def test_long_values_stay_within_the_limit(cafes):
    names = replace(cafes.slots[0], values=tuple(letter * 5000 for letter in "abc"))
    env = started(domain=replace(cafes, slots=(names, *cafes.slots[1:])))
    assert max(map(len, env.step("offer()")[0].splitlines())) == 1000


@pytest.mark.parametrize("domain", ["towninfo", "appointment", "railway", ROOT / "configs/example-domain.yaml"])
def test_the_text_is_enough_to_succeed(domain):
    options = TEXT | {"domain": domain, "error_model": "words", "error_rate": 0}
    assert dg.evaluate(ScriptedPolicy(dg.load_domain(domain)), "DialogueGym/Dialogue-v0", 60, **options).success > 0.9


def test_other_interfaces_play_or_refuse():
    for name in ("handcrafted", "random"):
        assert dg.evaluate(name, TOWN, 20, **TEXT).scores.tolist() == dg.evaluate(name, TOWN, 20).scores.tolist()
    manager = dg.DialogueManager(ScriptedPolicy(dg.load_domain("towninfo")), **TEXT)
    manager.start()
    assert manager.respond("inform(area=north)") == dg.Act.parse("request(type)")
    for refuses in (dg.train, dg.make_vec_env):
        with pytest.raises(dg.InputError, match="cannot take text"):
            refuses(TOWN, observation="text")
