"""Distances that the user gives, as a matrix or as a graph's edges. A centre is then a number."""

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.errors import InputError
from coreset_bench.kernels import Floats, Indices, Points, chunks
from coreset_bench.kernels.arrays import MAX_MAGNITUDE
from coreset_bench.model.inputs import MIN_MAGNITUDE, as_points

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Edges: TypeAlias = "csr_array"

MAX_CELLS = 500_000_000
MAX_NODES, MAX_EDGES = 20_000_000, 100_000_000
LENGTH_RANGE = f"0, or from {MIN_MAGNITUDE:g} to {MAX_MAGNITUDE:g}"


def is_sparse(values: object) -> bool:
    return type(values).__module__.startswith("scipy.") and hasattr(values, "tocoo")


def refuse_large_matrix(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"a matrix of {rows:,} rows and {columns:,} sites is above the limit of {MAX_CELLS:,} "
            "cells; give the network's edges as a graph instead"
        )


def refuse_large_graph(nodes: int, edges: int) -> None:
    if nodes > MAX_NODES or edges > MAX_EDGES:
        raise InputError(
            f"a graph may have up to {MAX_NODES:,} nodes and {MAX_EDGES:,} edges, and this has more"
        )


def unusable_lengths(values: Points) -> Any:
    """Infinity and NaN are usable: both say that there is no way."""
    tiny = (values < MIN_MAGNITUDE) & (values != 0)
    return tiny | ((values > np.float64(MAX_MAGNITUDE)) & (values < np.inf))


def as_distances(values: Any) -> Points:
    """Rows × sites, with infinity for a cell that is NaN, masked, or absent from a sparse one."""
    if len(shape := getattr(values, "shape", ())) == 2:
        refuse_large_matrix(*shape)
    if is_sparse(values):
        cells = _cells(values)
        values = np.full(cells.shape, np.inf)
        np.fmin.at(values, cells.coords, cells.data)
    elif np.ma.is_masked(values):
        values = values.astype(np.float64).filled(np.inf)
    table, has_gaps = as_points(values, "the matrix"), False
    for part in chunks(*table.shape):
        for row, column in np.argwhere(unusable_lengths(table[part]))[:1]:
            raise InputError(
                f"row {part.start + row}, column {column} (counted from 0) is "
                f"{table[part][row, column]}; a distance must be {LENGTH_RANGE}"
            )
        has_gaps |= bool(np.isnan(table[part].min()))
    return as_points(np.fmin(table, np.inf)) if has_gaps else table


def as_edges(values: Any) -> Edges:
    """From a sparse adjacency matrix, in which a stored 0 is an edge of no length."""
    if not is_sparse(values):
        raise InputError(
            "a graph is a scipy.sparse matrix of its edges' lengths, such as "
            "coo_array((lengths, (starts, ends)), shape=(n, n))"
        )
    refuse_large_graph(max(values.shape), values.nnz)
    if values.shape != (max(values.shape[0], 1),) * 2:
        raise InputError(f"a graph's matrix is nodes × nodes, not of shape {values.shape}")
    cells = _cells(values)
    starts, ends = cells.coords
    for at in np.flatnonzero(unusable_lengths(cells.data) | np.isnan(cells.data))[:1]:
        raise InputError(
            f"the edge from node {starts[at]} to {ends[at]} is {cells.data[at]}; "
            f"a length must be {LENGTH_RANGE}"
        )
    return shortest_edges(starts, ends, cells.data, cells.shape[0])


def shortest_edges(starts: Indices, ends: Indices, lengths: Floats, nodes: int) -> Edges:
    """The shortest of parallel edges, where scipy would add them up. Loops and infinities go."""
    from scipy.sparse import csr_array

    kept = (starts != ends) & (lengths < np.inf)
    keys = starts[kept].astype(np.int64) * nodes + ends[kept]
    order = np.argsort(keys, kind="stable")
    keys, lengths = keys[order], lengths[kept][order]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    rows, columns = np.divmod(keys[firsts], nodes)
    offsets = np.append(0, np.bincount(rows, minlength=nodes).cumsum())
    least = np.minimum.reduceat(lengths, firsts)
    return csr_array((least, columns.astype(np.int32), offsets.astype(np.int32)), (nodes, nodes))


def as_numbers(values: ArrayLike, count: int, what: str) -> Floats:
    """Centres, as a column of numbers from 0 to below `count`."""
    if np.asarray(values).dtype == np.bool_:
        raise InputError(f"{what} must be numbers, not a mask; numpy.flatnonzero gives them")
    numbers = np.asarray(as_points(np.atleast_1d(values), what), np.float64)
    if numbers.shape[1] != 1:
        raise InputError(f"{what} must be a list of numbers, not of shape {numbers.shape}")
    for number in numbers[(numbers != numbers.round()) | (numbers < 0) | (numbers >= count)][:1]:
        raise InputError(f"{what}: {number:g} is not a whole number from 0 to {count - 1:,}")
    return numbers


def _cells(matrix: Any) -> Any:
    if matrix.dtype.kind not in "fiub" or matrix.ndim != 2:
        raise InputError(f"a sparse matrix must be a table of real numbers, not of {matrix.dtype}")
    if matrix.format in ("bsr", "dia"):  # These pad their blocks with zeros.
        raise InputError(
            f"a {matrix.format} matrix stores zeros that are not data; give coo or csr"
        )
    cells = matrix.tocoo()
    # `astype` would add up the repeated cells.
    return type(cells)((np.asarray(cells.data, np.float64), cells.coords), cells.shape)
