"""Write docs/results.md and the README's headline figures from the data files in results/."""

import argparse
import re

import jinja2

from benchmarks.recording import ROOT, load, load_rows, markdown
from dialogue_gym.files import write_text

PAGE, README = ROOT / "docs" / "results.md", ROOT / "README.md"
HEADLINES = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- /figures -->)", re.S)


def table(name, which):
    """A table, and under it where its figures came from."""
    data = load(name)
    source = f"Measured on {data['version']} ({data['date']}, default ids `-{data['ids']}`); {data['hardware']}."
    cost = f" ({max(1, round(data['cpu_seconds'] / 60))} CPU min)" if "cpu_seconds" in data else ""
    return f"{markdown(data['tables'][which])}\n\n*{source} To measure again{cost}:* `{data['command']}`"


def span(name, which, column, *labels):
    """The least and the greatest figure of a column, in the rows that have one of the labels as a cell, or in all."""
    rows = load_rows(name, which)
    if missing := set(labels).difference(*(row.values() for row in rows)):
        raise ValueError(f"the table {which} of {name} has no row {missing.pop()}")
    cells = [row[column].partition(" ± ")[0] for row in rows if not labels or set(labels) & set(row.values())]
    figures = sorted(", ".join(cells).split(", "), key=lambda figure: float(figure.rstrip("%").replace(",", "")))
    return " to ".join(dict.fromkeys([figures[0], figures[-1]]))


def fill(template):
    loader = jinja2.FileSystemLoader(ROOT / "benchmarks" / "page")
    templates = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
    return templates.get_template(template).render(table=table, span=span, load=load)


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    write_text(PAGE, fill("results.md.jinja"), overwrite=True)
    readme = HEADLINES.sub(lambda _: fill("headlines.md.jinja"), README.read_text("utf-8"))
    write_text(README, readme, overwrite=True)


if __name__ == "__main__":
    main()
