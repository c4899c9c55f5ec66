"""The manual stays short, its links and paths lead somewhere, and its Python runs."""

import os
import re
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium as gym
import pytest

import dialogue_gym as dg
from dialogue_gym.corpus import write_corpus
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.users.loading import shipped_file

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = [page for page in PAGES[1:] if page.stem not in ("results", "api", "changelog")]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.M | re.S)


def lay_out_files(code, folder):
    """Simulated corpora stand in for the real ones."""
    for name in set(re.findall(r'"([\w.-]+)"', code)):
        if name.endswith(".yaml"):
            shutil.copy(ROOT / "configs/example-domain.yaml", folder / name)
        elif name.startswith("my-") and name.endswith(".json"):
            shutil.copy(shipped_file("bn", "dstc2"), folder / name)
        elif name.startswith(("dstc2-", "dihana-")):
            wizard, options = load_policy("wizard")
            calls = [
                replace(t, notes={"fold": 1 + n % 5})
                for n, t in enumerate(transcripts(wizard, options, 150, len(name)))
            ]
            write_corpus(folder / name, options.load_domain(), calls)
        elif name.endswith(".tar.xz"):
            if not os.environ.get("DIALOGUE_GYM_DATA"):
                pytest.skip("DIALOGUE_GYM_DATA is not set")
            shutil.copy(Path(os.environ["DIALOGUE_GYM_DATA"], name), folder)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_code_runs(page, tmp_path, monkeypatch):
    code = "\n".join(BLOCK.findall(page.read_text("utf-8")))
    monkeypatch.chdir(tmp_path)
    lay_out_files(code, tmp_path)
    if "minari" in code:
        from typer.testing import CliRunner

        from dialogue_gym.cli.main import app

        monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
        assert CliRunner().invoke(app, "simulate --format minari --dialogues 5 --out towninfo-v0").exit_code == 0
    # Only training budgets are written with an underscore, and a test needs none of that length.
    exec(re.sub(r"\b\d+_000\b", "2048", code), {"gym": gym, "dg": dg})


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_manual_stays_short():
    assert len(MANUAL) <= 20
    assert sum(len(page.read_text("utf-8").split()) for page in MANUAL) <= 30_000


def test_the_architecture_names_only_paths_that_exist():
    text = (ROOT / "docs/architecture.md").read_text("utf-8")
    paths = set(re.findall(r"`([\w.]+/[\w./]*|\w+\.py)`", text)) - {"build/site"}
    packages = re.findall(r"^\| `(\w+)`", text.partition("## Packages")[2].partition("\n## ")[0], re.M)
    assert paths and packages
    assert [
        path
        for path in (*paths, *packages)
        if not (ROOT / path).exists() and not (ROOT / "dialogue_gym" / path).exists()
    ] == []


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_the_files_and_modules_that_a_page_names_exist(page):
    text = page.read_text("utf-8")
    paths = re.findall(r"(?<![\w/])(?:agents|benchmarks|configs|dialogue_gym)/[\w./-]*\w", text)
    paths += [module.replace(".", "/") + ".py" for module in re.findall(r"python -m ([\w.]+)", text)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_code_names_only_pages_that_exist():
    folders = "dialogue_gym", "agents", "benchmarks", "configs", "notebooks", "tools"
    files = [file for name in folders for file in (ROOT / name).rglob("*") if file.suffix in (".py", ".yaml", ".ipynb")]
    pages = {page for file in files for page in re.findall(r"docs/[\w-]+\.md", file.read_text("utf-8"))}
    assert pages and [page for page in pages if not (ROOT / page).exists()] == []
