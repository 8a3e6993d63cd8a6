"""A .npy file, mapped into memory, or the one array of a .npz file."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from coreset_bench.data import checks
from coreset_bench.data.table import SAMPLE_ROWS, Chunk, Roles, SourceTable, brief
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, chunks
from coreset_bench.model.inputs import MAX_DIMENSIONS, as_points

if TYPE_CHECKING:
    import polars as pl

DAMAGE = (
    *(ValueError, TypeError, SyntaxError, OverflowError, TokenError, MemoryError),
    *(BadZipFile, EOFError, RuntimeError, zlib.error),
)


class ArrayTable(SourceTable):
    may_hold_labels = False  # An array is all coordinates, as it is in Python.

    def __init__(self, path: Path, zipped: bool) -> None:
        try:  # Neither way unpickles.
            array = _only_array(path) if zipped else np.lib.format.open_memmap(path, mode="r")
        except InputError:
            raise
        except DAMAGE as error:
            suffix = ".npz" if zipped else ".npy"
            raise InputError(f"this is not a {suffix} file of numbers: {error}") from None
        if array.dtype.kind not in "fiub" or array.ndim not in (1, 2):
            raise InputError(f"it holds {array.dtype} of shape {array.shape}, not rows of numbers")
        self.array = np.asarray(array[:, None] if array.ndim == 1 else array)
        self.rows, width = self.array.shape
        if width > MAX_DIMENSIONS:
            raise InputError(f"there are {width:,} columns; up to {MAX_DIMENSIONS:,} can work")
        self.names = [f"column {position + 1}" for position in range(width)]
        self.kinds, self.sampled = ["number"] * width, min(self.rows, SAMPLE_ROWS)

    def sample(self, columns: Sequence[int]) -> Floats:
        return self.array[:SAMPLE_ROWS, columns].astype(np.float64)

    def chunks(self, choice: Roles) -> Iterator[Chunk]:
        whole = list(choice.coordinates) == list(range(len(self.names)))
        for part in chunks(*self.array.shape):
            block = self.array[part]
            points = as_points(block if whole else block[:, choice.coordinates])
            weights = None if choice.weight is None else block[:, choice.weight].astype(np.float64)
            if bad := checks.first_unusable(points, weights):
                row, at = part.start + bad[0], choice.used[bad[1]]
                raise checks.unusable(
                    row + 1, self.names[at], self.array[row, at], at == choice.weight
                )
            yield points, weights

    def frames(self) -> "Iterator[pl.DataFrame]":
        import polars as pl

        # polars has no float wider than 64 bits, and text keeps every digit of one.
        native = self.array.dtype.newbyteorder("=") if self.array.itemsize <= 8 else str
        for part in chunks(*self.array.shape):
            yield pl.DataFrame(self.array[part].astype(native), list(self.names), orient="row")


def _only_array(path: Path) -> NDArray[Any]:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
        if {"format", "shape", "data"} <= set(arrays):
            raise InputError("it holds a scipy sparse matrix; save its toarray() with numpy.save")
        if len(arrays) != 1:
            listed = ", ".join(map(brief, arrays.files[:6]))
            raise InputError(
                f"it holds {len(arrays)} arrays ({listed}); save the points alone, with numpy.save"
            )
        return np.asarray(arrays[arrays.files[0]])
