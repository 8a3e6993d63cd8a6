"""A data set's main file, and the files beside it: of sites, of fixed centres, or of its rows."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

import numpy as np

from coreset_bench.data.globs import find_files
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.source import PointFile, naming
from coreset_bench.errors import InputError
from coreset_bench.model import Indices, Points, Space

if TYPE_CHECKING:
    import polars as pl

    from coreset_bench.data.distances.named import NamedRows
    from coreset_bench.data.distances.source import DistanceFile

Source: TypeAlias = "PointFile | DistanceFile"
Rows: TypeAlias = "PointFile | NamedRows"

ADDED = "center", "new", "load", "radius", "space"  # To a file of centres, by `solve`.


class Beside(NamedTuple):
    option: str
    """That named the file."""
    file: str
    columns: str | int | None = None


class Listed(NamedTuple):
    """Points, with the file whose rows they are."""

    source: Rows
    points: Points

    def cells(self, rows: Indices) -> "pl.DataFrame":
        """Of rows in any order."""
        wanted, places = np.unique(rows, return_inverse=True)
        return self.source.take(wanted, self.points[wanted])[places]

    @property
    def name_column(self) -> str | None:
        """The first unused column of text, or else of anything."""
        if not isinstance(self.source, PointFile):
            return self.source.key
        table, added = self.source.table, {*ADDED, *(f"solve_{name}" for name in ADDED)}
        names = [name for name in self.source.left_out if name not in {*table.nested, *added}]
        kinds = dict(zip(table.names, table.kinds, strict=True))
        return min(names, key=lambda name: kinds.get(name) != "text", default=None)

    def names(self, rows: Indices) -> list[str] | None:
        if (column := self.name_column) is None or not len(rows):
            return None
        return ["" if cell is None else str(cell) for cell in self.cells(rows)[column]]


def open_source(
    path: str | os.PathLike[str], options: ReadOptions, space: Space, rows: Beside | None = None
) -> Source:
    """With a file of `rows`, the weight is one of its columns."""
    if not space.lookup:
        if rows:
            raise InputError(f"{options.spell('rows', rows.file)} is only for a matrix or a graph")
        return PointFile(path, options, space)
    from coreset_bench.data.distances.named import read_names
    from coreset_bench.data.distances.source import DistanceFile

    source = DistanceFile(path, replace(options, weight=None) if rows else options, space)
    if rows:
        reading = replace(options_beside(options, rows.columns), weight=options.weight)
        with _naming_option(rows, options), naming(file := _one_file(rows)):
            source.serve(*read_names(file, reading, source.frame[source.key]))
    return source


def read_listed(beside: Beside, like: Source, space: Space) -> Listed:
    """Centres: by their coordinates, or by their names among the sites of given distances."""
    options = options_beside(like.options, beside.columns)
    with _naming_option(beside, options):
        if isinstance(like, PointFile):
            source = PointFile(beside.file, options, space, like=like)
            return Listed(source, source.load().points)
        from coreset_bench.data.distances.named import read_names

        with naming(file := _one_file(beside)):
            rows, places, _ = read_names(file, options, like.sites)
        return Listed(rows, places[:, None].astype(np.float64))


def options_beside(main: ReadOptions, columns: str | int | None) -> ReadOptions:
    """A second file is taken to be written as the first is."""
    same = ("quotes", "decimal_comma", "encoding", "as_flags")
    return ReadOptions(columns, **{name: getattr(main, name) for name in same})


def _one_file(beside: Beside) -> Path:
    first, *more = find_files(beside.file)
    if more:
        raise InputError("names are read from one file; join the parts first")
    return first


@contextmanager
def _naming_option(beside: Beside, options: ReadOptions) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        flag = f"--{beside.option}"
        text = str(error).replace("--columns", f"{flag}-columns")
        raise InputError(f"{flag if options.as_flags else beside.option + ':'} {text}") from None
