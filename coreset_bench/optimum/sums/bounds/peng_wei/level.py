"""One level: every part of one size, a part to a thread."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from coreset_bench.optimum.incumbent import Incumbent
from coreset_bench.optimum.lanes import side_by_side
from coreset_bench.optimum.sums.bounds.peng_wei.ledger import Ledger
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import pairs_for
from coreset_bench.optimum.sums.bounds.peng_wei.part import PartWork
from coreset_bench.optimum.sums.bounds.peng_wei.record import Record
from coreset_bench.optimum.sums.costs import edge_loss
from coreset_bench.primitives.work import pass_steps

MAX_ROWS = 4096  # Of a part.
MAX_CELLS = 1 << 25  # Of the parts that are worked on at once; a cell takes up to 40 bytes.


@dataclass
class Level:
    incumbent: Incumbent
    ledger: Ledger
    record: Record
    count: int
    cutting: bool
    threads: int
    work_left: Callable[[], float]
    _fresh: int = 0

    def task(self, work: float, rng: np.random.Generator) -> Generator[float, None, bool]:
        """It returns whether no later level could do better."""
        problem, size = self.incumbent.problem, len(self.ledger.rows) / self.count
        yield 2 * pass_steps(problem)
        centers = self.incumbent.centers
        distances = problem.nearest(centers)[0]
        pairs = pairs_for(problem, centers, rng)
        edge, stalled = edge_loss(problem, distances), self.cutting
        lanes = max(1, min(self.threads, int(MAX_CELLS / size**2)))
        for first in range(0, self.count, lanes):
            places = [
                slice(at, None, self.count) for at in range(self.count)[first : first + lanes]
            ]
            posed = pairs, centers, edge, self.record.room
            parts = [PartWork(self.ledger.part(each), *posed) for each in places]
            allowance = min(work, self.work_left()) / math.ceil((self.count - first) / lanes)
            tasks = [each.task(allowance, self.cutting, rng.spawn(1)[0]) for each in parts]
            for steps in side_by_side(tasks, self.incumbent.budget):
                self._enter(places, parts, first + lanes)
                work -= steps
                yield steps
            self._enter(places, parts, first + lanes)
            stalled &= all(each.stalled for each in parts)
        return stalled and (self.count == 1 or 2 * size > MAX_ROWS)

    def _enter(self, places: list[slice], parts: list[PartWork], done: int) -> None:
        for each, part in zip(places, parts, strict=True):
            if part.proof:
                if self.ledger.enter(each, part.part, part.proof):
                    self.record.enter(each, part.part, part.pairs.kernels, part.proof)
                part.proof, self._fresh = None, self._fresh + 1
        # Adding up reads every place, so many small parts wait for one another.
        if self._fresh and (32 * self._fresh >= self.count or done >= self.count):
            self._fresh = 0
            proof = "semidefinite" + ", in parts" * (self.count > 1)
            self.incumbent.prove(self.ledger.bound(), proof, self.record.argument())
