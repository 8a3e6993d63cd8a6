"""Every compiled pass gives the bits of its numpy definition, in every build."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from coreset_bench import InputError
from coreset_bench.kernels import (
    NormKernel,
    check_values,
    compiled,
    native,
    norms,
    traversal,
    use_threads,
)
from coreset_bench.kernels.plain import joined
from support.norms import (
    KINDS,
    LAYOUTS,
    NORMS,
    Definition,
    assert_same,
    distances,
    farthest_first,
    in_each_build,
    make_points,
    reaches,
)

WIDTHS = (1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 33, 70)


build = pytest.fixture(params=native.BUILDS, autouse=True)(in_each_build)


def cases(count, most_centers):
    """Seeded inputs on both sides of each size at which the method changes."""
    for seed in range(count):
        rng = np.random.default_rng(seed)
        d = int(rng.choice(WIDTHS))
        n = int(rng.integers(1, rng.choice([20, 300, 3000])))
        k = int(rng.integers(1, min(rng.choice([5, 60, most_centers]), 2 + 3_000_000 // (n * d))))
        both = make_points(rng.choice(KINDS), n + k, d, rng)
        centers = both[rng.choice(n + k, k)].astype(rng.choice(["f4", "f4", "f8"]))
        points = LAYOUTS[rng.integers(len(LAYOUTS))](
            both[:n].astype(rng.choice(["f4", "f4", "f8"]))
        )
        points.flags.writeable = False
        scales = rng.choice([0.1, 1.0, 3.0], n) if rng.random() < 0.4 else None
        with use_threads(1 + seed % 3):
            yield rng, points, centers, scales


@pytest.mark.parametrize("norm", NORMS)
def test_searches(norm, monkeypatch):
    monkeypatch.setattr(norms, "SAMPLED_ROWS", 100)
    kernel, definition = NormKernel(norm), Definition(norm)
    for rng, points, centers, scales in cases(70, 900):
        expected = definition.nearest(points, centers)
        assert_same(kernel.nearest(points, centers), expected)
        gaps = expected[0].astype(float) * (1 if scales is None else scales)
        edge = rng.choice(gaps)
        for radius in (edge, np.nextafter(edge, -1), gaps.max(), 0.0, np.inf):
            assert_array_equal(kernel.covered(points, centers, radius, scales), gaps <= radius)
        left = kernel.uncovered(points, centers, edge, scales)
        assert_array_equal(left, np.flatnonzero(gaps > edge), strict=True)
        wide = centers.astype(float)
        assert kernel.covering_radius(points, centers, scales) == definition.covering_radius(
            points, wide, scales
        )
        assert_same(
            kernel.farthest(points, centers, scales), definition.farthest(points, wide, scales)
        )


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize("kind", KINDS)
def test_many_centers(norm, kind):
    for d, k, dtype in [
        (1, 500, "f4"),
        (2, 3000, "f8"),
        (3, 700, "f4"),
        (6, 600, "f4"),
        (12, 400, "f8"),
    ]:
        rng = np.random.default_rng(d)
        both = rng.permutation(make_points(kind, 700 + k, d, rng)).astype(dtype)
        points, centers = both[k:], both[:k]
        expected = Definition(norm).nearest(points, centers)
        assert_same(NormKernel(norm).nearest(points, centers), expected)
        for radius in np.sort(expected[0])[[0, 300, -2]]:
            mask = NormKernel(norm).covered(points, centers, radius)
            assert_array_equal(mask, expected[0] <= radius)


@pytest.mark.parametrize("norm", NORMS)
def test_pairwise(norm):
    for _, points, centers, _ in cases(30, 100):
        table = reaches(norm, points.astype(float), centers)
        expected = distances(norm, table)
        assert_array_equal(NormKernel(norm).pairwise(points, centers), expected, strict=True)


@pytest.mark.parametrize("norm", NORMS)
def test_picks(norm, monkeypatch):
    kernel, definition = NormKernel(norm), Definition(norm)
    for rng, points, centers, scales in cases(30, 10):
        start, count = centers[:3].astype(float), int(rng.choice([0, 1, 5, 40]))
        expected = farthest_first(definition, points, count, start, scales)
        assert_same(farthest_first(kernel, points, count, start, scales), expected)
        with monkeypatch.context() as patch:  # Buckets within buckets, even of these few rows.
            for name in ("SMALL_ROWS", "SMALL_CELLS", "SMALL_STEPS", "MAX_BOXED_ROWS"):
                patch.setattr(traversal, name, 8)
            assert_same(farthest_first(kernel, points, count, start, scales), expected)
        job = points, rng.random(count), start, int(rng.integers(1, 3)), scales
        assert_array_equal(kernel.seeding(*job), definition.seeding(*job), strict=True)


@pytest.mark.parametrize("kind", KINDS)
def test_long_traversals_match_a_pass_for_each_pick(kind, monkeypatch):
    for norm, d, dtype, scale in [("linf", 2, "f4", 1e-3), ("euclidean", 6, "f8", 1e60)]:
        points = (make_points(kind, 30_000, d, np.random.default_rng(0)) * scale).astype(dtype)
        kernel, start = NormKernel(norm), points[:1].astype(float)
        with use_threads(1):
            with monkeypatch.context() as patch:
                patch.setattr(compiled, "MAX_COPIED_CELLS", 0)
                gaps = kernel.gaps(points, start, None)
                expected = joined(kernel.pick_farthest(points, gaps, 300, None))
            assert_same(farthest_first(kernel, points, 40, start), [a[:40] for a in expected])
            assert_same(farthest_first(kernel, points, 4, start), [a[:4] for a in expected])
            assert_same(farthest_first(kernel, points, 300, start), expected)


@pytest.mark.parametrize("size", [1e-42, 1e-30, 1e-20, 1e19, 1e37])
@pytest.mark.parametrize("d", [2, 20])
def test_float32_squares_are_never_lost(size, d):
    both = (np.random.default_rng(0).normal(size=(300, d)) * size).astype("f4")
    points, centers, kernel = both[40:], both[:40], NormKernel("euclidean")
    distances, labels = Definition("euclidean").nearest(points.astype(float), centers)
    assert_same(kernel.nearest(points, centers), (distances, labels))
    radius = np.median(distances)
    assert_array_equal(kernel.covered(points, centers, radius), distances <= radius)
    assert_array_equal(
        kernel.uncovered(points, centers, radius), np.flatnonzero(distances > radius)
    )


def test_near_ties_in_many_dimensions():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 100))
    centers = np.repeat(rng.normal(size=(10, 100)), 5, axis=0) + 1e-7 * rng.normal(size=(50, 100))
    for size in (1, 1e-25, 1e14, 1e90):
        job = points * size, centers * size
        assert_same(NormKernel("euclidean").nearest(*job), Definition("euclidean").nearest(*job))


@pytest.mark.parametrize("bad", [np.nan, -np.nan, np.inf, -np.inf])
def test_every_pass_names_a_bad_value(bad, monkeypatch):
    monkeypatch.setattr(norms, "SAMPLED_ROWS", 100)
    monkeypatch.setattr(traversal.Traversal, "is_small", lambda self, _: len(self.points) < 100)
    for rng, points, centers, _ in cases(20, 300):
        kernel = NormKernel(rng.choice(NORMS))
        row, column = (rng.integers(size) for size in points.shape)
        spoilt = points.copy(order="K")
        spoilt[row, column] = bad
        for call, *arguments in [
            (check_values,),
            (kernel.nearest, centers),
            (kernel.pairwise, centers),
            (kernel.farthest, centers),
            (kernel.covering_radius, centers),
            (kernel.covered, centers, np.inf),
            (kernel.uncovered, centers, 1.0),
            (partial(farthest_first, kernel), 20, centers),
        ]:
            with pytest.raises(InputError, match=f"points: row {row}, column {column} "):
                call(spoilt, *arguments)
        with pytest.raises(InputError, match=f"centers: row {row}, column {column} "):
            kernel.nearest(centers, spoilt)


def test_no_rows():
    kernel, points, centers = NormKernel("linf"), np.empty((0, 2)), np.zeros((1, 2))
    assert len(kernel.nearest(points, centers)[0]) == len(kernel.uncovered(points, centers, 1)) == 0
    assert_same(kernel.farthest(points, centers), (np.zeros(1), np.array([-1])))
    assert kernel.pairwise(centers, points).shape == (1, 0)
    with pytest.raises(ValueError, match="0 centres"):
        kernel.nearest(centers, points)
