"""Every bound, cut off or not, is on its side of the true optimum."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.scheduler import Method
from coreset_bench.optimum.sums import find_centers
from coreset_bench.optimum.sums.bounds import lagrangian, parts, reductions, site_costs
from support.sums import (
    HAIR,
    SPACES,
    brute_force,
    build,
    defined_cost,
    linear_relaxation,
    run_alone,
    small_problems,
)


def check_answer(problem, found):
    assert 1 <= len(found.centers) <= problem.k
    assert found.upper == pytest.approx(defined_cost(problem, found.centers), rel=1e-9, abs=1e-18)
    assert 0 <= found.lower <= found.upper
    assert (found.proof == "none") == (found.lower == 0) or found.upper == 0
    if problem.centers == "points":
        assert all((problem.points == center).all(axis=1).any() for center in found.centers)


@settings(max_examples=120)
@given(small_problems(), st.sampled_from([0, 2e5, 2e6, 3e7]))
def test_any_budget_brackets_the_optimum(claimed, problem, steps):
    claimed.clear()
    found = find_optimum(problem, Budget(steps=steps))
    check_answer(problem, found)
    best = min(brute_force(problem), defined_cost(problem, found.centers))
    assert all(bound <= best * HAIR for bound, _ in claimed)


@settings(max_examples=60)
@given(small_problems(centers=["points"], most_rows=16))
def test_centres_among_the_rows_are_proved_optimal(claimed, problem):
    claimed.clear()
    incumbent, best = run_alone(problem, lagrangian.BOUND, np.inf), brute_force(problem)
    assert incumbent.bracket.proved
    assert incumbent.upper == pytest.approx(best, rel=1e-9)
    assert all(bound <= best * HAIR for bound, _ in claimed)


def test_branching_closes_a_gap_that_the_dual_leaves():
    rng, branched = np.random.default_rng(1), 0
    for _ in range(12):
        problem = build(rng.normal(size=(14, 12)), 4, "linf", centers="points")
        found = find_optimum(problem, Budget())
        assert found.proved
        assert found.upper == pytest.approx(brute_force(problem))
        branched += found.proof == "lagrangian, branched"
    assert branched


@settings(max_examples=25)
@given(small_problems(SPACES[:5], centers=["free"], most_rows=6))
def test_free_centres_reach_the_optimum(problem):
    found = find_optimum(problem, Budget(steps=1e8))
    assert found.upper <= brute_force(problem) * 1.01 + 1e-9
    assert found.lower >= found.upper / 5


@settings(max_examples=60)
@given(small_problems(SPACES[:-1], centers=["free"]))
def test_parts_bound_the_free_optimum(claimed, problem):
    # With every row twice, OPT is known and a part has more rows than centres.
    assume(problem.n > problem.k)
    twice = problem.subset(np.repeat(np.arange(problem.n), 2))
    best = brute_force(replace(problem, weights=2 * problem.weights))
    assume(best > 0)  # Or the bracket may be closed before any bound has a turn.
    claimed.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(parts, "MIN_PART_ROWS", problem.k + 1)
        patch.setattr(parts, "PART_ROWS_PER_CENTER", 1)
        run_alone(twice, Method(lambda incumbent: True, parts.parts_bound))
    assert len(claimed) >= 2
    assert max(claimed)[0] <= best * HAIR


@pytest.mark.parametrize("gamma", [1, 0.9])
def test_parts_prove_nearly_half_on_many_rows(gamma):
    problem = build(np.random.default_rng(0).normal(size=(6000, 8)), 3, gamma=gamma)
    found = find_optimum(problem, Budget(steps=2e8))
    assert found.proof == "parts"
    assert 0.45 * found.upper < found.lower < found.upper


def test_a_table_too_large_to_store_proves_the_same(monkeypatch):
    problem = build(np.random.default_rng(0).random((150, 2)), 4, centers="points")
    stored = find_optimum(problem, Budget())
    for module in (lagrangian, site_costs):
        monkeypatch.setattr(module, "MAX_COSTS", 1000)
    in_blocks = find_optimum(problem, Budget())
    assert stored.proved
    assert in_blocks.proved
    assert in_blocks.upper == pytest.approx(stored.upper)


def test_a_distance_that_is_no_metric_has_no_bound_for_free_centres():
    found = find_optimum(build(np.arange(20.0), 2, "lopsided"), Budget(steps=1e7))
    assert (found.lower, found.proof) == (0, "none")


@settings(max_examples=40)
@given(small_problems(SPACES[:5], centers=["free"]))
def test_boxes_come_close_to_the_free_optimum(claimed, problem):
    claimed.clear()
    incumbent, best = run_alone(problem, reductions.BOUND, 3e7), brute_force(problem)
    if problem.space.shape == "sphere":  # The stand-in's own bounds are recorded too.
        assert incumbent.lower <= best * HAIR
    else:
        assert incumbent.lower >= 0.8 * best or incumbent.lower > 0.99 * linear_relaxation(problem)
    assert all(bound <= best * HAIR for bound, _ in claimed)


@settings(max_examples=40)
@given(small_problems(SPACES[:5], centers=["points"], most_rows=7), st.integers(0, 99))
def test_snapping_rows_to_sites_keeps_the_bound_true(claimed, problem, seed):
    # Rows of different scales are not snapped if some are outliers.
    assume(problem.n > problem.k + 1 and (problem.gamma == 1 or problem.given_scales is None))
    # Near copies of each row, so that there is something to snap.
    rng, rows = np.random.default_rng(seed), np.repeat(np.arange(problem.n), 16)
    crowd = problem.subset(rows)
    crowd = replace(crowd, points=crowd.points + 0.05 * rng.normal(size=crowd.points.shape))
    crowd = replace(crowd, sites=None)
    best = find_centers(crowd, rng)
    claimed.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reductions, "FIRST_ROWS", 4 * problem.n)
        patch.setattr(reductions, "FIRST_ROWS_PER_CENTER", 0)
        patch.setattr(reductions, "MAX_ROWS", crowd.n - 1)
        run_alone(crowd, reductions.BOUND, 2e7)
    snapped = [bound for bound, proof in claimed if proof.endswith("snapped")]
    assert snapped
    assert max(snapped) <= defined_cost(crowd, best) * HAIR


@pytest.mark.parametrize("space", ["euclidean", "haversine"])
def test_snapping_is_tight_on_many_rows_in_the_plane(monkeypatch, space):
    monkeypatch.setattr(reductions, "FIRST_ROWS", 700)
    monkeypatch.setattr(reductions, "MAX_ROWS", 1000)
    problem = build(np.random.default_rng(0).normal(size=(4000, 2)), 2, space)
    found = run_alone(problem, reductions.BOUND, 4e8).bracket
    assert found.proof == "lagrangian, boxes, snapped"
    assert 0.93 * found.upper < found.lower < found.upper


@pytest.mark.parametrize(("space", "objective"), [("linf", "sum"), ("euclidean", "sum_squares")])
def test_a_few_wide_columns_bound_all_of_them(claimed, space, objective):
    claimed.clear()
    points = np.random.default_rng(0).normal(size=(200, 8)) * [1, 50, 1, 1, 40, 1, 1, 1]
    problem = build(points, 4, space, objective, fixed=points[:1], gamma=0.95)
    found = find_optimum(problem, Budget(steps=3e8))
    assert found.proof == "lagrangian, boxes, projected"
    assert 0.97 * found.upper < max(claimed)[0] < found.upper


@pytest.mark.parametrize("objective", ["sum", "sum_squares"])
@pytest.mark.parametrize("k", [1, 2])
def test_the_bracket_is_the_same_in_any_layout(objective, k):
    for seed in range(8):
        points = np.random.default_rng(seed).normal(size=(40, 7))
        first, second = (
            find_optimum(build(laid, k, "euclidean", objective=objective), Budget(steps=3e6))
            for laid in (points, np.asfortranarray(points))
        )
        assert (first.lower, first.upper) == (second.lower, second.upper)


def test_a_ridge_of_equal_optima_does_not_use_up_the_budget():
    points = [
        [7, 7],
        [8, 9],
        [9, 0],
        [8, 5],
        [1, 3],
        [3, 5],
        [8, 3],
        [8, 2],
        [7, 0],
        [5, 5],
        [8, 8],
    ]
    weights = [7, 9, 6, 5, 7, 4, 5, 8, 2, 3, 9]
    budget = Budget(steps=5e9)
    problem = build(points, 3, "linf", weights=weights, objective="sum_squares")
    found = find_optimum(problem, budget, np.random.default_rng(87))
    assert found.lower >= found.upper * (1 - 1e-6)
    assert budget.spent < 1e9


@pytest.mark.parametrize("centers", ["free", "points"])
def test_too_little_time_for_the_whole_dual_still_proves_something(centers):
    points = np.random.default_rng(0).normal(size=(5000, 8))
    found = find_optimum(build(points, 5, centers=centers), Budget(steps=5e7))
    assert 0 < found.lower < found.upper


def test_many_copies_of_a_few_rows_are_proved():
    points = np.repeat(np.random.default_rng(0).normal(size=(40, 2)), 60, axis=0)
    assert find_optimum(build(points, 4, objective="sum_squares"), Budget(steps=3e9)).proved


def test_boxes_stand_in_where_the_sites_are_too_many_for_the_time():
    problem = build(np.random.default_rng(0).random((30_000, 2)), 3, centers="points")
    found = find_optimum(problem, Budget(steps=6e8))
    assert found.upper < 1.15 * found.lower
