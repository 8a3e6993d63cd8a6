"""polars columns as numbers."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from coreset_bench.data.table import title
from coreset_bench.errors import InputError
from coreset_bench.model import Points

THOUSANDS = r"^\s*[-+−]?[1-9]\d{0,2},\d{3}\s*$"


def to_numbers(cells: pl.Series, decimal_comma: bool = False) -> pl.Series:
    """Text as float64, and null where it is not a number."""
    if decimal_comma:  # The swap makes a point, which could separate thousands, unreadable.
        cells = cells.str.replace_many([",", "."], [".", ","])
    values = cells.cast(pl.Float64, strict=False)
    if values.null_count():
        values = cells.str.strip_chars().str.replace("−", "-").cast(pl.Float64, strict=False)
    return values


def to_decimals(cells: pl.Series, told: bool) -> pl.Series:
    """With decimal commas. Unless the user has `told` of them, 1,250 could be either: null."""
    values = to_numbers(cells, decimal_comma=True)
    return values if told else values.set(cells.str.contains(THOUSANDS).fill_null(False), None)


def to_matrix(columns: Sequence[pl.Series]) -> Points:
    """Columns side by side, a list column as many, with NaN for what is missing or no number."""
    blocks = [_block(column) for column in columns]
    if len(blocks) == 1:
        return blocks[0]
    shape = len(blocks[0]), sum(block.shape[1] for block in blocks)
    by_column = np.empty(shape, np.result_type(*{block.dtype for block in blocks}), order="F")
    return np.concatenate(blocks, axis=1, out=by_column)


def _block(column: pl.Series) -> Points:
    values = column.explode() if is_list(column) else column
    if values.dtype == pl.String:
        values = to_numbers(values)
    elif not (values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null)):
        raise InputError(f"{title(column.name)} holds {values.dtype} values, not numbers")
    narrow = values.dtype in (pl.Float16, pl.Float32)
    flat = values.cast(pl.Float32 if narrow else pl.Float64).to_numpy()
    return flat.reshape(len(column), width(column))


def as_names(column: pl.Series) -> pl.Series:
    """As text with no space around it. A whole number is the same name in every format."""
    if is_list(column := unwrapped(column)) or column.dtype == pl.Struct:
        raise InputError(f"{title(column.name)} holds lists, and not names")
    if column.dtype == pl.Object:
        column = pl.Series(column.name, [None if c is None else str(c) for c in column], pl.String)
    cells = column.cast(pl.String).fill_null("").str.strip_chars()
    return cells.str.replace(r"^(\d+)[.,]0$", "$1")


def as_objects(column: pl.Series) -> pl.Series:
    return pl.Series(column.name, column.to_list(), pl.Object)


def detached(frame: pl.DataFrame) -> pl.DataFrame:
    """A copy, since gathered text keeps its whole batch alive. IPC cannot hold objects."""
    return frame if pl.Object in frame.dtypes else pl.read_ipc(frame.write_ipc(None).getvalue())


def stacked(frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One under another. A column that is of mixed types in one is so in all."""
    mixed = {column.name for frame in frames for column in frame if column.dtype == pl.Object}
    alike = [frame.with_columns(as_objects(frame[name]) for name in mixed) for frame in frames]
    try:
        return pl.concat(alike, how="vertical_relaxed")
    except pl.exceptions.PolarsError:
        raise InputError("the files' columns differ in type") from None


def unwrapped(column: pl.Series) -> pl.Series:
    """An Arrow extension type as what it stores, unless that is a bare number, as a period's is."""
    stored = column.ext.storage() if isinstance(column.dtype, pl.BaseExtension) else column
    return column if stored.dtype.is_numeric() else stored


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def is_list(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.List | pl.Array)


def _lengths(column: pl.Series) -> pl.Series:
    lengths = column.list.len() if isinstance(column.dtype, pl.List) else column.arr.len()
    return lengths.fill_null(0)


def width(column: pl.Series) -> int:
    if isinstance(column.dtype, pl.Array):
        return column.dtype.size
    return int(_lengths(column[:1]).sum()) if is_list(column) else 1


def refuse_uneven(column: pl.Series, expected: int, first_row: int) -> None:
    whole = column.dtype == pl.Array and width(column) == expected > 0 and not column.has_nulls()
    if whole or not is_list(column):
        return
    lengths = _lengths(column).to_numpy()
    if (uneven := (lengths != expected) | (lengths == 0)).any():
        row = int(uneven.argmax())
        found = f"holds {lengths[row]} numbers, but the first holds {expected}"
        raise InputError(
            f"row {first_row + row}, {title(column.name)} {found if lengths[row] else 'is empty'}"
        )
