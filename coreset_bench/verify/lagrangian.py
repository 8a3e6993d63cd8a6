"""Give row i any multiplier λᵢ, and let a site's profit be Σ max(0, λᵢ − the row's cost there).

The rows that k sites serve cost at least their multipliers, less those sites' profits.
"""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.verify.parts import added_up, part_sizes, pieces
from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import EUCLIDEAN

WEIGH, LEAF = -1, -2
LARGE = 1e250  # For a row that nothing reaches. Any multiplier will do, but not infinity.
MAX_PART_ROWS, MAX_NODES = 20_000, 200_000


def profits(problem: Problem, sites: Floats, multipliers: Floats) -> Floats:
    found, power, radius = np.zeros(len(sites)), problem.objective.power, problem.objective.radius
    reaches = (multipliers / problem.masses) ** (1 / power) if power else np.full(problem.n, np.inf)
    if radius is not None and (multipliers <= problem.weights).all():
        reaches = radius / problem.scales
    for some, rows, table in problem.near(sites, reaches) if len(sites) else ():
        losses = problem.objective.loss(table * problem.scales[rows, None])
        own = (multipliers[rows] / problem.weights[rows])[:, None]
        found[some] = problem.weights[rows] @ np.maximum(own - losses, 0)
    return found


def on_sites(problem: Problem, file: Certificate, claim: float) -> float:
    """The tree is in depth-first order. A site's number splits a node: closed first, then open.

    Weighing a node bounds it, and closes the sites that are in no solution below the claim. Where
    every cost is a whole number, so is the optimum, and bounds round up.
    """
    require(problem.on_points or problem.sites is not None, "its centres need not be sites")
    sites = np.unique(
        np.asarray(problem.points if problem.on_points else problem.sites, float), axis=0
    )
    rounded = np.ceil if problem.has_whole_costs else np.asarray
    tree = file.tree(MAX_NODES, LEAF, len(sites))
    weighings = iter(file.floats("multipliers", tree.count(WEIGH), problem.n, low=0))
    waiting, least = [(problem, np.arange(len(sites)), 0.0)], claim
    for number in tree:
        require(waiting, "its tree goes on after its last leaf")
        node, allowed, bound = waiting.pop()
        if number == LEAF:
            if node.k == 0 or len(allowed) <= node.k:  # There is no choice left.
                every = np.vstack([node.fixed, sites[allowed[: node.k]]])
                only = replace(node, fixed=every)
                bound = (
                    max(bound, only.bound(np.full(node.n, LARGE), 0)) if len(every) else math.inf
                )
            least = min(least, float(rounded(bound)))
            continue
        require(node.k > 0, "its tree opens too many sites")
        if number == WEIGH:
            gains = profits(node, sites[allowed], multipliers := next(weighings))
            best = np.sort(np.append(gains, np.zeros(min(node.k, len(sites)))))[-node.k :]
            found = node.bound(multipliers, best.sum())
            useful = rounded(found + best[0] - gains) < claim
            waiting.append((node, allowed[useful], max(bound, found)))
        else:
            opened = replace(node, k=node.k - 1, fixed=np.vstack([node.fixed, sites[number]]))
            waiting += [(each, allowed[allowed != number], bound) for each in (opened, node)]
    require(not waiting, "its tree leaves a case open")
    return least


def relaxed(problem: Problem, file: Certificate, claim: float) -> float:
    """In a metric, moving a free centre to its nearest row at most doubles each distance.

    In k-means, a row drawn by mass from a cluster doubles that cluster's cost on average.
    """
    require(problem.space.metric, "a relaxed bound needs a metric")
    is_kmeans = problem.space is EUCLIDEAN and problem.objective.power == 2
    factor = 2 if is_kmeans else problem.objective.doubling
    sizes = part_sizes(problem, file, MAX_PART_ROWS)
    multipliers = pieces(file.floats("multipliers", None, low=0), sizes)

    def prove(at: int, part: Problem) -> tuple[Floats, float]:
        gains = profits(part, np.unique(part.points, axis=0), multipliers[at])
        return multipliers[at] / factor, np.sort(gains)[-part.k :].sum() / factor

    return added_up(problem, file, sizes, prove)
