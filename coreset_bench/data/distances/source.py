"""A matrix's or a graph's file as a data set."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from coreset_bench.data.columns import select
from coreset_bench.data.distances.named import NamedRows
from coreset_bench.data.distances.pairs import is_long, read_edges, read_long
from coreset_bench.data.distances.sheet import Distances, Sheet
from coreset_bench.data.distances.wide import open_matrix, read_wide
from coreset_bench.data.globs import find_files
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.source import naming
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices, PointSet, Space


class DistanceFile(NamedRows):
    """It is read whole when it is opened. Its rows are those to be served."""

    def __init__(self, path: str | os.PathLike[str], options: ReadOptions, space: Space) -> None:
        first, *more = paths = find_files(path)
        with naming(first):
            if more:
                raise InputError("distances are read from one file; join the parts first")
            sheet, found = _edges(first, options) if space.is_on_edges else _matrix(first, options)
        weight = found.rows.columns[-1] if found.weights is not None else None
        key = found.rows.columns[0]
        super().__init__(str(path), paths, options, sheet.table, found.rows, key, weight)
        self.sites, self.meaning = found.sites, found.meaning
        self.notes = [*sheet.table.notes, *sheet.notes]
        self.left_out = [name for name in sheet.names if name not in {*found.used, weight}]
        if isinstance(found.given, np.ndarray):
            self._data = PointSet(found.given, found.weights)
        else:
            nodes = np.arange(len(found.sites), dtype=np.float64)[:, None]
            self._data = PointSet(nodes, edges=found.given)

    def serve(self, rows: NamedRows, places: Indices, weights: Floats | None) -> None:
        """From here on its rows are those of another file, which names them."""
        self._data = replace(self._data, points=self._data.points[places], weights=weights)
        self.paths, self.table = [*self.paths, *rows.paths], rows.table
        self.frame, self.key, self.weight = rows.frame, rows.key, rows.weight

    def load(
        self, progress: Callable[[int], None] | None = None, float16: bool = False
    ) -> PointSet:
        return self._data

    def every_site(self) -> NamedRows:
        frame = self.sites.to_frame()
        return NamedRows(self.pattern, self.paths, self.options, self.table, frame, self.sites.name)


def _edges(path: Path, options: ReadOptions) -> tuple[Sheet, Distances]:
    if options.weight is not None:
        rows = options.spell("rows", "FILE")
        raise InputError(f"the weights of a graph's nodes come from a file of them: {rows}")
    if options.layout == "wide":
        raise InputError("a graph is read as a list of edges, and has no wide layout")
    sheet = Sheet.open(path, options)
    return sheet, read_edges(sheet)


def _matrix(path: Path, options: ReadOptions) -> tuple[Sheet, Distances]:
    sheet = Sheet.open(path, options) if options.layout == "long" else open_matrix(path, options)
    weight = None if options.weight is None else select(sheet.names, [options.weight])[0]
    found = (read_long if is_long(sheet, weight) else read_wide)(sheet, weight)
    return sheet, _with_own_sites(found, sheet)


def _with_own_sites(found: Distances, sheet: Sheet) -> Distances:
    """Tables of places against the same places often leave out the diagonal, or a whole half."""
    names, table, spell = found.rows.to_series(), np.asarray(found.given), sheet.options.spell
    shared = found.sites.filter(found.sites.is_in(names.implode()))
    if not len(shared) or names.is_duplicated().any():
        return found
    rows, sites = (_places(shared, each) for each in (names, found.sites))
    if len(shared) > 1 and not sheet.options.layout and len(shared) + 1 >= max(table.shape):
        given = table[np.ix_(rows, sites)] < np.inf
        if (given != given.T).sum() == len(shared) * (len(shared) - 1):
            raise InputError(
                "every pair is given in one direction only; fill in the other, or if there is no "
                f"way back, say {spell('layout', found.layout)}"
            )
    if sheet.options.zero_diagonal is False or (table[rows, sites] < np.inf).any():
        return found
    are_numbers = not shared.str.to_integer(strict=False).has_nulls()
    if are_numbers and len(shared) < max(table.shape) and not sheet.options.zero_diagonal:
        raise InputError(
            f"no distance is given from row {shared[0]} to site {shared[0]}; if they are one "
            f"place, use {spell('zero_diagonal', True)}, or else {spell('zero_diagonal', False)}"
        )
    table = table if table.flags.writeable else table.copy()
    table[rows, sites] = 0
    sheet.notes["Took a row to be at 0 from the site of its own name"] = None
    return found._replace(given=table)


def _places(names: pl.Series, among: pl.Series) -> Indices:
    return names.replace_strict(among, np.arange(len(among)), return_dtype=pl.Int64).to_numpy()
