"""The dual and the swaps among sites, with no table of all the costs."""

import csv
import itertools

import numpy as np
import pytest
from hypothesis import given, settings

from coreset_bench.data import read_points
from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.sums import neighbours
from coreset_bench.optimum.sums._sparse_swaps import SparseSwaps
from coreset_bench.optimum.sums.bounds import lagrangian, site_costs
from support.sums import HAIR, SPACES, brute_force, build, run_alone, small_problems, unit_costs


@pytest.mark.parametrize("objective", ["sum", "sum_squares"])
@pytest.mark.parametrize("space", SPACES[:-1])
def test_the_lists_leave_out_no_row_below_its_limit(monkeypatch, space, objective):
    monkeypatch.setattr(neighbours, "CELL_POINTS", 8)
    rng = np.random.default_rng(0)
    problem = build(
        rng.uniform(-80, 80, (400, 2)), 3, space, objective, weights=rng.uniform(1, 4, 400)
    )
    sites, chosen = np.asarray(problem.points[:300]), rng.permutation(300)[:200]
    costs = unit_costs(problem, sites[chosen]) * problem.weights
    limits = np.quantile(costs, 0.03, axis=0) * rng.random(400)
    reaches = (limits / problem.masses) ** (1 / problem.objective.power)
    listed = np.zeros(costs.shape, int)
    for places, rows in neighbours.Neighbours(problem, sites, rng).groups(chosen, reaches):
        listed[np.ix_(places, rows)] += 1
    assert (listed[costs < limits] == 1).all()
    assert listed.max() == 1
    assert listed.mean() < 0.3


@settings(max_examples=25)
@given(small_problems(SPACES[:-1], centers=["points"], most_rows=16))
def test_the_optimum_is_proved_from_lists_alone(claimed, problem):
    claimed.clear()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(site_costs, "MAX_COSTS", 0)
        patch.setattr(neighbours, "CELL_POINTS", 2)
        incumbent, best = run_alone(problem, lagrangian.BOUND, np.inf), brute_force(problem)
    assert incumbent.bracket.proved
    assert incumbent.upper == pytest.approx(best, rel=1e-9)
    assert all(bound <= best * HAIR for bound, _ in claimed)


@pytest.mark.parametrize("k", [1, 2, 7, 19])
@pytest.mark.parametrize("seed", range(5))
def test_swaps_keep_the_true_total_and_end_where_none_gains(seed, k):
    rng = np.random.default_rng(seed)
    table, ceilings = rng.integers(40, size=(20, 50)).astype(float), rng.uniform(5, 30, 50)
    sites, rows = np.nonzero(table < ceilings)
    starts = sites.searchsorted(np.arange(21))

    def total(opened):
        return np.minimum(table[list(opened)].min(axis=0), ceilings).sum()

    swaps = SparseSwaps(starts, rows.astype(np.int32), table[sites, rows], ceilings, np.arange(k))
    assert swaps.descend(np.inf)
    opened, settled = set(swaps.opened), swaps.total
    assert len(opened) == k
    assert settled == pytest.approx(total(opened))
    others = itertools.product(opened, set(range(20)) - opened)
    assert min(total(opened - {out} | {into}) for out, into in others) > settled - 1e-9
    swaps.shake(rng.integers(20, size=100), np.inf)
    assert len(swaps.opened) == k
    assert settled + 1e-9 >= swaps.total == pytest.approx(total(swaps.opened))


def test_published_medians_are_bracketed(claimed, shared_data):
    with (shared_data / "pmedian.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if "pcb3038" in row["data"]][-2:]
    points = read_points(shared_data / rows[0]["data"]).points
    for row in rows:
        claimed.clear()
        found = find_optimum(build(points, int(row["k"]), centers="points"), Budget(steps=1e9))
        # The published distances are rounded down to whole numbers.
        assert max(claimed)[0] < int(row["value"]) + len(points)
        assert int(row["value"]) < found.upper < 1.003 * found.lower
