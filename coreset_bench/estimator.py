"""k-center, k-means and k-medoids as scikit-learn estimators."""

from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from coreset_bench import defaults
from coreset_bench.api import Solution, solve
from coreset_bench.api.request import means_objective, resolve
from coreset_bench.data.frames import column_names, in_space_order
from coreset_bench.errors import InputError, missing_extra
from coreset_bench.kernels.matching import distinct
from coreset_bench.model import Algorithm, Floats, Indices, Objective, Points, Problem, Space
from coreset_bench.model.inputs import as_points, as_weights
from coreset_bench.registry import load_registry

try:
    from sklearn.base import BaseEstimator, ClusterMixin, TransformerMixin
    from sklearn.base import ClassNamePrefixFeaturesOutMixin as NamesOutputs
    from sklearn.utils import validation
except ImportError:
    raise ImportError(str(missing_extra("an estimator", "sklearn"))) from None

FLOATS = [np.float64, np.float32, np.float16]
MAX_SORTED_ROWS = 10_000  # Beyond this, sorting would cost more than most searches.


class _Clusterer(NamesOutputs, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """The parameters are those of `solve`; `params` go to the space or the algorithm.

    Where a space names its axes, a frame's columns are found by name, and the centres have them in
    that order. Without `time_limit`, a search is limited by counted work, and a fit repeats.
    """

    _objective: str
    n_clusters: int
    space: str | Space
    algorithm: str | Algorithm
    gamma: float
    centers: Literal["free", "points"]
    time_limit: float | None
    params: dict[str, Any] | None
    random_state: int | np.random.RandomState | None

    def fit(self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None) -> Self:
        space, objective, method = self._resolved(self.time_limit)
        points = self._points(X, space, reset=True)
        weights = None if sample_weight is None else as_weights(sample_weight, len(points))
        if weights is not None and not weights.any():
            raise InputError("every sample weight is zero; at least one must be above it")
        firsts, rows = np.arange(len(points)), cast(slice | Indices, slice(None))
        if len(points) <= MAX_SORTED_ROWS and not space.scaled:
            if space.check:  # While the rows still have their numbers.
                space.check(points)
            # Then neither the rows' order, nor copies in place of weights, changes the fit.
            firsts, rows = distinct(points)
            if weights is not None:  # A row that counts stands for its kind.
                firsts[rows[weights > 0]] = np.flatnonzero(weights)
            points, weights = points[firsts], np.bincount(rows, weights).astype(np.float64)
        solution = solve(
            points,
            self.n_clusters,
            space,
            objective,
            method,
            weights=weights,
            gamma=self.gamma,
            centers=self.centers,
            seed=validation.check_random_state(self.random_state).randint(2**31 - 1),
            time_limit=None,  # The algorithm has it already.
        )
        self.cluster_centers_, self.lower_bound_ = solution.centers, solution.lower_bound
        self.labels_, self.outliers_ = solution.labels[rows], solution.outliers[rows]
        self._n_features_out = len(solution.centers)
        self._keep(solution, firsts)
        return self

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Minus the cost of the fitted centres on these rows, so that more is better."""
        space, points = self._query(X)
        posed = len(self.cluster_centers_), space, self._resolved()[1]
        problem = Problem.build(
            points, *posed, weights=sample_weight, gamma=self.gamma, float16=True
        )
        return -problem.cost(self.cluster_centers_)

    def predict(self, X: ArrayLike) -> Indices:
        """Each row's nearest centre."""
        space, points = self._query(X)
        return space.passes.nearest(points, self.cluster_centers_)[1]

    def transform(self, X: ArrayLike) -> Floats:
        """Each row's distance to every centre."""
        space, points = self._query(X)
        return space.passes.pairwise(points, self.cluster_centers_)

    def _keep(self, solution: Solution, rows: Indices) -> None:
        """`rows` are the user's, for each that was solved."""
        raise NotImplementedError

    def _resolved(self, time_limit: float | None = None) -> tuple[Space, Objective, Algorithm]:
        params = dict(self.params or {})
        if (effort := getattr(self, "effort", 1)) != 1:
            params["effort"] = effort
        registry, named = load_registry(), (self.space, self._objective, self.algorithm)
        space, objective, method = resolve(registry, *named, params, time_limit)
        if self._objective == defaults.SUM_OF_SQUARES:
            objective = registry.objective(means_objective(space))
        return space, objective, method

    def _points(self, X: Any, space: Space, reset: bool) -> Points:
        """An array is taken to have the columns of the fitted frame, as scikit-learn has it."""
        points: Points
        if (names := column_names(X)) is None:
            points = validation.validate_data(self, X, dtype=FLOATS, reset=reset)
            fitted = getattr(self, "feature_names_in_", None)
            return points if fitted is None else points[:, in_space_order(fitted, space)]
        validation.validate_data(self, X, reset=reset, skip_check_array=True)
        if (columns := in_space_order(names, space)) != list(range(len(names))):
            X = X[[X.columns[at] for at in columns]]
        points = validation.check_array(X, dtype=FLOATS, estimator=self, input_name="X")
        return points

    def _query(self, X: ArrayLike) -> tuple[Space, Points]:
        validation.check_is_fitted(self)
        space = self._resolved()[0]
        points = as_points(self._points(X, space, reset=False), float16=space.reads_float16)
        if space.check:
            space.check(points)
        return space, points


class KCenter(_Clusterer):
    """Clusters whose largest radius is as small as can be, with a proven bound on that.

    A fit sets `cluster_centers_`, `labels_`, `outliers_` (a mask), `radius_` and `lower_bound_`.
    """

    _objective = defaults.OBJECTIVE

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        space: str | Space = defaults.SPACE,
        algorithm: str | Algorithm = defaults.SOLVER,
        gamma: float = 1.0,
        centers: Literal["free", "points"] = "free",
        time_limit: float | None = None,
        params: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters, self.space, self.algorithm = n_clusters, space, algorithm
        self.gamma, self.centers, self.time_limit = gamma, centers, time_limit
        self.params, self.random_state = params, random_state

    def _keep(self, solution: Solution, rows: Indices) -> None:
        self.radius_ = solution.cost


class _SumClusterer(_Clusterer):
    def __init__(
        self,
        n_clusters: int = 8,
        *,
        space: str | Space = defaults.SPACE,
        algorithm: str | Algorithm = defaults.SETTLER,
        gamma: float = 1.0,
        effort: float = 1.0,
        time_limit: float | None = None,
        params: dict[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_clusters, self.space, self.algorithm = n_clusters, space, algorithm
        self.gamma, self.effort, self.time_limit = gamma, effort, time_limit
        self.params, self.random_state = params, random_state


class KMeans(_SumClusterer):
    """Clusters with a small sum of squared distances, or of cosine distances.

    A fit sets `cluster_centers_`, `labels_`, `outliers_` (a mask) and `inertia_`, the cost. With
    an algorithm that proves one, `lower_bound_` is above 0.
    """

    centers, _objective = "free", defaults.SUM_OF_SQUARES

    def _keep(self, solution: Solution, rows: Indices) -> None:
        self.inertia_ = solution.cost


class KMedoids(_SumClusterer):
    """Clusters around rows, with a small sum of distances.

    A fit sets what one of `KMeans` does, and `medoid_indices_`, the centres' rows.
    """

    centers, _objective = "points", defaults.SUM

    def _keep(self, solution: Solution, rows: Indices) -> None:
        self.inertia_, self.medoid_indices_ = solution.cost, rows[solution.indices]
