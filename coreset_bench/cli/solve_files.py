"""The files that `solve` writes of its answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from coreset_bench.api import Solution
from coreset_bench.cli.center_files import ADDED, Listed, own_cells, unused_names
from coreset_bench.cli.file_request import Request, listed
from coreset_bench.model import PointSet
from coreset_bench.wording import count_text, printable

if TYPE_CHECKING:
    import polars as pl

MAX_NAMED_ROWS = 1_000_000  # Names take another reading of the file.


@dataclass(frozen=True)
class Answer:
    """Each method that writes returns the line that says so."""

    request: Request
    data: PointSet
    solution: Solution
    fixed: Listed | None

    @property
    def n_new(self) -> int:
        return len(self.solution.centers) - (len(self.fixed.points) if self.fixed else 0)

    @property
    def _rows(self) -> Listed:
        return Listed(self.request.source, self.data.points)

    def names(self, most: int) -> dict[str, list[str]]:
        """Under a heading, a name or a row's number for each of the first centres, if any has."""
        heading, count = "", min(most, len(self.solution.centers))
        names = [""] * min(self.n_new, count)
        if names and (rows := self.solution.indices) is not None:
            is_few = len(self.data.points) <= MAX_NAMED_ROWS
            found = self._rows.names(rows[:count]) if is_few else None
            heading = str(self._rows.name_column) if found else "row"
            names = found or list(map(str, rows[:count]))
        others = self.fixed.names(np.arange(count - len(names))) if self.fixed else None
        if others and self.fixed:
            heading = heading or str(self.fixed.name_column)
        return {heading: names + (others or [""] * (count - len(names)))} if heading else {}

    def write_rows(self, out: Path, show: Callable[[str], None]) -> str:
        import polars as pl

        from coreset_bench.data.writing import write_table

        source, names = (
            self.request.source,
            self.request.added_names("center", "distance", "outlier"),
        )

        def frames() -> "Iterator[pl.DataFrame]":
            start = 0
            for frame in source.frames():
                values = self.solution.assign(start, start + len(frame))
                yield frame.hstack(list(map(pl.Series, names, values)))
                start += len(frame)
                show(f"Wrote {start:,} of {len(self.data.points):,} rows")

        write_table(out, frames(), source, self.request.space)
        return f"Wrote {printable(str(out))}: your rows, with the columns {listed(names)}."

    def write_centers(self, out: Path) -> str:
        import polars as pl

        from coreset_bench.data.writing import write_table

        solution, source, space = self.solution, self.request.source, self.request.space
        count, rows = len(solution.centers), solution.indices
        is_row = rows is not None and len(rows)
        parts = [(self._rows.cells(np.asarray(rows)) if is_row else pl.DataFrame(), self.n_new)]
        if self.fixed:
            cells = self.fixed.cells(np.arange(count - self.n_new))
            # What an earlier answer said of these centres no longer holds.
            stale = ADDED if {*ADDED} <= {*cells.columns} else ()
            parts.append((cells.drop(*self.fixed.source.columns, *stale), len(cells)))
        coordinates = self._coordinates()
        own = own_cells(parts, {*source.columns, *coordinates.columns})
        names = unused_names("solve", ADDED, [each.name for each in (*own, *coordinates)])
        measured = space.params.get("base", space) if space.scaled else space
        values = np.arange(count), np.arange(count) < self.n_new, solution.loads, solution.radii
        number, *added = map(pl.Series, names, [*values, np.full(count, measured.name)])
        write_table(out, iter([pl.DataFrame([number, *own, *coordinates, *added])]), source, space)
        return f"Wrote {printable(str(out))}: {count_text(count, 'centre')}, with their loads."

    def draw(self, plot: Path, with_witness: bool) -> str:
        from coreset_bench.report import plot_solution
        from coreset_bench.report.figures.served import MAX_NAMES, Served
        from coreset_bench.results.preview import sample_rows

        request, data, solution = self.request, self.data, self.solution
        rows = sample_rows(len(data.points))
        distances, labels = request.space.passes.nearest(data.points[rows], solution.centers)
        weights = None if data.weights is None else data.weights[rows]
        if request.space.scaled and weights is not None:
            distances = distances * weights
        labels[distances > solution.radii.max() * (1 + 1e-12)] = -1
        heading, names = next(iter(self.names(MAX_NAMES).items()), ("", []))
        served = Served(labels, weights, self.n_new, [] if heading == "row" else names)
        counted = count_text(len(solution.centers), "centre")
        plot_solution(
            plot,
            data.points,
            solution.centers,
            request.space,
            radius=None if request.objective.sums else solution.cost,
            scales=data.weights if request.space.scaled else None,
            witness=solution.witness if with_witness else None,
            served=None if request.space.family else served,
            columns=data.columns,
            title=f"{Path(request.source.pattern).name}: {counted}",
        )
        return f"Drew {printable(str(plot))}."

    def _coordinates(self) -> "pl.DataFrame":
        import polars as pl

        centers, names = self.solution.centers, self.request.source.columns
        if family := self.request.space.family:
            numbered = [f"[{at}]" for at in range(centers.shape[1])]
            names = list(family.names(names)) if family.names and self.data.columns else numbered
        elif names[0] in self.request.source.table.nested:
            return pl.DataFrame({names[0]: centers})
        return pl.DataFrame(centers, names, orient="row")
