"""Reading a results folder."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from coreset_bench.errors import InputError
from coreset_bench.model import Answer, Claims
from coreset_bench.results import kept
from coreset_bench.results.migrations import from_format_1, with_format_3_columns
from coreset_bench.results.schema import FORMAT, INFO_FILE, STORE_FILE, TABLE_FILE, Info
from coreset_bench.results.store import Record, Store
from coreset_bench.results.table import is_damaged

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    info: Info
    frame: "pl.DataFrame"

    @cached_property
    def claims(self) -> dict[str, Claims]:
        """What theory promised, for every trial_id."""
        with _reading(self.folder) as store:
            claimed = {id: found.facts.get("claims") for id, (_, found) in store.outlines().items()}
        return {id: Claims(**(claimed.get(id) or {})) for id in self.frame["trial_id"]}

    def traceback(self, id: str) -> str | None:
        """Of a failed trial, or of a problem whose optimum failed."""
        return _record(self.folder, self.stored_as(id)).traceback

    def answer(self, trial_id: str) -> Answer | None:
        packed = _record(self.folder, trial_id).arrays
        return kept.unpack_answer(packed) if packed else None

    def optimum(self, problem_id: str) -> kept.StoredOptimum | None:
        found = stored_optimum(self.folder, id := self.stored_as(problem_id))
        # Farthest-first's costs have no slack.
        return replace(found, farthest_first=None) if found and id != problem_id else found

    def certificate(self, problem_id: str) -> bytes | None:
        """The content of an .npz file that proves the optimum's bracket."""
        packed = _record(self.folder, self.stored_as(problem_id)).arrays
        return kept.unpack_certificate(packed) if packed else None

    def stored_as(self, id: str) -> str:
        """Problems that differ only in slack share one optimum."""
        problem = self.info.problems.get(id)
        return (problem and problem.optimum_id) or id

    def shape(self, problem_id: str) -> tuple[str | None, bool]:
        """The space's shape, and whether it is scaled."""
        problem = self.info.problems[problem_id]
        return problem.shape, problem.scaled

    def preview(self, problem_id: str) -> kept.Preview | None:
        """The points at a glance, if they are planar."""
        id = self.info.problems[problem_id].preview_id
        packed = id and _record(self.folder, id).arrays
        return kept.unpack_preview(packed) if packed else None


def open_run(folder: str | PathLike[str]) -> Run:
    """The results that a sweep left in a folder."""
    import polars as pl

    path = Path(folder)
    try:
        info, table = read_info(path), (path / TABLE_FILE).read_bytes()
    except OSError as error:
        raise _not_whole(path, error) from None
    with _reading(path) as store:
        store.get("")  # A file that is no store is refused now, not halfway through a report.
    if not is_damaged(table):
        with suppress(OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
            frame = pl.read_parquet(table)
            return Run(path, info, frame if info.format >= 3 else with_format_3_columns(frame))
    raise _not_whole(path, f"{TABLE_FILE} is damaged")


def stored_optimum(folder: Path, problem_id: str) -> kept.StoredOptimum | None:
    packed = _record(folder, problem_id).arrays
    return kept.unpack_optimum(packed) if packed else None


def _record(folder: Path, id: str) -> Record:
    with _reading(folder) as store:
        return store.get(id) or Record("missing")


@contextmanager
def _reading(folder: Path) -> Iterator[Store]:
    try:
        with closing(Store(folder / STORE_FILE)) as store:
            yield store
    except sqlite3.Error as error:
        raise _not_whole(folder, error) from None


def _not_whole(folder: Path, cause: object) -> InputError:
    return InputError(f"{folder} is not a whole results folder: {cause}; run its sweep again")


def read_info(folder: Path) -> Info:
    file = folder / INFO_FILE
    try:
        fields = json.loads(file.read_bytes())
        if (found := fields["format"]) <= FORMAT:
            return Info.of(from_format_1(fields, folder) if found == 1 else fields)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            f"{file} is damaged, or not a file that coreset-bench wrote; "
            "move it away, and running the sweep writes a new one"
        ) from None
    raise InputError(f"{folder} has results format {found}; this version reads up to {FORMAT}")
