"""ADMM on one part: minimise ⟨H, Z⟩ over Z ≥ 0 with Zu = u, 0 ⪯ Z ⪯ I and trace k.

One matrix T holds both sides. Its positive entries are the copy of Z that is ≥ 0, and its negative
ones are −P/ρ, where G = H − P. A step projects |T| − H/ρ on the other constraints, which takes only
its leading eigenvectors, and moves T by the difference of the two copies. The eigenvectors are
never exact: each step gives them one shifted multiplication. Costs are scaled to add up to k.
"""

import threading
from collections.abc import Iterator
from contextlib import nullcontext, suppress

import numpy as np

from coreset_bench.model import Floats, Indices, Points, Problem
from coreset_bench.optimum.sums.bounds.peng_wei._steps import advance, begin
from coreset_bench.optimum.sums.bounds.peng_wei.cuts import DRAWS, SWEEPS, Cuts
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import Pairs
from coreset_bench.primitives.work import CALL_STEPS, table_steps

PENALTY = 1.5  # ρ
RELAXATION = 1.6
FIRST_GAIN = 0.5  # A guess at τ: what one more centre would save.
CAP = 4.0  # Times a multiplier. A pair that costs more changes nothing but float32's precision.
BLOCK_ROWS, BLOCK_CELLS = 128, 1 << 18
WARM_STEPS = 2  # For the eigenvectors alone.
RENEW_EVERY = 3
GROWTH, SPARE = 1.35, 6  # The eigenvectors kept, against those in use.
LOW = 2  # Vectors that follow the lowest eigenvalue, which the shift must outweigh.

_plain_distance = threading.Lock()  # A plugin's function need not be safe on several threads.


def first_rank(k: int, size: float) -> int:
    return int(min(4 * k + 4, max(2 * k + 4, size / 10), size - 1))


def pair_steps(problem: Problem, pairs: float) -> float:
    each = 20 if problem.objective.power == 2 else 35
    return pairs * (1.7 * table_steps(problem, BLOCK_ROWS) / (BLOCK_ROWS * problem.n) + each)


def step_steps(size: float, rank: float, cuts: float | None = None) -> float:
    """The counted work of one step."""
    steps = 80 * CALL_STEPS + size**2 * (1 + rank / 22) + rank**2 * (40 + size / 7 + rank / 4)
    if cuts is None:
        return steps
    return steps + size**2 * (1.3 + rank / 100) + (cuts + DRAWS * size) * (30 + 20 * SWEEPS)


