"""What an algorithm is asked to solve."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from coreset_bench.errors import InputError, InvalidAnswer
from coreset_bench.kernels import Floats, Indices, Mask, Points, check_values, chunks
from coreset_bench.kernels.spill import is_mapped, spilled
from coreset_bench.model.inputs import MAX_K, as_points, as_weights, refuse_tiny, spot_rows
from coreset_bench.model.lookups import as_distances, as_numbers
from coreset_bench.model.objective import Objective
from coreset_bench.model.outliers import OutlierBudget
from coreset_bench.model.parameters import Parameter, Range, Share
from coreset_bench.model.space import Family, Space

MAX_DIGITS = 150
ONE = np.float64(1).tobytes()
SETTINGS = {
    "k": Parameter.of("k", Annotated[int, Range(1, MAX_K)]),
    "gamma": Parameter.of("gamma", Share, 1.0),
    "slack": Parameter.of("slack", Annotated[float, Range(0, 1, "[)")], 0.0),
    "centers": Parameter.of("centers", Literal["free", "points"], "free"),
}


@dataclass(frozen=True, eq=False)
class Problem:
    """Read-only points, and the cost that k centres should minimise. Make one with `build`."""

    points: Points
    k: int
    space: Space
    weights: Floats
    """Copies of each row; all positive."""
    scales: Floats
    """Multiply each row's distances; all positive, and ones unless the space is scaled."""
    objective: Objective
    gamma: float = 1.0
    slack: float = 0.0
    sites: Points | None = None
    """The only places where a centre may stand. None is anywhere."""
    fixed: Floats | None = None
    """Centres that exist already. They serve points in every cost, labelled after the others."""
    source_rows: Indices | None = None
    """Where `build` set rows of weight 0 aside: the user's row for each row here."""
    sites_given: bool = False
    """The rows need not be among the sites, as otherwise they are."""

    @classmethod
    def build(
        cls,
        points: ArrayLike,
        k: int,
        space: Space,
        objective: Objective,
        *,
        weights: ArrayLike | None = None,
        fixed: ArrayLike | None = None,
        sites: ArrayLike | None = None,
        is_part: bool = False,
        float16: bool = False,
        **settings: Any,
    ) -> "Problem":
        """Check a user's input. `settings` are gamma, slack and centers.

        With `float16`, such points are kept as they are if the space can read them.
        """
        checked = {key: SETTINGS[key].check(value) for key, value in {"k": k, **settings}.items()}
        array = checked_rows(points, space, float16)
        column, rows = _ones(len(array)), None
        if weights is not None:
            column = as_weights(weights, len(array))
            if not column.any():
                raise InputError("every weight is 0; at least one must be above 0")
            if not column.all():
                array, column, rows = _without_zeros(array, column)
        unit, on_rows = _ones(len(array)), checked.pop("centers", "free") == "points"
        places = _sites(sites, on_rows, array, space)
        if objective.within is not None and (checked.get("gamma", 1) < 1 or checked.get("slack")):
            raise InputError("coverage leaves rows out by itself, so it takes no gamma or slack")
        if objective.within is not None and space.is_angular and objective.within < 1e-9:
            raise InputError(f"a radius below 1e-9 is lost in the rounding of {space.name}")
        problem = cls(
            array,
            space=space,
            objective=objective,
            sites=places,
            sites_given=places is not None and (not on_rows or bool(space.lookup)),
            weights=unit if space.scaled else column,
            scales=column if space.scaled else unit,
            fixed=None if fixed is None else as_centers(fixed, "fixed", space, array),
            source_rows=rows,
            **checked,
        )
        problem.refuse_extremes(is_part)
        return problem

    def refuse_extremes(self, is_part: bool = False) -> None:
        """A high power of the points' extent must fit in a float. A mere part's may vanish."""
        if (power := self.objective.power or 0) <= 2 or self.space.family:
            return
        reach = self._extent()
        # Scales and distances are also raised to the power apart.
        lengths = [reach, reach * self.scales.max(), self.scales.max(), 1 / self.scales.min()]
        for length in lengths + [1 / each for each in lengths[:2] if each and not is_part]:
            if length > 10 ** (MAX_DIGITS / power):
                raise InputError(
                    f"distances near {reach:.3g}{' and their scales' * self.space.scaled} to the "
                    f"power {power:g} are beyond what a float can sum; lower it, or rescale them"
                )

    def _extent(self) -> float:
        if (edges := self.space.edges) is not None:
            return float(edges.data.sum())
        if self.space.lookup:
            parts = (self.points[part] for part in chunks(self.n, self.d))
            return max(float(part.max(where=part < np.inf, initial=0)) for part in parts)
        first, radius = np.asarray(self.points[:1], np.float64), self.space.passes.covering_radius
        groups = self.points, self.fixed, self.sites if self.sites_given else None
        return max(radius(each, first)[0] for each in groups if each is not None)

    def __post_init__(self) -> None:
        on_rows = self.sites is self.points
        for name in ("points", "weights", "scales", "sites", "fixed"):
            if (array := getattr(self, name)) is not None and array.flags.writeable:
                view = array.view()
                view.flags.writeable = False
                object.__setattr__(self, name, view)
        if on_rows:
            object.__setattr__(self, "sites", self.points)

    def __getstate__(self) -> dict[str, Any]:
        """Pickling would spell the ones out, and they would then count as given."""
        return vars(self) | {"weights": self.given_weights, "scales": self.given_scales}

    def __setstate__(self, state: dict[str, Any]) -> None:
        absent = [name for name in ("weights", "scales") if state[name] is None]
        vars(self).update(state, **dict.fromkeys(absent, _ones(len(state["points"]))))
        self.__post_init__()

    @property
    def n(self) -> int:
        return len(self.points)

    @property
    def d(self) -> int:
        return int(self.points.shape[1])

    @property
    def centers(self) -> Literal["free", "points", "sites"]:
        return "free" if self.sites is None else "sites" if self.sites_given else "points"

    @property
    def is_location(self) -> bool:
        """Its sites are given, or it asks for coverage: neither is solved as a clustering."""
        return self.sites_given or self.objective.within is not None

    @property
    def center_width(self) -> int:
        return self.space.center_width(self.d)

    @cached_property
    def family(self) -> Family | None:
        """The space's; or an empty one, if the distance shows that its centres are not points."""
        space = self.space
        if space.family or space.metric or space.one_center or self.sites is not None:
            return space.family
        rows = spot_rows(self.points)[::8]
        table = space.passes.pairwise(rows, rows)
        return Family() if table.diagonal().max() > 1e-6 * table.max() else None

    @property
    def is_kmeans(self) -> bool:
        """The cost sums the squares of a norm that comes from an inner product."""
        return self.objective.power == 2 and bool(self.space.norm and not self.space.norm.cubic)

    @property
    def is_spherical(self) -> bool:
        """The cost sums cosine distances, so a cluster's best centre is its mean direction."""
        return self.objective.sums and self.objective.power == 1 and self.space.is_angular

    @property
    def masses(self) -> Floats:
        """What multiplies a row's unscaled loss in a sum of powers: its weight, and its scale's."""
        if self.given_scales is None:
            return self.weights
        return self.weights * self.objective.losses(self.scales)

    @property
    def given_weights(self) -> Floats | None:
        """The weights, or None where every row counts once."""
        return _unless_ones(self.weights)

    @property
    def given_scales(self) -> Floats | None:
        return _unless_ones(self.scales)

    @property
    def column(self) -> Floats | None:
        """The user's column of weights, in whichever role the space gives it."""
        return self.given_scales if self.space.scaled else self.given_weights

    @cached_property
    def total_weight(self) -> float:
        return float(self.n if self.given_weights is None else self.weights.sum())

    @cached_property
    def outliers(self) -> OutlierBudget:
        """The weight that OPT may leave out."""
        return OutlierBudget.of(self.given_weights, self.total_weight, self.gamma)

    def outliers_with(self, slack: float) -> OutlierBudget:
        if slack == 0:
            return self.outliers
        return OutlierBudget.of(self.given_weights, self.total_weight, self.gamma, slack)

    def subset(self, rows: Indices | Mask | slice, weights: Floats | None = None) -> "Problem":
        """The same problem on some rows, with their scales, their weights or new ones, and all
        of its sites.
        """
        points = _rows_of(self.points, rows)
        if points.itemsize == 2 and not isinstance(rows, slice):
            points = points.astype(np.float32)
        unit = _ones(len(points))
        if weights is None:
            weights = unit if self.given_weights is None else self.weights[rows]
        scales = unit if self.given_scales is None else self.scales[rows]
        return replace(self, points=points, weights=weights, scales=scales, source_rows=None)

    def detached(self) -> "Problem":
        """With no sites but its own rows, or those that were given."""
        return replace(self, sites=self.points) if self.centers == "points" else self

    def sites_near(self, points: Points) -> Floats:
        """The site that is nearest to each of some rows; or the rows, where any may be a centre."""
        if self.sites is None or not self.sites_given:
            return np.asarray(points, np.float64)
        sites = np.asarray(self.sites, np.float64)
        return sites[self.space.passes.nearest(points, sites)[1]]

    def user_rows(self, rows: Indices) -> Indices:
        return rows if self.source_rows is None else self.source_rows[rows]

    def with_fixed(self, centers: Points) -> Floats:
        """The centres in float64, then the fixed ones."""
        wide = np.asarray(centers, np.float64)
        return wide if self.fixed is None else np.vstack([wide, self.fixed])

    def nearest(self, centers: Points, rows: slice = slice(None)) -> tuple[Floats, Indices]:
        """Each row's scaled distance to its nearest centre, and that centre's index."""
        found, labels = self.space.passes.nearest(self.points[rows], self.with_fixed(centers))
        distances = np.asarray(found, np.float64)
        if self.given_scales is not None:
            distances *= self.scales[rows]
        return distances, labels

    def uncovered(self, centers: Points, radius: float) -> Indices:
        """The rows farther than `radius` from every centre."""
        every = self.with_fixed(centers)
        return self.space.passes.uncovered(self.points, every, radius, self.given_scales)

    def farthest(self, centers: Points) -> tuple[Floats, Indices]:
        """Each centre's radius, and the row at that radius: 0 and -1 where it serves none."""
        return self.space.passes.farthest(self.points, self.with_fixed(centers), self.given_scales)

    def counted_weights(self, distances: Floats, slack: float = 0.0) -> Floats:
        """How much of each row's weight the cost counts. An outlier has 0."""
        return self.outliers_with(slack).counted(distances, self.weights)

    def outlier_edge(self, distances: Floats) -> float:
        """The largest distance that still counts."""
        return float(distances.max(where=self.counted_weights(distances) > 0, initial=0.0))

    def cost(self, centers: Points, slack: float = 0.0) -> float:
        """The objective over the closest (1 − slack)·γ of the weight."""
        if (self.gamma < 1 or slack) and (outliers := self.outliers_with(slack)).weight:
            distances = self.nearest(centers)[0]
            counted = outliers.counted(distances, self.weights)
            distances[counted == 0] = 0  # An outlier may be infinitely far.
            return self.objective.cost(distances, counted)
        if not self.objective.sums:
            every = self.with_fixed(centers)
            return self.space.passes.covering_radius(self.points, every, self.given_scales)[0]
        return math.fsum(
            self.objective.cost(self.nearest(centers, part)[0], self.weights[part])
            for part in chunks(self.n)
        )

    def scored_cost(self, centers: Points) -> float:
        """An answer's, with the slack. It must reach every row that counts."""
        if (cost := self.cost(centers, self.slack)) == math.inf and self.space.lookup:
            [row] = self.user_rows(self.nearest(centers)[0].argmax(axis=0, keepdims=True))
            raise InvalidAnswer(f"none of the answer's centres reaches row {row} (counted from 0)")
        return cost


