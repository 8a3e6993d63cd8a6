"""Which rows of one table are rows of another."""

import numpy as np
from numpy.typing import NDArray

from coreset_bench.kernels.arrays import Indices, Points, chunks


def places_in(table: Points, rows: Points) -> Indices:
    """For each of the `rows`, the first equal row of the table, or -1. The table is the smaller."""
    places = np.full(len(rows), -1, np.int64)
    if not len(table):
        return places
    # One column rules most rows out, before the whole of them is read.
    some = np.sort(table[:: 1 + len(table) // 64], axis=0)
    axis = int((some[1:] != some[:-1]).sum(axis=0).argmax())
    precision = np.result_type(table, rows)
    keys, values = _keys(table, precision), np.sort(table[:, axis])
    order = np.argsort(keys, kind="stable")
    for part in chunks(len(rows), 1 + rows.shape[1] // 8):
        column = rows[part, axis]
        likely = part.start + np.flatnonzero(
            values.take(values.searchsorted(column), mode="clip") == column
        )
        found = order.take(
            keys.searchsorted(_keys(rows[likely], precision), sorter=order), mode="clip"
        )
        places[likely] = np.where((table[found] == rows[likely]).all(axis=1), found, -1)
    return places


def rows_at(points: Points, centers: Points) -> Indices:
    """For each centre, the first of the points that equals it, or -1."""
    firsts, places = np.full(len(centers), -1, np.int64), places_in(centers, points)
    rows = np.flatnonzero(places >= 0)
    found, first = np.unique(places[rows], return_index=True)
    firsts[found] = rows[first]
    return firsts if len(found) == len(centers) else firsts[places_in(centers, centers)]


def distinct(table: Points) -> tuple[Indices, Indices]:
    """The first of each kind of row, in an order that their values fix; and each row's kind."""
    _, firsts, kinds = np.unique(_keys(table, table.dtype), return_index=True, return_inverse=True)
    return firsts, kinds


def _keys(rows: Points, precision: np.dtype[np.floating]) -> NDArray[np.void]:
    packed = np.add(rows, 0, dtype=precision, order="C")  # −0.0 becomes 0.0.
    return packed.view(f"V{packed.itemsize * packed.shape[1]}")[:, 0]
