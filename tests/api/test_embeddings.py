"""What users of embeddings ask for: chosen rows, new points, near-duplicates and float16."""

import copy
import pickle
import tracemalloc

import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import cdist

import coreset_bench as cb
from support.commands import printed, refusal, result_of

RNG = np.random.default_rng(0)
ORIGINALS = RNG.normal(size=(80, 50))
COPIED = RNG.integers(80, size=120)
POINTS = np.vstack([ORIGINALS, 3 * ORIGINALS[COPIED] + 0.01 * RNG.normal(size=(120, 50))])
SOURCES = np.append(np.arange(80), COPIED)


@pytest.mark.parametrize(
    "settings",
    [
        {"algorithm": "gonzalez", "fixed": POINTS[:2]},
        {"algorithm": "kmeans_pp"},
        {"algorithm": "kmeans", "centers": "points"},
        {"centers": "points", "work": 0.01},
    ],
)
def test_indices_name_the_user_s_rows(settings):
    weights = np.arange(200) % 2
    found = cb.solve(POINTS, 5, weights=weights, **settings)
    assert (POINTS[found.indices] == found.centers[:5]).all()
    assert weights[found.indices].all()


def test_free_centres_have_no_indices():
    assert cb.solve(POINTS, 5, algorithm="kmeans").indices is None


def test_a_radius_keeps_one_of_each_group_of_near_duplicates():
    weights = np.arange(200.0) % 3 + 1
    kept = cb.reduce(POINTS, radius=0.01, space="cosine", weights=weights)
    assert sorted(SOURCES[kept.indices]) == list(range(80))
    assert (kept.points == POINTS[kept.indices]).all()
    assert (kept.weights == np.bincount(SOURCES, weights)[SOURCES[kept.indices]]).all()


def test_a_radius_takes_farthest_first_s_picks_until_it_is_met():
    found = cb.solve(POINTS, radius=20, algorithm="gonzalez", fixed=POINTS[:3])
    count = len(found.indices)
    picks = cb.solve(POINTS, count, algorithm="gonzalez", fixed=POINTS[:3])
    fewer = cb.solve(POINTS, count - 1, algorithm="gonzalez", fixed=POINTS[:3])
    assert found.indices.tolist() == picks.indices.tolist()
    assert found.cost == pytest.approx(cdist(POINTS, found.centers).min(axis=1).max())
    assert found.cost <= 20 < fewer.cost


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({}, "either k or radius"),
        ({"k": 2, "radius": 1}, "either k or radius"),
        ({"radius": 1, "scheduler": "inproc://unused"}, "takes no scheduler"),
        ({"radius": 1, "algorithm": "sensitivity"}, "an algorithm that takes one"),
    ],
)
def test_a_summary_needs_one_question(keywords, message):
    with pytest.raises(cb.InputError, match=message):
        cb.reduce(POINTS, **keywords)


def test_a_pickled_solution_is_small_and_labels_new_points():
    frame = pl.DataFrame(POINTS)
    found = cb.solve(frame, 3, "cosine", algorithm="kmeans", gamma=0.9)
    stored = pickle.dumps(found)
    assert len(stored) < POINTS.nbytes / 10
    loaded = pickle.loads(pickle.dumps(pickle.loads(stored)))
    for name in ("centers", "cost", "labels", "outliers", "loads", "radii", "indices"):
        np.testing.assert_array_equal(getattr(loaded, name), getattr(found, name), strict=True)
    for twin in (copy.copy(found), copy.deepcopy(found)):
        assert (twin.distances == found.distances).all()
    expected = cdist(-POINTS, found.centers, "cosine").argmin(axis=1)
    for new in (-POINTS, pl.DataFrame(-POINTS).select(frame.columns[::-1])):
        assert (loaded.predict(new) == expected).all()
    with pytest.raises(cb.InputError, match="lacks the column"):
        loaded.predict(frame.drop("column_3"))
    with pytest.raises(cb.InputError, match="a pickled solution has no points"):
        _ = loaded.distances


@pytest.mark.parametrize("space", ["euclidean", "cosine", "l1", "linf", "weighted"])
@pytest.mark.parametrize("objective", ["max", "sum", "sum_squares"])
@pytest.mark.parametrize("d", [1, 2, 13])
def test_float16_gives_what_its_values_do(space, objective, d):
    """Sums of these squares would overflow in float16."""
    halves = (POINTS[:60, :d] * 300 + 2000).astype("f2")
    settings = {"centers": "points"} if d == 2 else {"gamma": 0.9} if space == "linf" else {}
    ours, theirs = (
        cb.solve(points, 3, space, objective, work=0.015, **settings)
        for points in (halves, halves.astype(float))
    )
    assert (ours.cost, ours.lower_bound) == pytest.approx((theirs.cost, theirs.lower_bound))


def test_float16_is_never_copied_whole():
    points = np.random.default_rng(0).standard_normal((30_000, 256), "f4").astype("f2")
    for call in (
        lambda: cb.nearest(points, points[:50], "cosine"),
        lambda: cb.solve(points, 50, algorithm="kmeans").labels,
        lambda: cb.solve(points, 50, "cosine", algorithm="gonzalez").indices,
        lambda: cb.KMeans(50).fit(points),
    ):
        cb.KMeans(2).fit(points[:99])  # Imports are not counted.
        tracemalloc.start()
        call()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < points.nbytes / 2


def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("rows.npy", POINTS.astype("f2"))
    np.save("old.npy", POINTS[:30])
    text = printed("reduce rows.npy --radius 0.01 --space cosine --out kept.csv")
    assert "kept 80 rows, of total weight 200. Every row is within 0.01 of one." in text
    assert sorted(SOURCES[pl.read_csv("kept.csv")["row"]]) == list(range(80))
    assert "either -k" in refusal("reduce rows.npy --json")
    line = "solve rows.npy -k 2 --algorithm gonzalez --space cosine --fixed old.npy"
    first = result_of(line)["indices"][0]
    assert SOURCES[first] >= 30
    assert f"centre row load radius 0 {first} " in (text := printed(line))
    assert "The 30 fixed centres have a load of" in text
    assert "fixed 2" not in text
