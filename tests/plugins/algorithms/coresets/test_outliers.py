"""`sensitivity` under γ < 1: at once, in the tree and as a stream."""

import math

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.registry import load_registry
from support.problems import build
from support.summaries import assert_rows, distances, gap

GAMMA, FAR, N, K = 0.98, 400, 20_000, 3


def with_outliers(n=N, far=FAR):
    """The far rows come first, so one part of a stream has them all."""
    rng = np.random.default_rng(0)
    near = rng.normal(size=(n - far, 2)) + 8 * rng.integers(K, size=(n - far, 1))
    return np.vstack([rng.uniform(1e3, 1e5, (far, 2)), near])


def trimmed_cost(points, weights, centers, kept):
    losses = distances(points, centers) ** 2
    order = np.argsort(losses)
    counted = np.diff(np.minimum(np.cumsum(weights[order]), kept), prepend=0)
    return (losses[order] * counted)[counted > 1e-6].sum()


def worst_gap(points, summary):
    """Some queries serve outliers, and so drop other rows in their place."""
    rng, kept, found = np.random.default_rng(1), math.ceil(GAMMA * len(points) - 1e-9), []
    for number in range(12):
        centers = points[rng.integers(FAR, len(points), size=K)] + rng.normal(size=(K, 2))
        centers[: number % K] = points[rng.integers(FAR, size=number % K)]
        small = trimmed_cost(summary.points, summary.weights, centers, kept)
        found.append(gap(trimmed_cost(points, np.ones(len(points)), centers, kept), small))
    return max(found)


def check(points, summary):
    assert_rows(summary, points)
    assert len(summary.points) <= 1000 + 1.1 * FAR
    assert summary.weights.sum() == pytest.approx(len(points))
    assert worst_gap(points, summary) <= 0.05


@pytest.mark.parametrize("rough", [None, "bicriteria_sum", "bicriteria_centered"])
def test_the_cost_without_outliers_is_kept(rough):
    points = with_outliers()
    summary = cb.reduce(points, K, gamma=GAMMA, size=1000, rough=rough)
    check(points, summary)
    if rough is None:
        np.testing.assert_array_equal(summary.indices[:FAR], np.arange(FAR))
        assert (summary.weights[:FAR] == 1).all()


def test_a_few_more_far_rows_than_the_budget_are_kept_too():
    points = with_outliers(far=FAR + 5)
    summary = cb.reduce(points, K, gamma=GAMMA, size=1000)
    assert set(range(FAR + 5)) <= set(summary.indices)


def test_the_tree_gives_every_part_the_whole_budget():
    points = with_outliers()
    method = load_registry().algorithm("merge_reduce", size=1000, leaf=300)
    problem = build(points, K, "euclidean", "sum_squares", gamma=GAMMA)
    check(points, method(problem, np.random.default_rng(0)))


@pytest.mark.parametrize("total", [None, N, 2 * N])
def test_a_stream_holds_less_if_it_knows_its_total(total):
    points = with_outliers()
    stream = cb.Stream(K, gamma=GAMMA, size=1000, leaf=2500, total_weight=total)
    for chunk in np.split(points, 40):
        stream.add(chunk)
    held = sum(each.problem.n for each in [*stream.levels.values(), *stream.waiting])
    assert held < N / 4 if total else held == N
    check(points, stream.summary())


def test_a_stream_past_its_total_is_refused():
    stream = cb.Stream(K, gamma=GAMMA, size=100, leaf=1000, total_weight=N / 2)
    stream.add(with_outliers())
    with pytest.raises(cb.InputError, match="rows weigh 20,000, but total_weight is 10,000"):
        stream.summary()


def test_reduce_finds_the_total_before_it_cuts_parts(monkeypatch):
    monkeypatch.setattr("coreset_bench.api.parts.CHUNK_CELLS", 1)
    monkeypatch.setattr(cb.Stream, "leaf_rows", lambda self, d: 2500)
    check(points := with_outliers(), cb.reduce(points, K, gamma=GAMMA, size=1000))


def test_scales_are_refused():
    with pytest.raises(cb.Unfit, match="gamma = 1 where weights multiply distances"):
        cb.reduce(with_outliers(), K, "weighted", weights=np.ones(N), gamma=GAMMA)
