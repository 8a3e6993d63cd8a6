"""A file's column of true classes."""

import numpy as np

from coreset_bench.data.columns import select
from coreset_bench.data.source import PointFile
from coreset_bench.data.table import title
from coreset_bench.errors import InputError
from coreset_bench.model import Indices


def read_labels(source: PointFile) -> Indices | None:
    """Each row's class as a number, by another pass over the file. 3 and 3.0 are one class."""
    if source.options.label is None:
        return None
    import polars as pl

    from coreset_bench.data.series import as_names

    name = source.names[select(source.table.names, [source.options.label])[0]]
    cells = pl.concat([as_names(frame[name]) for frame in source.frames()])
    if len(empty := (cells == "").arg_true()):
        raise InputError(
            f"{source.pattern}: data row {empty[0] + 1:,} has no label in {title(name)}"
        )
    values = cells.cast(pl.Float64, strict=False)
    is_exact = not values.has_nulls() and (values.abs() < 2**53).all()
    return np.asarray((values if is_exact else cells).rank("dense").to_numpy(), np.int64) - 1
