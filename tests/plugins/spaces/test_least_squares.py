"""Subspaces, regression and hyperplanes: their optima, samples and exact errors."""

from fractions import Fraction

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.optimize import brentq, minimize

import coreset_bench as cb
from coreset_bench.kernels import use_threads
from coreset_bench.primitives.summaries import summary_problem
from coreset_bench.registry import load_registry
from coreset_bench.testing import check_space
from support.problems import build
from support.summaries import AWKWARD, assert_rows, awkward_sets

REGISTRY = load_registry()
RNG = np.random.default_rng(0)
ROWS = RNG.standard_t(3, (3000, 5)) @ RNG.normal(size=(5, 5)) + [3, 0, -1, 0, 2]
WEIGHTS = RNG.integers(1, 5, 3000).astype(float)
SPACES = {
    "regression": {},
    "regression with an intercept": {"intercept": True},
    "hyperplane": {},
    **{f"subspace {j}": {"j": j} for j in (1, 2, 4)},
}


def space_of(label):
    return REGISTRY.space(label.split()[0], **SPACES[label])


def error_of(points, space, summary, weights=None):
    problem = build(points, 1, space, "sum_squares", weights=weights)
    return space.family.error(problem, summary_problem(problem, summary))


def sample_of(points, count):
    return cb.Summary(points[:count], np.full(count, len(points) / count), np.arange(count))


def gram(label, points, weights):
    if "intercept" in label or label == "hyperplane":
        points = np.column_stack([points, np.ones(len(points))])
    return (points.T * weights) @ points


def error_by_definition(label, ours, theirs):
    """A generalised eigenvalue; or the λ at which the best trace of top − λ·bottom is 0."""
    if "subspace" not in label:
        values = eigh(theirs, ours, eigvals_only=True)
        return max(values[-1], 1 / values[0]) - 1
    j = SPACES[label]["j"]

    def gain(ratio, top, bottom):
        return np.linalg.eigvalsh(top - ratio * bottom)[j:].sum()

    pairs = (ours, theirs), (theirs, ours)
    return max(brentq(gain, 0, 1e6, pair, xtol=1e-14) for pair in pairs) - 1


@pytest.mark.parametrize("intercept", [False, True])
def test_the_best_model_is_numpys(intercept):
    features = np.column_stack([ROWS[:, :-1], np.ones((3000, int(intercept)))])
    roots = np.sqrt(WEIGHTS)
    model, (cost,), *_ = np.linalg.lstsq(features * roots[:, None], ROWS[:, -1] * roots)
    found = cb.solve(ROWS, 1, "regression", weights=WEIGHTS, intercept=intercept)
    np.testing.assert_allclose(found.centers[0], model, rtol=1e-10)
    assert found.cost == pytest.approx(cost, rel=1e-12)
    assert cost * (1 - 1e-9) < found.lower_bound <= cost
    np.testing.assert_allclose(found.distances, np.abs(features @ model - ROWS[:, -1]), atol=1e-9)


def test_dependent_features_are_fitted_and_the_proof_says_so():
    rows = np.column_stack([np.eye(3)[np.arange(3000) % 3], np.zeros(3000), ROWS])
    found = cb.solve(rows, 1, "regression", intercept=True)
    model = np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0]
    cost = np.square(rows[:, :-1] @ model - rows[:, -1]).sum()
    assert (found.cost, found.lower_bound) == pytest.approx((cost, cost), rel=1e-9)
    assert found.proof == "least squares, to the numerical rank"


@pytest.mark.parametrize("j", [1, 2, 4])
def test_the_best_subspace_leaves_the_other_singular_values(j):
    _, values, axes = np.linalg.svd(ROWS * np.sqrt(WEIGHTS)[:, None], full_matrices=False)
    found, cost = cb.solve(ROWS, 1, "subspace", j=j, weights=WEIGHTS), (values[j:] ** 2).sum()
    np.testing.assert_allclose(np.abs(found.centers.reshape(j, 5)), np.abs(axes[:j]), atol=1e-10)
    assert found.cost == pytest.approx(cost, rel=1e-12)
    assert cost * (1 - 1e-9) < found.lower_bound <= cost


def test_a_subspace_is_the_span_of_any_independent_vectors():
    plane = [[2, 0, 0, 1, 1, 0]]
    assert cb.nearest([[5, 6, -7]], plane, "subspace", j=2)[0] == pytest.approx([7])
    with pytest.raises(cb.InputError, match="do not span 2 dimensions"):
        cb.nearest([[5, 6, 7]], [[1, 1, 0, 2, 2, 0]], "subspace", j=2)
    with pytest.raises(cb.InputError, match="j must be below the points' 3 dimensions"):
        cb.solve(np.eye(3), 1, "subspace", j=3)
    with pytest.raises(cb.InputError, match="needs a column of features"):
        cb.solve([1, 2, 3], 1, "regression")


@pytest.mark.parametrize("label", SPACES)
@pytest.mark.parametrize("count", [8, 200])
def test_the_error_is_exact_and_a_search_only_reaches_it(label, count):
    space, summary = space_of(label), sample_of(ROWS, count)
    error = error_of(ROWS, space, summary, WEIGHTS)
    grams = gram(label, ROWS, WEIGHTS), gram(label, summary.points, summary.weights)
    assert error == pytest.approx(error_by_definition(label, *grams), rel=1e-9)

    def log_ratio(center, sign):
        squares = space.distance(ROWS, center) ** 2
        return sign * np.log(squares @ WEIGHTS / (squares[:count] @ summary.weights))

    start = np.random.default_rng(0).normal(size=space.center_width(5))
    found = np.expm1(max(-minimize(log_ratio, start, (sign,), tol=1e-3).fun for sign in (1, -1)))
    assert error / 3 < found <= error * (1 + 1e-9)


