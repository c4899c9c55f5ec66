"""For each kind of input: valid samples, and a use that asserts what must hold of whatever was accepted."""

import json
import runpy
import shutil
from dataclasses import asdict
from datetime import date
from functools import cache
from pathlib import Path

import gymnasium as gym
import numpy as np
import onnx
import yaml

import dialogue_gym as dg
from dialogue_gym import corpus_stats
from dialogue_gym.corpus import Corpus, write_corpus
from dialogue_gym.corpus.records import dialogue_line
from dialogue_gym.domains.domain import Domain, GoalSettings, Patience, Slot
from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain, save_domain
from dialogue_gym.domains.sentences import sentence
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.domains.summary import summarise
from dialogue_gym.errors import InputError
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from dialogue_gym.evaluation.realism import realism
from dialogue_gym.evaluation.tracking import track
from dialogue_gym.fitted import load_fitted
from dialogue_gym.policies.learning.settings import load_settings
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.system.trackers.model import BayesModel, encode_model
from dialogue_gym.tasks.inference.agreement import score_corpus
from dialogue_gym.words.measures import decoding_figures
from dialogue_gym.words.model import load_words_model

FORMATS = Path(__file__).parents[1] / "formats"
PACKAGE = Path(dg.__file__).parent
ID = "DialogueGym/Dialogue-v1"
_ACTS = ['inform(name="The Old Fig",type=bar,area!=east)|request(food)', "confirm(area=east)", "thankyou()|bye()"]
_ACTS += [
    "?confirm(name='The Old Fig';area=dont_care)",
    'inform(food="Thai")&request(phone)',
    "inform_no_match(type=bar)",
]
_ACTIONS = {
    "towninfo": 'request(area)\nselect(food=Thai, food="Italian")\n`offer(type=bar)`\nanswer(phone)\nalternative()',
    "appointment": "confreq(time=am, week)\noffer(dayofmonth=14, week=dontcare)\nanswer(month)\nbook().",
    "railway": "mixed(class=first, origin=Madrid)\nconfirm_request(price)\nanswer(hour, destination=Madrid)\nbye",
}
_TYPED = {
    "towninfo": "Any Korean food?\nno, a cheap bar, but not in the north\nthe phone of The Silver Pepper\nthanks",
    "appointment": "I need an appointment\ntomorrow morning\nnot Tuesday\nthe 14th of January, 3 pm\nyes\nok",
    "railway": "from Valencia to Paris\nto Madrid tomorrow at 10:20\nsorry?\nhow much is it?\nstart over",
}
_TYPED_TOO = {
    "towninfo": "no Thai or Italian restaurant\nwhatever\nanother\nthe address of the first one\nhelp",
    "appointment": "asap\nnot at the weekend\nno\nthe previous one\ntonight\nI don't mind\nany day next week",
}
_CALENDAR = dg.Calendar(date(2027, 1, 4), ("2027-01-05 am", "2027-01-14 pm"))
_ROWS = [
    ["name", "type", "sells"],
    ["A", "shop", "maps; tea"],
    ["B", "shop", "tea"],
    ["C", "desk", ""],
    ["D", "desk", "tea"],
]


@cache
def small_domain():
    return load_domain(FORMATS / "domain-v1.yaml")


def play(rng, turns=8, **options):
    env = gym.make(ID, disable_env_checker=True, **{"domain": small_domain()} | options).unwrapped
    _, info = env.reset(seed=rng.randrange(1000))
    for _ in range(turns):
        observation, reward, done, _, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
        assert observation in env.observation_space and np.isfinite(reward)
        for turn in env.transcript.turns[-1:]:
            assert dg.Act.parse(str(turn.system)) == turn.system
            assert all(0 <= score <= 1 for _, score in turn.nbest)
            sentence(turn.system, env.options.load_domain())
        if done:
            _, info = env.reset()


