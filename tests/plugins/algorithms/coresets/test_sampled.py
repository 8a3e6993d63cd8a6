import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.primitives import clusters
from coreset_bench.primitives._draws import pivotal
from support.summaries import AWKWARD, assert_rows, awkward_sets, gap, sum_cost, worst_sum_gap

SAMPLERS = ["sensitivity", "lightweight", "uniform"]


def test_pivotal_picks_each_row_with_its_chance():
    chances = np.array([0.1, 0.7, 0.5, 1.3, 0.9, 0, 0.05, 0.3, 0.45, 0.2])
    picks = [pivotal(chances, seed) for seed in np.random.default_rng(0).integers(2**63, size=9000)]
    assert {len(set(rows)) for rows in picks} == {4, 5}
    shares = np.bincount(np.concatenate(picks)) / len(picks)
    np.testing.assert_allclose(shares, np.minimum(chances, 1), atol=0.02)


def test_pivotal_spreads_its_picks():
    np.testing.assert_array_equal(pivotal(np.full(6400, 1 / 64), 0) // 64, np.arange(100))


@pytest.mark.parametrize("algorithm", SAMPLERS)
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("size", [1, 100])
def test_a_sample_has_its_size_and_the_whole_weight(algorithm, name, size):
    points = awkward_sets(3000, 3)[name]
    summary = cb.reduce(points, 4, algorithm=algorithm, size=size)
    assert_rows(summary, points)
    assert len(summary.points) == min(size, len(points))
    assert summary.weights.sum() == pytest.approx(len(points))
    assert bool(summary.note) == (len(points) == 1)


@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_samples_are_right_on_average(algorithm):
    rng = np.random.default_rng(0)
    points, weights = rng.exponential(size=(1500, 2)), rng.exponential(size=1500)
    centers = np.array([[0.0, 0], [3, 1]])
    summaries = [
        cb.reduce(points, 2, algorithm=algorithm, size=100, weights=weights, seed=seed)
        for seed in range(100)
    ]
    mean = np.mean([sum_cost(each.points, each.weights, centers) for each in summaries])
    assert gap(mean, sum_cost(points, weights, centers)) < 0.04


@pytest.mark.parametrize(("objective", "power"), [("sum", 1), ("sum_squares", 2)])
@pytest.mark.parametrize("name", AWKWARD)
def test_sensitivity_keeps_its_eps(name, objective, power):
    points = awkward_sets(8000, 3)[name]
    weights = np.random.default_rng(0).pareto(1.5, len(points)) + 0.01
    summary = cb.reduce(points, 3, objective=objective, eps=0.1, weights=weights)
    assert len(summary.points) <= 2800
    assert worst_sum_gap(points, weights, summary, 3, power) <= 0.1


@pytest.mark.parametrize("seed", range(5))
def test_sensitivity_finds_outliers_at_every_scale(seed):
    points = np.random.default_rng(seed).normal(size=(40_000, 2))
    outliers = np.arange(1, 26) * 1500
    points[outliers, 0] = 1000.0 ** np.arange(1, 26)
    summary = cb.reduce(points, 30, size=1000, seed=seed)
    assert set(outliers) <= set(summary.indices)
    centers = np.vstack([points[outliers], [[0, 0]]])
    assert (
        gap(sum_cost(summary.points, summary.weights, centers), sum_cost(points, 1, centers)) < 0.1
    )


def test_sensitivity_counts_scales():
    rng = np.random.default_rng(0)
    points, scales = rng.normal(size=(20_000, 2)), rng.pareto(1, 20_000) + 0.01
    summary = cb.reduce(points, 2, "weighted", base="euclidean", weights=scales, size=500)
    centers = np.array([[0.0, 1], [1, -1]])
    small = sum_cost(summary.points, summary.weights * scales[summary.indices] ** 2, centers)
    assert gap(small, sum_cost(points, scales**2, centers)) < 0.05


def test_recomputing_the_distances_changes_nothing(monkeypatch):
    points = np.random.default_rng(0).normal(size=(5000, 2))
    stored = cb.reduce(points, 3, size=50)
    monkeypatch.setattr(clusters, "REMEMBERED_ROWS", 0)
    np.testing.assert_array_equal(cb.reduce(points, 3, size=50).weights, stored.weights)


@pytest.mark.parametrize("algorithm", [*SAMPLERS, "merge_reduce"])
def test_indices_count_rows_of_weight_0(algorithm):
    points = np.random.default_rng(0).normal(size=(3000, 2))
    summary = cb.reduce(points, 3, algorithm=algorithm, size=50, weights=np.arange(3000) % 3)
    assert_rows(summary, points)
    assert (summary.indices % 3 > 0).all()


@pytest.mark.parametrize("algorithm", SAMPLERS)
def test_heavy_rows_waste_none_of_the_size(algorithm):
    points = np.random.default_rng(0).normal(size=(1000, 2))
    weights = np.where(np.arange(1000) < 5, 1e6, 1)
    summary = cb.reduce(points, 3, algorithm=algorithm, size=100, weights=weights)
    assert len(summary.points) == 100
    np.testing.assert_allclose(summary.weights[:5], 1e6, rtol=1e-3)
