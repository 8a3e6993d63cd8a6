"""Algorithms that know nothing of sites, on problems that have them."""

import numpy as np
import pytest

import coreset_bench as cb
from coreset_bench.data.frames import unframed, with_edges
from coreset_bench.errors import InvalidAnswer
from coreset_bench.model.answers import checked_answer
from coreset_bench.registry import load_registry
from coreset_bench.score import score
from support.sites import located

REGISTRY = load_registry()
NAMES = [each.name for each in REGISTRY.algorithms.built_in()]


def problem_of(case, k, objective):
    keywords = dict(case.keywords)
    params = {name: keywords.pop(name) for name in ("base", "directed") if name in keywords}
    space = with_edges(REGISTRY.space(keywords.pop("space"), **params), case.given)
    points = unframed(case.given, None, None, space)[0]
    return cb.Problem.build(points, k, space, REGISTRY.objective(objective), **keywords)


@pytest.mark.parametrize("name", NAMES)
def test_answers_are_legal_and_sure_claims_hold(name):
    algorithm, ran = REGISTRY.algorithm(name), 0
    if "size" in algorithm.parameters:
        algorithm = REGISTRY.algorithm(name, size=12)
    objective, k = (
        algorithm.default_objective,
        1 if name.startswith(("exact_", "center_r", "center_w")) else 2,
    )
    for kind in ("euclidean", "linf", "matrix", "graph", "digraph"):
        for seed in range(3):
            case, rng = located(kind, seed, n=30), np.random.default_rng(seed)
            problem, best = problem_of(case, k, objective), case.optimum(k, objective)
            try:
                answer = checked_answer(problem, algorithm(problem, rng))
                scored = score(problem, algorithm, answer, rng)
            except cb.Unfit:
                continue
            except InvalidAnswer as error:
                assert "centres reaches row" in str(error)  # noqa: PT017
                assert np.isinf(case.table).any()
                continue
            ran, claims = ran + 1, algorithm.claims_for(problem)
            sites = np.reshape(case.keywords["sites"], (8, -1)).tolist()
            chosen = [sites.index(center) for center in scored.centers.tolist()]
            assert scored.cost == pytest.approx(case.cost(chosen, objective))
            assert getattr(answer, "lower_bound", 0) <= best * (1 + 1e-9)
            if claims.alpha and claims.is_certain("alpha"):
                assert scored.cost <= claims.alpha * best * (1 + 1e-9)
            if kind in ("matrix", "digraph"):
                assert claims.alpha is claims.error is None
    assert ran or not any(
        map(algorithm.needs.takes_space, map(REGISTRY.space, ["linf", "euclidean"]))
    )


def test_a_claim_grows_where_centres_must_move():
    points, gonzalez = np.arange(6.0), REGISTRY.algorithm("gonzalez")
    build = REGISTRY.space("euclidean"), REGISTRY.objective("max")
    assert gonzalez.claims_for(cb.Problem.build(points, 2, *build, sites=[9, 20])).alpha == 5
    assert (
        gonzalez.claims_for(cb.Problem.build(points, 2, *build, sites=[9], gamma=0.5)).alpha is None
    )


@pytest.mark.parametrize("name", ["sensitivity", "uniform", "merge_reduce", "streamkm"])
def test_a_matrix_is_summarised_in_its_own_rows(name):
    rng = np.random.default_rng(0)
    times = np.abs(rng.random((3000, 1)) - rng.random(20)) + rng.random((3000, 20)) / 20
    summary = cb.reduce(times, 3, "matrix", "sum", name, size=400)
    assert len(summary.points) <= 400
    assert (summary.points == times[summary.indices]).all()
    chosen = cb.solve(summary.points, 3, "matrix", "sum", weights=summary.weights).indices
    assert times[:, chosen].min(axis=1).sum() < 1.05 * cb.solve(times, 3, "matrix", "sum").cost
