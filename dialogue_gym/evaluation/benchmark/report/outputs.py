"""Writing a benchmark's outputs."""

import json
from pathlib import Path

from dialogue_gym.evaluation.benchmark.report import data, figures, tables
from dialogue_gym.evaluation.benchmark.report.markup import latex_table, markdown_table, markdown_text
from dialogue_gym.evaluation.benchmark.report.page import render_page
from dialogue_gym.evaluation.benchmark.results import Results, at_middle_rate
from dialogue_gym.files import write_bytes, write_text


def write_outputs(results: Results, folder: Path) -> None:
    """Write the report, the tables and the data files."""

    def write(name: str, text: str) -> None:
        write_text(folder / name, text, overwrite=True)

    write("results.json", json.dumps(data.to_dict(results), indent=1, ensure_ascii=False) + "\n")
    write("results.csv", data.to_csv(list(map(data.summary_row, results.rows))))
    write("seeds.csv", data.to_csv(list(data.seed_rows(results))))
    write("curves.csv", data.to_csv(list(data.curve_rows(results))))

    ranking, summary = tables.ranking_tables(results), tables.summary_tables(results)
    scores = tables.score_tables(results.rows) + tables.lapse_tables(results)
    incomplete = f"Incomplete: {len(results.missing)} of {len(results.plan.cells)} cells are missing."
    caution = f"{results.plan.note} {incomplete if results.missing else ''}".strip()
    opening = markdown_text(f"{caution} {tables.method(results)}".strip())
    findings = "\n".join(f"- {markdown_text(sentence)}" for sentence in tables.findings(results))
    write("summary.md", _paragraphs(opening, *map(markdown_table, ranking), findings, *map(markdown_table, summary)))
    write("tables.md", _paragraphs(opening, *map(markdown_table, scores)))
    latex = (latex_table(table, caution) for table in ranking + summary + scores)
    write("tables.tex", _paragraphs(r"% \usepackage{booktabs}", *latex))

    if results.rows:
        with figures.style():
            image = figures.to_bytes(figures.heatmaps(at_middle_rate(results.rows)), "png")
        write_bytes(folder / "heatmap.png", image, overwrite=True)
    write("report.html", render_page(results))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts)) + "\n"
