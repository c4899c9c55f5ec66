"""Tables as Markdown and as LaTeX, with every name escaped."""

import re

from dialogue_gym.evaluation.benchmark.report.tables import Table

# An underscore inside a word is plain text. The colon, dot and at sign could begin links or emoji.
_MARKDOWN = re.compile(r"[\\`*\[\]<>|&~$#!{}@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.|^[-+=](?= )")
_NUMBERED = re.compile(r"^(\d+)([.)] )")  # would begin a list
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # they would be arguments of the line break before them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "`": r"\textasciigrave{}",
        "±": r"$\pm$",
    }
)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    return _NUMBERED.sub(r"\1\\\2", _MARKDOWN.sub(r"\\\g<0>", text))


def markdown_table(table: Table) -> str:
    """With its title as a heading."""
    rule = ["---"] * table.names + ["---:"] * (len(table.header) - table.names)
    header, *rows = ([markdown_text(text) for text in row] for row in (table.header, *table.rows))
    lines = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    return f"### {markdown_text(table.title)}\n\n{markdown_text(table.note)}\n\n{lines}"


def latex_table(table: Table, note: str = "") -> str:
    """Needs the package booktabs."""
    header, *rows = (" & ".join(text.translate(_LATEX) for text in row) + r" \\" for row in (table.header, *table.rows))
    columns = "l" * table.names + "r" * (len(table.header) - table.names)
    caption = f"{table.title}. {table.note} {note}".strip().translate(_LATEX)
    opening = [r"\begin{table*}", r"\centering\footnotesize", rf"\caption{{{caption}}}"]
    body = [
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join([*opening, *body, r"\end{table*}"])
