"""Group sampling (Cohen-Addad, Saulpic and Schwiegelshohn).

A ring holds the rows of one cluster whose costs are within a factor 2, counted from the cluster's
mean cost. A group joins the rings of one number that cost about as much as one another. A draw
from a group picks a ring by its cost, and then a row of the ring by its weight.
"""

import numpy as np

from coreset_bench.errors import Unfit
from coreset_bench.model import Algorithm, Count, Floats, Indices, Mask, Problem, Summary
from coreset_bench.primitives.clusters import Clusters, innermost, quotient, sums_by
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

    Groups share the draws by their costs, and one with no more rows than draws is kept whole. The
    inner rings, and the groups too cheap to get a draw, move to their centres.
    """
    centers, size = rough_centers(problem, rng, rough), sample_size(problem, size)
    if size >= problem.n:
        return summary_of(problem, np.arange(problem.n))
    clusters = rough_clusters(problem, rng, centers)
    if size <= (count := len(clusters.centers)):
        raise Unfit(f"group_sampling needs a size above the rough centres' number, {count:,}")
    rows, copies = _sample(clusters, size - count, rng)
    rows, places = np.unique(rows, return_inverse=True)
    return summary_of(problem, rows, sums_by(places, copies) * problem.weights[rows])


def _sample(clusters: Clusters, draws: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """Rows, perhaps repeated, and how many copies of itself each stands for."""
    problem = clusters.problem
    masses = None if problem.given_weights is problem.given_scales is None else clusters.masses
    losses, rings, costs = _rings(clusters, masses)
    groups, sizes = _groups(costs.reshape(-1, RINGS)).ravel(), sums_by(rings, None, len(costs))
    group_costs = sums_by(groups, costs, len(groups))
    is_whole, draws = _small_groups(group_costs, sums_by(groups, sizes, len(groups)), draws)

    loads = sizes if masses is None else sums_by(rings, masses, len(costs))
    chances = quotient(costs * ~is_whole[groups], loads)[rings]
    if masses is not None:
        chances *= masses
    drawn = draw_by(chances, draws * bool(group_costs[~is_whole].any()), rng)
    # The cost that one draw stands for, in each ring's group.
    shares = quotient(group_costs, sums_by(groups[rings[drawn]], None, len(groups)))[groups]

    undrawn = np.flatnonzero((shares == 0)[rings])
    kept = is_whole[groups[rings[undrawn]]]
    whole, moved = undrawn[kept], undrawn[~kept]
    places, loads = innermost(rings[moved] // RINGS, losses[moved], clusters.masses[moved])
    copies = shares[rings[drawn]] / chances[drawn], loads / clusters.masses[moved[places]]
    rows = np.concatenate([drawn, moved[places], whole])
    return rows, np.concatenate([*copies, np.ones(len(whole))])


def _rings(clusters: Clusters, masses: Floats | None) -> tuple[Floats, Indices, Floats]:
    """Each row's loss and ring, numbered through the clusters; and the costs of the outer rings."""
    losses, rings = clusters.whole()
    paid, count = losses if masses is None else losses * masses, len(clusters.loads)
    ratios = quotient(clusters.loads, sums_by(rings, paid, count))[rings]
    ratios *= losses
    rings *= RINGS
    rings += _exponents(ratios, MEAN_RING)
    costs = sums_by(rings, paid, count * RINGS)
    costs[::RINGS] = 0
    return losses, rings, costs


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


def _small_groups(costs: Floats, sizes: Floats, draws: int) -> tuple[Mask, int]:
    """Those whose share of the draws is at least their rows, and the draws left for the others."""
    is_whole = np.zeros(len(costs), np.bool_)
    while True:
        left, others = draws - int(sizes[is_whole].sum()), costs * ~is_whole
        if not (more := (others > 0) & (others * left >= sizes * others.sum())).any():
            return is_whole, left
        is_whole |= more


GROUP_SAMPLING = Algorithm("group_sampling", group_sampling, BASELINE_NEEDS, size_claim)
