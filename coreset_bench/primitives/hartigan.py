"""Hartigan's method (1975): move a row to another cluster whenever that lowers the cost.

A row of mass m that joins a cluster of mass M adds m·M/(M + m) times its squared distance to the
mean, and one that leaves takes away m·M/(M − m) times that. Lloyd's method ignores these factors,
and so stops early where clusters have few rows or many dimensions. Under the cosine distance, the
length of a cluster's sum stands for M.

Rows go in blocks. All threads find the centre that each row of a block would like, by approximate
arithmetic. The moves are then judged in float64 and made one by one, so each lowers the cost.
"""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from coreset_bench.kernels import COSINE, EUCLIDEAN, Floats, Indices, NormKernel, chunks, native
from coreset_bench.kernels.arrays import directions
from coreset_bench.kernels.compiled import gather
from coreset_bench.kernels.guides import propose
from coreset_bench.model import Problem
from coreset_bench.primitives.clusters import quotient, sums_by
from coreset_bench.primitives.sampling import largest
from coreset_bench.primitives.work import CALL_STEPS

BLOCKS = 12
LEAST_BLOCK, MAX_BLOCK_CELLS = 192, 1 << 23
FEWEST_SPLITS = 8


@dataclass(eq=False)
class Partition:
    """Some of the rows in clusters, with their exact means."""

    problem: Problem
    masses: Floats | None
    centers: Floats
    loads: Floats
    sizes: Indices
    labels: Indices
    """Of every row; -1 for those in no cluster yet."""
    reaches: Floats
    """About each row's squared distance to its centre, when it was last looked at."""
    cost: float = 0.0
    screens: bool = True

    @classmethod
    def around(cls, problem: Problem, seeds: Indices) -> "Partition":
        """Each of these distinct rows alone in a cluster."""
        made = cls._empty(problem, len(seeds))
        made.move(seeds, np.arange(len(seeds)))
        return made

    @classmethod
    def of(cls, problem: Problem, centers: Floats) -> "Partition":
        """Every row in the cluster of its nearest centre."""
        made = cls._empty(problem, len(centers))
        made.centers[:] = directions(centers) if problem.is_spherical else centers
        made.move(np.arange(problem.n), kernel_of(problem).nearest(problem.points, centers)[1])
        return made

    @classmethod
    def _empty(cls, problem: Problem, k: int) -> "Partition":
        plain = problem.given_weights is None and problem.given_scales is None
        masses = None if plain else np.ascontiguousarray(problem.masses)
        clusters = np.zeros((k, problem.d)), np.zeros(k), np.zeros(k, np.int64)
        return cls(problem, masses, *clusters, np.full(problem.n, -1), np.zeros(problem.n))

    def move(self, rows: Indices, targets: Indices) -> None:
        """Each row to its target, if that pays or it has no cluster."""
        labels, clusters = self.labels[rows], self._clusters
        given = self.problem.points, kernel_of(self.problem).code, self.masses
        self.cost += native.double.transfer(*given, rows, labels, targets, *clusters)
        self.labels[rows] = labels

    def sweep(self, rows: Indices) -> Iterator[float]:
        """Offer each row a move. It yields the steps of each block before doing it."""
        problem, start = self.problem, 0
        while start < len(rows):
            size = max(int(self.sizes.sum()) // BLOCKS, len(self.centers) // 2, LEAST_BLOCK)
            size = min(size, LEAST_BLOCK + MAX_BLOCK_CELLS // problem.d)
            block, start = np.sort(rows[start : start + size]), start + size
            yield proposal_steps(problem, len(block), len(self.centers))
            self.move(block, self._screened(block) if self.screens else self._nearest(block))

    def _screened(self, rows: Indices) -> Indices:
        mass = float(self._masses_of(rows).mean())
        loads = np.maximum(self.loads, 1e-3 * mass)
        leaving = np.where(self.sizes > 1, loads / np.maximum(loads - mass, loads / 2), 0)
        given = self.problem.points, rows, self.centers, self.labels[rows]
        found = propose(kernel_of(self.problem), *given, loads / (loads + mass), leaving)
        self.reaches[rows], self.screens = found.reaches, found.measured < 4 + len(loads) / 6
        return found.targets

    def _nearest(self, rows: Indices) -> Indices:
        """Lloyd's choice, for where clusters are so much tighter than they are apart that bytes
        rule out few centres. An empty one keeps its place until it is relocated."""
        kernel, used = kernel_of(self.problem), np.flatnonzero(self.sizes)
        distances, labels = kernel.nearest(gather(self.problem.points, rows), self.centers[used])
        self.reaches[rows] = 2 * distances if kernel.angular else distances**2
        return used[labels]

    def relocate(
        self, rng: np.random.Generator, share: float, daring: float = 1.0
    ) -> Generator[float, None, int]:
        """Merge pairs of clusters and split others, and say how many.

        Splits are tried on this `share` of the clusters, the costliest. One is made if its gain,
        times `daring`, is above a merger's loss; so at 1, the cost falls.
        """
        problem, k = self.problem, len(self.centers)
        rows, everyone = np.flatnonzero(self.labels >= 0), np.arange(k)
        costs = self.reaches[rows] * self._masses_of(rows)
        tried = largest(sums_by(self.labels[rows], costs, k), FEWEST_SPLITS + int(share * k))
        places, count = np.full(k, -1), len(tried)
        places[tried] = np.arange(count)
        among = places[self.labels[rows]] >= 0
        yield proposal_steps(problem, k, k) + 4 * proposal_steps(problem, int(among.sum()), 0)
        halves, gains = self._halved(tried, places, rows[among], costs[among], rng), np.zeros(k)
        gains[tried] = halves.merging_costs(np.arange(count), np.arange(count, 2 * count))
        shares = self.loads / (self.loads + self.loads.mean()) + 1e-9
        partners = propose(
            kernel_of(problem), self.centers, everyone, self.centers, everyone, shares
        ).targets
        losses = self.merging_costs(everyone, partners)
        names, half_names = everyone.copy(), np.full(2 * count, -1)
        moves = _pairings(losses, partners, daring * gains)
        for merged, partner, split in moves:
            both = places[split] + np.array([0, count])
            names[merged], half_names[both] = partner, (split, merged)
            self._merge(merged, partner)
            for ours, theirs in zip(self._clusters, halves._clusters, strict=True):
                ours[[split, merged]] = theirs[both]
            self.cost += losses[merged] - gains[split]
        self.labels[rows] = names[self.labels[rows]]
        renamed = half_names[halves.labels[rows := rows[among]]]
        self.labels[rows[renamed >= 0]] = renamed[renamed >= 0]
        return len(moves)

    def copy(self) -> "Partition":
        names = "centers", "loads", "sizes", "labels", "reaches"
        return replace(self, **{name: getattr(self, name).copy() for name in names})

    def merging_costs(self, ones: Indices, others: Indices) -> Floats:
        """What the cost would grow by, for each pair of clusters (Ward, 1963)."""
        product = self.loads[ones] * self.loads[others]
        for part in chunks(len(ones), 8 * self.problem.d):
            offsets = self.centers[ones[part]] - self.centers[others[part]]
            product[part] *= np.square(offsets, out=offsets).sum(axis=1)
        total = self.loads[ones] + self.loads[others]
        if self.problem.is_spherical:
            total += np.sqrt(np.maximum(total**2 - product, 0))
        return quotient(product, total)

    def _merge(self, merged: int, kept: int) -> None:
        share = self.loads[merged] / ((total := self.loads[merged] + self.loads[kept]) or 1)
        center = self.centers[kept] + share * (self.centers[merged] - self.centers[kept])
        length = np.sqrt(np.square(center).sum()) if self.problem.is_spherical else 1.0
        if length:
            self.centers[kept] = center / length
        self.loads[kept], self.sizes[kept] = total * length, self.sizes[[kept, merged]].sum()

    def _halved(
        self,
        tried: Indices,
        places: Indices,
        rows: Indices,
        costs: Floats,
        rng: np.random.Generator,
    ) -> "Partition":
        """The c-th of k tried clusters as c and k + c, which grows from a row drawn by its cost."""
        k, own = len(tried), places[self.labels[rows]]
        halves = self._empty(self.problem, 2 * k)
        halves.labels[rows] = own
        for ours, theirs in zip(self._clusters, halves._clusters, strict=True):
            ours.take(tried, axis=0, out=theirs[:k], mode="clip")
        keys, best = costs / rng.exponential(size=len(rows)), np.zeros(k)
        np.maximum.at(best, own, keys)
        drawn = rows[(keys == best[own]) & (keys > 0)]
        halves.move(drawn, halves.labels[drawn] + k)
        for _ in range(2):
            halves.move(rows, (halves.labels[rows] + k) % (2 * k))
        return halves

    @property
    def _clusters(self) -> tuple[Any, ...]:
        return self.centers, self.loads, self.sizes

    def _masses_of(self, rows: Indices) -> Floats:
        return np.ones(len(rows)) if self.masses is None else self.masses[rows]


def _pairings(losses: Floats, partners: Indices, gains: Floats) -> list[tuple[int, int, int]]:
    """(merged, its partner, split), from the best down, with no cluster twice."""
    splits, moves = iter(np.argsort(-gains, kind="stable").tolist()), []
    busy: set[int] = set()
    for merged in np.argsort(losses, kind="stable").tolist():
        if merged == (partner := int(partners[merged])) or not busy.isdisjoint((merged, partner)):
            continue
        busy |= {merged, partner}
        split = next((each for each in splits if each not in busy), None)
        if split is None or gains[split] <= losses[merged] * (1 + 1e-6):
            break
        busy.add(split)
        moves.append((merged, partner, split))
    return moves


def kernel_of(problem: Problem) -> NormKernel:
    return COSINE if problem.space.is_angular else EUCLIDEAN


def proposal_steps(problem: Problem, rows: int, k: int) -> float:
    return 15 * CALL_STEPS + (problem.d + 64) * (rows * (1.2 + k / 160) + 2 * k)
