"""A table, and its cells as a reader sees them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import polars as pl

from coreset_bench.wording import number_text, span_text

Section = Literal["choice", "paper", "theory", "picture", "trust", "rows"]

LEAST_POWER = -6  # Of ten, in a mean that is written without an exponent.
NOT_COMPARED = "†"


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    section: Section
    title: str
    note: str
    frame: pl.DataFrame
    """Columns are named by their headings. `problems` lists those that a row is about."""
    across_problems: bool = False
    """It sets the problems side by side, so the page does not cut it down to the chosen one."""
    leads: bool = False
    """The page shows it unfolded."""
    digits: int = 4

    @property
    def shown(self) -> pl.DataFrame:
        return self.frame.drop("problems", strict=False)

    @property
    def numeric(self) -> list[bool]:
        return [not _is_text(column) for column in self.shown]

    def texts(self) -> list[list[str]]:
        """Each column as a reader sees it."""
        return [_texts(column, self.digits) for column in self.shown]

    def bold(self) -> list[list[int]]:
        """Each column's rows that are among the best."""
        return [
            column.struct.field("best").arg_true().to_list() if _is_mean(column) else []
            for column in self.shown
        ]


def by_problem(
    rows: pl.DataFrame, columns: Mapping[str, pl.Expr | pl.Series | str]
) -> pl.DataFrame:
    """A table's frame, where each row is about one problem."""
    return rows.select(problems=pl.concat_list("problem"), Problem="label", **columns)


def span(low: pl.Expr | str, high: pl.Expr | str) -> pl.Expr:
    """A column of intervals. A null end is an unknown one."""
    return pl.struct(low=low, high=high)


def _is_mean(column: pl.Series) -> bool:
    """Its cells have a `mean` and an `sd`, and say if they are `compared`, and among the `best`."""
    return column.dtype == pl.Struct and "mean" in column.struct.fields


def _mean_text(mean: float | None, sd: float | None, compared: bool, digits: int) -> str:
    """The mean to so many significant digits, and its deviation to the same place."""
    if mean is None:
        return ""
    size = abs(mean) or sd or 1.0
    power = int(f"{size:.{digits - 1}e}".partition("e")[2] or 0)
    form = f",.{max(digits - 1 - power, 0)}f" if LEAST_POWER <= power < 9 else f".{digits - 1}e"
    text = "−" * (mean < 0) + f"{abs(mean):{form}}".replace("inf", "∞")
    return text + ("" if sd is None else f" ± {sd:{form}}") + NOT_COMPARED * (not compared)


def _is_text(column: pl.Series) -> bool:
    return column.dtype in (pl.String, pl.Enum)


def _texts(column: pl.Series, digits: int) -> list[str]:
    if _is_text(column):
        return column.cast(pl.String).fill_null("").to_list()
    if _is_mean(column):
        cells = column.struct.unnest().select("mean", "sd", "compared").rows()
        return [_mean_text(mean, sd, compared, digits) for mean, sd, compared in cells]
    ends = column.struct.unnest() if column.dtype == pl.Struct else column.to_frame()
    numbers = pl.all().cast(pl.Float64)
    whole = ends.select(((numbers == numbers.round()) & (numbers.abs() < 1e9)).all()).row(0)
    digits = 0 if all(whole) else digits
    if column.dtype == pl.Struct:
        return [span_text(low, high, digits) for low, high in ends.rows()]
    return ["" if value is None else number_text(value, digits) for value in column.to_list()]
