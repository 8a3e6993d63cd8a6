"""Files whose columns have types, through polars: Parquet, Arrow IPC and JSON Lines."""

import glob
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import polars as pl

from coreset_bench.data import checks
from coreset_bench.data.checks import is_axis, is_index, names_axes
from coreset_bench.data.layout import GEOMETRY, kind_of_text, without_index
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.passages import lines
from coreset_bench.data.series import is_list, is_text, refuse_uneven, to_matrix, unwrapped, width
from coreset_bench.data.table import SAMPLE_ROWS, Chunk, Kind, Roles, SourceTable, brief
from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import CHUNK_CELLS
from coreset_bench.model import Floats, Points


class ColumnarTable(SourceTable):
    def __init__(
        self,
        scan: pl.LazyFrame,
        options: ReadOptions,
        form: str,
        metadata: dict[str, str] | None = None,
    ) -> None:
        """`form` names the format in messages."""
        self._scan, self._options, self._form = scan, options, form
        with _refusing_damage(form):
            top = scan.head(SAMPLE_ROWS).collect()
            self.rows = scan.select(pl.len()).collect().item()
        self._top = pl.DataFrame({column.name: unwrapped(column) for column in top})
        self.names, self.sampled = self._top.columns, len(self._top)
        shapes = _listed(metadata or {}, "geo", "columns")
        levels = _listed(metadata or {}, "pandas", "index_columns")
        kinds = ["geometry" if column.name in shapes else _kind(column) for column in self._top]
        index = {
            at
            for at, name in enumerate(self.names)
            if is_index(name) or (name in levels and not is_axis(name))
        }
        self.kinds = without_index(kinds, index)
        odd = pl.Binary | pl.Duration | pl.BaseExtension
        types = self._top.schema.items()
        self.nested = [name for name, dtype in types if dtype.is_nested() or isinstance(dtype, odd)]

    def sample(self, columns: Sequence[int]) -> Floats:
        return np.asarray(to_matrix([self._top.to_series(at) for at in columns]), np.float64)

    def holds_fractions(self, column: int) -> bool:
        values = self._top.to_series(column).explode()
        if values.dtype == pl.String:
            return values.str.contains(r"^-?\d+\.\d+$").any()
        return not values.dtype.is_integer()

    def sample_text(self, column: int) -> list[str]:
        cells = self._top.to_series(column)
        return cells.cast(pl.String).fill_null("").to_list() if is_text(cells) else []

    def chunks(self, choice: Roles) -> Iterator[Chunk]:
        self._refuse_late_numbers(choice.presumed_text)
        d, start = len(choice.coordinates), 0
        widths = [width(self._top.to_series(at)) for at in choice.used]
        for frame in self._read(choice.used):
            columns = list(map(unwrapped, frame))
            for column, expected in zip(columns, widths, strict=True):
                refuse_uneven(column, expected, first_row=start + 1)
            points = to_matrix(columns[:d])
            weights = None
            if choice.weight is not None:
                weights = np.asarray(to_matrix(columns[d:])[:, 0], np.float64)
            if bad := checks.first_unusable(points, weights):
                row, at = bad[0], int(np.searchsorted(np.cumsum(widths), bad[1], side="right"))
                cell = points[bad] if is_list(columns[at]) else columns[at][row]
                raise checks.unusable(start + row + 1, columns[at].name, cell, at == d)
            start += len(frame)
            yield points, weights

    def frames(self) -> Iterator[pl.DataFrame]:
        return self._read(range(len(self.names)))

    def rebuilt(self, choice: Roles, points: Points) -> pl.DataFrame | None:
        schema = self._top.schema
        if list(choice.coordinates) != list(range(len(schema))) or points.shape[1] != len(schema):
            return None
        exact = all(dtype.is_float() for dtype in schema.values())
        return pl.DataFrame(points, schema, orient="row") if exact else None

    def _refuse_late_numbers(self, columns: Sequence[int]) -> None:
        """In columns that were empty at the top of this file, or held no numbers in another."""
        for at in columns:
            top, start = self._top.to_series(at), 1
            if top.dtype.is_numeric() or (top.dtype == pl.String and not top.str.len_bytes().sum()):
                for frame in self._read([at]):
                    if (found := np.isfinite(to_matrix(frame.get_columns()))).any():
                        raise checks.late_numbers(
                            start + int(found.argmax()), top.name, self._options
                        )
                    start += len(frame)

    def _read(self, columns: Sequence[int]) -> Iterator[pl.DataFrame]:
        cells = sum(width(self._top.to_series(at)) for at in columns)
        chosen = self._scan.select(pl.nth(columns))  # By position: polars reads "^…$" as a pattern.
        with _refusing_damage(self._form):
            batches = chosen.collect_batches(chunk_size=max(1, CHUNK_CELLS // max(cells, 1)))
            yield from filter(len, batches)


def open_parquet(path: Path, options: ReadOptions) -> ColumnarTable:
    with _refusing_damage("a Parquet file"):
        metadata = pl.read_parquet_metadata(path.absolute())
    scan = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False)
    return ColumnarTable(scan, options, "a Parquet file", metadata)


def open_arrow(path: Path, options: ReadOptions) -> ColumnarTable:
    with _refusing_damage("an Arrow IPC file"), path.open("rb") as file:
        if file.peek().startswith(b"ARROW1"):
            scan = pl.scan_ipc(path.absolute(), glob=False, hive_partitioning=False)
        elif file.peek().startswith(b"\xff" * 4):  # The streaming form has no index to scan by.
            scan = pl.read_ipc_stream(path.read_bytes()).lazy()
        else:
            raise InputError("this is not an Arrow IPC file")
    return ColumnarTable(scan, options, "an Arrow IPC file")


def open_json_lines(path: Path, options: ReadOptions) -> ColumnarTable:
    """The types come from every line, so that none is cut to fit those of the first."""
    form, name = "JSON Lines, an object on each line in UTF-8", glob.escape(str(path.absolute()))
    try:
        with _refusing_damage(form):
            schema = pl.scan_ndjson(name, infer_schema_length=None).collect_schema()
    except InputError:
        _refuse_first_bad_line(path)  # polars names none.
        raise
    table = ColumnarTable(pl.scan_ndjson(name, schema=schema), options, form)
    # One stray value makes text of a whole column of lists, which must not then be passed over.
    table.kinds = [
        "vector" if dtype == pl.List(pl.String) and table.holds_fractions(at) else kind
        for at, (dtype, kind) in enumerate(zip(schema.values(), table.kinds, strict=True))
    ]
    return table


def _refuse_first_bad_line(path: Path) -> None:
    any_bytes = ReadOptions(encoding="latin-1")
    for number, line in enumerate(lines(path, any_bytes), 1):
        with suppress(ValueError, RecursionError):
            if not line.strip() or isinstance(json.loads(line, parse_constant=int), dict):
                continue
        raise InputError(
            f"line {number}, {brief(line.strip())}, is not valid JSON Lines, which has an object "
            "on each line, in UTF-8 without a byte order mark, and no NaN"
        )


@contextmanager
def _refusing_damage(form: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"this is not {form}, or it is damaged: {cause}") from None


def _listed(metadata: dict[str, str], writer: str, key: str) -> list[object]:
    """The columns that a writer's own metadata lists under a key."""
    try:
        return list(json.loads(metadata[writer])[key])
    except (LookupError, TypeError, ValueError):
        return []


def _kind(column: pl.Series) -> Kind:
    fields = column.struct.fields if isinstance(column.dtype, pl.Struct) else []
    if names_axes(fields) or "coordinates" in fields:
        return "geometry"
    if column.dtype == pl.Binary:
        hexadecimal = column.drop_nulls().bin.encode("hex")
        return "geometry" if any(map(GEOMETRY.match, hexadecimal)) else "text"
    if isinstance(column.dtype, pl.List | pl.Array):
        return "vector" if column.dtype.inner.is_numeric() else "text"
    if column.dtype == pl.String:
        return kind_of_text(column.name, column.fill_null("").to_list())
    return "number" if column.dtype.is_numeric() else "text"
