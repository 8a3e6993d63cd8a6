"""The swaps on rims and the linear relaxation, which take over where nothing can be proved."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import linprog

from coreset_bench.optimum import Budget, find_optimum
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.kcenter import rims
from coreset_bench.optimum.kcenter.bounds import fractional
from coreset_bench.optimum.kcenter.decision._sets import Sets
from coreset_bench.optimum.kcenter.floor import lay_floor
from coreset_bench.optimum.kcenter.pool import PoolSearch
from coreset_bench.optimum.scheduler import schedule
from coreset_bench.registry import load_registry
from support.kcenter import brute_force, build, problems

SPACES = ["linf", "euclidean", "haversine"]


def run_alone(problem, method, steps):
    """The search, whose `lower` no bracket has clipped."""
    incumbent, rng = Incumbent(problem, Budget(steps=steps)), np.random.default_rng(0)
    search = PoolSearch(incumbent, lay_floor(incumbent, rng)[0], rng, None)
    schedule(search, [replace(method, applies=lambda search: True)], rng)
    return search


@pytest.mark.parametrize("centers", ["free", "points"])
@pytest.mark.parametrize("space", SPACES)
@given(data=st.data())
def test_the_relaxation_never_passes_its_witness_s_optimum(space, centers, data):
    problem = replace(data.draw(problems(space, centers, dimensions=(2,))), gamma=1.0)
    search = run_alone(problem, fractional.BOUND, 2e7)
    assume(search.incumbent.bracket.witness is not None)
    assert (
        search.lower <= brute_force(problem, search.incumbent.bracket.witness) * (1 + 1e-6) + 1e-6
    )


def test_it_reaches_the_linear_program_s_radius():
    points = np.random.default_rng(0).random((300, 2))
    lower = run_alone(build(points, 12, "euclidean", centers="points"), fractional.BOUND, 1e9).lower
    serves = np.linalg.norm(points[:, None] - points, axis=2) <= 1.01 * lower
    assert 11 < linprog(np.ones(300), -1.0 * serves, -np.ones(300)).fun <= 12


def test_separate_groups_are_each_rounded_up():
    pentagon = np.eye(5, dtype=bool) | np.roll(np.eye(5, dtype=bool), 1, axis=1)
    sets = Sets.from_table(np.kron(np.eye(2, dtype=bool), pentagon))
    assert fractional.centers_needed(sets, np.repeat([0.5, 7], 5)) == (6, 5)


@pytest.mark.parametrize("space", SPACES)
@given(data=st.data())
def test_swaps_on_rims_give_real_centres_on_awkward_rows(space, data):
    problem = replace(data.draw(problems(space, "free", dimensions=(2,))), gamma=1.0)
    incumbent = run_alone(problem, rims.RIMS, 1e7).incumbent
    assert len(incumbent.centers) <= problem.k
    assert incumbent.upper == problem.cost(incumbent.centers) >= brute_force(problem) - 1e-5


@pytest.mark.parametrize("kind", ["plain", "scaled", "fixed", "far away"])
@pytest.mark.parametrize("space", SPACES)
def test_swaps_on_rims_come_near_the_proved_optimum(space, kind):
    rng = np.random.default_rng(0)
    points, settings = rng.uniform(-1, 1, (70, 2)) * [60, 170], {}
    if kind == "scaled":
        space, settings = (
            load_registry().space("weighted", base=space),
            {"weights": rng.uniform(1, 2, 70)},
        )
    elif kind == "fixed":
        settings = {"fixed": points[:3]}
    elif kind == "far away":
        points = points * 1e-5 + 80
    problem = build(points, 9, space, **settings)
    best = find_optimum(problem, Budget(steps=3e9))
    assert best.upper < best.lower * (1 + 1e-6)
    assert run_alone(problem, rims.RIMS, 6e7).cost < 1.02 * best.upper


def test_together_they_narrow_a_bracket_on_the_globe():
    points = np.random.default_rng(0).normal(size=(3000, 2)) * [20, 40]
    found = find_optimum(build(points.clip(-89, 89), 40, "haversine"), Budget(steps=1.2e9))
    assert found.upper < 1.08 * found.lower