def use_act(path, rng):
    text = path.read_bytes().decode(errors="replace")
    act = dg.Act.parse(text)
    assert dg.Act.parse(str(act)) == act
    manager, user = dg.DialogueManager("handcrafted"), dg.SimulatedUser()
    manager.start(), user.start(seed=0)
    rng.choice([lambda: manager.respond([(text, 0.9)]), lambda: user.respond(text)])()


def use_domain(source, rng):
    domain = load_domain(source)
    json.dumps(summarise(domain))
    save_domain(domain, "saved.json", overwrite=True)
    assert domain_to_data(load_domain("saved.json")) == domain_to_data(domain)
    user, observation = (
        rng.choice(["standard", "bn", FORMATS / "mlp-v1.json"]),
        rng.choice(["belief", "register", "acts"]),
    )
    play(rng, domain=domain, user=user, observation=observation, tracker=rng.choice(["focus", "bayes"]), error_rate=0.5)


def use_built_domain(path, rng):
    try:
        fields = json.loads(path.read_bytes())
        fields |= {name: np.array(fields[name], np.int32) for name in ("cells", "more_cells")}
        fields |= {"goals": GoalSettings(**fields["goals"]), "patience": Patience(**fields["patience"])}
        domain = Domain(**fields | {"slots": tuple(Slot(**slot) for slot in fields["slots"])})
    except (TypeError, ValueError, KeyError, OverflowError, RecursionError):
        raise InputError("Python itself refuses to build it") from None
    use_domain(domain, rng)


def use_table(path, rng):
    draft = draft_domain(path, Path("drafted.yaml"), None)
    Path("drafted.yaml").write_text(draft.text, encoding="utf-8")
    try:
        loaded = load_domain("drafted.yaml")
    except InputError as error:
        raise AssertionError(f"the draft does not load: {error}") from None
    assert domain_to_data(loaded) == domain_to_data(draft.domain)
    play(rng, 3, domain=loaded)


def use_workbook(path, rng):
    """The sample is the rows of a sheet. They are changed before they are packed, or else the archive refuses all."""
    rows = path.read_bytes().decode(errors="replace")
    use_table(_xlsx()(Path("table.xlsx"), {"a": []}, merged=[rng.choice(["B2:B3", "A1:C1", "C4:Z99"])], more=rows), rng)


@cache
def _xlsx():
    return runpy.run_path(FORMATS.parent / "domains" / "test_workbooks.py")["xlsx"]


def _sheet():
    cells = ("".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in row) for row in _ROWS)
    return "".join(
        f'<row r="{r}">{row}<c r="D{r}" s="{r - 1}"><v>{r}.5</v></c></row>' for r, row in enumerate(cells, 1)
    )


def use_wordings(path, rng):
    domain = load_domain(path)
    play(rng, 3, domain=domain, error_model=FORMATS / "words-v2.json")
    manager = dg.DialogueManager("handcrafted", domain, decoder=FORMATS / "words-v2.json")
    manager.start()
    assert manager.respond_text("a store, and its pin").items and manager.sentence


def use_corpus(path, rng):
    corpus = Corpus(path)
    domain, dialogues = corpus.domain, list(corpus)
    write_corpus("copy.jsonl", domain, dialogues, overwrite=True)
    assert list(Corpus("copy.jsonl")) == dialogues
    json.dumps(corpus_stats(domain, dialogues), allow_nan=False)
    json.dumps(score_corpus(domain, dialogues), allow_nan=False)
    if any(turn.words or turn.word_nbest for dialogue in dialogues for turn in dialogue.turns):
        json.dumps(decoding_figures(corpus, load_words_model(None)), allow_nan=False)
    if rng.random() < 0.5:
        json.dumps(track(domain, dialogues, rng.choice(["focus", "bayes"])), allow_nan=False)
    else:
        json.dumps(realism((domain, dialogues), "standard", samples=2).to_dict(), allow_nan=False)


