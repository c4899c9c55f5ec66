"""Laying results out with a line for each policy, as the heatmap and the tables of scores both do."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from dialogue_gym.evaluation.benchmark.rates import in_words
from dialogue_gym.evaluation.benchmark.results import Result, grouped


@dataclass(frozen=True)
class Panel:
    """Results at one error rate. The columns are users or, where each task has only the one user, tasks."""

    subject: str
    rate: str
    across: str  # what the columns stand for
    columns: list[str]
    lines: dict[str, list[Result]]  # by the policy's label, with a result for each column

    @property
    def scoring(self) -> str:
        return next(iter(self.lines.values()))[0].scoring

    @property
    def has_ceilings(self) -> bool:
        return any(row.ceiling for line in self.lines.values() for row in line)


def panels(rows: list[Result]) -> list[Panel]:
    """Tasks share a panel if they have the same single user, error rate, scoring and policies."""
    tables = grouped(rows, lambda row: (row.task, row.error_rate)).values()
    return list(map(_panel, grouped(tables, _likeness).values()))


def tasks_in_words(rows: list[Result]) -> str:
    """A domain that is in every part is named only once."""
    parts, domains = {row.cell.part for row in rows}, {row.cell.domain for row in rows}
    if any(parts) and len({row.task for row in rows}) == len(parts) * len(domains):
        return f"{listed(row.cell.domain for row in rows)} ({listed(row.cell.part for row in rows)})"
    return listed(row.task for row in rows)


def listed(names: Iterable[str]) -> str:
    """Each once, as in "a, b and c"."""
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last


def _likeness(table: list[Result]) -> Hashable:
    first = table[0]
    if len(first.cell.users) > 1:
        return first.task, first.error_rate
    return first.user, first.error_rate, first.scoring, first.cell.baseline, *(row.label for row in table)


def _panel(tables: list[list[Result]]) -> Panel:
    firsts = [table[0] for table in tables]
    cell, rate = firsts[0].cell, in_words(firsts[0].error_rate)
    lines = grouped((row for table in tables for row in table), lambda row: row.label)
    if len(tables) == 1:
        return Panel(firsts[0].task, rate, "user tested against", cell.users, lines)
    against = f"against {firsts[0].user}"
    if all(row.cell.domain == cell.domain for row in firsts):
        return Panel(f"{cell.domain}, {against}", rate, "part", [row.cell.part for row in firsts], lines)
    if all(row.cell.part == cell.part for row in firsts):
        subject = f"{cell.part}, {against}" if cell.part else f"Tested {against}"
        return Panel(subject, rate, "domain tested in", [row.cell.domain for row in firsts], lines)
    return Panel(f"Tested {against}", rate, "part and domain", [row.task for row in firsts], lines)
