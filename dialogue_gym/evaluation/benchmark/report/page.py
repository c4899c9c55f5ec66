"""The HTML report: one file, with no script and nothing to fetch."""

import json
from base64 import b64encode
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from dialogue_gym.evaluation.benchmark.rates import OWN, in_words
from dialogue_gym.evaluation.benchmark.report import figures, tables
from dialogue_gym.evaluation.benchmark.results import Result, Results, at_middle_rate, grouped


def render_page(results: Results) -> str:
    """The text of report.html."""
    with figures.style():
        overview = bool(results.rows) and _encoded(figures.heatmaps(at_middle_rate(results.rows)))
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    return templates.get_template("page.html").render(
        plan=results.plan,
        in_words=in_words,
        missing=results.missing,
        method=tables.method(results),
        ranking=tables.ranking_tables(results),
        lapses=tables.lapse_tables(results),
        overview=overview,
        findings=tables.findings(results),
        summary=tables.summary_tables(results),
        tasks=[_task(name, rows, results) for name, rows in results.tasks.items()],
        config=json.dumps(results.plan.config, indent=1, ensure_ascii=False),
        settings={
            f"{cell.part} {cell.policy}": ", ".join(f"{k}: {v}" for k, v in cell.settings.items() if k != "seed")
            for cell in results.plan.cells
            if cell.settings
        },
    )


def _task(name: str, rows: list[Result], results: Results) -> dict[str, Any]:
    cell = rows[0].cell
    curves = [curve for curve in results.curves if curve[1].task == name and not curve[1].true_acts]
    numbered = [row for row in rows if row.error_rate != OWN]
    with figures.style():
        drawn = {
            "heatmaps": len(cell.error_rates) > 1 and figures.heatmaps(rows),
            "noise": len({row.error_rate for row in numbered}) > 1 and figures.noise_curves(numbered),
            "learning": bool(curves) and figures.learning_curves(rows, curves),
            "failures": figures.failure_bars(rows),
        }
        images = {key: figure and _encoded(figure) for key, figure in drawn.items()}
    return {"name": name, "tables": tables.score_tables(rows), "policies": grouped(rows, lambda r: r.label), **images}


def _encoded(figure: Any) -> str:
    return b64encode(figures.to_bytes(figure, "svg")).decode()
