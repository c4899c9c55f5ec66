"""Where a table ends on its sheet, when a second table stands under it or a legend beside it."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, groupby, islice, pairwise

from dialogue_gym.domains.tables.table import Grid, Row, is_numeric, means_nothing
from dialogue_gym.domains.tables.vocabulary import LEGEND, NAME, PROSE, SIDE_TABLE, is_usual_header, naming_rank

_SAMPLE = 200  # rows from which to learn what a table holds
_FIRST_HEADERS = NAME.spelt | LEGEND.spelt | SIDE_TABLE.spelt


def start_of_next_table(header: Row, body: Grid) -> int | None:
    """The number of the first row of another table, or of its title."""
    numbers, rows = list(body), list(body.values())
    above: list[Counter[str]] = [Counter() for _ in range(max(map(len, rows), default=0))]
    names, start = set(_filled(header).values()), None
    for index, (before, number) in enumerate(pairwise(numbers), 1):
        if index <= _SAMPLE and len(entity := _filled(rows[index - 1])) > 1:
            for at, cell in entity.items():
                above[at][cell] += 1
        if len(rows[index]) - rows[index].count("") < 2:
            start = start or number
            continue
        if index > 1 and (start or number > before + 1 or rows[index][0].lower() in _FIRST_HEADERS):
            own = _filled(rows[index])
            is_new = not any(cell in above[at] for at, cell in own.items()) and set(own.values()) != names
            if is_new and _heads_another_table(own, rows[index + 1 : index + 21], above):
                return start or number
        start = None
    return None


def _heads_another_table(own: dict[int, str], following: Sequence[Row], above: list[Counter[str]]) -> bool:
    """One sign is not enough, as a section of the same table may also begin after an empty row."""
    below = [cells for cells in map(_filled, following) if len(cells) > 1]
    in_use = [at for at, usual in enumerate(above) if usual.total() > max(map(Counter.total, above)) / 2]
    with_figures = [at for at in in_use if at in own and all(map(_has_digit, above[at]))]
    if not below or any(cells.get(at) == cell for cells in below for at, cell in own.items()):
        return False
    headers = sum(is_usual_header(cell) or LEGEND.cover(cell) or SIDE_TABLE.cover(cell) for cell in own.values())
    if headers < 2 and own.get(0, "").lower() not in _FIRST_HEADERS and any(_has_digit(own[at]) for at in with_figures):
        return False
    categories = [at for at in in_use if len(above[at]) < above[at].total()]
    is_foreign = not any(cells.get(at) in above[at] for cells in below for at in categories)
    words = [at for at, cell in own.items() if not _has_digit(cell) and not means_nothing(cell)]
    signs = (
        min(headers, 2),
        bool(categories) and is_foreign,
        is_foreign and any(at in with_figures or all(_has_digit(c.get(at, "")) for c in below) for at in words),
        is_foreign and not set(own) >= set(in_use) and all(cells.keys() <= own.keys() for cells in below),
        is_foreign and any(not above[at] for at in own),
    )
    return sum(signs) > 1


def columns_beside(header: Row, body: Grid, hidden: frozenset[int]) -> list[int]:
    """The columns of lists that stand apart from the table, and whose rows are not its rows."""
    names, used = _in_use(header, body, hidden)
    is_legend = {at for at in used[2:-1] if LEGEND.cover(names[at]) and LEGEND.cover(names[at + 1])}
    starts = {at for before, at in pairwise(used) if at > before + 1 or (at in is_legend and before not in is_legend)}
    blocks = [list(block) for _, block in groupby(used, lambda at: sum(start <= at for start in starts))]
    if len(blocks) < 2:
        return []
    rows_of = [[i for i, row in enumerate(body.values()) if "".join(row[b[0] : b[-1] + 1]).strip()] for b in blocks]
    table, its_rows = max(zip(blocks, rows_of, strict=True), key=lambda pair: _weight(pair[0], pair[1], names))
    level = [b for b, rows in zip(blocks, rows_of, strict=True) if rows == its_rows and len(b) > 1]
    level = [block for block in level if _weight(block, its_rows, names)]
    if table in level:  # of two tables with the same rows, the wider need not be the one that is meant
        table = max(level, key=lambda b: (_has_names(b, names, body), not SIDE_TABLE.cover(names[b[0]])))
    main = set(its_rows)
    beside = []
    for block, rows in zip(blocks, rows_of, strict=True):
        called = " ".join(names[at] for at in block)
        is_compact = bool(rows) and len(rows) >= 0.75 * (rows[-1] - rows[0] + 1)
        cells = [row[block[0]] for row in islice(body.values(), _SAMPLE) if "".join(row[block[0] :][:1])]
        is_list = len(block) > 1 or (len(set(cells)) == len(cells) > 1 and not PROSE.occur_in(called))
        has_own_names = len(block) > 1 and (naming_rank(names[block[0]]) or SIDE_TABLE.cover(names[block[0]]))
        lists_others = len(set(cells)) == len(cells) and not any(map(is_numeric, cells))
        most_rows = (len(main) if lists_others else len(main) - 1) if has_own_names else 0.7 * len(main)
        is_unaligned = len(rows) <= most_rows or not main.issuperset(rows)
        is_own = block is table or (block[0] - 1 in used and set(rows) == main)  # as a song has a key
        if is_compact and not is_own and ((is_list and is_unaligned) or (len(block) > 1 and LEGEND.cover(called))):
            beside += block
    return beside if len(beside) < len(used) - 1 else []


def columns_past_a_gap(header: Row, body: Grid, hidden: frozenset[int], beside: Sequence[int]) -> list[int]:
    """Those that count as the table's own, though an empty column parts them from its first."""
    own = [at for at in _in_use(header, body, hidden)[1] if at not in beside]
    return [at for place, at in enumerate(own) if at > own[0] + place and at not in hidden]


def _in_use(header: Row, body: Grid, hidden: frozenset[int]) -> tuple[Row, list[int]]:
    """The header, as wide as the widest row, and the columns that are not empty."""
    width = max(map(len, chain([header], body.values())))
    names = [*header, *[""] * width][:width]
    return names, [
        at
        for at in range(width)
        if names[at] or at in hidden or any(at < len(row) and row[at].strip() for row in body.values())
    ]


def _has_names(block: list[int], names: Row, body: Grid) -> bool:
    """Going by a header, or by a column whose cells all differ and are no codes or numbers."""
    columns = (["".join(row[at : at + 1]) for row in islice(body.values(), _SAMPLE)] for at in block)
    are_names = (len(set(cells)) == len(cells) and not any(map(_has_digit, cells)) for cells in columns)
    return any(naming_rank(names[at]) for at in block) or any(are_names)


def _weight(block: list[int], rows: list[int], names: Row) -> int:
    """The table itself is the block with the most cells under names."""
    return len(rows) * sum(bool(names[at]) and not LEGEND.cover(names[at]) for at in block)


def _filled(row: Row) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(row) if cell.strip()}


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
