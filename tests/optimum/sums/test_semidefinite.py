"""The Peng–Wei bound as it was proved, before any bracket could clip it."""

import csv
import itertools
import time
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from coreset_bench.data import read_points
from coreset_bench.kernels import use_threads
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.scheduler import Method
from coreset_bench.optimum.sums import find_centers, solve_sums
from coreset_bench.optimum.sums.bounds.peng_wei import dealing, pairs, plan, proof
from coreset_bench.optimum.sums.bounds.peng_wei.cuts import Cuts
from coreset_bench.primitives.blas import one_blas_thread
from support.sums import HAIR, SPACES, brute_force, build, run_alone, small_problems

ALONE = Method(lambda incumbent: True, plan.seek)


@pytest.fixture(scope="module", autouse=True)
def in_any_dimension():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(plan, "BOXES_GAP", -1)
        yield


def best_partition(points, weights, k):
    """The least k-means cost, over every labelling."""
    labels = np.array(list(itertools.product(range(k), repeat=len(points) - 1)))
    members = (np.pad(labels, ((0, 0), (1, 0)))[:, None] == np.arange(k)[:, None]) * weights
    explained = np.square(members @ points).sum(axis=2) / members.sum(axis=2).clip(1e-300)
    return weights @ np.square(points).sum(axis=1) - explained.sum(axis=1).max()


@settings(max_examples=80)
@given(small_problems(SPACES[:-1], centers=["free"]), st.sampled_from([3e6, 3e7]))
def test_it_never_passes_the_optimum(claimed, problem, steps):
    assume(len(np.unique(problem.points, axis=0)) >= problem.k + 2)
    assume((best := brute_force(problem)) > 0)
    claimed.clear()
    run_alone(problem, ALONE, steps)
    assert claimed
    assert max(claimed)[0] <= best * HAIR


@settings(max_examples=40)
@given(small_problems(SPACES[:-1], centers=["free"]))
def test_parts_never_pass_the_optimum(claimed, problem):
    assume(problem.n >= problem.k + 2)
    best = brute_force(replace(problem, weights=4 * problem.weights))
    assume(best > 0)
    claimed.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(dealing, "MIN_ROWS", problem.n)
        patch.setattr(dealing, "MIN_ROWS_PER_CENTER", 1)
        patch.setattr(dealing, "HEAVY", 1.2)
        patch.setattr(
            dealing, "without_repeats", lambda each, _: (np.arange(each.n), each.weights, None)
        )
        run_alone(problem.subset(np.repeat(np.arange(problem.n), 4)), ALONE, 5e7)
    assert "semidefinite, in parts" in {name for _, name in claimed}
    assert max(claimed)[0] <= best * HAIR


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-60, 0), (1e60, 0), (1, 1e6)])
@pytest.mark.parametrize("seed", range(4))
def test_it_is_nearly_exact_on_few_rows_in_many_dimensions(claimed, seed, scale, offset):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(10, 12)) + offset, rng.choice([0.01, 1, 1, 30], 10)
    best = best_partition(points - offset, weights, 3) * scale**2
    claimed.clear()
    problem = build(points * scale, 3, objective="sum_squares", weights=weights)
    run_alone(problem, ALONE, 3e8, find_centers(problem, rng))
    assert 0.98 * best < max(claimed)[0] <= best * (1 + 1e-12)


def test_wrong_eigenvalues_cost_tightness_and_never_truth(claimed, monkeypatch):
    leading = proof._leading
    monkeypatch.setattr(
        proof, "_leading", lambda *given: (leading(*given)[0] / 2, leading(*given)[1])
    )
    points = np.random.default_rng(0).normal(size=(10, 12))
    claimed.clear()
    run_alone(build(points, 3, objective="sum_squares"), ALONE, 1e8)
    assert max(claimed, default=[0])[0] <= best_partition(points, np.ones(10), 3)


def test_every_cluster_obeys_every_cut():
    roots = np.sqrt(np.array([0.1, 0.3, 0.05, 0.4, 0.15]))
    clusters = np.array(list(itertools.product([0, 1], repeat=5))) * roots
    for i, j, h in itertools.product(range(5), repeat=3):
        if i not in (j, h):
            cuts, table = Cuts(roots), np.zeros((5, 5))
            cuts.rows, cuts.multipliers = np.array([[i, j, h]]), np.ones(1)
            cuts.subtract_from(table)
            taken = -np.einsum("ci,ij,cj->c", clusters, table, clusters)
            assert taken.min() > -1e-15
            assert taken.max() > 0.01


