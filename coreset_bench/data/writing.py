"""Tables out to CSV, Parquet, xlsx and GeoJSON: whole or not at all, and with text staying text."""

import gzip
import json
import math
import os
import re
from collections.abc import Iterator
from contextlib import nullcontext
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import polars as pl

from coreset_bench.data.axes import axis_names, in_axis_order, space_named_by
from coreset_bench.data.beside import Rows
from coreset_bench.data.cells import CellTable
from coreset_bench.data.formats import format_of
from coreset_bench.data.globs import is_glob, would_match
from coreset_bench.data.replacing import replacing
from coreset_bench.data.series import is_text, to_numbers, unwrapped
from coreset_bench.data.table import brief, title
from coreset_bench.data.text import TextTable
from coreset_bench.errors import InputError
from coreset_bench.model import Space

if TYPE_CHECKING:
    from xlsxwriter.worksheet import Worksheet

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767  # A header takes a row.
SHEET_DIGITS = 15
TIME_FORMATS = {
    date: "yyyy-mm-dd",
    datetime: "yyyy-mm-dd hh:mm:ss",
    time: "hh:mm:ss",
    timedelta: "[h]:mm:ss",
}
PLAIN_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,8}|-?(0|[1-9][0-9]{0,8})\.[0-9]{0,5}[1-9]")


def check_target(path: Path, inputs: list[Rows]) -> None:
    """Refuse, before any work, a path that cannot be written or that is an input."""
    if not path.resolve().parent.is_dir() or (path.exists() and not path.is_file()):
        raise InputError(f"{path} is not a file's name in an existing folder")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise InputError(f"{path} cannot be written: permission denied")
    for source in inputs:
        if path.exists() and any(map(path.samefile, source.paths)):
            raise InputError(f"{path} is an input, and is never overwritten; choose another name")
        names = {path, path.resolve()}  # A link is written through.
        if is_glob(source.pattern) and any(would_match(source.pattern, name) for name in names):
            raise InputError(f"{path} would become an input of {source.pattern}; put it elsewhere")


def check_table(path: Path, source: Rows, space: Space | None, rows: int = 0) -> None:
    """Refuse a format that cannot hold the source's cells, or its points in that space."""
    form = format_of(path)
    if form not in (".csv", ".tsv") and path.suffix.lower() not in (
        ".parquet",
        ".xlsx",
        ".geojson",
    ):
        raise InputError(
            f"{path}: the name must end in .csv, .tsv, .csv.gz, .parquet, .xlsx or .geojson"
        )
    if form == ".geojson" and space and not _place_columns(source, space):
        raise InputError(f"{path} needs a latitude and a longitude as the two coordinates")
    if form != ".parquet" and source.table.nested:
        raise InputError(
            f"{path} cannot hold the column {brief(source.table.nested[0])}; write .parquet"
        )
    if form == ".xlsx" and (rows > SHEET_ROWS or len(source.names) + 3 > SHEET_COLUMNS):
        raise InputError(f"{path}: the table is too large for a worksheet; write .csv or .parquet")


def write_table(path: Path, frames: Iterator[pl.DataFrame], source: Rows, space: Space) -> None:
    """Rows of the source with added columns, in the format that the name asks for."""
    form = format_of(path)
    used = {*source.columns, source.weight}
    frames = (
        pl.DataFrame(
            {cells.name: _fitted(cells, form, cells.name in used, source) for cells in frame}
        )
        for frame in frames
    )
    with replacing(path) as file:
        if form == ".parquet":
            _write_parquet(file, frames)
        elif form == ".xlsx":
            _write_sheet(file, frames, untyped=isinstance(source.table, TextTable))
        elif form == ".geojson":
            untyped = isinstance(source.table, TextTable)
            _write_features(file, frames, _place_columns(source, space), untyped)
        else:
            zipped = path.suffix.lower() == ".gz"
            with gzip.GzipFile("", "wb", 4, file) if zipped else nullcontext(file) as target:
                _write_text(target, frames, source, tabs=form == ".tsv")


def defused(cells: pl.Series) -> pl.Series:
    """An apostrophe before text that a spreadsheet would run as a formula. Numbers stay."""
    starts = cells.str.contains(r"^\s*[=+\-@].|^[\t\r]")
    risky = starts & ~cells.str.contains(r"^\s*[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?\s*$")
    return ("'" + cells).zip_with(risky, cells).alias(cells.name) if risky.any() else cells


def _fitted(column: pl.Series, form: str, used: bool, source: Rows) -> pl.Series:
    """The column in a type that the format has. There, coordinates and weights are numbers."""
    typed = form in (".parquet", ".xlsx", ".geojson")
    if form != ".parquet":
        column = unwrapped(column)
    mixed = column.dtype == pl.Object and (used or form not in (".xlsx", ".geojson"))
    if mixed or (column.dtype == pl.Duration and not typed):
        from coreset_bench.data.workbook import cell_text

        texts = [cell_text(cell, source.options) or None for cell in column]
        column = pl.Series(column.name, texts, pl.String)
    if used and typed and column.dtype == pl.String:
        return to_numbers(
            column, source.options.decimal_comma and isinstance(source.table, CellTable)
        )
    return column


