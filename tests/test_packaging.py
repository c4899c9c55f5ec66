import ast
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# Each comes with a declared package, which fixes its version.
BROUGHT_ALONG = {"pydantic_core", "h5py"}


def normal(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def test_every_imported_package_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = (lines for name, lines in project["optional-dependencies"].items() if name != "dev")
    declared, imported = {normal(line) for line in sum(extras, project["dependencies"])}, set()
    for file in (ROOT / "dialogue_gym").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [alias.name for alias in node.names]
                imported |= {name.partition(".")[0] for name in names}
    providers = packages_distributions()
    outside = imported - sys.stdlib_module_names - BROUGHT_ALONG - {"dialogue_gym"}
    assert [name for name in outside if declared.isdisjoint(map(normal, providers.get(name, [name])))] == []


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("make"), reason="needs make and a shell")
@pytest.mark.parametrize(("target", "works"), [("train", True), ("test", False)])
def test_only_make_test_needs_the_pinned_torch(target, works, tmp_path):
    """Each program is a stand-in, which fails as pip does where the pinned release has no wheel."""
    for name in ("python", "dialogue-gym", "ruff", "mypy", "lint-imports", "pytest"):
        (tmp_path / name).write_text('#!/bin/sh\ncase "$*" in *torch==*) exit 1;; esac\n')
        (tmp_path / name).chmod(0o755)
    (tmp_path / "pyproject.toml").touch()
    command = ["make", "-f", ROOT / "Makefile", target, f"BIN={tmp_path}", f"PYTHON={tmp_path / 'python'}"]
    assert (subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 0) == works
