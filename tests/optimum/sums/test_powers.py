"""The objective `power`, and the bound that Hölder's inequality gives it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize

import coreset_bench as cb
from coreset_bench.optimum import Budget, find_optimum
from support.commands import printed, refusal
from support.sums import brute_force, defined_cost, small_problems

POINTS = np.random.default_rng(0).normal(size=(200, 2))


@settings(max_examples=50)
@given(small_problems(most_rows=6, powers=[1.01, 1.5, 3, 7]), st.sampled_from([1e6, 2e7]))
def test_no_bound_passes_the_optimum(claimed, problem, steps):
    claimed.clear()
    found = find_optimum(problem, Budget(steps=steps))
    cost = defined_cost(problem, found.centers)
    assert found.upper == pytest.approx(cost, rel=1e-9, abs=1e-18)
    best = min(brute_force(problem), cost) * (1 + 1e-13)
    assert found.lower <= best
    assert all(bound <= best for bound, proof in claimed if "Hölder" in proof)


@pytest.mark.parametrize("z", [1.5, 3, 8])
def test_one_centre_is_the_convex_minimum(z):
    least = minimize(lambda y: np.log((np.linalg.norm(POINTS - y, axis=1) ** z).sum()), [0, 0])
    found = cb.solve(POINTS, 1, objective="power", z=z, work=0.1)
    assert (found.cost, found.lower_bound) == pytest.approx([np.exp(least.fun)] * 2, rel=1e-6)


def test_free_centres_get_far_more_than_the_doubling_bound():
    found = cb.solve(POINTS, 3, objective="power", z=3, work=0.3)
    assert "Hölder" in found.proof
    assert found.cost < 1.2 * found.lower_bound


@pytest.mark.parametrize(("z", "name"), [(1, "sum"), (2, "sum_squares")])
def test_the_named_powers_are_the_same(z, name):
    named, power = (
        cb.solve(POINTS, 3, work=0.02, **given)
        for given in ({"objective": name}, {"objective": "power", "z": z})
    )
    assert (power.cost, power.lower_bound) == (named.cost, named.lower_bound)


@pytest.mark.parametrize(
    ("points", "given", "reason"),
    [
        (POINTS, {}, "power needs the parameter 'z'"),
        (POINTS, {"z": 0.5}, r"z must be in \[1, 100\]"),
        (POINTS * 1e9, {"z": 40}, "beyond what a float can sum; lower it, or rescale them"),
        (POINTS, {"z": 80, "fixed": [[1e5, 0]]}, "distances near 1e\\+05 to the power 80"),
        (POINTS, {"z": 80, "space": "weighted", "weights": [1e4] + [1] * 199}, "their scales"),
        (POINTS * 1e-9, {"z": 40}, "beyond what a float can sum"),
        ([0, 1e-9, 1, 1 + 1e-9], {"z": 40}, "vanish in the power 40"),
    ],
)
def test_refusals(points, given, reason):
    with pytest.raises(cb.InputError, match=reason):
        cb.solve(points, 2, objective="power", work=0.01, **given)


def test_the_command_takes_z_and_streams_keep_their_own(tmp_path):
    (file := tmp_path / "line.csv").write_text("x\n0\n4\n")
    assert "Cost: 16, the sum of the powers 3 of" in printed(
        f"solve {file} -k 1 --objective power --z 3"
    )
    assert "z is for the objective power" in refusal(f"solve {file} -k 1 --objective sum --z 3")
    with pytest.raises(cb.InputError, match="different objective"):
        cb.Stream(2, objective="power", z=3).merge(cb.Stream(2, objective="power", z=4))


def test_a_streams_extent_counts_and_not_a_chunks():
    stream, tiny = (cb.Stream(2, objective="power", z=20, size=50) for _ in range(2))
    stream.add(POINTS)
    for each in (stream, tiny):
        each.add(1e-9 * POINTS)
    assert stream.summary().weights.sum() == pytest.approx(400)
    with pytest.raises(cb.InputError, match="beyond what a float can sum"):
        tiny.summary()
