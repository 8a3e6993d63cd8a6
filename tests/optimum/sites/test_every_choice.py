"""Location problems against every choice of sites, with their certificates."""

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.optimum.sites import covers, lists, solve, sums
from support.sites import KINDS, located

SEEDS = range(5)


@pytest.fixture(params=["as usual", "as if large"])
def size(request, monkeypatch):
    """Large problems take other ways: lists for tables, and a working set for all the rows."""
    if request.param == "as if large":
        monkeypatch.setattr(solve, "TABLE_STEPS", 0)
        monkeypatch.setattr(sums, "QUICK_TABLE_STEPS", 0)
        monkeypatch.setattr(covers, "ALL_ROWS", 0)
        monkeypatch.setattr(lists, "EVERY_PAIR", 0)


def assert_optimal(case, solution, best, path, **asked):
    assert solution.cost == pytest.approx(best, rel=1e-9, abs=1e-12)
    assert case.cost(case.chosen(solution), **asked) == pytest.approx(best, rel=1e-9, abs=1e-12)
    assert solution.ending == "proved"
    solution.save_certificate(path / "proof.npz")
    checked = cb.verify(path / "proof.npz", case.given, **case.for_verify)
    assert checked.cost == pytest.approx(best, rel=1e-9, abs=1e-12)
    assert checked.lower_bound == pytest.approx(best, rel=1e-8, abs=1e-8)
    assert not checked.assumptions


@pytest.mark.parametrize("gamma", [1, 0.8])
@pytest.mark.parametrize("objective", ["max", "sum", "sum_squares"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_optimum_is_found_and_proved(kind, objective, gamma, size, tmp_path):
    for seed in SEEDS:
        case, k, asked = located(kind, seed), 1 + seed % 4, {"objective": objective, "gamma": gamma}
        if (best := case.optimum(k, **asked)) == np.inf:
            with pytest.raises(cb.InputError, match=r"no site reaches row|can reach every row"):
                cb.solve(case.given, k, **case.keywords, **asked)
        else:
            solution = cb.solve(case.given, k, **case.keywords, **asked)
            assert_optimal(case, solution, best, tmp_path, **asked)


@pytest.mark.parametrize("kind", KINDS)
def test_the_most_weight_is_covered(kind, size, tmp_path):
    for seed in SEEDS:
        case, k, radius = located(kind, seed), 1 + seed % 3, 0.02 if kind == "cosine" else 4
        solution = cb.solve(case.given, k, radius=radius, **case.keywords)
        best = case.optimum(k, "sum", radius=radius)
        assert_optimal(case, solution, best, tmp_path, objective="sum", radius=radius)
        assert solution.loads.sum() == case.copies.sum() - best
        assert case.copies[solution.outliers].sum() == best


@pytest.mark.parametrize("gamma", [1, 0.8])
@pytest.mark.parametrize("kind", KINDS)
def test_the_fewest_sites_cover_within_a_radius(kind, gamma, size, tmp_path):
    for seed in SEEDS:
        case = located(kind, seed)
        if (radius := case.optimum(4, "max", gamma) * (1 + 1e-7) + 1e-9) == np.inf:
            continue
        fewest = next(k for k in range(5) if case.optimum(k, "max", gamma) <= radius)
        solution = cb.solve(case.given, radius=radius, gamma=gamma, **case.keywords)
        assert len(solution.indices) == solution.at_least == fewest
        assert case.cost(case.chosen(solution), "max", gamma) <= radius
        solution.save_certificate(tmp_path / "proof.npz")
        checked = cb.verify(tmp_path / "proof.npz", case.given, **case.for_verify)
        assert (checked.k, checked.lower_bound) == (max(fewest - 1, 0), radius * (fewest > 1))
