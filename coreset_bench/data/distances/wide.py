"""A matrix with a row for each row to be served, and a column for each site."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from coreset_bench.data import checks, layout, totals
from coreset_bench.data.columns import select
from coreset_bench.data.distances.sheet import Distances, Sheet, are_distinct, are_whole
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.series import as_names
from coreset_bench.data.table import UnclearHeader, brief, title
from coreset_bench.errors import InputError
from coreset_bench.kernels.spill import spilled
from coreset_bench.model import Floats
from coreset_bench.model.lookups import refuse_large_matrix

ROW_WORDS = {"from", "origin", "name", "node", "customer", "client", "tract", "place"}
AMOUNTS = {"people", "pop", "residents", "households", "customers", "calls", "orders", "count"}


def open_matrix(path: Path, options: ReadOptions) -> Sheet:
    """Sites may be named by numbers, so a header is told by its corner."""
    try:
        sheet = Sheet.open(path, options)
        if sheet.has_names or options.header is not None or not sheet.is_text:
            return sheet
    except UnclearHeader:
        pass
    sheet = Sheet.open(path, options, header=False)
    columns = [sheet.top(at) for at in range(len(sheet.names))]
    (corner, *below), across = columns[0], [cells[0] for cells in columns[1:]]
    if not (below and across and are_distinct(across) and are_distinct(below)):
        return sheet
    if not corner and (sheet.holds_words(0) or columns[1][1]):
        return Sheet.open(path, options, header=True)
    if corner and not layout.is_number(corner) and are_whole(below):
        return Sheet.open(path, options, header=True)
    is_long = len(columns) == 3 and sheet.holds_words(1)
    if is_long or (layout.is_number(corner) and not (_count_up(across) or _count_up(below))):
        return sheet
    raise InputError(
        "the first row could name the sites or hold distances; say which, with "
        f"{options.spell('header', True)} or {options.spell('header', False)}"
    )


def read_wide(sheet: Sheet, weight: int | None) -> Distances:
    names, sites = sheet.names, _site_columns(sheet, weight)
    others = [at for at in range(len(names)) if at not in {*sites, weight}]
    own, weights = list[pl.DataFrame](), []

    def tables() -> Iterator[list[Floats]]:
        refuse_large_matrix(sheet.table.rows or 0, len(sites))
        for frame, before in sheet.batches():
            refuse_large_matrix(before + len(frame), len(sites))
            columns = frame.get_columns()
            label = pl.Series("row", np.arange(before, before + len(frame)) + 1).cast(pl.String)
            label = sheet.labels(columns[others[0]], before) if others else label
            kept = [columns[at] for at in (*others[1:], weight) if at is not None]
            own.append(pl.DataFrame([label, *kept]))
            if weight is not None:
                weights.append(sheet.weights(columns[weight], before))
            yield [np.ascontiguousarray(sheet.lengths([columns[at] for at in sites], before))]

    [table] = spilled(tables())
    while sheet.has_names and names[sites[-1]] == f"column {sites[-1] + 1}" and len(sites) > 1:
        if table[:, -1].min() < np.inf:
            break
        sites, table = sites[:-1], table[:, :-1]  # Each line ends in a separator.
    rows, labels = pl.concat(own), pl.Series("site", [names[at].strip() for at in sites])
    if rows.columns[0].startswith("column "):
        rows = rows.rename({rows.columns[0]: "row"}) if "row" not in rows else rows
    _refuse_odd_names(rows.to_series(), labels, sheet)
    column = np.concatenate(weights) if weights else None
    used = [names[at] for at in (*others[:1], *sites)]
    ends = " to ".join(dict.fromkeys(brief(names[at]) for at in (sites[0], sites[-1])))
    meaning = "one row for each row, and one column for each site" + f", {ends}" * sheet.has_names
    return Distances(rows, as_names(labels), column, table, used, meaning, "wide")


def _site_columns(sheet: Sheet, weight: int | None) -> list[int]:
    names, options = sheet.names, sheet.options
    if options.columns is not None:
        if weight in (chosen := select(names, options.columns)):
            raise InputError(f"{brief(options.weight)} is named as a site and as the weight")
        return chosen
    sites = [at for at in range(len(names)) if at != weight]
    if sites and _names_rows(sheet, sites[0]):
        sites.pop(0)
    while sites and sheet.holds_words(sites[0]):
        sites.pop(0)
    if not sites:
        last = sheet.top(len(names) - 1)[0]
        raise InputError(f"there is no column of plain numbers; the last one holds {brief(last)}")
    axes = [at for at in sites if len(names[at]) > 2 and checks.AXES.fullmatch(names[at].lower())]
    odd = [at for at in sites if checks.is_label(names[at]) and len(checks.words(names[at])) == 1]
    odd += [at for at in sites if names[at].strip().lower() in AMOUNTS]
    lower = [at for at in sites if names[at].isalpha() and names[at].islower()]
    odd += lower if len(lower) == 1 and len(sites) > 2 else []
    if doubts := sorted({*axes, *odd}):
        rest = [at for at in sites if at not in doubts] or sites
        raise InputError(
            f"{title(names[doubts[0]])} is not named like a site; name the sites, as in "
            f"{checks.spell_columns(sheet.table, rest, options)}"
        )
    return sites


def _names_rows(sheet: Sheet, column: int) -> bool:
    name, cells = sheet.names[column], sheet.top(column)
    words = sum(not (layout.is_number(cell) or layout.MISSING.fullmatch(cell)) for cell in cells)
    if 2 * words > len(cells) or not sheet.has_names:
        return 2 * words > len(cells)
    is_heading = not name[-1].isdigit() and not ROW_WORDS.isdisjoint(checks.words(name))
    if is_heading or name.startswith("column ") or checks.is_label(name):
        return True
    is_own_site = cells[0] == "0" and not _count_up(cells)
    if is_own_site or not (are_whole(cells) and are_distinct(cells)):
        return False
    if are_whole(sheet.names[column + 1 :]) and not name.isdigit():
        return True
    spell, last = sheet.options.spell, len(sheet.names)
    raise InputError(
        f"{title(name)} could name the rows or be a site; give the sites as "
        f"{spell('columns', f'{column + 2}..{last}')} "
        f"or {spell('columns', f'{column + 1}..{last}')}"
    )


def _count_up(cells: list[str]) -> bool:
    steps = (int(float(b)) - int(float(a)) for a, b in pairwise(cells))
    return len(cells) > 2 and are_whole(cells) and all(step == 1 for step in steps)


def _refuse_odd_names(rows: pl.Series, sites: pl.Series, sheet: Sheet) -> None:
    options = sheet.options
    if (again := rows.filter(rows.is_duplicated())).len() and not options.layout:
        raise InputError(
            f"two rows are named {brief(again[0])}; if each line is one pair, use "
            f"{options.spell('layout', 'long')}, or else {options.spell('layout', 'wide')}"
        )
    sheet.refuse_totals_row([rows[-1]])
    if totals.has_label([sites[-1]]) and options.columns is None:
        raise InputError(
            f"the last column, {brief(sites[-1])}, looks like totals; name the sites with "
            f"{options.spell('columns', ['A', 'B'])}"
        )
