"""A bound above a cost is an error, and the rounding that could cause one."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import coreset_bench as cb
from coreset_bench.errors import FalseBound
from coreset_bench.optimum import Bracket
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.sums.bounds.multipliers import Multipliers
from coreset_bench_plugins.algorithms.exact import exact
from coreset_bench_plugins.spaces import squares

POINTS = np.random.default_rng(0).random((40, 2))


@pytest.mark.parametrize("lower", [1 + 1e-8, np.inf, np.nan])
def test_only_rounding_is_forgiven(lower):
    assert Bracket(None, POINTS, 1 + 1e-12, 1.0).lower == 1
    with pytest.raises(FalseBound, match="above a cost of 1"):
        Bracket(None, POINTS, lower, 1.0)


@pytest.mark.parametrize("centers", ["free", "points"])
def test_a_bug_in_the_dual_is_not_called_optimal(monkeypatch, centers):
    bound = Multipliers.bound
    monkeypatch.setattr(Multipliers, "bound", lambda *arguments: 1.01 * bound(*arguments))
    with pytest.raises(FalseBound, match="lagrangian"):
        cb.solve(POINTS, 3, objective="sum", centers=centers, work=1)


def test_nor_is_a_bug_under_max(monkeypatch):
    prove = PoolSearch.prove
    monkeypatch.setattr(PoolSearch, "prove", lambda self, low, *rest: prove(self, 1.5 * low, *rest))
    with pytest.raises(FalseBound, match="witness"):
        cb.solve(POINTS, 3)


@pytest.mark.parametrize("space", ["hyperplane", "subspace", "regression"])
def test_nor_is_a_bug_in_a_least_squares_fit(monkeypatch, space):
    monkeypatch.setattr(squares, "rounding", lambda terms: -1e-5)
    with pytest.raises(FalseBound, match=r"spectral|least squares"):
        cb.solve(POINTS, 1, space, "sum_squares")


def test_nor_is_a_distance_that_is_wrongly_called_a_metric():
    squared = cb.Space("squared", lambda rows, y: np.square(rows - y).sum(axis=1), metric=True)
    with pytest.raises(FalseBound, match="coreset-bench check"):
        cb.solve([0, 1, 2], 1, squared, centers="points", weights=[1e9, 1, 1])


def test_an_unknown_shape_is_refused():
    with pytest.raises(cb.InputError, match="unknown shape 'l8'"):
        cb.Space("l8", lambda rows, y: np.linalg.norm(rows - y, 8, axis=1), True, shape="l8")


def test_an_answer_that_was_changed_after_the_search_is_scored_again():
    def shifted(problem, rng):
        found = exact(problem, rng)
        return replace(found, points=found.points + 5)

    solution = cb.solve(POINTS, 2, algorithm=cb.Algorithm("shifted", shifted))
    assert solution.cost == solution.distances.max() > 5


@pytest.mark.parametrize("offset", [0, 1e-9, 1e-7, 3e-6, 1e-3, 5])
@pytest.mark.parametrize("objective", ["max", "sum"])
def test_nearly_antipodal_places_keep_their_digits(offset, objective):
    places = [[20, 30], [-20 + offset, -150]]
    truth = np.radians(180 - (places[1][0] + 20)) * 6371.0088
    found = cb.solve(places, 1, "haversine", objective, centers="points")
    assert found.cost == pytest.approx(truth, rel=1e-14)
    assert truth * (1 - 1e-9) <= found.lower_bound <= truth * (1 + 1e-14)


def test_callers_on_several_threads_leave_blas_as_they_found_it():
    points = np.random.default_rng(0).normal(size=(5000, 40))

    def solve(k):
        return cb.solve(points, k, objective="sum_squares", work=0.1).lower_bound

    with threadpool_limits(2, "blas"), ThreadPoolExecutor(4) as pool:
        before = [each["num_threads"] for each in threadpool_info()]
        assert all(pool.map(solve, [2, 3, 4, 5] * 3))
        assert [each["num_threads"] for each in threadpool_info()] == before
