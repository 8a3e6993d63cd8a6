"""Exact coresets for hyperplanes, subspaces and regression.

Each cost depends only on the weighted sum of the rows' outer products: of (1, p) where a query has
an offset, and otherwise of p. The total weight is kept in either case.
"""

from collections.abc import Callable

import numpy as np

from coreset_bench.model import Algorithm, Claims, Floats, Needs, Problem, Summary
from coreset_bench.primitives.summaries import need_one_center
from coreset_bench_plugins.algorithms.caratheodory import Moments, Offsets, moment_summary
from coreset_bench_plugins.spaces.squares import NOISE, Rows, column_lengths

LEAF_CELLS = 1 << 23  # The eliminations of a call take as long as reading about this many values.


def exact_hyperplane(problem: Problem, rng: np.random.Generator) -> Summary:
    """At most (d + 1)(d + 2)/2 rows with the same sum of squared distances to every hyperplane."""
    return _summary(problem, "exact_hyperplane")


def exact_subspace(problem: Problem, rng: np.random.Generator) -> Summary:
    """At most d(d + 1)/2 + 1 rows with the same sum of squared distances to every subspace."""
    return _summary(problem, "exact_subspace")


def exact_regression(problem: Problem, rng: np.random.Generator) -> Summary:
    """At most d(d + 1)/2 + 1 rows with the same squared residuals; with an intercept, d more."""
    return _summary(problem, "exact_regression")


def _summary(problem: Problem, name: str) -> Summary:
    need_one_center(problem, name)
    return moment_summary(problem, _count(problem), _whitened, centred=_has_offset(problem))


def _has_offset(problem: Problem) -> bool:
    shape, d = problem.space.shape, problem.d
    return shape == "hyperplane" or (shape == "regression" and problem.space.center_width(d) == d)


def _whitened(offsets: Offsets) -> Moments:
    """Moments on axes of equal variance, so that a nearly flat set keeps its small costs too."""
    problem, d = offsets.problem, offsets.problem.d
    centred = _has_offset(problem)
    root = Rows(problem, offsets.origin[0] if centred else None).factor().table[-d:, -d:]
    units = column_lengths(root / np.sqrt(offsets.total))
    _, spreads, axes = np.linalg.svd(root / np.sqrt(offsets.total) / units)
    whiten = axes / units / np.maximum(spreads, NOISE)[:, None]
    upper = np.triu_indices(d)

    def moments(table: Floats, shares: Floats) -> Floats:
        white = whiten @ table
        means = white @ shares if centred else []
        return np.concatenate([[shares.sum()], means, ((white * shares) @ white.T)[upper]])

    return moments


def _count(problem: Problem) -> int:
    return problem.d * (problem.d + 1) // 2 + 1 + problem.d * _has_offset(problem)


def claims(problem: Problem) -> Claims:
    """No error, with at most d(d + 1)/2 + 1 rows, and d more where a query has an offset."""
    return Claims(size=_count(problem), error=0)


def _algorithm(function: Callable[..., Summary], shape: str) -> Algorithm:
    needs = Needs(("sum_squares",), (shape,), outliers=False)
    return Algorithm(function.__name__, function, needs, claims, leaf_cells=LEAF_CELLS)


EXACT_HYPERPLANE = _algorithm(exact_hyperplane, "hyperplane")
EXACT_SUBSPACE = _algorithm(exact_subspace, "subspace")
EXACT_REGRESSION = _algorithm(exact_regression, "regression")
