"""A column of points as well-known text, such as POINT (20.5 10.5), as columns of coordinates."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from coreset_bench.data import checks
from coreset_bench.data.layout import unique_names
from coreset_bench.data.series import to_decimals, to_matrix
from coreset_bench.data.table import Chunk, Roles, SourceTable
from coreset_bench.errors import InputError

POINT = r"(?i)^\s*(?:SRID=\d+;)?\s*POINT\s*Z?\s*\(\s*(\S+)\s+([^\s)]+)(?:\s+([^\s)]+))?\s*\)\s*$"


def holds_points(table: SourceTable, column: int) -> bool:
    return pl.Series(table.sample_text(column), dtype=pl.String).str.contains(POINT).any()


class WktPoints:
    def __init__(self, table: SourceTable, choice: Roles, on_sphere: bool) -> None:
        self._choice, [self._column] = choice, choice.coordinates
        first = _parts(pl.Series(table.sample_text(self._column))).drop_nulls("1").row(0)
        self._solid = first[2] is not None
        # WKT has the longitude first.
        self._order = [1, 0] if on_sphere else list(range(2 + self._solid))
        axes = ["latitude", "longitude"] if on_sphere else ["x", "y", "z"][: len(self._order)]
        self.names = unique_names([*table.names, *axes])[-len(axes) :]

    def columns(self, frame: pl.DataFrame) -> list[pl.Series]:
        """Null in a row that holds no such point."""
        parts = _parts(frame.to_series(self._column).cast(pl.String))
        unlike = parts.to_series(2).is_not_null() != self._solid
        return [
            parts.to_series(at).cast(pl.Float64, strict=False).set(unlike, None).alias(name)
            for at, name in zip(self._order, self.names, strict=True)
        ]

    def chunks(self, table: SourceTable, decimal_comma: bool) -> Iterator[Chunk]:
        row, weight = table.first_row, self._choice.weight
        for frame in table.frames():
            points, weights = to_matrix(self.columns(frame)), None
            if weight is not None:
                cells = frame.to_series(weight)
                if cells.dtype == pl.String and (decimal_comma or self._choice.decimal_comma):
                    cells = to_decimals(cells, decimal_comma)
                weights = np.asarray(to_matrix([cells])[:, 0], np.float64)
            if bad := checks.first_unusable(points, weights):
                raise self._refusal(frame, row, bad[0], is_weight=bad[1] == points.shape[1])
            row += len(frame)
            yield points, weights

    def _refusal(self, frame: pl.DataFrame, first: int, at: int, is_weight: bool) -> InputError:
        cells = frame.to_series(self._choice.used[is_weight])
        hint = "" if is_weight else f"each row needs a POINT of {2 + self._solid} numbers"
        return checks.unusable(first + at, cells.name, cells[at], is_weight, hint)


def _parts(cells: pl.Series) -> pl.DataFrame:
    return cells.str.extract_groups(POINT).struct.unnest()
