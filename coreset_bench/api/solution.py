"""What `solve` returns."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench.api.queries import nearest
from coreset_bench.data.frames import by_names
from coreset_bench.data.replacing import replacing
from coreset_bench.errors import InputError
from coreset_bench.kernels.arrays import place_numbers
from coreset_bench.kernels.matching import rows_at
from coreset_bench.model import Floats, Indices, Mask, Points, Problem, chunks
from coreset_bench.model.bracket import Bracket
from coreset_bench.model.inputs import scaled_by, spot_rows

FIGURES = "centers", "cost", "lower_bound", "witness", "proof", "ending", "interrupted", "at_least"
KEPT = *FIGURES, "indices", "_service", "_space", "_columns", "_width"


class Assignment(NamedTuple):
    labels: Indices
    distances: Floats
    outliers: Mask


class Solution:
    """Whatever has a value for each row or centre is worked out from the points when first read."""

    def __init__(self, bracket: Bracket, rows: Points, columns: Sequence[str] = ()) -> None:
        """`rows` are the user's points, those of weight 0 included. `columns` are a frame's."""
        problem, witness = bracket.problem, bracket.witness
        self.centers = problem.with_fixed(bracket.centers)
        """The new centres, then any fixed ones."""
        self.cost, self.lower_bound, self.proof = bracket.upper, bracket.lower, bracket.proof
        """`proof` is the name that a module of optimum/…/bounds gave to its argument."""
        self.witness = None if witness is None else problem.user_rows(witness)
        """Rows whose own optimum is at least the bound; None where it has another kind of proof."""
        self.ending, self.interrupted = bracket.ending, bracket.ending == "interrupted"
        self.at_least = bracket.at_least
        """Given a radius: no fewer new centres cover within it."""
        self._space, self._columns, self._new = problem.space, columns, bracket.centers
        self._width = problem.d
        self._data: tuple[Bracket, Points] | None = bracket, rows
        self._solved = self._spot_check()

    def __copy__(self) -> "Solution":
        """Unlike a pickle, a copy keeps the points."""
        twin = object.__new__(Solution)
        vars(twin).update(vars(self))
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> "Solution":
        twin = self.__copy__()
        vars(twin).update(deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        """All but the points, and what needs them or takes much room."""
        labels = self.labels.astype(np.min_scalar_type(-len(self.centers)))
        kept = {name: getattr(self, name) for name in KEPT}
        return kept | {"labels": labels, "outliers": np.flatnonzero(self.outliers), "_data": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        outliers = np.zeros(len(state["labels"]), np.bool_)
        outliers[state["outliers"]] = True
        vars(self).update(state, labels=state["labels"].astype(np.int64), outliers=outliers)

    def __repr__(self) -> str:
        return f"Solution({', '.join(f'{name}={getattr(self, name)!r}' for name in FIGURES)})"

    @cached_property
    def indices(self) -> Indices | None:
        """Each new centre's row among the sites, or else the points; None unless all are rows.

        Of equal rows it is the first. In a matrix it is the column, and in a graph the node.
        """
        self._refuse_changed_points()
        problem = self._problem
        if problem.space.lookup:
            return place_numbers(self._new)
        if problem.sites is not None and problem.sites_given:
            return rows_at(problem.sites, self._new)
        if problem.family or (rows := rows_at(problem.points, self._new)).min(initial=0) < 0:
            return None
        return problem.user_rows(rows)

    @cached_property
    def labels(self) -> Indices:
        """Each row's nearest centre, or -1 if none reaches it."""
        return self._assignment.labels

    @property
    def distances(self) -> Floats:
        return self._assignment.distances

    @cached_property
    def outliers(self) -> Mask:
        """The rows that gamma or coverage leaves out, and any of weight 0 beyond all the others."""
        return self._assignment.outliers

    @property
    def loads(self) -> Floats:
        """The weight that each centre serves, outliers aside."""
        return self._service[0]

    @property
    def radii(self) -> Floats:
        """Each centre's distance to the farthest row that it serves, outliers aside."""
        return self._service[1]

    def predict(self, points: ArrayLike) -> Indices:
        """The nearest centre to each of other points. A frame's columns are found by name."""
        if self._width > 1 and not self._columns and np.ndim(points) == 1:
            raise InputError("a flat list is a column; one point is written [[…]]")
        rows = by_names(points, self._columns)
        if self._space.lookup and not self._space.is_on_edges and np.shape(rows)[1] != self._width:
            raise InputError(f"a row needs its distance to each of the {self._width:,} sites")
        return nearest(rows, self.centers, self._space)[1]

    def assign(self, start: int, stop: int) -> Assignment:
        """The values of some rows, for points too many to hold them all."""
        found = self._assigned(start, stop)
        if self._space.lookup:
            found.labels[found.distances == np.inf] = -1
        return found

    def _assigned(self, start: int, stop: int) -> Assignment:
        self._refuse_changed_points()
        problem, points = self._problem, self._rows[start:stop]
        if problem.source_rows is None:
            distances, labels = self._nearest(slice(start, stop))
            return Assignment(labels, distances, self._counted[start:stop] == 0)
        found, labels = problem.space.passes.nearest(points, self.centers)
        distances = np.asarray(found, np.float64)
        inner = slice(*np.searchsorted(problem.source_rows, [start, stop]))
        present = problem.source_rows[inner] - start
        if problem.space.scaled:
            scales = np.zeros(len(points))
            scales[present] = problem.scales[inner]
            distances = scaled_by(distances, scales)
        within = problem.objective.within
        outliers = distances > (self.radii.max() if within is None else within)
        outliers[present] = self._counted[inner] == 0
        return Assignment(labels, distances, outliers)

    def save_certificate(
        self, path: str | PathLike[str], notes: Mapping[str, str] | None = None
    ) -> float:
        """Write the proof for `verify`, and return the lower bound that the file claims.

        That is below `lower_bound` where the whole proof is too large to keep. `notes` are texts to
        keep with it.
        """
        from coreset_bench.optimum.certificate import write_certificate

        self._refuse_changed_points()
        written = write_certificate(self._held[0], notes or {})
        with replacing(Path(path)) as file:
            file.write(written.content)
        return written.claim

    @property
    def _held(self) -> tuple[Bracket, Points]:
        if self._data is None:
            raise InputError(
                "a pickled solution has no points, which this needs: save a certificate before "
                "pickling, and take distances from cb.nearest"
            )
        return self._data

    @property
    def _problem(self) -> Problem:
        return self._held[0].problem

    @property
    def _rows(self) -> Points:
        return self._held[1]

    def _nearest(self, rows: slice) -> tuple[Floats, Indices]:
        """Of the problem's rows. The pass that found the cost may have left them."""
        if known := self._held[0].nearest:
            return known.distances[rows].copy(), known.labels[rows].copy()
        return self._problem.nearest(self._new, rows)

    def _spot_check(self) -> bytes:
        return spot_rows(self._rows).tobytes()

    def _refuse_changed_points(self) -> None:
        if self._spot_check() != self._solved:
            raise InputError("the points have changed since they were solved; solve a copy")

    @cached_property
    def _assignment(self) -> Assignment:
        return self.assign(0, len(self._rows))

    @cached_property
    def _counted(self) -> Floats:
        problem = self._problem
        if (radius := problem.objective.within) is not None:
            return problem.weights * (self._nearest(slice(None))[0] <= radius)
        if not problem.outliers_with(problem.slack).weight:
            return problem.weights
        return problem.counted_weights(self._nearest(slice(None))[0], problem.slack)

    @cached_property
    def _service(self) -> tuple[Floats, Floats]:
        self._refuse_changed_points()
        loads, radii = np.zeros(len(self.centers)), np.zeros(len(self.centers))
        for part in chunks(self._problem.n, 4):
            distances, labels = self._nearest(part)
            counted = self._counted[part]
            loads += np.bincount(labels, counted, len(loads))
            np.maximum.at(radii, labels, np.where(counted > 0, distances, 0.0))
        return loads, radii