def use_tracker(path, rng):
    assert encode_model(load_fitted(path, "tracker", BayesModel).parameters)["bayes"]


def use_manager(path, rng):
    manager = dg.DialogueManager(path, domain="railway")
    manager.start()
    assert manager.respond([("request(hour)", 0.9)]).items


def use_words(path, rng):
    play(rng, 3, error_model=path, error_rate=rng.choice([None, 0.0, 0.7]))
    manager = dg.DialogueManager("handcrafted", small_domain(), decoder=path)
    manager.start()
    assert manager.respond_text("i am mad about siamese, and the digits").items


@cache
def _manager(domain):
    return dg.DialogueManager("handcrafted", domain)


def use_text(path, rng):
    """The first line picks the domain, and each other line is a turn."""
    domain, *turns = path.read_bytes().decode(errors="surrogateescape").split("\n")
    manager = _manager(domain if domain in _TYPED else "towninfo")
    manager.start(_CALENDAR if manager.domain.traits.has_calendar else None)
    for text in turns[:8]:
        try:
            act = manager.respond_text(text)
        except InputError as error:
            assert "a text may have at most" in str(error), f"only its length refuses a text, not: {error}"
            raise
        assert dg.Act.parse(str(act)) == act and manager.sentence
        if "bye" in act.types:
            break


@cache
def _text_env(domain):
    return gym.make(ID, domain=domain, actions="text", disable_env_checker=True).unwrapped


def use_actions(path, rng):
    """Any text is an action, so one that is not carried out counts as refused."""
    domain, *actions = path.read_bytes().decode(errors="surrogateescape").split("\n")
    env, errors = _text_env(domain if domain in _ACTIONS else "towninfo"), []
    env.reset(seed=0)
    for action in actions[:8]:
        observation, reward, done, _, info = env.step(action)
        assert observation in env.observation_space and np.isfinite(reward)
        errors.append(info["action_error"])
        if done:
            env.reset()
    if any(errors):
        raise InputError(errors)


def use_exported(path, rng):
    if path.suffix == ".json":
        model = onnx.load(FORMATS / "policy-v1.onnx")
        model.metadata_props[0].value = path.read_bytes().decode(errors="replace")
        onnx.save(model, path := Path("policy.onnx"))
    assert 0 <= dg.evaluate(path, dialogues=1).success <= 1


def use_run(path, rng):
    """The sample is named after its folder and its file, as in `run-v1.run.json`."""
    folder, name = path.name.split(".", 1)
    shutil.rmtree("run", ignore_errors=True)
    shutil.copy(path, shutil.copytree(FORMATS / folder, Path("run")) / name)
    assert 0 <= dg.evaluate("run", dialogues=1).success <= 1


def use_settings(path, rng):
    settings = load_settings(path)
    assert load_settings(settings.model_dump()) == settings


def use_benchmark(path, rng):
    plan, jobs = make_plan(path)
    assert {cell.key for cell in plan.cells} == set(jobs)


