import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coreset_bench as cb
from coreset_bench.registry import load_registry
from support import problems

PLACES = {"name": ["a", "b"], "longitude": [179.5, -179.5], "latitude": [0.0, 0.0]}
FRAMES = [pl.DataFrame, pd.DataFrame]


def given_centers(*centers):
    return cb.Algorithm("given", lambda problem, rng: cb.Centers(np.array(centers, float)))


def test_the_bound_and_witness_address_the_users_rows():
    solution = cb.solve([900, 0, 100, 101], 2, weights=[0, 1, 1, 1])
    assert solution.cost == pytest.approx(0.5)
    assert solution.lower_bound == pytest.approx(0.5)
    assert sorted(solution.witness) == [1, 2, 3]
    assert solution.outliers.tolist() == [True, False, False, False]
    assert sorted(solution.loads) == [1, 2]


@given(
    rows=st.lists(st.tuples(st.integers(0, 30), st.integers(0, 3)), min_size=1, max_size=12),
    space=st.sampled_from(["linf", "weighted"]),
    gamma=st.sampled_from([1, 0.5]),
)
def test_rows_and_centres_agree_with_the_definition(rows, space, gamma):
    points, weights = np.array([*rows, (4, 1)]).T
    method = given_centers([5], [20])
    solution = cb.solve(points, 2, space, algorithm=method, weights=weights, gamma=gamma)

    table = np.abs(points[:, None] - np.array([5, 20]))
    distances = table.min(axis=1) * (weights if space == "weighted" else 1)
    copies = np.repeat(np.arange(len(points)), weights > 0 if space == "weighted" else weights)
    kept = copies[np.argsort(distances[copies], kind="stable")[: int(np.ceil(gamma * len(copies)))]]
    assert solution.labels.tolist() == table.argmin(axis=1).tolist()
    assert solution.distances.tolist() == distances.tolist()
    assert solution.cost == distances[kept].max() == solution.radii.max()
    assert solution.loads.tolist() == np.bincount(solution.labels[kept], minlength=2).tolist()
    counted = np.isin(np.arange(len(points)), kept)
    outliers = np.where(weights > 0, ~counted, distances > solution.cost)
    assert solution.outliers.tolist() == outliers.tolist()
    part = solution.assign(1, 5)
    assert part.outliers.tolist() == outliers[1:5].tolist()
    assert part.distances.tolist() == distances[1:5].tolist()


def test_fixed_centres_come_last():
    solution = cb.solve([0, 1, 10, 14], 1, fixed=[[0]])
    assert solution.centers.ravel() == pytest.approx([12, 0])
    assert solution.labels.tolist() == [1, 1, 0, 0]
    assert solution.radii == pytest.approx([2, 1])


@pytest.mark.parametrize(
    ("radius", "fixed", "count"), [(1, None, 3), (6, None, 2), (1, [[1]], 2), (30, [[1]], 0)]
)
def test_radius_gives_the_fewest_centres(radius, fixed, count):
    solution = cb.solve([0, 2, 10, 12, 20], radius=radius, fixed=fixed)
    assert len(solution.centers) - len(fixed or ()) == solution.at_least == count
    assert solution.distances.max() == pytest.approx(solution.cost)
    assert solution.cost <= radius
    assert solution.loads.sum() == 5


