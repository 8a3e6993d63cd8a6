"""Files of centres: those that exist already, and the one that `solve` writes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from coreset_bench.data import PointFile, ReadOptions
from coreset_bench.errors import InputError
from coreset_bench.model import Indices, Points, Space

if TYPE_CHECKING:
    import polars as pl

ADDED = "center", "new", "load", "radius", "space"


class Listed(NamedTuple):
    """Points, with the file whose rows they are."""

    source: PointFile
    points: Points

    def cells(self, rows: Indices) -> "pl.DataFrame":
        """Of rows in any order."""
        wanted, places = np.unique(rows, return_inverse=True)
        return self.source.take(wanted, self.points[wanted])[places]

    @property
    def name_column(self) -> str | None:
        """The first unused column of text, or else of anything."""
        table, added = self.source.table, {*ADDED, *(f"solve_{name}" for name in ADDED)}
        names = [name for name in self.source.left_out if name not in {*table.nested, *added}]
        kinds = dict(zip(table.names, table.kinds, strict=True))
        return min(names, key=lambda name: kinds.get(name) != "text", default=None)

    def names(self, rows: Indices) -> list[str] | None:
        if (column := self.name_column) is None or not len(rows):
            return None
        return ["" if cell is None else str(cell)[:40] for cell in self.cells(rows)[column]]


def beside(main: ReadOptions, columns: str | int | None) -> ReadOptions:
    """A second file is taken to be written as the first is."""
    same = {name: getattr(main, name) for name in ("quotes", "decimal_comma", "encoding")}
    return ReadOptions(columns, as_flags=True, **same)


def read_listed(flag: str, file: str, columns: str | None, like: PointFile, space: Space) -> Listed:
    """`flag` is the option that named the file."""
    try:
        source = PointFile(file, beside(like.options, columns), space, like=like)
        return Listed(source, source.load().points)
    except InputError as error:
        raise InputError(f"{flag} {str(error).replace('--columns', f'{flag}-columns')}") from None


def own_cells(parts: Sequence[tuple["pl.DataFrame", int]], without: set[str]) -> "list[pl.Series]":
    """Parts of so many rows, one below another. A column is empty where a part lacks it."""
    import polars as pl

    columns = []
    for name in dict.fromkeys(name for frame, _ in parts for name in frame.columns):
        if name in without:
            continue
        cells = [
            cell
            for frame, count in parts
            for cell in (frame[name].to_list() if name in frame else [None] * count)
        ]
        first, *others = (frame[name].dtype for frame, _ in parts if name in frame)
        columns.append(pl.Series(name, cells, first if {first} >= {*others} else pl.Object))
    return columns


def unused_names(command: str, wanted: Sequence[str], taken: Sequence[str]) -> list[str]:
    """Names for new columns that none of the user's own has."""
    known, names = {name.strip().casefold() for name in taken}, list(wanted)
    while not known.isdisjoint(map(str.casefold, names)):
        names = [f"{command}_{name}" for name in names]
    return names