def test_the_kernels_stay_just_below_the_distance():
    lengths = np.geomspace(1e-6, 1e6, 100_000)
    terms = -np.expm1(-pairs.SHARPNESS[:, None] * np.square(lengths))
    np.testing.assert_allclose(list(pairs._complements(lengths)), terms, rtol=1e-13)
    assert 0.99 < (pairs.SLOPES @ terms / lengths).max() < 0.9995


@pytest.mark.parametrize("seed", range(4))
def test_every_cluster_costs_at_least_its_pairs(seed):
    rng = np.random.default_rng(seed)
    points, weights = rng.normal(size=(9, 40)), rng.uniform(0.5, 2, 9)
    problem = build(points, 1, weights=weights)
    kernels = pairs.pairs_for(problem, points.mean(axis=0, keepdims=True), rng)
    assert kernels.offset
    table, shares = kernels.of_distances(np.linalg.norm(points[:, None] - points, axis=2)), []
    for members in itertools.combinations(range(9), 7):
        rows = list(members)
        masses = weights[rows]
        pair_cost = masses @ table[np.ix_(rows, rows)] @ masses / masses.sum()
        cluster = problem.subset(np.array(rows))
        shares.append(
            (pair_cost + kernels.offset * masses.sum()) / find_optimum(cluster, Budget()).lower
        )
    assert 0.75 < max(shares) <= 1


def test_no_reference_optimum_is_passed(claimed, shared_data):
    with (shared_data / "optima.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["objective"] != "max"]
    shares = []
    for row in rows:
        options = {"skip_rows": 1} if row["data"].endswith(".txt") else {}
        points = read_points(shared_data / row["data"], **options).points
        problem = build(points, int(row["k"]), objective=row["objective"])
        claimed.clear()
        run_alone(problem, ALONE, 6e7, find_centers(problem, np.random.default_rng(0)))
        shares.append(max(claimed)[0] / float(row["value"]))
    assert max(shares) <= 1 + 1e-5  # The published values have six digits.
    assert np.median(shares) > 0.85


def test_cuts_all_but_prove_glass(shared_data):
    problem = build(
        np.loadtxt(shared_data / "kmeans/glass.txt.gz", skiprows=1), 6, objective="sum_squares"
    )
    found = find_optimum(problem, Budget(steps=1.5e9))
    assert found.proof == "semidefinite"
    assert 72.9647 / 1.01 < found.lower < 72.9647


@pytest.mark.parametrize(
    ("objective", "gamma", "ratio"),
    [("sum_squares", 1, 1.1), ("sum_squares", 0.9, 1.2), ("sum", 1, 1.2)],
)
def test_the_scheduler_chooses_it_in_many_dimensions(objective, gamma, ratio):
    points = np.random.default_rng(0).normal(size=(2000, 20))
    found = find_optimum(build(points, 4, objective=objective, gamma=gamma), Budget(steps=5e8))
    assert found.proof == "semidefinite, in parts"
    assert found.upper / ratio < found.lower < found.upper


def test_counted_work_gives_one_bound_at_any_thread_count():
    problem = build(np.random.default_rng(0).normal(size=(900, 20)), 4, objective="sum_squares")
    bounds = []
    for threads in (1, 2):
        with use_threads(threads):
            bounds.append(find_optimum(problem, Budget(steps=2e8)).lower)
    assert bounds[0] == bounds[1] > 0


def test_parts_run_side_by_side_against_the_clock():
    points = np.random.default_rng(0).normal(size=(500, 20))
    problem = build(points, 3, objective="sum_squares")
    with use_threads(2):
        found = find_optimum(problem, Budget(steps=2e8, seconds=1000))
    assert found.upper / 1.1 < found.lower < found.upper


def test_a_plugin_s_distance_is_never_called_on_two_threads_at_once():
    inside, most = [], []

    def distance(points, center):
        inside.append(None)
        with one_blas_thread():
            time.sleep(1e-6)  # Another thread may run.
        most.append(len(inside))
        inside.pop()
        return np.abs(points - center).sum(axis=1)

    problem = build(np.random.default_rng(0).normal(size=(400, 4)), 2, "manhattan")
    problem = replace(problem, space=replace(problem.space, distance=distance))
    with use_threads(2):
        found = solve_sums(
            problem, Budget(steps=1e8, seconds=1000), np.random.default_rng(0), [ALONE]
        )
    assert found.lower > 0
    assert max(most) == 1


@pytest.mark.parametrize(
    ("space", "objective"), [("euclidean", "sum"), ("weighted euclidean", "sum_squares")]
)
def test_weights_of_wildly_different_sizes_are_taken(space, objective):
    rng = np.random.default_rng(0)
    weights = 10 ** rng.uniform(-25, 25, 120)
    problem = build(rng.normal(size=(120, 8)), 5, space, objective, weights=weights)
    assert run_alone(problem, ALONE, 2e8, find_centers(problem, rng)).lower > 0
