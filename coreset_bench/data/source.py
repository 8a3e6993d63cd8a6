"""A user's file, or a glob of files, as points."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from coreset_bench.data.axes import find_axes
from coreset_bench.data.columns import choose, choose_like
from coreset_bench.data.formats import open_table
from coreset_bench.data.globs import find_files, is_glob, markers, partition_keys
from coreset_bench.data.npy import ArrayTable
from coreset_bench.data.options import ReadOptions, check_options
from coreset_bench.data.table import SAMPLE_ROWS, Chunk, NoRows, Roles, SourceTable, brief, title
from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import REALS
from coreset_bench.kernels.spill import spilled
from coreset_bench.model import Indices, Points, PointSet, Space

if TYPE_CHECKING:
    import polars as pl


def read_points(
    path: str | os.PathLike[str], *, space: Space | None = None, **options: Any
) -> PointSet:
    """The points of a file or glob; `options` are those of READ_OPTIONS.

    A large file comes back as a memmap. A space's named axes come in its order.
    """
    return PointFile(path, ReadOptions(**check_options(options)), space).load()


class PointFile:
    """Opening reads only the first rows. Each pass reads the files again."""

    choice: Roles

    def __init__(
        self,
        path: str | os.PathLike[str],
        options: ReadOptions,
        space: Space | None = None,
        like: "PointFile | None" = None,
    ) -> None:
        """`like` is a file whose coordinates these must match, by name where both have names."""
        if options.layout:
            raise InputError(f"{options.spell('layout', options.layout)} is only for a matrix")
        self.pattern, self.paths = str(path), find_files(path)
        if like and like.choice.decimal_comma:  # That file showed them; the user said nothing.
            options = replace(options, decimal_comma=False)
        self.options = self._given = options
        self._on_sphere = bool(find_axes(["latitude", "longitude"], space))
        parts = self._top_parts()
        self._first, self.table = next(iter(parts.items()))
        for part, table in parts.items():
            with naming(part):
                self._refuse_unlike(table)
        with naming(self._first):
            if like is None:
                self.choice = choose(list(parts.values()), options, space)
            else:
                self.choice = choose_like(list(parts.values()), options, space, like.columns)
        names, used = self.table.names, set(self.choice.used)
        self.columns: list[str] = [names[column] for column in self.choice.coordinates]
        self._notes: dict[str, dict[Path, None]] = {}
        if any(part.shows_decimal_commas(self.choice.used) for part in parts.values()):
            self.choice = replace(self.choice, decimal_comma=True)
            self.options = replace(options, decimal_comma=True)
        self._wkt = None
        if self.choice.from_geometry:
            from coreset_bench.data.wkt import WktPoints

            self._wkt = WktPoints(self.table, self.choice, self._on_sphere)
            self.columns = self._wkt.names
        self.weight = None if self.choice.weight is None else names[self.choice.weight]
        self._stamps = [_stamp(path) for path in self.paths]
        keys = partition_keys(self.paths) if is_glob(self.pattern) else {}
        added = self._wkt.names if self._wkt else []
        self._keys = {key: values for key, values in keys.items() if key not in (*names, *added)}
        self.names = [*names, *added, *self._keys]
        """The columns of `frames`: the files' own, a geometry's, and those that folders name."""
        self.left_out = [name for at, name in enumerate(names) if at not in used] + [*self._keys]

    @property
    def notes(self) -> list[str]:
        """What was skipped or taken for granted. A pass over the points may add to them."""
        notes = [f"Skipped {brief(name)}" for name in markers(self.pattern)]
        for note, (first, *more) in self._notes.items():
            others = f" and {len(more):,} more" if more else ""
            notes.append(f"{note}, in {brief(first.name)}{others}" if self.paths[1:] else note)
        if self.choice.decimal_comma:
            notes.append("Read commas in numbers as decimal marks")
        if self._wkt:
            notes.append(f"Took the coordinates from {title(self.names[self.choice.used[0]])}")
        return notes

    def chunks(self, progress: Callable[[int], None] | None = None) -> Iterator[Chunk]:
        """Points and weights in order. `progress` hears how many rows have been read."""
        rows, form = 0, None
        for path in self.paths:
            with naming(path):
                for points, weights in self._chunks(path):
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
            with naming(path):
                if _stamp(path) != stamp:
                    raise InputError("it has changed since its points were read")
                table = self._table(path)
                for frame in table.frames() if table else ():
                    added = self._wkt.columns(frame) if self._wkt else []
                    yield frame.hstack(added + [key.new_from_index(at, len(frame)) for key in keys])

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

    def _chunks(self, path: Path) -> Iterator[Chunk]:
        if (table := self._table(path)) is None:
            return
        if self._wkt:
            yield from self._wkt.chunks(table, self._given.decimal_comma)
        else:
            yield from table.chunks(self.choice)
        for note in table.notes:
            self._notes.setdefault(note, {})[path] = None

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
            with naming(path):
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
            table = open_table(path, self._given, self._on_sphere)
        except NoRows:
            if len(self.paths) == 1:
                raise
            return None
        return None if table.rows == 0 else table


@contextmanager
def naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
