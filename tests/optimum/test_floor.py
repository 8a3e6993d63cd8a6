"""Whatever the limit, `exact` first completes a sound answer."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans

import coreset_bench as cb
from coreset_bench.optimum import watch
from coreset_bench.optimum.sums import refine
from support.sums import SPACES, space_named

LEAST = {"work": 1e-12}
MEANS = {"objective": "sum_squares", **LEAST}


@st.composite
def requests(draw, ties=True):
    """Arguments for `cb.solve`. The largest have more rows than the solvers' samples."""
    rng, name = np.random.default_rng(draw(st.integers(0, 2**32))), draw(st.sampled_from(SPACES))
    n = draw(st.sampled_from([1, 4, 30, 400, 30_000]))
    d = 2 if name == "haversine" else draw(st.sampled_from([1, 2, 3, 12]))
    shape = n + 2, d
    rows = [rng.normal(size=shape), rng.standard_cauchy(shape), rng.integers(3, size=shape)]
    rows = rows[draw(st.integers(0, 1 + ties))].clip(-89, 89)
    return {
        "points": rows[:n],
        "k": draw(st.sampled_from([1, 2, 7, 40])),
        "space": space_named(name),
        "weights": rng.uniform(0.1, 30, n) if draw(st.booleans()) else None,
        "fixed": rows[n:] if draw(st.booleans()) else None,
        "centers": draw(st.sampled_from(["free", "points"])),
        "seed": draw(st.integers(0, 99)),
    }


@settings(max_examples=150)
@given(requests())
def test_exact_is_never_worse_than_gonzalez(request_):
    best, rough = cb.solve(**request_, **LEAST), cb.solve(**request_, algorithm="gonzalez")
    assert best.cost == best.distances.max()
    assert rough.lower_bound <= best.lower_bound <= best.cost <= rough.cost


@settings(max_examples=60)
@given(requests(ties=False), st.sampled_from(["sum", "sum_squares"]))
def test_the_floor_under_a_sum_has_settled(request_, objective):
    best = cb.solve(**request_, objective=objective, **LEAST)
    problem, count = best._problem, len(best.centers) - (request_["fixed"] is not None) * 2
    assert best.cost == problem.cost(best.centers[:count])
    assert problem.cost(refine(problem, best.centers[:count], rounds=1)) >= 0.99 * best.cost


def test_many_centres_in_many_dimensions_are_settled_and_not_raw_seeds():
    points = np.random.default_rng(0).normal(size=(6000, 64))
    theirs = KMeans(100, random_state=0).fit(points).inertia_
    best = cb.solve(points, 100, objective="sum_squares", time_limit=1e-6)
    assert best.cost < 1.02 * theirs < np.square(points).sum()
    assert best.ending == "floor"


def test_the_far_rows_of_kdd_get_their_centres(shared_data):
    frame = pl.read_csv(shared_data / "kddcup.data_10_percent.gz", has_header=False)
    assert cb.solve(frame.select(pl.selectors.numeric()).to_numpy(), 23, **MEANS).cost < 1.36e12


@pytest.mark.parametrize("objective", ["max", "sum", "sum_squares"])
def test_one_far_row_among_many_is_seen(objective):
    points = np.random.default_rng(0).normal(size=(200_000, 3))
    points[123_456] = 1e9
    assert cb.solve(points, 4, objective=objective, **LEAST).cost < 1e6


def test_a_radius_gets_one_traversal_whatever_the_limit():
    points = np.random.default_rng(0).normal(size=(3000, 8))
    cover = cb.solve(points, radius=2, time_limit=1e-6)
    table = np.linalg.norm(cover.centers[:, None] - cover.centers, axis=2)
    assert table[np.triu_indices(len(table), 1)].min() > 2 >= cover.cost == cover.distances.max()
    assert cover.ending == "floor"
    assert len(cb.solve(points, radius=2, work=0.3).centers) < len(cover.centers)


def test_near_duplicates_are_merged_and_that_is_proved():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(400, 96))
    points[:20] = points[20:40] + 1e-3 * rng.normal(size=(20, 96))
    cover = cb.solve(points, radius=0.1, centers="points", **LEAST)
    assert len(cover.centers) == cover.at_least == 380


def test_outliers_get_no_centres_in_the_first_cover():
    rng = np.random.default_rng(0)
    points = np.vstack([rng.random((9500, 2)), 1e5 * rng.random((500, 2))])
    cover = cb.solve(points, radius=2, gamma=0.9, **LEAST)
    assert len(cover.centers) <= 3
    assert cover.cost <= 2


@pytest.mark.parametrize(
    "question",
    [
        {"k": 300},
        {"k": 300, "gamma": 0.9},
        {"k": 300, "fixed": [[0] * 6]},
        {"k": 300, "objective": "sum"},
        {"k": 300, "objective": "sum_squares", "gamma": 0.9},
        {"radius": 0.8},
        {"radius": 0.8, "gamma": 0.9},
    ],
)
@pytest.mark.parametrize("after", [1, 4])
def test_ctrl_c_during_the_floor_gives_what_there_is_at_its_true_cost(question, after):
    points, heard = np.random.default_rng(0).normal(size=(40_000, 6)), []

    def listener(progress):
        heard.append(progress)
        if len(heard) == after:
            raise KeyboardInterrupt

    with watch(listener):
        partial = cb.solve(points, **question)
    assert heard[after - 1].on_floor
    assert partial.interrupted
    assert 1 <= len(partial._new) < 300
    assert partial.cost == partial._problem.cost(partial._new)


def test_outliers_do_not_trap_the_search_beside_a_fixed_centre():
    places = [(2.14, -179.43), (0.23, -180), (2.59, -180), (1.6, -177.56), (0.72, -178.65)]
    problem = {"weights": [1, 2, 2, 2, 1, 2], "fixed": [(1.16, -178.11)], "gamma": 0.5}
    for seed in range(8):
        found = cb.solve(
            [*places, (0.81, 178.78)], 2, "haversine", "sum_squares", **problem, seed=seed, work=0.1
        )
        assert found.cost < 4343.5


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("objective", ["max", "sum"])
def test_no_centre_stands_twice(seed, objective):
    points = np.random.default_rng(seed).integers(8, size=(10, 2))
    centers = cb.solve(points, 4, objective=objective, centers="points").centers
    assert len(np.unique(centers, axis=0)) == len(centers)


def test_a_wide_gap_is_put_down_to_the_proof_only_once_the_centres_have_stalled():
    points = np.random.default_rng(0).normal(size=(3000, 30)) + 3 * np.eye(30)[np.arange(3000) % 5]
    endings = [cb.solve(points, 5, **MEANS | {"work": work}) for work in (1e-12, 0.02, 1)]
    assert [each.ending for each in endings] == ["floor", "limit", "stalled"]
