"""`save_certificate` and `cb.verify`, as a user calls them."""

import subprocess
import sys

import numpy as np
import polars as pl
import pytest

import coreset_bench as cb
from coreset_bench.optimum.kcenter.decision import cover_tree, refutation
from coreset_bench.optimum.sums.bounds import trail
from coreset_bench.verify import reader
from support.kcenter import MANHATTAN

POINTS = np.random.default_rng(0).random((300, 2))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "proof.npz"


def checked(solution, file, points=POINTS, **given):
    claim = solution.save_certificate(file)
    found = cb.verify(file, points, **given)
    assert found.lower_bound == pytest.approx(claim, rel=1e-9)
    assert found.cost == pytest.approx(solution.cost, rel=1e-9)
    return found


@pytest.mark.parametrize("objective", ["max", "sum"])
@pytest.mark.parametrize(
    "points", [POINTS.astype(np.float32), POINTS + 1e7, POINTS * 1e-90, POINTS * 1e90], ids=range(4)
)
def test_precision_origin_and_units_do_not_matter(file, points, objective):
    solution = cb.solve(points[:80], 3, objective=objective, work=0.05)
    found = checked(solution, file, points[:80])
    assert found.lower_bound == pytest.approx(solution.lower_bound, rel=1e-9)


def test_a_frame_s_columns_are_found_as_solve_found_them(file):
    frame = pl.DataFrame(
        {"lon": 90 * POINTS[:, 0], "w": np.arange(300.0) % 3, "lat": 60 * POINTS[:, 1]}
    )
    solution = cb.solve(frame, 4, "weighted", base="haversine", weights="w")
    found = checked(solution, file, frame, weights="w")
    assert (found.space, found.scaled, found.assumptions) == ("sphere", True, ())
    assert found.lower_bound == pytest.approx(solution.cost, rel=1e-9)


@pytest.mark.parametrize("radius", [0.15, 0.3, 2])
def test_a_radius_gets_the_proof_that_one_centre_fewer_cannot_cover(file, radius):
    solution = cb.solve(POINTS, radius=radius)
    found = checked(solution, file)
    assert found.k == solution.at_least - 1 == len(found.centers) - 1
    assert found.lower_bound == (radius if found.k else 0)


@pytest.mark.parametrize("algorithm", ["gonzalez", "bicriteria_net", "hochbaum_shmoys", "uniform"])
def test_another_algorithm_s_witness_is_proved_afresh(file, algorithm):
    size = {"size": 30} if algorithm == "uniform" else {}
    solution = cb.solve(POINTS, 3, "linf", "max", algorithm, **size)
    assert checked(solution, file).lower_bound == pytest.approx(solution.lower_bound, rel=1e-9)


def test_slack_counts_in_the_cost_and_not_in_the_bound(file):
    found = checked(cb.solve(POINTS[:40], 2, gamma=0.9, slack=0.2), file, POINTS[:40])
    assert found.cost < found.lower_bound


def test_a_plugin_is_checked_through_its_plain_distance_and_loss(file):
    capped = cb.Objective("capped", lambda distances: np.minimum(distances, 0.3), doubling=2)
    solution = cb.solve(POINTS[:40], 3, MANHATTAN, capped, centers="points")
    found = checked(solution, file, POINTS[:40], space=MANHATTAN, objective=capped)
    assert found.lower_bound == pytest.approx(solution.cost, rel=1e-9)
    assert len(found.assumptions) == 2
    with pytest.raises(cb.InputError, match="unknown space 'manhattan'"):
        cb.verify(file, POINTS[:40])
    with pytest.raises(cb.InputError, match="for the space 'manhattan', not 'linf'"):
        cb.verify(file, POINTS[:40], space="linf")


def test_a_plugin_s_word_on_its_geometry_is_not_taken(file):
    lazy = cb.Space("lazy", MANHATTAN.distance, metric=True, one_center=lambda rows, _: rows[0])
    solution = cb.solve([[0, 0], [1, 1], [2, 0]], 1, lazy, work=0.01)
    assert checked(solution, file, [[0, 0], [1, 1], [2, 0]], space=lazy).lower_bound <= 1


