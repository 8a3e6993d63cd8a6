"""The columns of the tables that the commands write."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

ONE_WAY = ", directed"  # After a graph's name, in the column that tells `assign` the space.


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
