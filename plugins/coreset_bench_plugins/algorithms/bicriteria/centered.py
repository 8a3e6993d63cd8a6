"""The base loop (Feldman and Langberg, 2011): each round's net is itself the centres.

Say that the rows left weigh z + x, of which OPT may leave out z. The optimal clusters that a net
misses weigh over εx with probability at most 2^k·exp(−m·εx/(z + x)), for m draws by weight. Every
row of the others is within 2·OPT of the net, and so is the nearest (1 − ε)·x of the weight.
"""

import math
from dataclasses import replace

import numpy as np

from coreset_bench.model import Algorithm, Centers, Claims, Eps, Indices, Needs, Problem, Round
from coreset_bench.primitives.sampling import distinct_rows, draw_rows
from coreset_bench_plugins.algorithms.gonzalez import gonzalez, is_provable


def bicriteria_centered(
    problem: Problem, rng: np.random.Generator, *, eps: Eps = 0.1, delta: Eps = 0.01
) -> Centers:
    """The base loop: keep a net as centres, remove the nearest 1 − ε of the weight, and repeat.

    Shares are of the weight beyond the outlier budget. It stops once the rows that are left fit
    in that budget and the slack.
    """
    ignored, draws = problem.outliers_with(problem.slack), _draws(problem, eps, delta)
    rest = problem
    rounds: list[Round] = []
    while rest.total_weight > ignored.most or not rounds:
        share = max(1 - problem.outliers.weight / rest.total_weight, 1 / 2**52)
        needed = (rest.total_weight - ignored.weight) / float(rest.weights.min())
        if min(needed, rest.n) <= (size := math.ceil(min(draws / share, 2**62))):
            last = rest.points[_heaviest(rest, ignored.weight)]
            rounds.append(Round(last, last, 0.0, rest.n - len(last)))
            break
        net = rest.points[np.unique(draw_rows(rest, size, rng))]
        distances = rest.nearest(net)[0]
        radius = replace(rest, gamma=(1 - eps) * share).outlier_edge(distances)
        rest = rest.subset(np.flatnonzero(distances > radius))
        rounds.append(Round(net, net, radius, rest.n))
    centers = distinct_rows(np.vstack([each.centers for each in rounds], dtype=np.float64))
    if not is_provable(problem):
        return Centers(centers, rounds)
    # The loop's own α is only probable, and a grid around these centres needs a sure bound.
    bound = gonzalez(problem, rng)
    return Centers(centers, rounds, bound.lower_bound, bound.witness, "witness")


def _heaviest(problem: Problem, ignored: float) -> Indices:
    """The fewest rows that leave no more than this weight, and at least one."""
    order = np.argsort(problem.weights, kind="stable")
    light = np.searchsorted(np.cumsum(problem.weights[order[:-1]]), ignored, "right")
    return np.sort(order[light:])


def _draws(problem: Problem, eps: float, delta: float) -> float:
    """With no outliers, for all the rounds together to fail with probability at most δ."""
    return (problem.k * math.log(2) + math.log(_most_rounds(problem, eps, 1) / delta)) / eps


def _most_rounds(problem: Problem, eps: float, draws: float) -> int:
    """A round multiplies x by ε or less, and the last takes up to `draws` rows whole."""
    shrink = problem.outliers.kept / float(problem.weights.min()) / draws
    return 1 + max(0, math.ceil(math.log(shrink) / -math.log(eps)))


def claims(problem: Problem, *, eps: float, delta: float) -> Claims:
    """α ≤ 2 under max with probability 1 − δ, in log n / log(1/ε) rounds of O(k/ε) centres."""
    draws, outliers = _draws(problem, eps, delta), problem.outliers.weight
    rounds = _most_rounds(problem, eps, draws)
    # Nets grow as x falls, until the slack ends the loop or x is no more rows than a net.
    slack = problem.outliers_with(problem.slack).weight - outliers
    least = max(slack, math.sqrt(draws * outliers * float(problem.weights.min())))
    net = draws * (1 + (outliers and outliers / least)) + 1
    alpha = None
    if problem.space.metric and not problem.objective.sums:
        alpha = 1 + float(problem.scales.max() / problem.scales.min())
    beta = min(rounds * net, problem.n) / problem.k
    return Claims(alpha, beta, rounds=rounds, certain=("beta",))


CENTERED = Algorithm("bicriteria_centered", bicriteria_centered, Needs(fixed=True), claims)
