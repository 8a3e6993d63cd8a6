"""Rows that add up other rows, which must not pass for points."""

import re
from collections.abc import Sequence

import numpy as np

from coreset_bench.data.block import Block
from coreset_bench.data.clean import Clean
from coreset_bench.errors import InputError
from coreset_bench.model import Floats

TOTALS = re.compile(
    r"(?i)\W*((.{1,60} |sub-?)?totals?( .{1,60})?|sum|summe|gesamt|average|mean)\W*"
)
TOLERANCE = 1e-3  # Totals get rounded.
MIN_TERMS = 3


class RunningTotal:
    """The sum of the rows so far."""

    def __init__(self, d: int) -> None:
        self._sums, self._terms = np.zeros(d), np.zeros(d)

    def add(self, rows: Block | Clean, first: int, points: Floats) -> None:
        """Refuses a labelled row that adds up all before it, as a long table's first subtotal does.

        `first` is the number of the first of some clean rows.
        """
        if isinstance(rows, Block) or rows.others.width:
            for at in self._suspects(points):
                if has_label(rows.row(at)) and _is_sum(points[at], self._sums + points[:at].sum(0)):
                    raise _subtotal(rows.numbers[at] if isinstance(rows, Block) else first + at)
        self._sums += points.sum(axis=0) if isinstance(rows, Block) else rows.sums
        if self._terms.max() < MIN_TERMS:
            self._terms += np.count_nonzero(points, axis=0)

    def equals(self, point: Floats) -> bool:
        return bool(self._terms.max() >= MIN_TERMS and _is_sum(point, self._sums))

    def _suspects(self, points: Floats) -> list[int]:
        """By one coordinate, then by the sum across each row: both are quicker than every one."""
        column = int(abs(self._sums).argmax())
        values = np.ascontiguousarray(points[:, column])
        # At a total the sum is twice the row, and it soon outgrows that for good.
        least = abs(values.cumsum() + self._sums[column]).min(initial=np.inf)
        if least > 3 * abs(values).max(initial=0):
            return []
        across = points.sum(axis=1)
        before = across.cumsum() - across + self._sums.sum()
        close = (abs(across - before) <= TOLERANCE * abs(before)) & (across != 0)
        return np.flatnonzero(close).tolist()


def has_label(cells: Sequence[str]) -> bool:
    return any(TOTALS.fullmatch(cell) for cell in cells)


def refuse_subtotals(block: Block, points: Floats) -> None:
    """A row that is labelled a total, and adds up the rows just above it or below it."""
    labelled = block.rows_with(block.cells.str.contains("(?i)total").to_numpy())
    for at in np.flatnonzero(labelled[:-1])[:100].tolist():
        runs = [side.cumsum(axis=0)[1:] for side in (points[:at][::-1], points[at + 1 :])]
        if has_label(block.row(at)) and _is_sum(points[at], np.vstack(runs)).any():
            raise _subtotal(block.numbers[at])


def _subtotal(row: int) -> InputError:
    return InputError(f"row {row} is a totals row among the points; delete such rows")


def _is_sum(row: Floats, sums: Floats) -> Floats:
    return np.asarray(np.isclose(row, sums, rtol=TOLERANCE, atol=0).all(axis=-1))
