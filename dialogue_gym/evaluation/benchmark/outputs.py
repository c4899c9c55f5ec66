"""Writing a benchmark's outputs."""

import json
from pathlib import Path

from dialogue_gym.evaluation.benchmark import data, figures, tables
from dialogue_gym.evaluation.benchmark.markup import latex_table, markdown_table, markdown_text
from dialogue_gym.evaluation.benchmark.page import render_page
from dialogue_gym.evaluation.benchmark.results import Results, at_middle_rate
from dialogue_gym.files import atomic_path, write_text


def write_outputs(results: Results, folder: Path) -> None:
    def write(name: str, text: str) -> None:
        write_text(folder / name, text, overwrite=True)

    write("results.json", json.dumps(data.to_dict(results), indent=1, ensure_ascii=False) + "\n")
    write("results.csv", data.to_csv(list(map(data.summary_row, results.rows))))
    write("seeds.csv", data.to_csv(list(data.seed_rows(results))))
    write("curves.csv", data.to_csv(list(data.curve_rows(results))))

    summary, scores = tables.summary_tables(results), tables.score_tables(results.rows)
    incomplete = f"Incomplete: {len(results.missing)} of {len(results.plan.cells)} cells are missing."
    caution = f"{results.plan.note} {incomplete if results.missing else ''}".strip()
    opening = markdown_text(f"{caution} {tables.method(results)}".strip())
    findings = "\n".join(f"- {markdown_text(sentence)}" for sentence in tables.findings(results))
    write("summary.md", _paragraphs(opening, findings, *map(markdown_table, summary)))
    write("tables.md", _paragraphs(opening, *map(markdown_table, scores)))
    write("tables.tex", _paragraphs(r"% \usepackage{booktabs}", *(latex_table(t, caution) for t in summary + scores)))

    if results.rows:
        with figures.style(), atomic_path(folder / "heatmap.png", overwrite=True) as file:
            file.write_bytes(figures.to_bytes(figures.heatmaps(at_middle_rate(results.rows)), "png"))
    write("report.html", render_page(results))


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts)) + "\n"
