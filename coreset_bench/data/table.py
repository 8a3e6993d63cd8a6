"""One file, whatever its format: named columns that are read in batches."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from coreset_bench.errors import InputError
from coreset_bench.model import Floats, Points

if TYPE_CHECKING:
    import polars as pl

Kind: TypeAlias = Literal["number", "vector", "text", "id", "geometry"]
Chunk: TypeAlias = tuple[Points, Floats | None]  # points, and their weights

SAMPLE_ROWS = 100


@dataclass(frozen=True)
class Roles:
    """Positions of columns, from 0."""

    coordinates: Sequence[int]
    weight: int | None = None
    presumed_text: Sequence[int] = ()
    """Left out for what their first rows hold, not at the user's word."""
    decimal_comma: bool = False
    """The first rows show decimal commas, of which the user said nothing."""
    from_geometry: bool = False
    """The one column of `coordinates` holds points as WKT."""

    @property
    def used(self) -> list[int]:
        return [*self.coordinates, *([] if self.weight is None else [self.weight])]


class NoRows(InputError):
    """A file holds nothing, not even a header."""


class UnclearHeader(InputError):
    """The first row could be names or data."""


class SourceTable(ABC):
    """Its refusals leave out the file's name, which PointFile adds."""

    names: Sequence[str]
    """Unique. A column without a heading is "column 3"."""
    kinds: Sequence[Kind]
    nested: Sequence[str] = ()
    """The columns whose values fit no cell of CSV or xlsx."""
    rows: int | None = None
    """Where the format tells without a pass."""
    sampled: int
    """How many rows `sample` gives."""
    may_hold_labels = True
    coordinates: Sequence[int] = ()
    """Where the format itself says which they are."""
    first_row = 1
    """The number that messages give the first row of data."""

    @property
    def notes(self) -> list[str]:
        """What was skipped or taken for granted, in the rows read so far."""
        return []

    def holds_fractions(self, column: int) -> bool:
        """Of a column of lists."""
        return True

    def shows_decimal_commas(self, columns: Sequence[int]) -> bool:
        return False

    @abstractmethod
    def sample(self, columns: Sequence[int]) -> Floats:
        """The first rows of some number columns, with NaN for a cell that holds none."""

    def sample_text(self, column: int) -> list[str]:
        """The same rows of a text column."""
        return []

    @abstractmethod
    def chunks(self, choice: Roles) -> Iterator[Chunk]:
        """Every row in order, as checked numbers."""

    @abstractmethod
    def frames(self) -> "Iterator[pl.DataFrame]":
        """The same rows with all their cells, as the file has them."""

    def rebuilt(self, choice: Roles, points: Points) -> "pl.DataFrame | None":
        """Some rows from their points alone, if those are all that the rows hold."""
        return None


def title(name: str) -> str:
    return name if name.startswith("column ") else f"column {brief(name)}"


def brief(value: object) -> str:
    """A user's text for a message: quoted, on one line, and short."""
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:37]}...")
