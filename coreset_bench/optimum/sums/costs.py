"""Tables of what rows cost at centres: each its weight times the loss of its scaled distance."""

import numpy as np

from coreset_bench.model import Floats, Points, Problem, chunks
from coreset_bench.optimum.sums._swaps import Service, write_costs
from coreset_bench.primitives.work import CALL_STEPS, pass_steps, table_steps

MAX_COSTS = 1 << 25


def loss_table(problem: Problem, centers: Points, rows: slice = slice(None)) -> Floats:
    """Rows × centres, before the weights."""
    distances = problem.space.passes.pairwise(problem.points[rows], centers)
    if problem.given_scales is not None:
        distances *= problem.scales[rows, None]
    return np.ascontiguousarray(problem.objective.losses(distances))


def cost_table(problem: Problem, centers: Points) -> Floats:
    """Centres × rows: what each row would cost at each centre."""
    table = np.empty((len(centers), problem.n))
    # Compiled distances come in pieces that stay in the cache; a numpy distance wants few calls.
    pieces = chunks(problem.n, min(len(centers) * 16, 4096) if problem.space.kernel else 1)
    # A search of a graph finds every row's distance, however few are asked for.
    for rows in [slice(None)] if problem.space.is_on_edges else pieces:
        write_costs(loss_table(problem, centers, rows), problem.weights[rows], table[:, rows])
    return table


def fixed_costs(problem: Problem) -> Floats:
    """What each row costs at the fixed centres; infinite where there are none."""
    if problem.fixed is None:
        return np.full(problem.n, np.inf)
    return problem.objective.losses(problem.nearest(problem.fixed[:0])[0]) * problem.weights


def edge_loss(problem: Problem, distances: Floats) -> float:
    """The loss of the farthest row that counts."""
    return float(problem.objective.losses(np.array([problem.outlier_edge(distances)]))[0])


def open_service(problem: Problem, centers: Floats) -> Service:
    """Fixed centres and the price of being an outlier both cap what a row pays."""
    distances = problem.nearest(centers)[0]
    # No swap that pays makes one row cost more than all did, so this cap changes nothing.
    cap = 2 * problem.objective.cost(distances, problem.weights)
    ceilings = np.minimum(fixed_costs(problem), cap)
    if problem.gamma < 1:
        ceilings = np.minimum(ceilings, edge_loss(problem, distances) * problem.weights)
    return Service(loss_table(problem, centers), problem.weights, ceilings)


def service_steps(problem: Problem) -> float:
    return 6 * CALL_STEPS + 30 * problem.n + pass_steps(problem) + table_steps(problem, problem.k)
