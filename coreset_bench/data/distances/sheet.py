"""A file's cells, as names and as numbers. The formats' own readers part them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from coreset_bench.data import checks, layout, totals
from coreset_bench.data.cells import CellTable
from coreset_bench.data.formats import open_table
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.series import as_names, to_decimals, to_numbers, unwrapped
from coreset_bench.data.table import SAMPLE_ROWS, SourceTable, brief, title
from coreset_bench.errors import InputError
from coreset_bench.model import Floats
from coreset_bench.model.inputs import usable_weights
from coreset_bench.model.lookups import LENGTH_RANGE, Edges, unusable_lengths


class Distances(NamedTuple):
    """What a file gives."""

    rows: pl.DataFrame
    """Their own cells, with their names first."""
    sites: pl.Series
    weights: Floats | None
    given: "Floats | Edges"
    used: Sequence[str]
    meaning: str
    """How it was read."""
    layout: str = "long"


@dataclass
class Sheet:
    table: SourceTable
    options: ReadOptions
    notes: dict[str, None] = field(default_factory=dict)

    @classmethod
    def open(cls, path: Path, options: ReadOptions, header: bool | None = None) -> "Sheet":
        options = options if header is None else replace(options, header=header)
        table = open_table(path, options, on_sphere=False)
        if not table.sampled:
            raise InputError("there are no rows of data")
        return cls(table, options)

    @property
    def names(self) -> Sequence[str]:
        return self.table.names

    @property
    def is_text(self) -> bool:
        """Its first row may or may not be a header."""
        return isinstance(self.table, CellTable)

    @property
    def has_names(self) -> bool:
        return any(name != f"column {at}" for at, name in enumerate(self.names, 1))

    def top(self, column: int) -> list[str]:
        """The first cells of a column, as text."""
        if self.is_text:
            return [cell.strip() for cell in self.table.sample_text(column)]
        return as_names(next(self.table.frames()).to_series(column).head(SAMPLE_ROWS)).to_list()

    def holds_words(self, column: int) -> bool:
        cells = (cell for cell in self.top(column) if not layout.MISSING.fullmatch(cell))
        return bool(found := [layout.is_number(cell) for cell in cells]) and not any(found)

    def batches(self) -> Iterator[tuple[pl.DataFrame, int]]:
        """With how many rows of data came before each."""
        before = 0
        for frame in self.table.frames():
            yield frame, before
            before += len(frame)

    def labels(self, column: pl.Series, before: int) -> pl.Series:
        cells = as_names(column)
        if (empty := cells == "").any():
            at = before + int(empty.arg_true()[0])
            raise InputError(f"{_place(at, column.name)} is empty, where a name is needed")
        return cells

    def lengths(self, columns: Sequence[pl.Series], before: int) -> Floats:
        """With infinity where a cell is empty or says that there is no way."""
        values = self._numbers(columns, before)
        for row, at in np.argwhere(unusable_lengths(values))[:1]:
            raise InputError(
                f"{_place(before + row, columns[at].name)} holds {values[row, at]:g}; a distance "
                f"must be {LENGTH_RANGE}, or be left empty where there is no way"
            )
        return np.fmin(values, np.inf)

    def weights(self, column: pl.Series, before: int) -> Floats:
        values = self._numbers([column], before)[:, 0]
        for row in np.flatnonzero(~usable_weights(values))[:1]:
            cause = checks.unusable(before + row + 1, column.name, column[int(row)], True)
            raise InputError(f"data {cause}")
        return values

    def refuse_totals_row(self, last_names: Sequence[str]) -> None:
        if totals.has_label(last_names) and self.options.skip_last is None:
            skip, keep = (self.options.spell("skip_last", count) for count in (1, 0))
            raise InputError(
                f"the last row, {', '.join(map(brief, last_names))}, looks like a totals row; "
                f"leave it out with {skip}, or keep it with {keep}"
            )

    def _numbers(self, columns: Sequence[pl.Series], before: int) -> Floats:
        rows, columns = len(columns[0]), list(map(unwrapped, columns))
        if all(column.dtype.is_numeric() for column in columns):
            values = pl.concat([column.cast(pl.Float64) for column in columns])
        else:
            plain = all(column.dtype == pl.String for column in columns)
            cells = pl.concat(columns if plain else list(map(as_names, columns))).fill_null("")
            values = self._parsed(cells)
            for cell in cells.filter(values.is_null()).unique(maintain_order=True):
                if not layout.MISSING.fullmatch(cell) and cell.strip() != "∞":
                    at, row = divmod(int((cells == cell).arg_true()[0]), rows)
                    hint = layout.spelling_hint(cell, self.options) or "it must be a plain number"
                    place = _place(before + row, columns[at].name)
                    raise InputError(f"{place} holds {brief(cell)}; {hint}")
                if any(map(str.isalpha, cell)):  # It may be a spreadsheet's error.
                    self.notes[f"Took {brief(cell.strip())} to mean that there is no way"] = None
        return values.to_numpy().reshape(len(columns), rows).T

    def _parsed(self, cells: pl.Series) -> pl.Series:
        """Between semicolons, a comma is a decimal mark, unless it could part thousands."""
        if self.options.decimal_comma and self.is_text:
            return to_decimals(cells, told=True) if self._is_delimited else _either(cells)
        if getattr(self.table, "separator", "") == ";":
            commas = to_decimals(cells.filter(cells.str.contains(",", literal=True)), told=False)
            if commas.count() or COMMAS in self.notes:
                self.notes[COMMAS] = None
                return to_decimals(cells, told=False)
        return to_numbers(cells)

    @property
    def _is_delimited(self) -> bool:
        return bool(getattr(self.table, "separator", ""))


COMMAS = "Read commas in numbers as decimal marks"


def _either(cells: pl.Series) -> pl.Series:
    """A worksheet's own numbers have points, whatever its text has."""
    return to_numbers(cells).fill_null(to_decimals(cells, told=True))


def _place(row: int, name: str) -> str:
    return f"data row {row + 1:,}, {title(name)}"


def are_whole(cells: Sequence[str]) -> bool:
    return all(cell.removesuffix(".0").isdigit() for cell in cells)


def are_distinct(cells: Sequence[str]) -> bool:
    return len({*cells}) == len(cells) and all(cells)
