"""A line for each distance: a matrix in long form, or a graph's edges."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from coreset_bench.data import checks
from coreset_bench.data.columns import select
from coreset_bench.data.distances.sheet import Distances, Sheet, are_distinct, are_whole
from coreset_bench.data.table import brief
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices
from coreset_bench.model.lookups import (
    MAX_CELLS,
    refuse_large_graph,
    refuse_large_matrix,
    shortest_edges,
)
from coreset_bench.wording import count_text

STARTS = re.compile(r"from\w*|orig(in)?(id)?|source|src|start|u|customer|client")
ENDS = re.compile(r"to(id|node)?|dest\w*|target|dst|end|v|site|facility|depot")
LENGTHS = re.compile(
    r"dist\w*|len(gth)?|\w*time|duration|min(ute)?s?|sec(ond)?s|hours|cost|km|met(er|re)s|miles?|w"
)
MOST_COLUMNS = 8  # Of a long table whose headings do not tell.


class Pairs(NamedTuple):
    starts: pl.Series
    ends: pl.Series
    lengths: Floats
    weights: Floats | None
    used: list[str]


def is_long(sheet: Sheet, weight: int | None) -> bool:
    options = sheet.options
    if options.layout:
        return options.layout == "long"
    columns = _free_columns(sheet, weight)
    if options.columns is not None:
        columns = select(sheet.names, options.columns)
    elif _by_headings(sheet, columns):
        return True
    # A wide table has one column, at the left, in which no name comes twice.
    words = [at for at in columns[:MOST_COLUMNS] if sheet.holds_words(at)]
    if words and len(columns) <= MOST_COLUMNS:
        is_wide = words[0] == columns[0] and are_distinct(sheet.top(words[0]))
        return not is_wide or options.columns is not None or (len(columns) == 3 and bool(words[1:]))
    if len(columns) != 3 or not sheet.table.may_hold_labels:
        return False
    if _by_headings(sheet, columns):
        return True
    first, second = (sheet.top(at) for at in columns[:2])
    if not are_whole(first + second) or (
        are_distinct(first) and sheet.names[0] == "column 1" and sheet.has_names
    ):
        return False
    raise InputError(
        f"{', '.join(brief(sheet.names[at]) for at in columns)} could be pairs with their "
        "distances, or distances to three sites; say which, "
        f"with {options.spell('layout', 'long')} or {options.spell('layout', 'wide')}"
    )


def read_long(sheet: Sheet, weight: int | None) -> Distances:
    def refuse_many(count: int) -> None:
        if count > MAX_CELLS // 5:
            raise InputError(f"a matrix in long form may have up to {MAX_CELLS // 5:,} lines")

    pairs = _read(sheet, _columns(sheet, weight, "ROW,SITE,DISTANCE", (3,)), weight, refuse_many)
    rows, at_row = _numbered(pairs.starts, sheet)
    sites, at_site = _numbered(pairs.ends, sheet)
    refuse_large_matrix(len(rows), len(sites))
    table = np.full((len(rows), len(sites)), np.inf)
    table[at_row, at_site] = pairs.lengths
    for at in np.flatnonzero(table[at_row, at_site] != pairs.lengths)[:1].tolist():
        pair = f"{brief(pairs.starts[at])} to {brief(pairs.ends[at])}"
        raise InputError(f"the distance from {pair} is given twice, and differs; keep one")
    own, weights = [rows], None
    if pairs.weights is not None and weight is not None:
        weights = np.zeros(len(rows))
        weights[at_row] = pairs.weights
        for at in np.flatnonzero(weights[at_row] != pairs.weights)[:1].tolist():
            swapped = sheet.options.spell("columns", [pairs.used[at] for at in (1, 0, 2)])
            raise InputError(
                f"{brief(pairs.starts[at])} has more than one weight; if it is a site and not a "
                f"row to be served, use {swapped}"
            )
        own.append(pl.Series(sheet.names[weight], weights))
    start, end, length = map(brief, pairs.used)
    meaning = f"{start} names the rows, {end} the sites, and {length} holds the distances"
    return Distances(pl.DataFrame(own), sites, weights, table, pairs.used, meaning)


def read_edges(sheet: Sheet) -> Distances:
    columns = _columns(sheet, None, "FROM,TO,LENGTH", (2, 3))
    pairs = _read(sheet, columns, None, lambda count: refuse_large_graph(0, count))
    nodes, numbers = _numbered(pl.concat([pairs.starts, pairs.ends]).alias("node"), sheet)
    refuse_large_graph(len(nodes), len(pairs.lengths))
    _refuse_other_first_row(sheet, pairs, nodes)
    starts, ends = np.split(numbers, 2)
    if unknown := int((pairs.lengths == np.inf).sum()):
        sheet.notes[f"Left out {count_text(unknown, 'edge')} with no finite length"] = None
    edges = shortest_edges(starts, ends, pairs.lengths, len(nodes))
    if parallel := int(((starts != ends) & (pairs.lengths < np.inf)).sum()) - edges.nnz:
        sheet.notes[f"Left out {count_text(parallel, 'parallel edge')}; the shortest counts"] = None
    start, end, *length = map(brief, pairs.used)
    lengths = f"of the lengths in {length[0]}" if length else "each of length 1"
    meaning = f"{count_text(len(starts), 'edge')} from {start} to {end}, {lengths}"
    return Distances(nodes.to_frame(), nodes, None, edges, pairs.used, meaning)


def _free_columns(sheet: Sheet, weight: int | None) -> list[int]:
    """Less the weight, and the numbers that pandas and R put before the rows."""
    is_index = sheet.has_names and sheet.names[0] == "column 1" and sheet.table.kinds[0] == "id"
    return [at for at in range(is_index and len(sheet.names) > 3, len(sheet.names)) if at != weight]


def _by_headings(sheet: Sheet, columns: list[int]) -> list[int]:
    """The three columns, if each is the only one that could be meant."""

    def headed(pattern: re.Pattern[str], among: list[int]) -> list[int]:
        return [at for at in among if any(map(pattern.fullmatch, checks.words(sheet.names[at])))]

    starts, ends = headed(STARTS, columns), headed(ENDS, columns)
    rest = [at for at in columns if at not in starts + ends]
    lengths = headed(LENGTHS, rest) or headed(re.compile("weight"), rest)
    if not lengths and len(rest) == 1 and not checks.is_label(sheet.names[rest[0]]):
        lengths = rest
    is_clear = len(starts) == len(ends) == len(lengths) == 1 and starts != ends
    return starts + ends + lengths if is_clear else []


def _columns(sheet: Sheet, weight: int | None, example: str, sizes: tuple[int, ...]) -> list[int]:
    options, columns = sheet.options, _free_columns(sheet, weight)
    if options.columns is not None:
        if len(chosen := select(sheet.names, options.columns)) in sizes:
            return chosen
    elif named := _by_headings(sheet, columns):
        length = sheet.names[named[2]]
        if any(LENGTHS.fullmatch(word) or word == "weight" for word in checks.words(length)):
            return named
        raise InputError(
            f"{brief(length)} is not named like a distance; if it is one, use "
            f"{options.spell('columns', [sheet.names[at] for at in named])}"
        )
    elif len(columns) in sizes and _are_in_order(sheet, columns):
        return columns
    listed = ", ".join(map(brief, sheet.names[:12]))
    wide = "" if 2 in sizes else f"; or for a column a site, use {options.spell('layout', 'wide')}"
    raise InputError(
        f"among {listed}, name the columns of the pairs in this order: "
        f"{options.spell('columns', example.split(','))}{wide}"
    )


def _are_in_order(sheet: Sheet, columns: list[int]) -> bool:
    """No heading says otherwise, and the first is not a wide table's empty corner."""
    for at, own in zip(columns, (STARTS, ENDS, LENGTHS), strict=False):
        words = checks.words(sheet.names[at])
        roles = [role for role in (STARTS, ENDS, LENGTHS) if any(map(role.fullmatch, words))]
        if roles and own not in roles:
            return False
    has_corner = sheet.has_names and sheet.names[columns[0]].startswith("column ")
    return not (has_corner or any(map(sheet.holds_words, columns[2:])))


