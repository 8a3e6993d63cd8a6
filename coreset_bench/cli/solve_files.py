"""The files that `solve` writes of its answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from coreset_bench.api import Solution
from coreset_bench.cli.center_files import ONE_WAY, own_cells, unused_names
from coreset_bench.cli.file_request import Request, listed
from coreset_bench.data import PointFile
from coreset_bench.data.beside import ADDED, Listed
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model import Indices, PointSet
from coreset_bench.wording import count_text, printable

if TYPE_CHECKING:
    import polars as pl

MAX_NAME = 40
MAX_NAMED_ROWS = 1_000_000  # Names take another reading of the file.


@dataclass(frozen=True)
class Answer:
    """Each method that writes returns the line that says so."""

    request: Request
    data: PointSet
    solution: Solution
    fixed: Listed | None
    sites: Listed | None

    @property
    def n_new(self) -> int:
        return len(self.solution.centers) - (len(self.fixed.points) if self.fixed else 0)

    @property
    def _places(self) -> Listed:
        """What a new centre may be a row of."""
        source = self.request.source
        if self.sites or isinstance(source, PointFile):
            return self.sites or Listed(source, self.data.points)
        return Listed(source.every_site(), np.arange(len(source.sites), dtype=np.float64)[:, None])

    @property
    def _chosen(self) -> Indices | None:
        if self.sites:
            return rows_at(self.sites.points, self.solution.centers[: self.n_new])
        return self.solution.indices

    def site_names(self) -> dict[str, list[str]]:
        """Of every centre, where they were chosen from named sites."""
        if not (self.sites or self.request.space.lookup):
            return {}
        found = self.names(len(self.solution.centers), whole=True)
        return {} if not found or "row" in found else {"names": found.popitem()[1]}

    def names(self, most: int, whole: bool = False) -> dict[str, list[str]]:
        """Under a heading, a name or a row's number for each of the first centres, if any has."""
        heading, count = "", min(most, len(self.solution.centers))
        names = [""] * min(self.n_new, count)
        if names and (rows := self._chosen) is not None:
            is_few = len(self._places.points) <= MAX_NAMED_ROWS or self.request.space.lookup
            found = self._places.names(rows[:count]) if is_few else None
            heading = str(self._places.name_column) if found else "row"
            names = found or list(map(str, rows[:count]))
        others = self.fixed.names(np.arange(count - len(names))) if self.fixed else None
        if others and self.fixed:
            heading = heading or str(self.fixed.name_column)
        names += others or [""] * (count - len(names))
        return {heading: names if whole else [name[:MAX_NAME] for name in names]} if heading else {}

    def write_rows(self, out: Path, show: Callable[[str], None]) -> str:
        import polars as pl

        from coreset_bench.data.writing import write_table

        source, sites = self.request.source, self.site_names().get("names")
        names = self.request.added_names("center", "distance", "outlier", *["site"] * bool(sites))

        def frames() -> "Iterator[pl.DataFrame]":
            start = 0
            for frame in source.frames():
                values = self.solution.assign(start, start + len(frame))
                labels, distances, outliers = map(pl.Series, names, values)
                lost = labels < 0  # No centre reaches these.
                added = [labels.set(lost, None), distances.set(lost, None), outliers]
                if sites:
                    added.append(pl.Series(names[3], sites).gather(added[0]))
                yield frame.hstack(added)
                start += len(frame)
                show(f"Wrote {start:,} of {len(self.data.points):,} rows")

        write_table(out, frames(), source, self.request.space)
        return f"Wrote {printable(str(out))}: your rows, with the columns {listed(names)}."

    def write_centers(self, out: Path) -> str:
        import polars as pl

        from coreset_bench.data.writing import write_table

        solution, source, space = self.solution, self.request.source, self.request.space
        count, rows = len(solution.centers), self._chosen
        is_row = rows is not None and len(rows)
        places = self._places
        new = (
            places.cells(np.asarray(rows)).drop(places.source.columns, strict=False)
            if is_row
            else pl.DataFrame()
        )
        parts = [(new, self.n_new)]
        if self.fixed:
            cells = self.fixed.cells(np.arange(count - self.n_new))
            # What an earlier answer said of these centres no longer holds.
            stale = ADDED if {*ADDED} <= {*cells.columns} else ()
            if space.lookup:  # Its names go under the others'.
                key, theirs = str(places.name_column), str(self.fixed.name_column)
                cells = cells.drop({key} - {theirs}, strict=False).rename({theirs: key})
            parts.append((cells.drop(*self.fixed.source.columns, *stale), len(cells)))
        coordinates = self._coordinates()
        own = own_cells(parts, {*source.columns, *coordinates.columns})
        names = unused_names("solve", ADDED, [each.name for each in (*own, *coordinates)])
        measured = space.params.get("base", space) if space.scaled else space
        stated = measured.name + ONE_WAY * bool(measured.params.get("directed"))
        values = np.arange(count), np.arange(count) < self.n_new, solution.loads, solution.radii
        number, *added = map(pl.Series, names, [*values, np.full(count, stated)])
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
            radius=request.objective.within if request.objective.sums else solution.cost,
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
        if self.request.space.lookup:
            return pl.DataFrame()
        if family := self.request.space.family:
            numbered = [f"[{at}]" for at in range(centers.shape[1])]
            names = list(family.names(names)) if family.names and self.data.columns else numbered
        elif names[0] in self.request.source.table.nested:
            return pl.DataFrame({names[0]: centers})
        return pl.DataFrame(centers, names, orient="row")
