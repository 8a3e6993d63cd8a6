"""The streaming tree, as an algorithm."""

from dataclasses import replace

import numpy as np

from coreset_bench.errors import unknown_name
from coreset_bench.model import Algorithm, Claims, Count, Eps, Needs, Problem, Summary
from coreset_bench.primitives.merge_reduce import Tree
from coreset_bench_plugins.algorithms.sensitivity import SENSITIVITY


def merge_reduce(
    problem: Problem,
    rng: np.random.Generator,
    *,
    inner: Algorithm = SENSITIVITY,
    size: Count | None = None,
    eps: Eps | None = None,
    leaf: Count | None = None,
) -> Summary:
    """Any summary algorithm in one pass: merge two summaries of a level, reduce, and carry.

    The rows come `leaf` at a time. `size` and `eps` go to `inner`, and are the final summary's.
    """
    tree = Tree(
        _given(inner, size=size, eps=eps), int(rng.integers(2**63)), leaf, problem.total_weight
    )
    step = tree.leaf_rows(problem.d)
    for start in range(0, problem.n, step):
        tree.push(problem.subset(slice(start, start + step)), start)
    return tree.summary()


def _given(inner: Algorithm, **params: float | None) -> Algorithm:
    """The algorithm with all its parameters filled in, and these where they are not None."""
    given = {name: value for name, value in params.items() if value is not None}
    for name in given.keys() - inner.parameters.keys():
        raise unknown_name(f"{inner.name} parameter", name, inner.parameters)
    return replace(inner, params=inner.filled_params | given)


def claims(
    problem: Problem, *, inner: Algorithm, size: int | None, eps: float | None, leaf: int | None
) -> Claims:
    """The inner algorithm's error, where that is 0 or set by ε; otherwise its size."""
    inner = _given(inner, size=size, eps=eps)
    once = inner.claims_for(problem)
    if inner.params.get("eps") is not None and once.error is not None:
        return Claims(error=once.error, certain=once.certain)
    # Sampled rows can be lighter than the data's, so more of them may fit in the outlier budget.
    size_limit = None if inner.keeps_outliers and problem.gamma < 1 else once.size
    return Claims(size=size_limit, error=0 if once.error == 0 else None, certain=once.certain)


_NEEDS = Needs(("sum_squares", ...), families=True)
MERGE_REDUCE = Algorithm("merge_reduce", merge_reduce, _NEEDS, claims)
