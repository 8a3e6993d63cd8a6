"""No k of the candidate sets hold the witness, but for the outliers.

A node of the tree has some sets, the rows still to hold, a number of centres and an allowance of
outliers. Rows in no set use up that allowance, and the node is closed once it is below 0.

weigh   The chosen sets must hold all but the outliers' share of any multipliers ≥ 0. A set goes
        if it cannot, even beside k − 1 of the heaviest.
split   Either a chosen set lies within these rows, which then need no more; or all such sets go.
take    A split whose second case is closed at once.
leaf    It is closed, or a weighing leaves no set.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from coreset_bench.verify import candidates
from coreset_bench.verify.problem import Problem, moves
from coreset_bench.verify.reader import Certificate, Floats, require
from coreset_bench.verify.spaces import rounding

LEAF, WEIGH, SPLIT, TAKE = range(4)
MAX_ROWS, MAX_NODES = 12_000, 200_000


class Node(NamedTuple):
    sets: sparse.csr_array
    weights: Floats
    """0 for the rows that are settled."""
    k: int
    spare: float

    def settled(self) -> "Node":
        held = np.zeros(len(self.weights), np.bool_)
        held[self.sets.indices] = self.k > 0
        lost = self.weights[~held].sum() * (1 - rounding(len(held)))
        return Node(self.sets, self.weights * held, self.k, self.spare - lost)

    def keeping(self, sets: Floats) -> "Node":
        return self._replace(sets=self.sets[sets])


def refute(problem: Problem, file: Certificate, radius: float) -> float:
    witness, sets = _sets(problem, file, radius)
    kinds = file.tree(MAX_NODES, 0, 4)
    numbers = file.get("numbers", "u", len(kinds), witness.n)
    require(numbers.max(initial=0) < 2**32, "numbers is out of range")  # So sums are exact.
    spare = problem.outliers * (1 + rounding(len(kinds)))
    waiting = [Node(sets, witness.weights, problem.k, spare * (spare >= witness.weights.min()))]
    for kind, given in zip(kinds, numbers, strict=True):
        require(waiting, "its tree goes on after its last leaf")
        node = waiting.pop().settled()
        if kind in (SPLIT, TAKE):
            outside = node.weights * (given == 0)
            others = node.keeping(node.sets @ outside > 0)
            require(kind == SPLIT or others.settled().spare < 0, "its tree leaves a case open")
            waiting += [others] if kind == SPLIT else []
            waiting.append(Node(node.sets, outside, node.k - 1, node.spare))
            continue
        multipliers = np.where(node.weights > 0, given, 0.0)
        loads = node.sets @ multipliers
        missed = node.spare * (multipliers / witness.weights).max() * (1 + rounding(0))
        enough = missed >= multipliers.sum() - (node.k - 1) * loads.max(initial=0) - loads
        if kind == WEIGH:
            waiting.append(node.keeping(enough))
        elif node.keeping(enough).settled().spare >= 0:
            is_closed = not node.spare and _needed(node.sets, multipliers) > node.k
            require(is_closed, "a leaf of its tree is not closed")
    require(not waiting, "its tree leaves a case open")
    return radius


def _needed(sets: sparse.csr_array, multipliers: Floats) -> int:
    """Groups of rows that no set joins each need a whole number of sets."""
    sets, multipliers = sets[:, multipliers > 0], multipliers[multipliers > 0]
    count, labels = connected_components(sparse.block_array([[None, sets], [sets.T, None]]))
    of_sets, of_rows = np.split(labels, [sets.shape[0]])
    largest = np.ones(count)
    np.maximum.at(largest, of_sets, sets @ multipliers)
    return int(-(-np.bincount(of_rows, multipliers, count) // largest).sum())


def _sets(problem: Problem, file: Certificate, radius: float) -> tuple[Problem, sparse.csr_array]:
    """The witness is rows or cells. A cell counts as held if any of its rows could be."""
    kind, cells, spreads = file.text("candidates"), problem, np.broadcast_to(0.0, problem.n)
    require(
        problem.space.metric or (kind in ("sites", "listed") and "cells" not in file),
        "it needs a metric",
    )
    if "cells" in file:
        middles = file.places("cells", problem.d)
        labels = file.integers("labels", problem.n, below=len(middles))
        spreads, scales = np.zeros(len(middles)), np.full(len(middles), problem.scales.max())
        np.maximum.at(spreads, labels, moves(problem, middles, labels))
        np.minimum.at(scales, labels, problem.scales)
        unserved = problem.weights * (problem.distances_at_least(problem.fixed) > radius)
        weights = np.bincount(labels, unserved, len(middles)) * (1 - rounding(problem.n))
        cells = replace(problem, points=middles, weights=weights, scales=scales, fixed=middles[:0])
    witness = cells.take(rows := file.rows("witness", cells.n))
    witness.require_beyond_fixed(radius)
    fits = witness.n <= MAX_ROWS or kind == "listed"
    require(fits and witness.weights.all(), "its witness is too large, or empty")
    reaches = (radius / witness.scales + spreads[rows]) * (1 + rounding(0))
    if kind == "sites":  # Each is a row, and so within its cell's spread of that middle.
        require(problem.on_points, "its centres need not be rows")
        return witness, candidates.around(cells.points, spreads, witness, reaches)
    if kind == "listed":
        require(problem.sites is not None, "its centres need not be sites")
        sites = np.asarray(problem.sites)
        return witness, candidates.around(sites, np.zeros(len(sites)), witness, reaches)
    if kind == "rows":  # A centre is within reach of each row that it holds.
        ranks = -witness.scales
        return witness, candidates.around(witness.points, reaches, witness, reaches, ranks)
    if kind == "grid":
        nodes, spread = candidates.on_grid(problem, file)
        return witness, candidates.around(nodes, np.full(len(nodes), spread), witness, reaches)
    require(kind == "rims", "its candidates are of no known kind")
    return witness, candidates.on_rims(witness, reaches)
