"""A data set as files that every worker maps, so that they share one read-only copy."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from coreset_bench.model import Problem, Space, chunks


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
    for name, array in _arrays(problem).items():
        header = {"descr": array.dtype.str, "fortran_order": False, "shape": array.shape}
        # Plain writes: through a mapping, a full disk would be a SIGBUS.
        with (folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, header)
            file.writelines(_blocks(array))


def open_shared(folder: Path, space: Space, settings: dict[str, Any]) -> Problem:
    """Building checks every value, so no trial pays for a page's first use."""
    arrays = {file.stem: np.load(file, mmap_mode="r") for file in folder.iterdir()}
    weights = arrays.get("weights")
    problem = Problem.build(arrays["points"], space=space, weights=weights, **settings)
    return replace(problem, source_rows=arrays.get("rows"))


def _arrays(problem: Problem) -> dict[str, NDArray[Any]]:
    arrays = {"points": problem.points, "weights": problem.column, "rows": problem.source_rows}
    return {name: array for name, array in arrays.items() if array is not None}


def _blocks(array: NDArray[Any]) -> Iterator[memoryview]:
    return (np.ascontiguousarray(array[part]).data for part in chunks(*array.shape))
