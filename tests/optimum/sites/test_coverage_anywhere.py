"""Coverage by free centres, against every set of rows that one ball can hold."""

from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import coreset_bench as cb
from coreset_bench.optimum.sites import anywhere


def disc_centers(points, radius):
    """The rows, and both centres of the circles through each two."""
    found = list(points)
    for a, b in combinations(points, 2):
        if 0 < (gap := np.linalg.norm(a - b)) <= 2 * radius:
            side = np.array([a[1] - b[1], b[0] - a[0]]) / gap * np.sqrt(radius**2 - gap**2 / 4)
            found += [(a + b) / 2 + side, (a + b) / 2 - side]
    return np.array(found)


def square_centers(points, radius):
    return np.stack(np.meshgrid(*(points + radius).T), axis=-1).reshape(-1, points.shape[1])


def least_left_out(table, weights, radius, k):
    sets = np.unique((table <= radius * (1 + 1e-9)).T, axis=0)
    choices = combinations(sets, min(k, len(sets)))
    return min(weights[~np.any(chosen, axis=0)].sum() for chosen in choices)


def checked(solution, points, weights, path):
    solution.save_certificate(path / "proof.npz")
    return cb.verify(path / "proof.npz", points, weights=weights)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("space", "d"), [("euclidean", 2), ("linf", 2), ("linf", 1)])
def test_the_plane_and_the_line_are_solved_exactly(space, d, seed, tmp_path):
    rng = np.random.default_rng(seed)
    points, weights = rng.random((13, d)) * 10, rng.integers(1, 9, 13)
    points, k = points.round() if seed % 2 and space == "linf" else points, 1 + seed % 3
    if space == "linf":
        table = cdist(points, square_centers(points, 1.5), "chebyshev")
    else:
        table = cdist(points, disc_centers(points, 1.5))
    solution = cb.solve(points, k, space, radius=1.5, weights=weights)
    assert solution.cost == solution.lower_bound == least_left_out(table, weights, 1.5, k)
    found = checked(solution, points, weights, tmp_path)
    assert (found.cost, found.lower_bound) == (solution.cost, solution.cost)


def test_places_on_the_globe_are_solved_exactly(tmp_path):
    places = np.array([[0, 179.6], [0, -179.6], [0.5, 180], [40, 0], [40, 0.1], [-30, 20]])
    solution = cb.solve(places, 1, "haversine", radius=50)
    assert (solution.cost, solution.outliers.tolist()) == (3, [False] * 3 + [True] * 3)
    assert checked(solution, places, None, tmp_path).lower_bound == 3


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("nodes", [1, 4000], ids=["rows", "grid"])
def test_more_dimensions_get_a_true_bound(nodes, seed, tmp_path, monkeypatch):
    monkeypatch.setattr(anywhere, "GRID_NODES", nodes)
    points, weights = np.random.default_rng(seed).random((12, 3)) * 10, np.ones(12)
    table = cdist(points, square_centers(points, 1.5), "chebyshev")
    solution = cb.solve(points, 2, "linf", radius=1.5)
    assert 0 < solution.lower_bound <= least_left_out(table, weights, 1.5, 2) <= solution.cost
    assert checked(solution, points, None, tmp_path).lower_bound == solution.lower_bound


def test_a_centre_leaves_the_rows_where_that_covers_more():
    shell = np.random.default_rng(0).normal(size=(300, 20))
    shell /= np.linalg.norm(shell, axis=1, keepdims=True)
    assert cb.solve(shell, 1, radius=1.15, time_limit=1).cost == 0
    assert cb.solve(shell, 1, radius=1.15, centers="points").cost > 200


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [({"gamma": 0.9}, "takes no gamma"), ({"objective": "sum"}, "asks for coverage")],
)
def test_what_does_not_go_with_coverage_is_refused(keywords, cause):
    with pytest.raises(cb.InputError, match=cause):
        cb.solve([0, 1, 5], 1, radius=1, **keywords)


def test_a_centre_in_l1_may_stand_between_its_rows():
    assert cb.solve([[0], [10]], 1, "l1", radius=6).cost == 0