class Relaxation:
    def __init__(self, part: Problem, paid: Floats, rng: np.random.Generator) -> None:
        """`paid` is about what a unit of each row's mass pays the pairs, at the incumbent."""
        self.part, self.k, self._rng = part, part.k, rng
        self.mass = float(part.masses.sum())
        self.roots = np.sqrt(part.masses / self.mass)
        self.scale = self.k / float(np.square(self.roots) @ paid)
        self._paid, self._unit = self.scale * paid, self.roots.astype(np.float32)[:, None]
        self.costs, self.state = np.empty((2, part.n, part.n), np.float32)
        self.steps = 0
        self.cuts: Cuts | None = None
        self._cut_costs: Points = self.costs

    def begin(self, pairs: Pairs, labels: Indices, served: Floats) -> Iterator[float]:
        """From the incumbent's clusters. A row that they do not serve may join any."""
        part, size, self.served = self.part, self.part.n, served
        per_load = 1 / np.bincount(labels, np.square(self.roots))[labels]
        guesses = self._paid + FIRST_GAIN * per_load
        rows = self.roots, guesses, CAP * (guesses + self.k) * served, labels, per_load
        for first in range(0, size, BLOCK_ROWS):
            block, later = part.points[first : first + BLOCK_ROWS], part.points[first:]
            yield pair_steps(part, len(block) * len(later))
            with nullcontext() if part.space.kernel else _plain_distance:
                distances = part.space.passes.pairwise(block, later)
            table = pairs.of_distances(distances)
            begin(table, first, *rows, self.scale, 1 / PENALTY, self.costs, self.state)
        rank = first_rank(self.k, size)
        vectors = self._rng.standard_normal((size, rank)) / 100
        vectors[np.arange(size), labels % rank] += 1
        whole = np.column_stack([self.roots, vectors * self.roots[:, None]])
        self.vectors: Points = np.linalg.qr(whole).Q[:, 1:].astype(np.float32)
        self._values, self._low = np.zeros(rank, np.float32), self._random_vectors(LOW)

    def start_cutting(self) -> None:
        self.cuts, self._cut_costs = Cuts(self.roots), self.costs.copy()

    @property
    def step_steps(self) -> float:
        size, rank = self.vectors.shape
        return step_steps(size, rank, len(self.cuts.rows) if self.cuts else None)

    def step(self) -> None:
        used = self._values > 0
        factor = np.hstack([self._unit, self.vectors[:, used] * np.sqrt(self._values[used])])
        vectors = np.hstack([self.vectors, self._low])
        relaxation = RELAXATION if self.steps >= WARM_STEPS else 0.0
        if self.cuts:
            self._pass(factor, relaxation, None)
            if self.steps % RENEW_EVERY == 0:
                self.cuts.renew(factor, self._rng)
            self.cuts.enforce(self.state, self._cut_costs, PENALTY)
            factor, relaxation = factor[:, :1], 0.0
        products = self.centred(self._pass(factor, relaxation, vectors))
        self._follow(products[:, :-LOW], products[:, -LOW:])
        self.steps += 1

    def centred(self, vectors: Points) -> Points:
        """At right angles to u."""
        return vectors - self._unit * (self._unit.T @ vectors)

    def lowered_costs(self) -> tuple[Floats, float]:
        """G in float64, and a limit on the norm by which it may be above an allowed one."""
        table = self.costs.astype(np.float64)
        error = self.cuts.subtract_from(table) if self.cuts else 0.0
        # Adding what is at most 0 cannot round upwards.
        table += np.minimum(self.state, 0) * np.float32(PENALTY)
        return table, error

    def _pass(self, factor: Points, relaxation: float, vectors: Points | None) -> Points:
        """Move T towards Z = factor · factorᵀ, and multiply the vectors by |T| − H/ρ."""
        size, across = len(factor), np.ascontiguousarray(factor.T)
        rows = max(min(BLOCK_ROWS, BLOCK_CELLS // size), 32)
        buffer = np.empty((rows, size), np.float32)
        products = np.empty((size, 0 if vectors is None else vectors.shape[1]), np.float32)
        for at in (slice(first, first + rows) for first in range(0, size, rows)):
            block = buffer[: len(factor[at])]
            if relaxation:
                np.matmul(factor[at], across, out=block)
            else:
                block[:] = 0
            advance(self.state[at], self._cut_costs[at], block, relaxation, 1 / PENALTY)
            if vectors is not None:
                np.matmul(block, vectors, out=products[at])
        return products

    def _follow(self, products: Points, low_products: Points) -> None:
        """Take Z's eigenvalues from the vectors as they were, and then improve those."""
        values, turn = (each[..., ::-1] for each in np.linalg.eigh(self.vectors.T @ products))
        self._values, level = _capped_shares(values, self.k - 1)
        lowest = float((low_products * self._low).sum(axis=0).min())
        self._low = _normalised(max(values[0], 0) * self._low - low_products)
        shift = max(-lowest - 0.6 * level, 0) / 1.6 + 0.1 * abs(level) + 1e-3
        vectors = _normalised((products + np.float32(shift) * self.vectors) @ turn)
        if self.steps > 4 and self.steps % RENEW_EVERY == 0:
            rank = min(int(GROWTH * np.count_nonzero(self._values)) + SPARE, self.part.n - 1)
            more = max(rank - len(values), 0)
            vectors = np.hstack([vectors[:, :rank], self._random_vectors(more)])
            self._values = np.append(self._values[:rank], np.zeros(more, np.float32))
        self.vectors = self.orthonormal(vectors)

    def orthonormal(self, vectors: Points) -> Points:
        """Gram and Schmidt's, at right angles to u too. Cholesky is quicker, where it is sound."""
        vectors = self.centred(vectors)
        with suppress(np.linalg.LinAlgError):
            lower = np.linalg.cholesky(vectors.T @ vectors)
            if lower.diagonal().min() > 0.03:
                return vectors @ np.linalg.inv(lower).T
        return np.linalg.qr(np.hstack([self._unit, vectors])).Q[:, 1:]

    def _random_vectors(self, count: int) -> Points:
        vectors = self._rng.standard_normal((self.part.n, count), np.float32)
        return _normalised(self.centred(vectors))


def _capped_shares(values: Points, total: int) -> tuple[Points, float]:
    """The values less one level, kept within [0, 1], that add up to the total; and that level."""
    edges = np.sort(np.concatenate([values, values - 1]))
    sums = np.clip(values - edges[:, None], 0, 1).sum(axis=1)
    level = float(np.interp(-total, -sums, edges))
    return np.clip(values - np.float32(level), 0, 1), level


def _normalised(vectors: Points) -> Points:
    lengths: Points = np.linalg.norm(vectors, axis=0)
    return vectors / (lengths + np.float32(1e-30))
