"""A user's file, or a glob of files, as points."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from coreset_bench.data.axes import find_axes
from coreset_bench.data.columns import choose, choose_like
from coreset_bench.data.globs import find_files, is_glob, partition_keys
from coreset_bench.data.npy import ArrayTable
from coreset_bench.data.options import ReadOptions, check_options
from coreset_bench.data.table import SAMPLE_ROWS, Chunk, NoRows, SourceTable
from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import REALS
from coreset_bench.kernels.spill import spilled
from coreset_bench.model import Indices, Points, PointSet, Space

if TYPE_CHECKING:
    import polars as pl

BINARY_FORMATS = {".npy", ".parquet", ".pq", ".xlsx", ".xlsm"}
OTHER_FORMATS = {".xls", ".ods", ".npz", ".json", ".jsonl", ".zip", ".feather", ".h5", ".pkl"}


def read_points(
    path: str | os.PathLike[str], *, space: Space | None = None, **options: Any
) -> PointSet:
    """The points of a file or glob; `options` are those of READ_OPTIONS.

    A large file comes back as a memmap. A space's named axes come in its order.
    """
    return PointFile(path, ReadOptions(**check_options(options)), space).load()


def format_of(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


class PointFile:
    """Opening reads only the first rows. Each pass reads the files again."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: ReadOptions,
        space: Space | None = None,
        like: "PointFile | None" = None,
    ) -> None:
        """`like` is a file whose coordinates these must match, by name where both have names."""
        self.pattern, self.paths = str(path), find_files(path)
        self.options, self._space = options, space
        parts = self._top_parts()
        self._first, self.table = next(iter(parts.items()))
        for part, table in parts.items():
            with _naming(part):
                self._refuse_unlike(table)
        with _naming(self._first):
            if like is None:
                self.choice = choose(list(parts.values()), options, space)
            else:
                self.choice = choose_like(list(parts.values()), options, space, like.columns)
        names, used = self.table.names, set(self.choice.used)
        self.columns: list[str] = [names[column] for column in self.choice.coordinates]
        self.weight = None if self.choice.weight is None else names[self.choice.weight]
        self._stamps = [_stamp(path) for path in self.paths]
        keys = partition_keys(self.paths) if is_glob(self.pattern) else {}
        self._keys = {key: values for key, values in keys.items() if key not in names}
        self.names = [*names, *self._keys]
        """The columns of `frames`: the files' own, then those that their folders name."""
        self.left_out = [name for column, name in enumerate(self.names) if column not in used]

    def chunks(self, progress: Callable[[int], None] | None = None) -> Iterator[Chunk]:
        """Points and weights in order. `progress` hears how many rows have been read."""
        rows, form = 0, None
        for path in self.paths:
            with _naming(path):
                table = self._table(path)
                for points, weights in table.chunks(self.choice) if table else ():
                    found = f"{points.shape[1]} {points.dtype} coordinates"
                    if found != (form := form or found):
                        raise InputError(f"its rows have {found}, but earlier files' have {form}")
                    rows += len(points)
                    if progress:
                        progress(rows)
                    yield points, weights
        if not rows:
            raise InputError(f"{self.pattern} changed while it was being read")

    def frames(self) -> "Iterator[pl.DataFrame]":
        """The same rows with all their cells."""
        import polars as pl

        keys = pl.DataFrame(self._keys)
        for at, (path, stamp) in enumerate(zip(self.paths, self._stamps, strict=True)):
            with _naming(path):
                if _stamp(path) != stamp:
                    raise InputError("it has changed since its points were read")
                table = self._table(path)
                for frame in table.frames() if table else ():
                    yield frame.hstack([key.new_from_index(at, len(frame)) for key in keys])

    def take(self, rows: Indices, points: Points) -> "pl.DataFrame":
        """All the cells of some rows, which are in order and have these points."""
        from coreset_bench.data.series import detached, stacked

        if not self._keys and (frame := self.table.rebuilt(self.choice, points)) is not None:
            return frame
        parts, start = [], 0
        for frame in self.frames():
            low, high = np.searchsorted(rows, [start, start + len(frame)])
            if high > low:
                parts.append(detached(frame[rows[low:high] - start]))
            start += len(frame)
            if high == len(rows):
                return stacked(parts)
        raise InputError(f"{self.pattern} changed while it was being read")

    def load(
        self, progress: Callable[[int], None] | None = None, float16: bool = False
    ) -> PointSet:
        """All the points, which go to a temporary file and are mapped if they are many."""
        if (mapped := self._mapped()) is not None and (float16 or mapped.itemsize > 2):
            for _ in self.chunks(progress):
                pass  # The pass checks the values.
            return PointSet(mapped, None, self._axes(mapped))
        whole, *weights = spilled(
            [part for part in chunk if part is not None] for chunk in self.chunks(progress)
        )
        return PointSet(whole, weights[0] if weights else None, self._axes(whole))

    def _mapped(self) -> Points | None:
        """The file's own array, where that is just the points."""
        if not isinstance(self.table, ArrayTable) or len(self.paths) > 1:
            return None
        usable = self.table.array.dtype in REALS
        return self.table.array if usable and self.columns == self.table.names else None

    def _axes(self, points: Points) -> tuple[str, ...]:
        """A list column's numbers have no names of their own."""
        return tuple(self.columns) if len(self.columns) == points.shape[1] else ()

    def _top_parts(self) -> dict[Path, SourceTable]:
        """The files that hold the first rows, from which the columns are chosen."""
        parts, rows = {}, 0
        for path in self.paths:
            with _naming(path):
                if (table := self._part(path)) and table.sampled:
                    parts[path], rows = table, rows + table.sampled
            if rows >= SAMPLE_ROWS:
                break
        if not parts:
            raise InputError(f"{self.pattern}: there are no rows of data")
        return parts

    def _table(self, path: Path) -> SourceTable | None:
        if table := self.table if path == self._first else self._part(path):
            self._refuse_unlike(table)
        return table

    def _refuse_unlike(self, table: SourceTable) -> None:
        if table.names != self.table.names:
            raise InputError(f"its columns are not those of {self._first}")

    def _part(self, path: Path) -> SourceTable | None:
        """None for a file that surely has no rows; a lone line of text may be no header."""
        try:
            table = self._open(path)
        except NoRows:
            if len(self.paths) == 1:
                raise
            return None
        return None if table.rows == 0 else table

    def _open(self, path: Path) -> SourceTable:
        suffix = format_of(path)
        if not path.stat().st_size:  # In these formats, that is a write that failed.
            raise (InputError if suffix in BINARY_FORMATS else NoRows)("the file is empty")
        if suffix in OTHER_FORMATS:
            raise InputError(f"{suffix} files are not read; save it as CSV, Parquet, xlsx or .npy")
        skips = self.options.skip_rows or self.options.skip_last
        if skips and suffix in (".npy", ".parquet", ".pq"):
            raise InputError(f"rows can be skipped in text and xlsx files, not in {suffix}")
        if suffix == ".npy":
            return ArrayTable(path)
        if suffix in (".parquet", ".pq"):
            from coreset_bench.data.parquet import ParquetTable

            return ParquetTable(path, self.options)
        if suffix in (".xlsx", ".xlsm"):
            from coreset_bench.data.workbook import SheetTable

            return SheetTable(path, self.options)
        from coreset_bench.data.text import TextTable
        from coreset_bench.data.tsplib import TsplibTable

        if suffix == ".tsp":
            on_sphere = bool(find_axes(["latitude", "longitude"], self._space))
            return TsplibTable(path, self.options, on_sphere)
        return TextTable(path, self.options)


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
