"""The bracket under `max`, against the best of all partitions or all choices of sites."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreset_bench.optimum import Budget, fewest_centers, find_optimum
from coreset_bench.optimum.kcenter import pool as state
from coreset_bench.optimum.kcenter import toolkit as geometry
from coreset_bench.optimum.kcenter.bounds import working_set
from support.kcenter import MANHATTAN, brute_force, build, problems

SPACES = ["linf", "euclidean", "haversine"]
AMPLE = 2e9


def assert_brackets(problem, found, truth, slack=1e-9):
    assert found.lower <= truth * (1 + slack) + slack
    assert found.upper >= truth * (1 - slack) - slack
    assert 1 <= len(found.centers) <= problem.k
    assert found.upper == problem.cost(found.centers)
    if problem.centers == "points":
        assert all((problem.points == center).all(axis=1).any() for center in found.centers)
    if found.witness is not None:
        assert brute_force(problem, found.witness) >= found.lower * (1 - slack) - slack


def assert_proves(problem):
    found = find_optimum(problem, Budget(steps=AMPLE))
    # The reference for the sphere places centres to about a millimetre.
    assert_brackets(
        problem, found, brute_force(problem), 1e-6 if problem.space.shape == "sphere" else 1e-9
    )
    assert found.proved or found.upper < 1e-9


@pytest.mark.parametrize("centers", ["free", "points"])
@pytest.mark.parametrize("space", SPACES)
@given(data=st.data())
def test_proves_the_optimum(space, centers, data):
    assert_proves(data.draw(problems(space, centers)))


@pytest.mark.parametrize("centers", ["free", "points"])
@pytest.mark.parametrize("space", SPACES)
@given(data=st.data())
def test_set_cover_and_a_growing_pool_prove_it_too(space, centers, data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(geometry, "MAX_PARTITION_K", 0)
        patch.setattr(geometry, "SITES_TRIED_FIRST", 2)
        patch.setattr(working_set, "SMALL_POOL", 0)
        for name in ("WHOLE_POOL_ROWS", "SAMPLED_POOL_ROWS", "POOL_ROWS_PER_PAIR"):
            patch.setattr(state, name, 1)
        assert_proves(data.draw(problems(space, centers)))


@pytest.mark.parametrize("space", SPACES)
@settings(max_examples=30)
@given(data=st.data(), steps=st.sampled_from([0, 3e5, 1e6, 3e6]))
def test_a_search_cut_short_still_brackets(space, data, steps):
    problem = data.draw(problems(space, data.draw(st.sampled_from(["free", "points"]))))
    found = find_optimum(problem, Budget(steps=steps))
    assert_brackets(problem, found, brute_force(problem), 1e-6)


@given(data=st.data())
def test_a_plain_metric_is_proved_on_points(data):
    assert_proves(replace(data.draw(problems("linf", "points")), space=MANHATTAN))


@given(data=st.data(), solver=st.booleans())
def test_free_centres_in_a_plain_metric(data, solver):
    """In the plane, Manhattan distance is L∞ turned by 45 degrees."""
    turn = np.array([[1.0, 1], [1, -1]])
    square = data.draw(problems("linf", "free", dimensions=(2,), fixed=False))
    truth = brute_force(square)

    def one_center(points, scales):
        turned = replace(
            square,
            k=1,
            gamma=1.0,
            points=points @ turn,
            scales=scales,
            weights=np.ones(len(points)),
        )
        return find_optimum(turned, Budget(steps=AMPLE)).centers[0] @ turn / 2

    space = replace(MANHATTAN, one_center=one_center if solver else None)
    found = find_optimum(
        replace(square, points=square.points @ turn / 2, space=space), Budget(steps=AMPLE)
    )
    assert found.lower <= truth + 1e-9
    assert truth <= found.upper + 1e-9
    assert found.upper <= (1 if solver else 2) * found.lower + 1e-8


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("gamma", [1, 0.85])
def test_branching_matches_every_choice_of_sites(seed, gamma, monkeypatch):
    monkeypatch.setattr(geometry, "MAX_PARTITION_K", 0)
    points = np.random.default_rng(seed).random((26, 4))
    problem = build(points, 4, "euclidean", centers="points", gamma=gamma)
    table = np.linalg.norm(points[:, None] - points, axis=2)
    served = table[np.array(list(combinations(range(26), 4)))].min(axis=1)
    truth = np.sort(served, axis=1)[:, int(np.ceil(gamma * 26)) - 1].min()
    found = find_optimum(problem, Budget(steps=AMPLE))
    assert found.lower == pytest.approx(truth) == found.upper


@settings(max_examples=40)
@given(data=st.data(), radius=st.sampled_from([0, 0.5, 1, 1.7, 3]))
def test_fewest_centres(data, radius):
    problem = data.draw(problems("linf", data.draw(st.sampled_from(["free", "points"]))))
    found = fewest_centers(problem, radius, Budget(steps=AMPLE))
    count = len(found.centers)
    assert problem.cost(found.centers) == found.upper <= radius
    assert found.at_least <= count
    if found.at_least > 1:
        assert brute_force(replace(problem, k=found.at_least - 1)) > radius
    if found.at_least < count:  # Only a radius on the very edge may stay open.
        assert brute_force(replace(problem, k=count - 1)) == pytest.approx(radius)


@pytest.mark.parametrize("d", [1, 2])
def test_among_many_sites_the_optimum_is_not_half_a_gap_between_rows(d, monkeypatch):
    monkeypatch.setattr(working_set, "MAX_TABLE_CELLS", 500)
    for seed in range(5):
        points = np.random.default_rng(seed).random((150, d))
        table = np.abs(points[:, None] - points).max(axis=2)
        truth = np.minimum(table[:, None], table).max(axis=2).min()
        found = find_optimum(build(points, 2, "linf", centers="points"), Budget(steps=AMPLE))
        assert found.lower == pytest.approx(truth, rel=1e-9) == found.upper