def test_nothing_as_long_as_the_points_is_made_unasked():
    points = np.zeros((8_000_000, 1), np.float32)
    tracemalloc.start()
    solution = cb.solve(points, 1, "linf", algorithm=given_centers([1]))
    assert solution.loads.tolist() == [len(points)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(points)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": -1}, "seed"),
        ({"seed": 0.5}, "seed"),
        ({"time_limit": 0}, "time_limit"),
        ({"time_limit": "soon", "algorithm": "gonzalez"}, "time_limit"),
        ({"k": None}, "give k, a radius, or both"),
        ({"radius": -1}, "radius must be"),
        ({"k": None, "radius": -1}, "radius"),
        ({"k": None, "radius": 1, "objective": "sum"}, "largest distance"),
        ({"betta": 2, "algorithm": "gonzalez"}, "did you mean 'beta'"),
        ({"weights": "w"}, "weights column"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(cb.InputError, match=cause):
        cb.solve([1, 2], **{"k": 1, **options})


def test_reduce_addresses_the_users_rows_and_repeats():
    rng = np.random.default_rng(0)
    points, weights = rng.random((500, 2)), rng.integers(3, size=500)
    summary, again, other = (
        cb.reduce(points, 3, size=40, weights=weights, seed=seed) for seed in (1, 1, 2)
    )
    assert np.array_equal(summary.points, points[summary.indices])
    assert weights[summary.indices].all()
    assert summary.indices.tolist() == again.indices.tolist() != other.indices.tolist()
    with pytest.raises(cb.InputError, match="use solve"):
        cb.reduce(points, 3, algorithm="gonzalez")


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_on_the_globe(frame):
    assert cb.solve(frame(PLACES), 1, "haversine").cost == pytest.approx(55.6, abs=0.01)
    fixed = frame({"lon": [179.5], "lat": [0.0]})
    assert cb.solve(frame(PLACES), 1, "haversine", fixed=fixed).centers[1].tolist() == [0, 179.5]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frames_weight_column_is_no_coordinate(frame):
    table = frame({"x": [0, 4], "y": [0.0, 0.0], "w": [1, 3]})
    for weights in ("w", table["w"]):
        assert cb.solve(table, 1, "weighted", weights=weights).cost == pytest.approx(3)
    fixed = frame({"y": [7.0], "x": [5.0]})
    assert cb.solve(table, 1, weights="w", fixed=fixed).centers[1].tolist() == [5, 7]


@pytest.mark.parametrize("frame", FRAMES)
def test_a_frame_of_embeddings(frame):
    vectors = [[1.0, 2.0], [3.0, 4.0]]
    assert cb.reduce(frame({"vector": vectors}), 1).points.tolist() == vectors


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    ("columns", "space", "cause"),
    [
        ({"id": [1, 2], "x": [1.0, 2.0]}, "linf", "'id' is named like an id"),
        ({"town": ["01", "02"], "x": [1.0, 2.0]}, "linf", "'town' is not numbers"),
        ({"x": [1.0, None]}, "linf", "row 1, column 0"),
        ({"vector": [[1.0], [1.0, 2.0]]}, "linf", "'vector'"),
        ({"x": [1.0], "y": [2.0]}, "haversine", "longitude"),
        ({"x": []}, "linf", "no rows"),
    ],
)
def test_frames_that_would_be_misread(frame, columns, space, cause):
    with pytest.raises(cb.InputError, match=cause):
        cb.solve(frame(columns), 1, space)


def test_rows_of_weight_0_leave_mapped_points_out_of_memory(tmp_path, monkeypatch):
    monkeypatch.setattr("coreset_bench.kernels.spill.SPILL_BYTES", 1000)
    monkeypatch.setattr("coreset_bench.kernels.arrays.CHUNK_CELLS", 2000)
    rng = np.random.default_rng(0)
    points, weights = rng.random((20_000, 20)), rng.integers(0, 3, 20_000).astype(float)
    weights[:300] = 0
    np.save(tmp_path / "points.npy", points)
    mapped, space = np.load(tmp_path / "points.npy", mmap_mode="r"), load_registry().space("linf")
    tracemalloc.start()
    problem = problems.build(mapped, 2, space, weights=weights)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < points.nbytes / 10
    assert (problem.source_rows == np.flatnonzero(weights)).all()
    assert (problem.points == points[weights > 0]).all()
    assert (problem.weights == weights[weights > 0]).all()


def test_work_takes_the_place_of_the_default_time_limit():
    def limited(problem, rng, *, time_limit: float | None = None, work: float = 1.0):
        return cb.Centers([[time_limit or 0, work]])

    points, method = [[0, 0]], cb.Algorithm("limited", limited)
    assert cb.solve(points, 1, algorithm=method).centers.tolist() == [[10, 1]]
    assert cb.solve(points, 1, algorithm=method, work=3).centers.tolist() == [[0, 3]]
    with pytest.raises(cb.InputError, match="either a time limit or work"):
        cb.solve(points, 1, algorithm=method, work=3, time_limit=2)


def test_labels_are_not_worked_out_from_other_points():
    points = np.random.default_rng(0).random((5000, 2))
    solution = cb.solve(points, 3)
    points -= points.mean(axis=0)
    for name in ("labels", "loads"):
        with pytest.raises(cb.InputError, match="changed since they were solved"):
            getattr(solution, name)


def test_points_too_small_to_square_are_not_all_called_one():
    with pytest.raises(cb.InputError, match="too small to square"):
        cb.solve(1e-170 * np.eye(4), 2)
    assert cb.solve([0, 1e-170, 4], 1).cost == 2
    assert cb.solve([0, 0], 1).cost == 0


def test_a_range_of_k_gives_what_each_k_gives():
    points = np.random.default_rng(0).random((60, 2))
    costs = [each.cost for each in cb.solve(points, range(1, 6, 2), time_limit=None)]
    assert costs == [cb.solve(points, k, time_limit=None).cost for k in (1, 3, 5)]
    for bad in (range(0), range(5, 1, -1), range(3), range(1, 10**9)):
        with pytest.raises(cb.InputError, match=r"\bk\b"):
            cb.solve(points, bad)
