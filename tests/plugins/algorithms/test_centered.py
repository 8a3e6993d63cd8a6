import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import coreset_bench as cb
from coreset_bench.registry import load_registry
from support.problems import build
from support.sums import MANHATTAN

REGISTRY = load_registry()
CENTERED = REGISTRY.algorithm("bicriteria_centered")
FOUR = ["bicriteria_centered", "bicriteria_net", "bicriteria_grid", "bicriteria_small_net"]


def planted(outliers):
    """Five squares of radius 1 and of very uneven weights, so OPT ≤ 1 if the far rows can go."""
    rng = np.random.default_rng(0)
    labels = np.minimum(rng.geometric(0.8, 5000 - outliers) - 1, 4)
    near = 10.0 * labels[:, None] + rng.uniform(-1, 1, (len(labels), 2))
    return np.vstack([near, rng.uniform(1e3, 1e6, (outliers, 2))])


@pytest.mark.parametrize(("gamma", "slack"), [(1, 0), (1, 0.1), (0.9, 0), (0.9, 0.05), (0.5, 0.01)])
@pytest.mark.parametrize("eps", [0.1, 0.5])
def test_the_claims_hold_over_seeds(gamma, slack, eps):
    points = planted(round(5000 * (1 - gamma)))
    problem = build(points, 5, "linf", gamma=gamma, slack=slack)
    method = REGISTRY.algorithm("bicriteria_centered", eps=eps)
    claims, kept = method.claims_for(problem), round(5000 * gamma * (1 - slack))
    for seed in range(10):
        answer = method(problem, np.random.default_rng(seed))
        distances = np.sort(cb.nearest(points, answer.points, "linf")[0])
        assert distances[kept - 1] <= claims.alpha == 2
        assert len(answer.points) <= min(5 * claims.beta, 2500)
        assert len(answer.rounds) <= claims.rounds


def test_a_round_keeps_its_net_and_removes_the_nearest_share():
    points = np.random.default_rng(0).random((20_000, 2))
    answer = CENTERED(build(points, 2, "euclidean"), np.random.default_rng(0))
    assert [each.remaining for each in answer.rounds] == [2000, 200, 20, 0]
    for each in answer.rounds:
        np.testing.assert_array_equal(each.net, each.centers)
        points = points[cb.nearest(points, each.centers)[0] > each.radius]
        assert len(points) == each.remaining


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from([1, 0.9, 0.3]), st.sampled_from([0, 0.2]))
def test_beta_is_certain_under_any_weights(seed, gamma, slack):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(n := int(rng.integers(1, 3000)), 2)).round(int(rng.integers(3)))
    weights = rng.choice([2.0, 1e6]) ** rng.random(n)
    problem = build(points, 2, MANHATTAN, weights=weights, gamma=gamma, slack=slack)
    answer = CENTERED(problem, rng)
    assert len(answer.points) <= 2 * CENTERED.claims_for(problem).beta
    assert problem.cost(answer.points, slack) <= max(each.radius for each in answer.rounds)


@pytest.mark.parametrize("name", FOUR)
def test_all_four_state_a_beta_and_keep_to_it(name):
    problem = build(REGISTRY.dataset("gaussian_mixture").load().points, 5, "linf")
    method = REGISTRY.algorithm(name)
    counts = [len(method(problem, np.random.default_rng(seed)).points) for seed in range(5)]
    assert max(counts) <= 5 * method.claims_for(problem).beta