def _write_text(file: Any, frames: Iterator[pl.DataFrame], source: Rows, tabs: bool) -> None:
    semicolons = isinstance(source.table, TextTable) and source.table.separator == ";"
    commas = source.options.decimal_comma
    dialect: dict[str, Any] = {
        "separator": "\t" if tabs else ";" if semicolons or commas else ",",
        "decimal_comma": commas,
        "include_header": False,
    }
    first, numbers = next(frames), {*source.columns, source.weight}
    titles = defused(pl.Series(first.columns))
    file.write(pl.DataFrame([titles.to_list()], orient="row").write_csv(**dialect).encode())
    for frame in chain([first], frames):
        columns = [
            defused(column.cast(pl.String)).replace("", None)
            if is_text(column) and column.name not in numbers
            else column
            for column in frame
        ]
        file.write(pl.DataFrame(columns).write_csv(**dialect).encode())


def _write_parquet(file: BinaryIO, frames: Iterator[pl.DataFrame]) -> None:
    first, failures = next(frames), []

    def batches(*_: object) -> Iterator[pl.DataFrame]:
        try:
            for frame in chain([first], frames):
                if frame.schema != first.schema:
                    raise InputError("the files' columns differ in type; write .csv instead")
                yield frame
        except InputError as error:  # polars would wrap it.
            failures.append(error)

    try:
        pl.io.plugins.register_io_source(batches, schema=first.schema).sink_parquet(file)
    except pl.exceptions.ComputeError as error:
        raise OSError(str(error).partition("\n")[0]) from None
    if failures:
        raise failures[0]


def _place_columns(source: Rows, space: Space) -> list[str]:
    """The latitude's and the longitude's, if those are the coordinates."""
    named = space if space.axes else space_named_by(source.columns)
    if space.family or len(source.columns) != 2 or axis_names(named) != ["latitude", "longitude"]:
        return []
    return [source.columns[at] for at in in_axis_order(source.columns, [0, 1], named)]


def _write_features(
    file: BinaryIO, frames: Iterator[pl.DataFrame], place: list[str], untyped: bool
) -> None:
    def value(cell: Any) -> Any:
        if untyped and isinstance(cell, str):
            return json.loads(cell) if PLAIN_NUMBER.fullmatch(cell) else cell or None
        return None if isinstance(cell, float) and not math.isfinite(cell) else cell

    before = b'{"type": "FeatureCollection", "features": [\n'
    for frame in frames:
        for cells in _rows(frame):
            row = dict(zip(frame.columns, cells, strict=True))
            latitude, longitude = (float(row.pop(name)) for name in place)
            if abs(latitude) > 90 or not -180 <= longitude <= 360:
                raise InputError(f"({latitude:g}, {longitude:g}) is no latitude and longitude")
            point = {"type": "Point", "coordinates": [math.remainder(longitude, 360), latitude]}
            properties = {name: value(cell) for name, cell in row.items()}
            feature = {"type": "Feature", "geometry": point, "properties": properties}
            file.write(before + json.dumps(feature, ensure_ascii=False, default=str).encode())
            before = b",\n"
    file.write(b"\n]}\n")


def _write_sheet(file: BinaryIO, frames: Iterator[pl.DataFrame], untyped: bool) -> None:
    from xlsxwriter import Workbook

    with Workbook(file, {"constant_memory": True}) as book:
        sheet, first = book.add_worksheet(), next(frames)
        formats = {
            kind: book.add_format({"num_format": shape}) for kind, shape in TIME_FORMATS.items()
        }
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, first.width - 1, 18)
        for column, name in enumerate(first.columns):
            sheet.write_string(0, column, name)
        rows = chain.from_iterable(map(_rows, chain([first], frames)))
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                # A text file has no types: a cell is a number if a sheet shows that unchanged.
                plain = untyped and isinstance(cell, str) and PLAIN_NUMBER.fullmatch(cell)
                _write_cell(sheet, row, column, float(cell) if plain else cell, formats)


def _rows(frame: pl.DataFrame) -> Iterator[tuple[Any, ...]]:
    for column in frame:
        if (
            column.dtype in (pl.Date, pl.Datetime)
            and not column.dt.year().is_between(1, 9999).all()
        ):
            raise InputError(f"{title(column.name)} has a year out of range; write .parquet")
    return frame.iter_rows()


def _write_cell(sheet: "Worksheet", row: int, at: int, cell: Any, formats: dict[Any, Any]) -> None:
    kind = type(cell)
    if kind is bool:
        sheet.write_boolean(row, at, cell)
    elif kind in (int, float) and abs(cell) < (10**SHEET_DIGITS if kind is int else 1e308):
        sheet.write_number(row, at, cell)
    elif kind is Decimal and Decimal(f"{cell:.{SHEET_DIGITS}g}") == cell:
        sheet.write_number(row, at, float(cell))
    elif kind in formats and not getattr(cell, "tzinfo", 0) and getattr(cell, "year", 2000) > 1900:
        sheet.write_datetime(row, at, cell, formats[kind])
    elif len(text := "" if cell is None else str(cell)) > CELL_CHARACTERS:
        raise InputError(f"row {row} has a cell too long for a worksheet; write .csv or .parquet")
    elif text:
        sheet.write_string(row, at, text)


def save(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write in {path.parent}: {error.strerror}") from None
    with replacing(path) as file:
        file.write(content)