@pytest.mark.parametrize("label", ["hyperplane", "regression with an intercept"])
def test_the_error_loses_nothing_far_from_the_origin(label):
    near = (ROWS * 2**10).round() / 2**10
    here, there = (
        error_of(rows, space_of(label), sample_of(rows, 50)) for rows in (near, near + 1e9)
    )
    assert there == pytest.approx(here, rel=1e-11)


@pytest.mark.parametrize("label", SPACES)
def test_a_summary_that_a_query_fits_has_an_infinite_error(label):
    assert error_of(ROWS, space_of(label), sample_of(ROWS, 1)) == np.inf


@pytest.mark.parametrize(("j", "like"), [(1, "subspace 1"), (2, "subspace 2"), (6, "subspace 4")])
def test_columns_that_add_no_direction_change_no_error(j, like):
    wider = ROWS @ np.linalg.qr(np.random.default_rng(0).normal(size=(8, 5))).Q.T
    error = error_of(wider, REGISTRY.space("subspace", j=j), sample_of(wider, 50))
    assert error == pytest.approx(error_of(ROWS, space_of(like), sample_of(ROWS, 50)), rel=1e-9)


@pytest.mark.parametrize("label", SPACES)
def test_the_exact_coreset_keeps_the_gram_matrix(label):
    space = space_of(label)
    summary = cb.reduce(ROWS, 1, space, algorithm=f"exact_{space.name}", weights=WEIGHTS)
    assert_rows(summary, ROWS)
    ours, theirs = gram(label, ROWS, WEIGHTS), gram(label, summary.points, summary.weights)
    assert len(summary.points) <= (21 if len(ours) == 6 else 16)
    assert error_by_definition(label, ours, theirs) < 1e-9
    assert summary.weights.sum() == pytest.approx(WEIGHTS.sum())


@pytest.mark.parametrize("label", ["regression", "regression with an intercept", "subspace 1"])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_points_get_no_error_and_no_false_bound(label, name):
    points, space = awkward_sets(500, 3)[name], space_of(label)
    summary = cb.reduce(points, 1, space, algorithm=f"exact_{space.name}")
    assert error_of(points, space, summary) <= 1e-9
    through = cb.solve(summary.points, 1, space, weights=summary.weights).centers
    cost = np.square(space.distance(points, through[0])).sum()
    assert cb.solve(points, 1, space).lower_bound <= cost


@pytest.mark.parametrize("label", SPACES)
def test_a_sample_finds_the_row_that_decides_a_query(label):
    points = np.column_stack([np.zeros(3000), ROWS[:, 1:]])
    points[1234, 0] = 1e4
    summary = cb.reduce(points, 1, space := space_of(label), eps=0.4)
    assert summary.weights[summary.indices == 1234].tolist() == [1]
    assert len(summary.points) < 1000
    assert error_of(points, space, summary) <= 0.4


def test_sensitivities_are_the_leverage_scores():
    space = space_of("regression")
    scores = space.family.sensitivities(build(ROWS, 1, space, "sum_squares", weights=WEIGHTS))
    basis = np.linalg.qr(ROWS * np.sqrt(WEIGHTS)[:, None]).Q
    np.testing.assert_allclose(scores, np.square(basis).sum(axis=1), rtol=1e-9)


def test_many_parts_give_one_answer_at_any_thread_count():
    rows = np.random.default_rng(0).normal(size=(300_001, 4)).astype(np.float32)
    with use_threads(1):
        alone = cb.solve(rows, 1, "regression").centers
    np.testing.assert_array_equal(cb.solve(rows, 1, "regression").centers, alone)
    model = np.linalg.lstsq(rows[:, :-1].astype(float), rows[:, -1].astype(float))[0]
    np.testing.assert_allclose(alone[0], model, rtol=1e-9)


@pytest.mark.parametrize("label", ["regression with an intercept", "subspace 2"])
def test_other_parameters_pass_the_checks(label):
    check_space(space_of(label), cases=30)


def exact_residual(rows):
    """Gaussian elimination on the Gram matrix, in fractions: its last pivot."""
    table = np.vectorize(Fraction)(rows)
    table = table.T @ table
    for at in range(len(table) - 1):
        table = table - np.outer(table[:, at], table[at]) / table[at, at]
    return float(table[-1, -1])


@pytest.mark.parametrize("offset", [1e6, 1e10, 1e11, 1e12, 1e14])
def test_nearly_dependent_features_get_no_false_bound(offset):
    for rng in map(np.random.default_rng, range(5)):
        rows = rng.normal(size=(40, 3)) + offset
        found, best = cb.solve(rows, 1, "regression"), exact_residual(rows)
        assert found.lower_bound <= best
        assert found.cost <= best * 1.001 or offset > 1e12


def test_a_column_or_a_row_that_the_factor_hides_leaves_no_bound():
    rows = ROWS[:40, :3].copy()
    rows[:, 1] = rows[:, 0] + 1e-14 * rows[:, 2]
    assert cb.solve(rows, 1, "regression").lower_bound <= exact_residual(rows)
    rows[:, 1] = rows[:, 0] + (np.arange(40) == 0)
    weights = np.append(1e-32, np.ones(39))
    assert cb.solve(rows, 1, "regression", weights=weights).proof == "none"


def test_a_feature_that_is_a_rounded_sum_is_dependent():
    rows = np.column_stack([ROWS[:, 0] + 1.609 * ROWS[:, 1], ROWS])
    found = cb.solve(rows, 1, "regression")
    assert found.lower_bound == pytest.approx(cb.solve(ROWS, 1, "regression").cost, rel=1e-9)
