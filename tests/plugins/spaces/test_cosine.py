"""The cosine and L1 distances against scipy's, and their brackets against exhaustion."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import coreset_bench as cb
from coreset_bench.optimum import Budget, find_optimum
from support.certificates import verifying_every_bound
from support.sums import build

verified = pytest.fixture(autouse=True)(verifying_every_bound)
CIRCLE = np.exp(1j * np.linspace(0, 2 * np.pi, 7200))[:, None].view(float)


@pytest.mark.parametrize(("space", "metric"), [("cosine", "cosine"), ("l1", "cityblock")])
def test_distances_are_scipy_s(space, metric):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 70)) * rng.lognormal(size=(200, 1))
    table = cdist(points[60:], points[:60], metric)
    distances, labels = cb.nearest(points[60:], points[:60], space)
    assert distances == pytest.approx(table.min(axis=1), rel=1e-12)
    assert (labels == table.argmin(axis=1)).all()


def test_a_zero_vector_is_refused_by_its_row():
    points = np.ones((5, 3))
    points[3] = 0
    for call in (cb.solve, cb.reduce, lambda *job, space: cb.KMeans(2, space=space).fit(points)):
        with pytest.raises(cb.InputError, match=r"row 3 \(counted from 0\) is all zeros"):
            call(points, 2, space="cosine")
    with pytest.raises(cb.InputError, match="centers: row 3 "):
        cb.nearest(points[:2], points, "cosine")


def exhaustion(problem):
    """In the plane. Free centres are tried every twentieth of a degree."""
    places = CIRCLE if problem.sites is None else problem.points
    sums, power = problem.objective.sums, problem.objective.power
    table = (cdist(problem.points, places, "cosine") * problem.scales[:, None]) ** power
    paid = np.full(problem.n, np.inf)
    if problem.fixed is not None:
        paid = (cdist(problem.points, problem.fixed, "cosine")[:, 0] * problem.scales) ** power
    total = np.sum if sums else np.max

    @cache
    def one(rows):
        return total(table[list(rows)], axis=0).min() if rows else 0

    def cost(kept, labels):
        groups = [tuple(np.compress(np.equal(labels, at), kept)) for at in range(problem.k + 1)]
        return total([*map(one, groups[1:]), *paid[list(groups[0])]])

    choices = range(problem.fixed is None, problem.k + 1)
    return min(
        cost(kept, labels)
        for kept in combinations(range(problem.n), round(problem.outliers.kept))
        for labels in product(choices, repeat=len(kept))
    )


@pytest.mark.parametrize("objective", ["max", "sum", "sum_squares"])
@pytest.mark.parametrize("centers", ["free", "points"])
@pytest.mark.parametrize("twist", ["plain", "narrow", "outliers", "fixed", "scales"])
def test_the_bracket_holds_the_optimum(objective, centers, twist):
    rng = np.random.default_rng(len(objective + centers + twist))
    points = rng.normal(size=(6, 2)) + (30 if twist == "narrow" else 0.5)
    extra = {"outliers": {"gamma": 0.8}, "fixed": {"fixed": [[1, -2]]}}.get(twist, {})
    if twist == "scales":
        extra = {"weights": rng.integers(1, 5, 6)}
    space = "weighted cosine" if twist == "scales" else "cosine"
    problem = build(points, 2, space, objective, centers=centers, **extra)
    found, best = find_optimum(problem, Budget(steps=6e7)), exhaustion(problem)
    share = 0.1 if objective == "sum_squares" else 0.5  # That one goes by Hölder's inequality.
    assert share * best < found.lower <= best * (1 + 1e-9)
    assert found.upper <= 1.1 * best
    if centers == "points" or (objective == "max" and twist in ("plain", "narrow", "outliers")):
        assert found.lower == pytest.approx(found.upper, rel=1e-8)


def test_parallel_rows_cost_nothing():
    found = cb.solve([[1, 2, 5], [3, 6, 15], [7, 14, 35], [11, 22, 55]], 1, "cosine", "sum")
    assert 0 == found.lower_bound <= found.cost < 1e-30


def test_spherical_k_means_has_a_narrow_bracket():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(3, 30))[rng.integers(3, size=120)] + rng.normal(size=(120, 30))
    found = cb.solve(points, 3, "cosine", "sum", work=0.2)
    assert found.lower_bound <= found.cost < 1.01 * found.lower_bound


@pytest.mark.parametrize("algorithm", ["exact", "gonzalez"])
@pytest.mark.parametrize("question", [{"k": 4}, {"k": 4, "centers": "points"}, {"radius": 0.1}])
def test_a_certificate_under_max(algorithm, question, tmp_path):
    points = np.random.default_rng(0).normal(size=(60, 3))
    effort = {"work": 0.05} if algorithm == "exact" else {}
    found = cb.solve(points, space="cosine", algorithm=algorithm, **question, **effort)
    found.save_certificate(tmp_path / "proof.npz")
    checked = cb.verify(tmp_path / "proof.npz", points)
    assert checked.lower_bound == pytest.approx(question.get("radius", found.lower_bound), rel=1e-8)
    assert (checked.cost, checked.assumptions) == (pytest.approx(found.cost), ())


@pytest.mark.parametrize("weights", [None, np.arange(101.0) % 4])
def test_one_l1_centre_is_the_median_on_each_axis(weights):
    points = np.random.default_rng(0).exponential(size=(101, 4))
    copies = points if weights is None else points.repeat(weights.astype(int), axis=0)
    found = cb.solve(points, 1, "l1", "sum", weights=weights, work=0.02)
    assert found.cost == pytest.approx(np.abs(copies - np.median(copies, axis=0)).sum())
    assert found.cost / 2 <= found.lower_bound <= found.cost