def _read(
    sheet: Sheet, columns: list[int], weight: int | None, refuse_many: Callable[[int], None]
) -> Pairs:
    starts, ends, lengths, weights = [], [], [], []
    refuse_many(sheet.table.rows or 0)
    for frame, before in sheet.batches():
        refuse_many(before + len(frame))
        start, end, *length = map(frame.to_series, columns)
        starts.append(sheet.labels(start, before))
        ends.append(sheet.labels(end, before))
        lengths.append(sheet.lengths(length, before)[:, 0] if length else np.ones(len(frame)))
        if weight is not None:
            weights.append(sheet.weights(frame.to_series(weight), before))
    sheet.refuse_totals_row([starts[-1][-1], ends[-1][-1]])
    joined = np.concatenate(weights) if weights else None
    used = [sheet.names[at] for at in columns]
    return Pairs(pl.concat(starts), pl.concat(ends), np.concatenate(lengths), joined, used)


def _numbered(labels: pl.Series, sheet: Sheet) -> tuple[pl.Series, Indices]:
    """The names, in order if they are whole numbers and else as they come; and each label's."""
    names = labels.unique(maintain_order=True)
    if not (values := names.str.to_integer(strict=False)).has_nulls():
        names = names[values.arg_sort()]
    elif not sheet.options.exact_names:
        _refuse_respellings(names, sheet)
    numbers = labels.replace_strict(names, np.arange(len(names)), return_dtype=pl.Int64)
    return names, numbers.to_numpy()


def _refuse_respellings(names: pl.Series, sheet: Sheet) -> None:
    """One place under two spellings would silently become two, each with some of its ways."""
    plain = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")
    plain = plain.str.replace_all(r"\s+", " ").str.replace_all(r"\p{C}", "")
    for again in plain.filter(plain.is_duplicated()).head(1):
        one, other = map(brief, names.filter(plain == again).head(2))
        raise InputError(
            f"{one} and {other} look like one place; spell it one way, or keep them apart with "
            f"{sheet.options.spell('exact_names', True)}"
        )


def _refuse_other_first_row(sheet: Sheet, pairs: Pairs, nodes: pl.Series) -> None:
    spell = sheet.options.spell
    if sheet.options.header is not None or not sheet.is_text:
        return
    if not sheet.has_names and pairs.ends[0] == str(len(pairs.lengths) - 1) and len(nodes) > 2:
        values = nodes.str.to_integer(strict=False)
        if pairs.starts[0] in (str(len(nodes)), str(len(nodes) - 1), str(values.sort()[-2])):
            raise InputError(
                "the first row looks like the numbers of nodes and edges; skip it with "
                f"{spell('skip_rows', sheet.table.first_row)}, "
                f"or keep it with {spell('header', False)}"
            )
    is_headed = any(map(STARTS.fullmatch, checks.words(pairs.used[0])))
    if sheet.has_names and len(pairs.used) == 2 and sheet.holds_words(0) and not is_headed:
        raise InputError(
            f"the first row could be a header or an edge; say which, with {spell('header', True)} "
            f"or {spell('header', False)}"
        )
