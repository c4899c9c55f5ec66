"""No stale or damaged machine code may run, and no state of the cache may stop a run."""

import os
import subprocess
import sys

import pytest

from dialogue_gym.compiled.fingerprint import fingerprint

DRAW = "import numpy as np; from dialogue_gym.envs.seeds import Seeds; s = Seeds(1); s.reseed([3]); " + (
    "s.draw(np.ones(1, np.int8)); print(s.dialogue)"
)
IMPORTS = {
    "from toy.parts.rules import LIMIT": "parts/rules.py",
    "from toy.parts import rules": "parts/rules.py",
    "from toy.parts import (\n    other,\n    rules as r,\n)": "parts/rules.py",
    "from toy.parts import other, \\\n    rules": "parts/rules.py",
    "import toy.parts.rules": "parts/rules.py",
    "import os, toy.parts.rules as rules": "parts/rules.py",
    "try:\n    from toy.parts.rules import LIMIT\nexcept ImportError:\n    pass": "parts/rules.py",
    "from toy.parts import LIMIT": "parts/__init__.py",
    "import toy.parts.other": "parts/__init__.py",
    "from toy.parts.other import LIMIT": "far.py",
}


def toy_fingerprint(root, statement, edited=None):
    files = dict.fromkeys(["__init__.py", "parts/__init__.py", "parts/rules.py", "far.py", "apart.py"], "LIMIT = 1")
    files |= {"parts/other.py": "from toy.far import LIMIT", "stage.py": statement}
    for name, text in (files | ({edited: "LIMIT = 2"} if edited else {})).items():
        (root / "toy" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "toy" / name).write_text(text + "\n")
    return fingerprint("toy.stage", root)


@pytest.mark.parametrize(("statement", "source"), IMPORTS.items())
def test_the_fingerprint_follows_every_form_of_import(tmp_path, statement, source):
    before = toy_fingerprint(tmp_path / "before", statement)
    assert toy_fingerprint(tmp_path / "edited", statement, source) != before
    assert toy_fingerprint(tmp_path / "unrelated", statement, "apart.py") == before


def draw(cache):
    settings = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_DISABLE_JIT": "0"}
    done = subprocess.run([sys.executable, "-c", DRAW], env=settings, capture_output=True, text=True, check=True)
    return done.stdout, "compiling" in done.stderr


def test_a_damaged_or_unwritable_cache_costs_only_a_compile(tmp_path):
    seed, compiled = draw(tmp_path)
    assert compiled
    (file,) = tmp_path.rglob("*.nbc")
    file.write_bytes(file.read_bytes()[:-200])
    assert draw(tmp_path) == (seed, True)
    assert draw(tmp_path) == (seed, False)
    assert draw(file / "no folder can be here") == (seed, True)
