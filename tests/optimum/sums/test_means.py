"""k-means and k-medoids in many dimensions, against their definitions in numpy and scipy."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import coreset_bench as cb
from coreset_bench.kernels import use_threads
from coreset_bench.primitives.hartigan import Partition
from coreset_bench.registry import load_registry
from support.sums import build

SPACES = pytest.mark.parametrize("space", ["euclidean", "cosine"])
METRICS = {"euclidean": "sqeuclidean", "cosine": "cosine"}


def clustered(n=1500, d=50, clusters=12, spread=3, seed=0):
    rng = np.random.default_rng(seed)
    labels = rng.integers(clusters, size=n)
    return spread * rng.normal(size=(clusters, d))[labels] + rng.normal(size=(n, d)), labels


def cost_of(points, labels, weights, space):
    """With each cluster's best centre."""
    if space == "cosine":
        points = points / np.linalg.norm(points, axis=1, keepdims=True)
    total = 0
    for label in np.unique(labels):
        rows, masses = points[labels == label], weights[labels == label]
        mean = np.average(rows, axis=0, weights=masses)
        total += masses @ cdist(rows, mean[None], METRICS[space])[:, 0]
    return total


@SPACES
@pytest.mark.parametrize("weighted", [False, True])
def test_every_step_lowers_the_cost_by_what_it_says(space, weighted):
    rng, points = np.random.default_rng(0), clustered(400, 20, spread=1)[0]
    weights = rng.choice([0.5, 1, 7], 400) if weighted else np.ones(400)
    objective = "sum" if space == "cosine" else "sum_squares"
    problem = build(points, 15, space, objective, weights=weights if weighted else None)
    partition, costs, relocated = Partition.around(problem, np.arange(15)), [], 0
    for step in range(9):
        before = partition.cost
        list(partition.relocate(rng, 1) if step % 2 else partition.sweep(rng.permutation(400)))
        relocated += step % 2 and partition.cost < before
        costs.append(cost_of(points, partition.labels, weights, space))
        assert partition.cost == pytest.approx(costs[-1], rel=1e-10)
    assert relocated
    assert costs == sorted(costs, reverse=True)


@SPACES
@pytest.mark.parametrize("effort", [0.05, 1, 5])
def test_labels_and_cost_are_exact_and_the_same_on_one_thread(space, effort):
    points = clustered(6000, spread=0.5)[0].astype("f4")
    found = cb.solve(points, 60, space, algorithm="kmeans", effort=effort)
    table = cdist(points, found.centers, METRICS[space])
    assert (found.labels == table.argmin(axis=1)).all()
    assert found.cost == pytest.approx(table.min(axis=1).sum(), rel=1e-12)
    assert (len(found.centers), found.lower_bound, found.proof) == (60, 0, "none")
    with use_threads(1):
        alone = cb.solve(points, 60, space, algorithm="kmeans", effort=effort)
    assert (alone.cost, alone.centers.tolist()) == (found.cost, found.centers.tolist())


@SPACES
@pytest.mark.parametrize("seed", range(3))
def test_planted_clusters_are_found(space, seed):
    points, labels = clustered(seed=seed)
    found = cb.solve(points, 12, space, algorithm="kmeans", seed=seed)
    assert found.cost == pytest.approx(cost_of(points, labels, np.ones(1500), space), rel=1e-9)


@pytest.mark.parametrize(
    ("far", "shift", "scale"),
    [(1e4, 0, 1), (1e25, 0, 1), (1e4, 1e12, 1), (1e4, 0, 1e-30), (1e4, 0, 1e30)],
)
def test_far_rows_get_their_own_centres_in_any_units(far, shift, scale):
    points, labels = clustered(30_000, 12, 4, spread=9)
    points[[7, 20_001]] *= [[far], [far / 30]]
    labels[[7, 20_001]] = 4, 5
    found = cb.solve(points * scale + shift, 6, algorithm="kmeans")
    planted = cost_of(points, labels, np.ones(len(points)), "euclidean")
    assert found.cost == pytest.approx(planted * scale**2, rel=1e-4, abs=0)


@pytest.mark.parametrize("centers", ["free", "points"])
def test_fewer_distinct_rows_than_centres_cost_nothing(centers):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(9, 30))[np.minimum(rng.geometric(0.5, 5000) - 1, 8)]
    found = cb.solve(points, 12, algorithm="kmeans", centers=centers)
    assert (found.cost, len(found.centers)) == (0, 9)


def test_more_effort_and_the_solver_cost_less():
    points = clustered(8000, 24, 40, spread=0.7)[0]
    costs = [cb.solve(points, 25, algorithm="kmeans", effort=each).cost for each in (0.02, 1)]
    solved = cb.solve(points, 25, objective="sum_squares", work=0.4)
    assert costs[0] > costs[1] > solved.cost


@pytest.mark.parametrize(
    ("space", "metric", "d"),
    [("euclidean", "euclidean", 30), ("cosine", "cosine", 30), ("l1", "cityblock", 3)],
)
@pytest.mark.parametrize("k", [1, 8, 60])
def test_no_swap_of_a_medoid_gains_much(space, metric, d, k):
    points, weights = clustered(300, d, spread=1)[0], np.arange(300.0) % 3 + 1
    found = cb.solve(points, k, space, "sum", "kmeans", centers="points", weights=weights)
    table = weights[:, None] * cdist(points, points, metric)
    assert found.cost == pytest.approx(table[:, found.indices].min(axis=1).sum())
    for slot in range(k):
        others = table[:, np.delete(found.indices, slot)].min(axis=1, initial=np.inf)
        assert np.minimum(table, others[:, None]).sum(axis=0).min() > found.cost * (1 - 1e-3)


@SPACES
@pytest.mark.parametrize("settings", [{}, {"effort": 0.01}, {"centers": "points"}])
def test_a_row_that_repeats_very_often_takes_one_centre(space, settings):
    points = np.random.default_rng(0).normal(size=(20_000, 32))
    points[60:] = 1
    found = cb.solve(points, 30, space, algorithm="kmeans", **settings)
    drawn = cb.solve(points, 30, space, algorithm="kmeans_pp")
    assert len(found.centers) == 30
    assert found.cost < drawn.cost


def test_a_small_sample_has_the_heavy_rows():
    points, weights = np.random.default_rng(0).normal(size=(20_000, 32)), np.ones(20_000)
    weights[:20] = 1e6
    found = cb.solve(points, 50, algorithm="kmeans", weights=weights, effort=0.05)
    assert found.distances[:20].max() < 0.01


def test_medoids_settle_alike_where_clusters_lie_far_apart():
    data = load_registry().dataset("gaussian_mixture", n=2500, d=64, clusters=50).load()
    settings = {"objective": "sum", "algorithm": "kmeans", "centers": "points"}
    costs = [cb.solve(data.points, 150, seed=seed, **settings).cost for seed in range(5)]
    assert max(costs) < 1.002 * min(costs)
