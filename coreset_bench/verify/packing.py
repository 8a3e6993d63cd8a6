"""Rows of which no ball holds more than c: k balls leave out all but c·k of them.

The witness may be in several parts, and the weight that each must lose adds up.
"""

import numpy as np

from coreset_bench.verify.problem import TABLE_CELLS, Problem, groups
from coreset_bench.verify.reader import Certificate, Floats, Indices, require
from coreset_bench.verify.spaces import EUCLIDEAN, rounding

MAX_CROWD, MAX_CROWDED_ROWS = 12, 3000
MAX_CELLS = 2e10  # That the search for crowds may visit.
LAWSON_STEPS = 2000


def refute(problem: Problem, file: Certificate, radius: float) -> float:
    witness = problem.take(file.rows("witness", problem.n))
    witness.require_beyond_fixed(radius)
    crowd = int(file.integers("crowd", low=1, below=MAX_CROWD + 1))
    require(problem.space.metric, "a packing needs a metric")
    require(crowd == 1 or witness.n <= MAX_CROWDED_ROWS, "its packing has too many rows")
    lost, share = 0.0, 1.0
    for rows in groups(file.integers("parts", witness.n, below=witness.n)):
        part = witness.take(rows)
        lost += np.sort(part.weights)[: -crowd * problem.k].sum()
        reaches = radius / part.scales * (1 + rounding(0))
        if crowd > 1:
            share = min(share, _Crowds(part, reaches, radius, crowd + 1).least_share())
            continue
        for some, near, table in part.near(part.points, reaches + reaches.max()):
            meet = (table <= reaches[near, None] + reaches[some]) & (near[:, None] != some)
            require(not meet.any(), "one ball can hold two rows of its packing")
    require(lost * (1 - rounding(witness.n)) > problem.outliers, "its packing has too few rows")
    return share * radius


class _Crowds:
    """Grows every group of rows that one ball might hold, a row at a time.

    Their reaches ρ must meet in pairs. In Euclidean space, for any shares λ that add up to 1, their
    variance Σ λᵢλⱼdᵢⱼ²/2 must also be at most Σ λᵢρᵢ². Equal shares rule out most groups.
    """

    def __init__(self, part: Problem, reaches: Floats, radius: float, size: int) -> None:
        table, reaches = part.space.at_least(part.points, part.points) / radius, reaches / radius
        self.size, self.rooms, self.visits = size, reaches**2 * (1 + rounding(size**2)), 0
        self.squares = table**2 * (part.space is EUCLIDEAN)
        self.gaps = np.where(np.triu(table <= reaches[:, None] + reaches, 1), self.squares, np.inf)

    def least_share(self) -> float:
        """No ball holds a full group at less than this share of the radius."""
        rows = np.arange(len(self.gaps))
        return min(
            self.grow(np.array([[row]]), np.zeros(1), rows, self.gaps[row, None]) for row in rows
        )

    def grow(self, members: Indices, totals: Floats, rows: Indices, sums: Floats) -> float:
        """`totals` are the groups' squared gaps, and `sums` those of each later row to them."""
        size, self.visits = members.shape[1], self.visits + sums.size + 10_000
        require(self.visits < MAX_CELLS, "its packing takes too long to check")
        if size == self.size:
            return self.refined(members)
        rooms = self.rooms[members].sum(axis=1, keepdims=True) + self.rooms[rows]
        fits = totals[:, None] + sums <= (size + 1) * rooms
        fits &= fits.sum(axis=1, keepdims=True) >= self.size - size
        used, share = fits.any(axis=0), 1.0
        rows, fits, sums = rows[used], fits[:, used], np.where(fits[:, used], sums[:, used], np.inf)
        joins, step = np.argwhere(fits), 1 + TABLE_CELLS // 4 // (len(rows) + 1)
        for at in range(0, len(joins), step):
            group, row = joins[at : at + step].T
            grown = np.column_stack([members[group], rows[row]]), totals[group] + sums[group, row]
            share = min(
                share, self.grow(*grown, rows, sums[group] + self.gaps[rows[row, None], rows])
            )
        return share

    def refined(self, members: Indices) -> float:
        """Lawson's iteration moves the shares to the rows that are farthest from the mean."""
        squares, rooms = self.squares[members[:, :, None], members[:, None]], self.rooms[members]
        shares, ratios = np.full(members.shape, 1 / self.size), np.zeros(len(members))
        for _ in range(LAWSON_STEPS):
            pulls = np.einsum("gij,gj->gi", squares, shares)
            variances = (pulls * shares).sum(axis=1) / 2
            ratios = variances / (shares * rooms).sum(axis=1)
            require(ratios.all(), "one ball can hold too many rows of its packing")
            if not (doubtful := ratios <= 1).any():
                return 1.0
            shares = shares * np.sqrt(np.maximum(pulls - variances[:, None], 0) / rooms) + 1e-12
            squares, rooms, shares = squares[doubtful], rooms[doubtful], shares[doubtful]
            shares /= shares.sum(axis=1, keepdims=True)
        return float(np.sqrt(ratios.min()))
