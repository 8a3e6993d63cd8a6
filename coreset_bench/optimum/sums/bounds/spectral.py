"""The spectral bound on k-means (Zha, He, Ding, Gu and Simon, 2001).

With c centres, the fixed ones included, OPT ≥ the sum of the d − (c − 1) least eigenvalues of the
scatter matrix. The centres lie in a flat of c − 1 dimensions, so no row is nearer to them than to
that flat. No such flat has a smaller sum of squared distances than the one through the mean along
the c − 1 leading eigenvectors, and its sum is that of the other eigenvalues (Pearson, 1901).
"""

from functools import partial

import numpy as np

from coreset_bench.kernels.deadline import interruptibly
from coreset_bench.model import Problem
from coreset_bench.model.argument import Argument
from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.scheduler import Method, Task
from coreset_bench.primitives.scatter import BLOCK_ROWS, MAX_DIMENSIONS, Scatter
from coreset_bench.primitives.work import CALL_STEPS


def applies(incumbent: Incumbent) -> bool:
    problem = incumbent.problem
    return problem.is_kmeans and problem.gamma == 1 and _flat(problem) < problem.d <= MAX_DIMENSIONS


def seek(incumbent: Incumbent, rng: np.random.Generator) -> Task:
    problem, d = incumbent.problem, incumbent.problem.d
    yield 2 * problem.n * d
    scatter = Scatter(problem)
    for start in scatter.starts:
        yield (steps := 6 * CALL_STEPS + min(BLOCK_ROWS, problem.n) * (10 + d * (3 + d / 50)))
        interruptibly(steps, partial(scatter.add, start))
    yield d**3 / 3
    values, error = interruptibly(d**3 / 3, scatter.spectrum)
    bound = float((values[: d - _flat(problem)] - error).sum())
    incumbent.prove(bound, "spectral", Argument("flat", is_exact=bound > 1e6 * error * d))


def _flat(problem: Problem) -> int:
    return problem.k - 1 + (0 if problem.fixed is None else len(problem.fixed))


BOUND = Method(applies, seek)
