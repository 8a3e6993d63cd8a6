"""Titles, notes and comments above a table: where they end, and whether that is certain."""

import re
from collections.abc import Sequence
from statistics import mode

from coreset_bench.data import checks
from coreset_bench.data.block import Row
from coreset_bench.data.columns import has_names
from coreset_bench.data.layout import AMOUNT, MISSING, extent, is_number
from coreset_bench.data.options import ReadOptions
from coreset_bench.errors import InputError


def table_start(
    rows: Sequence[Row], numbers: Sequence[int], options: ReadOptions
) -> tuple[int, Row]:
    """The place of the first row, and its cells. Skips nothing that could be part of it."""
    counts = [sum(map(is_number, row)) for row in rows]
    if not any(counts):
        return 0, rows[0]
    usual = mode(count for count in reversed(counts) if count)
    full = [at for at, count in enumerate(counts) if count >= usual]
    width = mode(len(rows[at]) for at in reversed(full))
    data = next(at for at in full if len(rows[at]) <= width)

    def fits(row: Row) -> bool:
        return extent(rows[data]) <= len(row) <= width

    def is_remark(at: int) -> bool:
        mark = re.match(r"(?i)sep=.?$|#+(\s|$)", rows[at][0]) and not counts[at]
        return at < data and bool(mark or (rows[at][0].startswith("#") and not fits(rows[at])))

    # numpy writes "# x y" above two columns.
    above = [row[1:] if row[0] == "#" and len(row) == width + 1 else row for row in rows[:data]]
    headings = [
        at
        for at, row in enumerate(above)
        if options.header is not False and not counts[at] and fits(row) and _heads(row, rows[data])
        if not (is_remark(at) and (is_remark(at + 1) or row[0].lower().startswith("sep=")))
    ]
    named = [at for at in headings if _names_columns(above[at], options)]
    if headings:
        start = (named or headings)[-1]
        first = above[start]
    else:
        start = next(
            at for at, row in enumerate(rows) if at == data or (fits(row) and not is_remark(at))
        )
        first = rows[start]

    def is_title(at: int) -> bool:
        """Neither a point nor another header."""
        alone = sum(bool(cell.strip()) for cell in rows[at]) == 1 < extent(first)
        return bool(headings) and counts[at] < 2 and (bool(named) or alone or not fits(rows[at]))

    if all(is_remark(at) or is_title(at) for at in range(start)):
        return start, first
    cause = f"the table seems to start at row {numbers[start]}, under a title or other lines"
    fix = f"skip them with {options.spell('skip_rows', numbers[start] - 1)}"
    if not (headings or counts[start - 1]) and len(rows[start - 1]) > 1:
        cause = f"row {numbers[start - 1]} has {len(rows[start - 1])} cells, unlike the rows below"
        fix = (
            "as a header, it needs a cell for each column, and decimal commas need quotes; "
            f"if it is a title, use {options.spell('skip_rows', numbers[start] - 1)}"
        )
    raise InputError(f"{cause}; {fix}")


def _heads(row: Row, data: Row) -> bool:
    """It has a word over a number of the data, which a row of missing values has not."""
    over = [cell for cell, below in zip(row, data, strict=False) if is_number(below)]
    return any(not (MISSING.fullmatch(cell) or AMOUNT.match(cell)) for cell in over)


def _names_columns(row: Row, options: ReadOptions) -> bool:
    return has_names(row, options.columns) or checks.names_axes(row)