def checked_rows(points: ArrayLike, space: Space, float16: bool = False) -> Points:
    if space.lookup and not space.is_on_edges:
        return as_distances(points)
    array = as_points(points, float16=float16 and space.reads_float16)
    check_values(array)
    refuse_tiny(array)
    if space.check:
        space.check(array)
    return array


def _without_zeros(points: Points, weights: Floats) -> Sequence[NDArray[Any]]:
    """The points, weights and numbers of the other rows. Mapped points stay out of memory."""

    def kept(part: slice) -> Sequence[NDArray[Any]]:
        rows = np.flatnonzero(weights[part]) + part.start
        return _rows_of(points, rows), weights[rows], rows

    if is_mapped(points):
        return spilled(map(kept, chunks(*points.shape)))
    return kept(slice(0, None))


def _rows_of(points: Points, rows: Indices | Mask | slice) -> Points:
    # `take` is several times quicker than indexing, but would first copy any other layout whole.
    if isinstance(rows, np.ndarray) and rows.dtype == np.int64 and points.flags.c_contiguous:
        return points.take(rows, axis=0)
    return points[rows]


def _ones(n: int) -> Floats:
    """Ones that take no memory."""
    return np.ndarray((n,), np.float64, ONE, strides=(0,))  # Quicker than broadcast_to.