@pytest.mark.parametrize(
    ("limit", "settings"),
    [
        ((refutation, "MAX_ENTRIES", 200), {"k": 6}),
        ((cover_tree, "LEAST_LIMIT", 300), {"k": 20}),
        ((trail, "size_limit", lambda _: 6000), {"k": 20, "objective": "sum", "centers": "points"}),
    ],
)
def test_a_proof_that_is_too_large_gives_way_to_the_best_that_fits(
    file, monkeypatch, limit, settings
):
    monkeypatch.setattr(*limit)
    solution = cb.solve(POINTS, **settings, work=0.3)
    assert 0.8 < checked(solution, file).lower_bound / solution.lower_bound < 1 - 1e-6
    assert file.stat().st_size <= reader.size_limit(POINTS.nbytes)


def test_large_parts_are_rounded_to_fit_and_lose_under_a_percent(file, monkeypatch):
    points = np.random.default_rng(0).normal(size=(600, 8))
    monkeypatch.setattr(reader, "LEAST_LIMIT", 20_000)
    solution = cb.solve(points, 5, objective="sum_squares", work=0.4)
    found = checked(solution, file, points)
    assert found.argument == ("semidefinite",)
    assert found.lower_bound > 0.99 * solution.lower_bound
    assert file.stat().st_size <= 5 * points.nbytes


def test_the_check_loads_no_solver_and_the_call_keeps_its_name():
    code = (
        "import sys, coreset_bench.verify.check, coreset_bench as cb\n"
        "print(*{m.split('.')[1] for m in sys.modules if m.startswith('coreset_bench.')})\n"
        "print(type(cb.verify).__name__)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert sorted(printed.split()) == ["errors", "function", "verify"]


def rewritten(file, **changes):
    np.savez(file, **dict(np.load(file)) | changes)
    return file


@pytest.mark.parametrize("space", ["hyperplane", "regression"])
def test_least_squares_far_from_the_origin(file, space):
    for seed in range(4):
        points = np.random.default_rng(seed).normal(size=(1000, 2)) + 1.7e9
        intercept = {"intercept": True} if space == "regression" else {}
        (solution := cb.solve(points, 1, space, **intercept)).save_certificate(file)
        found = cb.verify(file, points)
        assert solution.cost * (1 - 1e-5) < found.lower_bound <= found.cost


@pytest.mark.parametrize(
    ("space", "center"), [("hyperplane", [5e-324, 0, 0]), ("regression", [1e20, -1e20])]
)
def test_no_cost_vanishes_in_its_rounding(file, space, center):
    points = POINTS if space == "hyperplane" else POINTS * [0, 1] + [1, 0]
    solution = cb.solve(points, 1, space, **({"intercept": True} if space == "regression" else {}))
    solution.save_certificate(file)
    assert cb.verify(rewritten(file, centers=[center]), points).cost >= solution.cost


def test_a_move_that_underflows_is_not_free(file):
    points, weights = [0, 0, 1], [1e30] * 3
    cb.solve(points, 2, objective="power", z=100, weights=weights).save_certificate(file)
    steps = {
        "argument": "snapped relaxed",
        "places": [[-5.5e-4], [5.5e-4], [1]],
        "snapped": [0, 1, 2],
    }
    parts = {"part_sizes": [3], "part_rows": [0, 1, 2], "part_weights": weights}
    rewritten(file, **steps, **parts, multipliers=[1e-266] * 3, claim=1e-300)
    with pytest.raises(cb.InputError, match="proves a bound of 0,"):
        cb.verify(file, points, weights=weights)


def test_a_plugin_s_parameters_are_reported(file):
    space = cb.Space("stretched", MANHATTAN.distance, configure=stretched)
    cb.solve(POINTS[:20], 2, space, by=3, centers="points").save_certificate(file)
    assert cb.verify(file, POINTS[:20], space=space).space == 'stretched {"by": 3.0}'


def stretched(by: float = 1.0):
    return cb.Space(
        "stretched", lambda rows, y: by * MANHATTAN.distance(rows, y), configure=stretched
    )
