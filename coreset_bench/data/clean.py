"""Passages in which every line is a plain row, through polars' CSV reader.

That reader is quick but forgiving. So a passage is taken from it only where reading cell by cell
would give the same numbers and refuse nothing. Any other is read cell by cell.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from coreset_bench.data import checks
from coreset_bench.data.block import Block, Row
from coreset_bench.data.passages import MAX_LINE
from coreset_bench.data.series import to_decimals, to_numbers
from coreset_bench.data.table import Roles
from coreset_bench.model import Floats

MAX_WIDTH = 2000  # Beyond this, polars spends longer on each column than on its cells.
AHEAD = 3
LINE_FEED, RETURN, QUOTE = b'\n\r"'


@dataclass(frozen=True)
class Clean:
    points: Floats
    weights: Floats | None
    sums: Floats
    """Of each coordinate."""
    others: pl.DataFrame
    """The cells that are not used."""
    cells: Callable[[], Block]
    """The same rows, read cell by cell."""

    def __len__(self) -> int:
        return len(self.points)

    def row(self, at: int) -> Row:
        return [cell or "" for cell in self.others.row(at)]


@dataclass(frozen=True)
class CleanReader:
    separator: str
    quotes: bool
    width: int
    choice: Roles
    decimal_comma: bool
    """As the user's option, which allows what could be thousands."""
    split: Callable[[bytes], Block]

    def ahead(self, passages: Iterable[bytes]) -> Generator[tuple[bytes, Clean | None], None, None]:
        """Each passage with its rows, if it is clean. The first holds the header, and never is."""
        waiting: deque[tuple[bytes, Future[Clean | None]]] = deque()
        with ThreadPoolExecutor(min(AHEAD, pl.thread_pool_size())) as pool:
            for at, data in enumerate(passages):
                if not at:
                    yield data, None
                    continue
                waiting.append((data, pool.submit(self.read, data)))
                if len(waiting) > AHEAD:
                    data, rows = waiting.popleft()
                    yield data, rows.result()
            yield from ((data, rows.result()) for data, rows in waiting)

    def read(self, data: bytes) -> Clean | None:
        if (frame := self._frame(data)) is None:
            return None
        choice, d = self.choice, len(self.choice.coordinates)
        used = [frame.to_series(at) for at in choice.used]
        if self._has_commas:
            used = [to_decimals(column, self.decimal_comma) for column in used]
        points = pl.DataFrame(used[:d]).to_numpy(order="c")
        weights = None if choice.weight is None else used[d].to_numpy()
        late = (self._holds_number(frame.to_series(at)) for at in choice.presumed_text)
        if checks.first_unusable(points, weights) or any(late):
            return None
        sums = np.array([column.sum() for column in used[:d]])
        others = frame.drop(column.name for column in used)
        return Clean(points, weights, sums, others, lambda: self.split(data))

    @property
    def _has_commas(self) -> bool:
        return self.decimal_comma or self.choice.decimal_comma

    def _frame(self, data: bytes) -> pl.DataFrame | None:
        """A row for each line, if each has `width` cells."""
        codes, quoted = np.frombuffer(data, np.uint8), self.quotes and QUOTE in data
        if codes[-1] != LINE_FEED or len(data) > MAX_LINE or data.startswith(b"\xef\xbb\xbf"):
            return None
        if RETURN in data and ((codes[:-1] == RETURN) & (codes[1:] != LINE_FEED)).any():
            return None
        quotes = np.flatnonzero(codes == QUOTE) if quoted else np.empty(0, np.int64)
        if quoted and not self._enclose_cells(codes, quotes):
            return None
        numbers = () if self._has_commas else set(self.choice.used)
        schema = {
            f"column_{at}": pl.Float64 if at in numbers else pl.String for at in range(self.width)
        }
        try:  # It refuses a row that is too long, and text that is not UTF-8.
            frame = pl.read_csv(
                data,
                has_header=False,
                schema=schema,
                separator=self.separator,
                quote_char='"' if quoted else None,
            )
        except (pl.exceptions.PolarsError, OSError):
            return None
        if quoted and len(frame) != np.count_nonzero(codes == LINE_FEED):
            return None
        if frame.to_series(-1).has_nulls():  # It fills a row that is too short.
            marks = np.flatnonzero(codes == ord(self.separator))
            outside = len(marks) - np.diff(np.searchsorted(marks, quotes))[::2].sum()
            if outside != len(frame) * (self.width - 1):
                return None
        return frame

    def _enclose_cells(self, codes: NDArray[np.uint8], quotes: NDArray[np.int64]) -> bool:
        """Each quote opens a cell, closes one, or is doubled. Readers differ on any other."""
        beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
        edges = [ord(self.separator), LINE_FEED, RETURN, QUOTE]
        return len(quotes) % 2 == 0 and bool(np.isin(beside, edges).all())

    def _holds_number(self, cells: pl.Series) -> bool:
        unlettered = cells.filter((cells < ":") | (cells > "\x7f"))  # Far quicker than a cast.
        return bool(to_numbers(unlettered, self._has_commas).is_finite().any())
