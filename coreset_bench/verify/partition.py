"""Every way to share the witness among k clusters meets a conflict: rows that no ball holds.

The tree is in depth-first order. A row's number branches on that row: it joins each cluster so far
in turn, then a new one if there are fewer than k, then the outliers if the file `drops` any. A
number −1 − i is a leaf: the cluster just joined holds conflict i, or the outliers weigh too much.
"""

from functools import reduce
from operator import and_

import numpy as np

from coreset_bench.verify.candidates import around
from coreset_bench.verify.problem import Problem
from coreset_bench.verify.reader import Certificate, Floats, Indices, require
from coreset_bench.verify.spaces import EARTH_KM, EUCLIDEAN, SPHERE, rounding

MAX_ROWS, MAX_NODES, MAX_CONFLICT_ROWS = 5000, 4_000_000, 256


def refute(problem: Problem, file: Certificate, radius: float) -> float:
    witness = problem.take(file.rows("witness", problem.n))
    witness.require_beyond_fixed(radius)
    conflicts = file.integers("conflicts", None, None, below=witness.n)
    require(
        witness.n <= MAX_ROWS and 2 <= conflicts.shape[1] <= MAX_CONFLICT_ROWS,
        "its witness or its conflicts are too large",
    )
    shares = file.floats("shares", *conflicts.shape, low=0, high=1)
    reaches = radius / witness.scales * (1 + rounding(0))
    doubtful = conflicts[~_are_apart(witness, reaches, conflicts, shares)]
    if len(doubtful):
        require(problem.on_points, "one ball can hold a conflict")
        used, places = np.unique(doubtful, return_inverse=True)
        sets = around(
            problem.points, np.broadcast_to(0.0, problem.n), witness.take(used), reaches[used]
        )
        holders = [
            int.from_bytes(np.packbits(row).tobytes()) for row in sets.T.astype(bool).toarray()
        ]
        for rows in places.reshape(doubtful.shape):
            require(not reduce(and_, (holders[row] for row in rows)), "one site serves a conflict")
    masks = [sum(1 << row for row in set(rows)) for rows in conflicts.tolist()]
    tree = file.tree(MAX_NODES, -max(len(masks), 1), witness.n)
    drops = file.flag("drops")
    require(drops or witness.outliers < witness.weights.min(), "its tree leaves out the outliers")
    _walk(witness, tree, masks, drops)
    return radius


def _are_apart(witness: Problem, reaches: Floats, conflicts: Indices, shares: Floats) -> Indices:
    """In a metric, two rows are if their reaches ρ do not meet. In Euclidean space, any are if for
    some shares λ their variance Σ λᵢλⱼdᵢⱼ²/2 is above Σλ · Σ λᵢρᵢ². A cap of the sphere with the
    angle θ lies in a ball of radius sin θ.
    """
    if not witness.space.metric:
        return np.zeros(len(conflicts), np.bool_)
    table, (one, other) = witness.space.at_least(witness.points, witness.points), conflicts.T[:2]
    apart = table[one, other] > reaches[one] + reaches[other]
    if witness.space is SPHERE:
        table = 2 * np.sin(table / EARTH_KM / 2)
        reaches = np.full(witness.n, np.sin(min(reaches.max() / EARTH_KM, np.pi / 2)))
    if witness.space in (EUCLIDEAN, SPHERE):
        squares, rooms, variances = (table / reaches.max()) ** 2, (reaches / reaches.max()) ** 2, 0
        for rows, share in zip(conflicts.T, shares.T, strict=True):
            variances += share * (squares[rows[:, None], conflicts] * shares).sum(axis=1) / 2
        allowed = shares.sum(axis=1) * (shares * rooms[conflicts]).sum(axis=1)
        apart |= variances > allowed * (1 + rounding(4 * conflicts.shape[1])) + 1e-280
    return np.asarray(apart)


def _walk(witness: Problem, tree: list[int], conflicts: list[int], drops: bool) -> None:
    """Sets of rows are the bits of an integer."""
    weights, spare = witness.weights.tolist(), witness.outliers * (1 + rounding(witness.n))
    # Each node: its parent's clusters, the one that the row joins, and the rows placed and dropped.
    waiting: list[tuple[tuple[int, ...], int, int, int, float]] = [((), -1, 0, 0, 0.0)]
    for number in tree:
        require(waiting, "its tree goes on after its last leaf")
        clusters, at, bit, placed, dropped = waiting.pop()
        joined = 0 if at < 0 else bit | (clusters[at] if at < len(clusters) else 0)
        if number < 0:
            closed = (
                not conflicts[-1 - number] & ~joined if joined and conflicts else dropped > spare
            )
            require(closed, "a leaf of its tree meets no conflict")
            continue
        clusters = (*clusters[:at], joined, *clusters[at + 1 :]) if joined else clusters
        require(not placed & (bit := 1 << number), "its tree places a row twice")
        if drops:
            waiting.append((clusters, -1, 0, placed | bit, dropped + weights[number]))
        options = range(min(len(clusters), witness.k - 1), -1, -1)
        waiting += [(clusters, at, bit, placed | bit, dropped) for at in options]
        require(len(waiting) <= len(tree), "its tree leaves a case open")
    require(not waiting, "its tree leaves a case open")
