"""One small benchmark with training, in a domain whose names mean something in every output format."""

import csv
import json
import re
import shutil
from base64 import b64decode
from dataclasses import replace
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from typer.testing import CliRunner

import dialogue_gym as dg
from dialogue_gym.cli.main import app
from dialogue_gym.evaluation.benchmark.folder import Folder
from dialogue_gym.evaluation.benchmark.report import figures
from dialogue_gym.evaluation.benchmark.report.markup import latex_table, markdown_text
from dialogue_gym.evaluation.benchmark.report.tables import Table
from dialogue_gym.evaluation.benchmark.results import at_middle_rate, collect
from dialogue_gym.evaluation.benchmark.running import benchmark

NAME = r"=1+1 <i>a</i> $\b$ [/red] *c*|d_ &e"
USER = "_[b]:smile:%#"
SPECIES = "<script>alert(1)</script>"
CONFIG = f"""
domains: pets.yaml
users: [agenda, {{name: '{USER}', use: bn}}]
error_rates: [0, 0.3]
dialogues: 60
baselines: [handcrafted, random]
train_users: agenda
seeds: 2
settings: {{steps: 256, hidden: [8]}}
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def rows_of(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("benchmark")
    domain = (Path(__file__).parents[2] / "configs/example-domain.yaml").read_text()
    (folder / "pets.yaml").write_text(domain.replace("pet-shelter", f"'{NAME}'").replace("dog", SPECIES))
    (folder / "suite.yaml").write_text(CONFIG)
    result = CliRunner().invoke(app, ["benchmark", f"{folder}/suite.yaml", "--out", f"{folder}/out", "--workers", "1"])
    assert result.exit_code == 0, result.output
    return folder / "out", result.stdout


def test_each_row_is_what_evaluate_gives(done):
    out, _ = done
    rows = rows_of(out / "seeds.csv")
    assert len(rows) == 4 * 2 * 2
    for row in rows:
        policy = out / row["run"] if row["run"] else row["policy"]
        options = {"user": "bn" if row["user"] == USER else "agenda", "error_rate": float(row["error_rate"])}
        expected = dg.evaluate(policy, dialogues=60, domain=out.parent / "pets.yaml", **options)
        assert [float(row[name]) for name in ("success", "score", "turns")] == pytest.approx(
            [expected.success, expected.score, expected.turns], abs=1e-6
        )


def test_json_holds_versions_settings_and_seeds(done):
    data = json.loads((done[0] / "results.json").read_text(encoding="utf-8"))
    assert {"dialogue-gym", "behaviour", "torch", "python"} <= data["versions"].keys()
    assert [(cell["seed"], cell["settings"]["steps"]) for cell in data["cells"][2:]] == [(0, 256), (1, 256)]
    assert {row["domain"] for row in data["results"]} == {NAME} and len(data["best"]) == 4


def test_names_stay_text_in_the_terminal_and_in_spreadsheets(done):
    out, printed = done
    assert NAME in printed and USER in printed
    for name in "results.csv", "seeds.csv", "curves.csv":
        assert {row["domain"] for row in rows_of(out / name)} == {"'" + NAME}


def test_the_page_is_self_contained_and_keeps_names_as_text(done):
    page = Page((done[0] / "report.html").read_text(encoding="utf-8"))
    assert not page.tags & {"script", "i", "link"} and NAME in page.texts
    assert any(SPECIES in text and "End> failure" in text for text in page.texts)
    images = [ElementTree.fromstring(b64decode(link.partition(",")[2])) for link in page.links if link[0] != "#"]
    assert page.texts.index("over the next") < page.texts.index("Each policy in each test")
    assert not any("at most" in text for text in page.texts)
    heatmap, _, noise, learning, failures = ("".join(image.itertext()) for image in images)
    assert "".join(NAME.split()) in "".join(heatmap.split()) and USER in noise
    assert "training steps" in learning and "share of dialogues" in failures


def test_markdown_renders_names_as_typed(done):
    render = MarkdownIt().enable(["table", "strikethrough"]).render
    page = Page(render((done[0] / "summary.md").read_text(encoding="utf-8")))
    assert NAME in page.texts and USER in page.texts
    for text in "[a](b)", "![a](b)", "`a`", "~~a~~", "__a__", "&amp;", "# a", "- a", "12. a", "a\\", "<http://a>":
        assert Page(render(markdown_text(text))).texts[0] == text
    assert markdown_text("maskable_ppo at 0.15. Gain: -1.2") == "maskable_ppo at 0.15. Gain: -1.2"


def test_latex_gets_no_command_from_a_name(done):
    text = latex_table(Table("50%", "", ["a"], [[r"[1] \input{x} $a_b^c$ & #~ ±"]], 1))
    expected = r"{[}1{]} \textbackslash{}input\{x\} \$a\_b\textasciicircum{}c\$ \& \#\textasciitilde{} $\pm$ \\"
    assert expected in text and r"\caption{50\%.}" in text
    assert not re.search(r"\\b\b|<i>", (done[0] / "tables.tex").read_text(encoding="utf-8"))


def test_long_names_in_the_heatmap_neither_overlap_nor_leave_the_picture(done):
    rows = at_middle_rate(collect(Folder(done[0])).rows)
    long = "Überlänge-" * 9

    def renamed(row, domain):
        cell = row.cell.model_copy(update={"domain": long + domain, "users": [long + user for user in row.cell.users]})
        return replace(row, label=long + row.label, user=long + row.user, cells=[cell])

    with figures.style():
        figure = figures.heatmaps([renamed(row, domain) for domain in "abcd" for row in rows])
        figure.draw_without_rendering()
        texts = [t for axes in figure.axes for t in (axes.title, *axes.get_xticklabels(), *axes.get_yticklabels())]
        boxes = [text.get_window_extent() for text in texts if "Über" in text.get_text()]
    assert len(boxes) > 12 and not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_rerun_runs_nothing_and_gives_the_same_files(done, tmp_path):
    out, notes = shutil.copytree(done[0], tmp_path / "out"), []
    benchmark(done[0].parent / "suite.yaml", out, progress=lambda *note: notes.append(note))
    assert notes == [(4, 4, "0 to run")] and not (out / "earlier").exists()
    for name in "results.json", "report.html", "heatmap.png":
        assert (out / name).read_bytes() == (done[0] / name).read_bytes()


def test_other_tests_reuse_the_training_and_keep_the_earlier_outputs(done, tmp_path):
    out, config = shutil.copytree(done[0], tmp_path / "out"), done[0].parent / "changed.yaml"
    run = min((out / "runs").iterdir())
    config.write_text(CONFIG.replace("[0, 0.3]", "0") + f"test_seed: 5\npolicies: {{name: kept, use: '{run}'}}")
    (run / "curve.csv").write_text("steps,score\n0,1\n123456,2\n")  # a new training would replace this
    results = benchmark(config, out, workers=1)
    assert not results.missing and any(curve[-1]["steps"] == 123456 for *_, curve in results.curves)
    kept, learned = (row for row in results.rows if row.user == "agenda" and row.label not in ("handcrafted", "random"))
    assert any((kept.dialogues[0] == seed).all() for seed in learned.dialogues)
    assert (out / "earlier/1/results.csv").read_bytes() == (done[0] / "results.csv").read_bytes()
    assert {row["test_seed"] for row in rows_of(out / "results.csv")} == {"5"}
