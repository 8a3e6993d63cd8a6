"""ε-nets and ε-samples for the ranges outside k equal balls, drawn at random."""

import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Claims, Count, Eps, Problem, Summary
from coreset_bench.primitives.sampling import draw_rows
from coreset_bench.primitives.summaries import summary_of

SizeRule: TypeAlias = Callable[[Problem, float, float], int]  # (problem, ε, δ) -> draws


def eps_net(
    problem: Problem,
    rng: np.random.Generator,
    *,
    eps: Eps = 0.1,
    delta: Eps = 0.1,
    size: Count | None = None,
) -> Summary:
    """Random points that meet every range holding more than an ε share of the weight."""
    return _draw(problem, size or net_size(problem, eps, delta), rng)


def eps_sample(
    problem: Problem,
    rng: np.random.Generator,
    *,
    eps: Eps = 0.1,
    delta: Eps = 0.1,
    size: Count | None = None,
) -> Summary:
    """Random points whose share of every range is within ε of the data's."""
    return _draw(problem, size or sample_size(problem, eps, delta), rng)


def net_size(problem: Problem, eps: float, delta: float) -> int:
    """From the ε-net theorem: m ≥ 8/ε draws fail with probability ≤ 2·Π(2m)·2^(−εm/2)."""

    def needed(m: float) -> float:
        return max(8, 2 * (log_growth(problem, 2 * m) + math.log(2 / delta)) / math.log(2)) / eps

    return _least_size(needed, problem.n)


def sample_size(problem: Problem, eps: float, delta: float) -> int:
    """From Devroye's bound: m draws fail with probability ≤ 4·Π(m²)·exp(4ε + 4ε² − 2mε²)."""

    def needed(m: float) -> float:
        logs = log_growth(problem, m * m) + math.log(4 / delta) + 4 * eps * (1 + eps)
        return logs / (2 * eps) / eps

    return _least_size(needed, problem.n)


def log_growth(problem: Problem, m: float) -> float:
    """An upper bound on ln Π(m), the number of subsets that ranges cut from any m points.

    In suitable coordinates a ball is v numbers, and whether it holds a point is the outcome of h
    linear tests on them. So one ball cuts at most (e·h·m/v)^v subsets, and k balls that to the
    power k. Where h = 1 this is Sauer's lemma, and v bounds the VC dimension of one ball.
    """
    space = problem.space
    if not (size := space.ranges and space.ranges(problem.d, space.scaled)):
        raise Unfit(f"the VC dimension of balls in the space {space.name} is unknown; give a size")
    v, h = size
    return problem.k * v * (1 + math.log(max(h * m / v, 1)))


def _least_size(needed: Callable[[float], float], limit: int) -> int:
    """The least m ≥ needed(m), or the limit. `needed` grows like a logarithm, so this is quick."""
    m = 1
    while m < limit and m < (more := needed(m)):
        m = math.ceil(min(more, limit))
    return m


def _draw(problem: Problem, size: int, rng: np.random.Generator) -> Summary:
    """Independent draws in proportion to weight, repeats merged; or all rows, if no more."""
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    rows, counts = np.unique(draw_rows(problem, size, rng), return_counts=True)
    return summary_of(problem, rows, counts * (problem.total_weight / size))


def _claims(rule: SizeRule) -> Callable[..., Claims]:
    def claims(problem: Problem, *, eps: float, delta: float, size: int | None) -> Claims:
        """At the default size and with probability 1 − delta: error ≤ ε, and α ≤ 1 at slack ε."""
        if size:
            return Claims(size=size)
        # The summary's best balls are no larger than the data's, and they leave out a range.
        covers = not problem.objective.sums and problem.gamma == 1 and problem.slack >= eps
        alpha = 1 if covers else None
        return Claims(alpha, size=rule(problem, eps, delta), error=eps, certain=False)

    return claims


EPS_NET = Algorithm("eps_net", eps_net, claims=_claims(net_size), error_kind="net")
EPS_SAMPLE = Algorithm("eps_sample", eps_sample, claims=_claims(sample_size), error_kind="range")
