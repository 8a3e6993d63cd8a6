"""The search by bytes gives the bits of the plain one, whatever the bytes lose."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from coreset_bench import InputError
from coreset_bench.kernels import NormKernel, guides, native, norms, traversal, use_threads
from coreset_bench.kernels.matching import places_in, rows_at
from support.norms import (
    KINDS,
    LAYOUTS,
    Definition,
    assert_same,
    farthest_first,
    in_each_build,
    make_points,
    reaches,
)

build = pytest.fixture(params=native.BUILDS, autouse=True)(in_each_build)
SCREENED = pytest.mark.parametrize("norm", ["euclidean", "cosine"])


def hostile(kind, n, d, rng):
    match kind:
        case "signs":  # Every sum of products is at the edge of its 16 bits.
            return rng.choice([-1.0, 1], (n, 1)) * rng.uniform(0.97, 1, (n, d))
        case "spikes":
            return np.eye(d)[rng.integers(d, size=n)] + 0.01 * rng.normal(size=(n, d))
        case "roundings":  # Every row's error points the same way.
            return np.where(np.arange(d), rng.integers(2, size=(n, d)) + 0.49, 127)
    return make_points(kind, n, d, rng)


@SCREENED
@pytest.mark.parametrize("kind", [*KINDS, "signs", "spikes", "roundings"])
def test_searches(norm, kind):
    rng, kernel = np.random.default_rng(len(kind)), NormKernel(norm)
    for d, k, wide in [(48, 1100, "f4"), (171, 50, "f8"), (256, 70, "f4"), (531, 49, "f8")]:
        both = hostile(kind, 110 + k, d, rng)
        small = np.abs(both).max() < 6e4 and kind != "heavy"
        points = both[k:].astype(rng.choice(["f4", wide, "f2" if small else "f4"]))
        points, centers = LAYOUTS[rng.integers(len(LAYOUTS))](points), both[:k].astype(wide)
        expected = Definition(norm).nearest(points, centers)
        assert_same(kernel.nearest(points, centers), expected)
        for radius in np.sort(expected[0])[[0, 50, -2]]:
            assert_array_equal(kernel.covered(points, centers, radius), expected[0] <= radius)


@SCREENED
@pytest.mark.parametrize("size", [1e-60, 1e-17, 1e13, 1e80])
def test_any_size_of_value(norm, size):
    both = np.random.default_rng(0).normal(size=(150, 140)) * size
    both[-1] *= 1e9
    job = both[60:], both[:60]
    assert_same(NormKernel(norm).nearest(*job), Definition(norm).nearest(*job))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [(np.nan, "row 70, column 0"), (-np.inf, "row 70, column 0"), (0, "row 70 .* zeros")],
)
def test_a_bad_row_is_named(dtype, bad, message):
    points = np.random.default_rng(0).normal(size=(100, 140)).astype(dtype)
    points[70] = bad
    for count in (3, 60):
        with pytest.raises(InputError, match=f"points: {message}"):
            NormKernel("cosine").nearest(points, points[:count])


def test_every_float16_is_read_as_numpy_reads_it():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values), None]
    found = NormKernel("l1").nearest(values, np.array([[-7e4]]))[0]
    assert_array_equal(found, values[:, 0].astype(float) + 7e4)


@SCREENED
@pytest.mark.parametrize("kind", ["normal", "clustered", "lattice"])
def test_a_traversal_of_most_rows(norm, kind, monkeypatch):
    monkeypatch.setattr(traversal, "SMALL_ROWS", 8)
    monkeypatch.setattr(traversal, "SMALL_CELLS", 8)
    monkeypatch.setattr(traversal, "SMALL_STEPS", 8)
    monkeypatch.setattr(norms, "MANY_CENTERS", 8)
    rng, kernel, definition = np.random.default_rng(0), NormKernel(norm), Definition(norm)
    points = make_points(kind, 300, 18, rng).astype("f4")
    start, scales = (
        points[:1].astype(float),
        rng.choice([1.0, 2], 300) if kind == "normal" else None,
    )
    expected = farthest_first(definition, points, 250, start, scales)
    assert_same(farthest_first(kernel, points, 250, start, scales), expected)
    centers = points[expected[0]].astype(float)
    assert_same(kernel.nearest(points, centers), definition.nearest(points, centers))
    assert kernel.covering_radius(points, centers) == definition.covering_radius(points, centers)


@SCREENED
def test_guides_are_near_the_truth_and_the_same_everywhere(norm, monkeypatch):
    rng, kernel = np.random.default_rng(0), NormKernel(norm)
    points, centers = rng.normal(size=(900, 100)).astype("f4"), rng.normal(size=(1100, 100))
    table, factors = reaches(norm, points, centers), rng.uniform(0.9, 1, len(centers))
    limits = np.sort(table)[:, 5:7].mean(axis=1)

    def results():
        proposed = guides.propose(kernel, points, np.arange(900), centers, None, factors)
        lists = guides.list_near(kernel, points, centers, limits, 4)
        return *proposed[:2], np.sort(lists.centers), lists.limits

    targets, _, listed, _ = found = results()
    assert (targets == (table * factors).argmin(axis=1)).mean() > 0.99
    assert (listed == np.sort(table.argsort()[:, :4])).mean() > 0.99
    monkeypatch.setattr(native, "double", native.load("baseline", "float64"))
    with use_threads(1):
        assert_same(results(), found)


def test_equal_rows_are_matched():
    rng = np.random.default_rng(0)
    points = rng.integers(-1, 2, (200, 4)).astype("f4") * -1
    centers = rng.integers(-1, 3, (60, 4)).astype(float)
    equal = (points[:, None] == centers).all(axis=2)
    assert_array_equal(places_in(centers, points), np.where(equal.any(1), equal.argmax(1), -1))
    assert_array_equal(rows_at(points, centers), np.where(equal.any(0), equal.argmax(0), -1))


@SCREENED
def test_the_screen_is_given_up_part_way(norm):
    rng = np.random.default_rng(0)
    centers = 1 + np.vstack([rng.normal(size=(10, 144)), 1e-5 * rng.normal(size=(50, 144))])
    points = np.vstack([centers[rng.integers(10, size=700)], np.ones((2300, 144))])
    points += 1e-5 * rng.normal(size=points.shape)
    assert_same(
        NormKernel(norm).nearest(points, centers), Definition(norm).nearest(points, centers)
    )
