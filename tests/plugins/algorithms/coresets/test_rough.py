"""From any rough solution to a coreset."""

import numpy as np
import pytest
from scipy.optimize import minimize

import coreset_bench as cb
from coreset_bench.primitives.lloyd import mean
from coreset_bench.registry import load_registry
from support.problems import build
from support.summaries import AWKWARD, assert_rows, awkward_sets, distances, gap, worst_sum_gap

FOUR = ["bicriteria_centered", "bicriteria_net", "bicriteria_grid", "bicriteria_small_net"]
CLOUD = np.random.default_rng(0).normal(size=(5000, 2))


def stage(centers, claims=None, **proved):
    return cb.Algorithm(
        "stage", lambda problem, rng: cb.Centers(centers, **proved), claims=claims or cb.Claims()
    )


@pytest.mark.parametrize("rough", [*FOUR, "gonzalez", "hochbaum_shmoys", "exact"])
def test_the_grid_keeps_its_factor_and_solves_within_it(rough):
    summary = cb.reduce(CLOUD, 3, "linf", algorithm="center_grid", eps=0.2, rough=rough)
    assert_rows(summary, CLOUD)
    assert len(summary.points) < 2500
    best = cb.solve(CLOUD, 3, "linf")
    # No row is farther from a kept one than this, which is the factor on every query at once.
    assert cb.nearest(CLOUD, summary.points, "linf")[0].max() <= best.cost * 0.2 / 1.2
    centers = cb.solve(summary.points, 3, "linf").centers
    assert distances(CLOUD, centers, np.inf).max() <= 1.2 * best.lower_bound

    def loss(flat):
        costs = cb.nearest(CLOUD, flat.reshape(3, 2), "linf")[0]
        return -gap(costs.max(), costs[summary.indices].max())

    found = minimize(loss, centers.ravel(), method="Nelder-Mead", options={"maxfev": 200})
    assert -found.fun <= 0.2


@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("rough", FOUR[:3])
def test_the_grid_takes_awkward_points(name, rough):
    points = awkward_sets(1000, 2)[name]
    summary = cb.reduce(points, 2, algorithm="center_grid", eps=0.5, rough=rough)
    assert summary.weights.sum() == len(points)
    assert cb.nearest(points, summary.points)[0].max() <= cb.solve(points, 2).cost / 3


def test_the_grid_holds_on_the_globe():
    places = np.column_stack([20 * CLOUD[:, 0].clip(-4, 4), 50 * CLOUD[:, 1] % 360 - 180])
    summary = cb.reduce(places, 1, "haversine", algorithm="center_grid", eps=0.5, rough="gonzalez")
    optimum = cb.solve(places, 1, "haversine", centers="points").cost
    assert len(summary.points) < 1000
    assert cb.nearest(places, summary.points, "haversine")[0].max() <= optimum / 3


def test_a_worse_alpha_makes_a_finer_grid():
    def size(rough):
        return len(cb.reduce(CLOUD, 1, "linf", algorithm="center_grid", rough=rough).points)

    middle = np.zeros((1, 2))
    radius = np.abs(CLOUD).max()
    assert size(stage(middle, cb.Claims(alpha=4))) == size(stage(middle, lower_bound=radius / 4))
    assert size(stage(middle, cb.Claims(alpha=4))) > 3 * size(stage(middle, cb.Claims(alpha=1.5)))


@pytest.mark.parametrize(
    ("rough", "reason"),
    [
        ("random_centers", "neither a certain claim for α nor a proven lower bound"),
        (stage(CLOUD[:3], cb.Claims(alpha=2, certain=False)), "neither a certain claim"),
        ("uniform", "must find centres"),
        ("kmeans_pp", "needs the objective"),
    ],
)
def test_a_stage_that_cannot_size_the_grid_is_refused(rough, reason):
    with pytest.raises(cb.Unfit, match=reason):
        cb.reduce(CLOUD, 3, algorithm="center_grid", rough=rough)


def test_one_rough_centre_at_the_mean_is_the_lightweight_coreset():
    ours = cb.reduce(CLOUD, 4, size=300, rough=stage(mean(build(CLOUD, 1, "euclidean"))))
    theirs = cb.reduce(CLOUD, 4, algorithm="lightweight", size=300)
    np.testing.assert_equal(vars(ours), vars(theirs))


@pytest.mark.parametrize("algorithm", ["sensitivity", "textbook_sensitivity", "group_sampling"])
@pytest.mark.parametrize(
    "rough", ["bicriteria_sum", "bicriteria_centered", {"name": "kmeans_pp", "beta": 0.5}], ids=str
)
def test_a_sample_keeps_sums_from_any_stage(algorithm, rough):
    summary = cb.reduce(CLOUD, 4, algorithm=algorithm, size=2000, rough=rough)
    assert_rows(summary, CLOUD)
    assert len(summary.points) <= 2000
    assert worst_sum_gap(CLOUD, 1, summary, 4) < 0.15


def test_the_size_for_an_eps_grows_with_beta():
    def size(beta):
        method = load_registry().algorithm(
            "sensitivity", eps=0.3, rough={"name": "gonzalez", "beta": beta}
        )
        problem = build(CLOUD, 4, "euclidean", "sum")
        count = len(method(problem, np.random.default_rng(0)).points)
        assert count <= method.claims_for(problem).size
        return count

    assert size(5) == pytest.approx(3 * size(1), abs=3)
