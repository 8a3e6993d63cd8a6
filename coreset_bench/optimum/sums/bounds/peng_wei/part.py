"""One part's work: ADMM within an allowance, with a proof now and then."""

import numpy as np

from coreset_bench.model import Floats, Problem
from coreset_bench.optimum.scheduler import Task
from coreset_bench.optimum.sums.bounds.peng_wei.admm import (
    BLOCK_ROWS,
    Relaxation,
    first_rank,
    pair_steps,
    step_steps,
)
from coreset_bench.optimum.sums.bounds.peng_wei.compact import Room
from coreset_bench.optimum.sums.bounds.peng_wei.pairs import Pairs
from coreset_bench.optimum.sums.bounds.peng_wei.proof import Proof, proof_steps, prove
from coreset_bench.primitives.rounding import rounding

LEAST_STEPS = 6
CUT_FROM = 9
CUT_RANK, CUTS_PER_ROW = 2.5, 35  # Typical, with cuts: the rank's growth, and their number.
FIRST_CHECK = 100
STALLED = 0.03  # The share of its gap that a doubling of the steps must close.
CLOSED = 2e-5


def part_steps(problem: Problem, size: float, steps: int, cutting: bool) -> float:
    """About the counted work of a part of this size."""
    rank = min(first_rank(problem.k, size) * (CUT_RANK if cutting else 1.2), 0.7 * size)
    table = pair_steps(problem, size * (size + BLOCK_ROWS) / 2)
    each = step_steps(size, rank, CUTS_PER_ROW * size if cutting else None)
    return table + steps * each + proof_steps(size, rank)


class PartWork:
    def __init__(
        self, part: Problem, pairs: Pairs, centers: Floats, edge: float, room: Room
    ) -> None:
        """`edge` is the loss of the farthest row that the incumbent counts."""
        self.part, self.pairs, self._room = part, pairs, room
        self.proof: Proof | None = None
        self.stalled = False
        distances, labels = part.nearest(centers)
        losses = part.objective.losses(distances)
        self._served = ((losses <= edge) & (labels < len(centers))).astype(np.float64)
        self._labels = labels % len(centers)
        per_mass = np.minimum(losses, edge) * part.weights / part.masses
        self._paid = pairs.share * per_mass - pairs.offset

    def task(self, allowance: float, cutting: bool, rng: np.random.Generator) -> Task:
        part = self.part
        if part.n <= part.k + 1 or not np.average(self._paid, weights=part.masses) > 1e-280:
            self.stalled = True
            return
        relaxation = Relaxation(part, self._paid, rng)
        for steps in relaxation.begin(self.pairs, self._labels, self._served):
            allowance -= steps
            yield steps
        check, last_gap = FIRST_CHECK, np.inf
        while not self.stalled:
            if cutting and relaxation.steps == CUT_FROM:
                relaxation.start_cutting()
            yield (steps := relaxation.step_steps)
            relaxation.step()
            allowance, closing = allowance - steps, proof_steps(*relaxation.vectors.shape)
            is_last = allowance < closing and relaxation.steps >= LEAST_STEPS
            if is_last or relaxation.steps == check:
                yield closing
                gap = self._keep(relaxation)
                self.stalled = gap < CLOSED or gap > (1 - STALLED) * last_gap
                if is_last:
                    return
                allowance, check, last_gap = allowance - closing, 2 * check, gap

    def _keep(self, relaxation: Relaxation) -> float:
        """The share of the guessed cost that is not proved."""
        if not (found := prove(relaxation, self._room)):
            return 1.0
        offsets = self.pairs.offset * self.part.masses
        # The masses and their roots are rounded, and an offset cancels part of a multiplier.
        error = rounding(self.part.n) * float((np.abs(found.multipliers) + np.abs(offsets)).sum())
        proof = Proof(found.multipliers + offsets, found.refund + error, found.matrix)
        if not self.proof or proof.bound > self.proof.bound:
            self.proof = proof
        return abs(1 - found.bound * relaxation.scale / relaxation.mass / relaxation.k)
