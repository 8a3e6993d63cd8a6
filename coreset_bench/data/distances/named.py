"""Rows that go by their names, and the files that list some of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from coreset_bench.data import checks
from coreset_bench.data.columns import select
from coreset_bench.data.distances.sheet import Sheet
from coreset_bench.data.distances.wide import ROW_WORDS
from coreset_bench.data.options import ReadOptions
from coreset_bench.data.series import as_names
from coreset_bench.data.table import SourceTable, brief, title
from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Indices, Points

HEADINGS = {*ROW_WORDS, "id", "site", "depot", "facility", "store", "town", "city", "location"}


@dataclass
class NamedRows:
    """Rows in memory, which can be written out as those of a PointFile are."""

    pattern: str
    paths: list[Path]
    options: ReadOptions
    table: SourceTable
    frame: pl.DataFrame
    key: str
    """The column of their names."""
    weight: str | None = None
    columns: Sequence[str] = ()
    """They have no coordinates."""

    @property
    def names(self) -> list[str]:
        return self.frame.columns

    def frames(self) -> Iterator[pl.DataFrame]:
        yield self.frame

    def take(self, rows: Indices, points: Points) -> pl.DataFrame:
        return self.frame[rows]


def read_names(
    path: Path, options: ReadOptions, known: pl.Series
) -> tuple[NamedRows, Indices, Floats | None]:
    """A file's rows, the place of each one's name among the known ones, and their weights."""
    sheet = Sheet.open(path, options)
    if (
        sheet.is_text
        and sheet.has_names
        and as_names(pl.Series(sheet.names)).is_in(known.implode()).any()
    ):
        sheet = Sheet.open(path, options, header=False)  # A list of names alone has no header.
    frame = pl.concat([frame for frame, _ in sheet.batches()])
    weight = None if options.weight is None else select(sheet.names, [options.weight])[0]
    key = _key(sheet, frame, known, weight)
    _refuse_unclear_heading(sheet, key, known)
    labels = sheet.labels(frame.to_series(key), 0)
    if (unknown := labels.filter(~labels.is_in(known.implode()))).len():
        examples = ", ".join(map(brief, known.head(2)))
        raise InputError(
            f"{title(labels.name)} has {brief(unknown[0])}, which is not among the distances' "
            f"names, such as {examples}"
        )
    if (again := known.filter(known.is_duplicated() & known.is_in(labels.implode()))).len():
        raise InputError(f"{brief(again[0])} names more than one row of the distances")
    firsts = known.is_first_distinct()
    places = labels.replace_strict(
        known.filter(firsts), np.flatnonzero(firsts), return_dtype=pl.Int64
    )
    weights = None if weight is None else sheet.weights(frame.to_series(weight), 0)
    heading = None if weight is None else sheet.names[weight]
    frame, name = frame.with_columns(labels), labels.name
    if not sheet.has_names:
        frame, name = frame.rename({name: known.name}), known.name
    rows = NamedRows(str(path), [path], options, sheet.table, frame, name, heading)
    return rows, places.to_numpy(), weights


def _refuse_unclear_heading(sheet: Sheet, key: int, known: pl.Series) -> None:
    """Among words alone, a mistyped first name would pass for a header, and be lost."""
    if not (sheet.is_text and sheet.has_names) or sheet.options.columns is not None:
        return
    headings = {*HEADINGS, *checks.words(known.name)}
    words = {word.removesuffix("s") for name in sheet.names for word in checks.words(name)}
    if words.isdisjoint(headings) and all(map(sheet.holds_words, range(len(sheet.names)))):
        raise InputError(
            f"{brief(sheet.names[key])} is not among the distances' names; if it is a heading, use "
            f"{sheet.options.spell('columns', [sheet.names[key]])}"
        )


def _key(sheet: Sheet, frame: pl.DataFrame, known: pl.Series, weight: int | None) -> int:
    """The column that holds the names; if none wholly does, the one that comes nearest."""
    if sheet.options.columns is not None:
        first, *more = select(sheet.names, sheet.options.columns)
        if more:
            raise InputError("one column holds the names, so give only that one")
        return first
    columns = [
        at for at, name in enumerate(sheet.names) if at != weight and name not in sheet.table.nested
    ]
    if not columns:
        raise InputError("it has no column of names")
    cells = {at: as_names(frame.to_series(at)) for at in columns}
    matches = {at: int(cells[at].is_in(known.implode()).sum()) for at in columns}
    words = {"node", "site", *checks.words(known.name)} - {"column"}
    headed = [at for at in columns if matches[at] and {*checks.words(sheet.names[at])} & words]
    # A column of numbers can match by chance, so one that nearly does is a rival.
    rivals = [at for at in headed or columns if 2 * matches[at] > len(frame)]
    if len({tuple(cells[at]) for at in rivals}) > 1:
        listed = " and ".join(brief(sheet.names[at]) for at in rivals[:2])
        example = checks.spell_columns(sheet.table, rivals[-1:], sheet.options)
        raise InputError(f"{listed} could both hold the names; choose one, as in {example}")
    return max(headed or columns, key=matches.__getitem__)
