"""Group sampling (Cohen-Addad, Saulpic and Schwiegelshohn).

A ring holds the rows of one cluster whose costs are within a factor 2, counted from the cluster's
mean cost. A group joins the rings of one number that cost about as much as one another. A draw
from a group picks a ring by its cost, and then a row of the ring by its weight.
"""

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Count, Floats, Indices, Problem, Summary
from coreset_bench.primitives.clusters import quotient
from coreset_bench.primitives.rough import rough_centers
from coreset_bench.primitives.sampling import draw_by
from coreset_bench.primitives.sensitivity import rough_clusters
from coreset_bench.primitives.summaries import summary_of
from coreset_bench_plugins.algorithms.sensitivity import sample_size
from coreset_bench_plugins.algorithms.textbook_sensitivity import BASELINE_NEEDS
from coreset_bench_plugins.algorithms.uniform import size_claim

RINGS, MEAN_RING = 64, 16  # Ring 0 is the inner one, of rows that cost next to nothing.


def group_sampling(
    problem: Problem,
    rng: np.random.Generator,
    *,
    size: Count | None = None,
    rough: Algorithm | None = None,
) -> Summary:
    """At most `size` rows (200k by default), drawn from groups of rings around rough centres.

    Groups share the draws by their costs. The inner rings, and the groups too cheap to get a
    draw, move to their centres.
    """
    centers, size = rough_centers(problem, rng, rough), sample_size(problem, size)
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    clusters = rough_clusters(problem, rng, centers)
    if size <= (count := len(clusters.centers)):
        raise Unfit(f"group_sampling needs a size above its {count:,} rough centres")
    masses = None if problem.given_weights is problem.given_scales is None else clusters.masses
    losses, labels = clusters.whole()
    paid = losses if masses is None else losses * masses
    rings = _rings(losses, labels, quotient(clusters.loads, _sums(labels, paid, count)))
    costs = _sums(rings, paid, count * RINGS)
    costs[::RINGS] = 0
    mean_losses = quotient(costs, _sums(rings, masses, len(costs)))
    chances = mean_losses[rings] if masses is None else mean_losses[rings] * masses
    drawn = draw_by(chances, (size - count) * bool(costs.any()), rng)
    groups = _groups(costs.reshape(count, RINGS)).ravel()
    draws = _sums(groups[rings[drawn]], None, len(groups))
    # What one draw stands for, in each ring's group.
    shares = quotient(_sums(groups, costs, len(groups)), draws)[groups]
    moved = np.flatnonzero((shares * costs == 0)[rings])
    places, loads = _innermost(rings[moved] // RINGS, losses[moved], clusters.masses[moved])
    middles = moved[places]
    copies = np.append(shares[rings[drawn]] / chances[drawn], loads / clusters.masses[middles])
    rows, places = np.unique(np.append(drawn, middles), return_inverse=True)
    return summary_of(problem, rows, _sums(places, copies) * problem.weights[rows])


def _rings(losses: Floats, labels: Indices, per_mean: Floats) -> Indices:
    """Each row's ring, numbered through the clusters. It overwrites the labels."""
    ratios = per_mean[labels]
    ratios *= losses
    labels *= RINGS
    labels += _exponents(ratios, MEAN_RING)
    return labels


def _exponents(values: Floats, of_one: int) -> Indices:
    """⌊log₂⌋ + `of_one`, kept within the rings' numbers. It overwrites the values."""
    bits = values.view(np.int64)
    bits >>= 52
    bits += of_one - 1023
    return bits.clip(0, RINGS - 1, out=bits)


def _groups(costs: Floats) -> Indices:
    """A small number for each ring of a clusters × rings table of costs."""
    bands = _exponents(costs * quotient(1, costs.sum(axis=0)), RINGS - 1)
    return np.unique(bands * RINGS + np.arange(RINGS), return_inverse=True)[1]


def _innermost(labels: Indices, losses: Floats, masses: Floats) -> tuple[Indices, Floats]:
    """For each cluster of some rows: the one nearest to its centre, and the mass of them all."""
    loads = _sums(labels, masses)
    least = np.full(len(loads), np.inf)
    np.minimum.at(least, labels, losses)
    nearest = np.flatnonzero(losses == least[labels])
    places = np.zeros(len(loads), np.int64)
    places[labels[nearest]] = nearest
    return places[loads > 0], loads[loads > 0]


def _sums(labels: Indices, values: Floats | None, count: int = 0) -> Floats:
    return np.asarray(np.bincount(labels, values, count), np.float64)


GROUP_SAMPLING = Algorithm("group_sampling", group_sampling, BASELINE_NEEDS, size_claim)