def _unless_ones(column: Floats) -> Floats | None:
    return None if column.strides == (0,) and (not len(column) or column[0] == 1) else column


def _sites(given: ArrayLike | None, on_rows: bool, points: Points, space: Space) -> Points | None:
    if on_rows and given is not None:
        raise InputError("give either sites or centers: points, which makes the rows the sites")
    if on_rows and space.lookup and not space.is_on_edges:
        raise InputError(f"in the space {space.name} the columns are the sites, not the points")
    if given is not None and space.family:
        raise InputError(
            f"the centres of the space {space.name} are not places, so it has no sites"
        )
    if given is not None:
        return as_centers(given, "sites", space, points)
    if space.lookup and not on_rows:
        return np.arange(space.lookup.count(points), dtype=np.float64)[:, None]
    return points if on_rows else None


def as_centers(values: ArrayLike, what: str, space: Space, points: Points) -> Floats:
    if space.lookup:
        return as_numbers(values, space.lookup.count(points), what)
    centers = np.asarray(as_points(values, what), np.float64)
    check_values(centers, what)
    if centers.shape[1] != (width := space.center_width(points.shape[1])):
        raise InputError(f"{what} has {centers.shape[1]} columns, but these points need {width}")
    try:
        space.check_centers(centers)
    except InputError as error:
        raise InputError(f"{what}: {error}") from None
    return centers
