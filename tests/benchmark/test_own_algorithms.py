"""The caller's training function in a benchmark, from a file and as a Python object."""

import csv
import functools
import json
import os
import subprocess
import sys
import threading

import pytest

import dialogue_gym as dg
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan

# It "learns" to play one action, which shows what it was given. Its notes go to a file of the test's.
ALGORITHM = """
import json, pathlib
import numpy as np

def constant(options, seed, budget):
    with open(pathlib.Path(NOTES), "a") as notes:
        print(json.dumps([options["user"], options["error_rate"], options["n_best"], seed, budget.steps]), file=notes)
    policy = lambda observations, masks: np.full(len(masks), seed)
    budget.report(policy, budget.steps // 2, 10)
    return policy
"""
CONFIG = {
    "users": ["agenda", "bn"],
    "train_users": "bn",
    "error_rates": [0, 0.3],
    "train_error_rates": 0.1,
    "options": {"n_best": 2},
    "dialogues": 20,
    "baselines": "handcrafted",
    "seeds": [1, 2],
    "settings": {"steps": 300, "hidden": [8]},
}
SCRIPT = """
import functools, dialogue_gym as dg
from dialogue_gym.evaluation.benchmark.planning.plan import make_plan
from helper import width
RATE = 0.1
class Net:
    size = 4
    def again(self):
        return Net() if "a" in {"a", "b", "c", "d"} else width
def algorithm(options, seed, budget, depth=1):
    import late
    return Net(), [RATE for _ in range(depth)]
def key(function):
    return make_plan({"algorithms": function, "seeds": 1})[0].cells[-1].key
"""


def test_a_function_from_a_file_and_from_python_meets_the_same_conditions(tmp_path, run_main, monkeypatch):
    notes, code = tmp_path / "notes.txt", f"NOTES = {str(tmp_path / 'notes.txt')!r}\n{ALGORITHM}"
    (tmp_path / "mine.py").write_text(code)
    (tmp_path / "configs").mkdir()
    (tmp_path / "configs/suite.yaml").write_text(json.dumps(CONFIG))
    monkeypatch.chdir(tmp_path)
    status, printed, _ = run_main("benchmark", "configs/suite.yaml", "--algo", "mine.py:constant", "--out", "file")
    assert status == 0 and "Training was with bn." in printed and "mine" not in sys.modules
    assert sorted(map(json.loads, notes.read_text().splitlines())) == [["bn", 0.1, 2, 1, 300], ["bn", 0.1, 2, 2, 300]]

    exec(code, script := {"__name__": "__main__"})
    results = dg.benchmark(CONFIG | {"algorithms": [script["constant"]]}, "python")
    [row] = (row for row in results.rows if (row.label, row.user, row.error_rate) == ("constant", "agenda", 0.3))
    for seed, dialogues in zip([1, 2], row.dialogues, strict=True):
        options = {"user": "agenda", "error_rate": 0.3, "n_best": 2}
        direct = dg.evaluate(lambda _, masks, seed=seed: [seed] * len(masks), dialogues=20, **options)
        assert dialogues["score"].tolist() == direct.scores.tolist()
    assert (tmp_path / "python/results.csv").read_text() == (tmp_path / "file/results.csv").read_text()
    assert {row["run"] for row in csv.DictReader((tmp_path / "python/seeds.csv").read_text().splitlines())} == {""}
    assert all(curve[0]["steps"] == 150 for *_, curve in results.curves)

    notes.unlink()
    dg.benchmark(CONFIG, "python", algorithms=script["constant"])
    (tmp_path / "mine.py").write_text("raise SystemExit('imported')")
    assert run_main("benchmark", "--report-only", "--out", "file")[0] == 0
    assert not notes.exists()


def test_a_functions_key_is_the_same_in_the_next_run_and_covers_all_that_it_uses(tmp_path):
    (tmp_path / "helper.py").write_text("def width(): return 1")
    (tmp_path / "late.py").write_text("")
    changes = """
keys = [key(algorithm)]
for change in [
    "RATE = 0.2",
    "Net.size = 5",
    "algorithm = functools.partial(algorithm, depth=2)",
    "open('helper.py', 'a').write(' + 1')",
    "open('late.py', 'a').write('1')",
]:
    exec(change)
    keys.append(key(algorithm))
print(*keys)
"""

    def printed(name, text, hash_seed):
        (tmp_path / name).write_text(text)
        environment = os.environ | {"PYTHONHASHSEED": hash_seed}
        return subprocess.check_output([sys.executable, name], cwd=tmp_path, env=environment, text=True).split()

    [first] = printed("one.py", SCRIPT + "print(key(algorithm))", "1")
    keys = printed("two.py", "# moved down\nUNUSED = 1\n" + SCRIPT + changes, "2")
    assert keys[0] == first and len(set(keys)) == 6


def test_objects_stand_where_names_and_files_do():
    domain = dg.load_domain("railway")
    fitted = dg.fit("agenda", dg.simulate(dialogues=5), iterations=1)
    plan, _ = make_plan({"domains": domain, "users": fitted, "policies": dg.WizardPolicy(0.5), "algorithms": []})
    assert (plan.cells[-1].domain, plan.cells[-1].users) == ("railway", ["fitted agenda"])
    assert plan.cells[-1].policy == "WizardPolicy"
    with pytest.raises(dg.InputError, match="print cannot be sent"):
        make_plan({"algorithms": functools.partial(print, threading.Lock())})
