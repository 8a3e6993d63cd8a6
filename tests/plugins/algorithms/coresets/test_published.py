"""The three published samples, against their definitions."""

from collections import Counter
from itertools import permutations

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.registry import load_registry
from support.problems import build
from support.summaries import AWKWARD, assert_rows, awkward_sets, sum_cost, worst_sum_gap

BASELINES = ["textbook_sensitivity", "group_sampling", "streamkm"]
REGISTRY = load_registry()
CLOUD = np.random.default_rng(0).normal(size=(3000, 2))
WEIGHTS = np.random.default_rng(1).integers(1, 9, 3000)
CENTERS = np.array([[-1.0, 0], [1.5, 0.5]])
GIVEN = cb.Algorithm("given", lambda problem, rng: cb.Centers(CENTERS))


@pytest.mark.parametrize("algorithm", BASELINES)
@pytest.mark.parametrize("name", AWKWARD)
def test_sums_are_kept_on_awkward_points(algorithm, name):
    points = awkward_sets(3000, 3)[name]
    summary = cb.reduce(points, 3, algorithm=algorithm, size=900)
    assert_rows(summary, points)
    assert len(summary.points) <= 900
    assert worst_sum_gap(points, 1, summary, 3, queries=9) < 0.3


def test_a_textbook_weight_is_w_over_m_q_for_each_draw():
    summary = cb.reduce(CLOUD, 2, algorithm=BASELINES[0], size=500, weights=WEIGHTS, rough=GIVEN)
    squares = np.square(CLOUD[:, None] - CENTERS).sum(axis=2)
    costs, labels = WEIGHTS * squares.min(axis=1), squares.argmin(axis=1)
    chances = (costs / costs.sum() + WEIGHTS / (2 * np.bincount(labels, WEIGHTS)[labels])) / 2
    draws = summary.weights / (WEIGHTS / (500 * chances))[summary.indices]
    np.testing.assert_allclose(draws, draws.round())
    assert draws.round().sum() == 500 > len(draws)


@pytest.mark.parametrize("algorithm", BASELINES[:2])
def test_the_samples_are_right_on_average(algorithm):
    problem = build(CLOUD, 2, "euclidean", "sum_squares", weights=WEIGHTS)
    method, query = REGISTRY.algorithm(algorithm, size=200, rough=GIVEN), np.array([[0.3, 2]])
    summaries = [method(problem, np.random.default_rng(seed)) for seed in range(300)]
    mean = np.mean([sum_cost(each.points, each.weights, query) for each in summaries])
    assert mean == pytest.approx(sum_cost(CLOUD, WEIGHTS, query), rel=0.02)


def test_a_ring_gives_its_rows_one_weight_and_a_small_group_is_whole():
    points = np.vstack([CLOUD, [[300, 0], [0, 310]]])
    summary = cb.reduce(points, 2, algorithm="group_sampling", size=300, rough=GIVEN)
    assert summary.indices[-2:].tolist() == [3000, 3001]
    assert summary.weights[-2:].tolist() == [1, 1]
    assert len(np.unique(summary.weights.round(9))) < 60 < len(summary.points)
    with pytest.raises(cb.Unfit, match="size above the rough centres' number, 2"):
        cb.reduce(points, 2, algorithm="group_sampling", size=2, rough=GIVEN)


def test_streamkm_weighs_each_pick_by_its_cluster():
    summary = cb.reduce(CLOUD, 2, algorithm="streamkm", size=300, weights=WEIGHTS)
    labels = np.linalg.norm(CLOUD[:, None] - summary.points, axis=2).argmin(axis=1)
    np.testing.assert_allclose(summary.weights, np.bincount(labels, WEIGHTS))
    assert len(summary.points) == 300


def test_streamkm_draws_as_k_means_pp_does():
    line, weights = np.array([0.0, 1, 4, 5, 9]), np.array([1.0, 2, 1, 1, 3])
    expected = Counter()
    for order in permutations(range(5), 3):
        chance, costs = 1.0, weights
        for count, row in enumerate(order, 1):
            chance *= costs[row] / costs.sum()
            costs = weights * np.square(line[:, None] - line[list(order[:count])]).min(axis=1)
        expected[tuple(sorted(order))] += chance
    problem = build(line, 1, "euclidean", "sum_squares", weights=weights)
    method, rng = REGISTRY.algorithm("streamkm", size=3), np.random.default_rng(0)
    found = Counter(tuple(method(problem, rng).indices) for _ in range(2000))
    for rows, chance in expected.items():
        assert found[rows] == pytest.approx(2000 * chance, abs=4 * (2000 * chance) ** 0.5)
