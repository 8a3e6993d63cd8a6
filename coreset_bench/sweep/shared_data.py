"""A data set as files that every worker maps, so that they share one read-only copy."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Indices, PointSet, Problem, Space, chunks

EDGES = "edge_lengths", "edge_ends", "edge_offsets"


def data_hash(problem: Problem, columns: Sequence[str]) -> str:
    hashed = hashlib.sha256(repr(list(columns)).encode())
    for name, array in _arrays(problem).items():
        hashed.update(f"{name} {array.dtype.str} {array.shape}".encode())
        for block in _blocks(array):
            hashed.update(block)
    return hashed.hexdigest()


def share(problem: Problem, folder: Path) -> None:
    """Write the rows that count, in C order whatever order they came in."""
    folder.mkdir(parents=True)
    _write(_arrays(problem), folder)


def share_labels(labels: Indices, labels_hash: str, folder: Path) -> None:
    """They are apart from the data's hash, since no trial depends on them."""
    _write({labels_hash: labels}, folder)


def open_labels(folder: Path, labels_hash: str) -> Indices:
    return np.asarray(np.load(folder / f"{labels_hash}.npy", mmap_mode="r"))


def _write(arrays: dict[str, NDArray[Any]], folder: Path) -> None:
    for name, array in arrays.items():
        header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
        # Plain writes: through a mapping, a full disk would be a SIGBUS.
        with (folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(_blocks(array))


def open_shared(folder: Path, space: Space, settings: dict[str, Any]) -> Problem:
    """Building checks every value, so no trial pays for a page's first use."""
    arrays = {file.stem: np.load(file, mmap_mode="r") for file in folder.iterdir()}
    weights = arrays.get("weights")
    if "edge_lengths" in arrays:
        from scipy.sparse import csr_array

        parts = [np.array(arrays[name]) for name in EDGES]  # scipy wants them writable.
        space = space.on(csr_array(tuple(parts), (len(parts[2]) - 1,) * 2))
    problem = posed(PointSet(arrays["points"], weights, sites=arrays.get("sites")), space, settings)
    return replace(problem, source_rows=arrays.get("rows"))


def posed(data: PointSet, space: Space, settings: dict[str, Any]) -> Problem:
    """A graph's every node is a site, or else the `sites` are, unless the rows are to be."""
    centers = settings.get("centers")
    sites = None if centers == "points" else data.sites
    settings = settings | ({"centers": "free"} if centers == "sites" else {})
    return Problem.build(data.points, space=space, weights=data.weights, sites=sites, **settings)


def _arrays(problem: Problem) -> dict[str, NDArray[Any]]:
    arrays = {"points": problem.points, "weights": problem.column, "rows": problem.source_rows}
    if problem.sites_given:
        arrays["sites"] = problem.sites
    if (edges := problem.space.edges) is not None:
        arrays |= dict(zip(EDGES, (edges.data, edges.indices, edges.indptr), strict=True))
    return {name: array for name, array in arrays.items() if array is not None}


def _blocks(array: NDArray[Any]) -> Iterator[memoryview]:
    return (np.ascontiguousarray(array[part]).data for part in chunks(*array.shape))