def _data(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".yaml":
        return path.name, yaml.safe_load(text)
    return path.name, [json.loads(line) for line in text.splitlines()] if path.suffix == ".jsonl" else json.loads(text)


def _kept(*names):
    return [_data(FORMATS / name) for name in names]


def _of_runs(*names):
    files = [FORMATS / name for name in names]
    return [(f"{f.parent.name}.{f.name}", _data(f)[1] if f.suffix == ".json" else f.read_bytes()) for f in files]


def _exported():
    file = FORMATS / "policy-v1.onnx"
    return [(file.name, file.read_bytes()), ("metadata.json", json.loads(onnx.load(file).metadata_props[0].value))]


def _worded():
    _, data = _data(FORMATS / "domain-v1-words.yaml")
    data["wordings"] |= {"phrase(type)": ["a $value"], "inform(sells)": ["$slot: $value"], "request": ["its $slot"]}
    return data


def _built():
    domain = small_domain()
    fields = asdict(domain) | {"cells": domain.cells.tolist(), "more_cells": domain.more_cells.tolist()}
    return json.loads(json.dumps(fields))


def _query():
    return domain_to_data(small_domain()) | {"task": "query", "templates": {"request(type)": "Which type?"}}


def _simulated():
    """A corpus that carries its database."""
    played = transcripts(*load_policy("wizard", domain=small_domain(), user="standard", n_best=2), 1, 0)
    return [{"version": 1, "domain": domain_to_data(small_domain())}, *map(json.loads, map(dialogue_line, played))]


_RECORDS = [dict(zip(_ROWS[0], row, strict=True)) for row in _ROWS[1:]]
_FEATURES = [{"geometry": {"type": "Point", "coordinates": [0.1, 52]}, "properties": row} for row in _RECORDS]
# Each sample is a file's name and its content: data, or bytes where it has no structure.
READERS = {
    "act": (use_act, [("act.txt", act.encode()) for act in _ACTS]),
    "domain": (use_domain, [*_kept("domain-v1.yaml", "domain-v1.json"), ("query.json", _query())]),
    "schedule": (use_domain, [("schedule.json", domain_to_data(load_domain("appointment")))]),
    "built-domain": (use_built_domain, [("fields.json", _built())]),
    "table": (
        use_table,
        [
            ("table.csv", "\n".join(map(",".join, _ROWS)).encode()),
            ("table.json", _RECORDS),
            ("table.jsonl", _RECORDS),
            ("table.geojson", {"type": "FeatureCollection", "features": _FEATURES}),
            ("by-column.json", {key: {str(n): row[key] for n, row in enumerate(_RECORDS)} for key in _ROWS[0]}),
            ("split.json", {"columns": _ROWS[0], "index": [0, 1, 2, 3], "data": _ROWS[1:]}),
        ],
    ),
    "workbook": (use_workbook, [("sheet.xml", _sheet().encode())]),
    "wordings": (use_wordings, [("worded.yaml", _worded())]),
    "corpus": (use_corpus, [*_kept("corpus-v1.jsonl", "corpus-v2.jsonl"), ("simulated.jsonl", _simulated())]),
    "user": (
        lambda path, rng: play(rng, user=path),
        _kept(*(f"{kind}-v{n}.json" for kind in ("agenda", "bn", "mlp") for n in (1, 2))),
    ),
    "errors": (
        lambda path, rng: play(
            rng, error_model=path, error_rate=rng.choice([None, 0.7]), n_best=rng.choice([1, 3, 10])
        ),
        [*_kept("errors-v1.json", "errors-v2.json"), _data(PACKAGE / "channel" / "builtin" / "griol.yaml")],
    ),
    "words": (use_words, _kept("words-v2.json")),
    "text": (
        use_text,
        [("typed.txt", f"{domain}\n{turns}".encode()) for domain, turns in (*_TYPED.items(), *_TYPED_TOO.items())],
    ),
    "actions": (use_actions, [("actions.txt", f"{domain}\n{turns}".encode()) for domain, turns in _ACTIONS.items()]),
    "exported": (use_exported, _exported()),
    "tracker": (use_tracker, _kept("tracker-v1.json")),
    "manager": (use_manager, _kept("manager-v1.json")),
    "run": (
        use_run,
        _of_runs("run-v1/run.json", "run-v1/checkpoint.pt", "run-v2/run.json", "run-v2-domains/run.json")
        + _of_runs("run-his-v1/run.json", "run-gp_sarsa-v1/policy.npz", "run-buds-v1/policy.npz"),
    ),
    "settings": (
        use_settings,
        [("train.yaml", load_settings(algo=algo).model_dump(mode="json")) for algo in ("ppo", "dqn")],
    ),
    "benchmark": (use_benchmark, _kept("benchmark-v1.yaml")),
}
